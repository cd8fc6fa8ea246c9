//! The lossless interpretations of a value that has the wrong type.

use super::ParseState;
use crate::budget;
use crate::json::{Number, RepairCode, Value, parse_literal};
use crate::schema::{Graph, NodeId, Types, equals_ignoring_case};

/// The key under which a conversion from XML puts the items of an array, as MiniMax models do.
pub const ITEM_WRAPPER_KEY: &str = "item";

/// Returns the scalars that `value` may represent under the node `id`. The caller must validate each.
pub(super) fn get_scalar_candidates<'a>(
    graph: &Graph<'a>,
    id: NodeId,
    value: Value<'a>,
    state: &ParseState,
) -> Vec<(Value<'a>, RepairCode)> {
    let (allowed_types, mut candidates) = (graph[id].allowed_types, Vec::new());
    match value {
        Value::String(text) => {
            candidates.extend(parse_quoted_scalar(text.trim()).filter(|_| !is_untyped(allowed_types)));
            if allowed_types.contains(Types::STRING) {
                push_matching_enum_members(graph, id, value, RepairCode::EnumCase, &mut candidates);
            }
        }
        Value::Number(number) if !has_original_digits(number, state) => {}
        // The schema allows numbers, so this value failed a numeric constraint. Coerce it to a string only if
        // it matches an enum member.
        Value::Number(number) if allowed_types.intersects(Types::NUMBER) => {
            push_matching_enum_members(
                graph,
                id,
                number.literal().into(),
                RepairCode::ToString,
                &mut candidates,
            );
        }
        Value::Number(number) => candidates.push((number.literal().into(), RepairCode::ToString)),
        // A boolean for a free-text string is more likely a model error than the word, so only enum members
        // are candidates.
        Value::Bool(flag) => {
            push_matching_enum_members(
                graph,
                id,
                if flag { "true" } else { "false" }.into(),
                RepairCode::ToString,
                &mut candidates,
            );
        }
        _ => {}
    }
    candidates
}

/// Whether a node leaves the type unconstrained. Its other constraints then do not justify a type coercion.
pub(super) fn is_untyped(allowed_types: Types) -> bool {
    (allowed_types | Types::NULL) == Types::ALL
}

/// Whether the literal has the characters that the model wrote: not `1.1` for `1.10`, or `49` for `+49`.
fn has_original_digits(number: Number, state: &ParseState) -> bool {
    !state.text_repairs.contains(RepairCode::NumberForm)
        && !state.has_separated_number
        && (!state.is_rounded || (number.is_integer_literal() && number.is_js_safe()))
}

fn parse_quoted_scalar(text: &str) -> Option<(Value<'_>, RepairCode)> {
    match parse_literal(text) {
        Some(Value::Null) => Some((Value::Null, RepairCode::StringToNull)),
        Some(boolean) => Some((boolean, RepairCode::StringToBoolean)),
        None => {
            let is_exact = |number: &Number| number.is_js_safe() && number.round_trips_through_f64();
            let number = Number::parse(text).filter(is_exact).filter(|_| !looks_like_thousands(text))?;
            Some((Value::Number(number), RepairCode::StringToNumber))
        }
    }
}

/// `"1.500"` means 1500 in many European locales.
fn looks_like_thousands(text: &str) -> bool {
    text.trim_start_matches('-')
        .split_once('.')
        .is_some_and(|(integer, fraction)| integer.len() <= 3 && integer != "0" && fraction.len() == 3)
}

/// Adds the enum members of the node `id` that equal `text` case-insensitively, unless the case of any is
/// significant.
fn push_matching_enum_members<'a>(
    graph: &Graph<'a>,
    id: NodeId,
    text: Value<'a>,
    code: RepairCode,
    candidates: &mut Vec<(Value<'a>, RepairCode)>,
) {
    let (initial_count, mut is_case_significant) = (candidates.len(), false);
    graph.any_in_place(id, &mut |node| {
        let enum_values = node.enum_values.unwrap_or_default();
        for member in enum_values.iter().filter(|member| equals_ignoring_case(&text, member)) {
            is_case_significant |= !is_case_variant(&text, member);
            if !candidates.iter().any(|candidate| candidate.0 == *member) {
                candidates.push((*member, code));
            }
        }
        !budget::try_consume(1 + enum_values.len())
    });
    if is_case_significant {
        candidates.truncate(initial_count);
    }
}

/// Whether `written` equals `member` except for letter case that has no meaning. In a symbol it may have one:
/// `1M` is a month and `1m` a minute, and `GBp` is a hundredth of `GBP`.
pub fn is_case_variant(written: &Value, member: &Value) -> bool {
    fn split_words<'a>(value: &Value<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        value.as_str().unwrap_or_default().split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
    }
    let is_lowercase = |word: &str| !word.contains(char::is_uppercase);
    let is_uppercase = |word: &str| !word.contains(char::is_lowercase);
    let is_regular = |word: &str| is_uppercase(word) || is_lowercase(&word[word.ceil_char_boundary(1)..]);
    if !equals_ignoring_case(written, member) {
        return false;
    }
    let has_long_word = split_words(member).any(|word| word.len() > 2);
    split_words(written).zip(split_words(member)).all(|(written, member)| match member.chars().count() {
        _ if written == member => true,
        1 => has_long_word,
        // `Mb` is not `MB`, and the prefixes mega and milli differ only in case.
        2 => {
            let is_uniform = |word: &str| is_lowercase(word) || is_uppercase(word);
            let has_lowercase_spelling = is_lowercase(written) || is_lowercase(member);
            (is_uniform(written) && is_uniform(member))
                || (has_lowercase_spelling
                    && is_regular(written)
                    && is_regular(member)
                    && !member.starts_with(['m', 'M']))
        }
        3 | 4 => is_lowercase(written) || (is_regular(written) && is_regular(member)),
        _ => true,
    })
}

/// Whether `text` starts like the JSON text of a container, complete or not.
pub(super) fn looks_like_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[', '`'])
}

/// Whether `value` can only mean one array item: not an empty array, and not several items in one string.
pub(super) fn is_single_item(value: Value) -> bool {
    match value {
        Value::Null | Value::Array(_) | Value::Object([]) => false,
        // `{"item": [1, 2]}` is an array that was converted from XML.
        Value::Object([(_, Value::Array(_))]) => false,
        Value::String(text) => {
            let means_empty = ["", "null", "none", "undefined", "n/a"]
                .iter()
                .any(|placeholder| text.trim().eq_ignore_ascii_case(placeholder));
            !means_empty
                && !looks_like_json(text)
                && !text.contains([',', ';', '|', '\n', '\r', '\t', '，', '、', '；'])
                && !has_several_parts(text)
        }
        _ => true,
    }
}

/// Whether `text` is XML elements, or several quoted strings or addresses that are separated by spaces.
fn has_several_parts(text: &str) -> bool {
    let addresses = text.split(' ').filter(|word| word.contains('@') || word.contains("://"));
    (text.trim_start().starts_with('<') && text.contains("</"))
        || text.contains("\" \"")
        || text.contains("' '")
        || addresses.count() > 1
}
