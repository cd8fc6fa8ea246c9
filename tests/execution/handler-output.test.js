// Serialization and validation of a handler's return value.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ToolError } from "toolgate";
import { z } from "zod";
import { createPayToolkit, paySchema } from "../support/provider-formats.js";
import { createDistinctCalls, createThrower, executeOneCall, OUTCOME_UNKNOWN_MESSAGE } from "./support.js";

describe("execute handler output", () => {
  test("a string is sent unchanged, and any other value as JSON", async () => {
    for (const [output, content] of [
      ["paid", "paid"],
      [undefined, "(no output)"],
      [null, "null"],
      [
        { at: new Date(0), cents: 2n ** 64n },
        '{"at":"1970-01-01T00:00:00.000Z","cents":"18446744073709551616"}',
      ],
      [new Map([["a", new Set([1])]]), '[["a",[1]]]'],
    ]) {
      assert.deepEqual((await executeOneCall({ run: () => output })).answer, { content, isError: false });
    }
  });

  test("unserializable output is returned to the caller, and the feedback says not to retry", async () => {
    const cycle = {};
    cycle.self = cycle;
    for (const result of [cycle, () => {}, { toJSON: createThrower(new ToolError("No.")) }]) {
      const { outcome, answer, output, error } = await executeOneCall({ run: () => result });
      assert.deepEqual(
        [outcome, answer.content, output],
        ["outcome-unknown", OUTCOME_UNKNOWN_MESSAGE, result],
      );
      assert.ok(error instanceof Error);
    }
  });

  test("output is validated against `outputSchema` without coercion", async () => {
    for (const outputSchema of [paySchema, z.object({ amount: z.number().refine(async () => true) })]) {
      assert.equal(
        (await executeOneCall({ outputSchema, run: () => ({ amount: 1, more: 2 }) })).outcome,
        "done",
      );
      const { outcome, answer, error } = await executeOneCall({ outputSchema, run: () => ({ amount: "1" }) });
      assert.deepEqual([outcome, answer.content], ["outcome-unknown", OUTCOME_UNKNOWN_MESSAGE]);
      assert.match(error.message, /does not match its `outputSchema`: \/amount: expected/);
    }
  });

  test("the handler is not run if `outputSchema` is invalid", async () => {
    const { kit, paid } = createPayToolkit({ outputSchema: { type: "strnig" } });
    const [{ outcome, error }] = (await kit.execute(createDistinctCalls(1))).calls;
    assert.deepEqual([outcome, error.name, paid], ["failed", "SchemaError", []]);
  });

  test("the outcome of an MCP result depends on its `isError` and `structuredContent`", async () => {
    const executeWithMcpResult = (result) =>
      executeOneCall({ outputSchema: paySchema, run: () => ({ content: [], ...result }) });
    assert.equal((await executeWithMcpResult({ structuredContent: { amount: 1 } })).outcome, "done");
    assert.equal(
      (await executeWithMcpResult({ structuredContent: { amount: 0 } })).outcome,
      "outcome-unknown",
    );
    assert.equal((await executeWithMcpResult({ isError: true })).outcome, "tool-error");
  });

  test("an object is not treated as an MCP result only because it has a `content` array", async () => {
    const logRecord = { content: [{ type: "text", text: "Disk full" }], isError: true, amount: 1 };
    assert.equal((await executeOneCall({ outputSchema: paySchema, run: () => logRecord })).outcome, "done");
    assert.equal(
      (await executeOneCall({ run: () => ({ content: ["Disk full"], isError: true }) })).outcome,
      "done",
    );
    const invalidOutput = { content: [], structuredContent: { amount: 1 }, amount: 0 };
    assert.equal(
      (await executeOneCall({ outputSchema: paySchema, run: () => invalidOutput })).outcome,
      "outcome-unknown",
    );
  });
});
