//! Matches the patterns of the format table against text.
//!
//! | Pattern | Matches |
//! |---|---|
//! | A space | Any whitespace, or none |
//! | A vertical bar | One or two ASCII or fullwidth bars: servers differ in how they decode DeepSeek's tokens |
//! | `(...)` | Its content if present. Groups do not nest, and there is no backtracking |
//! | `$name`, `$type`, `$id` | An identifier |
//! | `$key` | A parameter name, which ends at a quote or an angle bracket |

use crate::json::is_space;

#[derive(Clone, Copy, Default)]
pub struct Captures<'a> {
    /// The text of `$name` or `$key`.
    pub name: &'a str,
    pub type_label: &'a str,
}

pub struct Cursor<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// Whether a match ran into the end of `text`, so that more text could have changed its result.
    pub has_reached_end: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, has_reached_end: false }
    }

    pub fn get_remainder(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    pub fn skip_character(&mut self) {
        self.offset += self.get_remainder().ceil_char_boundary(1);
    }

    pub fn skip_whitespace(&mut self) {
        self.consume_while(is_space);
    }

    /// Consumes `literal`, ignoring ASCII case. Returns whether it was present.
    pub fn consume_literal(&mut self, literal: &str) -> bool {
        let remainder = &self.text.as_bytes()[self.offset..];
        let matched_length = remainder
            .iter()
            .zip(literal.bytes())
            .take_while(|(left, right)| left.eq_ignore_ascii_case(right))
            .count();
        if matched_length < literal.len() {
            self.has_reached_end |= matched_length == remainder.len();
            return false;
        }
        self.offset += matched_length;
        true
    }

    /// Consumes text that matches `pattern`. Without a match, the offset does not change.
    pub fn consume(&mut self, pattern: &str) -> Option<Captures<'a>> {
        let (start, mut captures) = (self.offset, Captures::default());
        let is_match = self.match_pattern(pattern.as_bytes(), &mut captures);
        if !is_match {
            self.offset = start;
        }
        is_match.then_some(captures)
    }

    /// Runs `matcher`, and then restores the offset.
    pub fn look_ahead<T>(&mut self, matcher: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.offset;
        let result = matcher(self);
        self.offset = start;
        result
    }

    #[inline]
    pub fn is_before(&mut self, pattern: &str) -> bool {
        // The scanner tries every pattern at every tag, and most of them differ from it in the second byte.
        if let ([b'<', expected @ (b'a'..=b'z' | b'/' | b'|'), ..], [_, actual, ..]) =
            (pattern.as_bytes(), &self.text.as_bytes()[self.offset..])
            && actual != expected
            && actual.is_ascii()
        {
            return false;
        }
        self.look_ahead(|cursor| cursor.consume(pattern).is_some())
    }

    fn match_pattern(&mut self, mut pattern: &[u8], captures: &mut Captures<'a>) -> bool {
        while let [first, remainder @ ..] = pattern {
            pattern = remainder;
            match first {
                b' ' => self.skip_whitespace(),
                b'|' => {
                    if !self.consume_bar() {
                        self.has_reached_end |= self.is_at_end();
                        return false;
                    }
                    self.consume_bar();
                }
                b'(' => {
                    let length = pattern.iter().take_while(|byte| **byte != b')').count();
                    let start = self.offset;
                    if !self.match_pattern(&pattern[..length], captures) {
                        self.offset = start;
                    }
                    pattern = &pattern[length + 1..];
                }
                b'$' => {
                    let placeholder;
                    (placeholder, pattern) =
                        pattern.split_at(pattern.iter().take_while(|byte| byte.is_ascii_lowercase()).count());
                    if !self.match_placeholder(placeholder, captures) {
                        return false;
                    }
                }
                _ => match self.text.as_bytes().get(self.offset) {
                    Some(byte) if byte == first => self.offset += 1,
                    byte => {
                        self.has_reached_end |= byte.is_none();
                        return false;
                    }
                },
            }
        }
        true
    }

    fn match_placeholder(&mut self, placeholder: &[u8], captures: &mut Captures<'a>) -> bool {
        let captured = match placeholder {
            // A slash starts an end tag, and an ampersand may start an entity.
            b"key" if self.get_remainder().starts_with('/') => "",
            b"key" => self.consume_while(|c| !matches!(c, '<' | '>' | '"' | '&' | '\n')),
            _ => self.consume_while(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.')),
        };
        match placeholder {
            b"name" | b"key" => captures.name = captured,
            b"type" => captures.type_label = captured,
            _ => {}
        }
        !captured.is_empty()
    }

    #[inline]
    fn consume_bar(&mut self) -> bool {
        let length = match self.text.as_bytes()[self.offset..] {
            [b'|', ..] => 1,
            // U+FF5C
            [0xEF, 0xBD, 0x9C, ..] => 3,
            _ => 0,
        };
        self.offset += length;
        length > 0
    }

    fn consume_while(&mut self, predicate: fn(char) -> bool) -> &'a str {
        let remainder = self.get_remainder();
        let length = remainder.find(|c| !predicate(c)).unwrap_or(remainder.len());
        self.offset += length;
        self.has_reached_end |= self.is_at_end();
        &remainder[..length]
    }
}
