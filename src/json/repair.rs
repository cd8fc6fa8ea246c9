//! Repair codes.

use std::ops::Range;

use crate::string_enum::string_enum;

string_enum! {
    pub enum RepairCode {
        // Repairs to the text around the JSON.
        FromText = "from-text",
        EmptyText = "empty-text",
        ThinkBlock = "think-block",
        Fence = "fence",
        Tags = "tags",
        Prose = "prose",
        RepeatedObject = "repeated-object",
        ExtraBrace = "extra-brace",
        ExtraComma = "extra-comma",
        DoubleEncoded = "double-encoded",
        Envelope = "envelope",
        // Syntax repairs.
        Whitespace = "whitespace",
        Comment = "comment",
        Punctuation = "punctuation",
        TrailingComma = "trailing-comma",
        MissingComma = "missing-comma",
        MissingColon = "missing-colon",
        Tuple = "tuple",
        Quotes = "quotes",
        UnquotedKey = "unquoted-key",
        NumericKey = "numeric-key",
        UnquotedValue = "unquoted-value",
        Literal = "literal",
        NumberForm = "number-form",
        DigitSeparator = "digit-separator",
        ControlCharacter = "control-character",
        InvalidEscape = "invalid-escape",
        InnerQuotes = "inner-quotes",
        DuplicateKey = "duplicate-key",
        // Schema-directed repairs to a value.
        StringToNumber = "string-to-number",
        StringToBoolean = "string-to-boolean",
        StringToNull = "string-to-null",
        StringToJson = "string-to-json",
        ToString = "to-string",
        ToArray = "to-array",
        ItemWrapper = "item-wrapper",
        EnumCase = "enum-case",
        KeyCase = "key-case",
        NullDropped = "null-dropped",
        KeyStripped = "key-stripped",
    }
}

impl RepairCode {
    /// Whether the repair changes a parsed value, and not the text.
    pub fn is_value_repair(self) -> bool {
        self as usize >= Self::StringToNumber as usize
    }
}

/// A bit set of the repairs that apply to the entire text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RepairSet(u64);

const _: () = assert!(RepairCode::ALL.len() <= u64::BITS as usize);

impl RepairSet {
    pub fn insert(&mut self, code: RepairCode) {
        self.0 |= 1 << code as u32;
    }

    pub fn merge(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn contains(self, code: RepairCode) -> bool {
        self.0 >> code as u32 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = RepairCode> {
        let codes = if self.is_empty() { &[] } else { RepairCode::ALL };
        codes.iter().copied().filter(move |code| self.contains(*code))
    }
}

/// The repairs to one text and, if requested, the byte range of the first occurrence of each.
#[derive(Debug, Default)]
pub struct RepairLog {
    pub codes: RepairSet,
    pub(super) ranges: Option<Vec<(RepairCode, Range<usize>)>>,
}

impl RepairLog {
    pub(super) fn new(records_ranges: bool) -> Self {
        Self { codes: RepairSet::default(), ranges: records_ranges.then(Vec::new) }
    }

    pub fn contains(&self, code: RepairCode) -> bool {
        self.codes.contains(code)
    }

    pub(super) fn insert(&mut self, code: RepairCode, range: Range<usize>) {
        if let Some(ranges) = &mut self.ranges {
            match ranges.last_mut() {
                _ if !self.codes.contains(code) => ranges.push((code, range)),
                // Prose is skipped one word at a time.
                Some((RepairCode::Prose, last))
                    if code == RepairCode::Prose && range.start <= last.end + 1 =>
                {
                    last.end = range.end
                }
                _ => {}
            }
        }
        self.codes.insert(code);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.ranges.iter().flatten().for_each(|(code, range)| self.insert(*code, range.clone()));
        self.codes.merge(other.codes);
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.codes = RepairSet::default();
        if let Some(ranges) = &mut self.ranges {
            ranges.clear();
        }
    }
}
