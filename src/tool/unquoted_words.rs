//! Rejects unquoted words that may not mean the string or the null that the reader made of them.

use super::ArgumentParser;
use crate::budget;
use crate::diagnostics::{Failure, IssueCode, Reason, messages};
use crate::json::UnquotedWord;
use crate::normalize::ParseState;
use crate::text::{is_compound_identifier, is_same_identifier, is_word_character};

/// Endings that make a dotted word a file or a host, and not a member access.
const NAME_SUFFIXES: [&str; 20] = [
    "com", "org", "net", "io", "txt", "md", "pdf", "csv", "json", "yaml", "yml", "toml", "xml", "png", "jpg",
    "py", "js", "ts", "rs", "zip",
];

/// Type names and markers, which a model copies from a signature or a template instead of writing a value.
const PLACEHOLDER_WORDS: [&str; 10] =
    ["string", "str", "number", "integer", "int", "float", "boolean", "bool", "TODO", "TBD"];

impl ArgumentParser {
    /// Checks and removes the words in `state`.
    pub(super) fn check_unquoted_words<'a>(&self, state: &mut ParseState<'a>) -> Result<(), Failure<'a>> {
        for UnquotedWord { key, text } in state.unquoted_words.drain(..) {
            let is_null = matches!(text, "None" | "Null" | "NULL");
            let (reason, code, message) = if is_null && self.has_enum_member_for_key(key, text) {
                (Reason::Ambiguous, IssueCode::AmbiguousNull, messages::format_ambiguous_null(text))
            } else if !is_null
                && self.is_placeholder(key, text)
                && (!self.has_string_literal(text) || budget::is_exhausted())
            {
                (Reason::Syntax, IssueCode::Placeholder, messages::format_placeholder(text))
            } else {
                continue;
            };
            return Err(Failure {
                excerpt: Some(text),
                ..Failure::at_root(reason, code, state.arena.alloc_str(&message))
            });
        }
        Ok(())
    }

    /// Whether `word` is spelled like a variable, a member access or a type.
    fn is_placeholder(&self, key: &str, word: &str) -> bool {
        let is_identifier =
            |part: &str| part.starts_with(char::is_alphabetic) && part.chars().all(is_word_character);
        match word.rsplit_once('.') {
            Some((_, suffix)) => word.split('.').all(is_identifier) && !NAME_SUFFIXES.contains(&suffix),
            None => {
                is_compound_identifier(word)
                    || PLACEHOLDER_WORDS.contains(&word)
                    || is_same_identifier(word, key)
                    || self.declares_nested_property(word)
            }
        }
    }
}
