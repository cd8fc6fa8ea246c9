//! Legal names for tools and properties.

use std::collections::HashSet;

use bumpalo::Bump;

/// Restricts names to ASCII letters, digits, `_` and `extra_characters`.
#[derive(Clone, Copy, Debug)]
pub struct NameRule {
    pub max_length: usize,
    pub extra_characters: &'static str,
    /// The first character must be a letter or `_`.
    pub letter_first: bool,
}

impl NameRule {
    pub fn allows_name(self, name: &str) -> bool {
        (1..=self.max_length).contains(&name.len())
            && name.chars().all(|character| self.allows_character(character))
            && self.has_legal_start(name)
    }

    pub fn format_requirement(self) -> String {
        let Self { max_length, extra_characters, letter_first } = self;
        let start = if letter_first { ", starting with a letter or _" } else { "" };
        format!("1 to {max_length} ASCII letters, digits or any of \"_{extra_characters}\"{start}")
    }

    /// Returns a unique legal name for each of `names`, which must be distinct. Legal names are unchanged.
    pub fn assign_wire_names<'a>(self, names: &[&'a str], arena: &'a Bump) -> Vec<&'a str> {
        if names.iter().all(|name| self.allows_name(name)) {
            return names.to_vec();
        }
        let mut used_names: HashSet<&str> = names.iter().copied().collect();
        let mut suffixes = (2..).map(|count| format!("_{count}"));
        let mut create_wire_name = |name: &str| {
            let stem = self.sanitize_name(name);
            let mut candidate = stem.clone();
            while used_names.contains(candidate.as_str()) {
                let suffix = suffixes.next().unwrap_or_default();
                candidate = [&stem[..stem.len().min(self.max_length - suffix.len())], &suffix].concat();
            }
            let wire_name = &*arena.alloc_str(&candidate);
            used_names.insert(wire_name);
            wire_name
        };
        names.iter().map(|name| if self.allows_name(name) { *name } else { create_wire_name(name) }).collect()
    }

    fn allows_character(self, character: char) -> bool {
        character.is_ascii_alphanumeric() || character == '_' || self.extra_characters.contains(character)
    }

    fn has_legal_start(self, name: &str) -> bool {
        !self.letter_first || name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    fn sanitize_name(self, name: &str) -> String {
        let is_separator = |character| !self.allows_character(character);
        let words: Vec<_> = name.split(is_separator).filter(|word| !word.is_empty()).collect();
        let mut sanitized = if words.is_empty() { "name".to_owned() } else { words.join("_") };
        if !self.has_legal_start(&sanitized) {
            sanitized.insert(0, '_');
        }
        sanitized.truncate(self.max_length);
        sanitized
    }
}
