// Helpers for worst-case tests. Each case uses a new wasm instance, so its memory size is that case's peak.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SchemaError } from "toolgate";
import { getInstance, handleWasmError } from "../../dist/bindings/instance.js";
import { createTool, object, summarizeResult } from "../support/tables.js";
import { createArray } from "../support/targets.js";

const MAX_MEMORY = 48 << 20;

export const createNumberedObject = (count, createItem) =>
  Object.fromEntries(createArray(count, (index) => [`n${index}`, createItem(index)]));
export const nestValue = (depth, wrap, inner) =>
  createArray(depth, () => wrap).reduce((value, next) => next(value), inner);
export const wrapInProperty = (schema, keywords) => object({ x: schema }, keywords);

function getOutcome(schema, input, options) {
  try {
    const result = createTool(schema, options).parse(
      typeof input === "string" ? input : JSON.stringify(input),
    );
    if (result.ok) return "ok";
    assert.ok(result.feedback.length <= 600 && result.issues.length <= 100);
    return summarizeResult(result);
  } catch (error) {
    if (error instanceof SchemaError) return error.message;
    throw error;
  }
}

/**
 * Tests one case within `MAX_MEMORY`. `expected` is "ok", "reason/code", or a RegExp for a `SchemaError`
 * message.
 */
export function testBounded(title, expected, schema, input = {}, options = {}) {
  test(title, () => {
    handleWasmError(new Error("reset the instance"));
    const { memory } = getInstance().wasm;
    const actual = getOutcome(schema, typeof input === "function" ? input() : input, options);
    (expected instanceof RegExp ? assert.match : assert.equal)(actual, expected);
    assert.equal(getInstance().wasm.memory, memory, "the wasm instance trapped");
    assert.ok(memory.buffer.byteLength <= MAX_MEMORY, `${memory.buffer.byteLength >> 20} MB`);
  });
}
