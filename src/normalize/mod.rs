//! Normalizes a value for a schema without guessing: coercion, then defaults and unknown keys, then
//! validation.

mod candidates;
mod coerce;
mod complete;
mod edit;
mod key_case;
mod parse_state;

pub use candidates::{ITEM_WRAPPER_KEY, is_case_variant};
pub use parse_state::{ParseState, Repair};

use crate::budget;
use crate::diagnostics::{Failure, Issue, IssueList, explain_failure};
use crate::json::{Path, PathSegment, Value};
use crate::schema::{Graph, Schema, Validity};
use crate::string_enum::string_enum;
use coerce::{Coercer, CoercionScope};
use complete::{DefaultsMode, complete_value, get_decimal_branch};
use key_case::rename_keys;

string_enum! {
    /// How to handle a key that the schema neither declares nor constrains.
    #[derive(Default)]
    pub enum UnknownKeys {
        #[default]
        Reject = "reject",
        Strip = "strip",
        Allow = "allow",
    }
}

string_enum! {
    /// Which of the matching branches of a union must declare a key. A schema library such as zod returns the
    /// output of the first branch that it accepts, without the keys that the branch does not declare.
    #[derive(Default)]
    pub enum BranchPolicy {
        #[default]
        Any = "any",
        First = "first",
        /// For branches with refinements, which may make the library select any of them.
        Every = "every",
    }
}

/// The normalization steps that are enabled for one tool.
#[derive(Clone, Copy, Debug)]
pub struct NormalizePolicy {
    repair: bool,
    /// This and `unknown_keys` are disabled if the schema has nothing that they apply to.
    defaults: bool,
    unknown_keys: UnknownKeys,
    branch_policy: BranchPolicy,
    checks_decimals: bool,
}

impl NormalizePolicy {
    pub fn new(graph: &Graph, repair: bool, defaults: bool, unknown_keys: UnknownKeys) -> Self {
        let nodes = graph.get_nodes();
        Self {
            repair,
            defaults: defaults && nodes.iter().any(|node| node.get_annotation("default").is_some()),
            unknown_keys: if nodes.iter().any(|node| graph.is_implicitly_closed(node)) {
                unknown_keys
            } else {
                UnknownKeys::Allow
            },
            branch_policy: BranchPolicy::Any,
            checks_decimals: nodes.iter().any(|node| get_decimal_branch(graph, node).is_some()),
        }
    }

    /// Returns the policy for a value that a schema library validates afterwards.
    pub fn for_library(self, branch_policy: BranchPolicy, fills_defaults: bool) -> Self {
        Self { defaults: self.defaults && fills_defaults, branch_policy, checks_decimals: false, ..self }
    }

    fn needs_completion(self) -> bool {
        self.defaults
            || self.checks_decimals
            || self.unknown_keys != UnknownKeys::Allow
            || self.branch_policy != BranchPolicy::Any
    }
}

/// Leaves a valid value in `state`, or returns its issues.
#[inline]
pub fn normalize_and_validate<'a>(
    schema: &'a Schema,
    policy: NormalizePolicy,
    state: &mut ParseState<'a>,
) -> Result<(), Failure<'a>> {
    loop {
        let validity = schema.validate_value(&state.value);
        let policy = match validity {
            Validity::ValidWithoutUnknownKeys => {
                NormalizePolicy { unknown_keys: UnknownKeys::Allow, ..policy }
            }
            _ => policy,
        };
        let mut is_valid = validity != Validity::Invalid;
        if !is_valid && policy.repair && !budget::is_exhausted() {
            is_valid = coerce_and_validate(schema, state)?;
        }
        let (coerced_value, repair_count) = (state.value, state.repairs.len());
        let mut issues = IssueList::default();
        report_unsafe_numbers(state, &mut issues);
        if policy.needs_completion() {
            is_valid = complete_and_validate(schema, policy, state, is_valid, &mut issues)?;
        }
        let is_accepted = is_valid && issues.is_empty() && !budget::is_exhausted();
        let has_stripped_keys = state.repairs.len() > repair_count;
        // Keys are compared only now, so that a valid call does not pay for it.
        if (!is_accepted || has_stripped_keys)
            && policy.repair
            && let Some((value, repairs)) =
                rename_keys(schema, coerced_value, policy.unknown_keys, state.arena)
        {
            state.replace_value(value);
            state.repairs.splice(repair_count.., repairs);
        } else if is_accepted {
            return Ok(());
        } else {
            return Err(explain_failure(
                schema,
                &state.value,
                is_valid,
                issues,
                &mut state.validation_cache,
                state.arena,
            ));
        }
    }
}

