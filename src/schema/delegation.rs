//! Decides which assertions are left to a schema library, such as zod, that validates the value afterwards.
//!
//! The keyword that a library emits for a check only approximates it: the check may follow a `trim`, or use
//! regular expression flags. Types, enums and required properties are never delegated, since they direct
//! coercion.

use bumpalo::Bump;

use super::load::is_reference;
use super::{Discriminator, Graph, Node, NodeId, Types, load_graph, parse_schema};
use crate::json::{Member, Value};

/// The exceptions to delegation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delegation<'t> {
    /// The JSON of a schema with the constraints that the library emits but does not check, such as metadata.
    /// A node that has one of its assertions is not delegated. If it has a reference, no node is.
    pub unchecked_schema: &'t str,
    /// Whether the validator must determine exactly which branches of a union match.
    pub needs_exact_branches: bool,
}

pub(super) fn is_delegable_keyword(keyword: &str) -> bool {
    matches!(
        keyword,
        "format"
            | "pattern"
            | "minLength"
            | "maxLength"
            | "minimum"
            | "maximum"
            | "exclusiveMinimum"
            | "exclusiveMaximum"
            | "multipleOf"
            | "minItems"
            | "maxItems"
            | "minProperties"
            | "maxProperties"
    )
}

/// Sets `is_delegated` on the nodes of `graph`.
pub(super) fn mark_delegated_nodes(graph: &mut Graph, delegation: Delegation) {
    let arena = Bump::new();
    let Some(unchecked) = load_unchecked_graph(delegation.unchecked_schema, &arena) else { return };
    let unchecked_assertions: Vec<Member> =
        unchecked.nodes.iter().flat_map(|node| node.assertions.iter().copied()).collect();
    // A value that fails an unchecked constraint could pass through a delegated sibling branch, and the
    // library would then accept it for the first branch.
    let retains_unions =
        delegation.needs_exact_branches || unchecked.nodes[1..].iter().any(|node| !node.accepts_any_value());
    let mut pending: Vec<NodeId> = Vec::new();
    for id in 0..graph.nodes.len() {
        let node = graph[id];
        graph.nodes[id].is_delegated =
            !node.assertions.iter().any(|assertion| unchecked_assertions.contains(assertion));
        if retains_unions {
            pending.extend(get_overlapping_branches(graph, &node));
        }
    }
    let mut is_visited = vec![false; graph.nodes.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_visited[id], true) {
            graph.nodes[id].is_delegated = false;
            pending.extend(graph[id].links.iter().flat_map(|link| link.targets));
        }
    }
    // These nodes select the subschema for a key, so they must stay exact.
    for id in 0..graph.nodes.len() {
        for &matcher in graph[id].key_patterns {
            graph.nodes[matcher].is_delegated = false;
        }
    }
}

fn load_unchecked_graph<'a>(text: &'a str, arena: &'a Bump) -> Option<Graph<'a>> {
    let has_reference = |value: &Value| value.members().iter().any(|member| is_reference(member.0));
    let schema = parse_schema(text, arena).ok().filter(|schema| !schema.any_nested(&has_reference))?;
    load_graph(schema, Value::Object(&[]), arena).ok()
}

/// Returns the branches of each union of `node` in which one value may match several branches.
fn get_overlapping_branches(graph: &Graph, node: &Node) -> Vec<NodeId> {
    let may_overlap = |branches: &&[NodeId]| {
        let mut earlier_types = Types::NONE;
        let shares_type = branches.iter().map(|branch| graph[*branch].allowed_types).any(|types| {
            let is_shared = earlier_types.intersects(types);
            earlier_types = earlier_types | types;
            is_shared
        });
        shares_type && !is_discriminated(graph, branches)
    };
    node.get_unions().map(|union| union.targets).filter(may_overlap).flatten().copied().collect()
}

/// Whether a required property has different values in every branch.
fn is_discriminated(graph: &Graph, branches: &[NodeId]) -> bool {
    graph.find_discriminators(branches).any(|Discriminator { key, values }| {
        branches.iter().all(|branch| graph[graph.resolve_alias(*branch)].required.contains(&key))
            && (1..values.len()).all(|index| !values[..index].contains(&values[index]))
    })
}
