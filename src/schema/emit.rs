//! Serializes graph nodes as a draft 2020-12 schema, for the validator, a provider or a description.

use std::collections::{HashMap, HashSet};

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::{Applicator, Graph, Link, Node, NodeId, Types};
use crate::json::{Member, PathSegment, Value, object};

/// Beyond this depth a node is moved to `$defs`, so that a consumer of the result needs no deep stack.
const MAX_INLINE_DEPTH: usize = 24;

pub type Keywords<'a> = ArenaVec<'a, Member<'a>>;

/// Customizes the output for one consumer.
pub trait EmitStyle<'a> {
    fn keeps_annotation(&self, _keyword: &str) -> bool {
        false
    }

    /// Whether `node` is emitted once in `$defs` instead of inline.
    fn should_hoist(&self, node: &Node<'a>) -> bool {
        node.use_count > 1 && !(node.is_type_only() && node.annotations.is_empty())
    }

    /// Returns the number of depth levels that `key` counts as.
    fn get_key_depth(&self, _key: &str) -> usize {
        1
    }

    /// Edits the keywords of a node after they have been emitted.
    fn finalize_keywords(&mut self, _node: &Node<'a>, _keywords: &mut Keywords<'a>) {}
}

/// Emits no annotations.
impl EmitStyle<'_> for () {}

pub struct Emitter<'g, 'a, S> {
    graph: &'g Graph<'a>,
    arena: &'a Bump,
    pub style: S,
    /// The node that `#` refers to.
    root: Option<NodeId>,
    names: HashMap<NodeId, &'a str>,
    /// The names in `$defs` that are already in use.
    used_names: HashSet<&'a str>,
    queue: Vec<NodeId>,
}

