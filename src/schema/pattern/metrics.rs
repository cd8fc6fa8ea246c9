//! The measurements of a subexpression from which the cost of a pattern is estimated.

/// A bit set of ASCII characters. The highest bit represents all other characters.
pub(super) type CharSet = u128;
pub(super) const ANY: CharSet = CharSet::MAX;
pub(super) const NOT_ASCII: CharSet = 1 << 127;

pub(super) fn create_char_range(first: char, last: char) -> CharSet {
    let bit = |c: char| u32::from(c).min(127);
    (ANY >> (127 - bit(last))) & (ANY << bit(first))
}

/// The size and ambiguity of a subexpression.
#[derive(Clone, Copy, Default)]
pub(super) struct Metrics {
    pub estimated_bytes: usize,
    pub atom_count: usize,
    /// The number of its atoms that can be active at once during a match. Matching is slow when this is
    /// large.
    pub active_states: usize,
    /// The characters that it can consume.
    pub chars: CharSet,
    /// The characters consumed by quantifiers that may still be active at its end.
    pub pending_chars: CharSet,
    pub is_unbounded: bool,
    /// Whether it can match in more than one way.
    pub is_ambiguous: bool,
    /// Whether it contains a `|`.
    pub has_alternatives: bool,
}

impl Metrics {
    /// Returns the sum of these metrics and `copies` times `other`.
    pub fn add_copies(self, other: Self, copies: usize) -> Self {
        Self {
            estimated_bytes: self
                .estimated_bytes
                .saturating_add(other.estimated_bytes.saturating_mul(copies)),
            atom_count: self.atom_count.saturating_add(other.atom_count.saturating_mul(copies)),
            chars: self.chars | other.chars,
            is_unbounded: self.is_unbounded || other.is_unbounded,
            is_ambiguous: self.is_ambiguous || other.is_ambiguous,
            has_alternatives: self.has_alternatives || other.has_alternatives,
            ..self
        }
    }
}
