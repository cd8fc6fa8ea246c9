//! Scans text that is not only standard JSON, and separates the value from the prose and markup around it.

use std::ops::Range;

use bumpalo::Bump;

use super::builder::Parser;
use super::markup::{
    ends_with_argument_name, find_tool_name, has_special_token, measure_fence, measure_tag, opens_json_block,
};
use super::repair::RepairLog;
use super::surroundings::is_mentioned;
use super::unquoted::{is_inline_space, is_space, measure_space, skip_spaces};
use super::{
    ExpectedRoot, Limits, LocatedJson, ParseError, ParseErrorKind, ReasoningTag, RepairCode, Surroundings,
    UnquotedWord, Value,
};

pub(super) struct Locator<'a> {
    text: &'a str,
    arena: &'a Bump,
    expected_root: ExpectedRoot,
    pub parser: Parser<'a>,
    /// The cached result of parsing at offset 0.
    leading_result: Option<Result<Value<'a>, ParseError<'a>>>,
    pub offset: usize,
    pub state: ScanState<'a>,
    pub repairs: RepairLog,
    /// A reasoning block has ended.
    has_reasoning_ended: bool,
}

/// The state since the start of the text, or since the end of a reasoning block that had no opening tag.
#[derive(Default)]
pub(super) struct ScanState<'a> {
    value: Option<Value<'a>>,
    pub value_start: usize,
    pub unescaped_text: Option<&'a str>,
    unquoted_words: &'a [UnquotedWord<'a>],
    /// The value occurs at least once outside a sentence.
    is_presented: bool,
    tool_name: Option<&'a str>,
    /// The text outside values and reasoning blocks, and how many of its pieces precede the value.
    pieces: Vec<&'a str>,
    preceding_piece_count: usize,
    /// The last array that was skipped as prose and has more than one item, or a quoted one.
    skipped_list: Option<Range<usize>>,
    /// The start of the text that precedes the next value.
    preamble_start: usize,
    /// The number of unclosed braces in prose, such as in `{name}`.
    open_brace_count: usize,
    /// Only closing brackets have followed the value.
    is_after_value: bool,
}

impl<'a> Locator<'a> {
    #[cold]
    pub fn new(
        text: &'a str,
        arena: &'a Bump,
        expected_root: ExpectedRoot,
        parser: Parser<'a>,
        leading_result: Option<Result<Value<'a>, ParseError<'a>>>,
    ) -> Self {
        let (state, repairs) = Default::default();
        Self {
            text,
            arena,
            expected_root,
            parser,
            leading_result,
            offset: 0,
            state,
            repairs,
            has_reasoning_ended: false,
        }
    }

    pub fn scan_text(&mut self) -> Result<LocatedJson<'a>, ParseError<'a>> {
        while self.offset < self.text.len() {
            if let Err(error) = self.scan_token() {
                // The offset of an error in an escaped object refers to the unescaped copy.
                let start = if std::ptr::eq(error.text, self.text) { error.offset } else { self.offset };
                self.offset = self.find_reasoning_end(start).ok_or(error)?;
                self.discard_reasoning_prefix();
            }
        }
        self.end_piece();
        let ScanState { value, value_start, is_presented, tool_name, unquoted_words, .. } = self.state;
        match value {
            _ if self.state.open_brace_count > 0 => Err(self.create_error(ParseErrorKind::UnexpectedEof)),
            Some(_) if !is_presented => {
                Err(ParseError::new(ParseErrorKind::Mentioned, self.text, value_start))
            }
            Some(value) => {
                let pieces = self.arena.alloc_slice_copy(&self.state.pieces);
                let (before, after) = pieces.split_at(self.state.preceding_piece_count);
                let (repairs, surroundings) = (self.repairs.codes, Some(Surroundings { before, after }));
                Ok(LocatedJson {
                    repairs,
                    tool_name,
                    surroundings,
                    unquoted_words,
                    ..LocatedJson::new(value, &mut self.parser)
                })
            }
            None => Err(ParseError::new(ParseErrorKind::NoJson, self.text, 0)),
        }
    }

