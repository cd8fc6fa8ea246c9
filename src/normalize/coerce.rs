//! Schema-directed coercion. A value that is valid, or that has two valid interpretations, is left unchanged.

use std::cell::Cell;

use super::candidates::{ITEM_WRAPPER_KEY, get_scalar_candidates, is_single_item, is_untyped};
use super::edit::{Edit, edit_items, edit_members};
use super::{ParseState, Repair};
use crate::budget;
use crate::json::{Limits, Path, PathSegment, RepairCode, Value};
use crate::schema::{Applicable, Graph, Node, NodeId, Schema, Types};

/// Budget units for each copy of a child. The cost is high in order to bound the memory of failed attempts.
const COPY_COST: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CoercionScope {
    All,
    /// Only numbers where the schema expects a string and whose digits JavaScript would change.
    LossyNumbers,
}

pub(super) struct Coercer<'d, 'a> {
    schema: &'a Schema,
    state: &'d mut ParseState<'a>,
    scope: CoercionScope,
}

/// One interpretation of a value, with the repairs that produce it.
struct CoercionCandidate<'a> {
    value: Value<'a>,
    repairs: Vec<Repair<'a>>,
    is_valid: bool,
}

impl<'d, 'a> Coercer<'d, 'a> {
    /// Coerces the value in `state`, and returns whether it changed.
    pub fn coerce_root(schema: &'a Schema, state: &'d mut ParseState<'a>, scope: CoercionScope) -> bool {
        let value = state.value;
        let mut coercer = Self { schema, state, scope };
        let coerced = coercer.coerce_invalid(Graph::ENTRY, value, Path::ROOT);
        coerced.map(|value| coercer.state.replace_value(value)).is_some()
    }

