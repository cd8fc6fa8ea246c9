//! Pushes the subschemas that apply to a container onto the node stack.

use super::{Applicability, Completer};
use crate::budget;
use crate::json::Value;
use crate::normalize::BranchPolicy;
use crate::schema::{Applicable, Node, NodeId};

impl<'a> Completer<'a> {
    /// Pushes the node `id`, and those of its in-place subschemas that apply to `value`.
    #[inline]
    pub(super) fn push_node(&mut self, id: NodeId, applicability: Applicability, value: &Value<'a>) {
        let node = &self.graph[self.graph.resolve_alias(id)];
        // Branches that share a recursive subschema would otherwise double the stack at every level.
        let is_duplicate = |&(other, existing): &(&Node, Applicability)| {
            std::ptr::eq(other, node) && existing <= applicability
        };
        if self.node_stack[self.frame_start..].iter().take(64).any(is_duplicate) {
            return;
        }
        self.node_stack.push((node, applicability));
        if node.expanded_size > 1 {
            self.push_in_place_subschemas(node, applicability, value);
        }
    }

    fn push_in_place_subschemas(
        &mut self,
        node: &'a Node<'a>,
        applicability: Applicability,
        value: &Value<'a>,
    ) {
        if !budget::try_consume(8 * node.expanded_size.min(16)) {
            return;
        }
        for subschema in self.schema.get_applicable_subschemas(node, || *value) {
            match subschema {
                Applicable::Conjunct(id) => self.push_node(id, applicability, value),
                Applicable::Union(union) => self.push_branches(union.targets, applicability, value),
                Applicable::Condition(id) => {
                    self.push_node(id, applicability.max(Applicability::Condition), value)
                }
                Applicable::Conditional(id) => {
                    self.push_node(id, applicability.max(Applicability::Selected), value)
                }
            }
        }
    }

    fn push_branches(&mut self, branches: &[NodeId], applicability: Applicability, value: &Value<'a>) {
        let mut ranked = self.schema.rank_branches(branches, value);
        let Some(&(best, best_score)) = ranked.first() else { return };
        if ranked.len() > 1 {
            let candidates = (self.branch_policy != BranchPolicy::Any
                && applicability != Applicability::Failed)
                .then(|| ranked.clone());
            ranked.retain(|(branch, _)| self.schema.is_valid_for_node(*branch, value));
            if let Some(candidates) = candidates
                && let Some(&first) = branches.iter().find(|id| ranked.iter().any(|valid| valid.0 == **id))
            {
                self.push_node(first, applicability.max(Applicability::Selected), value);
                for (branch, _) in candidates {
                    self.push_node(branch, Applicability::Failed, value);
                }
                if self.branch_policy == BranchPolicy::Every {
                    self.later_branches.extend(ranked.iter().map(|valid| valid.0).filter(|id| *id != first));
                }
                return;
            }
        }
        // A branch that is a free-form object allows any key.
        let constrains_children = &mut |node: &Node| {
            !node.links.iter().all(|link| link.applicator.is_in_place()) || !node.required.is_empty()
        };
        if ranked.len() > 1
            && ranked.iter().any(|(branch, _)| !self.graph.any_in_place(*branch, constrains_children))
        {
            return;
        }
        match ranked.first() {
            None => self.push_node(best, applicability.max(Applicability::Matching), value),
            Some(&(_, score)) if score < best_score => self.push_node(best, Applicability::Failed, value),
            Some(_) => {}
        }
        for (index, &(branch, score)) in ranked.iter().enumerate() {
            let is_selected = index == 0 && ranked.get(1).is_none_or(|second| second.1 < score);
            let own = if is_selected { Applicability::Selected } else { Applicability::Matching };
            self.push_node(branch, applicability.max(own), value);
        }
    }
}
