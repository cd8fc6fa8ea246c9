//! Seeded generators of values, schemas and text.

use serde_json::{Value, json};

/// SplitMix64, so that failures are reproducible on every machine.
pub struct Random(pub u64);

const KEYS: [&str; 5] = ["a", "b", "kind", "arguments", "__proto__"];

const WORDS: [&str; 12] =
    ["", "1", "-2.5", "true", "null", "on", "ON", "[1]", "{\"a\":1}", "a, b", "007", "é"];

/// Fragments that are significant to the reader in some context.
const SYNTAX_FRAGMENTS: [&str; 50] = [
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "'",
    "\\",
    "/",
    "//",
    "/*",
    "*/",
    "# ",
    " ",
    "\n",
    "\t",
    "\0",
    "“",
    "”",
    "’",
    "，",
    "：",
    "\u{feff}",
    "🎉",
    "```",
    "<think>",
    "</think>",
    "<|\"|>",
    "<|end|>",
    "...",
    "a",
    "u",
    "n",
    "0",
    "12",
    "-",
    ".",
    "e",
    "None",
    "(",
    ")",
    "_",
    "<",
    ">",
    "</tags>",
    "<parameter=when>",
    "\\b",
    "\\f",
    "a: 1",
];

impl Random {
    pub fn next_index(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.next_index(choices.len())].clone()
    }

    fn generate_many<T, Collection: FromIterator<T>>(
        &mut self,
        max_count: usize,
        mut generate_item: impl FnMut(&mut Self) -> T,
    ) -> Collection {
        (0..self.next_index(max_count + 1)).map(|_| generate_item(self)).collect()
    }

    pub fn generate_text(&mut self) -> String {
        self.generate_many(6, |random| random.pick(&SYNTAX_FRAGMENTS))
    }

    /// Generates an object whose keys and strings consist of syntax fragments.
    pub fn generate_syntax_heavy_object(&mut self, depth: usize) -> Value {
        self.generate_many(4, |random| (random.generate_text(), random.generate_syntax_heavy_value(depth)))
    }

    pub fn generate_syntax_heavy_value(&mut self, depth: usize) -> Value {
        match self.next_index(if depth == 0 { 5 } else { 7 }) {
            0 => self.pick(&[json!(null), json!(true), json!(false)]),
            1 => (self.next_index(1 << 30) as i64 - (1 << 29)).into(),
            2 => (self.next_index(1 << 30) as f64 * 10f64.powi(self.next_index(40) as i32 - 35)).into(),
            3 | 4 => self.generate_text().into(),
            5 => self.generate_many(4, |random| random.generate_syntax_heavy_value(depth - 1)),
            _ => self.generate_syntax_heavy_object(depth - 1),
        }
    }

    /// Generates a value from a small domain, so that it often matches or nearly matches a generated schema.
    pub fn generate_simple_value(&mut self, depth: usize) -> Value {
        match self.next_index(if depth == 0 { 2 } else { 6 }) {
            0 => self.pick(&[json!(null), json!(true), json!(0), json!(1), json!(7), json!(2.5)]),
            1 => self.pick(&WORDS).into(),
            2 => self.generate_many(2, |random| random.generate_simple_value(depth - 1)),
            _ => {
                self.generate_many(2, |random| (random.pick(&KEYS), random.generate_simple_value(depth - 1)))
            }
        }
    }

    pub fn generate_schema(&mut self, depth: usize) -> Value {
        let subschema = |random: &mut Self| random.generate_schema(depth - 1);
        let types = ["string", "integer", "number", "boolean", "null"];
        let mut schema = match self.next_index(if depth == 0 { 4 } else { 13 }) {
            0 => json!({ "type": self.pick(&types) }),
            1 => json!({ "type": [self.pick(&types), "array"], "maximum": 5, "minLength": 1 }),
            2 => json!({ "enum": [self.generate_simple_value(0), "On"] }),
            3 => json!({ "pattern": "^[a-z]" }),
            4 => json!({ "type": "array", "items": subschema(self), "uniqueItems": self.next_index(2) == 0 }),
            5 => json!({ "type": "array", "prefixItems": [subschema(self)], "items": { "$ref": "#" } }),
            6 | 7 => json!({ self.pick(&["anyOf", "oneOf", "allOf"]): [subschema(self), subschema(self)] }),
            8 => {
                json!({ "if": subschema(self), "then": subschema(self), self.pick(&["else", "not"]): subschema(self) })
            }
            9 => json!({
                "type": "object",
                "properties": { self.pick(&KEYS): subschema(self) },
                self.pick(&["additionalProperties", "unevaluatedProperties"]): subschema(self),
            }),
            _ => json!({
                "type": "object",
                "properties": self.generate_many::<_, Value>(4, |random| (random.pick(&KEYS), subschema(random))),
                "required": self.generate_many::<_, Value>(1, |random| random.pick(&KEYS)),
            }),
        };
        if self.next_index(4) == 0 {
            schema["default"] = self.generate_simple_value(1);
        }
        schema
    }

    /// Returns `text` with a few fragments inserted or short ranges deleted.
    pub fn corrupt_text(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..=self.next_index(3) {
            let start = text.floor_char_boundary(self.next_index(text.len() + 1));
            let end = text.floor_char_boundary(start + self.next_index(3));
            let fragment = if self.next_index(3) == 0 { "" } else { self.pick(&SYNTAX_FRAGMENTS) };
            text.replace_range(start..end, fragment);
        }
        text
    }
}
