//! What every step of one conversion attempt shares: the read-only inputs, the budget and the change log.

use bumpalo::Bump;

use super::attempt::{Attempt, AttemptBudget};
use super::change::{Change, ChangeCode, ChangeLog};
use crate::json::Path;
use crate::provider::Rules;
use crate::schema::Graph;

#[derive(Clone, Copy)]
pub struct ConvertOptions {
    pub rules: &'static Rules,
    /// `parse` accepts undeclared keys, so the wire schema must be able to represent them.
    pub allows_unknown_keys: bool,
    /// `parse` fills in defaults, so omitting a property whose default is null is equivalent to null.
    pub applies_defaults: bool,
    /// A pattern that only restates its `format` is omitted from descriptions.
    pub omits_format_patterns: bool,
    /// Whether to record the changes.
    pub explain: bool,
}

pub(super) struct Context<'g, 'a> {
    graph: &'g Graph<'a>,
    arena: &'a Bump,
    options: ConvertOptions,
    budget: AttemptBudget,
    changes: ChangeLog<'a>,
}

impl<'g, 'a> Context<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, options: ConvertOptions, attempt: Attempt, arena: &'a Bump) -> Self {
        let budget = AttemptBudget::new(attempt, options.rules.schema_budget);
        Self { graph, arena, options, budget, changes: ChangeLog::new(options.explain) }
    }

    pub fn get_graph(&self) -> &'g Graph<'a> {
        self.graph
    }

    pub fn get_arena(&self) -> &'a Bump {
        self.arena
    }

    pub fn get_rules(&self) -> &'static Rules {
        self.options.rules
    }

    pub fn get_budget(&mut self) -> &mut AttemptBudget {
        &mut self.budget
    }

    pub fn allows_unknown_keys(&self) -> bool {
        self.options.allows_unknown_keys
    }

    pub fn applies_defaults(&self) -> bool {
        self.options.applies_defaults
    }

    pub fn omits_format_patterns(&self) -> bool {
        self.options.omits_format_patterns
    }

    pub fn is_recording_changes(&self) -> bool {
        self.changes.is_enabled()
    }

    pub fn record_change(&mut self, path: Path<'a>, code: ChangeCode, detail: &'a str) {
        self.changes.record_change(path, code, detail);
    }

    pub fn into_changes(self) -> Vec<Change<'a>> {
        self.changes.into_distinct_changes()
    }
}
