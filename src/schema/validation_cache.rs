//! Passes validation results from coercion to feedback.
//!
//! Both traverse an invalid value in the same order and validate the same children, so coercion records its
//! results and feedback looks them up instead of running the validator again.

use std::ptr;

use super::NodeId;
use crate::budget;
use crate::json::Value;

/// Beyond this many results, validating again is preferable to the memory use.
const MAX_RESULTS: usize = 1 << 15;

#[derive(Default)]
pub struct ValidationCache<'a> {
    results: Vec<(NodeId, &'a Value<'a>, bool)>,
    cursor: usize,
}

impl<'a> ValidationCache<'a> {
    pub fn record_result(&mut self, id: NodeId, value: &'a Value<'a>, is_valid: bool) {
        if self.results.is_empty() {
            self.results.reserve(32);
        }
        // A result is meaningless if the budget ran out while it was computed.
        if self.results.len() < MAX_RESULTS && !budget::is_exhausted() {
            self.results.push((id, value, is_valid));
        }
    }

    /// Returns the result for the node `id` and the value at this address, if it is among the next few
    /// entries. Values are immutable, so a recorded result stays correct.
    pub fn lookup_result(&mut self, id: NodeId, value: &Value) -> Option<bool> {
        let mut upcoming = self.results[self.cursor..].iter().take(8).enumerate();
        let (skipped, found) = upcoming.find(|(_, entry)| entry.0 == id && ptr::addr_eq(entry.1, value))?;
        self.cursor += skipped + 1;
        Some(found.2)
    }
}
