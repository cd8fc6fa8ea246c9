//! Finds keywords and formats that no validator enforces, because they are misspelled or unknown.

use crate::json::Value;
use crate::text::{find_nearest_name, quote, rank_by_distance};

/// The keywords that a misspelling is compared with. Very short ones are too close to ordinary words.
const KEYWORDS: &[&str] = &[
    "$defs",
    "$ref",
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "const",
    "contains",
    "default",
    "definitions",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "description",
    "enum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "items",
    "maxContains",
    "maximum",
    "maxItems",
    "maxLength",
    "maxProperties",
    "minContains",
    "minimum",
    "minItems",
    "minLength",
    "minProperties",
    "multipleOf",
    "nullable",
    "oneOf",
    "pattern",
    "patternProperties",
    "prefixItems",
    "properties",
    "propertyNames",
    "required",
    "type",
    "unevaluatedItems",
    "unevaluatedProperties",
    "uniqueItems",
];

/// The formats that the validator asserts.
const FORMATS: &[&str] = &[
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "iban",
    "ipv4",
    "ipv6",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uri-template",
    "uuid",
];

/// From this length, a misspelled keyword may have two edits instead of one.
const LONG_KEYWORD_LENGTH: usize = 9;

/// Returns the keyword that `key` is probably a misspelling of, unless `schema` has that keyword too.
pub(super) fn find_intended_keyword(schema: Value, key: &str) -> Option<&'static str> {
    if KEYWORDS.contains(&key) || key.starts_with("x-") {
        return None;
    }
    let mut candidates = KEYWORDS.iter().copied().filter(|keyword| keyword.len().abs_diff(key.len()) <= 2);
    let &(distance, keyword) = rank_by_distance(key, &mut candidates).first()?;
    // Swapping two letters counts as two edits.
    let has_same_letters = key.len() == keyword.len() && keyword.chars().all(|letter| key.contains(letter));
    let max_distance = if keyword.len() >= LONG_KEYWORD_LENGTH || has_same_letters { 2 } else { 1 };
    (distance <= max_distance && schema.get(keyword).is_none()).then_some(keyword)
}

/// Returns a message if the `format` of the string `schema` is not enforced. Schema libraries implement their
/// own formats with a `pattern`, and Gemini marks an enum with one.
pub(super) fn describe_unenforced_format(schema: Value) -> Option<String> {
    let format = schema.get("format")?.as_str()?;
    if FORMATS.contains(&format) || ["pattern", "enum"].iter().any(|keyword| schema.get(keyword).is_some()) {
        return None;
    }
    let hint =
        find_nearest_name(format, FORMATS.iter().copied()).map(|name| format!("; did you mean \"{name}\"?"));
    Some(format!("the format {} is not enforced{}", quote(format), hint.unwrap_or_default()))
}
