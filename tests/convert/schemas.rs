//! Generates random schemas from the constructs that are hard to convert.

use serde_json::{Map, Value, json};

use super::byte_source::ByteSource;

/// Few enough to collide. Includes illegal names that sanitize to the same one, and names that conversion adds.
pub const PROPERTY_NAMES: [&str; 14] = [
    "a",
    "b",
    "kind",
    "c",
    "a-b",
    "a b",
    "a_b",
    "$ref",
    "value",
    "key",
    "other_properties",
    "unused",
    "item1",
    "",
];

pub fn generate_literal(source: &mut ByteSource) -> Value {
    let literals =
        json!(["x", "y", 1, null, "X", "", "1", 2.5, true, "null", "\"x\"", "{}", [], {}, { "value": 1 }]);
    literals[source.next_index(15)].clone()
}

pub fn generate_document(source: &mut ByteSource) -> Value {
    let mut root = match source.next_index(8) {
        0..5 => generate_object_schema(source, 3),
        5 => generate_typed_schema(source, 3),
        _ => {
            json!({ source.pick_item(&["anyOf", "oneOf"]): source.generate_items(2, 3, |source| generate_typed_schema(source, 2)) })
        }
    };
    root["$defs"] = json!({ "A": generate_typed_schema(source, 2), "B": generate_typed_schema(source, 1) });
    root
}

fn generate_schema(source: &mut ByteSource, depth: usize) -> Value {
    let mut schema = match source.next_index(if depth == 0 { 9 } else { 13 }) {
        0..5 => generate_typed_schema(source, depth),
        5 => json!({ "$ref": source.pick_item(&["#/$defs/A", "#/$defs/B", "#"]) }),
        6 => json!({ "enum": source.generate_items(1, 3, generate_literal) }),
        7 => json!({ "const": generate_literal(source) }),
        8 => return json!([{}, true, false, { "minLength": 1 }, { "not": { "type": "null" } }, { "additionalProperties": { "type": "string" } }])[source.next_index(6)].clone(),
        9 => json!({ "anyOf": [generate_typed_schema(source, depth), { "type": "null" }] }),
        10 => json!({ "allOf": source.generate_items(1, 2, |source| generate_object_schema(source, depth)) }),
        11 => json!({ source.pick_item(&["anyOf", "oneOf"]): source.generate_items(2, 3, |source| generate_object_schema(source, depth)) }),
        _ => json!({ source.pick_item(&["anyOf", "oneOf"]): source.generate_items(1, 3, |source| generate_schema(source, depth - 1)) }),
    };
    match source.next_index(12) {
        8 => schema["description"] = "Words.".into(),
        // Enough long descriptions exceed the size limit for inlining.
        9 => schema["description"] = "Words. ".repeat(if source.is_one_in(4) { 2000 } else { 2 }).into(),
        10 => schema["default"] = generate_literal(source),
        11 => schema["default"] = Value::Null,
        _ => {}
    }
    schema
}

fn generate_typed_schema(source: &mut ByteSource, depth: usize) -> Value {
    let scalars = json!([
        { "type": "string" },
        { "type": "integer" },
        { "type": "boolean" },
        { "type": "null" },
        { "type": "number", "exclusiveMinimum": 0 },
        { "type": "string", "pattern": "^(?!y)", "maxLength": 4 },
        { "type": ["string", "integer"] },
        { "type": "string", "enum": ["x", "y"] },
        { "type": "object" },
        { "type": "array" },
    ]);
    let mut schema = match source.next_index(if depth == 0 { 1 } else { 4 }) {
        0 => scalars[source.next_index(10)].clone(),
        1 => generate_array_schema(source, depth),
        _ => generate_object_schema(source, depth),
    };
    if schema["type"].is_string() && schema["type"] != "null" && source.is_one_in(5) {
        schema["type"] = json!([schema["type"], "null"]);
    }
    schema
}

fn generate_array_schema(source: &mut ByteSource, depth: usize) -> Value {
    let mut array = json!({ "type": "array" });
    if !source.is_one_in(6) {
        array["items"] = generate_schema(source, depth - 1);
    }
    if source.is_one_in(3) {
        array["prefixItems"] =
            source.generate_items(1, 3, |source| generate_schema(source, depth - 1)).into();
    }
    match source.next_index(10) {
        6 => array["minItems"] = source.next_index(3).into(),
        7 => array["maxItems"] = source.next_index(3).into(),
        8 => array["contains"] = generate_schema(source, depth - 1),
        9 => array["unevaluatedItems"] = generate_schema(source, 0),
        _ => {}
    }
    array
}

fn generate_object_schema(source: &mut ByteSource, depth: usize) -> Value {
    let mut object = generate_properties(source, depth);
    object["type"] = "object".into();
    for _ in 0..2 {
        let (keyword, value) = match source.next_index(24) {
            10..13 => ("additionalProperties", false.into()),
            13 | 14 => ("additionalProperties", generate_schema(source, depth - 1)),
            15 => (
                "patternProperties",
                json!({ source.pick_item(&["^a", "^k", "\\p{L}"]): generate_schema(source, depth - 1) }),
            ),
            16 => (
                "unevaluatedProperties",
                if source.is_one_in(2) { generate_schema(source, 0) } else { false.into() },
            ),
            17 => ("propertyNames", json!({ "maxLength": 4 })),
            18 => (source.pick_item(&["minProperties", "maxProperties"]), source.next_index(3).into()),
            19 => (
                "dependentRequired",
                json!({ source.pick_item(&PROPERTY_NAMES): [source.pick_item(&PROPERTY_NAMES)] }),
            ),
            20 => (
                "dependentSchemas",
                json!({ source.pick_item(&PROPERTY_NAMES): generate_properties(source, 1) }),
            ),
            21 => {
                object["if"] = generate_properties(source, 1);
                (source.pick_item(&["then", "else"]), generate_properties(source, depth))
            }
            22 => (
                source.pick_item(&["allOf", "anyOf", "oneOf"]),
                source.generate_items(1, 2, |source| generate_properties(source, depth)).into(),
            ),
            23 => ("not", json!({ "required": [source.pick_item(&PROPERTY_NAMES)] })),
            _ => continue,
        };
        object[keyword] = value;
    }
    object
}

/// Generates `properties` and `required`, without `type`.
fn generate_properties(source: &mut ByteSource, depth: usize) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for _ in 0..source.next_index(4) {
        let name = if source.is_one_in(2) {
            source.pick_item(&PROPERTY_NAMES)
        } else {
            source.pick_item(&PROPERTY_NAMES[..3])
        };
        let is_discriminator = name == "kind";
        required.extend((is_discriminator || source.is_one_in(2)).then_some(name));
        if !source.is_one_in(16) {
            properties.insert(
                name.into(),
                if is_discriminator {
                    json!({ "const": generate_literal(source) })
                } else {
                    generate_schema(source, depth - 1)
                },
            );
        }
    }
    json!({ "properties": properties, "required": required })
}
