//! The text around a JSON value, and what its structure says about the value's role.

use super::markup::{Tag, iter_tags};
use super::unquoted::is_inline_space;
use crate::text::{is_compound_identifier, is_word_character, split_trailing};

/// A closing tag is matched against only this many open tags, which keeps the cost linear.
const MAX_TAG_DEPTH: usize = 16;

/// The pieces of text outside JSON values and reasoning blocks. All are slices of the parsed text.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    /// The last piece directly precedes the value.
    pub before: &'a [&'a str],
    pub after: &'a [&'a str],
}

impl<'a> Surroundings<'a> {
    /// Returns the names that the value is nested under: its label, and the tags that enclose it.
    pub fn find_enclosing_names(&self) -> Vec<&'a str> {
        let preamble = self.before.last().copied().unwrap_or_default();
        let mut names = Vec::from_iter(find_label(preamble));
        let mut open_tags = Vec::new();
        for piece in self.before {
            // In the middle of a sentence, an opening tag that touches no word after it is a placeholder or a
            // type: `List<String>`.
            let is_element = |tag: &Tag| {
                let line = tag.before.trim_end_matches(is_inline_space);
                line.is_empty()
                    || line.ends_with(['\n', '>'])
                    || tag.after.trim_start().is_empty()
                    || (line.len() < tag.before.len() && tag.after.starts_with(char::is_alphabetic))
            };
            for tag in iter_tags(piece).filter(|tag| tag.is_closing() || is_element(tag)) {
                match_tag(tag, &mut open_tags);
            }
        }
        names.append(&mut open_tags);
        let following_tags = self.after.iter().flat_map(|piece| iter_tags(piece));
        names.extend(following_tags.filter_map(|tag| match_tag(tag, &mut open_tags)));
        names
    }
}

/// Updates the stack `open_tags`. Returns the name of a closing tag that has no opening tag.
fn match_tag<'a>(tag: Tag<'a>, open_tags: &mut Vec<&'a str>) -> Option<&'a str> {
    let name = tag.get_name().filter(|_| !tag.is_special_token() && !tag.text.ends_with("/>"))?;
    if !tag.is_closing() {
        open_tags.push(name);
        return None;
    }
    match open_tags.iter().rev().take(MAX_TAG_DEPTH).position(|open| open.eq_ignore_ascii_case(name)) {
        Some(depth) => open_tags.truncate(open_tags.len() - 1 - depth),
        None => return Some(name),
    }
    None
}

/// Returns the identifier that is the whole last sentence of `preamble`, as in `dry_run:` or `[DRAFT]`. Outside
/// brackets, a capitalized word such as `Result:` is prose.
fn find_label(preamble: &str) -> Option<&str> {
    let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
    let line = preamble.lines().rev().map(str::trim).find(|line| !line.is_empty() && !is_fence(line))?;
    let line = line.split("```").next().unwrap_or_default();
    let sentence = line.rsplit_once(". ").map_or(line, |(_, sentence)| sentence);
    let label = sentence.trim_matches(|c: char| c.is_whitespace() || "-*#>`:：=[]".contains(c));
    let is_identifier = label.chars().all(|c| is_word_character(c) || c == '-')
        && (label.starts_with(char::is_lowercase)
            || is_compound_identifier(label)
            || (sentence.starts_with('[') && label.starts_with(char::is_alphabetic)));
    // Without a colon, the word may be the end of a wrapped sentence or a checkbox.
    let is_alone = preamble
        .trim_end()
        .strip_suffix(line)
        .map(str::trim_end)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with("call>"));
    let is_label = sentence.contains([':', '：', '=']) || (is_alone && label.len() > 1);
    (is_identifier && is_label).then_some(label)
}

/// Whether the JSON between `before` and `after` is commented out, or is part of a sentence that continues
/// after it. Such JSON is being discussed, and may not be meant as the arguments.
pub(super) fn is_mentioned(before: &str, after: &str) -> bool {
    let is_decoration = |c: char| is_inline_space(c) || "`\"'*_“”„‘’«»「」『』".contains(c);
    if after.trim_start_matches(is_inline_space).starts_with("```") {
        return false;
    }
    let without_call = before.trim_end_matches(is_inline_space).strip_suffix('(');
    let before =
        without_call.map_or(before, |call| split_trailing(call, |c| is_word_character(c) || c == '.').0);
    let lead = before.trim_end_matches(is_decoration);
    let rest = after.trim_start_matches(|c| is_decoration(c) || c == ')');
    // In a script that uses spaces, a word that touches the JSON is markup: `[TOOL_CALLS]pay{`.
    let is_word = |c: char, has_gap: bool| c.is_alphabetic() && (has_gap || !c.is_ascii());
    let follows_word = lead.ends_with(|c| is_word(c, lead.len() < before.len()));
    let is_commented_out = (["/", "<!--", "#", "~~"].iter().any(|marker| lead.ends_with(marker))
        && !lead.ends_with("~~~"))
        || ["-->", "*/"].iter().any(|end| after.trim_start().starts_with(end));
    // A bare semicolon ends a statement.
    let next_clause = rest.trim_start_matches([';', ':', ' ']);
    let continues_sentence = |c: char| c.is_alphanumeric() || !c.is_ascii() || ".,!(-".contains(c);
    is_commented_out
        || rest.starts_with(|c| {
            matches!(c, '?' | '？' | '؟') || (is_word(c, rest.len() < after.len()) && !c.is_uppercase())
        })
        || (follows_word && next_clause.starts_with(continues_sentence))
}
