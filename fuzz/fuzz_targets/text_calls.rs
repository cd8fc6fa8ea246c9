//! Checks the invariants of calls written as text. The input is both a message and a string value.

#![no_main]

#[path = "../../tests/text-calls/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|text: &str| {
    invariants::check_message(text);
    invariants::check_string_value(text);
});
