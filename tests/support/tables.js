// Schema builders and table-driven tests. Each table is one test, and a failure lists every mismatching row.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, isDeepStrictEqual } from "node:util";
import { defineTool } from "toolgate";

export const string = { type: "string" };
export const integer = { type: "integer" };
export const number = { type: "number" };
export const boolean = { type: "boolean" };
export const array = (items, keywords) => ({ type: "array", items, ...keywords });
export const object = (properties, keywords) => ({ type: "object", properties, ...keywords });
export const anyOf = (...branches) => ({ anyOf: branches });
export const nullable = (schema) => anyOf(schema, { type: "null" });

export const createTool = (schema, options) => defineTool({ name: "pay", schema, ...options });

/** Returns `[value, ...repairCodes]` for a success, and "reason/code" of the first issue for a failure. */
export function summarizeResult(result) {
  if (!result.ok) return `${result.reason}/${result.issues[0].code}`;
  return [result.value, ...result.repairs.map((repair) => repair.code)];
}

/** Asserts that `getActual(row)` deep-equals `getExpected(row)` for each row. */
export function assertRows(rows, getActual, getExpected) {
  const formatValue = (value) => inspect(value, { depth: 8, breakLength: Infinity, maxStringLength: 200 });
  const mismatches = rows.flatMap((row) => {
    const actual = getActual(row);
    return isDeepStrictEqual(actual, getExpected(row))
      ? []
      : [`${formatValue(row)}\n    actual: ${formatValue(actual)}`];
  });
  assert.ok(rows.length > 0 && mismatches.length === 0, mismatches.join("\n"));
}

/** Defines one test. Each row is `[input, value, ...repairCodes]` or `[input, "reason/code"]`. */
export function testTable(title, parse, rows) {
  const isRejection = (outcome) => outcome.length === 1 && /^[a-z]+\/[\w-]+$/.test(outcome[0]);
  const getExpected = ([, ...outcome]) => (isRejection(outcome) ? outcome[0] : outcome);
  test(title, () => assertRows(rows, ([input]) => summarizeResult(parse(input)), getExpected));
}

/** Returns a function that parses JSON text as the only property of an object, and unwraps its value. */
export function createFieldParser(schema, options) {
  const { parse } = createTool(object({ x: schema }, { required: ["x"] }), options);
  return (text) => {
    const result = parse(`{"x": ${text}}`);
    return result.ok ? { ...result, value: result.value.x } : result;
  };
}
