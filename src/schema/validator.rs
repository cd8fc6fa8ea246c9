//! Compiles the graph with the `jsonschema` crate, which performs all validation.

use bumpalo::Bump;
use jsonschema::paths::Location;
use jsonschema::{
    Draft, EmailOptions, Keyword, PatternCache, PatternOptions, Registry, ValidationError, Validator,
};

use super::delegation::is_delegable_keyword;
use super::formats::get_custom_formats;
use super::instance::Instances;
use super::pattern::{BACKTRACK_LIMIT, MatchCost, PatternPart};
use super::{EmitStyle, Emitter, FormatMode, Graph, Keywords, Node, Pattern, SchemaError};
use crate::budget;
use crate::json::{Member, Value, object};
use crate::text::quote;

const SCHEMA_URI: &str = "urn:toolgate";

const NON_ASCII_PATTERN: &str = r"[^\x00-\x7f]";

/// The custom keyword that charges work to the budget before it is done.
const COST_KEYWORD: &str = "cost";

/// A node up to this cost is not charged separately: reading the container of its value covers it.
const MAX_UNCHARGED_COST: usize = 8;

/// Budget units for checking the format of a short string.
const FORMAT_COST: usize = 48;

/// The limit on the DFA caches of all patterns together, and the engine's default for one pattern, in bytes.
const TOTAL_DFA_CACHE_BYTES: usize = 8 << 20;
const DEFAULT_DFA_CACHE_BYTES: usize = 2 << 20;

/// The cost of `format: "regex"`, which takes far more memory than the string that it checks.
const REGEX_COST: MatchCost = MatchCost { constant: 0, linear: 200, quadratic: 0 };

pub(super) fn compile_root_validator(
    graph: &Graph,
    formats: FormatMode,
    closes_objects: bool,
    cache: &PatternCache,
) -> Result<Validator<Instances>, SchemaError> {
    let arena = &Bump::new();
    let style = CostGuardStyle { graph, arena, formats, hoists_all: false, closes_objects };
    let document = Emitter::new(graph, arena, style).emit_document(Graph::ENTRY);
    compile(Value::Object(&document), graph, formats, cache).map_err(|cause| {
        // Loading has checked everything except that the patterns compile.
        let compile_pattern = |source| compile(object!(arena, "pattern" => source), graph, formats, cache);
        match graph.patterns.iter().find(|(_, pattern)| compile_pattern(pattern.source).is_err()) {
            Some((path, pattern)) => SchemaError::at_path(
                *path,
                &format!("the pattern {} cannot be compiled", quote(pattern.source)),
            ),
            None => SchemaError::without_path(cause),
        }
    })
}

/// Compiles one validator for all nodes: `{"7": value}` is valid if `value` is valid for node 7, and
/// `{"minimum": {"7": value}}` is valid if it satisfies that node's `minimum`.
pub(super) fn compile_node_validator(
    graph: &Graph,
    formats: FormatMode,
    cache: &PatternCache,
) -> Result<Validator<Instances>, String> {
    let arena = &Bump::new();
    let style = CostGuardStyle { graph, arena, formats, hoists_all: true, closes_objects: false };
    let mut emitter = Emitter::new(graph, arena, style);
    let mut nodes = Vec::new();
    let mut by_keyword: Vec<(&str, Vec<Member>)> = Vec::new();
    for (id, node) in graph.get_nodes().iter().enumerate() {
        if node.get_alias_target().is_none() && !node.is_type_only() {
            nodes.push((node.label, Value::Object(emitter.emit_node(id, 0).into_bump_slice())));
        }
        for (index, &(keyword, _)) in
            node.assertions.iter().enumerate().filter(|_| !node.has_single_assertion())
        {
            let assertions = &node.assertions[index..=index];
            let mut single_assertion = Keywords::from_iter_in(assertions.iter().copied(), arena);
            let enum_values = node.enum_values.filter(|_| matches!(keyword, "enum" | "const"));
            emitter.style.finalize_keywords(
                &Node {
                    assertions,
                    enum_values,
                    expanded_size: 1,
                    is_delegated: node.is_delegated,
                    ..Node::default()
                },
                &mut single_assertion,
            );
            let entry = (node.label, Value::Object(single_assertion.into_bump_slice()));
            match by_keyword.iter_mut().find(|group| group.0 == keyword) {
                Some(group) => group.1.push(entry),
                None => by_keyword.push((keyword, vec![entry])),
            }
        }
    }
    let create_label_schema = |members| {
        let properties = Value::object(arena, members);
        object!(arena, "properties" => properties, "additionalProperties" => false)
    };
    nodes.extend(by_keyword.iter().map(|(keyword, nodes)| (*keyword, create_label_schema(nodes))));
    let definitions = emitter.emit_definitions();
    compile(
        Value::Object(&[create_label_schema(&nodes).members(), definitions.as_slice()].concat()),
        graph,
        formats,
        cache,
    )
}

