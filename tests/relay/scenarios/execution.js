// Deduplication, context and approval, across runs that share only JSON.

import assert from "node:assert/strict";
import { defineTool, ToolError } from "toolgate";
import { z } from "zod";
import {
  amountSchema,
  createPayStep,
  createPayTool,
  messages,
  neverResolve,
  pluck,
  roundTripJson,
  routeByModel,
} from "../fixtures/pay-tool.js";
import { addScenario } from "./support.js";

const payStep = createPayStep({ amount: 5 });
const outage = { status: 503 };
const getOutcomes = ({ calls }) => pluck(calls, "outcome");
const storeState = ({ messages, executedCalls }) => roundTripJson({ messages, executedCalls });
const storeMessages = ({ messages }) => roundTripJson({ messages });

for (const [source, store] of [
  ["`executedCalls`", storeState],
  ["`messages` alone", storeMessages],
]) {
  addScenario(
    `resuming from ${source} runs no callback on the history, and does not pay twice`,
    async (setUp) => {
      const { llm, createRelay } = setUp([payStep, outage, payStep, "Paid."]);
      const callbacks = [];
      const { pay, paid } = createPayTool({
        schema: z.object({ amount: z.int().transform(BigInt), key: z.number() }),
        prepare: (raw) => ({ ...raw, key: callbacks.push("prepare") }),
        check: () => void callbacks.push("check"),
      });
      const first = await llm.run({ messages, tools: [pay] });
      const second = await createRelay().run({ ...store(first), tools: [pay] });
      assert.deepEqual(
        [paid, getOutcomes(second), callbacks],
        [[5n], ["duplicate"], ["prepare", "check", "prepare"]],
      );
      assert.match(second.calls[0].answer.content, /That one gave: {"receipt":"5"}/);
    },
  );

  addScenario(`resuming from ${source} runs a call that \`check\` had rejected`, async (setUp) => {
    const { llm } = setUp([payStep, outage, payStep, "Paid."]);
    const { pay, paid } = createPayTool({
      check: ({ amount }, report, { context }) => amount > context && report(["amount"], "too high"),
    });
    const first = await llm.run({ messages, tools: [pay], context: 1 });
    assert.deepEqual(
      [first.attempts[0].outcome, first.attempts[0].issues[0].code, paid],
      ["invalid", "check", []],
    );
    await llm.run({ ...store(first), tools: [pay], context: 9 });
    assert.deepEqual(paid, [5]);
  });

  addScenario(
    `resuming from ${source} does not present a result as current after another call`,
    async (setUp) => {
      const [freeze, unfreeze] = [payStep, createPayStep({ amount: 7 })];
      const { llm } = setUp([freeze, unfreeze, outage, freeze, "Done."]);
      const { pay, paid } = createPayTool();
      const first = await llm.run({ messages, tools: [pay] });
      const [{ outcome, answer }] = (await llm.run({ ...store(first), tools: [pay] })).calls;
      assert.deepEqual([paid, outcome, answer.isError], [[5, 7], "duplicate", true]);
      assert.doesNotMatch(answer.content, /receipt/);
    },
  );

  addScenario(`an approved call runs once in another relay, resumed from ${source}`, async (setUp) => {
    const steps = [
      { ...createPayStep({ amount: 1 }, { amount: 50 }, { amount: 60 }, { amount: 50 }), thinking: "Hm." },
      createPayStep({ amount: 50 }),
      "Paid.",
    ];
    const { llm, createRelay, getEvents, getLastBodyText } = setUp(steps);
    const checked = [];
    const { pay, paid } = createPayTool({
      needsApproval: async ({ amount }, { context }) => amount > context.limit,
      check: async ({ amount }) => void checked.push(amount),
      run: (_, { context, callId }) => `${context.user} ${callId}`,
    });
    const options = { tools: [pay], context: { limit: 10, user: "ann" } };
    const first = await llm.run({ ...options, messages });
    assert.deepEqual(getOutcomes(first), ["done", "pending", "pending", "duplicate"]);
    assert.deepEqual(first.pending[0], {
      id: "call_0_1",
      name: "pay",
      value: { amount: 50 },
      needsApproval: true,
    });

    const approvals = { call_0_1: true, call_0_2: "Over budget." };
    const second = await createRelay().run({ ...options, ...store(first), approvals });
    assert.deepEqual([second.text, getOutcomes(second)], ["Paid.", ["done", "denied", "duplicate"]]);
    assert.deepEqual([paid, checked, second.calls[0].output], [[1, 50], [1, 50, 60, 50], "ann call_0_1"]);
    assert.match(getLastBodyText(), /the user denied it\. Over budget\./);
    assert.deepEqual(pluck(getEvents("call").slice(4), "callId"), ["call_0_1", "call_0_2", "call_1_0"]);
  });
}

