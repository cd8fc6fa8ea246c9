//! The item schemas of an array alternative, and whether they make it a tuple.

use super::alternatives::{Alternative, ConditionalNode, Conjunction};
use crate::schema::{Applicator, Graph, Node, NodeId};

/// A tuple with more prefix items than this becomes an array of the union of their schemas.
const MAX_PREFIX_ITEMS: usize = 32;

pub(super) struct ArrayShape {
    pub prefix: Vec<Conjunction>,
    /// The schema of the items after the prefix, if any are allowed.
    pub rest: Option<Conjunction>,
}

impl ArrayShape {
    pub fn new(alternative: &Alternative, graph: &Graph) -> Self {
        let nodes =
            alternative.get_unconditional_nodes(graph).chain(alternative.get_conditional_nodes(graph));
        let prefix_count =
            nodes.map(|node| node.get_subschemas(Applicator::PrefixItems).len()).max().unwrap_or(0);
        let max_items = alternative.find_item_bound(graph, "maxItems").unwrap_or(usize::MAX);
        let get_schema = |index| get_item_schema(alternative, graph, index);
        let rest = (max_items > prefix_count).then(|| get_schema(prefix_count));
        Self {
            prefix: (0..prefix_count.min(max_items)).map(get_schema).collect(),
            rest: rest.filter(|item| item.may_be_satisfiable(graph)),
        }
    }

    pub fn into_item_schemas(self) -> impl Iterator<Item = Conjunction> {
        self.prefix.into_iter().chain(self.rest)
    }
}

fn get_item_schema(alternative: &Alternative, graph: &Graph, index: usize) -> Conjunction {
    let nodes = &alternative.nodes;
    let mut unconditional: Vec<NodeId> =
        alternative.get_unconditional_nodes(graph).filter_map(|node| node.get_item(index)).collect();
    if let ([], [only], []) = (&unconditional[..], &nodes.unconditional[..], &nodes.conditional[..]) {
        let unevaluated = graph[*only].get_subschema(Applicator::UnevaluatedItems);
        unconditional.extend(unevaluated.filter(|_| graph[*only].get_link(Applicator::Contains).is_none()));
    }
    let get_item =
        |node: &ConditionalNode| Some(ConditionalNode { id: graph[node.id].get_item(index)?, ..*node });
    let get_contains = |node: &Node| {
        Some(ConditionalNode { id: node.get_subschema(Applicator::Contains)?, is_condition: true })
    };
    let contains = alternative.get_unconditional_nodes(graph).filter_map(get_contains);
    Conjunction {
        unconditional,
        conditional: nodes.conditional.iter().filter_map(get_item).chain(contains).collect(),
    }
}

/// Whether `alternatives` are one array whose item schemas differ. A pair of plain numbers is not a tuple.
pub(super) fn is_tuple(alternatives: &[&Alternative], graph: &Graph) -> bool {
    let [only] = alternatives else { return false };
    if !only.get_unconditional_nodes(graph).any(|node| node.get_link(Applicator::PrefixItems).is_some()) {
        return false;
    }
    let shape = ArrayShape::new(only, graph);
    let get_plain_type = |item: &Conjunction| match item.unconditional[..] {
        [id] if graph[id].is_type_only() && graph[id].annotations.is_empty() => Some(graph[id].types),
        _ => None,
    };
    let first_type = shape.prefix.first().and_then(get_plain_type);
    (1..=MAX_PREFIX_ITEMS).contains(&shape.prefix.len())
        && !shape.into_item_schemas().all(|item| first_type.is_some() && get_plain_type(&item) == first_type)
}
