//! Unquoted tokens: numbers, literals, unquoted keys and strings, and whitespace.

use bumpalo::Bump;

use super::number::find_number_end;
use super::quotes::Quote;
use super::reader::{ReadResult, State};
use super::{Container, Number, ParseErrorKind, Reader, RepairCode, Value};
use crate::text::split_leading;

/// Words for values that JSON cannot represent. They are not accepted as unquoted strings.
const RESERVED_WORDS: [&str; 6] = ["undefined", "nan", "infinity", "inf", "nil", "none"];

impl Reader {
    /// Fast path for a standard JSON number or literal that is followed by a delimiter.
    #[inline(always)]
    pub(super) fn read_standard_scalar<'a>(&mut self, text: &'a str) -> Option<Value<'a>> {
        let (bytes, start) = (text.as_bytes(), self.offset);
        let (value, end) = match bytes.get(start..)? {
            [b't', b'r', b'u', b'e', ..] => (Value::Bool(true), start + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Value::Bool(false), start + 5),
            [b'n', b'u', b'l', b'l', ..] => (Value::Null, start + 4),
            _ => {
                let end = find_number_end(bytes, start)?;
                let number = Number::new_unchecked(text.get(start..end)?);
                self.has_unsafe_number |= !number.is_js_safe();
                (Value::Number(number), end)
            }
        };
        matches!(bytes.get(end)?, b',' | b'}' | b']' | b' ' | b'\n').then(|| {
            self.offset = end;
            value
        })
    }

    #[cold]
    pub(super) fn read_nonstandard_scalar<'a>(
        &mut self,
        text: &'a str,
        arena: &'a Bump,
    ) -> ReadResult<Value<'a>> {
        let rest = &text[self.offset..];
        let word = &rest[..self.measure_word(rest)?];
        let (value, repair) = if let Some(number) = Number::parse(word) {
            (Value::Number(number), None)
        } else if let Some(value) = parse_literal(word) {
            (value, (!matches!(word, "true" | "false" | "null")).then_some(RepairCode::Literal))
        } else if let Some(number) = parse_lenient_number(word, arena) {
            (Value::Number(number), Some(RepairCode::NumberForm))
        } else if let Some(number) = parse_separated_number(word, arena) {
            (Value::Number(number), Some(RepairCode::DigitSeparator))
        } else if self.get_current_container().is_some()
            && is_unambiguous_string(word)
            && is_unquoted_string_end(&rest[word.len()..])?
        {
            (Value::String(word), Some(RepairCode::UnquotedValue))
        } else {
            return Err(ParseErrorKind::ExpectedValue);
        };
        self.has_unsafe_number |= matches!(value, Value::Number(number) if !number.is_js_safe());
        match repair {
            Some(code) => self.consume_repaired(word.len(), code),
            None => self.offset += word.len(),
        }
        Ok(value)
    }

    /// Returns the length of an unquoted value. In an object, a name may span several words: `New York`.
    fn measure_word(&self, rest: &str) -> ReadResult<usize> {
        let find_word_end = |start: usize| {
            let mut chars = rest[start..].char_indices().map(|(offset, c)| (start + offset, c));
            let end = chars.find(|&(offset, c)| match c {
                // A comment ends the word; the slashes of a URL do not.
                '/' => !rest[..offset].ends_with([':', '/']) && rest[offset + 1..].starts_with(['/', '*']),
                _ => !c.is_alphanumeric() && !"_-+.:@".contains(c),
            });
            match end {
                Some((offset, _)) => Ok(offset),
                None if self.get_current_container().is_none() => Ok(rest.len()),
                None => Err(ParseErrorKind::UnexpectedEof),
            }
        };
        let mut end = find_word_end(0)?;
        if self.get_current_container() == Some(Container::Object) && is_name(&rest[..end]) {
            while let Some(after) = rest[end..].strip_prefix(' ') {
                let next = find_word_end(rest.len() - after.len())?;
                if !is_name(&rest[end + 1..next]) {
                    break;
                }
                end = next;
            }
        }
        Ok(end)
    }

    /// Reads a key that has escapes, nonstandard quotes or no quotes.
    #[cold]
    pub(super) fn read_nonstandard_key<'a>(&mut self, text: &'a str, arena: &'a Bump) -> ReadResult<&'a str> {
        let start = self.offset;
        let rest = &text[start..];
        if let Some(quote) = Quote::parse_opening(rest)? {
            self.is_committed = true;
            self.begin_string(quote, true);
            // A partial key is never emitted, so it is parsed again from `start` when more text arrives.
            return self.read_string_remainder(text, arena).inspect_err(|_| self.offset = start);
        }
        let is_key_char = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '-');
        let key = &rest[..rest.find(|c| !is_key_char(c)).ok_or(ParseErrorKind::UnexpectedEof)?];
        let after = &rest[key.len()..];
        if key.starts_with(|c: char| !c.is_numeric() && c != '-') {
            self.consume_repaired(key.len() + usize::from(after.starts_with('"')), RepairCode::UnquotedKey);
        } else if self.is_numeric_key(key, after)? {
            self.consume_repaired(key.len(), RepairCode::NumericKey);
        } else {
            return Err(ParseErrorKind::ExpectedKey);
        }
        Ok(key)
    }

    /// Digits after a comma may instead continue the previous value: `48,000` or `9:00,10:30`.
    fn is_numeric_key(&self, digits: &str, after: &str) -> ReadResult<bool> {
        if !Number::parse(digits).is_some_and(Number::is_integer_literal) {
            return Ok(false);
        }
        let may_follow_value =
            self.state != State::FirstKey && !self.repairs.contains(RepairCode::NumericKey);
        match after.trim_start_matches(' ').as_bytes() {
            [] | [b':'] => Err(ParseErrorKind::UnexpectedEof),
            [b':', next, ..] => Ok(!(may_follow_value && next.is_ascii_digit())),
            _ => Ok(false),
        }
    }
}

