//! The normalized schema: a graph of nodes with draft 2020-12 semantics and all references resolved.

use std::ops::Index;

use super::{Applicator, ApplicatorRole, Pattern, Types};
use crate::json::{Member, Path, Value};

pub type NodeId = usize;

/// The subschemas of one applicator keyword of a node.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub applicator: Applicator,
    pub targets: &'a [NodeId],
    /// The key of each target, if the applicator is a map.
    pub keys: &'a [&'a str],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node<'a> {
    /// The node's location in the user's schema.
    pub path: Path<'a>,
    /// The `type` keyword: `ALL` if it is absent, and `NONE` for the schema `false`.
    pub types: Types,
    /// The values of `enum` or `const`.
    pub enum_values: Option<&'a [Value<'a>]>,
    /// Keywords that constrain the value itself, except `type` and `required`.
    pub assertions: &'a [Member<'a>],
    /// Keywords that do not affect validation.
    pub annotations: &'a [Member<'a>],
    pub required: &'a [&'a str],
    pub links: &'a [Link<'a>],
    /// For each entry of `patternProperties`, a node that accepts exactly the keys that match it.
    pub key_patterns: &'a [NodeId],
    /// Property indexes sorted by name. Empty if there are few enough for a linear scan.
    pub(super) property_order: &'a [usize],

    /// The types that a valid value can have, given `type`, `enum` and the in-place subschemas.
    pub allowed_types: Types,
    /// The number of nodes that validation may visit for one value, excluding those for its children.
    pub expanded_size: usize,
    /// The number of links that target this node.
    pub use_count: usize,
    /// Whether the validator leaves the node's bounds, `pattern` and `format` to a schema library.
    pub(super) is_delegated: bool,
    /// The node's id in decimal.
    pub(super) label: &'a str,
}

impl<'a> Node<'a> {
    #[inline]
    pub fn get_link(&self, applicator: Applicator) -> Option<&'a Link<'a>> {
        self.links.iter().find(|link| link.applicator == applicator)
    }

    #[inline]
    pub fn get_subschemas(&self, applicator: Applicator) -> &'a [NodeId] {
        self.get_link(applicator).map_or(&[], |link| link.targets)
    }

    #[inline]
    pub fn get_subschema(&self, applicator: Applicator) -> Option<NodeId> {
        self.get_subschemas(applicator).first().copied()
    }

    pub fn get_keyed_subschemas(
        &self,
        applicator: Applicator,
    ) -> impl Iterator<Item = (&'a str, NodeId)> + use<'a> {
        let (keys, targets) =
            self.get_link(applicator).map_or((&[][..], &[][..]), |link| (link.keys, link.targets));
        keys.iter().copied().zip(targets.iter().copied())
    }

    pub fn get_properties(&self) -> impl Iterator<Item = (&'a str, NodeId)> + use<'a> {
        self.get_keyed_subschemas(Applicator::Properties)
    }

    /// Returns the subschema of the listed property `name`. Models usually keep the schema's property order,
    /// so `index_hint` is tried first.
    #[inline]
    pub fn get_property(&self, name: &str, index_hint: usize) -> Option<NodeId> {
        let Link { keys, targets, .. } = self.get_link(Applicator::Properties)?;
        let index = match self.property_order {
            _ if keys.get(index_hint) == Some(&name) => index_hint,
            [] => keys.iter().position(|key| *key == name)?,
            order => order[order.binary_search_by_key(&name, |&index| keys[index]).ok()?],
        };
        Some(targets[index])
    }

    /// Returns the subschema of the item at `index`.
    #[inline]
    pub fn get_item(&self, index: usize) -> Option<NodeId> {
        let is_sole_evaluator = |_: &NodeId| {
            self.get_in_place_subschemas().next().is_none() && self.get_link(Applicator::Contains).is_none()
        };
        let get_rest = || {
            self.get_subschema(Applicator::Items)
                .or_else(|| self.get_subschema(Applicator::UnevaluatedItems).filter(is_sole_evaluator))
        };
        self.get_subschemas(Applicator::PrefixItems).get(index).copied().or_else(get_rest)
    }

    /// Returns the `anyOf` and `oneOf` links.
    pub fn get_unions(&self) -> impl Iterator<Item = &'a Link<'a>> + use<'a> {
        self.links.iter().filter(|link| link.applicator.get_role() == ApplicatorRole::Branch)
    }

    /// Returns the subschemas that apply, or may apply, to the same value as this node.
    pub fn get_in_place_subschemas(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let links = self.links.iter().filter(|link| link.applicator.is_in_place());
        links.flat_map(|link| link.targets.iter().copied())
    }

    pub fn get_assertion(&self, keyword: &str) -> Option<Value<'a>> {
        Value::Object(self.assertions).get(keyword)
    }

    pub fn get_annotation(&self, keyword: &str) -> Option<Value<'a>> {
        Value::Object(self.annotations).get(keyword)
    }

    pub fn is_type_only(&self) -> bool {
        self.assertions.is_empty() && self.required.is_empty() && self.links.is_empty()
    }

    /// Whether the node has exactly one assertion and no other constraint except `type`.
    pub(super) fn has_single_assertion(&self) -> bool {
        self.assertions.len() == 1 && self.required.is_empty() && self.links.is_empty()
    }

    pub fn accepts_any_value(&self) -> bool {
        self.types == Types::ALL && self.is_type_only()
    }

    /// Returns the target of a node that consists only of a reference and annotations.
    #[inline]
    pub fn get_alias_target(&self) -> Option<NodeId> {
        let [Link { applicator: Applicator::AllOf, targets: &[target], .. }] = *self.links else {
            return None;
        };
        (self.types == Types::ALL && self.assertions.is_empty() && self.required.is_empty()).then_some(target)
    }
}

