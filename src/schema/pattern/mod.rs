//! The features and estimated costs of a regular expression.

mod metrics;
mod parser;

use bumpalo::Bump;

use parser::parse_pattern;

/// The number of steps after which a backtracking match is aborted and the value is rejected.
pub(super) const BACKTRACK_LIMIT: usize = 100_000;

/// Budget units for matching a text: a constant, a term per byte, and a term per 8 pairs of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct MatchCost {
    pub constant: usize,
    pub linear: usize,
    pub quadratic: usize,
}

impl MatchCost {
    pub fn saturating_add(self, other: Self) -> Self {
        let constant = self.constant.saturating_add(other.constant);
        Self {
            constant,
            linear: self.linear.saturating_add(other.linear),
            quadratic: self.quadratic + other.quadratic,
        }
    }

    pub fn estimate_for(self, text: &str) -> usize {
        let per_byte = self.linear.saturating_add(self.quadratic.saturating_mul(text.len() / 8));
        // Even with backtracking, a short text can match in only a few ways.
        let constant = self.constant.min(16 << text.len().min(24));
        per_byte.saturating_mul(text.len()).saturating_add(constant)
    }
}

/// A pattern without lookaround that a text must match, or must not match if `is_negated`.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatternPart<'a> {
    pub source: &'a str,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pattern<'a> {
    pub source: &'a str,
    pub has_lookaround: bool,
    pub has_backreference: bool,
    pub has_word_boundary: bool,
    pub has_unicode_class: bool,
    /// Inline flags, atomic groups and similar syntax that only some engines support.
    pub has_extension: bool,
    /// The largest count in a `{n,m}`.
    pub max_repeat_count: usize,
    pub(super) has_word_or_digit_class: bool,
    /// If the pattern is `^`, lookaheads and a remainder: the equivalent conjunction, which is matched in
    /// linear time. Otherwise empty.
    pub(super) parts: &'a [PatternPart<'a>],
    pub(super) backtracks: bool,
    pub(super) estimated_bytes: usize,
    pub(super) cost: MatchCost,
    /// The cost in `patternProperties`, where the pattern cannot be replaced by its `parts`.
    pub(super) key_cost: MatchCost,
}

impl<'a> Pattern<'a> {
    /// Parses `source`. An error completes a sentence that begins with the pattern.
    pub fn parse(source: &str, arena: &'a Bump) -> Result<Self, &'static str> {
        parse_pattern(source, arena)
    }

    /// Whether matching can reach enough states to fill the engine's DFA cache.
    pub(super) fn has_many_states(&self) -> bool {
        self.cost.linear > 6
    }
}
