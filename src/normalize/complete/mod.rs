//! One pass over a value for the rules that depend on all the subschemas that apply to an object: defaults,
//! unknown keys, and the bounds of decimal strings.

mod decimals;
mod defaults;
mod subschemas;
mod unknown_keys;

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

pub(super) use decimals::get_decimal_branch;
pub(super) use defaults::DefaultsMode;

use super::edit::{Edit, edit_items, edit_members};
use super::{BranchPolicy, NormalizePolicy, ParseState, Repair, UnknownKeys};
use crate::budget;
use crate::diagnostics::{Failure, Issue, IssueList, Reason};
use crate::json::{Limits, Member, ParseErrorKind, Path, PathSegment, Value};
use crate::schema::{Applicator, Graph, Node, NodeId, Schema};

/// How strongly a node applies to a value, strongest first. A subschema gets the weaker of its own
/// applicability and its parent's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Applicability {
    Always,
    /// The selected branch of a union, or a triggered conditional subschema.
    Selected,
    /// One of several matching branches: its keys are known, but its defaults are not added.
    Matching,
    /// An `if` or `contains`: its keys are known, and it has no other effect.
    Condition,
    /// A branch that the value resembles, but that is not selected: its keys are neither known nor stripped.
    Failed,
}

/// The result of one pass, which has no effect until it is committed.
pub(super) struct Completion<'a> {
    /// The new value, if it changed.
    pub value: Option<Value<'a>>,
    pub has_added_defaults: bool,
    strip_repairs: Vec<Repair<'a>>,
    issues: IssueList<'a>,
}

impl<'a> Completion<'a> {
    #[inline]
    pub fn commit(self, state: &mut ParseState<'a>, issues: &mut IssueList<'a>) {
        if let Some(value) = self.value {
            state.replace_value(value);
            state.repairs.extend(self.strip_repairs);
        }
        issues.append(self.issues);
    }
}

/// `was_valid` is whether the value in `state` is valid as it is.
pub(super) fn complete_value<'a>(
    schema: &'a Schema,
    state: &ParseState<'a>,
    defaults: DefaultsMode,
    policy: NormalizePolicy,
    was_valid: bool,
) -> Result<Completion<'a>, Failure<'a>> {
    let mut completer = Completer {
        schema,
        graph: schema.get_graph(),
        arena: state.arena,
        defaults,
        unknown_keys: policy.unknown_keys,
        branch_policy: policy.branch_policy,
        checks_decimals: policy.checks_decimals,
        was_valid,
        later_branches: Vec::new(),
        node_stack: ArenaVec::with_capacity_in(16, state.arena),
        frame_start: 0,
        added_bytes: 0,
        result: Completion {
            value: None,
            has_added_defaults: false,
            strip_repairs: Vec::new(),
            issues: IssueList::default(),
        },
    };
    if let Some(text) = state.value.as_str().filter(|_| policy.checks_decimals) {
        completer.check_decimal(Graph::ENTRY, text, Path::ROOT);
    }
    completer.push_node(Graph::ENTRY, Applicability::Always, &state.value);
    completer.result.value = completer.complete_container(&state.value, Path::ROOT);
    if completer.added_bytes > Limits::ARGUMENTS.max_bytes {
        return Err(Failure::from_issue(Reason::Limit, Issue::from_limit(ParseErrorKind::TooLong)));
    }
    Ok(completer.result)
}

struct Completer<'a> {
    schema: &'a Schema,
    graph: &'a Graph<'a>,
    arena: &'a Bump,
    defaults: DefaultsMode,
    unknown_keys: UnknownKeys,
    branch_policy: BranchPolicy,
    checks_decimals: bool,
    was_valid: bool,
    /// Under `BranchPolicy::Every`, the matching branches after the first, for the next container.
    later_branches: Vec<NodeId>,
    /// A stack of the nodes that apply to each container, from the root down to the current one.
    node_stack: ArenaVec<'a, (&'a Node<'a>, Applicability)>,
    /// The index in `node_stack` at which the nodes of the next container begin.
    frame_start: usize,
    added_bytes: usize,
    result: Completion<'a>,
}

