//! The subschemas that apply to a given value and to its members.

use std::iter;

use super::{Applicator, Link, Node, NodeId, Schema};
use crate::budget;
use crate::json::Value;

/// A subschema that is evaluated against the same value as its parent. See [`super::ApplicatorRole`].
#[derive(Clone, Copy)]
pub enum Applicable<'a> {
    /// A member of `allOf`, or the target of a reference.
    Conjunct(NodeId),
    /// An `anyOf` or `oneOf`. [`Schema::rank_branches`] ranks its branches.
    Union(&'a Link<'a>),
    /// The `if`.
    Condition(NodeId),
    /// A `then`, `else` or member of `dependentSchemas` that the value triggers.
    Conditional(NodeId),
}

impl Schema {
    /// Returns the subschemas of `node` that apply to a value, in the order of [`Applicable`]'s variants.
    /// `get_value` is called only when the conditional subschemas are reached, so a caller that edits the
    /// value while iterating has them selected by the edited value.
    pub fn get_applicable_subschemas<'a, 'v>(
        &self,
        node: &Node<'a>,
        get_value: impl FnOnce() -> Value<'v>,
    ) -> impl Iterator<Item = Applicable<'a>> {
        let conjuncts = node.get_subschemas(Applicator::AllOf).iter().copied().map(Applicable::Conjunct);
        let conditionals = iter::once_with(move || self.get_conditional_subschemas(node, &get_value()));
        conjuncts
            .chain(node.get_unions().map(Applicable::Union))
            .chain(node.get_subschema(Applicator::If).map(Applicable::Condition))
            .chain(conditionals.flatten().map(Applicable::Conditional))
    }

    /// Returns the `then` or `else`, and the members of `dependentSchemas`, that `value` triggers.
    fn get_conditional_subschemas(&self, node: &Node, value: &Value) -> Vec<NodeId> {
        if node.expanded_size == 1 {
            return Vec::new();
        }
        let select_applicator = |condition| {
            if self.is_valid_for_node(condition, value) { Applicator::Then } else { Applicator::Else }
        };
        let conditional = node
            .get_subschema(Applicator::If)
            .and_then(|condition| node.get_subschema(select_applicator(condition)));
        let is_present = |name| budget::try_consume(value.members().len() / 4) && value.get(name).is_some();
        let dependent =
            node.get_keyed_subschemas(Applicator::DependentSchemas).filter(|entry| is_present(entry.0));
        conditional.into_iter().chain(dependent.map(|entry| entry.1)).collect()
    }

    /// Visits the subschemas of `node` that apply to the member `key`. `index_hint` is the member's index in
    /// its object.
    pub fn visit_member_subschemas(
        &self,
        node: &Node,
        key: &str,
        index_hint: usize,
        visit: &mut dyn FnMut(NodeId, Applicator),
    ) {
        if self.visit_evaluating_subschemas(node, key, index_hint, visit) {
            return;
        }
        let Some(unevaluated) = node.get_subschema(Applicator::UnevaluatedProperties) else { return };
        let evaluates_key = &mut |subschema: &Node| {
            !budget::try_consume(1)
                || self.visit_evaluating_subschemas(subschema, key, index_hint, &mut |_, _| {})
        };
        if !node
            .get_in_place_subschemas()
            .any(|subschema| self.get_graph().any_in_place(subschema, evaluates_key))
        {
            visit(unevaluated, Applicator::UnevaluatedProperties);
        }
    }

    /// Visits the `properties`, `patternProperties` and `additionalProperties` subschemas for `key`. Returns
    /// whether there were any.
    #[inline]
    fn visit_evaluating_subschemas(
        &self,
        node: &Node,
        key: &str,
        index_hint: usize,
        visit: &mut dyn FnMut(NodeId, Applicator),
    ) -> bool {
        let mut is_evaluated =
            node.get_property(key, index_hint).map(|id| visit(id, Applicator::Properties)).is_some();
        for (matcher, id) in node.key_patterns.iter().zip(node.get_subschemas(Applicator::PatternProperties))
        {
            if self.is_valid_for_node(*matcher, &Value::String(key)) {
                is_evaluated = true;
                visit(*id, Applicator::PatternProperties);
            }
        }
        if !is_evaluated && let Some(id) = node.get_subschema(Applicator::AdditionalProperties) {
            is_evaluated = true;
            visit(id, Applicator::AdditionalProperties);
        }
        is_evaluated
    }
}
