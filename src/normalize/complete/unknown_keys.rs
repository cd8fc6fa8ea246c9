//! Applies the policy for unknown keys.

use std::mem;
use std::ops::Range;

use super::{Applicability, Completer};
use crate::diagnostics::{Issue, IssueCode, describe_node, messages};
use crate::json::{Member, Path, PathSegment, RepairCode, Value};
use crate::normalize::edit::Edit;
use crate::normalize::{BranchPolicy, Repair, UnknownKeys};
use crate::schema::{ObjectClosure, get_listed_keys};

impl<'a> Completer<'a> {
    #[inline]
    pub(super) fn is_implicitly_closed(&self, frame: Range<usize>, path: Path) -> bool {
        let is_root = path.split_last().is_none();
        self.graph.get_object_closure(self.get_nodes(frame, Applicability::Matching), [], is_root)
            == ObjectClosure::ImplicitlyClosed
    }

    #[cold]
    pub(super) fn handle_unknown_key(
        &mut self,
        frame: Range<usize>,
        key: &'a str,
        value: &Value<'a>,
        members: &'a [Member<'a>],
        path: Path<'a>,
    ) -> Edit<'a> {
        let path = path.join(PathSegment::Key(key), self.arena);
        // Only a branch that is not selected can declare an unknown key.
        if let Some(id) =
            self.node_stack[frame.clone()].iter().find_map(|(node, _)| node.get_property(key, 0))
        {
            let (code, message) = match self.branch_policy {
                BranchPolicy::Any => (IssueCode::AnyOf, messages::CONSTRAINT_VIOLATED),
                _ => (IssueCode::Discarded, messages::DISCARDED),
            };
            self.result.issues.push(if !self.schema.is_valid_for_node(id, value) {
                let description = self.schema.get_description_cell(id);
                let expected = description.get_or_init(|| describe_node(self.graph, id).into());
                Issue::from_mismatch(path, code, expected, *value)
            } else {
                Issue::with_message(path, code, message)
            });
            return Edit::Keep;
        }
        if self.unknown_keys == UnknownKeys::Allow {
            return Edit::Keep;
        }
        if self.unknown_keys == UnknownKeys::Strip {
            self.result.strip_repairs.push(Repair { path, code: RepairCode::KeyStripped });
            return Edit::Remove;
        }
        let mut listed_keys = get_listed_keys(self.node_stack[frame].iter().map(|(node, _)| *node));
        self.result.issues.push_unknown_key(path, &mut listed_keys, members);
        Edit::Keep
    }

    /// Reports the keys of `value` that a node in `frame` lists, and that one of `later_branches` does not.
    #[cold]
    pub(super) fn check_later_branches(&mut self, frame: Range<usize>, value: &Value<'a>, path: Path<'a>) {
        let unknown_keys = mem::replace(&mut self.unknown_keys, UnknownKeys::Allow);
        for branch in mem::take(&mut self.later_branches) {
            self.frame_start = frame.end;
            self.push_node(branch, Applicability::Matching, value);
            for stack_index in frame.clone() {
                self.node_stack.push((self.node_stack[stack_index].0, Applicability::Failed));
            }
            self.complete_container(value, path);
        }
        self.unknown_keys = unknown_keys;
    }
}
