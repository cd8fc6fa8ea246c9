//! Missing and nonstandard commas, colons and braces.

use super::quotes::Quote;
use super::reader::{Brackets, Frame, ReadResult, State};
use super::{Container, ParseErrorKind, Reader, RepairCode};
use crate::text::{find_last_character, is_word_character, split_leading};

impl Reader {
    /// Accepts a full-width colon, or a missing one between a quoted name and an unmistakable value.
    #[cold]
    pub(super) fn read_nonstandard_colon(&mut self, text: &str) -> ReadResult<()> {
        if self.consume_full_width_punctuation(text, '：') {
            return Ok(());
        }
        if !self.may_omit_colon {
            return Err(ParseErrorKind::ExpectedColon);
        }
        let rest = &text[self.offset..];
        let starts_value = match split_leading(rest, is_word_character) {
            (_, "") => return Err(ParseErrorKind::UnexpectedEof),
            ("", _) => rest.starts_with(['{', '[']) || Quote::parse_opening(rest)?.is_some(),
            (word, _) => matches!(word, "true" | "false" | "null") || word.as_bytes()[0].is_ascii_digit(),
        };
        if !starts_value {
            return Err(ParseErrorKind::ExpectedColon);
        }
        self.record_repair_at_next_character(text, RepairCode::MissingColon);
        Ok(())
    }

    /// Accepts the first comma of a tuple, or a full-width or missing comma if what follows can only be the
    /// next member or item.
    #[cold]
    pub(super) fn read_nonstandard_separator(&mut self, text: &str, frame: Frame) -> ReadResult<()> {
        let (before, rest) = text.split_at(self.offset);
        if frame.is_parenthesized() {
            // `(5)` is not a tuple, and Python joins adjacent strings in parentheses.
            let (Some(frame), true) = (self.frames.last_mut(), rest.starts_with(',')) else {
                return Err(ParseErrorKind::ExpectedCommaOrBracket);
            };
            frame.brackets = Brackets::Tuple;
            self.offset += 1;
            return Ok(());
        }
        if self.consume_full_width_punctuation(text, '，') {
            return Ok(());
        }
        let gap = &before[before.trim_end().len()..];
        let starts_with_quote = Quote::parse_opening(rest)?.is_some();
        let starts_with = |predicate: fn(char) -> bool| rest.starts_with(predicate);
        match frame.container {
            Container::Object
                if starts_with_quote || (gap.contains('\n') && starts_with(char::is_alphabetic)) => {}
            Container::Object => return Err(ParseErrorKind::ExpectedCommaOrBrace),
            Container::Array if starts_with(|c| c == '{') => {}
            Container::Array
                if starts_with(|c| c == '[') && !gap.is_empty() && before.trim_end().ends_with(']') => {}
            Container::Array
                if starts_with_quote || starts_with(|c| c == '[' || c.is_ascii_alphanumeric()) =>
            {
                if !gap.contains('\n') {
                    return Err(ParseErrorKind::AdjacentItems);
                }
            }
            Container::Array => return Err(ParseErrorKind::ExpectedCommaOrBracket),
        }
        self.record_repair_at_next_character(text, RepairCode::MissingComma);
        Ok(())
    }

    fn consume_full_width_punctuation(&mut self, text: &str, punctuation: char) -> bool {
        let is_match = text[self.offset..].starts_with(punctuation);
        if is_match {
            self.consume_repaired(punctuation.len_utf8(), RepairCode::Punctuation);
        }
        is_match
    }

    #[cold]
    pub(super) fn read_double_brace(&mut self) -> ReadResult<()> {
        match self.frames.last_mut() {
            Some(frame) if self.state == State::FirstKey && frame.brackets == Brackets::Standard => {
                frame.brackets = Brackets::DoubleBraces
            }
            _ => return Err(ParseErrorKind::ExpectedKey),
        }
        self.consume_repaired(1, RepairCode::ExtraBrace);
        Ok(())
    }

    /// Returns the offset after the bracket that closes a container with nonstandard `brackets`.
    #[cold]
    pub(super) fn find_nonstandard_container_end(&self, text: &str, brackets: Brackets) -> ReadResult<usize> {
        let (rest, closing_byte, error) = match brackets {
            Brackets::DoubleBraces => {
                (text[self.offset + 1..].trim_start(), b'}', ParseErrorKind::ExpectedCommaOrBrace)
            }
            _ => (&text[self.offset..], b')', ParseErrorKind::ExpectedCommaOrBracket),
        };
        match rest.bytes().next() {
            Some(byte) if byte == closing_byte => Ok(text.len() - rest.len() + 1),
            Some(_) => Err(error),
            None => Err(ParseErrorKind::UnexpectedEof),
        }
    }

    #[cold]
    pub(super) fn record_trailing_comma(&mut self, text: &str) {
        self.repairs.insert(RepairCode::TrailingComma, find_last_character(&text[..self.offset]));
    }
}
