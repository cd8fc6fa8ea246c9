//! Quote characters, and finding the end of a string that contains unescaped quotes.

use super::reader::ReadResult;
use super::unquoted::skip_spaces;
use super::{Container, ParseErrorKind, Reader};
use crate::text::split_trailing;

/// The token that Gemma models emit for a quote.
pub(super) const QUOTE_TOKEN: &str = "<|\"|>";

/// The maximum number of characters to scan for the end of a possible key.
const KEY_LOOKAHEAD: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Quote {
    #[default]
    Double,
    Single,
    CurlyDouble,
    CurlySingle,
    Token,
}

impl Quote {
    /// Returns the opening quote that `text` starts with.
    pub(super) fn parse_opening(text: &str) -> ReadResult<Option<Self>> {
        Ok(match text.chars().next() {
            Some('"') => Some(Self::Double),
            Some('\'') => Some(Self::Single),
            Some('“' | '”') => Some(Self::CurlyDouble),
            Some('‘') => Some(Self::CurlySingle),
            _ if text.starts_with(QUOTE_TOKEN) => Some(Self::Token),
            _ if QUOTE_TOKEN.starts_with(text) => return Err(ParseErrorKind::UnexpectedEof),
            _ => None,
        })
    }

    pub(super) fn get_opening_length(self) -> usize {
        self.get_closing_quotes()[0].len()
    }

    /// Returns the accepted closing quotes. The first has the same length as the opening quote.
    pub(super) fn get_closing_quotes(self) -> &'static [&'static str] {
        match self {
            Self::Double => &["\""],
            Self::Single => &["'"],
            Self::CurlyDouble => &["”", "“", "\""],
            Self::CurlySingle => &["’"],
            Self::Token => &[QUOTE_TOKEN],
        }
    }
}

impl Reader {
    /// Whether a quote followed by `after` ends the string. Returns `false` if the quote can only be content,
    /// and an error if it could also end this string or start another.
    pub(super) fn is_closing_quote(&mut self, after: &str) -> ReadResult<bool> {
        let Some(&frame) = self.frames.last() else { return Ok(true) };
        if self.string.is_key || self.string.quote == Quote::Token {
            return Ok(true);
        }
        let next = skip_spaces(after);
        let gap = &after[..after.len() - next.len()];
        if matches!(next, "" | "\\" | "/" | "//" | "/*" | "#") {
            return Err(ParseErrorKind::UnexpectedEof);
        }
        let string = &self.string;
        let segment = &string.get_content()[string.inner_quote_end.unwrap_or(0)..];
        let starts_with_quote = Quote::parse_opening(next)?.is_some();

        let is_unambiguous = if string.is_in_quotation {
            let next_item = next.strip_prefix([',', '，']).map(skip_spaces).map(Quote::parse_opening);
            is_quotation(segment)
                && !next.starts_with([':', '：'])
                && next_item.transpose()?.flatten().is_none()
        } else if next.starts_with([',', '，', '}', ']', ':', '：'])
            || (frame.is_parenthesized() && next.starts_with(')'))
            || gap.contains('\n')
            || starts_comment(gap, next)
            || (starts_with_quote && (frame.container == Container::Array || starts_with_key(next)?))
        {
            return if string.has_inner_quotes() && resembles_member(segment) {
                Err(ParseErrorKind::InnerQuotes)
            } else {
                Ok(true)
            };
        } else {
            true
        };
        if !is_unambiguous || (string.has_inner_quotes() && resembles_member(segment)) {
            return Err(ParseErrorKind::InnerQuotes);
        }
        self.string.is_in_quotation =
            !string.is_in_quotation && !is_unpaired_quote(string.quote, segment, after, frame.container);
        Ok(false)
    }
}

/// Whether a comment follows a quote. Without an adjacent space, the text may be a path or a color.
fn starts_comment(gap: &str, next: &str) -> bool {
    let markers: &[&str] = if gap.is_empty() { &["// ", "/* "] } else { &["//", "/*", "# "] };
    markers.iter().any(|marker| next.starts_with(marker))
}

/// Whether `text`, which starts with a quote, matches `"key":`.
fn starts_with_key(text: &str) -> ReadResult<bool> {
    let mut chars = text.chars().skip(1).take(KEY_LOOKAHEAD).peekable();
    if matches!(chars.peek(), Some(',' | '}' | ']' | '\n' | '\r')) {
        return Ok(false);
    }
    let is_closed = chars.any(|c| matches!(c, '"' | '\'' | '”'));
    match chars.find(|c| *c != ' ') {
        Some(next) => Ok(is_closed && next == ':'),
        None if text.chars().nth(KEY_LOOKAHEAD).is_none() => Err(ParseErrorKind::UnexpectedEof),
        None => Ok(false),
    }
}

/// Whether the text between two inner quotes is a quotation. In `"a" + "b"` and `"yes" or "no"` it is not: it
/// separates two strings.
fn is_quotation(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
        && !text.starts_with(|c: char| c.is_whitespace() || "+,;|&)=".contains(c))
        && !text.ends_with(|c: char| c.is_whitespace() || "+,(=[:".contains(c))
}

/// Whether the text after an inner quote starts like another member: `" size: 2`.
fn resembles_member(text: &str) -> bool {
    let name = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\''));
    let after = name.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '\''));
    let is_time = name.starts_with(|c: char| c.is_ascii_digit());
    after.trim_start().starts_with([':', '：']) && !after.starts_with("://") && !is_time
}

/// Whether an inner quote needs no matching quote: an apostrophe, an inch mark, or the end of `„Weiter"`.
fn is_unpaired_quote(quote: Quote, before: &str, after: &str, container: Container) -> bool {
    match quote {
        Quote::Single | Quote::CurlySingle => {
            before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic)
        }
        _ => {
            is_inch_mark(before, after, container)
                || matches!(before.chars().rfind(|c| matches!(c, '„' | '“' | '”')), Some('„' | '“'))
        }
    }
}

/// In an array, a quote after a number may instead end an item whose successor lacks its opening quote:
/// `["INV-101" INV-102"]`. There, only a size at the start of the item, followed by a noun, is accepted.
fn is_inch_mark(before: &str, after: &str, container: Container) -> bool {
    let (prefix, size) = split_trailing(before, |c| c.is_ascii_digit() || matches!(c, '.' | '/' | '\''));
    let noun = after.strip_prefix(' ').unwrap_or(after);
    (1..=3).contains(&size.bytes().rev().take_while(u8::is_ascii_digit).count())
        && (container == Container::Object || (prefix.is_empty() && noun.starts_with(char::is_lowercase)))
}
