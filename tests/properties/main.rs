//! Seeded property tests of the parser's guarantees.

mod generate;
mod invariants;

use generate::Random;
use serde_json::{Value, json};
use toolgate::{Finish, Options, Tool, UnknownKeys, parse_json};

fn create_generators(count: u64) -> impl Iterator<Item = Random> {
    (0..count).map(|seed| Random(seed << 32))
}

fn format_compact_and_pretty(value: &Value) -> [String; 2] {
    [value.to_string(), format!("\r\t{value:#}\t\n")]
}

#[test]
fn reader_matches_serde_json() {
    for mut random in create_generators(5000) {
        for text in format_compact_and_pretty(&random.generate_syntax_heavy_value(3)) {
            assert!(parse_json(&text).is_ok(), "{text:?}");
            invariants::assert_matches_serde(&text);
            invariants::assert_matches_serde(&random.corrupt_text(&text));
        }
    }
}

#[test]
fn no_proper_prefix_of_an_object_is_accepted() {
    for mut random in create_generators(300) {
        format_compact_and_pretty(&random.generate_syntax_heavy_object(2))
            .iter()
            .for_each(|text| invariants::assert_prefixes_are_truncated(text));
    }
}

#[test]
fn surrounding_text_does_not_change_the_object() {
    let wrappers =
        [("```json\n", "\n```"), ("<think>{\"a\": 1}</think>", ""), ("Sure: ", " Done."), ("", "}")];
    for mut random in create_generators(3000) {
        let (value, (before, after)) = (random.generate_syntax_heavy_object(2), random.pick(&wrappers));
        let text = format!("{before}{value}{after}");
        assert!(
            parse_json(&text).is_ok_and(|parsed| invariants::is_approximately_equal(&parsed.value, &value)),
            "{text:?}"
        );
    }
}

#[test]
fn missing_bracket_or_quote_never_yields_a_different_value() {
    for mut random in create_generators(2000) {
        let value = json!({ "to": random.pick(&["Ada", "27", "a b", "x, y"]), "with": random.generate_simple_value(3), "n": 1 });
        for text in format_compact_and_pretty(&value) {
            for (index, _) in text.match_indices(['{', '}', '[', ']', '"']) {
                let corrupted = [&text[..index], &text[index + 1..]].concat();
                // Deleting a brace inside a string leaves standard JSON with a different value.
                if let (Ok(parsed), Err(_)) = (parse_json(&corrupted), corrupted.parse::<Value>()) {
                    assert_eq!(parsed.value, value, "{corrupted}");
                }
            }
        }
    }
}

#[test]
fn corrupted_text_yields_a_valid_value_or_feedback() {
    let call = json!({ "amount": "7", "currency": "eur", "tags": "[\"a\"]", "split": [{ "when": "null" }] });
    let call = call.to_string();
    let accepted = create_generators(20_000).filter_map(|mut random| {
        invariants::parse_and_check_result(&invariants::TRANSFER_TOOL, &random.corrupt_text(&call))
    });
    assert!(accepted.count() > 100);
}

#[test]
fn surrounding_fragments_never_change_the_value() {
    let value = json!({ "amount": 7, "currency": "USD" });
    let mut accepted_count = 0;
    for mut random in create_generators(10_000) {
        let text = format!("{}{value}{}", random.generate_text(), random.generate_text());
        if let Some(parsed) = invariants::parse_and_check_result(&invariants::TRANSFER_TOOL, &text) {
            // A reasoning block may hide the value, and leave an empty object.
            assert!(parsed == value || text.contains("think>"), "{text:?}");
            accepted_count += 1;
        }
    }
    assert!(accepted_count > 1000, "{accepted_count} accepted");
}

#[test]
fn issue_range_is_the_source_of_the_invalid_value() {
    let schema =
        json!({ "type": "object", "properties": { "x": { "type": "object" }, "y": { "type": "null" } } });
    let tool = Tool::new("t", &schema, Options { reject_artifacts: false, ..Options::default() }).unwrap();
    let encode = |text: &str| Value::from(text).to_string();
    for mut random in create_generators(2000) {
        let invalid = json!([random.generate_syntax_heavy_value(2)]);
        let arguments = json!({ "x": random.generate_syntax_heavy_object(2), "y": invalid }).to_string();
        let encoded_invalid = encode(&invalid.to_string());
        let encoded_invalid = &encoded_invalid[1..encoded_invalid.len() - 1];
        for (text, expected) in [
            (format!("<think>é</think>```json\n{arguments}\n```"), invalid.to_string().as_str()),
            (encode(&arguments), encoded_invalid),
            (format!("{{'name': 't', arguments: {}}}", encode(&arguments)), encoded_invalid),
        ] {
            let result = tool.parse(&text, Finish::Normal);
            assert_eq!(&text[tool.find_ranges(&text, &result)[0].clone()], expected, "{text:?}: {result:?}");
        }
    }
}

#[test]
fn artifact_rules_only_reject_and_can_be_disabled() {
    let schema = json!({ "type": "object", "properties": { "tags": { "type": "string" }, "when": {} } });
    let [strict, lenient] = [true, false].map(|reject_artifacts| {
        Tool::new("t", &schema, Options { reject_artifacts, ..Options::default() }).unwrap()
    });
    let mut rejected_count = 0;
    for mut random in create_generators(5000) {
        let value = json!({ "tags": random.generate_text() + random.pick(&["", "\u{8}eta", "\u{c}rac{"]) });
        assert_eq!(invariants::parse_and_check_result(&lenient, &value.to_string()).as_ref(), Some(&value));
        assert_eq!(strict.validate(&value), Ok(()));
        match invariants::parse_and_check_result(&strict, &value.to_string()) {
            Some(parsed) => assert_eq!(parsed, value),
            None => rejected_count += 1,
        }
    }
    assert!((1000..4000).contains(&rejected_count), "{rejected_count} rejected");
}

/// The oracle is the `jsonschema` crate on the original schema and serde_json values, so that schema
/// normalization and the arena representation are also tested.
#[test]
fn accepted_values_are_valid_against_the_original_schema() {
    let (mut unchanged_count, mut repaired_count) = (0, 0);
    for mut random in create_generators(1500) {
        let schema = random.generate_schema(3);
        let unknown_keys = random.pick(&[UnknownKeys::Reject, UnknownKeys::Strip, UnknownKeys::Allow]);
        let options = Options { unknown_keys, defaults: random.next_index(2) == 0, ..Options::default() };
        let (tool, oracle) =
            (Tool::new("t", &schema, options).unwrap(), jsonschema::draft202012::new(&schema).unwrap());
        for _ in 0..30 {
            let value = random.generate_simple_value(3);
            let (text, is_valid) = (value.to_string(), oracle.is_valid(&value));
            assert_eq!(tool.validate(&value).is_ok(), is_valid, "{value} under {schema}");
            let parsed = invariants::parse_and_check_result(&tool, &text);
            if is_valid && unknown_keys == UnknownKeys::Allow && !options.defaults {
                assert_eq!(parsed.as_ref(), Some(&value), "under {schema}");
                unchanged_count += 1;
            }
            let Some(parsed) = parsed else { continue };
            assert!(oracle.is_valid(&parsed), "{value} returned {parsed} under {schema}");
            if parsed != value && !options.defaults {
                assert!(
                    !tool.parse(&text, Finish::Unknown).unwrap().repairs.is_empty(),
                    "{value} under {schema}"
                );
                repaired_count += 1;
            }
        }
    }
    assert!(
        unchanged_count > 500 && repaired_count > 500,
        "{unchanged_count} unchanged, {repaired_count} repaired"
    );
}
