//! Parse errors.

use std::ops::Range;

use crate::text::{find_last_character, is_word_character, split_leading};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseErrorKind {
    /// The text ended inside a value. A stream can resume with more input.
    UnexpectedEof,
    NoJson,
    ExpectedValue,
    ExpectedKey,
    ExpectedColon,
    ExpectedCommaOrBrace,
    ExpectedCommaOrBracket,
    /// A comment replaces omitted content.
    Elision,
    /// A comment contains a member or an item.
    ContentInComment,
    LoneSurrogate,
    /// An unterminated string contains a special token of the chat template.
    SpecialToken,
    /// Part of the JSON is outside its braces.
    ContentOutsideRoot,
    /// The JSON is part of a sentence, or is commented out.
    Mentioned,
    /// The JSON is under a label or inside a tag that is not known to introduce arguments.
    UnknownLabel,
    /// The text after the JSON may correct or retract it.
    Correction,
    /// The text needs a repair, but repairs are disabled.
    NonstandardJson,
    MultipleValues,
    DuplicateKey,
    InnerQuotes,
    MixedEscapes,
    /// Two items separated only by a space may be one value: `12 500`.
    AdjacentItems,
    TooLong,
    TooDeep,
    TooManyValues,
}

#[derive(Clone, Copy, Debug)]
pub struct ParseError<'a> {
    pub kind: ParseErrorKind,
    /// The source text, which the byte offset refers to.
    pub text: &'a str,
    pub offset: usize,
    /// The key of a [`ParseErrorKind::DuplicateKey`].
    pub key: &'a str,
}

impl<'a> ParseError<'a> {
    pub fn new(kind: ParseErrorKind, text: &'a str, offset: usize) -> Self {
        Self { kind, text, offset: text.floor_char_boundary(offset), key: "" }
    }

    /// Returns the byte range of the text that caused the error.
    pub(super) fn get_token_range(&self) -> Range<usize> {
        match self.kind {
            ParseErrorKind::UnexpectedEof => find_last_character(self.text),
            ParseErrorKind::NoJson | ParseErrorKind::TooLong => 0..self.text.len(),
            _ => {
                let word = split_leading(&self.text[self.offset..], is_word_character).0;
                self.offset..self.text.ceil_char_boundary(self.offset + word.len().max(1))
            }
        }
    }

    /// Returns the one-based line and column. The column counts characters.
    pub fn get_line_and_column(&self) -> (usize, usize) {
        let before = &self.text[..self.offset];
        let line_start = before.rfind('\n').map_or(0, |index| index + 1);
        (before.bytes().filter(|byte| *byte == b'\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}
