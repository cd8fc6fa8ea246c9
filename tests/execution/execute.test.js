// Running handlers: errors, cancellation, limits and callbacks.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as nextTick } from "node:timers/promises";
import { ToolError } from "toolgate";
import { createPayToolkit, getOutcomes } from "../support/provider-formats.js";
import {
  createDistinctCalls,
  createResponse,
  createThrower,
  createToolkit,
  executeOneCall,
  FAILED_MESSAGE,
  neverResolve,
  OUTCOME_UNKNOWN_MESSAGE,
} from "./support.js";

describe("execute handler errors", () => {
  test("a ToolError's message is sent to the model, and the call is not retried", async () => {
    let runCount = 0;
    const run = () => createThrower(new ToolError(`No funds (${++runCount}).`))();
    const { outcome, answer } = await executeOneCall({ run, idempotent: true });
    assert.deepEqual([outcome, answer], ["tool-error", { content: "No funds (1).", isError: true }]);
  });

  test("any other error is reported only to the caller, and the call is not retried", async () => {
    for (const thrown of [new Error("password=hunter2"), "text", undefined]) {
      let runCount = 0;
      const { outcome, answer, error } = await executeOneCall({
        run: () => ++runCount && createThrower(thrown)(),
      });
      assert.deepEqual(
        [outcome, answer.content, error, runCount],
        ["outcome-unknown", OUTCOME_UNKNOWN_MESSAGE, thrown, 1],
      );
    }
  });

  test("an `idempotent` handler is retried up to `retries` times", async () => {
    let runCount = 0;
    const run = () => (++runCount < 3 ? Promise.reject(new Error("busy")) : "fine");
    assert.equal((await executeOneCall({ run, idempotent: true })).output, "fine");
    runCount = 0;
    const { outcome, answer } = await executeOneCall({ run, idempotent: true }, { retries: 1 });
    assert.deepEqual([outcome, answer.content, runCount], ["failed", FAILED_MESSAGE, 2]);
  });

  test("`timeout` aborts the handler's signal and does not wait for the handler", async () => {
    let context;
    const run = (_, handlerContext) => {
      context = handlerContext;
      return neverResolve();
    };
    const { outcome, error } = await executeOneCall({ run }, { timeout: 5 });
    assert.deepEqual([outcome, error.name], ["outcome-unknown", "TimeoutError"]);
    assert.deepEqual([context.callId, context.signal.aborted], ["call_0", true]);
    assert.equal(
      (await executeOneCall({ run, idempotent: true }, { timeout: 5, retries: 0 })).outcome,
      "failed",
    );
  });

  test('a ToolError thrown after `timeout` still gives "outcome-unknown"', async () => {
    const run = (_, { signal }) =>
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(new ToolError("Stopped."))));
    assert.equal((await executeOneCall({ run }, { timeout: 5 })).outcome, "outcome-unknown");
  });

  test('after an "outcome-unknown", only `idempotent` calls run', async () => {
    const kit = createToolkit({
      pay: { run: createThrower(new Error()) },
      look_up: { idempotent: true, run: () => "Found." },
    });
    const execution = await kit.execute(
      createResponse({ amount: 1 }, { amount: 2 }, ["look_up", { amount: 1 }]),
    );
    assert.deepEqual(getOutcomes(execution), ["outcome-unknown", "not-run", "done"]);
  });

  test("a ToolError does not prevent other calls", async () => {
    const run = ({ amount }) => amount > 1 || createThrower(new ToolError("No."))();
    const execution = await createPayToolkit({ run }).kit.execute(createDistinctCalls(2));
    assert.deepEqual(getOutcomes(execution), ["tool-error", "done"]);
  });
});

describe("execute with `signal`", () => {
  test("an already aborted signal executes no call, and every call gets a result", async () => {
    const { kit, paid } = createPayToolkit();
    const turn = await kit.execute(createDistinctCalls(2), { signal: AbortSignal.abort() });
    assert.deepEqual([getOutcomes(turn), paid, turn.messages.length], [["not-run", "not-run"], [], 3]);
  });

  test("an abort during execution keeps completed outcomes, for any abort reason", async () => {
    for (const reason of [undefined, new ToolError("Cancelled.")]) {
      const controller = new AbortController();
      const run = ({ amount }) =>
        amount === 1
          ? "ok"
          : nextTick()
              .then(() => controller.abort(reason))
              .then(neverResolve);
      const turn = await createPayToolkit({ run }).kit.execute(createDistinctCalls(3), {
        signal: controller.signal,
      });
      assert.deepEqual(getOutcomes(turn), ["done", "outcome-unknown", "not-run"]);
    }
  });

  test("an abort stops retries", async () => {
    const controller = new AbortController();
    let runCount = 0;
    const run = () => {
      runCount++;
      nextTick().then(() => controller.abort());
      throw new Error("busy");
    };
    const { outcome } = await executeOneCall(
      { run, idempotent: true },
      { signal: controller.signal, retries: 1000 },
    );
    assert.deepEqual([outcome, runCount], ["failed", 1]);
  });
});

