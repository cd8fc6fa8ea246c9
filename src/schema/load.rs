//! Loads the subschemas that are reachable from a document into graph nodes. It uses a work queue, so a long
//! chain of references needs no deep stack.

use std::collections::HashMap;

use bumpalo::Bump;

use super::analyze::analyze_graph;
use super::resolve::{DynamicBindings, Resolver, SchemaLocation};
use super::{Graph, Node, NodeId, Pattern, SchemaError};
use crate::budget;
use crate::json::{Limits, ParseErrorKind, Path, PathSegment, Value, parse_strict_json};
use crate::text::quote;

pub const SCHEMA_LIMITS: Limits = Limits { max_bytes: 1 << 20, max_values: 200_000, max_depth: 160 };

const MAX_NODES: usize = 10_000;

/// The complexity of one subschema. One unit is about 250 bytes of memory during compilation.
const NODE_COMPLEXITY: usize = 12;

/// The limit on the estimated memory of all the patterns of one schema.
const MAX_PATTERN_BYTES: usize = 16 << 20;

pub fn parse_schema<'a>(text: &'a str, arena: &'a Bump) -> Result<Value<'a>, SchemaError> {
    parse_strict_json(text, arena, SCHEMA_LIMITS).map_err(|error| {
        SchemaError::without_path(match error.kind {
            ParseErrorKind::TooLong => "schema exceeds the size limit of 1 MiB".into(),
            ParseErrorKind::TooDeep => {
                format!("schema exceeds the depth limit of {} levels", SCHEMA_LIMITS.max_depth)
            }
            ParseErrorKind::TooManyValues => {
                format!("schema exceeds the limit of {} values", SCHEMA_LIMITS.max_values)
            }
            ParseErrorKind::LoneSurrogate => "schema contains a lone surrogate".into(),
            _ => format!("schema is not valid JSON: syntax error at line {}", error.get_line_and_column().0),
        })
    })
}

/// Loads `schema` into a graph. `documents` is an object of the schemas that it may refer to, by URI.
pub fn load_graph<'a>(
    schema: Value<'a>,
    documents: Value<'a>,
    arena: &'a Bump,
) -> Result<Graph<'a>, SchemaError> {
    load_nodes(schema, documents, &[], arena)
}

/// Fails if one of the definitions at the root of `schema` cannot be loaded, even if nothing refers to it.
pub fn check_definitions<'a>(schema: Value<'a>, arena: &'a Bump) -> Result<(), SchemaError> {
    load_nodes(schema, Value::EMPTY_OBJECT, &["$defs", "definitions"], arena).map(drop)
}

/// Loads what is reachable from the root, or from a member of one of the root's `definition_keywords`.
fn load_nodes<'a>(
    schema: Value<'a>,
    documents: Value<'a>,
    definition_keywords: &[&'static str],
    arena: &'a Bump,
) -> Result<Graph<'a>, SchemaError> {
    budget::reset();
    let (resolver, entry_location) = Resolver::new(schema, documents, arena);
    let mut loader = Loader {
        arena,
        resolver,
        graph: Graph { nodes: Vec::with_capacity(16), patterns: Vec::new() },
        node_ids: HashMap::new(),
        queue: Vec::with_capacity(16),
        remaining_complexity: MAX_NODES * NODE_COMPLEXITY,
        remaining_pattern_bytes: MAX_PATTERN_BYTES,
        has_references: schema
            .any_nested(&|descendant| descendant.members().iter().any(|member| is_reference(member.0))),
    };
    loader.get_or_queue_node(entry_location, &[])?;
    for &keyword in definition_keywords {
        let definitions = schema.get_or_null(keyword);
        let parent =
            loader.resolver.get_child_location(entry_location, PathSegment::Key(keyword), definitions);
        for &(name, definition) in definitions.members() {
            let location = loader.resolver.get_child_location(parent, PathSegment::Key(name), definition);
            loader.get_or_queue_node(location, &[])?;
        }
    }
    let mut queue_index = 0;
    while let Some(&(id, location, bindings)) = loader.queue.get(queue_index) {
        let node = loader.load_node(location, bindings);
        if budget::is_exhausted() {
            return Err(SchemaError::at_path(location.path, "resolving references exceeds the work budget"));
        }
        loader.graph.nodes[id] = node?;
        queue_index += 1;
    }
    analyze_graph(&mut loader.graph, arena)?;
    Ok(loader.graph)
}