impl<'g, 'a, S: EmitStyle<'a>> Emitter<'g, 'a, S> {
    pub fn new(graph: &'g Graph<'a>, arena: &'a Bump, style: S) -> Self {
        Self {
            graph,
            arena,
            style,
            root: None,
            names: HashMap::new(),
            used_names: HashSet::new(),
            queue: Vec::new(),
        }
    }

    /// Emits a self-contained schema for the node `id`.
    pub fn emit_document(&mut self, id: NodeId) -> Keywords<'a> {
        let mut keywords = self.emit_root(id);
        keywords.extend(self.emit_definitions());
        keywords
    }

    /// Emits the node `id` as the root, which `#` refers to.
    pub fn emit_root(&mut self, id: NodeId) -> Keywords<'a> {
        self.root = Some(self.graph.resolve_alias(id));
        self.emit_inline(id, 0)
    }

    /// Emits the node `id` inline, or a reference to it.
    pub fn emit_node(&mut self, id: NodeId, depth: usize) -> Keywords<'a> {
        let target = self.graph.resolve_alias(id);
        let node = &self.graph[target];
        let is_too_deep = depth > MAX_INLINE_DEPTH && !node.links.is_empty();
        if self.root != Some(target) && !self.style.should_hoist(node) && !is_too_deep {
            return self.emit_inline(id, depth);
        }
        let mut keywords = bumpalo::vec![in self.arena; ("$ref", self.emit_reference(target))];
        self.add_alias_annotations(id, &mut keywords);
        keywords
    }

    /// Emits `$defs` with every node that a reference was emitted for, if there are any.
    pub fn emit_definitions(&mut self) -> Option<Member<'a>> {
        let mut definitions = ArenaVec::new_in(self.arena);
        while let Some(&id) = self.queue.get(definitions.len()) {
            definitions.push((self.names[&id], Value::Object(self.emit_inline(id, 0).into_bump_slice())));
        }
        (!definitions.is_empty()).then(|| ("$defs", Value::Object(definitions.into_bump_slice())))
    }

    fn emit_reference(&mut self, id: NodeId) -> Value<'a> {
        if self.root == Some(id) {
            return "#".into();
        }
        let name = *self.names.entry(id).or_insert_with(|| {
            self.queue.push(id);
            allocate_definition_name(&self.graph[id], &mut self.used_names, self.arena)
        });
        Value::String(self.arena.alloc_str(&["#/$defs/", name].concat()))
    }

    /// Adds the annotations of the aliases from `id` to its target. The outermost take precedence.
    fn add_alias_annotations(&self, id: NodeId, keywords: &mut Keywords<'a>) {
        let Some(target) = self.graph[id].get_alias_target() else { return };
        self.add_alias_annotations(target, keywords);
        for &(keyword, value) in
            self.graph[id].annotations.iter().filter(|annotation| self.style.keeps_annotation(annotation.0))
        {
            set_keyword(keywords, keyword, value);
        }
    }

    fn emit_inline(&mut self, id: NodeId, depth: usize) -> Keywords<'a> {
        let (arena, node) = (self.arena, &self.graph[self.graph.resolve_alias(id)]);
        let mut keywords = ArenaVec::with_capacity_in(6, arena);
        keywords.extend(create_type_keyword(node.types, arena));
        keywords
            .extend(node.annotations.iter().filter(|annotation| self.style.keeps_annotation(annotation.0)));
        self.add_alias_annotations(id, &mut keywords);
        keywords.extend_from_slice(node.assertions);
        keywords.extend(node.links.iter().map(|link| self.emit_link(link, depth)));
        if !node.required.is_empty() {
            keywords.push(("required", Value::array(arena, node.required.iter().map(|name| (*name).into()))));
        }
        self.style.finalize_keywords(node, &mut keywords);
        keywords
    }

    /// Emits one applicator keyword with its subschemas.
    pub fn emit_link(&mut self, link: &Link<'a>, depth: usize) -> Member<'a> {
        let arena = self.arena;
        let mut schemas = link.targets.iter().enumerate().map(|(index, &target)| {
            let added_depth = link.keys.get(index).map_or(1, |key| self.style.get_key_depth(key));
            self.emit_subschema(link.applicator, target, depth + added_depth)
        });
        let value = if link.applicator.is_map() {
            Value::Object(
                ArenaVec::from_iter_in(link.keys.iter().copied().zip(schemas), arena).into_bump_slice(),
            )
        } else if link.applicator.is_list() {
            Value::array(arena, schemas)
        } else {
            schemas.next().unwrap_or_default()
        };
        (link.applicator.as_str(), value)
    }

    /// Emits a boolean schema only under the applicators for which every provider supports one.
    fn emit_subschema(&mut self, applicator: Applicator, id: NodeId, depth: usize) -> Value<'a> {
        use Applicator::{AdditionalProperties, UnevaluatedItems, UnevaluatedProperties};
        let node = &self.graph[id];
        let allows_boolean =
            matches!(applicator, AdditionalProperties | UnevaluatedProperties | UnevaluatedItems);
        if allows_boolean
            && (node.types == Types::NONE || (node.accepts_any_value() && node.annotations.is_empty()))
        {
            return Value::Bool(node.types != Types::NONE);
        }
        Value::Object(self.emit_node(id, depth).into_bump_slice())
    }
}

/// Creates the keyword that allows exactly `types`, or `None` if all types are allowed.
pub fn create_type_keyword<'a>(types: Types, arena: &'a Bump) -> Option<Member<'a>> {
    let mut names = types.iter().map(|entry| Value::String(entry.1));
    match types.iter().count() {
        _ if types == Types::ALL => None,
        0 => Some(("not", object!(arena))),
        1 => Some(("type", names.next()?)),
        _ => Some(("type", Value::array(arena, names))),
    }
}

pub fn set_keyword<'a>(keywords: &mut Keywords<'a>, keyword: &'a str, value: Value<'a>) {
    match keywords.iter_mut().find(|member| member.0 == keyword) {
        Some(member) => member.1 = value,
        None => keywords.push((keyword, value)),
    }
}

/// Allocates an unused `$defs` name that needs no escaping, keeping the user's name where possible.
pub fn allocate_definition_name<'a>(
    node: &Node<'a>,
    used_names: &mut HashSet<&'a str>,
    arena: &'a Bump,
) -> &'a str {
    let key = node
        .path
        .iter_reversed()
        .find_map(|segment| if let PathSegment::Key(key) = segment { Some(key) } else { None });
    let sanitized =
        key.unwrap_or("Root").chars().take(48).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let mut name: String = sanitized.collect();
    while name.is_empty() || used_names.contains(name.as_str()) {
        name = format!("{name}_{}", used_names.len());
    }
    let name = &*arena.alloc_str(&name);
    used_names.insert(name);
    name
}
