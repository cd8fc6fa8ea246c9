//! Parses a sequence of calls, from its first token to the end of the message.

use bumpalo::Bump;

use super::TextCallError;
use super::cursor::Cursor;
use super::formats::{CALL_FORMATS, CallFormat, END_OF_TURN_TOKENS, SECTIONS, SectionEnd, Syntax};
use super::python_syntax::is_before_python_call;
use super::scanner::is_before_call_fragment;
use super::tag_syntax::Parameter;
use crate::json::{Limits, Parser, RepairSet};

const MAX_CALLS: usize = 32;

/// The limit on calls and the delimiters between them.
const MAX_TOKENS: usize = 8 * MAX_CALLS;

pub(super) type ParseResult<T = ()> = Result<T, TextCallError>;

#[derive(Debug)]
pub struct TextCall<'a> {
    /// The tool's name, as written.
    pub name: &'a str,
    pub arguments: Arguments<'a>,
    /// The repairs that parsing `arguments` may not report again.
    pub repairs: RepairSet,
}

#[derive(Debug)]
pub enum Arguments<'a> {
    /// Text for the tool's argument parser.
    Json(&'a str),
    /// Parameters whose types depend on the tool's schema. `source` is the markup of this call alone.
    Tags { source: &'a str, parameters: &'a [Parameter<'a>] },
}

pub(super) struct CallParser<'a, 't> {
    pub cursor: Cursor<'a>,
    pub tool_names: &'t [&'t str],
    pub arena: &'a Bump,
    /// One parser for the whole message, so that the limit on values covers all of its calls.
    pub json_parser: Parser<'a>,
    /// Whether the text exceeds the limit on arguments, once its control characters are escaped.
    pub is_oversized: bool,
    pub last_name: &'a str,
    /// Whether the current sequence has the start of a section.
    pub has_markup: bool,
    /// Whether the current sequence has reached the arguments of a call.
    pub has_arguments: bool,
    calls: Vec<TextCall<'a>>,
}

impl<'a, 't> CallParser<'a, 't> {
    pub fn new(text: &'a str, tool_names: &'t [&'t str], arena: &'a Bump) -> Self {
        let limits = Limits { max_bytes: usize::MAX, ..Limits::ARGUMENTS };
        let json_parser = Parser::new(text, arena, limits).expect("the length is unlimited");
        let cursor = Cursor::new(text);
        // Each of these grows from one byte to the six of `\u0000`.
        let control_count = text.bytes().filter(|byte| *byte < b' ' && !byte.is_ascii_whitespace()).count();
        let is_oversized = text.len() + 5 * control_count > Limits::ARGUMENTS.max_bytes;
        Self {
            cursor,
            tool_names,
            arena,
            json_parser,
            is_oversized,
            last_name: "",
            has_markup: false,
            has_arguments: false,
            calls: Vec::new(),
        }
    }

    /// Parses from the cursor to the end of the text. After an error, the cursor is at its position.
    pub fn parse_calls(&mut self) -> ParseResult<Vec<TextCall<'a>>> {
        (self.last_name, self.has_markup, self.has_arguments, self.calls) = ("", false, false, Vec::new());
        self.cursor.has_reached_end = false;
        // A call without markup needs a token that announces it. Otherwise it may correct the previous one.
        let mut is_call_expected = true;
        let (mut is_section_open, mut is_fence_open) = (false, false);
        for _ in 0..MAX_TOKENS {
            self.cursor.skip_whitespace();
            if self.cursor.is_at_end() {
                let is_complete = !is_call_expected && !is_section_open;
                return is_complete.then(|| std::mem::take(&mut self.calls)).ok_or(TextCallError::Truncated);
            }

            if self.parse_markup_call()? {
                is_call_expected = false;
            } else if let Some(section) = SECTIONS.iter().find(|row| self.cursor.consume(row.start).is_some())
            {
                self.has_markup = true;
                is_section_open |= matches!(section.end, SectionEnd::Required(_));
                is_call_expected = true;
            } else if is_call_expected && !is_fence_open && self.cursor.consume("```($id)").is_some() {
                is_fence_open = true;
            } else if is_call_expected {
                self.parse_unmarked_calls()?;
                is_call_expected = false;
            } else if let Some(end) = self.consume_section_end() {
                is_section_open &= !matches!(end, SectionEnd::Required(_));
            } else if is_fence_open && self.cursor.consume_literal("```") {
                is_fence_open = false;
            } else if self.cursor.consume_literal(";") {
                is_call_expected = true;
            } else if !END_OF_TURN_TOKENS.iter().any(|token| self.cursor.consume(token).is_some()) {
                return Err(self.classify_trailing_text());
            }
        }
        Err(TextCallError::Limit)
    }

    /// Returns false, and consumes nothing, if no format matches at the cursor.
    fn parse_markup_call(&mut self) -> ParseResult<bool> {
        let start = self.cursor.offset;
        let Some(format) = CALL_FORMATS.iter().find(|format| self.consume_call_start(format)) else {
            return Ok(false);
        };
        if self.is_oversized {
            return Err(TextCallError::Limit);
        }
        self.has_arguments = true;
        let mut repairs = RepairSet::default();
        let json = match &format.syntax {
            Syntax::Json => self.parse_json_arguments(&mut repairs)?,
            Syntax::TokenQuotes(quote) => self.parse_token_quoted_object(quote)?,
            Syntax::Tags(tags) => {
                let parameters = self.parse_parameters(tags, format.end, 1)?;
                self.expect(format.end)?;
                let source = &self.cursor.text[start..self.cursor.offset];
                let arguments = if parameters.is_empty() {
                    Arguments::Json("{}")
                } else {
                    Arguments::Tags { source, parameters }
                };
                return self.add_call(arguments, repairs).map(|()| true);
            }
        };
        self.expect(format.end)?;
        self.add_call(Arguments::Json(json), repairs).map(|()| true)
    }

    /// Formats may share their start, so the token after it must also match.
    fn consume_call_start(&mut self, format: &CallFormat) -> bool {
        let start = self.cursor.offset;
        let Some(captures) = self.cursor.consume(format.start) else { return false };
        self.last_name = captures.name;
        self.cursor.skip_whitespace();
        let is_match = match &format.syntax {
            Syntax::Tags(tags) => self.cursor.is_before(tags.start) || self.cursor.is_before(format.end),
            Syntax::Json | Syntax::TokenQuotes(_) => self.cursor.is_before("{"),
        };
        if !is_match {
            self.cursor.offset = start;
        }
        is_match
    }

    fn parse_unmarked_calls(&mut self) -> ParseResult {
        if self.cursor.is_before("([ ){") {
            self.has_arguments = true;
            self.parse_envelopes()
        } else if is_before_python_call(&mut self.cursor, self.tool_names) {
            self.has_arguments = true;
            self.parse_python_calls()
        } else {
            self.has_arguments |= is_before_call_fragment(&mut self.cursor);
            Err(self.get_syntax_error())
        }
    }

    /// The start of a section may be missing: some servers consume it before they fail to parse the call.
    fn consume_section_end(&mut self) -> Option<&'static SectionEnd> {
        SECTIONS.iter().map(|section| &section.end).find(|end| match end {
            SectionEnd::None => false,
            SectionEnd::Optional(end) | SectionEnd::Required(end) => self.cursor.consume(end).is_some(),
        })
    }

    fn classify_trailing_text(&mut self) -> TextCallError {
        if self.cursor.has_reached_end {
            TextCallError::Truncated
        } else if self.cursor.is_before("(, ){") || is_before_python_call(&mut self.cursor, self.tool_names) {
            TextCallError::Syntax
        } else {
            TextCallError::TrailingText
        }
    }

    /// Adds a call to the tool `last_name`.
    pub fn add_call(&mut self, arguments: Arguments<'a>, repairs: RepairSet) -> ParseResult {
        self.calls.push(TextCall { name: self.last_name, arguments, repairs });
        if self.calls.len() > MAX_CALLS { Err(TextCallError::Limit) } else { Ok(()) }
    }

    /// Consumes whitespace and then `pattern`.
    pub fn expect(&mut self, pattern: &str) -> ParseResult {
        self.cursor.skip_whitespace();
        self.cursor.consume(pattern).map(drop).ok_or_else(|| self.get_syntax_error())
    }

    /// Returns the error for a token that did not match at the cursor.
    pub fn get_syntax_error(&self) -> TextCallError {
        if self.cursor.has_reached_end { TextCallError::Truncated } else { TextCallError::Syntax }
    }
}