addScenario(
  "a call that threw a ToolError runs again only if the run is resumed with `executedCalls`",
  async (setUp) => {
    for (const [store, expectedOutcome] of [
      [storeState, "tool-error"],
      [storeMessages, "duplicate"],
    ]) {
      const { llm } = setUp([payStep, outage, payStep, "Sorry."]);
      const tools = [createPayTool({ run: () => Promise.reject(new ToolError("No funds.")) }).pay];
      const first = await llm.run({ messages, tools });
      assert.deepEqual(getOutcomes(await llm.run({ ...store(first), tools })), [expectedOutcome]);
    }
  },
);

addScenario("`executedCalls` applies after a new user message too", async (setUp) => {
  const { llm } = setUp([payStep, "Paid.", payStep, "Already paid."]);
  const { pay, paid } = createPayTool();
  const first = await llm.run({ messages, tools: [pay] });
  await llm.run({
    messages: [...first.messages, ...messages],
    executedCalls: first.executedCalls,
    tools: [pay],
  });
  assert.deepEqual(paid, [5]);
});

addScenario("feedback that the relay wrote as a user message does not reset deduplication", async (setUp) => {
  const malformed = { status: 500, message: "error parsing tool call" };
  const textCall = '<tool_call>{"name": "no such tool", "arguments": {}}</tool_call>';
  const { llm } = setUp([payStep, malformed, textCall, outage, payStep, "Paid."]);
  const { pay, paid } = createPayTool();
  const first = await llm.run({ messages, tools: [pay] });
  await llm.run({ ...storeMessages(first), tools: [pay] });
  assert.deepEqual([first.reason, paid], ["unavailable", [5]]);
});

addScenario("a call whose MCP result has `isError` is not run again", async (setUp) => {
  const { llm } = setUp([payStep, payStep, "Sorry."]);
  const { pay, paid } = createPayTool({
    run: () => ({ content: [{ type: "text", text: "Crashed." }], isError: true }),
  });
  assert.deepEqual(
    [getOutcomes(await llm.run({ messages, tools: [pay] })), paid],
    [["tool-error", "duplicate"], [5]],
  );
});

addScenario("`check` sees the effect of the previous call in its turn", async (setUp) => {
  const { llm } = setUp([createPayStep({ amount: 90 }, { amount: 80 }), "Paid one."]);
  const account = { balance: 100 };
  const { pay } = createPayTool({
    check: async ({ amount }, report, { context }) =>
      amount > context.balance && report(["amount"], "exceeds the balance"),
    async run({ amount }, { context }) {
      context.balance -= await amount;
    },
  });
  await llm.run({ messages, tools: [pay], context: account });
  assert.equal(account.balance, 10);
});

addScenario("an approved call is checked again, and has the usual timeout", async (setUp) => {
  const { llm } = setUp([payStep, "It is too late."]);
  const { pay, paid } = createPayTool({
    needsApproval: true,
    check: (_, report, { context }) => context === "closed" && report([], "the account is closed"),
    run: neverResolve,
  });
  const first = await llm.run({ messages, tools: [pay] });
  const options = { ...storeState(first), tools: [pay], approvals: { call_0_0: true }, toolTimeout: 20 };
  assert.deepEqual([getOutcomes(await llm.run({ ...options, context: "closed" })), paid], [["rejected"], []]);
  const timedOut = await llm.run(options);
  assert.deepEqual(
    [timedOut.reason, timedOut.attempts, timedOut.executedCalls.calls.length],
    ["outcome-unknown", [], 1],
  );
});

