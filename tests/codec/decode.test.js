// Decoding of arguments that deviate from the wire schema, and the resulting feedback.

import assert from "node:assert/strict";
import { test } from "node:test";
import { convertSchema, requiredObject } from "../support/targets.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const array = (items) => ({ type: "array", items });
const map = (additionalProperties) => ({ type: "object", additionalProperties });
const tupleSchema = { type: "array", prefixItems: [string, integer], items: false };
/** In this schema null clears `note`; in the wire schema null means that `note` is omitted. */
const patchSchema = requiredObject({ id: integer, note: { type: ["string", "null"] } }, { required: ["id"] });
const OPENAI_COMPATIBLE = { provider: "openai-compatible" };

/**
 * Parses `wireValue` against `propertySchema`. Returns the decoded value, or the reason and the feedback
 * lines.
 */
function decodeProperty(propertySchema, wireValue, target = { provider: "openai" }) {
  const result = convertSchema(requiredObject({ a: propertySchema }), target).kit.parse(
    "t",
    JSON.stringify({ a: wireValue }),
  );
  return result.ok ? result.value.a : [result.reason, ...result.feedback.split("\n- ").slice(1)].join(" | ");
}

test("a duplicate map key is accepted only if both values are equal", () => {
  const createDuplicatePairs = (value) => [
    { key: "x", value: 1 },
    { key: "x", value },
  ];
  assert.deepEqual(decodeProperty(map(integer), createDuplicatePairs(1)), { x: 1 });
  assert.equal(
    decodeProperty(map(integer), createDuplicatePairs(2)),
    "ambiguous | a.x: given twice with different values",
  );
});

test("a key in `other_properties`, or an original name, cannot overwrite a declared property", () => {
  const openObject = requiredObject({ amount: integer }, { additionalProperties: integer });
  assert.match(
    decodeProperty(openObject, { amount: 1, other_properties: [{ key: "amount", value: 900 }] }),
    /^ambiguous/,
  );
  assert.equal(
    decodeProperty(requiredObject({ $top: integer }), { top: 1, $top: 2 }, OPENAI_COMPATIBLE),
    "ambiguous | a.top: given twice with different values",
  );
  assert.deepEqual(decodeProperty(requiredObject({ $top: integer }), { $top: 2 }, OPENAI_COMPATIBLE), {
    $top: 2,
  });
});

test("a key-value pair outside an array is rejected, not decoded as a map with two keys", () => {
  assert.match(decodeProperty(map(string), { key: "x", value: "y" }), /one pair outside a list/);
  assert.match(decodeProperty(map(string), { value: "y", key: "x" }), /one pair outside a list/);
  assert.match(decodeProperty(map(string), [{ key: "x", value: "y", z: 1 }]), /and nothing else/);
  assert.deepEqual(decodeProperty(map(string), { x: "y" }), { x: "y" });
});

test("null decodes as an omitted property inside JSON text, arrays, maps and tuples", () => {
  const wireValue = { id: 1, note: null };
  assert.deepEqual(decodeProperty(patchSchema, JSON.stringify(wireValue)), { id: 1 });
  assert.deepEqual(decodeProperty(array(patchSchema), wireValue), [{ id: 1 }]);
  assert.deepEqual(decodeProperty(map(patchSchema), { x: wireValue }), { x: { id: 1 } });
  assert.deepEqual(decodeProperty({ type: "array", prefixItems: [patchSchema, string] }, [wireValue]), [
    { id: 1 },
  ]);
  assert.deepEqual(
    decodeProperty({ type: "array", prefixItems: [patchSchema, string] }, { item1: wireValue }),
    [{ id: 1 }],
  );
});

test("each union branch is decoded with its own encoding", () => {
  const nullable = { type: ["string", "null"] };
  const keepBranch = requiredObject({ kind: { const: "leave" }, note: string }, { required: ["kind"] });
  const union = { oneOf: [keepBranch, requiredObject({ kind: { const: "clear" }, note: nullable })] };
  assert.deepEqual(decodeProperty(union, { kind: "leave", note: null }), { kind: "leave" });
  assert.deepEqual(decodeProperty(union, { kind: "clear", note: null }), { kind: "clear", note: null });
  assert.deepEqual(decodeProperty(union, { kind: "LEAVE", note: null }), { kind: "leave" });
});

test("a value with additional properties decodes with the open branch, not the closed one", () => {
  const closedObject = requiredObject({ data: string }, { additionalProperties: false });
  const openObject = requiredObject({ id: integer, data: {} }, { additionalProperties: integer });
  const value = { a: { id: 1, data: [1], x: 1, y: 2 } };
  for (const provider of ["openai", "gemini"]) {
    const { kit } = convertSchema(requiredObject({ a: { oneOf: [closedObject, openObject] } }), { provider });
    const wireValue = kit.encode("t", value);
    assert.equal(wireValue.a.data, "[1]");
    assert.deepEqual(kit.parse("t", wireValue).value, value);
  }
});

