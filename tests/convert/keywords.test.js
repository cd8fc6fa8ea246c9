// Keywords that only some dialects support: `prefixItems`, `format` and `pattern`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, toolkit } from "toolgate";
import { z } from "zod";
import { convertSchema, createArray, requiredObject, unwrapDefinitions } from "../support/targets.js";

const string = { type: "string" };
const GEMINI = { provider: "gemini" };
const OPENAI_COMPATIBLE = { provider: "openai-compatible" };

function convertZodProperty(schema, target) {
  const kit = toolkit([defineTool({ name: "t", schema: z.object({ a: schema }) })], target);
  return { kit, property: unwrapDefinitions(kit.definitions)[0].schema.properties.a };
}

test("Gemini receives a tuple as `prefixItems`, with each item in its own encoding", () => {
  const tuple = { type: "array", prefixItems: [string, { enum: [[1], [2]] }], items: false };
  const { kit, wireSchema } = convertSchema(requiredObject({ a: tuple }), GEMINI);
  assert.deepEqual(wireSchema.properties.a, {
    type: "array",
    prefixItems: [string, { ...string, enum: ["[1]", "[2]"] }],
    items: {},
    maxItems: 2,
  });
  const value = { a: ["[1]", [2]] };
  assert.deepEqual(kit.encode("t", value), { a: ["[1]", "[2]"] });
  const stream = kit.stream("t");
  stream.push('{"a": ["[1]", "[2]"]}');
  assert.deepEqual([stream.partial, stream.end().value], [value, value]);
});

test("a description has the name of a format instead of the library's pattern for it", () => {
  for (const [format, schema] of Object.entries({
    "date-time": z.iso.datetime(),
    date: z.iso.date(),
    duration: z.iso.duration(),
    email: z.email(),
    uuid: z.uuid(),
    ipv4: z.ipv4(),
    ipv6: z.ipv6(),
  })) {
    const { kit, property } = convertZodProperty(schema, OPENAI_COMPATIBLE);
    assert.equal(property.description, `Must also satisfy: {"format":"${format}"}`);
    assert.ok(kit.changes.some((change) => change.code === "pattern-omitted"));
  }
  assert.deepEqual(convertZodProperty(z.iso.datetime(), GEMINI).property, { ...string, format: "date-time" });
  const { property } = convertZodProperty(z.union([z.iso.datetime(), z.number()]), OPENAI_COMPATIBLE);
  assert.match(property.description, /\{"type":"string","format":"date-time"\}/);
});

test("a pattern that adds to its format stays in the description", () => {
  for (const pattern of ["@a\\.io$", `^[a-z]+@(${"example\\.com|".repeat(8)}example\\.org)$`]) {
    const schema = requiredObject({ a: { ...string, format: "email", pattern } });
    assert.match(convertSchema(schema, OPENAI_COMPATIBLE).wireSchema.properties.a.description, /"pattern"/);
  }
});

test("nested keywords that move to the description do not multiply its size", () => {
  const nested = createArray(20, String).reduce((not) => ({ not }), { ...string, pattern: "\\p{L}" });
  const { wireSchema } = convertSchema(requiredObject({ a: nested }), { provider: "openai", strict: false });
  assert.ok(JSON.stringify(wireSchema).length < 4000);
});
