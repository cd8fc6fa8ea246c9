//! Rejects arguments whose surrounding text cannot be discarded: it labels, extends or corrects them.

use bumpalo::Bump;

use super::ArgumentParser;
use super::prose::{
    contains_word, iter_numbers, skip_markup, skip_to_nested_value, split_sentences, strip_list_marker,
};
use crate::budget;
use crate::diagnostics::Failure;
use crate::json::{
    EnvelopeMember, Number, ParseError, ParseErrorKind, Path, Surroundings, Tag, Value, is_space, iter_tags,
};
use crate::text::{
    is_compound_identifier, is_same_identifier, is_word_character, split_leading, split_trailing,
};

/// Labels and tags, besides the envelope keys, that introduce arguments or only format them.
const NEUTRAL_NAMES: [&str; 33] = [
    "tool",
    "tools",
    "tool_call",
    "tool_calls",
    "tool_use",
    "tool_code",
    "function",
    "function_call",
    "function_calls",
    "function_input",
    "call",
    "invoke",
    "action",
    "request",
    "payload",
    "data",
    "json",
    "answer",
    "final_answer",
    "output",
    "result",
    "response",
    "assistant",
    "model",
    "s",
    "p",
    "br",
    "hr",
    "div",
    "pre",
    "code",
    "ok",
    "sure",
];

/// The value of an assignment is read up to this length.
const MAX_ASSIGNMENT_BYTES: usize = 128;

/// A sentence of at most this many words that has a new number says little else: `Make that 50 instead.`
const MAX_TERSE_WORDS: usize = 4;

/// The most words in a list item that is a value, and not a remark.
const MAX_ITEM_WORDS: usize = 4;

/// The most letters in an interjection of two words: `No wait` or `Hold on`, but not `As requested`.
const MAX_INTERJECTION_LETTERS: usize = 7;

impl ArgumentParser {
    /// `arguments` is the value in `text`, without its envelope.
    #[cold]
    pub(super) fn check_surroundings<'a>(
        &self,
        surroundings: Surroundings<'a>,
        arguments: Value<'a>,
        text: &'a str,
        arena: &'a Bump,
    ) -> Result<(), Failure<'a>> {
        let checker = ProseChecker { parser: self, arguments };
        let Surroundings { before, after } = surroundings;
        // Without a schema, any name may be that of the expected value.
        let mut names =
            surroundings.find_enclosing_names().into_iter().filter(|_| self.get_schema().is_some());
        let (kind, excerpt) = if let Some(name) = names.find(|name| !self.introduces_arguments(name)) {
            (ParseErrorKind::UnknownLabel, name)
        } else if let Some(argument) = (before.iter().find_map(|piece| checker.find_argument(piece, false)))
            .or_else(|| after.iter().find_map(|piece| checker.find_argument(piece, true)))
            .or_else(|| after.iter().find_map(|piece| checker.find_list_item(piece)))
            .or_else(|| before.iter().chain(after).find_map(|piece| checker.find_flag(piece)))
        {
            (ParseErrorKind::ContentOutsideRoot, argument)
        } else if let Some(sentence) = after.iter().find_map(|piece| checker.find_correction(piece)) {
            (ParseErrorKind::Correction, sentence)
        } else {
            return Ok(());
        };
        let error = ParseError::new(kind, text, excerpt.as_ptr().addr() - text.as_ptr().addr());
        Err(Failure { excerpt: Some(excerpt), ..Failure::from_parse_error(error, Path::ROOT, arena) })
    }

    fn introduces_arguments(&self, name: &str) -> bool {
        let role = EnvelopeMember::classify(&name.to_ascii_lowercase(), Value::Null);
        self.matches_tool_name(name)
            || matches!(role, Some(EnvelopeMember::Arguments))
            || NEUTRAL_NAMES.iter().any(|neutral| is_same_identifier(neutral, name))
    }
}

struct ProseChecker<'p, 'a> {
    parser: &'p ArgumentParser,
    arguments: Value<'a>,
}

