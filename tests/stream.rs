//! Seeded property tests for streaming: chunk boundaries do not affect the partial value.

use std::sync::Arc;

use bumpalo::Bump;
use serde_json::{Value, json};
use toolgate::internals::{ArgumentParser, ChangeKind, Limits, Schema, Stream, parse_strict_json};
use toolgate::{FormatMode, Options, Provider, Target};

const ROUND_COUNT: u64 = 1000;

/// Park and Miller's generator.
struct Random(u64);

impl Random {
    fn next_index(&mut self, limit: usize) -> usize {
        self.0 = self.0 * 48271 % 0x7fff_ffff;
        self.0 as usize % limit
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.next_index(items.len())].clone()
    }

    fn generate_text(&mut self) -> String {
        let fragments =
            ["a", "value", "key", " ", "\"", "\\", "\n", "\u{1}", "é", "注", "😀", "{", "],", "</think>"];
        let max_length = self.pick(&[4, 4, 4, 400]);
        (0..self.next_index(max_length)).map(|_| self.pick(&fragments)).collect()
    }

    fn generate_value(&mut self, depth: usize) -> Value {
        match self.next_index(if depth == 0 { 2 } else { 4 }) {
            0 => self.pick(&[json!(null), json!(true), json!(0), json!(-1250), json!(2.5), json!(1e-7)]),
            1 => self.generate_text().into(),
            2 => (0..self.next_index(4)).map(|_| self.generate_value(depth - 1)).collect(),
            _ => self.generate_object(depth),
        }
    }

    fn generate_object(&mut self, depth: usize) -> Value {
        (0..self.next_index(4)).map(|_| (self.generate_text(), self.generate_value(depth - 1))).collect()
    }

    /// Returns `text` with a few malformed syntax fragments inserted or substituted.
    fn corrupt_text(&mut self, text: &str) -> String {
        let fragments = [
            "",
            "\n",
            " ",
            ",",
            ":",
            "\"",
            "'",
            "“",
            "<|\"|>",
            "{",
            "}",
            "[",
            "]",
            "\\",
            "\\u",
            "\\ud83d",
            "// c\n",
            "/*",
            "*/",
            "# ",
            "True",
            "New York",
            "，",
            "```json\n",
            "<think>",
            "</think>",
            "[THINK]",
            "◁",
            "+5",
        ];
        let mut text = text.to_owned();
        for _ in 0..self.next_index(5) {
            let start = text.floor_char_boundary(self.next_index(text.len() + 1));
            let end = text.floor_char_boundary(start + self.next_index(3));
            text.replace_range(start..end, self.pick(&fragments));
        }
        text
    }
}

/// A stream, and the value that its patches build.
struct PatchConsumer<'a> {
    stream: Stream<'a>,
    root_holder: Value,
    /// The path of the most recently set value.
    path: Vec<Value>,
}

impl<'a> PatchConsumer<'a> {
    fn new(parser: &'a ArgumentParser) -> Self {
        Self { stream: parser.create_stream(), root_holder: json!([]), path: Vec::new() }
    }

    fn feed(&mut self, text: &str) -> Option<&Value> {
        let mut output = String::new();
        let patch: Vec<Value> = match self.stream.feed(text, &Bump::new(), &mut output) {
            ChangeKind::Append => vec![output.into()],
            ChangeKind::Patch => serde_json::from_str(&output).unwrap(),
        };
        if patch[0] != "" {
            let Value::String(open) = self.get_latest_value() else { panic!("no string is open") };
            open.push_str(patch[0].as_str().unwrap());
        }
        for [depth, key, value] in patch[1..].as_chunks().0 {
            self.path.truncate(depth.as_u64().unwrap() as usize);
            if key.is_null() {
                self.root_holder = json!([]);
            } else {
                self.path.push(key.clone());
                *self.get_latest_value() = value.clone();
            }
        }
        self.root_holder.get(0)
    }

    fn get_latest_value(&mut self) -> &mut Value {
        self.path.iter().fold(&mut self.root_holder, |container, key| {
            let Some(index) = key.as_u64().map(|index| index as usize) else {
                return &mut container[key.as_str().unwrap()];
            };
            let items = container.as_array_mut().unwrap();
            items.resize(items.len().max(index + 1), Value::Null);
            &mut items[index]
        })
    }
}