impl<'a> Completer<'a> {
    /// Completes `value` under the nodes that were just pushed for it, and pops them.
    fn complete_container(&mut self, value: &Value<'a>, path: Path<'a>) -> Option<Value<'a>> {
        let frame_start = self.frame_start;
        let frame = frame_start..self.node_stack.len();
        if !self.later_branches.is_empty() {
            self.check_later_branches(frame.clone(), value, path);
        }
        let changed = match *value {
            _ if frame.is_empty()
                || !budget::try_consume(frame.len() * (2 + value.members().len() + value.items().len())) =>
            {
                None
            }
            Value::Array(items) => edit_items(items, self.arena, |index, item| {
                self.complete_item(frame.clone(), index, item, path)
            }),
            Value::Object(members) => self.complete_object(frame, members, path),
            _ => None,
        };
        self.node_stack.truncate(frame_start);
        changed
    }

    #[inline]
    fn complete_item(
        &mut self,
        frame: Range<usize>,
        index: usize,
        item: &Value<'a>,
        path: Path<'a>,
    ) -> Option<Value<'a>> {
        if !item.is_container() {
            self.check_scalar(frame, item, path, PathSegment::Index(index));
            return None;
        }
        self.frame_start = frame.end;
        for stack_index in frame.clone() {
            let (node, applicability) = self.node_stack[stack_index];
            if let Some(id) = node.get_item(index) {
                self.push_node(id, applicability, item);
            }
            if let Some(id) =
                node.get_subschema(Applicator::Contains).filter(|id| self.schema.is_valid_for_node(*id, item))
            {
                self.push_node(id, applicability.max(Applicability::Condition), item);
            }
        }
        self.complete_container(item, path.join(PathSegment::Index(index), self.arena))
    }

    #[inline]
    fn complete_object(
        &mut self,
        frame: Range<usize>,
        members: &'a [Member<'a>],
        path: Path<'a>,
    ) -> Option<Value<'a>> {
        let checks_keys = self.unknown_keys != UnknownKeys::Allow || self.branch_policy != BranchPolicy::Any;
        let is_closed = checks_keys && self.is_implicitly_closed(frame.clone(), path);
        let edited = edit_members(members, self.arena, |index, (key, member)| {
            let get_declaring_nodes = || self.get_nodes(frame.clone(), Applicability::Condition);
            if is_closed && !self.schema.is_known_key(get_declaring_nodes(), key, index) {
                return self.handle_unknown_key(frame.clone(), key, member, members, path);
            }
            if !member.is_container() {
                self.check_scalar(frame.clone(), member, path, PathSegment::Key(key));
                return Edit::Keep;
            }
            self.frame_start = frame.end;
            for stack_index in frame.clone() {
                let (schema, (node, applicability)) = (self.schema, self.node_stack[stack_index]);
                schema.visit_member_subschemas(node, key, index, &mut |id, _| {
                    self.push_node(id, applicability, member)
                });
            }
            self.complete_container(member, path.join(PathSegment::Key(key), self.arena)).into()
        });
        let edited = if self.defaults == DefaultsMode::None {
            edited
        } else {
            self.add_defaults(frame, members, edited)
        };
        edited.map(|members| Value::Object(members.into_bump_slice()))
    }

    /// Checks the child `segment` of the container at `path`.
    #[inline]
    fn check_scalar(
        &mut self,
        frame: Range<usize>,
        value: &Value<'a>,
        path: Path<'a>,
        segment: PathSegment<'a>,
    ) {
        let Some(text) = value.as_str().filter(|_| self.checks_decimals) else { return };
        let (schema, path) = (self.schema, path.join(segment, self.arena));
        for stack_index in frame {
            let (node, applicability) = self.node_stack[stack_index];
            let mut check = |id| self.check_decimal(id, text, path);
            match segment {
                _ if applicability > Applicability::Matching => {}
                PathSegment::Index(index) => node.get_item(index).into_iter().for_each(check),
                PathSegment::Key(key) => schema.visit_member_subschemas(node, key, 0, &mut |id, _| check(id)),
            }
        }
    }

    /// Returns the nodes in `frame` whose applicability is `weakest` or stronger.
    #[inline]
    fn get_nodes(
        &self,
        frame: Range<usize>,
        weakest: Applicability,
    ) -> impl Iterator<Item = &'a Node<'a>> + Clone {
        self.node_stack[frame].iter().filter(move |entry| entry.1 <= weakest).map(|entry| entry.0)
    }
}