pub(super) fn is_valid_for_label(node_validator: &Validator<Instances>, label: &str, value: &Value) -> bool {
    node_validator.is_valid(&Value::Object(&[(label, *value)]))
}

pub(super) fn find_failed_assertion<'a>(
    node_validator: &Validator<Instances>,
    node: &Node<'a>,
    value: &Value,
) -> Option<&'a str> {
    if node.has_single_assertion() {
        return (!is_valid_for_label(node_validator, node.label, value)).then_some(node.assertions[0].0);
    }
    let labeled = Value::Object(&[(node.label, *value)]);
    node.assertions
        .iter()
        .map(|assertion| assertion.0)
        .find(|keyword| !is_valid_for_label(node_validator, keyword, &labeled))
}

fn compile(
    schema: Value,
    graph: &Graph,
    formats: FormatMode,
    cache: &PatternCache,
) -> Result<Validator<Instances>, String> {
    let mut schema = schema.to_serde();
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    let registry = Registry::new().add(SCHEMA_URI, &schema).and_then(|builder| builder.prepare());
    let registry = registry.map_err(|error| error.to_string())?;
    let mut options = jsonschema::options_for::<Instances>()
        .with_registry(&registry)
        .with_pattern_cache(cache.clone())
        .with_keyword(COST_KEYWORD, CostKeyword::compile)
        .with_email_options(EmailOptions::default().without_display_text())
        .should_validate_formats(formats != FormatMode::Off);
    for (name, check) in get_custom_formats(formats) {
        options = options.with_format(name, check);
    }
    // Any limit makes the crate compile all patterns up front, so one is set only where needed.
    let large_pattern_count = graph.patterns.iter().filter(|(_, pattern)| pattern.has_many_states()).count();
    let cache_size = DEFAULT_DFA_CACHE_BYTES.min(TOTAL_DFA_CACHE_BYTES / large_pattern_count.max(1));
    let has_key_patterns = graph.get_nodes().iter().any(|node| !node.key_patterns.is_empty());
    let may_backtrack =
        |pattern: &Pattern| pattern.backtracks || (has_key_patterns && pattern.has_lookaround);
    if cache_size < DEFAULT_DFA_CACHE_BYTES || graph.get_patterns().any(may_backtrack) {
        let limits =
            PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT).dfa_size_limit(cache_size);
        options = options.with_pattern_options(limits);
    }
    // The crate validates its input against a meta-schema, which on wasm it compiles each time. The emitted
    // schema is valid by construction, so the input is only a reference to it, in the smallest draft.
    let entry = serde_json::json!({ "$ref": SCHEMA_URI });
    options.with_draft(Draft::Draft6).build(&entry).map_err(|error| error.to_string())
}

/// Adds the cost keyword to each node whose estimated cost exceeds `MAX_UNCHARGED_COST`, or that matches a
/// pattern.
struct CostGuardStyle<'g, 'a> {
    graph: &'g Graph<'a>,
    arena: &'a Bump,
    formats: FormatMode,
    /// Whether every node that has subschemas is emitted once, in `$defs`.
    hoists_all: bool,
    /// Whether an implicitly closed object forbids other keys.
    closes_objects: bool,
}

impl<'a> CostGuardStyle<'_, 'a> {
    fn get_pattern(&self, node: &Node) -> Option<&Pattern<'a>> {
        self.graph.get_pattern(node.get_assertion("pattern").filter(|_| !node.is_delegated)?.as_str()?)
    }

    /// Returns the schema that replaces the keyword of `pattern`, or `None` if the keyword is used as it is.
    fn rewrite_pattern(&self, pattern: &Pattern<'a>) -> Option<Value<'a>> {
        let arena = self.arena;
        let skips_non_ascii = self.formats == FormatMode::Lenient && pattern.has_word_or_digit_class;
        if pattern.parts.is_empty() && !skips_non_ascii {
            return None;
        }
        let create_part_schema = |part: &PatternPart<'a>| {
            if part.is_negated {
                object!(arena, "not" => object!(arena, "type" => "string", "pattern" => part.source))
            } else {
                object!(arena, "pattern" => part.source)
            }
        };
        let schema = match pattern.parts {
            [] => object!(arena, "pattern" => pattern.source),
            parts => object!(arena, "allOf" => Value::array(arena, parts.iter().map(create_part_schema))),
        };
        let non_ascii = object!(arena, "pattern" => NON_ASCII_PATTERN);
        Some(if skips_non_ascii {
            object!(arena, "anyOf" => Value::array(arena, [schema, non_ascii]))
        } else {
            schema
        })
    }

    /// Estimates the cost of visiting the nodes that apply to the same value as `node`.
    fn estimate_in_place_cost(&self, node: &Node) -> usize {
        let mut total = node.expanded_size;
        for id in node.get_in_place_subschemas().filter(|_| node.expanded_size > MAX_UNCHARGED_COST) {
            self.graph.any_in_place(id, &mut |subschema| {
                total +=
                    subschema.assertions.len() + subschema.get_assertion("format").map_or(0, |_| FORMAT_COST);
                false
            });
        }
        total
    }
}

