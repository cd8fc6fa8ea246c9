//! Classifies and compares words by their spelling.

use std::ops::Range;

/// Whether two names are equal, ignoring ASCII case and word separators: `file_path` and `filePath`.
pub fn is_same_identifier(left: &str, right: &str) -> bool {
    fn fold_name(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    fold_name(left).eq(fold_name(right)) && fold_name(left).next().is_some()
}

/// Whether `word` joins several words as only source code does: `dry_run`, `API_KEY` or `accountId`.
pub fn is_compound_identifier(word: &str) -> bool {
    let after_lowercase = word.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let is_camel_case = word.len() - after_lowercase.len() > 1
        && after_lowercase.starts_with(|c: char| c.is_ascii_uppercase());
    word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && (is_camel_case || word.contains('_'))
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Splits `text` after the leading characters that satisfy `predicate`.
pub fn split_leading(text: &str, predicate: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !predicate(c)).unwrap_or(text.len()))
}

/// Splits `text` before the trailing characters that satisfy `predicate`.
pub fn split_trailing(text: &str, predicate: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.trim_end_matches(predicate).len())
}

/// Returns the byte range of the last character of `text` that is not whitespace.
pub fn find_last_character(text: &str) -> Range<usize> {
    let end = text.trim_end().len();
    text.floor_char_boundary(end.saturating_sub(1))..end
}
