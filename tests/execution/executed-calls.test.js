// Stale results, and deduplication across executions.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as nextTick } from "node:timers/promises";
import { defineTool, ToolError, toolkit } from "toolgate";
import { z } from "zod";
import { createPayToolkit, getOutcomes } from "../support/provider-formats.js";
import { createDistinctCalls, createResponse, createThrower, createToolkit } from "./support.js";

const STALE_MESSAGE =
  "This call was not run: an identical call was already made, and another call has run since, so that " +
  "result may be out of date. Do not call it again; tell the user if it is still needed.";
const roundTripJson = (value) => JSON.parse(JSON.stringify(value));

/** Executes each of `responses` with the `executedCalls` of the one before, and returns the last execution. */
async function executeInSequence(kit, ...responses) {
  let execution;
  for (const response of responses) {
    const executedCalls = execution && roundTripJson(execution.executedCalls);
    execution = await kit.execute(response, { executedCalls });
  }
  return execution;
}

describe("stale results", () => {
  function createFreezeToolkit() {
    const states = [];
    const run = async ({ frozen }) => {
      await nextTick();
      states.push(frozen);
      return `frozen=${frozen}`;
    };
    return { states, kit: createToolkit({ freeze: { schema: z.object({ frozen: z.boolean() }), run } }) };
  }
  const calls = [true, false, true].map((frozen) => ["freeze", { frozen }]);

  for (const concurrency of [1, 3]) {
    test(`a repeat after another side effect is an error without the result, with concurrency ${concurrency}`, async () => {
      const { kit, states } = createFreezeToolkit();
      const execution = await kit.execute(createResponse(...calls), { concurrency });
      assert.deepEqual(getOutcomes(execution), ["done", "done", "duplicate"]);
      assert.deepEqual(execution.calls[2].answer, { content: STALE_MESSAGE, isError: true });
      assert.deepEqual(states, [true, false]);
    });
  }

  test("`executedCalls` preserves which results are stale", async () => {
    const { kit } = createFreezeToolkit();
    const [freeze, unfreeze] = calls;
    const responses = [createResponse(freeze), createResponse(unfreeze), createResponse(freeze, unfreeze)];
    const [stale, current] = (await executeInSequence(kit, ...responses)).calls;
    assert.equal(stale.answer.content, STALE_MESSAGE);
    assert.match(current.answer.content, /That one gave: frozen=false$/);
  });

  test("an `idempotent` handler makes a result stale, and a ToolError does not", async () => {
    for (const [undoOptions, isStale] of [
      [{ idempotent: true, run: () => "Undone." }, true],
      [{ run: createThrower(new ToolError("No.")) }, false],
    ]) {
      const kit = createToolkit({ pay: { run: () => "Paid." }, undo: undoOptions });
      const execution = await kit.execute(
        createResponse({ amount: 1 }, ["undo", { amount: 1 }], { amount: 1 }),
      );
      assert.equal(execution.calls[2].answer.content === STALE_MESSAGE, isStale);
    }
  });
});

