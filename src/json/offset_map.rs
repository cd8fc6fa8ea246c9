//! Maps byte offsets in a text to offsets in another encoding of the same text.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

/// The number of characters between two checkpoints, which bounds the cost of a lookup.
const CHECKPOINT_INTERVAL: usize = 128;

#[derive(Clone, Copy)]
enum TargetEncoding<'a> {
    Utf8,
    Utf16,
    /// The text is the content of a string literal in this source, and every backslash starts an escape.
    Escaped(&'a [u8]),
}

#[derive(Clone, Copy)]
pub struct OffsetMap<'a> {
    text: &'a str,
    target: TargetEncoding<'a>,
    /// `(offset in text, offset in the target)`, in ascending order. It is never empty.
    checkpoints: &'a [(usize, usize)],
}

impl<'a> OffsetMap<'a> {
    /// Maps to UTF-16 code units, as JavaScript indexes a string.
    pub fn for_utf16(text: &'a str, arena: &'a Bump) -> Self {
        Self::new(text, TargetEncoding::Utf16, 0, arena)
    }

    /// Maps to bytes of `source`, which has `text` at the offset `start`, either verbatim or escaped.
    pub(super) fn for_source(text: &'a str, source: &'a str, start: usize, arena: &'a Bump) -> Self {
        let is_verbatim = source[start..].starts_with(text);
        let target =
            if is_verbatim { TargetEncoding::Utf8 } else { TargetEncoding::Escaped(source.as_bytes()) };
        Self::new(text, target, start, arena)
    }

    fn new(text: &'a str, target: TargetEncoding<'a>, start: usize, arena: &'a Bump) -> Self {
        let map = Self { text, target, checkpoints: &[] };
        let checkpoints = map.iter_offsets((0, start)).step_by(CHECKPOINT_INTERVAL);
        Self { checkpoints: ArenaVec::from_iter_in(checkpoints, arena).into_bump_slice(), ..map }
    }

    pub fn map_range(&self, range: Range<usize>) -> Range<usize> {
        self.map_offset(range.start)..self.map_offset(range.end)
    }

    fn map_offset(&self, offset: usize) -> usize {
        let checkpoint = self.checkpoints[self.checkpoints.partition_point(|pair| pair.0 <= offset) - 1];
        self.iter_offsets(checkpoint).take_while(|pair| pair.0 <= offset).last().unwrap_or(checkpoint).1
    }

    /// Iterates over both offsets of each character from `first`, and then of the end of the text.
    fn iter_offsets(self, first: (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(Some(first), move |&(offset, target_offset)| {
            let character = self.text[offset..].chars().next()?;
            let width = match self.target {
                TargetEncoding::Utf8 => character.len_utf8(),
                TargetEncoding::Utf16 => character.len_utf16(),
                TargetEncoding::Escaped(source) => match source[target_offset..] {
                    [b'\\', b'u', ..] => 6 * character.len_utf16(),
                    [b'\\', ..] => 2,
                    _ => character.len_utf8(),
                },
            };
            Some((offset + character.len_utf8(), target_offset + width))
        })
    }
}
