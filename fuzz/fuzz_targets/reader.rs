//! Checks the invariants of the property tests on arbitrary text.

#![no_main]

#[path = "../../tests/properties/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|text: &str| {
    invariants::assert_matches_serde(text);
    invariants::assert_prefixes_are_truncated(text);
    invariants::parse_and_check_result(&invariants::TRANSFER_TOOL, text);
});
