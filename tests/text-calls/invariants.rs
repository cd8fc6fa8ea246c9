//! Invariants of calls written as text for any input, shared by the property test and the fuzzer.

use std::sync::{Arc, LazyLock};

use bumpalo::Bump;
use toolgate::Options;
use toolgate::internals::{
    ArgumentParser, Arguments, Limits, Scanner, Schema, find_text_calls, parse_strict_json,
};

const TOOL_NAMES: &[&str] = &["save", "ship"];

/// For each format without escaping: the markup before a string value, its terminator, and the markup after that.
const STRING_MARKUP: [[&str; 3]; 6] = [
    ["<function=save>\n<parameter=text>\n", "\n</parameter>", "\n</function>"],
    ["<tool_call>save<arg_key>text</arg_key><arg_value>", "</arg_value>", "</tool_call>"],
    ["<invoke name=\"save\"><parameter name=\"text\">", "</parameter>", "</invoke>"],
    [
        "]<]minimax[>[<invoke name=\"save\">]<]minimax[>[<text>",
        "]<]minimax[>[</text>",
        "]<]minimax[>[</invoke>",
    ],
    [
        "<|DSML|invoke name=\"save\"><|DSML|parameter name=\"text\" string=\"true\">",
        "</|DSML|parameter>",
        "</|DSML|invoke>",
    ],
    ["<|tool_call>call:save{text:<|\"|>", "<|\"|>", "}<tool_call|>"],
];

/// Parts of those terminators. A value that has one can be byte for byte the markup of different calls.
const TERMINATOR_PARTS: [&str; 4] = ["</arg_value>", "minimax[>[</", "parameter>", "<|\"|>"];

static PARSER: LazyLock<ArgumentParser> = LazyLock::new(|| {
    let schema = r##"{
        "type": "object",
        "properties": {
            "text": { "type": "string" },
            "boxes": { "type": ["integer", "null"] },
            "id": { "type": ["string", "number"] },
            "stops": { "type": "array", "items": { "$ref": "#" } }
        },
        "required": ["text"]
    }"##;
    ArgumentParser::new(
        None,
        Some(Arc::new(Schema::new(schema, "{}", toolgate::FormatMode::Strict).unwrap())),
        Options::default(),
    )
});

/// Returns the name and the JSON arguments of each call, or nothing if one is rejected.
fn read_calls(text: &str) -> Vec<(String, String)> {
    let arena = Bump::new();
    let calls = find_text_calls(text, TOOL_NAMES, &arena).and_then(|attempt| attempt.calls.ok());
    let converted = calls.iter().flatten().map(|call| {
        let json = match call.arguments {
            Arguments::Json(json) => json.to_owned(),
            Arguments::Tags { source, .. } => PARSER.convert_markup_to_json(source, &arena).ok()?,
        };
        Some((call.name.to_owned(), json))
    });
    converted.collect::<Option<_>>().unwrap_or_default()
}

/// Returns how many bytes the stream filter forwards if `text` arrives in chunks of about `chunk_length` bytes.
fn count_forwarded_bytes(text: &str, chunk_length: usize) -> usize {
    let (mut state, mut forwarded_length, mut received_length) = (0, 0, 0);
    while received_length < text.len() {
        received_length = text.ceil_char_boundary(received_length + chunk_length);
        let output =
            Scanner::from_bits(state).filter_chunk(&text[forwarded_length..received_length], TOOL_NAMES);
        forwarded_length += output.safe_length;
        let Some(scanner) = output.next_scanner else { break };
        state = scanner.to_bits();
    }
    forwarded_length
}

/// Checks the invariants for `text` as a whole message.
pub fn check_message(text: &str) {
    let arena = Bump::new();
    let Some(attempt) = find_text_calls(text, TOOL_NAMES, &arena) else { return };
    for chunk_length in [1, 7, text.len()] {
        assert!(count_forwarded_bytes(text, chunk_length) <= attempt.offset, "the filter forwarded markup");
    }
    let calls = read_calls(text);
    if !calls.is_empty() {
        assert_eq!(read_calls(&text[attempt.offset..]), calls, "the prose changed the calls");
        assert_eq!(read_calls(&format!("{text}\nNo, wait.")), [], "text after the calls was ignored");
    }
    if !text.to_ascii_lowercase().contains("</think>") {
        assert_eq!(read_calls(&format!("<think>{text}")), [], "a call in reasoning was accepted");
    }
}

/// Checks that `value` reads back unchanged, or is rejected, as a string parameter in each format.
pub fn check_string_value(value: &str) {
    if TERMINATOR_PARTS.iter().any(|part| value.contains(part)) {
        return;
    }
    for [start, terminator, end] in STRING_MARKUP {
        assert_eq!(read_calls(&format!("{start}{value}")), [], "a truncated value was accepted");
        match &read_calls(&format!("{start}{value}{terminator}{end}"))[..] {
            [] => assert!(value.contains(['<', '\n', '\r']), "a value without markup or layout was rejected"),
            [(name, json)] => {
                let arena = Bump::new();
                let arguments = parse_strict_json(json, &arena, Limits::ARGUMENTS).unwrap();
                assert_eq!((name.as_str(), arguments.members()), ("save", &[("text", value.into())][..]));
            }
            calls => panic!("a string value became {} calls", calls.len()),
        }
    }
}
