//! Ranks the branches of a union by how closely a value resembles them.

use super::{Applicator, NodeId, Schema, equals_ignoring_case};
use crate::budget;
use crate::json::Value;

/// The score of a matching discriminator, which exceeds that of any number of other properties.
const DISCRIMINATOR_SCORE: i32 = 1 << 16;

impl Schema {
    /// Returns `(branch, score)`, highest score first, for the branches that allow the type of `value`. Those
    /// whose discriminator contradicts it are dropped, unless all do. Only the top level of `value` is
    /// inspected, and the validator is not run.
    pub fn rank_branches(&self, branches: &[NodeId], value: &Value) -> Vec<(NodeId, i32)> {
        let mut ranked = self.score_branches(branches, value);
        if ranked.first().is_some_and(|best| best.1 > -DISCRIMINATOR_SCORE / 2) {
            ranked.retain(|branch| branch.1 > -DISCRIMINATOR_SCORE / 2);
        }
        ranked
    }

    fn score_branches(&self, branches: &[NodeId], value: &Value) -> Vec<(NodeId, i32)> {
        let candidates =
            branches.iter().filter(|branch| self.get_graph()[**branch].allowed_types.allows_value(value));
        let mut scored: Vec<_> = candidates.map(|branch| (*branch, 0)).collect();
        if scored.len() > 1 && value.is_object() {
            scored.iter_mut().for_each(|branch| branch.1 = self.score_branch(branch.0, value));
            scored.sort_unstable_by_key(|&(id, score)| (-score, id));
        }
        scored
    }

    /// Scores how closely the object `value` resembles an instance of the node `id`.
    fn score_branch(&self, id: NodeId, value: &Value) -> i32 {
        let (graph, members) = (self.get_graph(), value.members());
        let node = &graph[id];
        if !budget::try_consume(8 + members.len() * (2 + node.required.len() / 4)) {
            return 0;
        }
        let mut score = -(node.required.iter().filter(|name| value.get(name).is_none()).count() as i32);
        for (index, (key, member)) in members.iter().enumerate() {
            let Some(property) = node.get_property(key, index) else { continue };
            score = score.saturating_add(match graph.get_discriminator_values(property) {
                Some([expected]) if equals_ignoring_case(member, expected) => DISCRIMINATOR_SCORE,
                // A discriminator of the wrong type may still be coerced, so only the same type is a
                // mismatch.
                Some([expected]) if std::mem::discriminant(expected) == std::mem::discriminant(member) => {
                    -4 * DISCRIMINATOR_SCORE
                }
                Some(values) if budget::try_consume(values.len()) && values.contains(member) => 4,
                _ => 2 + i32::from(graph[property].allowed_types.allows_value(member)),
            });
        }
        let conjunct_scores =
            node.get_subschemas(Applicator::AllOf).iter().map(|conjunct| self.score_branch(*conjunct, value));
        let union_scores = node
            .get_unions()
            .filter_map(|union| union.targets.iter().map(|branch| self.score_branch(*branch, value)).max());
        conjunct_scores.chain(union_scores).fold(score, i32::saturating_add).max(-i32::MAX)
    }
}