/// Feeds `text` in chunks of random length, and returns the final value.
fn feed_in_chunks(parser: &ArgumentParser, text: &str, random: &mut Random) -> Option<Value> {
    let (mut consumer, mut offset) = (PatchConsumer::new(parser), 0);
    let max_length = random.pick(&[1, 3, 20, 700]);
    while offset < text.len() {
        let end = text.ceil_char_boundary(offset + 1 + random.next_index(max_length));
        consumer.feed(&text[offset..end]);
        offset = end;
    }
    consumer.feed("").cloned()
}

fn create_schemaless_parser() -> ArgumentParser {
    ArgumentParser::new(None, None, Options::default())
}

/// Returns OpenAI and Gemini parsers for a schema with maps, JSON text, a tuple and a union.
fn create_wire_parsers() -> [ArgumentParser; 2] {
    let branch = |kind, body| json!({ "type": "object", "properties": { "body": body, "kind": { "const": kind } }, "required": ["kind"] });
    let schema = json!({
        "type": "object",
        "properties": {
            "maybe": { "type": ["string", "null"] },
            "tuple": { "type": "array", "prefixItems": [{ "type": "string" }], "items": {} },
            "union": { "anyOf": [
                branch("text", json!({ "type": "string" })),
                branch("map", json!({ "type": "object", "additionalProperties": { "type": "array" } })),
            ] },
        },
        "additionalProperties": true,
    });
    let schema = Arc::new(Schema::new(&schema.to_string(), "{}", FormatMode::Strict).unwrap());
    let parser = ArgumentParser::new(None, Some(schema), Options::default());
    [Provider::Openai, Provider::Gemini]
        .map(|provider| parser.with_wire_schema("tool", Target::new(provider, None)))
}

/// Returns arguments for a parser from `create_wire_parsers`, and their wire encoding.
fn generate_call(parser: &ArgumentParser, random: &mut Random) -> (Value, String) {
    let unions = [
        json!({ "kind": "text", "body": random.generate_text() }),
        json!({ "kind": "map", "body": { random.generate_text(): [random.generate_value(2)] } }),
        json!({ "kind": "map" }),
    ];
    let mut value = random.generate_object(3);
    value["maybe"] = random.pick(&[json!(null), json!("text")]);
    value["tuple"] = json!([random.generate_text(), random.generate_value(2)]);
    value["union"] = random.pick(&unions);
    let (text, arena) = (value.to_string(), Bump::new());
    let wire_text =
        parser.encode(parse_strict_json(&text, &arena, Limits::ARGUMENTS).unwrap(), &arena).to_json();
    (value, wire_text)
}

#[test]
fn valid_json_streams_to_its_parsed_value() {
    let (parser, mut random) = (create_schemaless_parser(), Random(1));
    for round in 0..ROUND_COUNT {
        let value =
            if round % 3 == 0 { json!([random.generate_value(4)]) } else { random.generate_object(4) };
        let text = if round % 2 == 0 { format!("{value}") } else { format!("{value:#}") };
        assert_eq!(feed_in_chunks(&parser, &text, &mut random), Some(value), "{text}");
    }
}

#[test]
fn wire_arguments_stream_to_their_decoded_value() {
    let mut random = Random(2);
    for parser in &create_wire_parsers() {
        for _ in 0..ROUND_COUNT / 2 {
            let (value, text) = generate_call(parser, &mut random);
            assert_eq!(feed_in_chunks(parser, &text, &mut random), Some(value), "{text}");
        }
    }
}

#[test]
fn result_is_independent_of_chunk_boundaries() {
    let ([openai, gemini], mut random) = (create_wire_parsers(), Random(3));
    for parser in [&create_schemaless_parser(), &openai, &gemini] {
        for _ in 0..ROUND_COUNT {
            let text = generate_call(parser, &mut random).1;
            // In a long string, a stream classifies an unescaped quote with less context than a single read
            // has.
            let text = random.corrupt_text(&text[..text.floor_char_boundary(500)]);
            let expected = PatchConsumer::new(parser).feed(&text).cloned();
            assert_eq!(feed_in_chunks(parser, &text, &mut random), expected, "{text}");
        }
    }
}

#[test]
fn consumed_text_is_not_retained() {
    let parser = create_schemaless_parser();
    for (start, unit) in
        [("{\"a\":\"", "text \\n"), ("[", "{\"a\":[1]},"), ("[1", " \n"), ("<think>", "so "), ("", "so ")]
    {
        let mut consumer = PatchConsumer::new(&parser);
        consumer.feed(start);
        for repeat_count in [1, 10_000, 1] {
            consumer.feed(&unit.repeat(repeat_count));
            assert!(
                consumer.stream.estimate_bytes() < 2500,
                "{} bytes after {start}{unit}",
                consumer.stream.estimate_bytes()
            );
        }
    }
}
