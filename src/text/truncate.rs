//! Measures and truncates text in UTF-16 code units.

use std::borrow::Cow;

use wide::u8x16;

/// Returns the length of `text` as JavaScript counts it, in UTF-16 code units.
pub fn count_utf16_units(text: &str) -> usize {
    // A continuation byte adds no unit, and the first of four bytes adds two.
    let (blocks, remainder) = text.as_bytes().as_chunks();
    let mut unit_count = text.len();
    for block in blocks.iter().map(|block| u8x16::from_array(*block)) {
        if block.to_bitmask() == 0 {
            continue;
        }
        let count_prefix = |mask: u8, prefix: u8| {
            (block & u8x16::splat(mask)).simd_eq(u8x16::splat(prefix)).to_bitmask().count_ones()
        };
        unit_count = unit_count + count_prefix(0xF0, 0xF0) as usize - count_prefix(0xC0, 0x80) as usize;
    }
    for byte in remainder {
        unit_count = unit_count + usize::from(byte & 0xF0 == 0xF0) - usize::from(byte & 0xC0 == 0x80);
    }
    unit_count
}

/// Returns the byte offset at which `text` plus an ellipsis fits in `limit` UTF-16 units, or `None` if all of
/// `text` fits.
#[inline]
fn find_truncation_offset(text: &str, limit: usize) -> Option<usize> {
    if text.len() <= limit || text.encode_utf16().nth(limit).is_none() {
        return None;
    }
    let mut unit_count = 0;
    text.find(|c: char| {
        unit_count += c.len_utf16();
        unit_count >= limit
    })
}

/// Truncates `text` to `limit` UTF-16 units, including the ellipsis.
#[inline]
pub fn truncate_text(text: &str, limit: usize) -> Cow<'_, str> {
    find_truncation_offset(text, limit).map_or(text.into(), |end| [&text[..end], "…"].concat().into())
}

/// Truncates `text[start..]` in place to `limit` UTF-16 units, including the ellipsis.
pub fn truncate_text_from(text: &mut String, start: usize, limit: usize) {
    if let Some(end) = find_truncation_offset(&text[start..], limit) {
        text.truncate(start + end);
        text.push('…');
    }
}
