//! Incremental parsing of streamed text.
//!
//! A [`Stream`] reads each chunk once and returns a patch to the partial value that its caller stores. It
//! keeps neither the text nor the value, so it uses little memory. It does not validate.

mod cursor;
mod incremental;
mod patch;
mod patcher;
mod pending;
mod preamble;

use bumpalo::Bump;

pub use patch::ChangeKind;

use crate::budget;
use crate::codec::Plan;
use crate::json::{Limits, ParseErrorKind};
use crate::schema::Types;
use incremental::IncrementalReader;
use patch::{Patch, Slot};
use preamble::{PreambleScanner, ScanEvent};

pub struct Stream<'a> {
    reader: IncrementalReader<'a>,
    preamble_scanner: PreambleScanner,
    phase: Phase,
    remaining_bytes: usize,
    remaining_values: usize,
}

#[derive(Clone, Copy)]
enum Phase {
    /// Before a value, between two, or after the last.
    BetweenValues,
    /// Inside a value. An array that starts a line is the root; one in a sentence may be a footnote.
    InValue { is_array_at_line_start: bool },
    /// A limit was exceeded. The partial value no longer changes.
    LimitExceeded,
}

impl<'a> Stream<'a> {
    /// Creates a stream whose root has one of `root_types`, and whose values are decoded with `plan`.
    pub fn new(root_types: Types, plan: Plan<'a>) -> Self {
        Self {
            reader: IncrementalReader::new(plan, Limits::ARGUMENTS),
            preamble_scanner: PreambleScanner::new(root_types),
            phase: Phase::BetweenValues,
            remaining_bytes: Limits::ARGUMENTS.max_bytes,
            remaining_values: Limits::ARGUMENTS.max_values,
        }
    }

    /// Reads the next chunk, `text`, and writes the change to `output`, which must be empty.
    pub fn feed(&mut self, text: &str, arena: &Bump, output: &mut String) -> ChangeKind {
        budget::reset();
        let accepted_text = &text[..text.floor_char_boundary(self.remaining_bytes)];
        self.remaining_bytes -= accepted_text.len();
        let mut patch = Patch::new(output, arena, self.remaining_values);
        self.reader.push(accepted_text);
        while self.advance(&mut patch) {}
        self.remaining_values = patch.remaining_values;
        if accepted_text.len() < text.len()
            || self.remaining_values == 0
            || matches!(self.phase, Phase::LimitExceeded)
        {
            (self.phase, self.remaining_bytes, self.reader) =
                (Phase::LimitExceeded, 0, IncrementalReader::default());
        }
        self.reader.discard_consumed_text();
        patch.finish()
    }

    /// Returns the length of the incomplete token that the next `feed` will read again.
    pub fn count_unread_bytes(&self) -> usize {
        self.reader.count_unread_bytes()
    }

    /// Estimates the memory in use.
    pub fn estimate_bytes(&self) -> usize {
        size_of::<Self>() + self.reader.estimate_bytes()
    }

    /// Reads until the phase changes. Returns whether reading can continue.
    fn advance(&mut self, patch: &mut Patch) -> bool {
        match self.phase {
            Phase::BetweenValues => {
                let (length, event) = self.preamble_scanner.skip(self.reader.get_unread_text());
                self.reader.skip(length);
                match event {
                    ScanEvent::EndOfInput => return false,
                    ScanEvent::ReasoningEnd => patch.reset_root(),
                    ScanEvent::Value { starts_line } => {
                        let is_array_at_line_start =
                            starts_line && self.reader.get_unread_text().starts_with('[');
                        self.reader.begin(Slot::ROOT);
                        self.phase = Phase::InValue { is_array_at_line_start };
                    }
                }
            }
            Phase::InValue { is_array_at_line_start } => {
                let result = self.reader.read(patch);
                let is_array = is_array_at_line_start && !self.reader.has_unquoted_value();
                match result {
                    Err(ParseErrorKind::UnexpectedEof) => return false,
                    Err(ParseErrorKind::TooDeep | ParseErrorKind::TooManyValues) => {
                        self.phase = Phase::LimitExceeded;
                        return false;
                    }
                    _ if is_array || self.reader.has_member(result) => {
                        self.preamble_scanner.mark_root_found()
                    }
                    Err(_) => patch.reset_root(),
                    // `{}` or `[1]` remains the partial value until a more likely root follows.
                    Ok(()) => {}
                }
                self.phase = Phase::BetweenValues;
            }
            Phase::LimitExceeded => return false,
        }
        true
    }
}
