//! Loads the keywords of one schema, in any draft or dialect, into a node.
//!
//! A keyword of a later draft is enforced under an earlier draft too, since its author intended the
//! constraint.

use bumpalo::collections::Vec as ArenaVec;

use super::load::{Loader, is_reference};
use super::resolve::{DynamicBindings, SchemaLocation};
use super::{Applicator, Link, Node, NodeId, SchemaError, SubschemaKeyword, Types};
use crate::json::{Member, Number, Path, PathSegment, Value};
use crate::text::{find_nearest_name, quote};

/// Up to this many properties, a linear scan is faster than a binary search.
const LINEAR_SCAN_LIMIT: usize = 12;

type LoadResult<T> = Result<T, SchemaError>;

/// A node whose keywords are still being loaded.
struct NodeBuilder<'l, 'a> {
    loader: &'l mut Loader<'a>,
    location: SchemaLocation<'a>,
    bindings: DynamicBindings<'a>,
    node: Node<'a>,
    assertions: ArenaVec<'a, Member<'a>>,
    annotations: ArenaVec<'a, Member<'a>>,
    required: ArenaVec<'a, &'a str>,
    links: ArenaVec<'a, Link<'a>>,
}

impl<'a> Loader<'a> {
    pub(super) fn load_node(
        &mut self,
        location: SchemaLocation<'a>,
        bindings: DynamicBindings<'a>,
    ) -> LoadResult<Node<'a>> {
        let node = Node { path: location.path, types: Types::ALL, ..Node::default() };
        match location.schema {
            Value::Bool(true) => return Ok(node),
            Value::Bool(false) => return Ok(Node { types: Types::NONE, ..node }),
            Value::Object(_) => {}
            _ => return Err(SchemaError::at_path(location.path, "a schema must be an object or a boolean")),
        }
        let arena = self.arena;
        let mut builder = NodeBuilder {
            loader: self,
            location,
            bindings,
            node,
            assertions: ArenaVec::new_in(arena),
            annotations: ArenaVec::new_in(arena),
            required: ArenaVec::new_in(arena),
            links: ArenaVec::new_in(arena),
        };
        let ignores_siblings =
            location.resource.ignores_ref_siblings() && location.schema.get("$ref").is_some();
        for &(keyword, value) in location.schema.members() {
            // Some serializers write an absent keyword as null.
            if value.is_null() && !matches!(keyword, "const" | "default") {
            } else if is_annotation(keyword, value) {
                builder.annotations.push((keyword, value));
            } else if is_reference(keyword) {
                builder.load_reference(keyword, value)?;
            } else if !ignores_siblings
                && !builder.load_applicator(keyword, value)?
                && location.resource.has_validation_vocabulary
            {
                builder.load_assertion(keyword, value)?;
            }
        }
        builder.build_node()
    }
}

fn is_annotation(keyword: &str, value: Value) -> bool {
    match keyword {
        "description" | "title" | "contentMediaType" | "contentEncoding" => value.as_str().is_some(),
        "deprecated" | "readOnly" | "writeOnly" => matches!(value, Value::Bool(_)),
        "examples" => matches!(value, Value::Array(_)),
        _ => keyword == "default" || keyword.starts_with("x-"),
    }
}

