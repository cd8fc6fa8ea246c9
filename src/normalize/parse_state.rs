//! The state of a value between parsing and validation, with the repairs applied to it.

use bumpalo::Bump;

use super::candidates::looks_like_json;
use crate::budget;
use crate::json::{
    ExpectedRoot, Limits, LocatedJson, ParseError, ParseErrorKind, Path, PathSegment, RepairCode, RepairSet,
    Surroundings, UnquotedWord, Value, locate_json,
};
use crate::schema::ValidationCache;

#[derive(Clone, Copy, Debug)]
pub struct Repair<'a> {
    pub path: Path<'a>,
    pub code: RepairCode,
}

pub struct ParseState<'a> {
    pub arena: &'a Bump,
    pub value: Value<'a>,
    /// Whether `value` differs from the result of `JSON.parse` on the text.
    pub is_changed: bool,
    /// Whether the numbers were already parsed as IEEE 754 doubles, so their digits may differ from the
    /// model's.
    pub is_rounded: bool,
    pub text_repairs: RepairSet,
    pub repairs: Vec<Repair<'a>>,
    /// The path from the located JSON to the arguments, through any envelopes.
    pub envelope_path: Path<'a>,
    pub surroundings: Option<Surroundings<'a>>,
    /// The unquoted words of the text and of any JSON parsed from its strings.
    pub unquoted_words: Vec<UnquotedWord<'a>>,
    pub validation_cache: ValidationCache<'a>,
    pub(super) has_unsafe_number: bool,
    /// Whether digit separators were removed from a number.
    pub(super) has_separated_number: bool,
    remaining_values: usize,
}

impl<'a> ParseState<'a> {
    #[inline]
    pub fn new(located: LocatedJson<'a>, arena: &'a Bump) -> Self {
        Self {
            arena,
            value: located.value,
            is_changed: !located.repairs.is_empty(),
            is_rounded: false,
            text_repairs: located.repairs,
            repairs: Vec::new(),
            envelope_path: Path::ROOT,
            surroundings: located.surroundings,
            unquoted_words: located.unquoted_words.to_vec(),
            has_separated_number: located.repairs.contains(RepairCode::DigitSeparator),
            validation_cache: ValidationCache::default(),
            has_unsafe_number: located.has_unsafe_number,
            remaining_values: located.remaining_values,
        }
    }

    /// Creates a state with a null value and no source text.
    pub fn empty(arena: &'a Bump) -> Self {
        Self::new(
            LocatedJson { remaining_values: Limits::ARGUMENTS.max_values, ..LocatedJson::default() },
            arena,
        )
    }

    pub fn replace_value(&mut self, value: Value<'a>) {
        (self.value, self.is_changed) = (value, true);
    }

    /// Replaces the value with one that was nested in it, and records the repair `code`.
    pub fn unwrap_value(&mut self, value: Value<'a>, code: RepairCode) {
        self.replace_value(value);
        self.text_repairs.insert(code);
    }

    /// Replaces the value with `arguments`, its child at `segment`.
    pub fn enter_envelope(&mut self, segment: PathSegment<'a>, arguments: Value<'a>) {
        self.envelope_path = self.envelope_path.join(segment, self.arena);
        self.unwrap_value(arguments, RepairCode::Envelope);
    }

    pub fn has_repair(&self, code: RepairCode) -> bool {
        self.repairs.iter().any(|repair| repair.code == code)
    }

    /// Parses the JSON in the string `text`, which is at `path`. It counts toward the limits of the whole
    /// input.
    pub fn parse_embedded_json(
        &mut self,
        text: &'a str,
        path: Path,
    ) -> Result<LocatedJson<'a>, ParseError<'a>> {
        let depth = Limits::ARGUMENTS.max_depth.saturating_sub(path.iter_reversed().count());
        if !budget::try_consume(text.len()) {
            return Err(ParseError::new(ParseErrorKind::TooManyValues, text, 0));
        }
        let located = locate_json(
            text,
            self.arena,
            ExpectedRoot::Any,
            Limits { max_depth: depth, max_values: self.remaining_values, ..Limits::ARGUMENTS },
        )?;
        // Text around the JSON is part of the string's content, so it must not be discarded.
        if [RepairCode::Prose, RepairCode::Tags, RepairCode::ThinkBlock, RepairCode::ExtraComma]
            .iter()
            .any(|code| located.repairs.contains(*code))
        {
            return Err(ParseError::new(ParseErrorKind::ContentOutsideRoot, text, 0));
        }
        self.has_unsafe_number |= located.has_unsafe_number;
        self.has_separated_number |= located.repairs.contains(RepairCode::DigitSeparator);
        self.unquoted_words.extend(located.unquoted_words);
        self.remaining_values = located.remaining_values;
        Ok(located)
    }

    /// Parses an object or array that the model wrote as the string `text`. Returns `None` if it has an unquoted
    /// value or a nonstandard number, since `[draft]` and `[+49]` may be plain text.
    pub fn parse_stringified_container(&mut self, text: &'a str, path: Path) -> Option<LocatedJson<'a>> {
        if !looks_like_json(text) {
            return None;
        }
        self.parse_embedded_json(text, path).ok().filter(|located| {
            located.value.is_container()
                && !located.repairs.contains(RepairCode::UnquotedValue)
                && !located.repairs.contains(RepairCode::NumberForm)
        })
    }

    /// Returns every repair, starting with the text repairs.
    pub fn get_all_repairs(&self) -> impl Iterator<Item = Repair<'a>> {
        self.text_repairs
            .iter()
            .map(|code| Repair { path: Path::ROOT, code })
            .chain(self.repairs.iter().copied())
    }
}