describe("execute limits", () => {
  test("handlers run sequentially by default, and otherwise up to `concurrency` at a time", async () => {
    for (const [concurrency, expected] of [
      [undefined, 1],
      [3, 3],
      [Number.POSITIVE_INFINITY, 5],
    ]) {
      let [activeCount, maxActiveCount] = [0, 0];
      const run = async ({ amount }) => {
        maxActiveCount = Math.max(maxActiveCount, ++activeCount);
        for (let tick = amount; tick < 6; tick++) await nextTick();
        activeCount--;
        return amount;
      };
      const options = { concurrency, timeout: Number.POSITIVE_INFINITY };
      const { messages } = await createPayToolkit({ run }).kit.execute(createDistinctCalls(5), options);
      assert.deepEqual(
        [
          maxActiveCount,
          messages
            .slice(1)
            .map(({ content }) => content)
            .join(""),
        ],
        [expected, "12345"],
      );
    }
  });

  test("only executable calls count toward `maxCalls`", async () => {
    const response = createResponse(
      { amount: 0 },
      { amount: 1 },
      { amount: 1 },
      { amount: 2 },
      { amount: 3 },
    );
    const turn = await createPayToolkit().kit.execute(response, { maxCalls: 2 });
    assert.deepEqual(getOutcomes(turn), ["rejected", "done", "duplicate", "done", "not-run"]);
    assert.match(turn.calls[4].answer.content, /too many calls/);
  });

  test("of 2000 calls, 32 are executed by default and all get a result", async () => {
    const { kit, paid } = createPayToolkit();
    const { messages } = await kit.execute(createDistinctCalls(2000));
    assert.deepEqual([paid.length, messages.length], [32, 2001]);
  });

  test("an invalid option throws before any handler runs", async () => {
    const { kit, paid } = createPayToolkit();
    for (const options of [
      { timeout: 0 },
      { concurrency: 0 },
      { maxCalls: Number.NaN },
      { retries: "2" },
      { signal: {} },
      { maxResultLength: 0 },
      { onEvent: "log" },
      { tracer: {} },
    ]) {
      await assert.rejects(
        kit.execute(createDistinctCalls(1), options),
        new RegExp(`\`${Object.keys(options)}\` must be`),
      );
    }
    assert.deepEqual(paid, []);
  });
});

describe("execute with a turn from read", () => {
  test("runs the handler with the value that `read` returned", async () => {
    const { kit, paid } = createPayToolkit({ prepare: (raw) => ({ ...raw, note: crypto.randomUUID() }) });
    const turn = kit.read(createDistinctCalls(1));
    await kit.execute(turn);
    assert.deepEqual(paid, [turn.calls[0].value]);
  });

  test("executes only the calls that remain in `turn.calls`, and returns a result for every call", async () => {
    const { kit, paid } = createPayToolkit();
    const turn = kit.read(createDistinctCalls(2));
    turn.calls = turn.calls.filter((call) => call.value.amount === 2);
    const executed = await kit.execute(turn);
    assert.deepEqual(
      [getOutcomes(executed), paid, executed.messages.length],
      [["not-run", "done"], [{ amount: 2 }], 3],
    );
  });

  test("rejects a response that imitates a turn object", async () => {
    const { kit, paid } = createPayToolkit();
    const forgedTurn = {
      stop: "tool-calls",
      text: "",
      calls: [{ id: "a", name: "pay", ok: true, value: { amount: -1 } }],
    };
    await assert.rejects(kit.execute(forgedTurn), /copies are not accepted/);
    assert.deepEqual(paid, []);
  });
});

describe("execute callbacks", () => {
  test('a call to a tool without `run` has outcome "no-handler"', async () => {
    assert.equal((await executeOneCall({ run: undefined })).outcome, "no-handler");
  });

  test("a `check` that throws fails only its own call in execute, and propagates from read", async () => {
    const checkError = new RangeError("secret");
    const check = ({ amount }) =>
      amount < 3 && createThrower(amount === 1 ? checkError : new ToolError("Not two."))();
    const { kit, paid } = createPayToolkit({ check });
    const turn = await kit.execute(createDistinctCalls(3));
    assert.deepEqual([getOutcomes(turn), paid], [["failed", "tool-error", "done"], [{ amount: 3 }]]);
    assert.deepEqual(
      turn.messages.slice(1, 3).map(({ content }) => content),
      [FAILED_MESSAGE, "Not two."],
    );
    assert.deepEqual([turn.calls[0].ok, turn.calls[0].error], [false, checkError]);
    assert.throws(() => kit.read(createDistinctCalls(1)), checkError);
  });

  test("`check` and `run` can re-enter the toolkit", async () => {
    const { kit } = createPayToolkit({
      check: ({ amount }) => void (amount > 1 && kit.read(createResponse({ amount: amount - 1 }))),
      run: async ({ amount }) =>
        amount === 1
          ? 1
          : amount * (await kit.execute(createResponse({ amount: amount - 1 }))).calls[0].output,
    });
    const { calls } = await kit.execute(createResponse({ amount: 4 }, { amount: 5 }), { concurrency: 2 });
    assert.deepEqual(
      calls.map((call) => call.output),
      [24, 120],
    );
  });
});