    fn coerce_child(
        &mut self,
        id: NodeId,
        value: &'a Value<'a>,
        parent: Path<'a>,
        segment: PathSegment<'a>,
    ) -> Option<Value<'a>> {
        let is_valid = self.schema.is_valid_for_node(id, value);
        self.state.validation_cache.record_result(id, value, is_valid);
        if is_valid || !budget::try_consume(COPY_COST) {
            return None;
        }
        self.coerce_invalid(id, *value, parent.join(segment, self.state.arena))
    }

    fn coerce_invalid(&mut self, id: NodeId, value: Value<'a>, path: Path<'a>) -> Option<Value<'a>> {
        if value.is_container() && self.schema.get_graph()[id].allowed_types.allows_value(&value) {
            self.coerce_children(id, value, path)
        } else {
            self.coerce_type(id, value, path)
        }
    }

    /// Coerces the children of a container that has an allowed type.
    fn coerce_children(&mut self, id: NodeId, value: Value<'a>, path: Path<'a>) -> Option<Value<'a>> {
        let schema = self.schema;
        let node = &schema.get_graph()[schema.get_graph().resolve_alias(id)];
        if !budget::try_consume(COPY_COST + 2 * (value.items().len() + value.members().len())) {
            return None;
        }
        let coerced = Cell::new(match value {
            Value::Array(items) => edit_items(items, self.state.arena, |index, item| {
                self.coerce_child(node.get_item(index)?, item, path, PathSegment::Index(index))
            }),
            _ => self.coerce_members(node, value, path),
        });
        let get_current = || coerced.get().unwrap_or(value);
        for subschema in schema.get_applicable_subschemas(node, get_current) {
            let changed = match subschema {
                Applicable::Conjunct(id) | Applicable::Conditional(id) => {
                    self.coerce_children(id, get_current(), path)
                }
                Applicable::Union(union) => self.coerce_union(union.targets, get_current(), path),
                Applicable::Condition(_) => None,
            };
            coerced.update(|previous| changed.or(previous));
        }
        coerced.get()
    }

    fn coerce_members(&mut self, node: &Node<'a>, value: Value<'a>, path: Path<'a>) -> Option<Value<'a>> {
        let (schema, arena) = (self.schema, self.state.arena);
        let members = edit_members(value.members(), arena, |index, &(key, ref member)| {
            // Models write null for an omitted property.
            if member.is_null()
                && self.scope == CoercionScope::All
                && node.get_property(key, index).is_some_and(|id| !schema.is_valid_for_node(id, member))
                && !node.required.contains(&key)
            {
                self.record_repair(path.join(PathSegment::Key(key), arena), RepairCode::NullDropped);
                return Edit::Remove;
            }
            let mut changed = None;
            schema.visit_member_subschemas(node, key, index, &mut |id, _| {
                let current = changed.map_or(member, |value| arena.alloc(value));
                changed = self.coerce_child(id, current, path, PathSegment::Key(key)).or(changed);
            });
            changed.into()
        });
        members.map(|members| Value::Object(members.into_bump_slice()))
    }

    fn coerce_union(&mut self, branches: &[NodeId], value: Value<'a>, path: Path<'a>) -> Option<Value<'a>> {
        let ranked = self.schema.rank_branches(branches, &value);
        if let [(only, _)] = ranked[..] {
            return self.coerce_children(only, value, path);
        }
        if ranked.iter().any(|(branch, _)| self.schema.is_valid_for_node(*branch, &value)) {
            return None;
        }
        // A value that violates a constraint of its best-ranked branch is not coerced to a lower-ranked one.
        let mut candidates = Vec::new();
        for &(branch, _) in ranked.iter().take_while(|branch| branch.1 == ranked[0].1) {
            candidates.push(
                self.try_candidate(branch, |this| this.coerce_children(branch, value, path).unwrap_or(value)),
            );
        }
        self.select_candidate(candidates)
    }

    /// Tries the other interpretations of a value of the wrong type, or of a string in the wrong letter case.
    fn coerce_type(&mut self, id: NodeId, value: Value<'a>, path: Path<'a>) -> Option<Value<'a>> {
        let (graph, arena) = (self.schema.get_graph(), self.state.arena);
        let is_lossy =
            matches!(value, Value::Number(number) if !number.is_integer_literal() || !number.is_js_safe());
        if self.scope == CoercionScope::LossyNumbers
            && (!is_lossy || self.schema.is_valid_for_node(id, &value))
        {
            return None;
        }
        let mut candidates = Vec::new();
        for (value, code) in get_scalar_candidates(graph, id, value, self.state) {
            if self.schema.is_valid_for_node(id, &value) {
                candidates.push(CoercionCandidate {
                    value,
                    repairs: vec![Repair { path, code }],
                    is_valid: true,
                });
            }
        }
        let allowed_types = graph[id].allowed_types;
        if let Some(text) = value.as_str()
            && allowed_types.intersects(Types::OBJECT | Types::ARRAY)
            && !is_untyped(allowed_types)
            && let Some(located) = self.state.parse_stringified_container(text, path)
        {
            candidates.push(self.try_candidate(id, |this| {
                for code in located.repairs.iter().chain([RepairCode::StringToJson]) {
                    this.record_repair(path, code);
                }
                this.coerce_invalid(id, located.value, path).unwrap_or(located.value)
            }));
        }
        let expects_array = allowed_types.contains(Types::ARRAY) && !allowed_types.allows_value(&value);
        let mut may_be_item = expects_array && is_single_item(value);
        if let Value::Object([(ITEM_WRAPPER_KEY, content)]) = value
            && expects_array
            && !self.any_item_node(id, &|node| node.declares_key(ITEM_WRAPPER_KEY))
        {
            may_be_item &= !self.any_item_node(id, &|node| node.lists_properties());
            if matches!(content, Value::Array(_)) || is_single_item(*content) {
                let array =
                    if let Value::Array(_) = content { *content } else { Value::array(arena, [*content]) };
                candidates.push(self.try_array(id, array, path, RepairCode::ItemWrapper));
            }
        }
        // For an array of arrays, `[1, 2]` may be one row or two, so an item is never wrapped.
        let is_item = matches!(path.split_last(), Some((_, PathSegment::Index(_))));
        let is_within_depth_limit = || path.iter_reversed().count() < Limits::ARGUMENTS.max_depth;
        if may_be_item && !is_item && is_within_depth_limit() {
            let wrapped = self.try_array(id, Value::array(arena, [value]), path, RepairCode::ToArray);
            // If the item is also valid by itself, wrapping it is not a distinct interpretation.
            if wrapped.is_valid
                && !candidates.iter().any(|candidate| wrapped.value.items() == [candidate.value])
            {
                candidates.push(wrapped);
            }
        }
        self.select_candidate(candidates)
    }

    /// Whether `predicate` is true for a node that may apply to the first item of an array under the node `id`.
    fn any_item_node(&self, id: NodeId, predicate: &dyn Fn(&Node) -> bool) -> bool {
        let graph = self.schema.get_graph();
        graph.any_in_place(id, &mut |node| {
            let is_match = &mut |item_node: &Node| !budget::try_consume(1) || predicate(item_node);
            !budget::try_consume(1) || node.get_item(0).is_some_and(|item| graph.any_in_place(item, is_match))
        })
    }

    /// Tries `array`, which the repair `code` made from the value at `path`.
    fn try_array(
        &mut self,
        id: NodeId,
        array: Value<'a>,
        path: Path<'a>,
        code: RepairCode,
    ) -> CoercionCandidate<'a> {
        self.try_candidate(id, |this| {
            this.record_repair(path, code);
            this.coerce_children(id, array, path).unwrap_or(array)
        })
    }

    fn try_candidate(
        &mut self,
        id: NodeId,
        coerce: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> CoercionCandidate<'a> {
        budget::try_consume(COPY_COST);
        let repair_count = self.state.repairs.len();
        let value = coerce(self);
        CoercionCandidate {
            value,
            repairs: self.state.repairs.split_off(repair_count),
            is_valid: self.schema.is_valid_for_node(id, &value),
        }
    }

    /// Returns the only valid candidate, and records its repairs. If none is valid it returns the first, so
    /// that feedback reports only the remaining issues.
    fn select_candidate(&mut self, candidates: Vec<CoercionCandidate<'a>>) -> Option<Value<'a>> {
        let mut valid = candidates.iter().filter(|candidate| candidate.is_valid);
        let chosen = valid.next().or(candidates.first())?;
        if valid.any(|other| other.value != chosen.value) || chosen.repairs.is_empty() {
            return None;
        }
        self.state.repairs.extend_from_slice(&chosen.repairs);
        Some(chosen.value)
    }

    fn record_repair(&mut self, path: Path<'a>, code: RepairCode) {
        self.state.repairs.push(Repair { path, code });
    }
}