pub(super) fn is_reference(keyword: &str) -> bool {
    matches!(keyword, "$ref" | "$dynamicRef" | "$recursiveRef")
}

pub(super) struct Loader<'a> {
    pub arena: &'a Bump,
    pub resolver: Resolver<'a>,
    graph: Graph<'a>,
    /// Node ids by the address of their schema. A schema that is reached under different dynamic anchors gets
    /// a separate node, which makes dynamic references static.
    node_ids: HashMap<(usize, DynamicBindings<'a>), NodeId>,
    queue: Vec<(NodeId, SchemaLocation<'a>, DynamicBindings<'a>)>,
    remaining_complexity: usize,
    remaining_pattern_bytes: usize,
    /// Without references no schema is reached twice, and `node_ids` is not needed.
    has_references: bool,
}

impl<'a> Loader<'a> {
    /// Returns the id of the node for the schema at `location`, and queues it for loading if it is new.
    pub fn get_or_queue_node(
        &mut self,
        location: SchemaLocation<'a>,
        bindings: DynamicBindings<'a>,
    ) -> Result<NodeId, SchemaError> {
        let members = location.schema.members();
        let mut bindings = bindings;
        if self.has_references && !members.is_empty() {
            bindings = self.resolver.bind_dynamic_anchors(bindings, location.resource);
            let new_id = self.graph.nodes.len();
            let id = *self.node_ids.entry((members.as_ptr().addr(), bindings)).or_insert(new_id);
            if id != new_id {
                return Ok(id);
            }
        }
        let id = self.add_node(Node { path: location.path, ..Node::default() })?;
        self.queue.push((id, location, bindings));
        Ok(id)
    }

    pub fn add_node(&mut self, node: Node<'a>) -> Result<NodeId, SchemaError> {
        self.add_complexity(NODE_COMPLEXITY, node.path)?;
        self.graph.nodes.push(node);
        Ok(self.graph.nodes.len() - 1)
    }

    /// Counts the assertions of `node` toward the complexity limit, since they are compiled too.
    pub fn add_assertion_complexity(&mut self, node: &Node) -> Result<(), SchemaError> {
        let pattern_count = node.key_patterns.len() + usize::from(node.get_assertion("pattern").is_some());
        let mut complexity =
            node.required.len() + 4 * node.assertions.len() + 2 * NODE_COMPLEXITY * pattern_count;
        // The validator looks for shared references in every pair of branches.
        let branch_count = if self.has_references { node.get_in_place_subschemas().count() } else { 0 };
        complexity += branch_count * branch_count / 24;
        for (_, assertion) in node.assertions {
            complexity += assertion.sum_nested(&|value| if value.is_object() { NODE_COMPLEXITY } else { 1 });
        }
        self.add_complexity(complexity, node.path)
    }

    fn add_complexity(&mut self, complexity: usize, path: Path) -> Result<(), SchemaError> {
        let format_cause = || {
            format!(
                "schema exceeds the complexity limit of {MAX_NODES} subschemas \
                 (constraints, patterns and enum members count toward it)"
            )
        };
        self.remaining_complexity = self
            .remaining_complexity
            .checked_sub(complexity)
            .ok_or_else(|| SchemaError::at_path(path, &format_cause()))?;
        Ok(())
    }

    /// Registers the pattern `source`, and returns it in ECMA-262 syntax.
    pub fn add_pattern(&mut self, source: &str, path: Path<'a>) -> Result<&'a str, SchemaError> {
        let create_error =
            |cause: &str| SchemaError::at_path(path, &format!("the pattern {} {cause}", quote(source)));
        let pattern = Pattern::parse(source, self.arena).map_err(create_error)?;
        if self.graph.get_pattern(pattern.source).is_none() {
            let create_limit_error =
                || create_error("exceeds the schema's memory limit for compiled patterns");
            self.remaining_pattern_bytes = self
                .remaining_pattern_bytes
                .checked_sub(pattern.estimated_bytes)
                .ok_or_else(create_limit_error)?;
            self.graph.patterns.push((path, pattern));
        }
        Ok(pattern.source)
    }
}
