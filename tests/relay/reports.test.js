import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createPayStep,
  createPayTool,
  messages,
  pluck,
  routeByModel,
  amountSchema as schema,
  startTestRelay,
} from "./support.js";

const usage = { prompt_tokens: 1000, completion_tokens: 100 };
const price = { input: 2, output: 10 };
const omitDuration = ({ ms, ...event }) => {
  assert.ok(ms >= 0);
  return event;
};

test("`onEvent` reports every attempt and call, and the result has the total `usage` and `cost`", async (t) => {
  const script = [createPayStep({ amount: 0 }), createPayStep({ amount: "5" }), { text: "Paid." }].map(
    (step) => ({
      ...step,
      usage,
    }),
  );
  const { llm, events } = await startTestRelay(t, script, { models: [{ name: "m", price }] });
  const runEvents = [];
  const result = await llm.run({
    messages,
    tools: [createPayTool().pay],
    onEvent: (event) => runEvents.push(event),
  });

  const usageFields = { usage: { inputTokens: 1000, outputTokens: 100 }, cost: 0.003, status: undefined };
  const attempt = { type: "attempt", model: "m", tools: ["pay"], repairs: [], issues: [], ...usageFields };
  const call = { type: "call", model: "m", tool: "pay", repairs: [], issues: [] };
  const repairs = pluck(result.calls[1].repairs, "code");
  assert.equal(repairs.length, 1);
  assert.deepEqual(events.map(omitDuration), [
    { ...attempt, outcome: "invalid", issues: ["minimum"] },
    { ...call, callId: "call_0_0", outcome: "rejected", issues: ["minimum"] },
    { ...attempt, outcome: "ok", repairs },
    { ...call, callId: "call_1_0", outcome: "done", repairs },
    { ...attempt, outcome: "ok", tools: [] },
  ]);
  assert.deepEqual(runEvents, events);
  assert.deepEqual(
    [result.usage, result.cost.toFixed(6)],
    [{ inputTokens: 3000, outputTokens: 300 }, "0.009000"],
  );
});

test("events contain no text from the model, a handler or the server", async (t) => {
  const calls = [
    ...createPayStep({ amount: "SECRET", SECRET: 1 }, { amount: 5, note: "SECRET" }).calls,
    { name: "SECRET", arguments: {} },
  ];
  const { llm, events } = await startTestRelay(t, [
    { calls, text: "SECRET" },
    { status: 500, error: "SECRET" },
  ]);
  await llm.run({ messages, tools: [createPayTool({ run: () => "SECRET" }).pay] });
  assert.equal(events.length, 5);
  assert.doesNotMatch(JSON.stringify(events), /SECRET|sk-/);
});

test("`cost` is undefined, not 0, for a model without `price`", async (t) => {
  const { llm } = await startTestRelay(t, ["Hello."]);
  assert.equal((await llm.run({ messages })).cost, undefined);
});

test("an error thrown by `onEvent` is logged and does not end the run", async (t) => {
  const consoleError = t.mock.method(console, "error", () => {});
  const { llm } = await startTestRelay(t, ["Hello."], { onEvent: () => assert.fail() });
  assert.equal((await llm.run({ messages, onEvent: async () => assert.fail() })).text, "Hello.");
  assert.equal(consoleError.mock.callCount(), 2);
});

test("compare returns one row per model, without fallback or caching", async (t) => {
  const createAmountSteps = (...amounts) =>
    amounts.map((amount) => ({ text: `{"amount": ${amount}}`, usage }));
  const script = routeByModel({
    good: createAmountSteps(5, 5),
    fair: createAmountSteps(0, 5, 7),
    down: { status: 500 },
  });
  const { llm } = await startTestRelay(t, script, { models: [{ name: "good", price }, "fair"], cache: true });
  const testCase = { messages, schema, expect: ({ value }) => value.amount === 5 };
  const rows = await llm.compare({
    models: ["good", "fair", "down"],
    cases: [testCase, testCase],
    concurrency: 1,
  });

  assert.deepEqual(
    rows.map(({ medianMs, p95Ms, ...row }) => ({ ...row, isTimed: p95Ms >= medianMs })),
    [
      { model: "good", cases: 2, firstTry: 1, final: 1, errors: 0, tokens: 2200, cost: 0.006, isTimed: true },
      {
        model: "fair",
        cases: 2,
        firstTry: 0,
        final: 0.5,
        errors: 0,
        tokens: 3300,
        cost: undefined,
        isTimed: true,
      },
      { model: "down", cases: 2, firstTry: 0, final: 0, errors: 2, tokens: 0, cost: 0, isTimed: true },
    ],
  );
});

test("compare executes non-idempotent handlers only with `sideEffects`", async (t) => {
  const script = ({ messages }) => (messages.length === 1 ? createPayStep({ amount: 5 }) : "Paid.");
  const { llm } = await startTestRelay(t, script, { models: ["a", "b"] });
  const { pay, paid } = createPayTool();
  const cases = [{ messages, tools: [pay], expect: ({ calls }) => calls[0].value.amount === 5 }];
  assert.deepEqual([pluck(await llm.compare({ cases }), "final"), paid], [[1, 1], []]);
  await llm.compare({ cases, sideEffects: true });
  assert.deepEqual(paid, [5, 5]);
});
