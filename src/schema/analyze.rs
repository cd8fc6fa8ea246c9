//! Computes each node's allowed types, expanded size and use count, and rejects graphs that are circular or
//! too expensive to validate.

use bumpalo::Bump;

use super::{Applicator, Graph, NodeId, SchemaError, Types};

/// The maximum nesting of references and unions around one value.
const MAX_NESTING: usize = 32;

/// The maximum number of nodes that validation may visit for one value.
const MAX_EXPANDED_SIZE: usize = 10_000;

#[derive(Clone, Copy)]
enum VisitState {
    Unvisited,
    InProgress,
    Done { height: usize },
}

pub(super) fn analyze_graph<'a>(graph: &mut Graph<'a>, arena: &'a Bump) -> Result<(), SchemaError> {
    let mut states = vec![VisitState::Unvisited; graph.nodes.len()];
    for id in 0..graph.nodes.len() {
        analyze_node(graph, &mut states, id, 0)?;
        graph.nodes[id].label = arena.alloc_str(itoa::Buffer::new().format(id));
    }
    // A use of an alias counts as a use of its target.
    let root = graph.get_root();
    graph.nodes[root].use_count += 1;
    for id in 0..graph.nodes.len() {
        let node = graph[id];
        for &target in
            node.links.iter().filter(|_| node.get_alias_target().is_none()).flat_map(|link| link.targets)
        {
            let target = graph.resolve_alias(target);
            graph.nodes[target].use_count += 1;
        }
    }
    Ok(())
}

/// Analyzes the node `id` after its in-place subschemas, and returns their nesting height.
fn analyze_node(
    graph: &mut Graph,
    states: &mut [VisitState],
    id: NodeId,
    depth: usize,
) -> Result<usize, SchemaError> {
    let node = graph[id];
    let create_nesting_error = || {
        SchemaError::at_path(
            node.path,
            &format!("references and unions exceed the nesting limit of {MAX_NESTING}"),
        )
    };
    match states[id] {
        VisitState::Done { height } => return Ok(height),
        VisitState::InProgress => {
            return Err(SchemaError::at_path(
                node.path,
                "circular `$ref`: the cycle does not pass through a property or an array item",
            ));
        }
        VisitState::Unvisited if depth > MAX_NESTING => return Err(create_nesting_error()),
        VisitState::Unvisited => states[id] = VisitState::InProgress,
    }
    let (mut height, mut expanded_size) = (0, 1);
    for subschema in node.get_in_place_subschemas() {
        height = height.max(analyze_node(graph, states, subschema, depth + 1)? + 1);
        expanded_size += graph[subschema].expanded_size;
    }
    // To determine what was evaluated, the validator traverses the branches again.
    if node
        .get_link(Applicator::UnevaluatedProperties)
        .or(node.get_link(Applicator::UnevaluatedItems))
        .is_some()
    {
        expanded_size *= 3;
    }
    if height > MAX_NESTING {
        return Err(create_nesting_error());
    }
    if expanded_size > MAX_EXPANDED_SIZE {
        let cause = format!(
            "references and unions exceed the expansion limit of {MAX_EXPANDED_SIZE} subschemas for one value"
        );
        return Err(SchemaError::at_path(node.path, &cause));
    }

    let mut allowed_types = node.types & node.enum_values.map_or(Types::ALL, Types::from_values);
    for &conjunct in node.get_subschemas(Applicator::AllOf) {
        allowed_types = allowed_types & graph[conjunct].allowed_types;
    }
    for union in node.get_unions() {
        allowed_types = allowed_types
            & union.targets.iter().fold(Types::NONE, |types, &branch| types | graph[branch].allowed_types);
    }
    if let Some(excluded) = node.get_subschema(Applicator::Not).map(|not| graph[graph.resolve_alias(not)])
        && excluded.is_type_only()
        && excluded.types & Types::NUMBER != Types::INTEGER
    {
        allowed_types = allowed_types - excluded.types;
    }
    (graph.nodes[id].allowed_types, graph.nodes[id].expanded_size) = (allowed_types, expanded_size);
    states[id] = VisitState::Done { height };
    Ok(height)
}