addScenario("an approval does not apply to a later call with the same id", async (setUp) => {
  const createStep = (amount) => ({ calls: [{ id: "call_0", name: "pay", arguments: { amount } }] });
  const { llm } = setUp([createStep(5), createStep(500)]);
  const { pay, paid } = createPayTool({ needsApproval: true });
  const first = await llm.run({ messages, tools: [pay] });
  const second = await llm.run({ ...storeMessages(first), tools: [pay], approvals: { call_0: true } });
  assert.deepEqual([paid, pluck(second.pending, "value")], [[5], [{ amount: 500 }]]);
});

addScenario("invalid `approvals` throw before any handler runs", async (setUp) => {
  const { llm } = setUp([{ calls: [...payStep.calls, { name: "ask", arguments: { amount: 1 } }] }]);
  const { pay, paid } = createPayTool({ needsApproval: true });
  const tools = [pay, defineTool({ name: "ask", schema: amountSchema })];
  const first = await llm.run({ messages, tools });
  for (const [options, message] of [
    [{ approvals: { call_0_0: true } }, /"call_0_1" must be in exactly one/],
    [
      { approvals: { call_0_0: true, call_0_1: false }, answers: { call_0_1: 1 } },
      /"call_0_1" must be in exactly one/,
    ],
    [{ approvals: { call_0_0: true, call_0_1: true } }, /ask has no `run`/],
    [{ approvals: { call_0_0: 1, call_0_1: false } }, /must be a boolean or a string/],
    [{ approvals: { other: true } }, /"other" matches no call/],
    [{ executedCalls: [] }, /`executedCalls` must be/],
  ]) {
    await assert.rejects(llm.run({ ...storeMessages(first), tools, ...options }), {
      name: "TypeError",
      message,
    });
  }
  assert.deepEqual(paid, []);
});

addScenario("a text call that needs approval is not run", async (setUp) => {
  const { llm } = setUp(['<tool_call>{"name": "pay", "arguments": {"amount": 5}}</tool_call>', "Sorry."]);
  const { pay, paid } = createPayTool({ needsApproval: true });
  assert.deepEqual(
    [getOutcomes(await llm.run({ messages, tools: [pay], textCalls: true })), paid],
    [["not-run"], []],
  );
});

addScenario(
  "an approved call runs with the approved value, though its text is valid in two dialects",
  async (setUp) => {
    const script = routeByModel({
      a: outage,
      b: [{ calls: [{ name: "store", arguments: { value: '{"a":1}' } }] }, "Stored."],
    });
    const { llm, createRelay } = setUp(script, {
      models: [{ name: "a", provider: "openai", strict: false }, "b"],
    });
    const tools = [
      defineTool({
        name: "store",
        schema: z.object({ value: z.unknown() }),
        needsApproval: true,
        run: (args) => args,
      }),
    ];
    const first = await llm.run({ messages, tools });
    const [{ id, value }] = first.pending;
    const second = await createRelay().run({ ...storeMessages(first), tools, approvals: { [id]: true } });
    assert.deepEqual([value, second.calls[0].output], [{ value: { a: 1 } }, { value: { a: 1 } }]);
  },
  ["chat"],
);

addScenario('an async rule that never settles ends `run` and `extract` with "callback"', async (setUp) => {
  const { llm } = setUp([payStep, '{"amount": 5}'], { toolTimeout: 20 });
  const schema = z.object({ amount: z.int() }).refine(neverResolve);
  const results = [
    await llm.run({ messages, tools: [createPayTool({ schema }).pay] }),
    await llm.extract({ messages, schema }),
  ];
  for (const { reason, error } of results)
    assert.deepEqual([reason, error.name], ["callback", "TimeoutError"]);
});

addScenario("extract passes `context` to an async `check`", async (setUp) => {
  const { llm } = setUp(['{"amount": 50}', '{"amount": 5}']);
  const check = async ({ amount }, report, { context }) =>
    amount > (await context.limit) && report(["amount"], "too high");
  assert.deepEqual(
    (await llm.extract({ messages, schema: amountSchema, check, context: { limit: 9 } })).value,
    { amount: 5 },
  );
});
