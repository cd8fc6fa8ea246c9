//! Runs the reader over chunked text, buffering only the unread part.

use super::patch::{Patch, Slot};
use super::patcher::{PatchSink, Patcher};
use crate::codec::Plan;
use crate::json::{Limits, ParseErrorKind, Reader, RepairCode};

/// The buffer capacity that is retained after a large chunk.
const RETAINED_CAPACITY: usize = 256;

pub(super) struct IncrementalReader<'a> {
    plan: Plan<'a>,
    reader: Reader,
    patcher: Patcher<'a>,
    text: String,
}

impl Default for IncrementalReader<'_> {
    fn default() -> Self {
        Self::new(Plan::default(), Limits::ARGUMENTS)
    }
}

impl<'a> IncrementalReader<'a> {
    pub fn new(plan: Plan<'a>, limits: Limits) -> Self {
        Self { plan, reader: Reader::new(limits), patcher: Patcher::default(), text: String::new() }
    }

    /// Whether a key and its colon were read before the value ended with `result`. Prose has neither.
    pub fn has_member(&self, result: Result<(), ParseErrorKind>) -> bool {
        self.patcher.key_count > usize::from(result == Err(ParseErrorKind::ExpectedColon))
    }

    pub fn has_unquoted_value(&self) -> bool {
        self.reader.repairs.contains(RepairCode::UnquotedValue)
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn get_unread_text(&self) -> &str {
        &self.text[self.reader.offset..]
    }

    pub fn skip(&mut self, length: usize) {
        self.reader.offset += length;
    }

    /// Starts a value that is emitted to `slot`.
    pub fn begin(&mut self, slot: Slot) {
        self.reader.restart(self.reader.offset);
        self.patcher = Patcher::new(self.plan, slot);
    }

    /// Reads to the end of the value, or of the text.
    pub fn read(&mut self, patch: &mut Patch) -> Result<(), ParseErrorKind> {
        let arena = patch.arena;
        let result = self.reader.read(&self.text, arena, &mut PatchSink(&mut self.patcher, patch));
        if let Some(string) = self.reader.get_open_string() {
            self.patcher.extend_string(string, patch);
        }
        self.patcher.consumed_string_bytes = self.reader.compact_open_string();
        result
    }

    pub fn discard_consumed_text(&mut self) {
        // A line break can replace a missing comma, and the reader looks behind for it.
        let consumed = &self.text[..self.reader.offset];
        let is_after_newline = consumed[consumed.trim_end().len()..].contains('\n');
        self.text.drain(..self.reader.offset);
        if is_after_newline {
            self.text.insert(0, '\n');
        }
        self.reader.offset = usize::from(is_after_newline);
        self.text.shrink_to(RETAINED_CAPACITY.max(2 * self.text.len()));
    }

    pub fn count_unread_bytes(&self) -> usize {
        self.get_unread_text().len()
            + self.patcher.get_nested_reader().map_or(0, IncrementalReader::count_unread_bytes)
    }

    pub fn estimate_bytes(&self) -> usize {
        self.text.capacity() + self.reader.estimate_bytes() + self.patcher.estimate_bytes()
    }
}
