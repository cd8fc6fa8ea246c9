//! Seeded property tests of the conversion round trip. Set `CONVERSION_SEEDS=100000` for a longer run.

mod byte_source;
mod round_trip;
mod schemas;
mod values;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use byte_source::ByteSource;
use round_trip::{TARGETS, check_round_trip};

fn generate_bytes(seed: usize) -> Vec<u8> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    (0..256).flat_map(|index| hasher.hash_one((seed, index)).to_le_bytes()).collect()
}

/// Reports the shortest failures, which are the easiest to read.
fn assert_round_trips(results: impl Iterator<Item = Result<usize, String>>) {
    let results: Vec<_> = results.collect();
    let mut failures: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).cloned().collect();
    failures.sort_by_key(String::len);
    assert!(
        failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures[..failures.len().min(20)].join("\n")
    );
    assert!(results.iter().flatten().sum::<usize>() > 2 * results.len(), "too few values were valid");
}

#[test]
fn random_schemas_round_trip() {
    let seed_count = std::env::var("CONVERSION_SEEDS")
        .map_or(600, |count| count.parse().expect("CONVERSION_SEEDS must be an integer"));
    assert_round_trips((0..seed_count).map(|seed| {
        let bytes = generate_bytes(seed);
        let source = &mut ByteSource::new(&bytes);
        check_round_trip(
            &schemas::generate_document(source).to_string(),
            TARGETS[seed % TARGETS.len()],
            source,
        )
    }));
}

#[test]
#[ignore = "requires the corpus in ../shared/data/tools; run with --include-ignored"]
fn real_schemas_round_trip() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/tools");
    let files =
        directory.read_dir().unwrap_or_else(|error| panic!("cannot read {}: {error}", directory.display()));
    let mut texts: Vec<_> =
        files.flatten().filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
    texts.sort();
    assert_round_trips(texts.iter().flat_map(|text| text.lines()).enumerate().map(|(seed, line)| {
        let tool: serde_json::Value = serde_json::from_str(line).expect("each corpus line must be JSON");
        check_round_trip(
            &tool["schema"].to_string(),
            TARGETS[seed % TARGETS.len()],
            &mut ByteSource::new(&generate_bytes(seed)),
        )
    }));
}