impl ProseChecker<'_, '_> {
    /// Returns the part of `prose` that gives an argument which the JSON lacks or contradicts.
    fn find_argument<'t>(&self, prose: &'t str, follows_json: bool) -> Option<&'t str> {
        let content = prose.trim_matches(|c| is_space(c) || ",;()".contains(c));
        let is_string = content.len() > 2 && content.starts_with('"') && content.ends_with('"');
        if follows_json && (is_string || is_literal(content)) {
            return Some(content);
        }
        let is_argument_tag = |tag: &Tag| match tag.get_name() {
            _ if tag.is_closing() => false,
            Some("parameter" | "arg_key") => true,
            name => name.is_some_and(|name| {
                let (value, rest) = split_leading(tag.after, |c| c != '<');
                rest.starts_with("</") && self.is_lost_assignment(name, value.trim(), follows_json)
            }),
        };
        iter_tags(prose).find(is_argument_tag).map(|tag| tag.text).or_else(|| {
            prose.match_indices([':', '=']).find_map(|(offset, _)| {
                let (before, after) = (&prose[..offset], &prose[offset + 1..]);
                let (lead, key) = split_trailing(before.trim_end_matches([' ', '*', '`']), |c| {
                    is_word_character(c) || c == '-'
                });
                if key.is_empty() {
                    return None;
                }
                let lead = lead.trim_end_matches([' ', '\t', '*', '`', '-', '+', ',']);
                let starts_line = lead.is_empty() || lead.ends_with('\n');
                let value = skip_to_nested_value(&after[..after.floor_char_boundary(MAX_ASSIGNMENT_BYTES)])
                    .split(['\n', '\r', ',', ';', '<', '>', ')'])
                    .next()?;
                let value = value.trim_matches(|c| is_space(c) || "*`.".contains(c));
                let is_entry = starts_line && follows_json && prose[offset..].starts_with(": ");
                (!after.starts_with(['/', ':', '='])
                    && self.is_lost_assignment(key.trim_start_matches('-'), value, is_entry))
                .then_some(key)
            })
        })
    }

    /// Returns an item of a Markdown list in `prose`, which follows the JSON, if it is a value that the JSON lacks.
    /// Under an introduction, only one word or a proper name is a value.
    fn find_list_item<'t>(&self, prose: &'t str) -> Option<&'t str> {
        let mut has_introduction = false;
        let mut lines = prose.lines().filter(|line| !skip_markup(line).is_empty());
        lines
            .find_map(|line| {
                let item = strip_list_marker(line);
                has_introduction |= item.is_none();
                let item = item?.trim_matches(|c| is_space(c) || "`*\"',".contains(c));
                let words = || item.split_whitespace();
                let is_remark = words().any(|word| word.ends_with([':', '：']))
                    || item.ends_with(['.', '!', '?', '。'])
                    || words().nth(MAX_ITEM_WORDS).is_some();
                let is_value = !has_introduction
                    || words().count() == 1
                    || words().all(|word| word.starts_with(char::is_uppercase));
                let is_known = |word: &str| {
                    let word = word.trim_matches(|c| !is_word_character(c));
                    self.find_member(word).is_some() || contains_literal(self.arguments, word)
                };
                (is_value && !is_remark && !words().all(is_known)).then_some(item)
            })
            .filter(|_| self.parser.declares_array())
    }

    /// Returns a line of `prose` that only names a compound property which the JSON lacks: `(dry run)`.
    fn find_flag<'t>(&self, prose: &'t str) -> Option<&'t str> {
        let lines = prose
            .lines()
            .filter(|line| line.len() <= MAX_ASSIGNMENT_BYTES && strip_list_marker(line).is_none());
        lines.map(|line| line.trim_matches(|c: char| !c.is_alphanumeric())).find(|name| {
            let is_present = |value: &Value| {
                !budget::try_consume(1 + value.members().len())
                    || value.members().iter().any(|member| is_same_identifier(member.0, name))
            };
            (name.contains([' ', '-']) || is_compound_identifier(name))
                && name.chars().all(|c| is_word_character(c) || " -".contains(c))
                && !self.parser.introduces_arguments(name)
                && self.parser.declares_nested_property(name)
                && (!self.arguments.any_nested(&is_present) || budget::is_exhausted())
        })
    }

    /// Whether `key: value` gives an argument that the JSON does not. `is_entry` is true if it starts a line
    /// after the JSON.
    fn is_lost_assignment(&self, key: &str, value: &str, is_entry: bool) -> bool {
        let unquoted = value.trim_matches(['"', '\'']);
        let is_scalar = !value.contains(' ') || unquoted.len() + 2 == value.len();
        if unquoted.is_empty() || self.parser.matches_tool_name(unquoted) {
            return false;
        }
        // A description, such as `amount: the total in cents`, has several words.
        match self.find_member(key) {
            Some(member @ Value::Array([Value::String(_), ..])) => {
                is_scalar
                    && is_entry
                    && !contains_literal(member, unquoted.trim_matches(['[', ']', '"', '\'']))
            }
            Some(member) => is_scalar && !member.is_container() && !contains_literal(member, unquoted),
            None if !is_scalar => is_entry && self.parser.declares_property(key),
            None => {
                let is_identifier = is_compound_identifier(key)
                    || (is_entry && key.starts_with(|c: char| c.is_ascii_lowercase()));
                let is_flag = is_literal(value) && Number::parse(value).is_none();
                let is_repeated = !is_flag && contains_literal(self.arguments, unquoted);
                ((is_identifier && (is_entry || is_literal(value)))
                    || is_flag
                    || self.parser.declares_nested_property(key))
                    && !is_repeated
            }
        }
    }

    fn find_member(&self, key: &str) -> Option<Value<'_>> {
        let mut members = self.arguments.members().iter().take_while(|_| budget::try_consume(4));
        members.find(|member| is_same_identifier(member.0, key)).map(|member| member.1)
    }

    /// Returns the sentence of `prose`, which follows the JSON, that may correct or retract it.
    fn find_correction<'t>(&self, prose: &'t str) -> Option<&'t str> {
        let mut sentences = split_sentences(skip_markup(prose)).peekable();
        // An interjection or a connective, in any language: `Wait, ...`, `Actually, ...` or `Sorry - ...`.
        let first_sentence = sentences.next_if(|sentence| {
            let (word, rest) = split_leading(sentence, char::is_alphabetic);
            // In a script without letter case, a run of letters may be a whole clause.
            let max_length = if word.is_ascii() || word.contains(char::is_lowercase) { 12 } else { 6 };
            let is_word = (1..=max_length).contains(&word.chars().count());
            let is_pause = |text: &str| {
                [",", "，", "、", "،", "..", "…", "—", " —", " - "]
                    .iter()
                    .any(|pause| text.starts_with(pause))
            };
            let (second_word, after_second_word) =
                split_leading(rest.strip_prefix(' ').unwrap_or_default(), char::is_lowercase);
            let is_short_pair = word.len() + second_word.len() <= MAX_INTERJECTION_LETTERS;
            is_word && (is_pause(rest) || (is_short_pair && is_pause(after_second_word)))
        });
        first_sentence
            .or_else(|| {
                sentences.find(|sentence| self.has_new_value(sentence) || self.ends_with_contrast(sentence))
            })
            .map(str::trim_end)
    }

    /// Whether the last clause of `sentence` is one word and a string of the JSON: `I meant alice, not bob.`
    fn ends_with_contrast(&self, sentence: &str) -> bool {
        let clause = sentence.rsplit_once(", ").and_then(|(_, clause)| clause.split_once(' '));
        clause.map(|(_, value)| value.trim_matches(|c| is_space(c) || ".!\"'`".contains(c))).is_some_and(
            |text| {
                self.arguments.any_nested(&|value| {
                    !budget::try_consume(8)
                        || value.as_str().is_some_and(|string| string.eq_ignore_ascii_case(text))
                })
            },
        )
    }

    /// Whether `sentence` has a value that is not in the JSON, in a position where it may replace one.
    fn has_new_value(&self, sentence: &str) -> bool {
        let words = || sentence.split(|c| !is_word_character(c)).filter(|word| !word.is_empty());
        let is_new = |literal: &str| !contains_literal(self.arguments, literal);
        let is_property = |word: &str| {
            word.len() > 2 && (self.find_member(word).is_some() || self.parser.declares_nested_property(word))
        };
        let is_terse = words().nth(MAX_TERSE_WORDS).is_none();
        if words().any(is_property) {
            // `Use dry_run.`
            if is_terse && words().any(|word| self.find_flag(word).is_some()) {
                return true;
            }
            let quotations = sentence
                .split('"')
                .skip(1)
                .step_by(2)
                .filter(|text| !is_property(text) && !self.parser.matches_tool_name(text));
            let enum_members = words().filter(|word| {
                word.starts_with(char::is_uppercase)
                    && self.parser.has_string_literal(word)
                    && !self.parser.has_default(word)
            });
            // An absent flag is false.
            let flags = words().filter(|word| *word == "true" || (*word == "false" && !is_new("true")));
            return iter_numbers(sentence)
                .map(|number| number.digits)
                .chain(quotations)
                .chain(enum_members)
                .chain(flags)
                .any(is_new);
        }
        let is_code = |word: &str| word.len() > 2 && word.chars().all(char::is_uppercase);
        if is_terse
            && words().any(|word| {
                is_code(word)
                    && self.parser.has_string_literal(word)
                    && !self.parser.has_default(word)
                    && is_new(word)
            })
        {
            return true;
        }
        let has_label = split_leading(sentence, char::is_alphabetic).1.starts_with([':', ',']);
        let is_about_values =
            has_label || is_terse || iter_numbers(sentence).any(|number| !is_new(number.digits));
        iter_numbers(sentence).any(|number| (is_about_values || number.is_bare) && is_new(number.digits))
            && self.arguments.any_nested(&|value| {
                !budget::try_consume(1)
                    || matches!(value, Value::Number(_))
                    || value.as_str().and_then(Number::parse).is_some()
            })
    }
}

fn is_literal(text: &str) -> bool {
    matches!(text, "true" | "false" | "True" | "False") || Number::parse(text).is_some()
}

/// Whether `value` or a descendant is the scalar `literal`, or a string that contains it. Returns `false` if the
/// work budget is exhausted.
fn contains_literal(value: Value, literal: &str) -> bool {
    // A comma before one or two final digits is a decimal separator: `1.250,50`.
    let digits = match literal.rsplit_once(',') {
        Some((integer, fraction)) if fraction.len() < 3 => {
            [&integer.replace('.', ""), ".", fraction].concat()
        }
        _ => literal.replace(',', ""),
    };
    let number = digits.parse::<f64>().ok();
    let is_match = |value: &Value| match value {
        Value::String(text) => {
            !budget::try_consume(text.len())
                || text.eq_ignore_ascii_case(literal)
                || contains_word(text, literal)
        }
        Value::Number(_) => value.as_f64() == number,
        Value::Bool(_) | Value::Null => value.to_json().eq_ignore_ascii_case(literal),
        _ => false,
    };
    value.any_nested(&|value| !budget::try_consume(8) || is_match(value)) && !budget::is_exhausted()
}
