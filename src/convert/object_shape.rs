//! The properties of a value's object alternatives, and which alternatives can remain separate branches.

use std::collections::HashSet;

use super::alternatives::{
    Alternative, ConditionalNode, Conjunction, Disjunction, allows_any_value, collect_disjunction,
};
use super::attempt::AttemptResult;
use super::context::Context;
use super::position::Position;
use crate::json::Value;
use crate::provider::NameRule;
use crate::schema::{
    Applicator, Graph, Node, NodeId, ObjectClosure, Types, get_declared_keys, matches_discriminator,
};

/// A property with more allowed values than this is not used as a discriminator.
const MAX_DISCRIMINATOR_VALUES: usize = 32;

/// The properties of one object alternative.
pub(super) struct ObjectShape<'t, 'a> {
    pub alternative: &'t Alternative,
    pub required: Vec<&'a str>,
    pub names: Vec<&'a str>,
    /// The schema of the properties that are not in `names`. Empty if `parse` accepts none.
    additional: Disjunction,
    /// The schema itself forbids additional properties, regardless of the `unknownKeys` policy.
    is_closed: bool,
}

/// Alternatives that become one object in the wire schema.
pub(super) struct MergedObjectShape<'t, 'a> {
    pub shapes: Vec<ObjectShape<'t, 'a>>,
    pub names: Vec<&'a str>,
    pub required: Vec<&'a str>,
    /// The required properties that have few allowed values, with those values. Empty outside a union.
    discriminators: Vec<(&'a str, Vec<Value<'a>>)>,
}

fn deduplicate_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const MAX_SCANNED: usize = 48;
    let mut names: Vec<_> = names.collect();
    if names.len() > MAX_SCANNED || (1..names.len()).any(|index| names[..index].contains(&names[index])) {
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
    }
    names
}

/// Whether [`matches_discriminator`] recognizes `values` after they are encoded for any dialect.
fn can_discriminate(values: &[Value]) -> bool {
    let types = Types::from_values(values);
    types.iter().count() == 1
        && !types.intersects(Types::OBJECT | Types::ARRAY)
        && !values.contains(&"".into())
}

impl<'t, 'a> ObjectShape<'t, 'a> {
    /// Uses the same queries as normalization, so that the wire schema can represent every accepted value.
    fn new(context: &Context<'_, 'a>, alternative: &'t Alternative, is_root: bool) -> Self {
        let graph = context.get_graph();
        let (unconditional, conditional) =
            (alternative.get_unconditional_nodes(graph), alternative.get_conditional_nodes(graph));
        let nodes = unconditional.clone().chain(conditional.clone());
        let required =
            deduplicate_names(unconditional.clone().flat_map(|node| node.required.iter().copied()));
        let names = deduplicate_names(get_declared_keys(nodes.clone()));

        let closure = graph.get_object_closure(unconditional.clone(), conditional, is_root);
        let accepts_unknown_keys = match closure {
            ObjectClosure::Closed => false,
            ObjectClosure::ImplicitlyClosed => context.allows_unknown_keys(),
            ObjectClosure::Open => true,
        };
        let pattern_schemas = nodes.flat_map(|node| node.get_subschemas(Applicator::PatternProperties));
        let mut additional: Disjunction =
            pattern_schemas.map(|&id| Conjunction::from_ids(vec![id])).collect();
        if accepts_unknown_keys {
            let ids = match (&alternative.nodes.unconditional[..], &alternative.nodes.conditional[..]) {
                ([only], []) => graph[*only].get_additional_properties().into_iter().collect(),
                _ => unconditional
                    .filter_map(|node| node.get_subschema(Applicator::AdditionalProperties))
                    .collect(),
            };
            additional.push(Conjunction::from_ids(ids));
        }
        Self { alternative, required, names, additional, is_closed: closure == ObjectClosure::Closed }
    }

    /// The schema of the property `name` in this alternative.
    fn get_property_schema(&self, graph: &Graph<'a>, name: &str, index_hint: usize) -> Disjunction {
        let get_own = |node: &Node| {
            let get_additional = || {
                node.get_subschema(Applicator::AdditionalProperties).filter(|_| node.key_patterns.is_empty())
            };
            node.get_property(name, index_hint).or_else(get_additional)
        };
        let get_conditional = |node: &ConditionalNode| {
            Some(ConditionalNode { id: graph[node.id].get_property(name, index_hint)?, ..*node })
        };
        let mut nodes = self.alternative.get_unconditional_nodes(graph);
        let unconditional: Vec<NodeId> = nodes.clone().filter_map(get_own).collect();
        let conditional: Vec<_> =
            self.alternative.nodes.conditional.iter().filter_map(get_conditional).collect();
        if !unconditional.is_empty() {
            return vec![Conjunction { unconditional, conditional }];
        }
        if !self.names.contains(&name) {
            return self.additional.clone();
        }
        // A name that only a conditional subschema declares is accepted only when that subschema applies.
        let is_mentioned = nodes.any(|node| node.mentions_key(name));
        if conditional.is_empty() || is_mentioned || conditional.iter().any(|node| node.is_condition) {
            return vec![Conjunction::default()];
        }
        let branches = conditional
            .iter()
            .map(|node| Conjunction { unconditional: vec![node.id], conditional: conditional.clone() });
        branches.chain(self.additional.iter().cloned()).collect()
    }

