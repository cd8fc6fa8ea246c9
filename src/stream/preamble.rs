//! Skips the text around the JSON. Unlike [`crate::json::locate_json`], it cannot look ahead.

use crate::json::ReasoningTag;
use crate::schema::Types;

pub(super) struct PreambleScanner {
    root_types: Types,
    /// The closing tag of the current reasoning block.
    closing_tag: Option<&'static str>,
    /// A reasoning block has ended, so further closing tags are ignored.
    has_reasoning_ended: bool,
    /// The root value has been read, so further values are ignored.
    is_root_found: bool,
    starts_line: bool,
}

pub(super) enum ScanEvent {
    /// More text is needed.
    EndOfInput,
    /// A reasoning block without an opening tag has ended, so all preceding text was reasoning.
    ReasoningEnd,
    Value {
        starts_line: bool,
    },
}

impl PreambleScanner {
    pub fn new(root_types: Types) -> Self {
        Self {
            root_types,
            closing_tag: None,
            has_reasoning_ended: false,
            is_root_found: false,
            starts_line: true,
        }
    }

    pub fn mark_root_found(&mut self) {
        self.is_root_found = true;
    }

    /// Returns the number of bytes of `text` to discard, and the event that stopped the scan.
    pub fn skip(&mut self, text: &str) -> (usize, ScanEvent) {
        let mut offset = 0;
        loop {
            if let Some(tag) = self.closing_tag {
                let Some(length) = ReasoningTag::find_block_end(&text[offset..], tag) else {
                    return (
                        text.floor_char_boundary(text.len().saturating_sub(tag.len())).max(offset),
                        ScanEvent::EndOfInput,
                    );
                };
                offset += length;
                (self.closing_tag, self.has_reasoning_ended, self.starts_line) = (None, true, true);
            }
            let rest = &text[offset..];
            let Some(next) = rest.chars().next() else { return (offset, ScanEvent::EndOfInput) };
            match ReasoningTag::parse_prefix(rest) {
                Some(ReasoningTag::Open(length, closing_tag)) => {
                    offset += length;
                    self.closing_tag = Some(closing_tag);
                }
                Some(ReasoningTag::Close(length)) if !self.has_reasoning_ended => {
                    *self = Self { has_reasoning_ended: true, ..Self::new(self.root_types) };
                    return (offset + length, ScanEvent::ReasoningEnd);
                }
                None if ReasoningTag::is_partial(rest) => return (offset, ScanEvent::EndOfInput),
                None if self.starts_value(next) => {
                    return (offset, ScanEvent::Value { starts_line: std::mem::take(&mut self.starts_line) });
                }
                _ => {
                    offset += next.len_utf8();
                    if !matches!(next, ' ' | '\t') {
                        self.starts_line = matches!(next, '\n' | ':' | '`' | '>' | '\u{feff}');
                    }
                }
            }
        }
    }

    fn starts_value(&self, first: char) -> bool {
        !self.is_root_found
            && match first {
                '{' => true,
                '[' => self.root_types.contains(Types::ARRAY),
                '"' => self.root_types.contains(Types::STRING) && self.starts_line,
                _ => false,
            }
    }
}
