//! Comments and nonstandard whitespace between tokens. A comment is skipped only if no content is lost with it.

use super::reader::{ReadResult, State};
use super::unquoted::{measure_space, skip_spaces};
use super::{Container, Number, ParseErrorKind, Reader, RepairCode};
use crate::text::{is_compound_identifier, is_word_character, split_trailing};

/// Phrases that mark a comment, at any position, as a replacement for omitted content.
const ELISION_MARKERS: [&str; 7] =
    ["...", "…", "brevity", "and so on", "more items", "other items", "remaining items"];

impl Reader {
    /// Skips one comment or nonstandard whitespace character. Returns whether it skipped anything.
    #[cold]
    pub(super) fn skip_trivia(&mut self, text: &str) -> ReadResult<bool> {
        let rest = &text[self.offset..];
        let (length, code) = match rest.as_bytes() {
            [b'/' | b'\\' | b'#'] => return Err(ParseErrorKind::UnexpectedEof),
            // `#ff0000, "size": 2` is a value followed by more members, not a comment.
            [b'#', next, ..] if !matches!(next, b' ' | b'#' | b'\t') => return Ok(false),
            [b'/', b'/', ..] | [b'#', ..] => {
                (rest.find(['\n', '\r']).ok_or(ParseErrorKind::UnexpectedEof)?, RepairCode::Comment)
            }
            [b'/', b'*', ..] => {
                (rest[2..].find("*/").ok_or(ParseErrorKind::UnexpectedEof)? + 4, RepairCode::Comment)
            }
            _ => (measure_space(rest), RepairCode::Whitespace),
        };
        if length == 0 {
            return Ok(false);
        }
        if code == RepairCode::Comment {
            self.check_comment_position(&text[..self.offset], &rest[..length], &rest[length..])?;
            check_comment_text(rest[..length].trim_end_matches("*/").trim_end())?;
        }
        self.consume_repaired(length, code);
        Ok(true)
    }

    /// A comment at the end of a container stands for omitted content, unless it annotates the value on its
    /// line: the last member of an object, or an item that is not the first to have a comment. Between
    /// items, so does one that starts with a count, or that is the array's first: `[1, /* etc. */ 9]`.
    fn check_comment_position(&mut self, before: &str, comment: &str, after: &str) -> ReadResult<()> {
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        let is_last = match skip_spaces(after) {
            "" | "\\" => return Err(ParseErrorKind::UnexpectedEof),
            next => next.starts_with(['}', ']', ')']),
        };
        let had_comment = std::mem::replace(&mut frame.has_comment, true);
        let starts_line = split_trailing(before, char::is_whitespace).1.contains('\n');
        let body = get_comment_body(comment);
        let is_detached = starts_line || comment.starts_with("/*");
        let replaces_items = frame.container == Container::Array
            && is_detached
            && ((matches!(self.state, State::Item) && !had_comment)
                || body.trim_start_matches(['+', ' ']).starts_with(|c: char| c.is_ascii_digit()));
        let has_content = match frame.container {
            Container::Object => is_member(body, is_detached),
            _ => is_item_list(body, is_detached),
        };
        let is_annotation = !starts_line
            && match self.state {
                State::Separator => had_comment || frame.container == Container::Object,
                State::Key | State::Item => had_comment,
                _ => false,
            };
        if replaces_items || (is_last && !is_annotation) {
            Err(ParseErrorKind::Elision)
        } else if has_content {
            Err(ParseErrorKind::ContentInComment)
        } else {
            Ok(())
        }
    }
}

fn get_comment_body(comment: &str) -> &str {
    comment.trim_matches(|c: char| c.is_whitespace() || "/*#,".contains(c))
}

/// Whether `text` is a number, a boolean, or is enclosed in quotes or brackets.
fn is_literal(text: &str) -> bool {
    matches!(text, "true" | "false" | "True" | "False")
        || Number::parse(text).is_some()
        || matches!(
            text.as_bytes(),
            [b'"', .., b'"'] | [b'\'', .., b'\''] | [b'[', .., b']'] | [b'{', .., b'}']
        )
}

/// Whether a comment's `body` assigns a literal or one word to a name. A line comment after a member, which is not
/// `is_detached`, may describe that member with a lowercase word: `unit: cents`.
fn is_member(body: &str, is_detached: bool) -> bool {
    body.split_once([':', '=']).is_some_and(|(key, value)| {
        let value = value.trim();
        let is_word = !value.is_empty() && value.chars().all(is_word_character);
        key.starts_with(char::is_lowercase)
            && key.trim_end().chars().all(is_word_character)
            && (is_literal(value) || (is_word && (is_detached || !value.starts_with(char::is_lowercase))))
    })
}

/// Whether a comment's `body` is written like items: `"b"` or `b, c`. A line comment after an item, which is not
/// `is_detached`, may describe that item with single words or one literal.
fn is_item_list(body: &str, is_detached: bool) -> bool {
    let is_word = |part: &str| !part.contains(char::is_whitespace);
    let mut parts = body.split(',').map(str::trim);
    (is_detached && is_literal(body))
        || (body.contains(',') && parts.all(|part| is_literal(part) || (is_detached && is_word(part))))
}

fn check_comment_text(comment: &str) -> ReadResult<()> {
    let without_comma = comment.trim_end_matches(',');
    // In `"Pipe 2" # 40 steel",` the string ends inside the apparent comment.
    let ends_string = |quote| without_comma.ends_with(quote) && comment.matches(quote).count() % 2 == 1;
    let ends_with_item = comment.ends_with(',')
        && without_comma.ends_with(|c: char| c.is_ascii_digit() || matches!(c, '"' | '\'' | '}' | ']'));
    let has_key = comment.split(':').rev().skip(1).any(|before_colon| {
        before_colon.trim_end().ends_with(['"', '\''])
            || is_compound_identifier(split_trailing(before_colon, is_word_character).1)
    });
    let lowercase = comment.to_ascii_lowercase();
    if ends_string('"') || ends_string('\'') {
        Err(ParseErrorKind::InnerQuotes)
    } else if has_key || ends_with_item {
        Err(ParseErrorKind::ContentInComment)
    } else if ELISION_MARKERS.iter().any(|marker| lowercase.contains(marker)) {
        Err(ParseErrorKind::Elision)
    } else {
        Ok(())
    }
}
