// The dialects of self-hosted servers, and of a server whose provider is unknown.

import assert from "node:assert/strict";
import { test } from "node:test";
import { responseFormat, toolkit } from "toolgate";
import { convertSchema, createArray, requiredObject } from "../support/targets.js";

const GENERIC = { provider: "generic" };
const string = { type: "string" };
const stars = { type: "integer", minimum: 1, maximum: 5 };
const starsDescription = 'Must also satisfy: {"minimum":1,"maximum":5}';
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const convertProperty = (schema, provider) =>
  convertSchema(requiredObject({ a: schema }), { provider }).wireSchema.properties.a;

for (const provider of ["generic", "llama-cpp", "vllm", "ollama"]) {
  test(`${provider}: a response format keeps its bounds as keywords`, () => {
    assert.deepEqual(responseFormat(requiredObject({ stars }), { provider }).schema.properties, { stars });
  });

  test(`${provider}: a request may have more than 128 tools`, () => {
    const tools = createArray(129, (index) => ({ name: `t${index}` }));
    assert.equal(toolkit(tools, { provider }).definitions.length, 129);
  });
}

test("generic: a response format is unchanged, whatever its root", () => {
  for (const [schema, value] of [
    [{ type: "array", items: stars }, [1]],
    [{ oneOf: [requiredObject({ a: string }), requiredObject({ b: stars })] }, { b: 2 }],
  ]) {
    const output = responseFormat(schema, GENERIC);
    assert.deepEqual([output.schema, output.changes], [schema, []]);
    assert.deepEqual(output.parse(JSON.stringify(value)).value, value);
  }
});

test("generic: a tool's constraints remain in the keywords that Ollama keeps", () => {
  const schema = requiredObject(
    { a: ref("Stars"), b: { oneOf: [ref("Stars"), string] } },
    { $defs: { Stars: stars } },
  );
  const { kit, wireSchema } = convertSchema(schema, GENERIC);
  const wireStars = { ...stars, description: starsDescription };
  assert.deepEqual(wireSchema, requiredObject({ a: wireStars, b: { anyOf: [wireStars, string] } }));
  assert.deepEqual(
    new Set(kit.changes.map((change) => change.code)),
    new Set(["restated", "one-of-as-any-of"]),
  );
});

test("generic: references are kept if inlining them would multiply the size", () => {
  const levels = createArray(12, (index) => [
    `L${index}`,
    requiredObject({ a: ref(`L${index + 1}`), b: ref(`L${index + 1}`) }),
  ]);
  const schema = requiredObject({ a: ref("L0") }, { $defs: { ...Object.fromEntries(levels), L12: string } });
  assert.equal(Object.keys(convertSchema(schema, GENERIC).wireSchema.$defs).length, 11);
});

test("ollama: a tool's bounds move to the description", () => {
  assert.deepEqual(convertProperty(stars, "ollama"), { type: "integer", description: starsDescription });
});

test("ollama: a response format is decoded with the rules for output, not those for tools", () => {
  const output = responseFormat(requiredObject({ a: { type: "object", additionalProperties: string } }), {
    provider: "ollama",
  });
  assert.equal(output.schema.properties.a.type, "object");
  assert.deepEqual(output.parse('{"a": {"key": "k", "value": "v"}}').value, { a: { key: "k", value: "v" } });
});

test("llama-cpp: a constraint that its grammar compiler rejects moves to the description", () => {
  for (const constraint of [{ pattern: "^\\d+$" }, { pattern: "a" }, { maxLength: 2000 }]) {
    assert.deepEqual(convertProperty({ ...string, ...constraint }, "llama-cpp"), {
      ...string,
      description: `Must also satisfy: ${JSON.stringify(constraint)}`,
    });
  }
  const code = { ...string, pattern: "^[A-Z]{3}$", maxLength: 3 };
  assert.deepEqual(convertProperty(code, "llama-cpp"), code);
});

test("generic: `oneOf` is kept if a looser subschema could reject more values", () => {
  const schema = { not: { oneOf: [string, { type: "number" }] } };
  assert.deepEqual(convertProperty(schema, "generic"), schema);
});