impl<'a> NodeBuilder<'_, 'a> {
    fn get_keyword_path(&self, keyword: &'a str) -> Path<'a> {
        self.location.path.join(PathSegment::Key(keyword), self.loader.arena)
    }

    fn create_keyword_error(&self, keyword: &'a str, expected: &str) -> SchemaError {
        SchemaError::at_path(self.get_keyword_path(keyword), &format!("{keyword} must be {expected}"))
    }

    fn add_link(&mut self, applicator: Applicator, targets: &[NodeId], keys: &[&'a str]) {
        let arena = self.loader.arena;
        match self.links.iter_mut().find(|link| link.applicator == applicator) {
            Some(link) => {
                link.targets = arena.alloc_slice_copy(&[link.targets, targets].concat());
                link.keys = arena.alloc_slice_copy(&[link.keys, keys].concat());
            }
            None => {
                let (targets, keys) = (&*arena.alloc_slice_copy(targets), &*arena.alloc_slice_copy(keys));
                self.links.push(Link { applicator, targets, keys });
            }
        }
    }

    fn load_reference(&mut self, keyword: &'a str, value: Value<'a>) -> LoadResult<()> {
        let reference = value.as_str().ok_or_else(|| self.create_keyword_error(keyword, "a string"))?;
        let resolver = &mut self.loader.resolver;
        let target = match keyword {
            "$ref" => resolver.resolve_reference(self.location, reference),
            _ => resolver.resolve_dynamic_reference(self.location, reference, self.bindings),
        };
        let target = target.ok_or_else(|| {
            let hint = if reference.starts_with('#') {
                ""
            } else {
                "; remote schemas are not fetched, so pass it in `schemas`"
            };
            SchemaError::at_path(
                self.get_keyword_path(keyword),
                &format!("{} does not resolve to a schema{hint}", quote(reference)),
            )
        })?;
        let id = self.loader.get_or_queue_node(target, self.bindings)?;
        self.add_link(Applicator::AllOf, &[id], &[]);
        Ok(())
    }

    /// Loads `keyword` if it is an applicator, and returns whether it is.
    fn load_applicator(&mut self, keyword: &'a str, value: Value<'a>) -> LoadResult<bool> {
        let is_tuple = || matches!(self.location.schema.get_or_null("items"), Value::Array(_));
        let applicator = match SubschemaKeyword::from_keyword(keyword) {
            Some(SubschemaKeyword::Applicator(Applicator::Items)) if is_tuple() => Applicator::PrefixItems,
            // `additionalItems` has an effect only beside a tuple.
            Some(SubschemaKeyword::Legacy(Applicator::Items)) if !is_tuple() => return Ok(false),
            Some(SubschemaKeyword::Applicator(applicator) | SubschemaKeyword::Legacy(applicator)) => {
                applicator
            }
            Some(SubschemaKeyword::Definitions) | None => return Ok(false),
        };
        let keyword_location =
            self.loader.resolver.get_child_location(self.location, PathSegment::Key(keyword), value);
        let (mut targets, mut keys) =
            (ArenaVec::new_in(self.loader.arena), ArenaVec::new_in(self.loader.arena));
        match value {
            Value::Object(members) if applicator.is_map() => {
                for &(key, schema) in members {
                    if keyword != "dependencies" || !matches!(schema, Value::Array(_)) {
                        let location = self.loader.resolver.get_child_location(
                            keyword_location,
                            PathSegment::Key(key),
                            schema,
                        );
                        targets.push(self.loader.get_or_queue_node(location, self.bindings)?);
                        keys.push(self.load_map_key(applicator, key, location)?);
                    }
                }
            }
            // PHP serializes an empty map as an array.
            Value::Array([]) if applicator.is_map() => {}
            Value::Array([]) if applicator == Applicator::PrefixItems => return Ok(true),
            Value::Array(items @ [_, ..]) if applicator.is_list() => {
                for (index, schema) in items.iter().enumerate() {
                    let location = self.loader.resolver.get_child_location(
                        keyword_location,
                        PathSegment::Index(index),
                        *schema,
                    );
                    targets.push(self.loader.get_or_queue_node(location, self.bindings)?);
                }
            }
            _ if applicator.is_map() => {
                return Err(self.create_keyword_error(keyword, "an object of schemas"));
            }
            _ if applicator.is_list() => {
                return Err(self.create_keyword_error(keyword, "a non-empty array of schemas"));
            }
            _ => targets.push(self.loader.get_or_queue_node(keyword_location, self.bindings)?),
        }
        if keyword == "dependencies" {
            let dependent_required =
                value.members().iter().filter(|member| matches!(member.1, Value::Array(_)));
            let dependent_required =
                ArenaVec::from_iter_in(dependent_required.copied(), self.loader.arena).into_bump_slice();
            self.load_assertion("dependentRequired", Value::Object(dependent_required))?;
        }
        if !targets.is_empty() || applicator == Applicator::Properties {
            self.add_link(applicator, &targets, &keys);
        }
        Ok(true)
    }

    /// Processes a key in a map of subschemas, and returns it normalized.
    fn load_map_key(
        &mut self,
        applicator: Applicator,
        key: &'a str,
        location: SchemaLocation<'a>,
    ) -> LoadResult<&'a str> {
        if applicator == Applicator::Properties && location.schema.get_or_null("required").is_true() {
            self.required.push(key);
        }
        if applicator != Applicator::PatternProperties {
            return Ok(key);
        }
        let arena = self.loader.arena;
        let pattern = self.loader.add_pattern(key, location.path)?;
        let assertions = arena.alloc([("pattern", Value::String(pattern))]);
        let matcher = self.loader.add_node(Node {
            path: location.path,
            types: Types::STRING,
            assertions,
            ..Node::default()
        })?;
        self.node.key_patterns = arena.alloc_slice_copy(&[self.node.key_patterns, &[matcher]].concat());
        Ok(pattern)
    }

    fn load_assertion(&mut self, mut keyword: &'a str, mut value: Value<'a>) -> LoadResult<()> {
        let is_string_array = |value: Value| matches!(value, Value::Array(items) if items.iter().all(|item| item.as_str().is_some()));
        let number = value.as_f64();
        let (is_well_formed, expected) = match keyword {
            "type" => return self.load_types(value),
            // Draft 3's boolean `required` is handled by the parent, in `load_map_key`.
            "required" if matches!(value, Value::Bool(_)) => return Ok(()),
            // PHP serializes an empty list as an object if it is told to write empty maps as objects.
            "required" if matches!(value, Value::Object([])) => return Ok(()),
            "required" if is_string_array(value) => {
                self.required.extend(value.items().iter().filter_map(Value::as_str));
                return Ok(());
            }
            "required" => (false, "an array of property names"),
            "nullable" if !matches!(value, Value::Bool(_)) => (false, "true or false"),
            "enum" => (matches!(value, Value::Array(_)), "an array"),
            "const" => (true, ""),
            "exclusiveMinimum" | "exclusiveMaximum" if matches!(value, Value::Bool(_)) => return Ok(()),
            "minimum" | "maximum" => {
                let exclusive = if keyword == "minimum" { "exclusiveMinimum" } else { "exclusiveMaximum" };
                if number.is_some() && self.location.schema.get_or_null(exclusive).is_true() {
                    keyword = exclusive;
                }
                (number.is_some(), "a number")
            }
            "exclusiveMinimum" | "exclusiveMaximum" => (number.is_some(), "a number"),
            "multipleOf" => (number.is_some_and(|number| number > 0.0), "a number greater than 0"),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
            | "minContains" | "maxContains" => {
                let count = number.filter(|count| *count >= 0.0 && count.fract() == 0.0);
                let digits = count.map(|count| self.loader.arena.alloc_str(&(count as u64).to_string()));
                value = digits.and_then(|digits| Number::parse(digits)).map_or(value, Value::Number);
                (count.is_some(), "a non-negative integer")
            }
            "uniqueItems" if matches!(value, Value::Bool(false)) => return Ok(()),
            "uniqueItems" => (value.is_true(), "true or false"),
            "pattern" if let Some(source) = value.as_str() => {
                value = self.loader.add_pattern(source, self.get_keyword_path(keyword))?.into();
                (true, "")
            }
            "pattern" | "format" => (value.as_str().is_some(), "a string"),
            "dependentRequired" if matches!(value, Value::Object([])) => return Ok(()),
            "dependentRequired" => (
                value.is_object() && value.members().iter().all(|member| is_string_array(member.1)),
                "an object of arrays of property names",
            ),
            _ => return Ok(()),
        };
        if !is_well_formed {
            return Err(self.create_keyword_error(keyword, expected));
        }
        if self.assertions.iter().any(|earlier| earlier.0 == keyword) {
            // The same assertion under two names, such as `dependencies` and `dependentRequired`.
            let assertions = self.loader.arena.alloc([(keyword, value)]);
            let duplicate = self.loader.add_node(Node {
                path: self.location.path,
                types: Types::ALL,
                assertions,
                ..Node::default()
            })?;
            self.add_link(Applicator::AllOf, &[duplicate], &[]);
        } else {
            self.assertions.push((keyword, value));
        }
        Ok(())
    }

    fn load_types(&mut self, value: Value<'a>) -> LoadResult<()> {
        let names =
            if let Value::Array(names @ [_, ..]) = value { names } else { std::slice::from_ref(&value) };
        self.node.types = Types::NONE;
        for name in names {
            // YAML parses an unquoted `null` in an array of types as the null value.
            let name = if name.is_null() { Some("null") } else { name.as_str() };
            let name = name
                .ok_or_else(|| self.create_keyword_error("type", "a type name or an array of type names"))?;
            let types = Types::from_name(name).ok_or_else(|| {
                let known_names = Types::ALL.iter().map(|entry| entry.1).chain(["integer"]);
                let hint = find_nearest_name(name, known_names)
                    .map(|nearest_name| format!("; did you mean \"{nearest_name}\"?"));
                SchemaError::at_path(
                    self.get_keyword_path("type"),
                    &format!("unknown type {}{}", quote(name), hint.unwrap_or_default()),
                )
            })?;
            self.node.types = self.node.types | types;
        }
        Ok(())
    }

    fn build_node(self) -> LoadResult<Node<'a>> {
        let Self { loader, location, mut node, assertions, annotations, mut required, links, .. } = self;
        let arena = loader.arena;
        if required.len() > 1 {
            let mut seen = std::collections::BTreeSet::new();
            required.retain(|name| seen.insert(*name));
        }
        node.required = required.into_bump_slice();
        node.assertions = assertions.into_bump_slice();
        node.links = links.into_bump_slice();
        node.enum_values = match node.get_assertion("const") {
            Some(constant) => Some(arena.alloc([constant])),
            None => node.get_assertion("enum").map(|values| values.items()),
        };
        loader.add_assertion_complexity(&node)?;
        if let Some(link) =
            node.get_link(Applicator::Properties).filter(|link| link.keys.len() > LINEAR_SCAN_LIMIT)
        {
            let order = arena.alloc_slice_fill_iter(0..link.keys.len());
            order.sort_unstable_by_key(|&index| link.keys[index]);
            node.property_order = order;
        }
        if location.schema.get_or_null("nullable").is_true() {
            node = make_nullable(node, loader)?;
        }
        Ok(Node { annotations: annotations.into_bump_slice(), ..node })
    }
}

/// Applies OpenAPI's `nullable: true` to `node`.
fn make_nullable<'a>(node: Node<'a>, loader: &mut Loader<'a>) -> LoadResult<Node<'a>> {
    if node.enum_values.is_none() && node.get_in_place_subschemas().next().is_none() {
        return Ok(Node { types: node.types | Types::NULL, ..node });
    }
    let empty_node = Node { path: node.path, ..Node::default() };
    let targets = loader
        .arena
        .alloc([loader.add_node(node)?, loader.add_node(Node { types: Types::NULL, ..empty_node })?]);
    let links = loader.arena.alloc([Link { applicator: Applicator::AnyOf, targets, keys: &[] }]);
    Ok(Node { types: Types::ALL, links, ..empty_node })
}
