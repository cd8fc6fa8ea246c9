//! Encodes values as a flat tape of 32-bit words, from which js/bindings/tape-decoder.ts builds them without
//! reading the text again.
//!
//! A value starts with a word that has a [`TapeTag`] in its low bits and a payload in the others. Offsets and
//! lengths of strings are in UTF-16 code units.

use crate::json::{Number, Value};
use crate::string_enum::string_enum;
use crate::text::count_utf16_units;

pub(super) const TAPE_TAG_BITS: u32 = 4;

/// The number of slots in the key cache. The slot at this index is for keys that are too long to cache.
pub(super) const KEY_SLOT_COUNT: usize = 1024;
const MAX_CACHED_KEY_BYTES: usize = 64;

/// The maximum capacity that is retained between calls.
const MAX_RETAINED_WORDS: usize = 1 << 16;

string_enum! {
    pub enum TapeTag {
        /// The payload is the length, and the next word is the offset in the input.
        InputString = "InputString",
        /// Like `InputString`, for a string in the output buffer.
        OutputString = "OutputString",
        /// The payload is the signed value.
        Integer = "Integer",
        /// The next two words are the value.
        Float = "Float",
        /// The payload is 0 or 1.
        Boolean = "Boolean",
        Null = "Null",
        /// The payload is the number of items that follow.
        Array = "Array",
        /// The payload is the number of members that follow. A member is the slot of its key, then its value.
        /// If the slot's key changes, the slot is complemented and followed by the new key as a string.
        Object = "Object",
    }
}

/// The state that is kept between calls.
#[derive(Default)]
pub(super) struct Tape {
    words: Vec<i32>,
    /// Mirrors the decoder's key cache, so every tape that is written must be decoded.
    cached_keys: Vec<String>,
}

impl Tape {
    pub(super) fn get_address(&self) -> *const i32 {
        self.words.as_ptr()
    }

    /// Replaces the tape with `values`. A string that is not a slice of `input` is appended to `output`.
    pub(super) fn write_values(
        &mut self,
        values: &[Value],
        input: &str,
        is_ascii: bool,
        output: &mut String,
    ) {
        self.words.clear();
        self.words.shrink_to(MAX_RETAINED_WORDS);
        if self.cached_keys.is_empty() {
            self.cached_keys.resize(KEY_SLOT_COUNT, String::new());
        }
        let mut writer = TapeWriter {
            tape: self,
            unread_input: input,
            input_offset: 0,
            is_ascii,
            output,
            output_offset: 0,
        };
        for value in values {
            writer.write_value(value);
        }
    }
}

/// Hashes the length and four bytes of `key`, which distinguish most keys. A collision only costs a cache miss.
#[inline(always)]
fn get_key_slot(key: &[u8]) -> usize {
    let length = key.len();
    let get_byte = |index: usize| key.get(index).copied().unwrap_or_default();
    let sample = [
        get_byte(0),
        get_byte(length / 2),
        get_byte(length.wrapping_sub(2)),
        get_byte(length.wrapping_sub(1)),
    ];
    let hash = u32::from_le_bytes(sample).wrapping_add((length as u32) << 5).wrapping_mul(0x9E37_79B9);
    (hash >> (u32::BITS - KEY_SLOT_COUNT.ilog2())) as usize
}

struct TapeWriter<'a> {
    tape: &'a mut Tape,
    /// The input after the last string that was found in it, so that UTF-16 offsets are counted in one pass.
    unread_input: &'a str,
    /// The UTF-16 offset of `unread_input`.
    input_offset: usize,
    is_ascii: bool,
    output: &'a mut String,
    /// The UTF-16 length of `output`.
    output_offset: usize,
}

impl TapeWriter<'_> {
    #[inline(always)]
    fn write_word(&mut self, word: i32) {
        self.tape.words.push(word);
    }

    #[inline(always)]
    fn write_tag(&mut self, tag: TapeTag, payload: i32) {
        self.write_word(payload << TAPE_TAG_BITS | tag as i32);
    }

    fn write_value(&mut self, value: &Value) {
        match *value {
            Value::Null => self.write_tag(TapeTag::Null, 0),
            Value::Bool(flag) => self.write_tag(TapeTag::Boolean, flag.into()),
            Value::Number(number) => self.write_number(number),
            Value::String(text) => self.write_string(text),
            Value::Array(items) => {
                self.write_tag(TapeTag::Array, items.len() as i32);
                for item in items {
                    self.write_value(item);
                }
            }
            Value::Object(members) => {
                self.write_tag(TapeTag::Object, members.len() as i32);
                for (key, member) in members {
                    self.write_key(key);
                    self.write_value(member);
                }
            }
        }
    }

    #[inline(always)]
    fn write_number(&mut self, number: Number) {
        let float = number.to_f64();
        let payload = (float as i32) << TAPE_TAG_BITS >> TAPE_TAG_BITS;
        // Bits are compared because -0 is not an integer payload.
        if f64::from(payload).to_bits() == float.to_bits() {
            return self.write_tag(TapeTag::Integer, payload);
        }
        self.write_tag(TapeTag::Float, 0);
        self.write_word(float.to_bits() as i32);
        self.write_word((float.to_bits() >> 32) as i32);
    }

    #[inline(always)]
    fn write_key(&mut self, key: &str) {
        let mut slot = KEY_SLOT_COUNT;
        if key.len() <= MAX_CACHED_KEY_BYTES {
            slot = get_key_slot(key.as_bytes());
            let cached_key = &mut self.tape.cached_keys[slot];
            if cached_key == key {
                return self.write_word(slot as i32);
            }
            cached_key.clear();
            cached_key.push_str(key);
        }
        self.write_word(!(slot as i32));
        self.write_string(key);
    }

    fn write_string(&mut self, text: &str) {
        let start = text.as_ptr().addr().wrapping_sub(self.unread_input.as_ptr().addr());
        let (tag, offset, length);
        if let Some((skipped, rest)) = self.unread_input.split_at_checked(start)
            && let Some(unread_input) = rest.get(text.len()..)
        {
            let count_units = |text: &str| if self.is_ascii { text.len() } else { count_utf16_units(text) };
            (tag, offset, length) =
                (TapeTag::InputString, self.input_offset + count_units(skipped), count_units(text));
            (self.unread_input, self.input_offset) = (unread_input, offset + length);
        } else {
            (tag, offset, length) = (TapeTag::OutputString, self.output_offset, count_utf16_units(text));
            self.output.push_str(text);
            self.output_offset += length;
        }
        self.write_tag(tag, length as i32);
        self.write_word(offset as i32);
    }
}