describe("`executedCalls`", () => {
  const response = createDistinctCalls(1);

  test("has a stable format, with the answer of only the latest call", async () => {
    const { executedCalls } = await createPayToolkit().kit.execute(
      createResponse("{note: 'x', amount: '1.0'}", { amount: 2 }),
    );
    assert.deepEqual(executedCalls, {
      version: 1,
      calls: [
        { tool: "pay", arguments: '{"amount":1,"note":"x"}', value: '{"amount":1,"note":"x"}' },
        {
          tool: "pay",
          arguments: '{"amount":2}',
          value: '{"amount":2}',
          answer: { content: '{"receipt":2}', isError: false },
        },
      ],
    });
  });

  test("prevents a repeat whose value holds a Date, a bigint or a random key", async () => {
    for (const toolOptions of [
      { schema: z.object({ amount: z.number().transform(() => new Date(Math.random() * 1e12)) }) },
      { schema: z.object({ amount: z.number().transform(BigInt) }) },
      { prepare: (raw) => ({ ...raw, note: crypto.randomUUID() }) },
    ]) {
      const { kit, paid } = createPayToolkit(toolOptions);
      const execution = await executeInSequence(kit, response, createResponse("{amount: '1'}"));
      assert.deepEqual([getOutcomes(execution), paid.length], [["duplicate"], 1]);
    }
  });

  test("prevents a repeat in another dialect", async () => {
    let runCount = 0;
    const schema = z.object({ shares: z.record(z.string(), z.number()), note: z.string().optional() });
    const tools = [defineTool({ name: "shop.pay", schema, run: () => ++runCount })];
    const args = { shares: { ada: 1, bob: 2 } };
    const strictKit = toolkit(tools, { provider: "openai" });
    const strictArgs = strictKit.encode("shop.pay", args);
    assert.notDeepEqual(strictArgs, args);
    const { executedCalls } = await strictKit.execute(createResponse(["shop_pay", strictArgs]));
    const execution = await toolkit(tools, { provider: "mcp" }).execute(
      { name: "shop.pay", arguments: args },
      { executedCalls },
    );
    assert.deepEqual([getOutcomes(execution), runCount], [["duplicate"], 1]);
  });

  test("a repeat is a duplicate even if a rule now refuses it", async () => {
    let isPaid;
    for (const toolOptions of [
      { check: (_, report) => isPaid && report([], "already paid") },
      { schema: z.object({ amount: z.number().refine(() => !isPaid) }) },
    ]) {
      isPaid = false;
      const { kit } = createPayToolkit({ ...toolOptions, run: () => (isPaid = true) });
      assert.deepEqual(getOutcomes(await executeInSequence(kit, response, response)), ["duplicate"]);
    }
  });

  test("a call runs again after a ToolError, unless it may have taken effect", async () => {
    for (const [error, expectedOutcome] of [
      [new ToolError("No funds."), "tool-error"],
      [new ToolError("No receipt.", { mayHaveTakenEffect: true }), "duplicate"],
      [new Error("Connection reset."), "duplicate"],
    ]) {
      const { kit } = createPayToolkit({ run: createThrower(error) });
      const [call] = (await executeInSequence(kit, response, response)).calls;
      assert.deepEqual([call.outcome, call.answer.isError], [expectedOutcome, true]);
    }
  });

  test("a `repeatable` tool runs again, and is not retried", async () => {
    const { kit, paid } = createPayToolkit({ repeatable: true });
    await executeInSequence(kit, createResponse({ amount: 1 }, { amount: 1 }), response);
    assert.equal(paid.length, 3);
    let runCount = 0;
    const run = () => Promise.reject(new Error(`attempt ${++runCount}`));
    const execution = await createPayToolkit({ repeatable: true, run }).kit.execute(response);
    assert.deepEqual([getOutcomes(execution), runCount], [["outcome-unknown"], 1]);
  });

  test("is not mutated by a later execution", async () => {
    const { kit } = createPayToolkit();
    const { executedCalls } = await kit.execute(response);
    const snapshot = roundTripJson(executedCalls);
    await kit.execute(createResponse({ amount: 2 }), { executedCalls });
    assert.deepEqual(executedCalls, snapshot);
  });

  test("throws before any handler runs if it is malformed or has another version", async () => {
    const { kit, paid } = createPayToolkit();
    await assert.rejects(
      kit.execute(response, { executedCalls: { version: 2, calls: [] } }),
      /has version 2/,
    );
    for (const executedCalls of [null, "{}", [], { version: 1 }, { version: 1, calls: [{ tool: "pay" }] }]) {
      await assert.rejects(kit.execute(response, { executedCalls }), /`executedCalls` must be/);
    }
    assert.deepEqual(paid, []);
  });
});
