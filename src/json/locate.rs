//! Locates the single JSON value in a model's text, in one pass.

use std::ops::Range;

use bumpalo::Bump;

use super::builder::Parser;
use super::locator::Locator;
use super::repair::RepairLog;
use super::{Limits, ParseError, RepairCode, RepairSet, Surroundings, UnquotedWord, Value};

/// The expected type of the root. It determines whether `[2]` in a sentence is an array or a footnote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedRoot {
    Array,
    Any,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LocatedJson<'a> {
    pub value: Value<'a>,
    /// Empty if the text is standard JSON.
    pub repairs: RepairSet,
    /// The value may contain a number that JavaScript cannot represent.
    pub has_unsafe_number: bool,
    /// The tool name in the surrounding markup.
    pub tool_name: Option<&'a str>,
    /// `None` if the text is only the value.
    pub surroundings: Option<Surroundings<'a>>,
    pub unquoted_words: &'a [UnquotedWord<'a>],
    /// How many more values the limit allows.
    pub remaining_values: usize,
}

impl<'a> LocatedJson<'a> {
    /// Creates the result for the `value` that `parser` has just read.
    #[inline]
    pub(super) fn new(value: Value<'a>, parser: &mut Parser<'a>) -> Self {
        Self {
            value,
            repairs: parser.reader.repairs.codes,
            has_unsafe_number: parser.reader.has_unsafe_number,
            tool_name: None,
            surroundings: None,
            unquoted_words: parser.take_unquoted_words(),
            remaining_values: parser.reader.remaining_values,
        }
    }
}

#[inline]
pub fn locate_json<'a>(
    text: &'a str,
    arena: &'a Bump,
    expected_root: ExpectedRoot,
    limits: Limits,
) -> Result<LocatedJson<'a>, ParseError<'a>> {
    let mut parser = Parser::new(text, arena, limits)?;
    let leading_result = text.starts_with('{').then(|| parser.parse_value_at(0));
    if let Some(Ok(value)) = leading_result
        && parser.reader.offset == text.len()
    {
        return Ok(LocatedJson::new(value, &mut parser));
    }
    Locator::new(text, arena, expected_root, parser, leading_result).scan_text()
}

/// Where [`locate_json`] finds its value or its error.
#[derive(Default)]
pub(super) struct Trace<'a> {
    pub error: Option<ParseError<'a>>,
    pub value_start: usize,
    /// The copy that was parsed, if the value is an escaped object.
    pub unescaped_text: Option<&'a str>,
    pub repair_ranges: Vec<(RepairCode, Range<usize>)>,
}

pub(super) fn trace_json<'a>(
    text: &'a str,
    arena: &'a Bump,
    expected_root: ExpectedRoot,
    limits: Limits,
) -> Trace<'a> {
    let mut locator = match Parser::new(text, arena, limits) {
        Ok(parser) => Locator::new(text, arena, expected_root, parser, None),
        Err(error) => return Trace { error: Some(error), ..Trace::default() },
    };
    (locator.repairs, locator.parser.reader.repairs) = (RepairLog::new(true), RepairLog::new(true));
    let error = locator.scan_text().err();
    let (value_start, unescaped_text) = match error {
        Some(error) => (locator.offset, Some(error.text).filter(|source| !std::ptr::eq(*source, text))),
        None => (locator.state.value_start, locator.state.unescaped_text),
    };
    Trace { error, value_start, unescaped_text, repair_ranges: locator.repairs.ranges.unwrap_or_default() }
}
