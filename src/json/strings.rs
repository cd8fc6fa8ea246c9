//! Strings and their escapes.

use bumpalo::Bump;
use wide::u8x16;

use super::quotes::{QUOTE_TOKEN, Quote};
use super::reader::ReadResult;
use super::{ParseErrorKind, Reader, RepairCode};

/// A string that is being read.
#[derive(Debug, Default)]
pub(super) struct OpenString {
    content: String,
    pub(super) quote: Quote,
    pub(super) is_key: bool,
    has_valid_escape: bool,
    has_invalid_escape: bool,
    /// The offset in `content` after the last unescaped quote.
    pub(super) inner_quote_end: Option<usize>,
    /// The last unescaped quote opened a quotation, so the next quote is also content.
    pub(super) is_in_quotation: bool,
}

impl OpenString {
    pub(super) fn get_content(&self) -> &str {
        &self.content
    }

    pub(super) fn estimate_bytes(&self) -> usize {
        self.content.capacity()
    }

    /// Copies text and two-character escapes from `offset`, one block at a time. Returns the offset of the
    /// first other token, or where less than a block remains. Source code has an escape every few words, and
    /// a variable-length copy per run would dominate the cost of the call.
    fn copy_blocks(&mut self, text: &str, mut offset: usize, delimiters: [u8; 2]) -> usize {
        let bytes = text.as_bytes();
        // SAFETY: only ASCII and slices of `text` are appended, and a split character is removed at the end.
        let content = unsafe { self.content.as_mut_vec() };
        while let Some(block) = bytes.get(offset..).and_then(<[u8]>::first_chunk) {
            if content.capacity() - content.len() < BLOCK_SIZE {
                content.reserve(16 * BLOCK_SIZE);
            }
            let (end, mut length) = (content.len(), count_plain_bytes(*block, delimiters));
            // SAFETY: at least `BLOCK_SIZE` bytes of spare capacity were reserved above.
            unsafe { content.as_mut_ptr().add(end).cast::<[u8; BLOCK_SIZE]>().write(*block) };
            let mut is_done = false;
            if length == BLOCK_SIZE {
                offset += BLOCK_SIZE;
            } else if let Some(&[b'\\', escaped]) = bytes.get(offset + length..).and_then(<[u8]>::first_chunk)
                && let decoded @ 1.. = SHORT_ESCAPES[usize::from(escaped)]
            {
                // SAFETY: `length < BLOCK_SIZE`, so the byte is inside the block.
                unsafe { content.as_mut_ptr().add(end + length).write(decoded) };
                (offset, length, self.has_valid_escape) = (offset + length + 2, length + 1, true);
            } else {
                (offset, is_done) = (offset + length, true);
            }
            // SAFETY: `length <= BLOCK_SIZE`, and the entire block was initialized.
            unsafe { content.set_len(end + length) };
            if is_done {
                break;
            }
        }
        let boundary = text.floor_char_boundary(offset);
        content.truncate(content.len() - (offset - boundary));
        boundary
    }

    pub(super) fn has_inner_quotes(&self) -> bool {
        self.inner_quote_end.is_some()
    }
}

const BLOCK_SIZE: usize = 16;

/// Counts the bytes of `block` before the first backslash, control character or delimiter.
#[inline(always)]
fn count_plain_bytes(block: [u8; BLOCK_SIZE], delimiters: [u8; 2]) -> usize {
    let block = u8x16::from_array(block);
    let match_byte = |byte: u8| block.simd_eq(u8x16::splat(byte));
    let hits = (match_byte(delimiters[0])
        | match_byte(delimiters[1])
        | match_byte(b'\\')
        | block.simd_lt(u8x16::splat(b' ')))
    .to_bitmask();
    (hits | 1 << BLOCK_SIZE).trailing_zeros() as usize
}

/// Maps the character after a backslash to the decoded byte, or to 0 if it is not a two-character escape.
const SHORT_ESCAPES: [u8; 256] = {
    let (escaped, decoded) = (b"\"\\/nrtbf", b"\"\\/\n\r\t\x08\x0c");
    let (mut table, mut index) = ([0; 256], 0);
    while index < escaped.len() {
        table[escaped[index] as usize] = decoded[index];
        index += 1;
    }
    table
};

