//! Escapes untrusted text, from a model or a third-party schema, for use in a message.

use std::fmt::Write;

use super::truncate_text;

/// The maximum length of a quoted value, in UTF-16 units.
pub const QUOTE_LIMIT: usize = 40;

/// Appends `text` as a single line, escaping anything that a chat template might read as a special token.
pub fn push_escaped(out: &mut String, text: &str, in_quotes: bool) {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'<' | b'[' | b'"' | b'\\');
    let (plain_prefix, text) = text.split_at(text.bytes().take_while(is_plain).count());
    out.push_str(plain_prefix);
    for (offset, c) in text.char_indices() {
        let get_rest = || &text[offset + c.len_utf8()..];
        let needs_escape = match c {
            '<' => get_rest().starts_with(|c: char| c.is_alphabetic() || matches!(c, '|' | '｜' | '/' | '<')),
            '[' => {
                get_rest().trim_start_matches('/').bytes().take(4).filter(u8::is_ascii_uppercase).count() == 4
            }
            ' ' => false,
            '◁'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{feff}' => true,
            _ => c.is_control() || c.is_whitespace() || ('\u{e0000}'..='\u{e007f}').contains(&c),
        };
        match c {
            '"' | '\\' if in_quotes => out.extend(['\\', c]),
            '\n' => out.push_str(if in_quotes { "\\n" } else { " " }),
            _ if needs_escape => {
                c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}"))
            }
            _ => out.push(c),
        }
    }
}

/// Appends `text` escaped, truncated to `limit` UTF-16 units and in double quotes.
pub fn push_quoted(out: &mut String, text: &str, limit: usize) {
    out.push('"');
    push_escaped(out, &truncate_text(text, limit), true);
    out.push('"');
}

pub fn quote(text: &str) -> String {
    let mut out = String::new();
    push_quoted(&mut out, text, QUOTE_LIMIT);
    out
}
