//! Tracks the brackets of JSON text that arrives in fragments, in one integer that the caller stores.

use crate::string_enum::string_enum;

string_enum! {
    pub enum BracketStatus {
        NotStarted = "NotStarted",
        Open = "Open",
        /// Open, and `{` could come next in valid JSON.
        AcceptsBrace = "AcceptsBrace",
        /// Closed without any string, as `{}` is.
        ClosedEmpty = "ClosedEmpty",
        Closed = "Closed",
    }
}

/// Flags in the low bits, and the nesting depth above them. The initial state is 0.
#[derive(Clone, Copy)]
pub struct BracketState(pub u32);

impl BracketState {
    const HAS_STARTED: u32 = 1;
    const HAS_STRING: u32 = 1 << 1;
    const IN_STRING: u32 = 1 << 2;
    const IS_ESCAPED: u32 = 1 << 3;
    const EXPECTS_VALUE: u32 = 1 << 4;
    const DEPTH_UNIT: u32 = 1 << 5;

    pub fn scan(self, fragment: &str) -> Self {
        fragment.bytes().fold(self, Self::scan_byte)
    }

    pub fn get_status(self) -> BracketStatus {
        match self.is_open() {
            true if self.has_any(Self::IN_STRING | Self::EXPECTS_VALUE) => BracketStatus::AcceptsBrace,
            true => BracketStatus::Open,
            false if !self.has_any(Self::HAS_STARTED) => BracketStatus::NotStarted,
            false if self.has_any(Self::HAS_STRING) => BracketStatus::Closed,
            false => BracketStatus::ClosedEmpty,
        }
    }

    fn scan_byte(self, byte: u8) -> Self {
        let after_token = self.0 & !Self::EXPECTS_VALUE;
        let nested = after_token.saturating_add(Self::DEPTH_UNIT) | Self::HAS_STARTED;
        Self(match byte {
            _ if self.has_any(Self::IS_ESCAPED) => self.0 ^ Self::IS_ESCAPED,
            b'\\' if self.has_any(Self::IN_STRING) => self.0 | Self::IS_ESCAPED,
            b'"' => (after_token ^ Self::IN_STRING) | Self::HAS_STRING,
            _ if self.has_any(Self::IN_STRING) || byte.is_ascii_whitespace() => self.0,
            b'{' => nested,
            b'[' => nested | Self::EXPECTS_VALUE,
            b':' | b',' => self.0 | Self::EXPECTS_VALUE,
            b'}' | b']' if self.is_open() => after_token - Self::DEPTH_UNIT,
            _ => after_token,
        })
    }

    fn has_any(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    fn is_open(self) -> bool {
        self.0 >= Self::DEPTH_UNIT
    }
}
