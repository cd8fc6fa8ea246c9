//! Finds the names nearest to a misspelled one.

/// Only this many bytes of a name are compared, which bounds the cost of a suggestion.
const MAX_COMPARED_BYTES: usize = 64;

/// Returns `(edit distance, name)` for each of `names`, nearest to `input` first. Case and separators are
/// ignored.
pub fn rank_by_distance<'a>(input: &str, names: &mut dyn Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let normalize_name = |text: &str| -> Vec<u8> {
        text.bytes()
            .take(MAX_COMPARED_BYTES)
            .filter(|byte| !b"_- ".contains(byte))
            .map(|b| b.to_ascii_lowercase())
            .collect()
    };
    let input = normalize_name(input);
    let mut ranked: Vec<_> =
        names.map(|name| (strsim::generic_levenshtein(&input, &normalize_name(name)), name)).collect();
    ranked.sort_unstable();
    ranked
}

/// Returns the name that `input` is probably a misspelling of, if any.
pub fn find_nearest_name<'a>(input: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let max_distance = (input.len().min(MAX_COMPARED_BYTES) + 1) / 3;
    let mut candidates =
        names.into_iter().filter(|name| name.len().abs_diff(input.len()) <= max_distance + 2).take(256);
    rank_by_distance(input, &mut candidates).first().filter(|best| best.0 <= max_distance).map(|best| best.1)
}