test("union branches stay distinct when their property names collide after renaming", () => {
  const branches = ["a-b", "a_b"].map((name) =>
    requiredObject({ [name]: integer }, { additionalProperties: false }),
  );
  const { kit } = convertSchema(requiredObject({ a: { oneOf: branches } }), {
    ...OPENAI_COMPATIBLE,
    strict: true,
  });
  for (const value of [{ a: { "a-b": 1 } }, { a: { a_b: 1 } }]) {
    assert.deepEqual(kit.parse("t", kit.encode("t", value)).value, value);
  }
});

test("a single item outside an array is not wrapped when its schema is also an array", () => {
  const stringTuple = { type: "array", prefixItems: [string, { type: "string", minLength: 1 }] };
  assert.match(decodeProperty(array(stringTuple), { item1: "x", item2: "y" }), /one item outside a list/);
  assert.match(decodeProperty({ type: "array", items: { $ref: "#/properties/a" } }, 5), /^invalid/);
});

test("a tuple is rejected if a null item precedes a non-null item", () => {
  assert.deepEqual(decodeProperty(tupleSchema, { item1: "x", item2: null }), ["x"]);
  assert.match(decodeProperty(tupleSchema, { item1: null, item2: 1 }), /no gaps/);
});

test("a value encoded as JSON text follows the same parsing rules as other JSON", () => {
  assert.match(decodeProperty({}, '{"amount": 12'), /^truncated/);
  assert.match(decodeProperty({}, '{"to": "a", "to": "b"}'), /^ambiguous/);
  assert.match(decodeProperty({}, "12345678901234567890"), /^invalid/);
  assert.match(
    decodeProperty(
      { anyOf: [string, requiredObject({ phone: string })] },
      '{"phone": +49}',
      OPENAI_COMPATIBLE,
    ),
    /^invalid/,
  );
  assert.deepEqual(
    ["plain words", "007", "+49", "7"].map((text) => decodeProperty({}, text)),
    ["plain words", "007", "+49", 7],
  );
});

test("feedback uses wire names and wire shapes", () => {
  const rows = [
    [
      map(integer),
      [
        { key: "x", value: 1 },
        { key: "y", value: "two" },
      ],
      'a[1].value: expected an integer, got "two"',
    ],
    [map(integer), 5, "a: expected an object, written as a list of key and value pairs, got 5"],
    [tupleSchema, { item1: "x", item2: "two" }, 'a.item2: expected an integer, got "two"'],
    [patchSchema, { id: 1, note: { value: [] } }, "a.note.value: expected a string or null, got []"],
    [
      patchSchema,
      { id: 1, note: { valeu: "x" } },
      "a.note.value: must be given, as the only property of its object",
    ],
    [{ type: "object" }, "[1]", "a: expected an object, written as JSON text, got an array of 1 item"],
    [
      requiredObject({ id: integer }, { additionalProperties: integer }),
      { id: 1, other_properties: [{ key: "x", value: "two" }] },
      'a.other_properties[0].value: expected an integer, got "two"',
    ],
    [
      requiredObject({ "unit price": integer }),
      {},
      "a.unit_price: missing; expected an integer",
      OPENAI_COMPATIBLE,
    ],
    [{ enum: [1, 2] }, "3", 'a: expected one of 1, 2, written as a string, got "3"', OPENAI_COMPATIBLE],
  ];
  for (const [schema, wireValue, expectedLine, target] of rows)
    assert.equal(decodeProperty(schema, wireValue, target), `invalid | ${expectedLine}`);
});

test("`issues` use the path in the original schema", () => {
  const { kit } = convertSchema(requiredObject({ "unit price": integer }), OPENAI_COMPATIBLE);
  assert.deepEqual(kit.parse("t", { unit_price: "two" }).issues[0].path, ["unit price"]);
});

test("JSON text for a number or a string stays a string if a number would lose digits", () => {
  const schema = requiredObject({ a: { anyOf: [{ type: "number" }, string] } });
  const { kit } = convertSchema(schema, { provider: "openai-compatible" });
  for (const [text, expected] of [
    ["10.000", "10.000"],
    ["1.123456789012345678", "1.123456789012345678"],
    ["10.5", 10.5],
    ["100", 100],
  ]) {
    assert.deepEqual(kit.parse("t", { a: text }), { ok: true, value: { a: expected }, repairs: [] });
  }
});
