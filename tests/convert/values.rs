//! Generates random values that a schema is likely to accept.

use serde_json::{Map, Value, json};
use toolgate::internals::{Applicator, Graph, Node, NodeId, Types};

use super::byte_source::ByteSource;
use super::schemas::{PROPERTY_NAMES, generate_literal};

pub fn generate_value(source: &mut ByteSource, graph: &Graph) -> Value {
    generate_for_nodes(source, graph, &[Graph::ENTRY], 0)
}

/// Generates a value for the conjunction of `ids`.
fn generate_for_nodes(source: &mut ByteSource, graph: &Graph, ids: &[NodeId], depth: usize) -> Value {
    const MAX_DEPTH: usize = 6;
    let mut nodes = Vec::new();
    ids.iter().for_each(|id| collect_applicable_nodes(source, graph, *id, &mut nodes));
    if let Some(choices @ [_, ..]) = nodes.iter().find_map(|node| node.enum_values) {
        return source.pick_item(choices).to_serde();
    }
    let types: Vec<_> = infer_types(&nodes, depth).iter().map(|(_, name)| name).collect();
    let minimum =
        nodes.iter().find_map(|node| node.get_assertion("minimum")).map(|minimum| minimum.to_serde());
    match if types.is_empty() || depth > MAX_DEPTH { "null" } else { source.pick_item(&types) } {
        "string" => source.pick_item(&["x", "", "1", "null", "{\"a\":1}", "[", "\"", "é\n"]).into(),
        "integer" | "number" if let Some(minimum) = minimum => minimum,
        "integer" => source.pick_item(&[1, 0, -7]).into(),
        "number" => source.pick_item(&[json!(2.5), json!(1)]),
        "boolean" => source.is_one_in(2).into(),
        "array" => {
            let get_item_ids =
                |index: usize| nodes.iter().filter_map(|node| node.get_item(index)).collect::<Vec<_>>();
            (0..source.next_index(4))
                .map(|index| generate_for_nodes(source, graph, &get_item_ids(index), depth + 1))
                .collect()
        }
        "object" => generate_object(source, graph, &nodes, depth).into(),
        _ => Value::Null,
    }
}

/// Without `type`, a schema implies the container whose children it declares, and at the root an object.
fn infer_types(nodes: &[&Node], depth: usize) -> Types {
    let allowed_types = nodes.iter().fold(Types::ALL, |types, node| types & node.allowed_types);
    match () {
        _ if nodes.iter().any(|node| node.types != Types::ALL) => allowed_types,
        _ if nodes.iter().any(|node| node.get_item(0).is_some()) => Types::ARRAY,
        _ if depth == 0 || nodes.iter().any(|node| node.lists_properties()) => Types::OBJECT,
        _ => allowed_types,
    }
}

fn generate_object(
    source: &mut ByteSource,
    graph: &Graph,
    nodes: &[&Node],
    depth: usize,
) -> Map<String, Value> {
    let mut names: Vec<&str> = nodes.iter().flat_map(|node| node.required.iter().copied()).collect();
    let declared: Vec<_> = nodes.iter().flat_map(|node| node.get_properties()).map(|entry| entry.0).collect();
    names.extend(declared.iter().filter(|_| source.is_one_in(2 + declared.len() / 4)));
    let is_open = declared.is_empty()
        || nodes.iter().any(|node| {
            node.get_additional_properties().is_some()
                || node.get_link(Applicator::PropertyNames).is_some()
                || !node.key_patterns.is_empty()
        });
    if source.is_one_in(if is_open { 2 } else { 8 }) {
        names.extend(source.generate_items(1, 2, |source| source.pick_item(&PROPERTY_NAMES)));
    }
    let mut members = Map::new();
    for name in names {
        let fallbacks = [
            Applicator::PatternProperties,
            Applicator::AdditionalProperties,
            Applicator::UnevaluatedProperties,
        ];
        let find_subschema = |node: &&Node| {
            node.get_property(name, 0)
                .or_else(|| fallbacks.iter().find_map(|applicator| node.get_subschema(*applicator)))
        };
        let ids: Vec<NodeId> = nodes.iter().filter_map(find_subschema).collect();
        let is_unconstrained = ids.is_empty() && source.is_one_in(2);
        members.entry(name).or_insert_with(|| {
            if is_unconstrained {
                generate_literal(source)
            } else {
                generate_for_nodes(source, graph, &ids, depth + 1)
            }
        });
    }
    members
}

/// Appends node `id` and its in-place subschemas to `nodes`, choosing one branch of each union.
fn collect_applicable_nodes<'g, 'a>(
    source: &mut ByteSource,
    graph: &'g Graph<'a>,
    id: NodeId,
    nodes: &mut Vec<&'g Node<'a>>,
) {
    nodes.push(&graph[id]);
    for link in graph[id].links.iter().filter(|link| link.applicator.is_in_place()) {
        let chosen = match link.applicator {
            Applicator::AllOf => link.targets.to_vec(),
            Applicator::AnyOf | Applicator::OneOf => vec![source.pick_item(link.targets)],
            Applicator::Not => Vec::new(),
            _ => link.targets.iter().copied().filter(|_| source.is_one_in(2)).collect(),
        };
        chosen.into_iter().for_each(|target| collect_applicable_nodes(source, graph, target, nodes));
    }
}
