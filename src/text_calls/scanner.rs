//! Finds the offsets in prose at which calls may start, and skips reasoning, code and quotations.
//!
//! The scanner never looks back by more than one byte, so the same code reads a whole message and filters a stream.

use super::cursor::Cursor;
use super::formats::{CALL_FORMATS, CALL_FRAGMENTS, SECTIONS};
use super::json_syntax::is_before_envelope;
use super::python_syntax::is_before_python_call;
use crate::json::REASONING_TAGS;

/// The most bytes that the stream filter scans again with each chunk.
const MAX_UNDECIDED_BYTES: usize = 256;

/// The start and end delimiters of text that is quoted, and whether a newline also ends it.
const QUOTATIONS: [(&str, &str, bool); 6] = [
    ("```", "```", false),
    ("~~~", "~~~", false),
    ("``", "``", true),
    ("`", "`", true),
    ("\"", "\"", true),
    (">", "\n", true),
];

/// A span in which markup is not a call.
#[derive(Clone, Copy)]
enum Region {
    None,
    /// Harmony's analysis channel without its special tokens: `analysis...assistantfinal...`.
    StrippedAnalysis,
    /// An index into [`QUOTATIONS`].
    Quotation(u8),
    /// An index into [`REASONING_TAGS`].
    Reasoning(u8),
}

pub(super) enum Event {
    /// Calls may start at the cursor. They are bare if nothing but a code fence introduces them.
    Candidate { is_bare: bool },
    /// A reasoning block ended without having started. The chat template opened it, so it covers all earlier text.
    ImplicitReasoningEnd,
    /// The text after the cursor is empty, or only more text can classify it.
    EndOfText,
}

#[derive(Clone, Copy)]
pub struct Scanner {
    region: Region,
    /// Whether the message has text other than whitespace and reasoning.
    has_prose: bool,
    /// The byte before the text that is being scanned.
    previous_byte: u8,
}

pub struct FilterOutput {
    /// The length in bytes of the prefix that cannot be part of a call.
    pub safe_length: usize,
    /// The scanner for the text after that prefix, or `None` if all further text must be buffered.
    pub next_scanner: Option<Scanner>,
}

impl Scanner {
    pub const INITIAL: Self = Self { region: Region::None, has_prose: false, previous_byte: b'\n' };
    pub(super) const IN_PROSE: Self = Self { has_prose: true, ..Self::INITIAL };

    /// Packs the state into a number, so that a stream owns no wasm memory. [`Self::INITIAL`] is 0.
    pub fn to_bits(self) -> u32 {
        let (kind, index) = match self.region {
            Region::None => (0, 0),
            Region::StrippedAnalysis => (1, 0),
            Region::Quotation(index) => (2, index),
            Region::Reasoning(index) => (3, index),
        };
        u32::from_le_bytes([kind, index, self.previous_byte ^ b'\n', self.has_prose.into()])
    }

    pub fn from_bits(bits: u32) -> Self {
        let [kind, index, previous_byte, has_prose] = bits.to_le_bytes();
        let regions =
            [Region::None, Region::StrippedAnalysis, Region::Quotation(index), Region::Reasoning(index)];
        Self {
            region: regions[usize::from(kind)],
            has_prose: has_prose != 0,
            previous_byte: previous_byte ^ b'\n',
        }
    }

    /// Filters a stream. `text` is the previous `text` without its safe prefix, followed by the next chunk.
    pub fn filter_chunk(mut self, text: &str, tool_names: &[&str]) -> FilterOutput {
        let mut cursor = Cursor::new(text);
        let must_buffer = loop {
            match self.find_next_event(&mut cursor, tool_names) {
                Event::Candidate { .. } => break true,
                Event::ImplicitReasoningEnd => {}
                Event::EndOfText => break cursor.get_remainder().len() > MAX_UNDECIDED_BYTES,
            }
        };
        self.previous_byte = self.get_previous_byte(&cursor);
        FilterOutput { safe_length: cursor.offset, next_scanner: (!must_buffer).then_some(self) }
    }

    pub(super) fn find_next_event(&mut self, cursor: &mut Cursor, tool_names: &[&str]) -> Event {
        while !cursor.is_at_end() {
            let (state, start) = (*self, cursor.offset);
            cursor.has_reached_end = false;
            let event = match self.region {
                Region::None if self.has_prose => self.scan_prose(cursor),
                Region::None => self.scan_message_start(cursor, tool_names),
                _ => {
                    self.scan_region(cursor);
                    None
                }
            };
            match event {
                Some(event) => {
                    if matches!(event, Event::Candidate { .. }) {
                        cursor.offset = start;
                    }
                    return event;
                }
                None if cursor.has_reached_end => {
                    (*self, cursor.offset) = (state, start);
                    break;
                }
                None => {}
            }
        }
        Event::EndOfText
    }