/// Coerces the value and returns whether it is then valid. If trying candidates exhausts the budget, the
/// original value is rejected.
#[inline(never)]
fn coerce_and_validate<'a>(schema: &'a Schema, state: &mut ParseState<'a>) -> Result<bool, Failure<'a>> {
    let original = state.value;
    let is_valid = Coercer::coerce_root(schema, state, CoercionScope::All) && schema.is_valid(&state.value);
    if !budget::is_exhausted() {
        return Ok(is_valid);
    }
    budget::extend();
    Err(explain_failure(
        schema,
        &original,
        false,
        IssueList::default(),
        &mut state.validation_cache,
        state.arena,
    ))
}

/// Prepares a value for JavaScript, which would round its numbers: a number where the schema expects a string
/// becomes a string, and any other number that would lose digits is rejected.
pub fn preserve_number_digits<'a>(
    schema: Option<&'a Schema>,
    state: &mut ParseState<'a>,
) -> Result<(), Failure<'a>> {
    if let Some(schema) = schema {
        Coercer::coerce_root(schema, state, CoercionScope::LossyNumbers);
    }
    let mut issues = IssueList::default();
    report_unsafe_numbers(state, &mut issues);
    if issues.is_empty() { Ok(()) } else { Err(Failure::from_issues(issues)) }
}

/// Applies defaults and the unknown-key policy, and returns whether the result is valid. A default never
/// makes a valid call invalid: the first attempt uses all well-typed defaults, the second only those that are
/// valid by themselves, and the third none.
fn complete_and_validate<'a>(
    schema: &'a Schema,
    policy: NormalizePolicy,
    state: &mut ParseState<'a>,
    was_valid: bool,
    issues: &mut IssueList<'a>,
) -> Result<bool, Failure<'a>> {
    let mut defaults = if policy.defaults { DefaultsMode::WellTyped } else { DefaultsMode::None };
    loop {
        let completion = complete_value(schema, state, defaults, policy, was_valid)?;
        let is_valid = completion.value.map_or(was_valid, |value| schema.is_valid(&value));
        match defaults {
            DefaultsMode::WellTyped if !is_valid && completion.has_added_defaults => {
                defaults = DefaultsMode::Valid
            }
            DefaultsMode::Valid if !is_valid && was_valid => defaults = DefaultsMode::None,
            _ => {
                completion.commit(state, issues);
                return Ok(is_valid);
            }
        }
    }
}

#[inline]
fn report_unsafe_numbers<'a>(state: &ParseState<'a>, issues: &mut IssueList<'a>) {
    fn visit_value<'a>(value: Value<'a>, path: Path<'a>, state: &ParseState<'a>, issues: &mut IssueList<'a>) {
        if matches!(value, Value::Number(number) if !number.is_js_safe()) {
            issues.push(Issue::from_unsafe_number(path, value));
        }
        let items = value.items().iter().enumerate().map(|(index, item)| (PathSegment::Index(index), *item));
        for (segment, child) in
            items.chain(value.members().iter().map(|(key, member)| (PathSegment::Key(key), *member)))
        {
            visit_value(child, path.join(segment, state.arena), state, issues);
        }
    }
    if state.has_unsafe_number {
        visit_value(state.value, Path::ROOT, state, issues);
    }
}