/// Returns the length of the whitespace character or escape that `text` starts with, or 0.
pub(super) fn measure_space(text: &str) -> usize {
    match text.chars().next() {
        Some('\\') if text[1..].starts_with(['n', 'r', 't']) => 2,
        Some(c) if is_space(c) => c.len_utf8(),
        _ => 0,
    }
}

pub(super) fn skip_spaces(mut text: &str) -> &str {
    while let length @ 1.. = measure_space(text) {
        text = &text[length..];
    }
    text
}

/// Whether `c` is whitespace or a zero-width character.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// Whether `c` is whitespace other than a line break.
pub(super) fn is_inline_space(c: char) -> bool {
    is_space(c) && !matches!(c, '\n' | '\r')
}

/// Parses a boolean or null in JSON's or Python's spelling, or in uppercase.
pub fn parse_literal(word: &str) -> Option<Value<'static>> {
    match word {
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        "null" | "Null" | "NULL" | "None" => Some(Value::Null),
        _ => None,
    }
}

/// Parses `+5` and `.5`, which JavaScript and Python both accept.
fn parse_lenient_number<'a>(word: &str, arena: &'a Bump) -> Option<Number<'a>> {
    let (sign, digits) = match word.strip_prefix('+') {
        // A long run of digits after a plus is a telephone number.
        Some(digits) if digits.len() > 6 || digits.starts_with('-') => return None,
        Some(digits) => ("", digits),
        None => word.split_at(usize::from(word.starts_with('-'))),
    };
    let zero = if digits.starts_with('.') { "0" } else { "" };
    Number::parse(arena.alloc_str(&[sign, zero, digits].concat()))
}

/// Parses `250_000`. Only groups of three digits are accepted, since `2030_01_31` is not a quantity.
fn parse_separated_number<'a>(word: &str, arena: &'a Bump) -> Option<Number<'a>> {
    let (integer, fraction) = split_leading(word.trim_start_matches('-'), |c| c.is_ascii_digit() || c == '_');
    let (first_group, other_groups) = integer.split_once('_')?;
    let is_grouped = (1..=3).contains(&first_group.len())
        && other_groups.split('_').all(|group| group.len() == 3)
        && !fraction.contains('_');
    is_grouped.then(|| Number::parse(arena.alloc_str(&word.replace('_', ""))))?
}

/// Whether an unquoted string ends at the start of `after`. `src/*.rs` and `Issue # 5` contain no comment.
fn is_unquoted_string_end(after: &str) -> ReadResult<bool> {
    let next = after.trim_start_matches(' ').chars().next().ok_or(ParseErrorKind::UnexpectedEof)?;
    Ok(next != '#' && !after.starts_with('/'))
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word.chars().all(char::is_alphanumeric)
        && parse_literal(word).is_none()
}

/// Whether `word` can only be a string: not a number, an expression, a literal or a prefix of one.
fn is_unambiguous_string(word: &str) -> bool {
    let shape: String = word.chars().take(10).map(|c| if c.is_ascii_digit() { '9' } else { c }).collect();
    if word.starts_with(char::is_alphabetic) {
        let lowercase = word.to_lowercase();
        let is_truncated_literal =
            ["true", "false", "null"].iter().any(|literal| literal.starts_with(&lowercase));
        let has_key = word.contains(':') && !word.contains("://");
        return !RESERVED_WORDS.contains(&lowercase.as_str())
            && !is_truncated_literal
            && !has_key
            && !word.contains("..");
    }
    let is_uuid = word.len() == 36 && word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_dotted = word.split('.').count() > 2 && word.split('.').all(|part| part.parse::<u32>().is_ok());
    shape == "9999-99-99" || matches!(shape.as_str(), "99:99" | "99:99:99") || is_uuid || is_dotted
}