    /// Returns the text since the last value or reasoning block.
    fn get_preamble(&self) -> &'a str {
        &self.text[self.state.preamble_start..self.offset]
    }

    fn end_piece(&mut self) {
        self.state.pieces.push(self.get_preamble());
    }

    fn create_error(&self, kind: ParseErrorKind) -> ParseError<'a> {
        ParseError::new(kind, self.text, self.offset)
    }

    /// Some chat templates open the reasoning block in the prompt. If a closing tag follows `start`, the
    /// invalid text was reasoning, and this returns the offset after the tag.
    fn find_reasoning_end(&self, start: usize) -> Option<usize> {
        if self.has_reasoning_ended || self.text.starts_with('{') {
            return None;
        }
        let rest = &self.text[start..];
        match rest
            .char_indices()
            .find_map(|(offset, _)| Some((offset, ReasoningTag::parse_prefix(&rest[offset..])?)))?
        {
            (offset, ReasoningTag::Close(length)) => Some(start + offset + length),
            (_, ReasoningTag::Open(..)) => None,
        }
    }

    fn discard_reasoning_prefix(&mut self) {
        self.has_reasoning_ended = true;
        self.state = ScanState { preamble_start: self.offset, ..ScanState::default() };
        self.repairs.clear();
        self.repairs.insert(RepairCode::ThinkBlock, 0..self.offset);
    }

    fn skip(&mut self, length: usize, code: RepairCode) {
        self.repairs.insert(code, self.offset..self.offset + length);
        self.offset += length;
    }

    fn scan_token(&mut self) -> Result<(), ParseError<'a>> {
        let rest = &self.text[self.offset..];
        match ReasoningTag::parse_prefix(rest) {
            Some(ReasoningTag::Open(_, close)) => {
                let eof_error = ParseError::new(ParseErrorKind::UnexpectedEof, self.text, self.text.len());
                self.end_piece();
                self.skip(
                    ReasoningTag::find_block_end(rest, close).ok_or(eof_error)?,
                    RepairCode::ThinkBlock,
                );
                (self.has_reasoning_ended, self.state.preamble_start) = (true, self.offset);
                return Ok(());
            }
            Some(ReasoningTag::Close(length)) if !self.has_reasoning_ended => {
                self.offset += length;
                self.discard_reasoning_prefix();
                return Ok(());
            }
            _ => {}
        }
        match rest.as_bytes()[0] {
            b' ' | b'\n' | b'\r' | b'\t' => self.offset += 1,
            b'`' | b'~' => self.skip_markup(measure_fence(rest), RepairCode::Fence)?,
            b'<' | b'[' if let length @ 1.. = measure_tag(rest) => {
                self.skip_markup(length, RepairCode::Tags)?
            }
            b'{' if skip_spaces(&rest[1..]).starts_with("\\\"") => self.read_escaped_object()?,
            b'{' | b'[' => self.read_container()?,
            b'}' if self.state.open_brace_count > 0 => {
                self.state.open_brace_count -= 1;
                self.offset += 1;
            }
            b'}' | b']' if self.state.is_after_value => self.skip(1, RepairCode::ExtraBrace),
            b',' if self.state.is_after_value && rest[1..].trim_start().is_empty() => {
                self.skip(1, RepairCode::ExtraComma)
            }
            b'}' => return Err(self.create_error(ParseErrorKind::ContentOutsideRoot)),
            // `{amount = 2}` is a malformed object, not a placeholder.
            b':' | b'=' if self.state.open_brace_count > 0 => {
                return Err(self.create_error(ParseErrorKind::ContentOutsideRoot));
            }
            _ if let length @ 1.. = measure_space(rest) => self.skip(length, RepairCode::Whitespace),
            _ if self.state.value.is_none()
                && !self.repairs.contains(RepairCode::Prose)
                && self.read_scalar()? => {}
            _ => self.skip_prose(rest)?,
        }
        Ok(())
    }

    /// Skips a fence or a tag. Fails if the text ends with one that must be followed by JSON.
    fn skip_markup(&mut self, length: usize, code: RepairCode) -> Result<(), ParseError<'a>> {
        let (markup, after) = self.text[self.offset..].split_at(length);
        self.skip(length, code);
        if opens_json_block(markup) && !self.state.is_after_value && after.trim_start().is_empty() {
            return Err(self.create_error(ParseErrorKind::UnexpectedEof));
        }
        Ok(())
    }

    /// Skips one word of prose. Fails if it is a JSON fragment outside the braces.
    fn skip_prose(&mut self, rest: &str) -> Result<(), ParseError<'a>> {
        let is_quote = |c: char| matches!(c, '"' | '\'' | '”');
        if std::mem::take(&mut self.state.is_after_value)
            && let Some(after_comma) = rest.strip_prefix(',').map(str::trim_start)
        {
            let after_name = after_comma.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            let is_item = matches!(self.state.value, Some(Value::Array(_)))
                && after_comma.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '[' | '-'));
            if after_comma.starts_with(is_quote)
                || after_comma.starts_with(['.', '…'])
                || after_name.starts_with([':', '='])
                || is_item
            {
                return Err(self.create_error(ParseErrorKind::ContentOutsideRoot));
            }
        }
        if let Some(value) = rest.strip_prefix(is_quote).and_then(|after| after.strip_prefix(':'))
            && !value.starts_with(['\n', '\r'])
        {
            return Err(self.create_error(ParseErrorKind::ContentOutsideRoot));
        }
        let word_length = rest.len() - rest.trim_start_matches(char::is_alphanumeric).len();
        self.skip(word_length.max(rest.ceil_char_boundary(1)), RepairCode::Prose);
        Ok(())
    }

    /// Accepts a scalar if it is the only content of the text.
    fn read_scalar(&mut self) -> Result<bool, ParseError<'a>> {
        // Outside a container, comment syntax is a heading or prose, and an object in it is not skipped.
        if self.text[self.offset..].starts_with(['#', '/']) {
            return Ok(false);
        }
        let value = match self.parser.parse_value_at(self.offset) {
            Ok(value) => value,
            Err(error) if error.kind == ParseErrorKind::ExpectedValue => return Ok(false),
            // An apostrophe may start a sentence; an unclosed double quote indicates truncation.
            Err(_) if !self.text[self.offset..].starts_with('"') => return Ok(false),
            Err(error) => return Err(error),
        };
        let rest =
            self.text[self.parser.reader.offset..].trim_matches(|c| is_space(c) || matches!(c, '`' | '~'));
        if measure_tag(rest) < rest.len() {
            return Ok(false);
        }
        self.accept_parsed_value(value).map(|()| true)
    }

    /// Accepts `{\"a\": 1}`: a JSON string without its outer quotes.
    fn read_escaped_object(&mut self) -> Result<(), ParseError<'a>> {
        let end = self.offset
            + self.text[self.offset..].rfind('}').ok_or(self.create_error(ParseErrorKind::UnexpectedEof))?
            + 1;
        let quoted = self.arena.alloc_str(&["\"", &self.text[self.offset..end], "\""].concat());
        let inner =
            Parser::new(quoted, self.arena, Limits::ARGUMENTS)?.parse_all().ok().and_then(|v| v.as_str());
        let limits = Limits { max_values: self.parser.reader.remaining_values, ..Limits::ARGUMENTS };
        let inner = inner.ok_or(self.create_error(ParseErrorKind::ExpectedKey))?;
        let mut parser = Parser::new(inner, self.arena, limits)?;
        let located = LocatedJson::new(parser.parse_all()?, &mut parser);
        self.parser.reader.has_unsafe_number |= located.has_unsafe_number;
        self.parser.reader.remaining_values = located.remaining_values;
        self.repairs.insert(RepairCode::DoubleEncoded, self.offset..end);
        self.accept_value(located, Some(inner), end)
    }

    fn read_container(&mut self) -> Result<(), ParseError<'a>> {
        let start = self.offset;
        let result = self
            .leading_result
            .take()
            .filter(|_| start == 0)
            .unwrap_or_else(|| self.parser.parse_value_at(start));
        let reader = &self.parser.reader;
        let (repairs, end) = (reader.repairs.codes, reader.offset);
        let (before, span) = (self.text[..start].trim_end_matches(is_inline_space), &self.text[start..end]);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r', ':', '`', '>']);
        let contains_object = span.contains('{');
        match result {
            Ok(value) => {
                let after = self.text[end..].trim_start_matches(|c| is_inline_space(c) || c == '.');
                let is_on_own_line =
                    starts_line && (after.is_empty() || after.starts_with(['\n', '\r', '`', '<']));
                let is_expected_array =
                    self.expected_root == ExpectedRoot::Array && !repairs.contains(RepairCode::UnquotedValue);
                // In a sentence, `{}` is prose, and does not conflict with a value elsewhere.
                let is_prose = span == "{}" && is_mentioned(self.get_preamble(), &self.text[end..]);
                if !is_prose && (contains_object || is_on_own_line || is_expected_array) {
                    return self.accept_parsed_value(value);
                }
                self.check_skipped_list(value.items(), start..end)?;
            }
            Err(error) => {
                let brace_count = span.bytes().take_while(|byte| *byte == b'{').count();
                let is_json = reader.is_committed || span[brace_count..].contains('{');
                let is_array = brace_count == 0
                    && (starts_line || self.expected_root == ExpectedRoot::Array)
                    && span.contains([',', '"']);
                let is_prose = matches!(
                    error.kind,
                    ParseErrorKind::ExpectedKey
                        | ParseErrorKind::ExpectedColon
                        | ParseErrorKind::ExpectedValue
                        | ParseErrorKind::ExpectedCommaOrBracket
                        | ParseErrorKind::AdjacentItems
                );
                if is_json || is_array || !is_prose {
                    return Err(self.refine_error(error));
                }
                self.state.open_brace_count += brace_count;
            }
        }
        self.state.is_after_value = false;
        self.skip(span.len().max(1), RepairCode::Prose);
        Ok(())
    }

    /// Fails if an array that is skipped as prose is an argument after the value, and not a footnote.
    fn check_skipped_list(&mut self, items: &[Value], range: Range<usize>) -> Result<(), ParseError<'a>> {
        let has_quotes = self.text[range.clone()].contains(['"', '\'', '“']);
        let is_list = has_quotes || items.len() > 1;
        let is_adjacent = is_separator(self.get_preamble()) && (is_list || self.get_preamble().contains(','));
        if self.state.value.is_some() && (has_quotes || is_adjacent) {
            return Err(self.create_error(ParseErrorKind::ContentOutsideRoot));
        }
        self.state.skipped_list = is_list.then_some(range);
        Ok(())
    }

    /// Replaces a generic syntax error with its most likely cause.
    fn refine_error(&self, error: ParseError<'a>) -> ParseError<'a> {
        let rest = &self.text[error.offset..];
        let is_at_end_marker = ["```", "~~~", "</", "<|"].iter().any(|end| rest.starts_with(end));
        let reader = &self.parser.reader;
        let is_unterminated = reader.get_open_string().is_some() && reader.string.has_inner_quotes();
        let kind = match error.kind {
            ParseErrorKind::InnerQuotes if has_special_token(reader.string.get_content()) => {
                ParseErrorKind::SpecialToken
            }
            ParseErrorKind::UnexpectedEof if is_unterminated && self.text.trim_end().ends_with('}') => {
                ParseErrorKind::InnerQuotes
            }
            ParseErrorKind::TooLong | ParseErrorKind::TooDeep | ParseErrorKind::TooManyValues => error.kind,
            _ if is_at_end_marker => ParseErrorKind::UnexpectedEof,
            kind => kind,
        };
        ParseError { kind, ..error }
    }

    fn accept_parsed_value(&mut self, value: Value<'a>) -> Result<(), ParseError<'a>> {
        self.repairs.merge(&self.parser.reader.repairs);
        let located = LocatedJson::new(value, &mut self.parser);
        self.accept_value(located, None, self.parser.reader.offset)
    }

    /// Records the value that spans from the current offset to `end`. Fails if the text already contained a
    /// different one.
    fn accept_value(
        &mut self,
        located: LocatedJson<'a>,
        unescaped_text: Option<&'a str>,
        end: usize,
    ) -> Result<(), ParseError<'a>> {
        let (value, preamble) = (located.value, self.get_preamble());
        if self.state.open_brace_count > 0 || ends_with_argument_name(preamble) {
            return Err(self.create_error(ParseErrorKind::ContentOutsideRoot));
        }
        if let Some(list) = self.state.skipped_list.take()
            && is_separator(&self.text[list.end..self.offset])
        {
            return Err(ParseError::new(ParseErrorKind::ContentOutsideRoot, self.text, list.start));
        }
        let tool_name = find_tool_name(preamble);
        if self.state.tool_name.zip(tool_name).is_some_and(|(previous, current)| previous != current) {
            return Err(self.create_error(ParseErrorKind::MultipleValues));
        }
        self.state.tool_name = self.state.tool_name.or(tool_name);
        let is_empty = |value: Value| matches!(value, Value::Object([]));
        match self.state.value {
            Some(previous) if !is_empty(previous) && !is_empty(value) && previous != value => {
                return Err(self.create_error(ParseErrorKind::MultipleValues));
            }
            Some(_) => self.repairs.insert(RepairCode::RepeatedObject, self.offset..end),
            None => {}
        }
        self.end_piece();
        let state = &mut self.state;
        if state.value.is_none_or(is_empty) {
            (state.value, state.value_start, state.unescaped_text) =
                (Some(value), self.offset, unescaped_text);
            (state.unquoted_words, state.preceding_piece_count) =
                (located.unquoted_words, state.pieces.len());
            state.is_presented = false;
        }
        state.is_presented |= state.value.is_some_and(is_empty) == is_empty(value)
            && !is_mentioned(preamble, &self.text[end..]);
        self.repairs.codes.merge(located.repairs);
        self.state.is_after_value = true;
        (self.offset, self.state.preamble_start) = (end, end);
        Ok(())
    }
}

/// Whether `text` has only whitespace and commas.
fn is_separator(text: &str) -> bool {
    text.trim_end_matches(|c| is_space(c) || c == ',').is_empty()
}
