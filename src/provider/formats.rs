//! Formats that models and providers know by name.

use crate::json::Value;

/// The formats that OpenAI's strict mode supports. Schema libraries emit each with an equivalent `pattern`.
pub(super) const COMMON_FORMATS: &[&str] =
    &["email", "hostname", "ipv4", "ipv6", "uuid", "date-time", "date", "time", "duration"];

/// The shortest such pattern that zod emits has 88 characters.
const MIN_FORMAT_PATTERN_LENGTH: usize = 80;

/// Whether the `pattern` of `schema` appears to define its `format` and nothing else. A pattern that contains
/// a word, such as a domain name, is an additional constraint.
pub fn has_format_pattern(schema: Value) -> bool {
    let is_word = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_lowercase) && bytes[0] != bytes[1];
    schema.get_or_null("format").as_str().is_some_and(|format| COMMON_FORMATS.contains(&format))
        && schema.get_or_null("pattern").as_str().is_some_and(|source| {
            source.len() >= MIN_FORMAT_PATTERN_LENGTH && !source.as_bytes().windows(3).any(is_word)
        })
}
