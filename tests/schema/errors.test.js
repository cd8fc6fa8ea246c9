// The errors that defineTool throws for an invalid schema or option.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, SchemaError } from "toolgate";
import * as v from "valibot";
import { z } from "zod";
import { array, assertRows, createTool, object } from "../support/tables.js";

function getSchemaError(schema) {
  try {
    createTool(schema);
  } catch (error) {
    assert.ok(error instanceof SchemaError, error);
    return error;
  }
  assert.fail(`${JSON.stringify(schema)} did not throw a SchemaError`);
}

test("a malformed keyword throws a SchemaError with its path and cause", () => {
  const rows = [
    ["type", "strng", 'unknown type "strng"; did you mean "string"?'],
    ["type", [], "type must be a type name or an array of type names"],
    ["required", "a", "required must be an array of property names"],
    ["minimum", "1", "minimum must be a number"],
    ["minLength", -1, "minLength must be a non-negative integer"],
    ["multipleOf", 0, "multipleOf must be a number greater than 0"],
    ["enum", "a", "enum must be an array"],
    ["uniqueItems", "true", "uniqueItems must be true or false"],
    ["anyOf", [], "anyOf must be a non-empty array of schemas"],
    ["properties", ["a"], "properties must be an object of schemas"],
    ["items", "string", "a schema must be an object or a boolean"],
    ["pattern", "(a", 'the pattern "(a" has an unclosed group'],
    ["pattern", "[z-a]", 'the pattern "[z-a]" cannot be compiled'],
    ["pattern", "\\p{Nope}", 'the pattern "\\\\p{Nope}" cannot be compiled'],
    ["$ref", "#/$defs/b", '"#/$defs/b" does not resolve to a schema'],
    [
      "$ref",
      "b.json",
      '"b.json" does not resolve to a schema; remote schemas are not fetched, so pass it in `schemas`',
    ],
    [
      "$ref",
      "https://example.org/b",
      '"https://example.org/b" does not resolve to a schema; remote schemas are not fetched, so pass it in `schemas`',
    ],
    [
      "$ref",
      "file:///b.json",
      '"file:///b.json" does not resolve to a schema; remote schemas are not fetched, so pass it in `schemas`',
    ],
    ["maximum", Number.NaN, "not a JSON value"],
    ["pattern", /a/, "not a JSON value; write the pattern as a string, without flags"],
    ["items", z.string().max(3), "a Standard Schema cannot be nested in a JSON Schema"],
  ];
  assertRows(
    rows,
    ([keyword, value]) => {
      const { path, message } = getSchemaError(object({ "a/b": array({ [keyword]: value }) }));
      return [path, message];
    },
    ([keyword, , cause]) => [
      ["properties", "a/b", "items", keyword],
      `#/properties/a~1b/items/${keyword}: ${cause}`,
    ],
  );
});

test("a value that is not a schema throws a SchemaError", () => {
  const cyclic = object({});
  cyclic.properties.self = cyclic;
  for (const schema of [undefined, null, "{}", [], cyclic, { amount: z.int() }]) getSchemaError(schema);
  assert.match(getSchemaError(v.object({})).message, /toStandardJsonSchema/);
  assert.match(getSchemaError(z.object({ at: z.date() })).message, /zod cannot convert/);
});

test("an invalid defineTool option throws a TypeError", () => {
  assert.throws(() => defineTool({ schema: {} }), TypeError);
  for (const option of [{ unknownKeys: "drop" }, { repair: "no" }, { feedbackLimit: -1 }]) {
    assert.throws(() => createTool({}, option), TypeError);
  }
});