/// Returns the offset of the first backslash, control character or delimiter, or `bytes.len()`.
#[inline(always)]
pub(super) fn find_special_byte(bytes: &[u8], mut offset: usize, delimiters: [u8; 2]) -> usize {
    while let Some(block) = bytes.get(offset..).and_then(<[u8]>::first_chunk) {
        match count_plain_bytes(*block, delimiters) {
            BLOCK_SIZE => offset += BLOCK_SIZE,
            length => return offset + length,
        }
    }
    while bytes
        .get(offset)
        .is_some_and(|&byte| byte != delimiters[0] && byte != delimiters[1] && byte != b'\\' && byte >= b' ')
    {
        offset += 1;
    }
    offset
}

impl Reader {
    /// Fast path for a double-quoted string that has no escapes and is directly followed by punctuation.
    #[inline(always)]
    pub(super) fn read_plain_string<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let start = self.offset + 1;
        let end = find_special_byte(text.as_bytes(), start, [b'"'; 2]);
        let [b'"', b',' | b':' | b'}' | b']' | b'\n', ..] = text.as_bytes().get(end..)? else { return None };
        self.offset = end + 1;
        text.get(start..end)
    }

    /// Discards the middle of a long open string that the caller has consumed, and returns the new length.
    /// Keeps both ends of the text since the last inner quote, which is enough to classify the next quote.
    pub fn compact_open_string(&mut self) -> usize {
        const CONTEXT_BYTES: usize = 64;
        let OpenString { content, inner_quote_end, .. } = &mut self.string;
        if content.len() > 8 * CONTEXT_BYTES {
            let segment = &content[inner_quote_end.unwrap_or(0)..];
            let head = segment.floor_char_boundary(CONTEXT_BYTES);
            let tail = segment.floor_char_boundary(segment.len().saturating_sub(CONTEXT_BYTES)).max(head);
            *content = [&segment[..head], &segment[tail..]].concat();
            *inner_quote_end = inner_quote_end.map(|_| 0);
        }
        content.len()
    }

    pub(super) fn begin_string(&mut self, quote: Quote, is_key: bool) {
        let mut content = std::mem::take(&mut self.string.content);
        content.clear();
        self.string = OpenString { content, quote, is_key, ..OpenString::default() };
        match quote {
            Quote::Double => self.offset += 1,
            _ => self.consume_repaired(quote.get_opening_length(), RepairCode::Quotes),
        }
    }

    pub(super) fn read_string_remainder<'a>(
        &mut self,
        text: &'a str,
        arena: &'a Bump,
    ) -> ReadResult<&'a str> {
        let closing_quotes = self.string.quote.get_closing_quotes();
        let delimiters =
            [closing_quotes[0].as_bytes()[0], closing_quotes[closing_quotes.len() - 1].as_bytes()[0]];
        loop {
            if !self.string.has_invalid_escape {
                self.offset = self.string.copy_blocks(text, self.offset, delimiters);
            }
            let stop = find_special_byte(text.as_bytes(), self.offset, delimiters);
            self.string.content.push_str(&text[self.offset..stop]);
            self.offset = stop;
            let rest = &text[stop..];
            let Some(next) = rest.chars().next() else { return Err(ParseErrorKind::UnexpectedEof) };
            if next == '\\' {
                self.read_escape(rest)?;
                continue;
            }
            match closing_quotes.iter().find(|closing_quote| rest.starts_with(**closing_quote)) {
                Some(closing_quote) if self.is_closing_quote(&rest[closing_quote.len()..])? => {
                    self.offset += closing_quote.len();
                    return Ok(arena.alloc_str(&self.string.content));
                }
                None if next == '<' && QUOTE_TOKEN.starts_with(rest) => {
                    return Err(ParseErrorKind::UnexpectedEof);
                }
                None if next < ' ' => self.record_control_character(next, text)?,
                Some(_) => {
                    self.record_repair_at_next_character(text, RepairCode::InnerQuotes);
                    self.string.inner_quote_end = Some(self.string.content.len() + next.len_utf8());
                }
                None => {}
            }
            self.string.content.push(next);
            self.offset += next.len_utf8();
        }
    }

    /// Escaping `character` adds bytes to the output, which must stay within the size limit.
    fn record_control_character(&mut self, character: char, text: &str) -> ReadResult<()> {
        self.record_repair_at_next_character(text, RepairCode::ControlCharacter);
        let extra_bytes = if matches!(character, '\n' | '\r' | '\t') { 1 } else { 5 };
        self.max_bytes = self.max_bytes.saturating_sub(extra_bytes);
        if text.len() > self.max_bytes { Err(ParseErrorKind::TooLong) } else { Ok(()) }
    }

    /// Reads the escape that `rest` starts with.
    #[inline(always)]
    fn read_escape(&mut self, rest: &str) -> ReadResult<()> {
        let (decoded, length) =
            match SHORT_ESCAPES[usize::from(*rest.as_bytes().get(1).ok_or(ParseErrorKind::UnexpectedEof)?)] {
                0 => self.decode_uncommon_escape(rest)?,
                decoded => (char::from(decoded), 2),
            };
        let string = &mut self.string;
        *(if length == 1 { &mut string.has_invalid_escape } else { &mut string.has_valid_escape }) = true;
        // In `C:\Users\new`, `\U` is not an escape, so `\n` is probably not one either.
        if string.has_valid_escape && string.has_invalid_escape {
            return Err(ParseErrorKind::MixedEscapes);
        }
        string.content.push(decoded);
        self.offset += length;
        Ok(())
    }

    /// Returns the character and the length of its escape. A length of 1 means a literal backslash.
    fn decode_uncommon_escape(&mut self, rest: &str) -> ReadResult<(char, usize)> {
        let bytes = rest.as_bytes();
        match bytes[1] {
            b'u' if let Some(unit) = parse_hex(bytes, 2, 4)? => return self.decode_code_point(unit, bytes),
            b'\'' => {
                if self.string.quote != Quote::Single {
                    self.repairs.insert(RepairCode::InvalidEscape, self.offset..self.offset + 2);
                }
                return Ok(('\'', 2));
            }
            // Ambiguous: an escape in other languages, but part of a path or pattern in JSON.
            b'x' if parse_hex(bytes, 2, 2)?.is_some() => return Err(ParseErrorKind::MixedEscapes),
            b'U' if parse_hex(bytes, 2, 8)?.is_some() => return Err(ParseErrorKind::MixedEscapes),
            b'0' if parse_hex(bytes, 2, 2)?.is_some() => return Err(ParseErrorKind::MixedEscapes),
            b'u' if matches!(bytes.get(2), Some(b'{' | b'0'..=b'9')) => {
                return Err(ParseErrorKind::MixedEscapes);
            }
            b'\n' | b'\r' => return Err(ParseErrorKind::MixedEscapes),
            _ => {}
        }
        self.repairs.insert(RepairCode::InvalidEscape, self.offset..self.offset + rest.ceil_char_boundary(2));
        self.literal_backslash_offset.get_or_insert(self.offset);
        Ok(('\\', 1))
    }

    /// Decodes `\uXXXX`, together with the next escape if `unit` is a high surrogate.
    fn decode_code_point(&mut self, unit: u32, bytes: &[u8]) -> ReadResult<(char, usize)> {
        if let Some(decoded) = char::from_u32(unit) {
            return Ok((decoded, 6));
        }
        let low = match &bytes[6..] {
            _ if unit >= 0xDC00 => None,
            [] | [b'\\'] => return Err(ParseErrorKind::UnexpectedEof),
            [b'\\', b'u', ..] => parse_hex(bytes, 8, 4)?,
            _ => None,
        };
        match low.and_then(|low| char::decode_utf16([unit as u16, low as u16]).next()?.ok()) {
            Some(decoded) => Ok((decoded, 12)),
            None if self.is_lossy => {
                self.repairs.insert(RepairCode::InvalidEscape, self.offset..self.offset + 6);
                Ok((char::REPLACEMENT_CHARACTER, 6))
            }
            None => Err(ParseErrorKind::LoneSurrogate),
        }
    }
}

fn parse_hex(bytes: &[u8], offset: usize, digit_count: usize) -> ReadResult<Option<u32>> {
    let mut value = 0;
    for index in offset..offset + digit_count {
        let Some(digit) = char::from(*bytes.get(index).ok_or(ParseErrorKind::UnexpectedEof)?).to_digit(16)
        else {
            return Ok(None);
        };
        value = value << 4 | digit;
    }
    Ok(Some(value))
}
