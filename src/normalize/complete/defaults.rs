//! Adds the defaults of absent optional properties.

use std::ops::Range;

use bumpalo::collections::Vec as ArenaVec;

use super::{Applicability, Completer};
use crate::budget;
use crate::json::{Limits, Member, Value};
use crate::schema::Node;

/// Which defaults are added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultsMode {
    /// Defaults of an allowed type. Validating the whole value then checks their other constraints.
    WellTyped,
    Valid,
    None,
}

impl<'a> Completer<'a> {
    pub(super) fn add_defaults(
        &mut self,
        frame: Range<usize>,
        members: &'a [Member<'a>],
        mut edited: Option<ArenaVec<'a, Member<'a>>>,
    ) -> Option<ArenaVec<'a, Member<'a>>> {
        for &(node, applicability) in
            self.node_stack[frame.clone()].iter().filter(|entry| entry.1 <= Applicability::Selected)
        {
            for (name, id) in node.get_properties() {
                let present = edited.as_deref().unwrap_or(members);
                let Some(default) = self
                    .graph
                    .get_annotation(id, "default")
                    .filter(|_| budget::try_consume(1 + present.len() / 4))
                else {
                    continue;
                };
                let is_valid = || match (self.defaults, applicability) {
                    (DefaultsMode::WellTyped, Applicability::Always) => {
                        self.graph[id].allowed_types.allows_value(&default)
                    }
                    _ => self.schema.is_valid_for_node(id, &default),
                };
                if self.added_bytes <= Limits::ARGUMENTS.max_bytes
                    && Value::Object(present).get(name).is_none()
                    && is_valid()
                    && (self.was_valid || !self.may_require_key(frame.clone(), name))
                {
                    self.added_bytes += estimate_member_bytes((name, default));
                    self.result.has_added_defaults = true;
                    edited
                        .get_or_insert_with(|| ArenaVec::from_iter_in(members.iter().copied(), self.arena))
                        .push((name, default));
                }
            }
        }
        edited
    }

    /// Whether a node in `frame` requires `key`, unconditionally or not. A default must not stand in for it.
    fn may_require_key(&self, frame: Range<usize>, key: &str) -> bool {
        let mentions_key =
            &mut |node: &Node| !budget::try_consume(1 + node.required.len()) || node.mentions_key(key);
        self.get_nodes(frame, Applicability::Matching).any(|node| {
            mentions_key(node)
                || node
                    .get_unions()
                    .flat_map(|union| union.targets)
                    .any(|branch| self.graph.any_in_place(*branch, mentions_key))
        })
    }
}

/// Estimates the bytes of `member` as JSON text. The estimate is at least its size in memory.
fn estimate_member_bytes(member: Member) -> usize {
    Value::Object(&[member]).sum_nested(&|value| {
        let key_bytes: usize = value.members().iter().map(|member| member.0.len()).sum();
        8 + key_bytes + value.as_str().map_or(0, str::len)
    })
}
