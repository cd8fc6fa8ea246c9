//! Splits the prose around arguments into sentences, list items and numbers.

use crate::json::{Tag, is_space};
use crate::text::split_leading;

/// Whether `text` contains `word`, other than as part of a longer word or number: `50` is not in `500`.
pub(super) fn contains_word(text: &str, word: &str) -> bool {
    let is_attached = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(word).any(|(offset, _)| {
        !text[..offset].ends_with(is_attached) && !text[offset + word.len()..].starts_with(is_attached)
    })
}

/// Returns the content of `line`, if it is an item of a bulleted or numbered list.
pub(super) fn strip_list_marker(line: &str) -> Option<&str> {
    let content = match split_leading(line.trim_start(), |c| c.is_ascii_digit()) {
        ("", rest) => rest.strip_prefix(['-', '*', '+', '•']),
        (_, rest) => rest.strip_prefix(['.', ')']),
    };
    content?.strip_prefix(' ')
}

/// `text` follows a key. Skips to the next line if the value is there, as a list item or indented, as in YAML.
pub(super) fn skip_to_nested_value(text: &str) -> &str {
    let next_line = text.trim_start_matches([' ', '*', '\r']).strip_prefix('\n');
    next_line.and_then(|line| strip_list_marker(line).or(line.strip_prefix(' '))).unwrap_or(text)
}

/// Skips the fences, tags and punctuation that end the JSON.
pub(super) fn skip_markup(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c| is_space(c) || "`~,.;()/#*".contains(c));
        match Tag::parse(text, 0) {
            Some(tag) => text = tag.after,
            None => return text,
        }
    }
}

pub(super) fn split_sentences(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_end = |&(offset, mark): &(usize, &str)| {
            // Neither a decimal point nor the period of a list number ends a sentence.
            let is_list_number = || text[..offset].bytes().rev().all(|byte| byte.is_ascii_digit());
            !matches!(mark, "." | "!" | "?") || (text[offset + 1..].starts_with(' ') && !is_list_number())
        };
        let mut marks = text.match_indices(['.', '!', '?', '。', '\n']);
        let end = marks.find(is_end).map_or(text.len(), |(offset, mark)| offset + mark.len());
        let (sentence, rest) = text.split_at(end);
        text = rest.trim_start();
        (!sentence.is_empty()).then_some(sentence)
    })
}

pub(super) struct ProseNumber<'t> {
    pub digits: &'t str,
    /// No unit follows, as one does in `2 days`, or the unit is a currency.
    pub is_bare: bool,
}

/// Whether `character` is an ASCII, full-width, Arabic, Persian or Devanagari digit.
fn is_digit(character: char) -> bool {
    matches!(character, '0'..='9' | '０'..='９' | '٠'..='٩' | '۰'..='۹' | '०'..='९')
}

/// Iterates over the numbers in `sentence`, except list numbers, footnotes and parts of words, dates or code.
pub(super) fn iter_numbers(sentence: &str) -> impl Iterator<Item = ProseNumber<'_>> {
    let mut rest = sentence;
    let digit_runs = std::iter::from_fn(move || {
        let start = sentence.len() - rest.len() + rest.find(is_digit)?;
        let run;
        (run, rest) = split_leading(&sentence[start..], |c| is_digit(c) || matches!(c, '.' | ','));
        Some((start, run.trim_end_matches(['.', ','])))
    });
    digit_runs.filter_map(|(start, digits)| {
        let (before, after) = (&sentence[..start], &sentence[start + digits.len()..]);
        let is_attached = |c: char| c.is_ascii_alphabetic() || "_-/#[]|>".contains(c);
        let is_list_number = before.is_empty() && (after.starts_with(". ") || after.starts_with(") "));
        let unit = split_leading(after.trim_start(), char::is_alphabetic).0;
        let is_bare = !unit.contains(char::is_lowercase) || before.ends_with(['$', '€', '£', '¥']);
        (!is_list_number && !before.ends_with(is_attached) && !after.starts_with(is_attached))
            .then_some(ProseNumber { digits, is_bare })
    })
}
