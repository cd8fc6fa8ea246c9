//! Gemma's arguments: `{zip:<|"|>10115<|"|>,boxes:3}`. Strings have no escapes, so a backslash is literal.

use super::TextCallError;
use super::parser::{CallParser, ParseResult};
use crate::json::{Limits, write_string};

impl<'a> CallParser<'a, '_> {
    /// Rewrites the strings and keys of the object at the cursor as JSON. Everything else is copied, for the tool's
    /// argument parser to accept or reject.
    pub(super) fn parse_token_quoted_object(&mut self, quote: &str) -> ParseResult<&'a str> {
        let mut json = String::new();
        let mut open_brackets = Vec::new();
        loop {
            let start = self.cursor.offset;
            if self.cursor.consume_literal(quote) {
                let (content, _) =
                    self.cursor.get_remainder().split_once(quote).ok_or(TextCallError::Truncated)?;
                self.cursor.offset += content.len() + quote.len();
                self.expect_end_of_string()?;
                write_string(&mut json, content);
                continue;
            }
            let byte = match self.cursor.get_remainder().as_bytes() {
                [] | [b'<', ..] => return Err(self.get_syntax_error()),
                [b'"' | b'\'', ..] => {
                    json.push_str(self.parse_json_value()?.source);
                    self.expect_end_of_string()?;
                    continue;
                }
                [byte, ..] => *byte,
            };
            self.cursor.skip_character();
            json.push_str(&self.cursor.text[start..self.cursor.offset]);
            match byte {
                b'{' | b'[' if open_brackets.len() == Limits::ARGUMENTS.max_depth => {
                    return Err(TextCallError::Limit);
                }
                b'{' | b'[' => open_brackets.push(byte),
                b'}' | b']' => drop(open_brackets.pop()),
                _ => {}
            }
            match (open_brackets.last(), byte) {
                (None, _) => return Ok(self.arena.alloc_str(&json)),
                (Some(b'{'), b'{' | b',') => self.copy_unquoted_key(&mut json),
                _ => {}
            }
        }
    }

    /// Otherwise the lenient reader could join this string to the text after it.
    fn expect_end_of_string(&mut self) -> ParseResult {
        self.cursor.skip_whitespace();
        let is_delimited = self.cursor.get_remainder().starts_with([',', ':', '}', ']']);
        if is_delimited { Ok(()) } else { Err(self.get_syntax_error()) }
    }

    fn copy_unquoted_key(&mut self, json: &mut String) {
        let remainder = self.cursor.get_remainder();
        if let Some(length) = remainder.find([':', ',', '{', '}', '[', ']', '<', '"', '\'', '\n'])
            && remainder[length..].starts_with(':')
        {
            write_string(json, remainder[..length].trim());
            self.cursor.offset += length;
        }
    }
}
