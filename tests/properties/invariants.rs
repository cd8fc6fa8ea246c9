//! Invariants for any input text, shared by the property tests and the fuzzer.

use std::sync::LazyLock;

use serde_json::{Value, json};
use toolgate::{Accepted, Finish, Options, Reason, Refused, Tool, parse_json};

/// A tool whose schema exercises every coercion.
pub static TRANSFER_TOOL: LazyLock<Tool> = LazyLock::new(|| {
    let schema = json!({
        "type": "object",
        "properties": {
            "amount": { "type": "integer", "minimum": 1, "maximum": 100 },
            "currency": { "enum": ["EUR", "USD"], "default": "EUR" },
            "tags": { "type": "array", "items": { "type": "string" }, "uniqueItems": true },
            "when": { "anyOf": [{ "type": "boolean" }, { "type": "number" }, { "type": "null" }] },
            "split": { "type": "array", "items": { "$ref": "#" } }
        }
    });
    Tool::new("transfer", &schema, Options::default()).unwrap()
});

/// Asserts that standard JSON parses as in serde_json, and that other text is accepted only with a repair.
pub fn assert_matches_serde(text: &str) {
    const STRICTER_THAN_SERDE: [&str; 3] = ["duplicate-key", "unsafe-number", "too-deep"];
    match (parse_json(text), serde_json::from_str::<Value>(text)) {
        (Ok(actual), Ok(expected)) => {
            assert!(
                is_approximately_equal(&actual.value, &expected),
                "{text:?} was parsed as {}",
                actual.value
            );
            assert!(
                actual.repairs.iter().all(|repair| repair.code == "duplicate-key"),
                "{text:?}: {actual:?}"
            );
        }
        (Ok(actual), Err(_)) => assert!(!actual.repairs.is_empty(), "{text:?} was accepted without a repair"),
        (Err(actual), Ok(_)) => {
            assert!(STRICTER_THAN_SERDE.contains(&&*actual.issues[0].code), "{text:?}: {actual}")
        }
        (Err(_), Err(_)) => {}
    }
}

/// If `text` is an accepted standard JSON object, asserts that every proper prefix fails as `Truncated`.
pub fn assert_prefixes_are_truncated(text: &str) {
    let text = text.trim_ascii();
    if !serde_json::from_str(text).is_ok_and(|value: Value| value.is_object()) || parse_json(text).is_err() {
        return;
    }
    for (end, _) in text.char_indices() {
        let prefix = &text[..end];
        assert_eq!(
            parse_json(prefix).map_err(|failure| failure.reason),
            Err(Reason::Truncated),
            "{prefix:?}"
        );
    }
}

/// Asserts that an accepted value is valid, and that a failure has feedback within `feedback_limit`.
pub fn parse_and_check_result(tool: &Tool, text: &str) -> Option<Value> {
    let result = tool.parse(text, Finish::Unknown);
    assert_ranges_are_slices(tool, text, &result);
    match result {
        Ok(call) => {
            assert_eq!(tool.validate(&call.value), Ok(()), "{text:?} returned {}", call.value);
            Some(call.value)
        }
        Err(failure) => {
            let length = failure.feedback.encode_utf16().count();
            assert!((1..=Options::default().feedback_limit).contains(&length), "{text:?}: {failure}");
            assert!(!failure.feedback.contains("<|"), "{text:?}: {failure}");
            assert!(!failure.issues.is_empty(), "{text:?}: {failure}");
            None
        }
    }
}

/// Asserts that each repair or issue of `result` has a range that is a valid slice of `text`.
fn assert_ranges_are_slices(tool: &Tool, text: &str, result: &Result<Accepted, Refused>) {
    let ranges = tool.find_ranges(text, result);
    let subject_count =
        result.as_ref().map_or_else(|failure| failure.issues.len(), |call| call.repairs.len());
    assert_eq!(ranges.len(), subject_count, "{text:?}");
    assert!(ranges.iter().all(|range| text.get(range.clone()).is_some()), "{text:?}: {ranges:?}");
}

/// Equality that ignores the last bits of a float, which serde_json does not round exactly by default.
pub fn is_approximately_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => {
            let (left, right) = (left.as_f64().unwrap(), right.as_f64().unwrap());
            (left - right).abs() <= left.abs() * 4.0 * f64::EPSILON
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(left, right)| is_approximately_equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            let has_equal_member = |(key, left)| {
                right.get::<String>(key).is_some_and(|right| is_approximately_equal(left, right))
            };
            left.len() == right.len() && left.iter().all(has_equal_member)
        }
        _ => left == right,
    }
}
