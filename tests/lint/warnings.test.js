// Findings about definitions that the provider accepts, but that do not have the intended effect.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, lint } from "toolgate";
import { z } from "zod";
import { readTools, skip } from "../support/corpus.js";
import { requiredObject, wrapDefinition } from "../support/targets.js";

const ANTHROPIC = { provider: "anthropic" };
const lintProperty = (schema) =>
  lint([wrapDefinition("anthropic", requiredObject({ a: schema }))], ANTHROPIC);

for (const [misspelling, keyword] of Object.entries({
  maxlength: "maxLength",
  max_length: "maxLength",
  minimun: "minimum",
  requried: "required",
  additonalProperties: "additionalProperties",
  tpye: "type",
  ref: "$ref",
  "x-maximum": undefined,
  example: undefined,
  name: undefined,
})) {
  test(`the nearest keyword to ${misspelling} is ${keyword ?? "none"}`, () => {
    const expected = {
      tool: "t",
      path: ["properties", "a", misspelling],
      code: "unknown-keyword",
      message: `this is not a keyword, so it has no effect; did you mean "${keyword}"?`,
      isWarning: true,
    };
    assert.deepEqual(lintProperty({ [misspelling]: 1 }), keyword ? [expected] : []);
  });
}

test("no extension keyword in the corpus is reported as a misspelling", { skip }, () => {
  const definitions = readTools().map(({ schema }, index) =>
    wrapDefinition("anthropic", schema, { name: `t${index}` }),
  );
  assert.deepEqual(
    lint(definitions, ANTHROPIC).filter((finding) => finding.code === "unknown-keyword"),
    [],
  );
});

test("lint warns of exactly the string formats that are not enforced", () => {
  const formats = `date date-time duration email hostname iban idn-email idn-hostname ipv4 ipv6 iri iri-reference
    json-pointer regex relative-json-pointer time uri uri-reference uri-template uuid binary url`;
  for (const format of formats.split(/\s+/)) {
    const schema = { type: "string", format };
    const isEnforced = !defineTool({ name: "t", schema }).validate("( { %").ok;
    assert.deepEqual(
      lintProperty(schema).map((finding) => finding.code),
      isEnforced ? [] : ["unknown-format"],
      format,
    );
  }
  const [{ message, isWarning }] = lintProperty({ type: "string", format: "datetime" });
  assert.deepEqual(
    [message, isWarning],
    ['the format "datetime" is not enforced; did you mean "date-time"?', true],
  );
});

test("the format of a number, or one that a pattern implements, gets no warning", () => {
  assert.deepEqual(lintProperty({ type: "integer", format: "int32" }), []);
  assert.deepEqual(lintProperty({ type: "string", format: "starts_with", pattern: "^a" }), []);
});

test("a defined tool gets warnings and request findings, but none that conversion resolves", () => {
  const tools = [
    defineTool({ name: "a.b", schema: z.object({ note: z.string().optional() }) }),
    defineTool({ name: "c", schema: requiredObject({ a: { type: "string", maxlength: 5 } }) }),
    defineTool({ name: "c", schema: { type: "array" } }),
  ];
  assert.deepEqual(
    lint(tools, { provider: "openai" }).map(({ code, location, isWarning }) => [code, location, isWarning]),
    [
      ["unknown-keyword", [1], true],
      ["duplicate-name", [2], undefined],
    ],
  );
});
