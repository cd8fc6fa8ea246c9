//! Checks the fuzzer's invariants on seeded sequences of the tokens in its dictionary.

#[allow(dead_code, reason = "only `Random` is used")]
#[path = "../properties/generate.rs"]
mod generate;
mod invariants;

use generate::Random;
use percent_encoding::percent_decode_str;

/// Complete calls, so that enough of the generated messages are accepted.
const CALLS: [&str; 4] = [
    "<function=save>\n<parameter=text>\na\n</parameter>\n</function>",
    "<tool_call>save<arg_key>text</arg_key><arg_value>5</arg_value></tool_call>",
    r#"{"name":"ship","arguments":{"boxes":1}}"#,
    "[ship(boxes=1)]",
];

const SEPARATORS: [&str; 8] = [" ", "\n", "\"", "`", ">", ";", "}", "é"];

fn read_dictionary() -> Vec<String> {
    let parse_line = |line: &str| {
        let encoded = line[1..line.len() - 1].replace("\\\"", "\"").replace("\\x", "%");
        percent_decode_str(&encoded).decode_utf8().unwrap().into_owned()
    };
    include_str!("../../fuzz/markup.dict").lines().map(parse_line).collect()
}

#[test]
fn token_sequences_satisfy_the_invariants() {
    let dictionary = read_dictionary();
    for seed in 0..5000 {
        let mut random = Random(seed << 32);
        let text: String = (0..=random.next_index(6))
            .map(|_| match random.next_index(4) {
                0 => random.pick(&CALLS).to_owned(),
                1 => random.pick(&SEPARATORS).to_owned(),
                _ => random.pick(&dictionary),
            })
            .collect();
        let result = std::panic::catch_unwind(|| {
            invariants::check_message(&text);
            invariants::check_string_value(&text);
        });
        assert!(result.is_ok(), "{text:?}");
    }
}
