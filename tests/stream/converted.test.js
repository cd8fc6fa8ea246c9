import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, responseFormat, toolkit } from "toolgate";
import { readTools, skip } from "../support/corpus.js";
import { collectPartialStates, isPrefixValue, pushAll, splitIntoChunks } from "./support.js";

const targets = [
  { provider: "openai" },
  { provider: "anthropic", strict: true },
  { provider: "gemini" },
  { provider: "deepseek", strict: true },
  { provider: "openai-compatible" },
];

const string = { type: "string" };
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const createToolkit = (schema, target = targets[0]) =>
  toolkit([defineTool({ name: "tool", schema, defaults: false })], target);

/**
 * Streams the wire encoding of `value`, and asserts that every `partial` is a prefix of the final value.
 * Returns false, without streaming, if parse rejects or repairs the value.
 */
function verifyStream(kit, name, value, length) {
  const text = JSON.stringify(kit.encode(name, value));
  const parsed = kit.parse(name, text);
  if (!parsed.ok || parsed.repairs.length > 0) return false;
  const stream = kit.stream(name);
  for (const chunk of splitIntoChunks(text, length)) {
    stream.push(chunk);
    if (!isPrefixValue(stream.partial, parsed.value))
      assert.fail(`${JSON.stringify(stream.partial)} from ${text}`);
  }
  assert.deepEqual(stream.partial, parsed.value, text);
  assert.deepEqual(stream.end(), parsed);
  return true;
}

const shapeUnion = {
  anyOf: [
    object({ label: string, kind: { const: "circle" }, size: { type: "number" } }, ["kind", "label"]),
    object({ label: string, kind: { const: "box" }, size: { type: "object", additionalProperties: string } }),
  ],
};

const cases = {
  "optional properties": [object({ a: string, b: string }, []), { b: "bee" }, {}],
  "an optional nullable property": [
    object({ a: { type: ["string", "null"] } }, []),
    { a: null },
    { a: "x" },
    {},
  ],
  "a required nullable property": [
    object({ a: { type: ["string", "null"] }, b: string }),
    { a: null, b: "x" },
  ],
  "renamed properties": [
    object({ "first name": string, $ü: object({ "a.b": string }) }),
    { "first name": "Al", $ü: { "a.b": "c" } },
  ],
  maps: [
    object({
      map: { type: "object", additionalProperties: { type: "object", additionalProperties: string } },
    }),
    JSON.parse('{"map":{"key":{"value":"one"},"__proto__":{"b":"two"},"":{}}}'),
  ],
  "additional properties": [
    { ...object({ a: string }), additionalProperties: { type: "integer" } },
    { a: "x", b: 1 },
    { a: "" },
  ],
  "additional properties of any type": [
    { ...object({ a: string }), additionalProperties: true },
    { a: "x", b: [{ c: "d" }] },
  ],
  "free-form values": [
    object({ a: {}, b: string }),
    ...[{ c: ['"😀\n', 1] }, "text", "", 12, null, []].map((a) => ({ a, b: "x" })),
  ],
  tuples: [
    object({ t: { type: "array", prefixItems: [string, { type: "number" }], items: { type: "boolean" } } }),
    ...[[], ["a"], ["a", 1, true, false]].map((t) => ({ t })),
  ],
  "enums of mixed types": [
    object({ e: { type: "array", items: { enum: [1, 12, "a", true, null, [1]] } } }),
    { e: [12, "a", true, null, [1], 1] },
  ],
  "an empty object": [
    object({ e: { type: "object", properties: {}, additionalProperties: false } }),
    { e: {} },
  ],
  "an array at the root": [{ type: "array", items: object({ a: string }, []) }, [{ a: "x" }, {}], []],
  "a string at the root": [string, "some text"],
  "a union at the root": [
    shapeUnion,
    { label: "c", kind: "circle" },
    { label: "b", kind: "box", size: { w: "2" } },
  ],
  "a union of types": [
    object({
      u: { type: "array", items: { anyOf: [string, { type: "array", items: shapeUnion }, shapeUnion] } },
    }),
    { u: ["a", [{ label: "c", kind: "circle", size: 1 }], { label: "", kind: "box", size: {} }] },
  ],
  "a recursive schema": [
    object({ name: string, children: { type: "array", items: { $ref: "#" } } }, ["name"]),
    Array.from({ length: 9 }).reduce((child, _, level) => ({ name: `n${level}`, children: [child] }), {
      name: "leaf",
    }),
  ],
};

