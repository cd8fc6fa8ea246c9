//! The limits of one conversion attempt, and how much of each has been used.

use crate::json::Value;
use crate::provider::{RequestBudget, SchemaBudget};
use crate::schema::Node;

/// The work units that one attempt may consume.
const MAX_WORK: usize = 1_000_000;

/// The estimated serialized size of a subschema, excluding its strings.
pub(super) const NODE_BYTES: usize = 32;

/// Estimates the serialized size of `value`.
pub(super) fn estimate_bytes(value: Value) -> usize {
    value.sum_nested(&|value| {
        let key_bytes: usize = value.members().iter().map(|member| member.0.len()).sum();
        4 + key_bytes + value.as_str().map_or(0, str::len)
    })
}

/// Estimates the serialized size of `node`, excluding its subschemas.
pub(super) fn estimate_node_bytes(node: &Node) -> usize {
    let names = node.get_properties().map(|entry| entry.0).chain(node.required.iter().copied());
    let keyword_bytes =
        estimate_bytes(Value::Object(node.annotations)) + estimate_bytes(Value::Object(node.assertions));
    NODE_BYTES + keyword_bytes + names.map(|name| name.len() + 4).sum::<usize>()
}

/// A work, size or provider limit was exceeded. `convert_schema` retries with `$defs` or a smaller
/// `max_depth`.
pub(super) struct BudgetExceeded;

pub(super) type AttemptResult<T> = Result<T, BudgetExceeded>;

/// The parameters of one attempt.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    /// Containers deeper than this are encoded as JSON text.
    pub max_depth: usize,
    /// A schema that is used more than once goes into `$defs` instead of being inlined.
    pub shares_definitions: bool,
    /// The limit on the estimated size of the wire schema.
    pub max_bytes: usize,
}

/// Tracks an attempt's usage against its own limits and the provider's.
pub(super) struct AttemptBudget {
    attempt: Attempt,
    work: usize,
    bytes: usize,
    remaining: SchemaBudget,
    request_cost: RequestBudget,
}

impl AttemptBudget {
    pub fn new(attempt: Attempt, schema_budget: SchemaBudget) -> Self {
        let request_cost = RequestBudget { tools: 1, ..RequestBudget::default() };
        Self { attempt, work: 0, bytes: 0, remaining: schema_budget, request_cost }
    }

    /// Consumes `units` of work, and fails if either the work or the size is over its limit.
    pub fn consume_work(&mut self, units: usize) -> AttemptResult<()> {
        self.work = self.work.saturating_add(units);
        // With a `max_depth` of 0 there is one position, and no smaller attempt to fall back to.
        let is_exceeded =
            self.attempt.max_depth > 0 && (self.work > MAX_WORK || self.bytes > self.attempt.max_bytes);
        if is_exceeded { Err(BudgetExceeded) } else { Ok(()) }
    }

    /// Consumes the work of copying `value`, which many alternatives may share.
    pub fn consume_copy_work(&mut self, value: Value) -> AttemptResult<()> {
        self.consume_work(estimate_bytes(value) / 4)
    }

    pub fn add_bytes(&mut self, byte_count: usize) {
        self.bytes += byte_count;
    }

    /// Whether a container that is nested in `depth` others can be written as structure.
    pub fn allows_container_at(&self, depth: usize) -> bool {
        // A wrapper for null and an array of pairs can turn one level into three.
        depth == 0 || depth + 3 <= self.attempt.max_depth.saturating_add(1).min(self.remaining.depth)
    }

    pub fn reserve_property(&mut self, name: &str) -> AttemptResult<()> {
        self.remaining.properties = self.remaining.properties.checked_sub(1).ok_or(BudgetExceeded)?;
        self.remaining.characters =
            self.remaining.characters.checked_sub(name.len()).ok_or(BudgetExceeded)?;
        self.bytes += 2 * name.len();
        Ok(())
    }

    pub fn reserve_definition_name(&mut self, name: &str) {
        self.remaining.characters = self.remaining.characters.saturating_sub(name.len());
    }

    /// Reserves capacity for an enum of `members`. Returns false, and reserves nothing, if there is too little.
    pub fn try_reserve_enum(&mut self, members: &[Value]) -> bool {
        // Encoding a member as a string may add two quotes to it.
        let characters = SchemaBudget::count_enum_characters(members) + 2 * members.len();
        // Half of the remaining characters are left for property names.
        let has_capacity = members.len() <= self.remaining.enum_members
            && characters <= self.remaining.characters / 2
            && (members.len() <= SchemaBudget::LONG_ENUM_THRESHOLD
                || characters <= self.remaining.long_enum_characters);
        if has_capacity {
            self.remaining.enum_members -= members.len();
            self.remaining.characters -= characters;
            self.bytes += characters;
        }
        has_capacity
    }

    /// Reserves `count` from the sum of every `maxItems`. Returns false if less than that remains.
    pub fn try_reserve_max_items(&mut self, count: usize) -> bool {
        let Some(remaining) = self.remaining.max_items.checked_sub(count) else { return false };
        self.remaining.max_items = remaining;
        true
    }

    pub fn count_optional_property(&mut self) {
        self.request_cost.optional_properties += 1;
    }

    pub fn count_union(&mut self) {
        self.request_cost.unions += 1;
    }

    /// How much of the request budget the wire schema uses.
    pub fn get_request_cost(&self) -> RequestBudget {
        self.request_cost
    }
}
