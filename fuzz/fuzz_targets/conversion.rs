//! Checks the conversion round trip on schemas and values that are generated from arbitrary bytes.

#![no_main]

#[path = "../../tests/convert/byte_source.rs"]
mod byte_source;
#[path = "../../tests/convert/round_trip.rs"]
mod round_trip;
#[path = "../../tests/convert/schemas.rs"]
mod schemas;
#[path = "../../tests/convert/values.rs"]
mod values;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = &mut byte_source::ByteSource::new(bytes);
    let target = source.pick_item(&round_trip::TARGETS);
    let schema = schemas::generate_document(source);
    if let Err(failure) = round_trip::check_round_trip(&schema.to_string(), target, source) {
        panic!("{failure}");
    }
});