impl<'a> EmitStyle<'a> for CostGuardStyle<'_, 'a> {
    fn should_hoist(&self, node: &Node<'a>) -> bool {
        let is_large =
            !node.links.is_empty() || node.required.len().max(node.enum_values.map_or(0, <[_]>::len)) > 8;
        is_large && (self.hoists_all || node.use_count > 1) || node.use_count > 8
    }

    /// The crate stores the path to each keyword, so a long key is copied for every keyword below it.
    fn get_key_depth(&self, key: &str) -> usize {
        1 + key.len() / 16
    }

    fn finalize_keywords(&mut self, node: &Node<'a>, keywords: &mut Keywords<'a>) {
        if self.closes_objects && self.graph.is_implicitly_closed(node) {
            keywords.push(("additionalProperties", false.into()));
        }
        if node.is_delegated {
            keywords.retain(|(keyword, _)| !is_delegable_keyword(keyword));
        }
        let pattern = self.get_pattern(node).copied();
        let is_regex = node.get_assertion("format") == Some("regex".into());
        let format_cost = if is_regex { REGEX_COST } else { MatchCost::default() };
        let text = pattern.unwrap_or_default().cost.saturating_add(format_cost);
        let keys = node
            .key_patterns
            .iter()
            .filter_map(|id| Some(self.get_pattern(&self.graph[*id])?.key_cost))
            .fold(MatchCost::default(), MatchCost::saturating_add);
        // The strings of an enum are hashed; any other values are compared one by one.
        let comparison_count = node
            .enum_values
            .filter(|values| values.iter().any(|value| value.as_str().is_none()))
            .map_or(0, <[_]>::len);
        let constant = self.estimate_in_place_cost(node) + comparison_count + node.required.len() / 8;
        if constant <= MAX_UNCHARGED_COST && text == MatchCost::default() && keys == MatchCost::default() {
            return;
        }
        let arena = self.arena;
        let terms = [
            constant,
            text.constant,
            text.linear,
            text.quadratic,
            keys.constant,
            keys.linear,
            keys.quadratic,
        ];
        let cost_guard = object!(arena, COST_KEYWORD => Value::array(arena, terms.map(|term| Value::from_usize(arena, term))));
        let pattern_schema = pattern.and_then(|pattern| self.rewrite_pattern(&pattern));
        if pattern_schema.is_some() {
            keywords.retain(|(keyword, _)| *keyword != "pattern");
        }
        let conjuncts: Vec<_> =
            [cost_guard, Value::object(arena, keywords)].into_iter().chain(pattern_schema).collect();
        let guarded = Value::array(arena, conjuncts);
        keywords.clear();
        keywords.push(("allOf", guarded));
    }
}

/// The compiled cost keyword. It charges `constant` for any value, `text` for a string, and `keys` for each
/// key of an object. It fails once the budget is exhausted.
struct CostKeyword {
    constant: usize,
    text: MatchCost,
    keys: MatchCost,
}

impl CostKeyword {
    fn compile<'a>(
        _: &'a serde_json::Map<String, serde_json::Value>,
        terms: &'a serde_json::Value,
        _: Location,
    ) -> Result<Box<dyn for<'i> Keyword<'i, Instances>>, ValidationError<'a>> {
        let get_term = |index: usize| terms[index].as_u64().unwrap_or_default() as usize;
        let get_cost = |index| MatchCost {
            constant: get_term(index),
            linear: get_term(index + 1),
            quadratic: get_term(index + 2),
        };
        Ok(Box::new(Self { constant: get_term(0), text: get_cost(1), keys: get_cost(4) }))
    }
}

impl<'i> Keyword<'i, Instances> for CostKeyword {
    fn is_valid(&self, value: &'i Value<'i>) -> bool {
        budget::try_consume(self.constant)
            && value.as_str().is_none_or(|text| budget::try_consume(self.text.estimate_for(text)))
            && (self.keys == MatchCost::default()
                || value.members().iter().all(|member| budget::try_consume(self.keys.estimate_for(member.0))))
    }

    fn validate(&self, value: &'i Value<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) { Ok(()) } else { Err(ValidationError::custom(COST_KEYWORD)) }
    }
}
