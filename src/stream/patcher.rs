//! Converts the reader's events to a patch. Strings are emitted incrementally, and a value whose destination
//! is not yet known is buffered.

use super::cursor::{Destination, PlanCursor};
use super::incremental::IncrementalReader;
use super::patch::{Patch, Slot};
use super::pending::PendingObject;
use crate::codec::{Encoding, Plan};
use crate::json::{Container, Limits, ParseErrorKind, Reader, Sink, Value};

#[derive(Default)]
pub(super) struct Patcher<'a> {
    cursor: PlanCursor<'a>,
    pending: Option<PendingObject<'a>>,
    string: Option<OpenString<'a>>,
    /// The number of bytes of the reader's open string that have been processed.
    pub consumed_string_bytes: usize,
    /// The number of keys read.
    pub key_count: usize,
}

/// How an incomplete string is processed.
enum OpenString<'a> {
    Emitted,
    /// The string contains JSON text, whose parsed value is emitted instead.
    Nested(Box<IncrementalReader<'a>>),
    /// The string can only be decoded when it is complete.
    Buffered(String),
    Discarded,
}

impl<'a> Patcher<'a> {
    pub fn new(plan: Plan<'a>, slot: Slot) -> Self {
        Self { cursor: PlanCursor::new(plan, slot), ..Self::default() }
    }

    /// Returns the reader for the JSON text in the open string.
    pub fn get_nested_reader(&self) -> Option<&IncrementalReader<'a>> {
        if let Some(OpenString::Nested(reader)) = &self.string { Some(reader) } else { None }
    }

    pub fn estimate_bytes(&self) -> usize {
        let string = match &self.string {
            Some(OpenString::Nested(reader)) => size_of::<IncrementalReader>() + reader.estimate_bytes(),
            Some(OpenString::Buffered(text)) => text.capacity(),
            _ => 0,
        };
        string + self.cursor.estimate_bytes() + self.pending.as_ref().map_or(0, PendingObject::estimate_bytes)
    }

    /// Processes the new suffix of the open string's `content`.
    pub fn extend_string(&mut self, content: &str, patch: &mut Patch) {
        let chunk = &content[if self.string.is_some() { self.consumed_string_bytes } else { 0 }..];
        match &mut self.string {
            None => self.string = self.begin_string(chunk, patch),
            Some(OpenString::Emitted) => patch.append_text(chunk),
            Some(OpenString::Nested(reader)) => {
                if !read_chunk(reader, chunk, patch) {
                    self.string = Some(OpenString::Discarded);
                }
            }
            Some(OpenString::Buffered(text)) => text.push_str(chunk),
            Some(OpenString::Discarded) => {}
        }
    }

    /// Returns `None` if the choice depends on a first character that has not arrived.
    fn begin_string(&mut self, start: &str, patch: &mut Patch) -> Option<OpenString<'a>> {
        if self.pending.is_some() {
            return Some(OpenString::Buffered(start.to_owned()));
        }
        let destination = self.cursor.take_next();
        let string = match self.cursor.resolve_string_encoding(&destination) {
            Encoding::Identity if patch.set(&destination.slot, start.into()) => {
                return Some(OpenString::Emitted);
            }
            Encoding::Identity => return Some(OpenString::Discarded),
            Encoding::JsonText(_) if start.starts_with(['{', '[', '"']) => {
                let max_depth = Limits::ARGUMENTS.max_depth.saturating_sub(destination.slot.get_depth());
                let mut reader =
                    IncrementalReader::new(Plan::default(), Limits { max_depth, ..Limits::ARGUMENTS });
                reader.begin(destination.slot);
                let is_incomplete = read_chunk(&mut reader, start, patch);
                return Some(if is_incomplete {
                    OpenString::Nested(Box::new(reader))
                } else {
                    OpenString::Discarded
                });
            }
            _ => (!start.is_empty()).then(|| OpenString::Buffered(start.to_owned())),
        };
        self.cursor.set_next(destination);
        string
    }

    fn end_string(&mut self, content: &str, patch: &mut Patch) {
        self.extend_string(content, patch);
        match self.string.take() {
            Some(OpenString::Buffered(text)) => self.emit_scalar(text.as_str().into(), patch),
            None => self.emit_scalar("".into(), patch),
            Some(_) => {}
        }
    }

    fn emit_scalar(&mut self, value: Value, patch: &mut Patch) {
        let Some(pending) = &mut self.pending else { return self.cursor.emit_value(value, patch) };
        if let Some(destination) = pending.push_scalar(value) {
            self.replay_pending(destination, patch);
        }
    }

    /// Reads the buffered text again, now that its destination is known.
    fn replay_pending(&mut self, destination: Destination<'a>, patch: &mut Patch) {
        let Some(pending) = self.pending.take() else { return };
        self.cursor.set_next(destination);
        // The text is a prefix of an object, so the only possible error is the end of the input.
        _ = Reader::new(Limits::ARGUMENTS).read(pending.get_text(), patch.arena, &mut PatchSink(self, patch));
    }
}

/// Returns whether the value is still incomplete.
fn read_chunk(reader: &mut IncrementalReader, chunk: &str, patch: &mut Patch) -> bool {
    reader.push(chunk);
    let result = reader.read(patch);
    reader.discard_consumed_text();
    result == Err(ParseErrorKind::UnexpectedEof)
}

pub(super) struct PatchSink<'s, 'a, 'p>(pub &'s mut Patcher<'a>, pub &'s mut Patch<'p>);

impl<'t> Sink<'t> for PatchSink<'_, '_, '_> {
    #[inline(never)]
    fn on_key(&mut self, key: &'t str) {
        let Self(patcher, patch) = self;
        patcher.key_count += 1;
        let Some(pending) = &mut patcher.pending else { return patcher.cursor.push_key(key) };
        if let Some(destination) = pending.push_key(key) {
            patcher.replay_pending(destination, patch);
        }
    }

    #[inline(never)]
    fn on_scalar(&mut self, value: Value<'t>) {
        let Self(patcher, patch) = self;
        match value {
            Value::String(content) => patcher.end_string(content, patch),
            _ => patcher.emit_scalar(value, patch),
        }
    }

    #[inline(never)]
    fn on_open(&mut self, container: Container) -> usize {
        let Self(patcher, patch) = self;
        match &mut patcher.pending {
            Some(pending) => pending.open(container),
            None => patcher.pending = patcher.cursor.open(container, patch),
        }
        0
    }

    #[inline(never)]
    fn on_close(&mut self, container: Container, _: usize) -> Result<(), ParseErrorKind> {
        let Self(patcher, patch) = self;
        if patcher.pending.is_none() {
            patcher.cursor.close(patch);
        } else if let Some(pending) = patcher.pending.take_if(|pending| pending.close(container))
            && let Some((destination, value)) = pending.into_value(patch.arena)
        {
            patcher.cursor.set_next(destination);
            patcher.cursor.emit_value(value, patch);
        }
        Ok(())
    }
}