    /// The allowed values of the property `name`, if they are few enough for a discriminator.
    pub fn find_discriminator_values(&self, graph: &Graph<'a>, name: &str) -> Option<&'a [Value<'a>]> {
        let values =
            graph.find_discriminator_values(self.alternative.get_unconditional_nodes(graph), name)?;
        (values.len() <= MAX_DISCRIMINATOR_VALUES).then_some(values)
    }
}

impl<'t, 'a> MergedObjectShape<'t, 'a> {
    fn new(shape: ObjectShape<'t, 'a>, graph: &Graph<'a>, is_in_union: bool) -> Self {
        let find_discriminator = |name: &&'a str| {
            let values = shape.find_discriminator_values(graph, name)?;
            can_discriminate(values).then(|| (*name, values.to_vec()))
        };
        let discriminators = if is_in_union {
            shape.required.iter().filter_map(find_discriminator).collect()
        } else {
            Vec::new()
        };
        Self {
            names: shape.names.clone(),
            required: shape.required.clone(),
            discriminators,
            shapes: vec![shape],
        }
    }

    fn merge_with(mut self, other: Self) -> Self {
        self.names = deduplicate_names(self.names.iter().chain(&other.names).copied());
        self.required.retain(|name| other.required.contains(name));
        self.discriminators.retain_mut(|(name, values)| {
            let Some(other_values) = other.get_discriminator_values(name) else { return false };
            values.extend_from_slice(other_values);
            can_discriminate(values)
        });
        self.shapes.extend(other.shapes);
        self
    }

    pub fn get_discriminator_values(&self, name: &str) -> Option<&[Value<'a>]> {
        self.discriminators.iter().find(|entry| entry.0 == name).map(|entry| entry.1.as_slice())
    }

    pub fn get_property_schema(&self, graph: &Graph<'a>, name: &str, index_hint: usize) -> Disjunction {
        collect_disjunction(
            self.shapes.iter().flat_map(|shape| shape.get_property_schema(graph, name, index_hint)),
        )
    }

    /// The schema of additional properties. Empty if `parse` accepts none.
    pub fn get_additional_schema(&self) -> Disjunction {
        collect_disjunction(self.shapes.iter().flat_map(|shape| shape.additional.iter().cloned()))
    }

    /// Whether the schema of every alternative forbids additional properties.
    pub fn is_closed(&self) -> bool {
        self.shapes.iter().all(|shape| shape.is_closed)
    }

    /// Whether omitting the property `name` never affects validity, whatever the other properties are.
    pub fn can_omit_property(&self, graph: &Graph<'a>, name: &str) -> bool {
        let depends_on_presence = |node: &Node| {
            node.get_assertion("minProperties").is_some()
                || node.get_link(Applicator::Not).is_some()
                || node.mentions_key(name)
        };
        let [ObjectShape { alternative, .. }] = self.shapes[..] else { return false };
        alternative.nodes.conditional.is_empty()
            && !alternative.get_unconditional_nodes(graph).any(depends_on_presence)
    }

    /// Whether one of its alternatives constrains no property.
    pub fn is_free_form(&self, graph: &Graph) -> bool {
        self.shapes.iter().any(|shape| shape.names.is_empty() && allows_any_value(graph, &shape.additional))
    }

    /// Whether no value matches both, and a wire value of one cannot be decoded as the other.
    fn is_disjoint_from(&self, other: &Self, may_overlap: bool, name_rule: Option<NameRule>) -> bool {
        // A property that is renamed in one could collide with a property of the other.
        let preserves_names = name_rule
            .is_none_or(|rule| self.names.iter().chain(&other.names).all(|name| rule.allows_name(name)));
        let has_disjoint_values = |(name, values): &(&str, Vec<Value>)| {
            other.get_discriminator_values(name).is_some_and(|other_values| {
                !values.iter().any(|value| matches_discriminator(value, other_values))
            })
        };
        let requires_forbidden_name = |left: &Self, right: &Self| {
            right.shapes.iter().all(|shape| shape.additional.is_empty() && (shape.is_closed || !may_overlap))
                && left.required.iter().any(|name| !right.names.contains(name))
        };
        preserves_names
            && (self.discriminators.iter().any(has_disjoint_values)
                || requires_forbidden_name(self, other)
                || requires_forbidden_name(other, self))
    }

    fn estimate_work(&self) -> usize {
        1 + self.names.len() + self.shapes.len()
    }
}

/// Merges `alternatives` until the remaining objects are pairwise disjoint, or into one if the dialect has
/// no unions.
pub(super) fn merge_object_shapes<'t, 'a>(
    context: &mut Context<'_, 'a>,
    alternatives: &[&'t Alternative],
    may_overlap: bool,
    position: Position,
) -> AttemptResult<Vec<MergedObjectShape<'t, 'a>>> {
    let rules = context.get_rules();
    let mut disjoint: Vec<MergedObjectShape> = Vec::new();
    for alternative in alternatives {
        let shape = ObjectShape::new(context, alternative, position.is_root());
        let mut current = MergedObjectShape::new(shape, context.get_graph(), alternatives.len() > 1);
        loop {
            let total_work: usize = disjoint.iter().map(MergedObjectShape::estimate_work).sum();
            context.get_budget().consume_work(current.estimate_work() * (1 + total_work / 8))?;
            let must_merge = |other: &MergedObjectShape<'t, 'a>| {
                !(rules.allows_unions
                    && current.is_disjoint_from(other, may_overlap, rules.nested_property_names))
            };
            let Some(index) = disjoint.iter().position(must_merge) else { break };
            current = disjoint.remove(index).merge_with(current);
        }
        disjoint.push(current);
    }
    Ok(disjoint)
}