#[derive(Debug)]
pub struct Graph<'a> {
    /// `nodes[0]` is the schema that was loaded.
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) patterns: Vec<(Path<'a>, Pattern<'a>)>,
}

impl<'a> Graph<'a> {
    pub const ENTRY: NodeId = 0;

    /// Returns the entry node, or its target if it is an alias.
    pub fn get_root(&self) -> NodeId {
        self.resolve_alias(Self::ENTRY)
    }

    pub fn get_nodes(&self) -> &[Node<'a>] {
        &self.nodes
    }

    /// Follows aliases from `id` to the first node that is not one.
    #[inline]
    pub fn resolve_alias(&self, mut id: NodeId) -> NodeId {
        while let Some(target) = self[id].get_alias_target() {
            id = target;
        }
        id
    }

    /// Returns the annotation `keyword` of the node `id`, or else of the nearest alias target that has it.
    pub fn get_annotation(&self, id: NodeId, keyword: &str) -> Option<Value<'a>> {
        std::iter::successors(Some(id), |id| self[*id].get_alias_target())
            .find_map(|id| self[id].get_annotation(keyword))
    }

    pub fn get_patterns(&self) -> impl Iterator<Item = &Pattern<'a>> {
        self.patterns.iter().map(|entry| &entry.1)
    }

    /// Returns the analysis of the pattern `source`, if a node of this graph uses it.
    pub fn get_pattern(&self, source: &str) -> Option<&Pattern<'a>> {
        self.get_patterns().find(|pattern| pattern.source == source)
    }

    /// Visits the node `id`, then recursively its reference targets and `allOf` members.
    pub fn visit_conjuncts(&self, id: NodeId, visit: &mut dyn FnMut(NodeId)) {
        visit(id);
        self[id]
            .get_subschemas(Applicator::AllOf)
            .iter()
            .for_each(|conjunct| self.visit_conjuncts(*conjunct, visit));
    }

    /// Returns the nodes that [`Self::visit_conjuncts`] visits.
    pub fn get_conjuncts(&self, id: NodeId) -> Vec<&Node<'a>> {
        let mut conjuncts = Vec::new();
        self.visit_conjuncts(id, &mut |conjunct| conjuncts.push(&self[conjunct]));
        conjuncts
    }

    /// Whether `predicate` is true for the node `id` or, recursively, for any of its in-place subschemas.
    pub fn any_in_place(&self, id: NodeId, predicate: &mut dyn FnMut(&Node<'a>) -> bool) -> bool {
        predicate(&self[id])
            || self[id].get_in_place_subschemas().any(|subschema| self.any_in_place(subschema, predicate))
    }
}

impl<'a> Index<NodeId> for Graph<'a> {
    type Output = Node<'a>;

    #[inline]
    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id]
    }
}
