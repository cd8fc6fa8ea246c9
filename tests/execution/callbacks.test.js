// When user callbacks run in execute, and what they receive.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as nextTick } from "node:timers/promises";
import { z } from "zod";
import { createPayToolkit, getOutcomes } from "../support/provider-formats.js";
import { createResponse, createToolkit, executeOneCall, neverResolve } from "./support.js";

describe("`check` runs immediately before its own handler", () => {
  const refunds = createResponse({ amount: 90 }, { amount: 80 }, { amount: 10 });
  const checkBalance = ({ amount }, report, { context }) =>
    amount > context.balance && report(["amount"], "must be within the balance");
  const run = async ({ amount }, { context }) => {
    await nextTick();
    context.balance -= amount;
  };

  for (const [title, check, getInput] of [
    ["for a response", checkBalance, () => refunds],
    ["for a turn from read", checkBalance, (kit, context) => kit.read(refunds, { context })],
    ["if it is async", (...args) => nextTick().then(() => checkBalance(...args)), () => refunds],
  ]) {
    test(title, async () => {
      const context = { balance: 100 };
      const { kit } = createPayToolkit({ check, run });
      const execution = await kit.execute(getInput(kit, context), { context, maxCalls: 2 });
      assert.deepEqual([getOutcomes(execution), context.balance], [["done", "rejected", "done"], 0]);
      const feedback = "pay has 1 problem. Fix it and call it again.\n- amount: must be within the balance";
      const { ok, value, issues, answer } = execution.calls[1];
      assert.deepEqual([ok, value, issues[0].code, answer.content], [false, undefined, "check", feedback]);
    });
  }

  test("`prepare`, a transform and `check` each run once for a response", async () => {
    const steps = [];
    const recordStep = (step) => (value) => steps.push(step) && value;
    const schema = z.object({ amount: z.number() }).transform(recordStep("transform"));
    await executeOneCall({
      schema,
      prepare: recordStep("prepare"),
      check: recordStep("check"),
      run: recordStep("run"),
    });
    assert.deepEqual(steps, ["prepare", "transform", "check", "run"]);
  });

  test("its feedback has the paths of the wire schema", async () => {
    const schema = z.object({ shares: z.record(z.string(), z.number()) }).transform(({ shares }) => shares);
    const { kit } = createPayToolkit({ schema, check: (_, report) => report(["shares", "bob"], "too high") });
    const response = createResponse(kit.encode("pay", { shares: { ada: 1, bob: 2 } }));
    const [call] = (await kit.execute(response)).calls;
    assert.match(call.feedback, /shares\[1\]\.value: too high/);
    assert.equal(call.feedback, kit.read(response).calls[0].feedback);
  });
});

describe("`context`", () => {
  test("reaches `check`, `needsApproval` and `run`, with a signal", async () => {
    const context = {};
    const received = [];
    const recordLastArgument = (...args) => received.push(args.at(-1)) < 0;
    const callbacks = {
      check: recordLastArgument,
      needsApproval: recordLastArgument,
      run: recordLastArgument,
    };
    await executeOneCall(callbacks, { context });
    assert.deepEqual(
      received.map((each) => each.context === context && each.signal instanceof AbortSignal),
      [true, true, true],
    );
  });

  test("reaches `check` from every method that parses", async () => {
    const received = [];
    const { kit, pay } = createPayToolkit({
      check: (_, __, { context, signal }) => received.push([context, signal.aborted]),
    });
    const [args, options] = [{ amount: 1 }, { context: "env" }];
    const stream = pay.stream();
    stream.push(JSON.stringify(args));
    stream.end(options);
    pay.parse(args, options);
    pay.validate(args, options);
    kit.parse("pay", args, options);
    kit.read(createResponse(args), options);
    await pay.parseAsync(args, options);
    await kit.parseAsync("pay", args, options);
    await kit.readAsync(createResponse(args), options);
    assert.deepEqual(received, Array(8).fill(["env", false]));
  });
});

describe("a callback that never settles", () => {
  const hangingCallbacks = {
    refinement: { schema: z.object({ amount: z.number().refine(neverResolve) }) },
    check: { check: neverResolve },
    needsApproval: { needsApproval: neverResolve },
  };

  for (const [name, toolOptions] of Object.entries(hangingCallbacks)) {
    test(`${name}: fails its call at \`timeout\``, async () => {
      const { outcome, error, output } = await executeOneCall(toolOptions, { timeout: 5 });
      assert.deepEqual([outcome, error.name, output], ["failed", "TimeoutError", undefined]);
    });

    test(`${name}: its call is not run if \`signal\` aborts`, async () => {
      const controller = new AbortController();
      nextTick().then(() => controller.abort());
      assert.equal((await executeOneCall(toolOptions, { signal: controller.signal })).outcome, "not-run");
    });
  }

  test("a refinement of `outputSchema` is subject to `timeout`", async () => {
    const { outcome, output } = await executeOneCall(
      { outputSchema: z.string().refine(neverResolve) },
      { timeout: 5 },
    );
    assert.deepEqual([outcome, output], ["outcome-unknown", "Paid."]);
  });
});

describe("the arguments of a retry", () => {
  test("have none of the mutations of an earlier attempt, and the same generated values", async () => {
    class Money {
      #cents = 5;
      getCents() {
        return this.#cents;
      }
    }
    const schema = z.object({ amount: z.number() }).transform(({ amount }) => ({
      key: crypto.randomUUID(),
      items: [{ amount }],
      due: new Date(0),
      tags: new Map([["a", new Set([1])]]),
      fee: new Money(),
    }));
    const attempts = [];
    const run = ({ key, items, due, tags, fee }) => {
      attempts.push([key, items[0].amount++, due.getTime(), tags.get("a").size, fee.getCents()]);
      due.setTime(1);
      tags.get("a").add(2);
      if (attempts.length === 1) throw new Error("busy");
    };
    const { value } = await executeOneCall({ schema, run, idempotent: true });
    assert.deepEqual(attempts, Array(2).fill([value.key, 1, 0, 1, 5]));
  });

  test("keep a `__proto__` key as an own property", async () => {
    const run = (args) => [Object.keys(args), args.isAdmin];
    const kit = createToolkit({
      pay: { schema: { type: "object" }, unknownKeys: "allow", idempotent: true, run },
    });
    const { calls } = await kit.execute(
      createResponse(kit.encode("pay", JSON.parse('{"__proto__":{"isAdmin":true}}'))),
    );
    assert.deepEqual(calls[0].output, [["__proto__"], undefined]);
  });
});