    fn scan_message_start(&mut self, cursor: &mut Cursor, tool_names: &[&str]) -> Option<Event> {
        cursor.skip_whitespace();
        if self.enter_reasoning(cursor) || self.enter_stripped_analysis(cursor) {
            return None;
        }
        self.has_prose = true;
        if is_before_markup(cursor) {
            return Some(Event::Candidate { is_bare: false });
        }
        let is_before_call = cursor.look_ahead(|cursor| {
            cursor.consume("```($id) ");
            is_before_markup(cursor)
                || is_before_envelope(cursor, tool_names)
                || is_before_python_call(cursor, tool_names)
        });
        is_before_call.then_some(Event::Candidate { is_bare: true })
    }

    fn scan_prose(&mut self, cursor: &mut Cursor) -> Option<Event> {
        if may_start_tag(cursor.get_remainder()) {
            if self.enter_reasoning(cursor) {
                return None;
            }
            // `<|end|>` also ends messages that are not reasoning.
            if REASONING_TAGS.iter().any(|&(_, end)| end != "<|end|>" && cursor.consume_literal(end)) {
                self.has_prose = false;
                return Some(Event::ImplicitReasoningEnd);
            }
            if is_before_markup(cursor) {
                return Some(Event::Candidate { is_bare: false });
            }
        } else if self.enter_quotation(cursor) {
            return None;
        }
        cursor.skip_character();
        None
    }

    fn scan_region(&mut self, cursor: &mut Cursor) {
        let has_ended = match self.region {
            Region::Reasoning(index) => cursor.consume_literal(REASONING_TAGS[usize::from(index)].1),
            Region::Quotation(index) => {
                let (_, end, ends_at_newline) = QUOTATIONS[usize::from(index)];
                if end == "\"" && (cursor.consume_literal("\\\\") || cursor.consume_literal("\\\"")) {
                    return;
                }
                cursor.consume_literal(end) || (ends_at_newline && cursor.consume_literal("\n"))
            }
            _ => cursor.is_before("assistantfinal") || cursor.is_before("assistantcommentary"),
        };
        if has_ended {
            self.region = Region::None;
        } else {
            cursor.skip_character();
        }
    }

    fn enter_reasoning(&mut self, cursor: &mut Cursor) -> bool {
        let index = REASONING_TAGS.iter().position(|(start, _)| cursor.consume_literal(start));
        index.inspect(|index| self.region = Region::Reasoning(*index as u8)).is_some()
    }

    fn enter_stripped_analysis(&mut self, cursor: &mut Cursor) -> bool {
        // In prose or a file name, a separator follows the word.
        let is_channel_name = cursor.look_ahead(|cursor| {
            cursor.consume("(assistant)analysis").is_some()
                && ![" ", ".", ",", ":", "_", "-", "/"].iter().any(|next| cursor.consume_literal(next))
        });
        if is_channel_name {
            self.region = Region::StrippedAnalysis;
        }
        is_channel_name
    }

    fn enter_quotation(&mut self, cursor: &mut Cursor) -> bool {
        let may_start = match cursor.get_remainder().as_bytes() {
            [b'`' | b'~', ..] => true,
            // After a letter or a digit it is a unit, as in `27"`.
            [b'"', ..] => !self.get_previous_byte(cursor).is_ascii_alphanumeric(),
            [b'>', ..] => self.get_previous_byte(cursor) == b'\n',
            _ => false,
        };
        if may_start && let Some(index) = QUOTATIONS.iter().position(|row| cursor.consume_literal(row.0)) {
            self.region = Region::Quotation(index as u8);
            return true;
        }
        false
    }

    fn get_previous_byte(&self, cursor: &Cursor) -> u8 {
        cursor.text.as_bytes()[..cursor.offset].last().copied().unwrap_or(self.previous_byte)
    }
}

/// Whether `text` starts like a tag or special token. This keeps most positions from being tried against the table.
fn may_start_tag(text: &str) -> bool {
    const MAX_PUNCTUATION_COUNT: usize = 2;
    const MIN_NAME_LENGTH: usize = 4;
    let mut characters = text.chars().peekable();
    let punctuation = match characters.next() {
        Some('<' | '[' | '◁') => "/|｜",
        Some(']') if "]<]".starts_with(&text[..text.floor_char_boundary(3)]) => "<]",
        _ => return false,
    };
    for _ in 0..MAX_PUNCTUATION_COUNT {
        characters.next_if(|c| punctuation.contains(*c));
    }
    characters.take(MIN_NAME_LENGTH).all(|c| c.is_ascii_alphabetic() || matches!(c, ':' | '_'))
}

fn is_before_markup(cursor: &mut Cursor) -> bool {
    SECTIONS.iter().any(|section| cursor.is_before(section.start))
        || CALL_FORMATS.iter().any(|format| cursor.is_before(format.start))
        || is_before_call_fragment(cursor)
}

pub(super) fn is_before_call_fragment(cursor: &mut Cursor) -> bool {
    CALL_FRAGMENTS.iter().any(|fragment| cursor.is_before(fragment))
}