describe("`partial` is decoded to the original schema for", () => {
  for (const [name, [schema, ...values]] of Object.entries(cases)) {
    test(name, () => {
      for (const kit of targets.map((target) => createToolkit(schema, target))) {
        for (const value of values) {
          for (const length of [1, 2, 7, 1000]) {
            assert.ok(verifyStream(kit, "tool", value, length), `${kit.provider}: ${JSON.stringify(value)}`);
          }
        }
      }
    });
  }

  test("corpus tools", { skip }, () => {
    let streamedCount = 0;
    for (const [index, { schema, valid }] of readTools().entries()) {
      const kit = toolkit([{ name: "tool", inputSchema: schema }], targets[index % targets.length]);
      for (const value of valid ?? []) streamedCount += verifyStream(kit, "tool", value, 1 + (index % 13));
    }
    assert.ok(streamedCount > 300, `only ${streamedCount} calls were streamed`);
  });
});

describe("`partial` exposes an incomplete string inside", () => {
  const incompleteCases = {
    "a map": [
      object({ m: { type: "object", additionalProperties: string } }),
      '{"m":[{"key":"k","value":"gro',
      { m: { k: "gro" } },
    ],
    "JSON text": [object({ any: {} }), String.raw`{"any":"{\"k\":[\"gro`, { any: { k: ["gro"] } }],
    "a wrapped root": [string, '{"value":"gro', "gro"],
  };
  for (const [name, [schema, text, expected]] of Object.entries(incompleteCases)) {
    test(name, () => assert.deepEqual(pushAll(createToolkit(schema).stream("tool"), text), expected));
  }
});

test("a union value appears in `partial` only after its branch is determined", () => {
  const text = '{"s":{"label":"ab","kind":"box","size":[{"key":"w","value":"12';
  assert.deepEqual(collectPartialStates(createToolkit(object({ s: shapeUnion })).stream("tool"), text), [
    "{}",
    '{"s":{"label":"ab","kind":"box"}}',
    '{"s":{"label":"ab","kind":"box","size":{}}}',
    '{"s":{"label":"ab","kind":"box","size":{"w":""}}}',
    '{"s":{"label":"ab","kind":"box","size":{"w":"1"}}}',
    '{"s":{"label":"ab","kind":"box","size":{"w":"12"}}}',
  ]);
});

describe("`partial` decodes a map that deviates from the wire schema", () => {
  const kit = createToolkit(
    object({ m: { type: "object", additionalProperties: { type: "array", items: string } } }),
  );
  const texts = {
    "with the value before the key": '{"m":[{"value":["a"],"key":"k"}]}',
    "written as an object": '{"m":{"k":["a"]}}',
    "written as JSON text": String.raw`{"m":"[{\"key\":\"k\",\"value\":[\"a\"]}]"}`,
  };
  for (const [name, text] of Object.entries(texts)) {
    test(name, () => assert.deepEqual(pushAll(kit.stream("tool"), text), { m: { k: ["a"] } }));
  }

  test("with malformed pairs, which `partial` omits and end rejects", () => {
    const stream = kit.stream("tool");
    const text =
      '{"m":[1,"x",[{"a":1}],{},{"value":["b"]},{"key":2,"value":[]},{"key":"k","value":["a"],"z":{}}]}';
    assert.deepEqual(pushAll(stream, text), { m: { k: ["a"] } });
    assert.equal(stream.end().ok, false);
  });
});

test("a responseFormat stream decodes a wrapped root", () => {
  const stream = responseFormat({ type: "array", items: string }, { provider: "openai" }).stream();
  assert.deepEqual(pushAll(stream, '{"value":["a","b'), ["a", "b"]);
  stream.push('"]}');
  assert.deepEqual(stream.end().value, ["a", "b"]);
});

test('a stream for an unknown tool has no `partial`, and end returns "unknown-tool"', () => {
  const kit = createToolkit(object({}));
  const stream = kit.stream("missing");
  assert.equal(pushAll(stream, '{"a":1}'), undefined);
  assert.deepEqual(stream.end(), kit.parse("missing", '{"a":1}'));
  assert.equal(stream.end().reason, "unknown-tool");
});
