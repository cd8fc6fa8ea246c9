//! The grammar of the lenient reader: containers, keys and the punctuation between them.
//!
//! The reader is a state machine that consumes a token only when the token is complete. At the end of the
//! input it returns [`ParseErrorKind::UnexpectedEof`], and can be resumed with more text.

use std::ops::Range;

use bumpalo::Bump;

use super::quotes::Quote;
use super::repair::RepairLog;
use super::strings::OpenString;
use super::{ParseErrorKind, RepairCode, Value};
use crate::text::is_word_character;

pub(super) type ReadResult<T> = Result<T, ParseErrorKind>;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_bytes: usize,
    pub max_values: usize,
    pub max_depth: usize,
}

impl Limits {
    pub const ARGUMENTS: Self = Self { max_bytes: 4 << 20, max_values: 200_000, max_depth: 64 };
    /// For a file or a provider's response, which may contain schemas and several calls.
    pub const DOCUMENT: Self = Self { max_bytes: 32 << 20, max_values: 1_000_000, max_depth: 256 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Object,
    Array,
}

/// Receives the reader's events in document order.
pub trait Sink<'a> {
    /// Receives the byte range of the token of the next event. A string that spans two reads has none.
    #[inline(always)]
    fn on_token(&mut self, _range: Range<usize>) {}
    /// Receives the source text of the next scalar, if it is an unquoted string or a nonstandard null.
    #[inline(always)]
    fn on_unquoted_word(&mut self, _word: &'a str) {}
    fn on_key(&mut self, key: &'a str);
    fn on_scalar(&mut self, value: Value<'a>);
    /// Returns a `mark` that is passed to the matching `close`.
    fn on_open(&mut self, container: Container) -> usize;
    fn on_close(&mut self, container: Container, mark: usize) -> Result<(), ParseErrorKind>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    FirstKey,
    Key,
    Colon,
    FirstItem,
    Item,
    Value,
    RestOfString,
    Separator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Brackets {
    Standard,
    /// `{{`, as in a format string.
    DoubleBraces,
    /// `(` before any comma, which may be a parenthesized expression.
    Parentheses,
    /// `(` after the first comma.
    Tuple,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub container: Container,
    pub brackets: Brackets,
    pub has_comment: bool,
    mark: usize,
}

impl Frame {
    pub fn is_parenthesized(&self) -> bool {
        matches!(self.brackets, Brackets::Parentheses | Brackets::Tuple)
    }
}

#[derive(Debug)]
pub struct Reader {
    /// Offset of the first byte not yet consumed.
    pub offset: usize,
    pub repairs: RepairLog,
    /// A number was read that JavaScript cannot represent.
    pub(super) has_unsafe_number: bool,
    /// The input so far is certainly JSON, not prose that contains a bracket.
    pub is_committed: bool,
    /// Whether lone surrogates become U+FFFD instead of an error.
    pub(super) is_lossy: bool,
    pub(super) string: OpenString,
    /// The offset of the first backslash that was kept because it starts no valid escape.
    pub(super) literal_backslash_offset: Option<usize>,
    /// The last key is a quoted name, so it cannot have absorbed its colon or be a word of prose.
    pub(super) may_omit_colon: bool,
    pub(super) state: State,
    pub(super) frames: Vec<Frame>,
    pub(super) remaining_values: usize,
    /// The maximum text length, minus the extra bytes needed to escape the control characters read so far.
    pub(super) max_bytes: usize,
    max_depth: usize,
}

impl Reader {
    pub fn new(limits: Limits) -> Self {
        Self {
            offset: 0,
            repairs: RepairLog::default(),
            has_unsafe_number: false,
            is_committed: false,
            is_lossy: false,
            string: OpenString::default(),
            literal_backslash_offset: None,
            may_omit_colon: false,
            state: State::Value,
            frames: Vec::new(),
            remaining_values: limits.max_values,
            max_bytes: limits.max_bytes,
            max_depth: limits.max_depth,
        }
    }

    /// Starts another value at `offset`. Values already read still count toward the limits.
    pub fn restart(&mut self, offset: usize) {
        self.offset = offset;
        self.repairs.clear();
        (self.is_committed, self.may_omit_colon, self.literal_backslash_offset) = (false, false, None);
        self.state = State::Value;
        self.frames.clear();
    }

    /// Returns the content so far, if the input ended inside a string value.
    pub fn get_open_string(&self) -> Option<&str> {
        (self.state == State::RestOfString).then_some(self.string.get_content())
    }

    /// Estimates the heap memory in use.
    pub fn estimate_bytes(&self) -> usize {
        self.string.estimate_bytes() + size_of::<Frame>() * self.frames.capacity()
    }

    pub(super) fn get_current_container(&self) -> Option<Container> {
        self.frames.last().map(|frame| frame.container)
    }

    /// Consumes `length` bytes that need the repair `code`.
    pub(super) fn consume_repaired(&mut self, length: usize, code: RepairCode) {
        self.repairs.insert(code, self.offset..self.offset + length);
        self.offset += length;
    }

    pub(super) fn record_repair_at_next_character(&mut self, text: &str, code: RepairCode) {
        self.repairs.insert(code, self.offset..text.ceil_char_boundary(self.offset + 1));
    }

    /// Reads from `self.offset` to the end of one value.
    #[inline(always)]
    pub fn read<'a>(&mut self, text: &'a str, arena: &'a Bump, sink: &mut impl Sink<'a>) -> ReadResult<()> {
        if self.state == State::RestOfString {
            sink.on_scalar(Value::String(self.read_string_remainder(text, arena)?));
            self.state = State::Separator;
        }
        // The states fall through in grammar order, which avoids one dispatch per token.
        loop {
            if matches!(self.state, State::FirstKey | State::Key) {
                self.read_key(text, arena, sink)?;
            }
            if self.state == State::Colon {
                self.read_colon(text)?;
            }
            if matches!(self.state, State::Value | State::FirstItem | State::Item) {
                self.read_value(text, arena, sink)?;
            }
            while self.state == State::Separator {
                let Some(&frame) = self.frames.last() else { return Ok(()) };
                self.read_separator(text, frame, sink)?;
            }
        }
    }

    /// Skips whitespace and comments, and returns the first byte of the next token.
    #[inline(always)]
    fn peek(&mut self, text: &str) -> ReadResult<u8> {
        let bytes = text.as_bytes();
        loop {
            match *bytes.get(self.offset).ok_or(ParseErrorKind::UnexpectedEof)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.offset += 1,
                byte @ (b'"' | b',' | b':' | b'0'..=b'9' | b'a'..=b'}' | b'[' | b']') => return Ok(byte),
                byte if !self.skip_trivia(text)? => return Ok(byte),
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn read_key<'a>(&mut self, text: &'a str, arena: &'a Bump, sink: &mut impl Sink<'a>) -> ReadResult<()> {
        let (first_byte, start) = (self.peek(text)?, self.offset);
        let key = match first_byte {
            b'"' => match self.read_plain_string(text) {
                Some(key) => key,
                None => {
                    let key = self.read_nonstandard_key(text, arena)?;
                    self.may_omit_colon =
                        !key.is_empty() && key.chars().all(|c| is_word_character(c) || c == '-');
                    key
                }
            },
            b'}' => return self.close_without_value(text, State::Key, sink),
            b'{' => return self.read_double_brace(),
            _ => self.read_nonstandard_key(text, arena)?,
        };
        sink.on_token(start..self.offset);
        sink.on_key(key);
        self.state = State::Colon;
        Ok(())
    }

    #[inline(always)]
    fn read_colon(&mut self, text: &str) -> ReadResult<()> {
        if self.peek(text)? == b':' {
            self.offset += 1;
        } else {
            self.read_nonstandard_colon(text)?;
        }
        (self.is_committed, self.may_omit_colon) = (true, false);
        self.state = State::Value;
        Ok(())
    }

    #[inline(always)]
    fn read_value<'a>(&mut self, text: &'a str, arena: &'a Bump, sink: &mut impl Sink<'a>) -> ReadResult<()> {
        let (first_byte, start) = (self.peek(text)?, self.offset);
        let scalar = match first_byte {
            b'"' => match self.read_plain_string(text) {
                Some(string) => Value::String(string),
                None => self.read_string_value(text, Quote::Double, arena)?,
            },
            b'{' => return self.open_container(Container::Object, Brackets::Standard, sink),
            b'[' => return self.open_container(Container::Array, Brackets::Standard, sink),
            b']' if self.state != State::Value => return self.close_without_value(text, State::Item, sink),
            _ => match self.read_standard_scalar(text) {
                Some(word) => word,
                None => return self.read_nonstandard_value(text, arena, sink),
            },
        };
        self.emit_scalar(scalar, start, sink)
    }

    #[cold]
    fn read_nonstandard_value<'a>(
        &mut self,
        text: &'a str,
        arena: &'a Bump,
        sink: &mut impl Sink<'a>,
    ) -> ReadResult<()> {
        let (start, rest) = (self.offset, &text[self.offset..]);
        let scalar = match (Quote::parse_opening(rest)?, self.frames.last()) {
            (Some(quote), _) => self.read_string_value(text, quote, arena)?,
            // At the root, a parenthesis is prose.
            (_, Some(_)) if rest.starts_with('(') => {
                self.record_repair_at_next_character(text, RepairCode::Tuple);
                return self.open_container(Container::Array, Brackets::Parentheses, sink);
            }
            // Python requires the trailing comma of `(1,)`, so it is not a repair.
            (_, Some(frame)) if rest.starts_with(')') && frame.is_parenthesized() => {
                return self.close_container(text, sink);
            }
            _ => {
                let scalar = self.read_nonstandard_scalar(text, arena)?;
                let word = &text[start..self.offset];
                if matches!(scalar, Value::String(_) | Value::Null) && word != "null" {
                    sink.on_unquoted_word(word);
                }
                scalar
            }
        };
        self.emit_scalar(scalar, start, sink)
    }

    #[inline(always)]
    fn emit_scalar<'a>(
        &mut self,
        scalar: Value<'a>,
        start: usize,
        sink: &mut impl Sink<'a>,
    ) -> ReadResult<()> {
        self.count_value()?;
        sink.on_token(start..self.offset);
        sink.on_scalar(scalar);
        self.state = State::Separator;
        Ok(())
    }

    #[inline(never)]
    fn read_string_value<'a>(
        &mut self,
        text: &'a str,
        quote: Quote,
        arena: &'a Bump,
    ) -> ReadResult<Value<'a>> {
        self.begin_string(quote, false);
        self.state = State::RestOfString;
        self.read_string_remainder(text, arena).map(Value::String)
    }

    #[inline(always)]
    fn read_separator<'a>(
        &mut self,
        text: &'a str,
        frame: Frame,
        sink: &mut impl Sink<'a>,
    ) -> ReadResult<()> {
        match (self.peek(text)?, frame.container) {
            (b',', _) if frame.brackets != Brackets::Parentheses => self.offset += 1,
            (b'}', Container::Object) | (b']', Container::Array) => return self.close_container(text, sink),
            (b')', _) if frame.brackets == Brackets::Tuple => return self.close_container(text, sink),
            _ => self.read_nonstandard_separator(text, frame)?,
        }
        self.state = if frame.container == Container::Object { State::Key } else { State::Item };
        Ok(())
    }

    #[inline(always)]
    fn count_value(&mut self) -> ReadResult<()> {
        self.remaining_values = self.remaining_values.checked_sub(1).ok_or(ParseErrorKind::TooManyValues)?;
        Ok(())
    }

    #[inline(always)]
    fn open_container<'a>(
        &mut self,
        container: Container,
        brackets: Brackets,
        sink: &mut impl Sink<'a>,
    ) -> ReadResult<()> {
        if self.frames.len() == self.max_depth {
            return Err(ParseErrorKind::TooDeep);
        }
        self.count_value()?;
        sink.on_token(self.offset..self.offset + 1);
        self.frames.push(Frame { container, brackets, has_comment: false, mark: sink.on_open(container) });
        self.offset += 1;
        self.state = if container == Container::Object { State::FirstKey } else { State::FirstItem };
        Ok(())
    }

    /// Closes a container that is empty or, if the state is `after_comma`, has a trailing comma.
    #[inline(never)]
    fn close_without_value<'a>(
        &mut self,
        text: &str,
        after_comma: State,
        sink: &mut impl Sink<'a>,
    ) -> ReadResult<()> {
        if self.state == after_comma {
            self.record_trailing_comma(text);
        }
        self.close_container(text, sink)
    }

    #[inline(always)]
    fn close_container<'a>(&mut self, text: &str, sink: &mut impl Sink<'a>) -> ReadResult<()> {
        let Some(&frame) = self.frames.last() else { return Err(ParseErrorKind::ExpectedValue) };
        let end = match frame.brackets {
            Brackets::Standard => self.offset + 1,
            brackets => self.find_nonstandard_container_end(text, brackets)?,
        };
        sink.on_token(self.offset..end);
        sink.on_close(frame.container, frame.mark)?;
        self.frames.pop();
        self.offset = end;
        self.state = State::Separator;
        Ok(())
    }
}
