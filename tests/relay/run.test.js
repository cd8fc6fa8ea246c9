import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { defineTool, ToolError } from "toolgate";
import { z } from "zod";
import { createMockRelay, PROTOCOLS } from "./scenarios/support.js";
import {
  amountSchema,
  createPayStep,
  createPayTool,
  messages,
  neverResolve,
  pluck,
  routeByModel,
  startTestRelay,
} from "./support.js";

test("run sends feedback for an invalid call, and executes only the corrected call", async (t) => {
  const { llm, requests } = await startTestRelay(t, [
    createPayStep({ amount: 0 }),
    createPayStep("```json\n{amount: '5'}\n```"),
    "Paid.",
  ]);
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay] });

  assert.deepEqual([result.ok, result.stop, result.text, result.model], [true, "end", "Paid.", "m"]);
  assert.deepEqual(paid, [5]);
  assert.deepEqual(pluck(result.calls, "outcome"), ["rejected", "done"]);
  assert.deepEqual(pluck(result.attempts, "outcome"), ["invalid", "ok", "ok"]);
  assert.match(requests[1].messages.at(-1).content, /amount: expected an integer.*got 0/);
  assert.equal(requests[2].messages.at(-1).content, '{"receipt":5}');
});

test("the history is append-only, and preserves unknown message fields", async (t) => {
  const reasoningStep = { ...createPayStep({ amount: 0 }), extra: { reasoning_content: "Hm." } };
  const { llm, requests } = await startTestRelay(t, [reasoningStep, createPayStep({ amount: 5 }), "Paid."]);
  const result = await llm.run({ messages, tools: [createPayTool().pay] });

  assert.deepEqual(pluck(result.messages, "role"), [
    "user",
    "assistant",
    "tool",
    "assistant",
    "tool",
    "assistant",
  ]);
  for (const { messages: sentMessages } of requests)
    assert.deepEqual(sentMessages, result.messages.slice(0, sentMessages.length));
  assert.equal(requests[2].messages[1].reasoning_content, "Hm.");
});

test("run without `tools` sends one request with no tool fields", async (t) => {
  const request = { tool_choice: "required", temperature: 0 };
  const { llm, requests } = await startTestRelay(t, ["Hello."], { request });
  assert.equal((await llm.run({ messages })).text, "Hello.");
  assert.deepEqual(requests, [{ model: "m", messages, temperature: 0 }]);
});

test('run fails with "tries" after three invalid calls by default', async (t) => {
  const { llm, requests } = await startTestRelay(t, (_, { index }) => createPayStep({ amount: -index }));
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([result.reason, requests.length, paid], ["tries", 3, []]);
  assert.equal(result.messages.at(-1).role, "tool");
});

test('run fails with "repeated" when the model repeats an invalid call', async (t) => {
  const { llm, requests } = await startTestRelay(t, () => createPayStep({ amount: 0 }));
  const result = await llm.run({ messages, tools: [createPayTool().pay], tries: 9 });
  assert.deepEqual([result.reason, requests.length], ["repeated", 2]);
});

test('run fails with "repeated" when a call throws the same ToolError twice', async (t) => {
  const { llm, requests } = await startTestRelay(t, () => createPayStep({ amount: 5 }));
  const { pay } = createPayTool({ run: () => Promise.reject(new ToolError("No funds.")) });
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([result.reason, requests.length], ["repeated", 2]);
  assert.equal(requests[1].messages.at(-1).content, "No funds.");
});

test('run fails with "turns" after ten turns by default', async (t) => {
  const { llm, requests } = await startTestRelay(t, (_, { index }) => createPayStep({ amount: index + 1 }));
  const result = await llm.run({ messages, tools: [createPayTool().pay] });
  assert.deepEqual([result.reason, requests.length, result.calls.length], ["turns", 10, 10]);
});

test('by default run executes eight calls per turn, and marks the rest "not-run"', async (t) => {
  const tenCalls = Array.from({ length: 10 }, (_, index) => ({ amount: index + 1 }));
  const { llm, requests } = await startTestRelay(t, [
    createPayStep(...tenCalls),
    createPayStep(...tenCalls.slice(8)),
    "Paid.",
  ]);
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual(pluck(result.calls, "outcome").slice(7), ["done", "not-run", "not-run", "done", "done"]);
  assert.equal(requests[1].messages.filter(({ role }) => role === "tool").length, 10);
  assert.deepEqual(paid, pluck(tenCalls, "amount"));
});

for (const [idempotent, toolConcurrency, expectedCount] of [
  [false, undefined, 1],
  [true, undefined, 3],
  [false, 2, 2],
]) {
  test(`with \`idempotent\` ${idempotent} and \`toolConcurrency\` ${toolConcurrency}, ${expectedCount} handlers run at once`, async (t) => {
    const step = createPayStep(...[1, 2, 3, 4].map((amount) => ({ amount })));
    const { llm } = await startTestRelay(t, [step, "Paid."], { toolConcurrency });
    let [activeCount, maxActiveCount] = [0, 0];
    const { pay } = createPayTool({
      idempotent,
      async run() {
        maxActiveCount = Math.max(maxActiveCount, ++activeCount);
        await sleep(1);
        activeCount--;
      },
    });
    await llm.run({ messages, tools: [pay] });
    assert.equal(maxActiveCount, expectedCount);
  });
}

test("run retries a truncated call with a doubled `max_tokens`, even if its arguments parse", async (t) => {
  const createTruncatedStep = (args) => ({ ...createPayStep(args), finish: "length" });
  const { llm, requests } = await startTestRelay(t, [
    createTruncatedStep('{"amount": 12'),
    createTruncatedStep({ amount: 125 }),
    createPayStep({ amount: 1250 }),
    "Paid.",
  ]);
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay], request: { max_tokens: 50 } });
  assert.deepEqual([result.ok, paid], [true, [1250]]);
  assert.deepEqual(pluck(requests, "max_tokens"), [50, 100, 200, 200]);
});

test('run fails with "truncated" instead of returning truncated text', async (t) => {
  const usage = { prompt_tokens: 1, completion_tokens: 300 };
  const { llm, requests } = await startTestRelay(t, () => ({ text: "I have not", finish: "length", usage }));
  const result = await llm.run({ messages });
  assert.deepEqual([result.reason, result.messages], ["truncated", messages]);
  assert.deepEqual(pluck(requests, "max_tokens"), [undefined, 600, 1200]);
  assert.equal(result.attempts[2].text, "I have not");
});

test('run fails with "refused" on a refusal, without a fallback', async (t) => {
  const { llm, requests } = await startTestRelay(t, [{ refusal: "I cannot." }], { models: ["a", "b"] });
  const result = await llm.run({ messages, tools: [createPayTool().pay] });
  assert.deepEqual([result.reason, result.attempts[0].text, requests.length], ["refused", "I cannot.", 1]);
});

test("when the model resends a whole turn, only the corrected call is executed", async (t) => {
  const script = [
    createPayStep({ amount: 5 }, { amount: 0 }),
    createPayStep("{ 'amount': '5' }", { amount: 7 }),
    "Paid.",
  ];
  const { llm } = await startTestRelay(t, script);
  const { pay, paid } = createPayTool();
  const { calls } = await llm.run({ messages, tools: [pay] });
  assert.deepEqual(paid, [5, 7]);
  assert.deepEqual(pluck(calls, "outcome"), ["done", "rejected", "duplicate", "done"]);
  assert.match(calls[2].answer.content, /not run again.*{"receipt":5}/);
});

test("a fallback model with another dialect does not re-execute a completed call", async (t) => {
  const script = routeByModel({
    a: [createPayStep({ amount: 5, note: null }), { status: 500 }],
    b: [createPayStep({ amount: 5 }), "Paid."],
  });
  const { llm, requests } = await startTestRelay(t, script, {
    models: [{ name: "a", provider: "openai" }, "b"],
  });
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([result.model, paid], ["b", [5]]);
  assert.deepEqual(
    requests.map(({ tools }) => tools[0].function.strict === true),
    [true, true, false, false],
  );
});

test("an `idempotent` or `repeatable` tool can be called with the same arguments in a later turn", async (t) => {
  const { llm } = await startTestRelay(t, ({ messages }) =>
    messages.length < 5 ? createPayStep({ amount: 5 }) : "Paid.",
  );
  const [idempotentTool, repeatableTool] = [createPayTool({ idempotent: true }), createPayTool()];
  await llm.run({ messages, tools: [idempotentTool.pay] });
  await llm.run({ messages, tools: [repeatableTool.pay], repeatable: ["pay"] });
  assert.deepEqual([...idempotentTool.paid, ...repeatableTool.paid], [5, 5, 5, 5]);
});

for (const [failureMode, run, errorName] of [
  ["throws", () => Promise.reject(new RangeError("secret")), "RangeError"],
  ["times out", neverResolve, "TimeoutError"],
]) {
  test(`a handler that ${failureMode} ends the run with "outcome-unknown", and is not retried`, async (t) => {
    const { llm, requests } = await startTestRelay(t, () => createPayStep({ amount: 5 }), {
      models: ["a", "b"],
    });
    const { pay, paid } = createPayTool({ run });
    const result = await llm.run({ messages, tools: [pay], toolTimeout: 20 });
    assert.deepEqual(
      [result.reason, result.error.name, paid, requests.length],
      ["outcome-unknown", errorName, [5], 1],
    );
    assert.doesNotMatch(JSON.stringify([result.messages, result.message]), /secret/);
  });
}

test("run retries an `idempotent` handler", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 }), "Paid."]);
  const { pay, paid } = createPayTool({
    idempotent: true,
    run: () => (paid.length < 3 ? Promise.reject(new Error("flaky")) : "fine"),
  });
  const { calls } = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([paid.length, calls[0].output], [3, "fine"]);
});

test("output that violates `outputSchema` is not sent to the model", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 })]);
  const { pay } = createPayTool({ outputSchema: z.object({ receipt: z.string() }) });
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([result.reason, result.calls[0].output], ["outcome-unknown", { receipt: 5 }]);
  assert.doesNotMatch(result.messages.at(-1).content, /receipt/);
});

test('a `check` that throws ends the run with "callback", and `calls` lists the executed calls', async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 }), createPayStep({ amount: 7 })]);
  const { pay, paid } = createPayTool({ check: ({ amount }) => assert.notEqual(amount, 7) });
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([result.reason, result.error.code, paid], ["callback", "ERR_ASSERTION", [5]]);
  assert.deepEqual(pluck(result.calls, "outcome"), ["done", "failed"]);
});

test("run awaits an async refinement", async (t) => {
  const { llm } = await startTestRelay(t, [
    createPayStep({ amount: 500 }),
    createPayStep({ amount: 5 }),
    "Paid.",
  ]);
  const schema = z.object({ amount: z.int() }).refine(async ({ amount }) => amount < 100, "too much");
  const { pay, paid } = createPayTool({ schema });
  await llm.run({ messages, tools: [pay] });
  assert.deepEqual(paid, [5]);
});

test("run executes a text call only with `textCalls`", async (t) => {
  const text = '<tool_call>{"name": "pay", "arguments": {"amount": 5}}</tool_call>';
  const { llm } = await startTestRelay(t, ({ messages }) => (messages.length === 1 ? text : "Done."));
  const { pay, paid } = createPayTool();
  assert.deepEqual(pluck((await llm.run({ messages, tools: [pay] })).calls, "outcome"), ["rejected"]);
  await llm.run({ messages, tools: [pay], textCalls: true });
  assert.deepEqual(paid, [5]);
});

test("`tool_choice` uses the wire name, and applies until the first valid call", async (t) => {
  const script = ({ tools }, { index }) =>
    index < 2 ? { calls: [{ name: tools[0].function.name, arguments: { amount: index } }] } : "Paid.";
  const { llm, requests } = await startTestRelay(t, script);
  const { pay } = createPayTool({ name: "bank.pay" });
  const tool_choice = { type: "function", function: { name: "bank.pay" } };
  const { calls } = await llm.run({ messages, tools: [pay], request: { tool_choice } });
  const forcedChoice = { type: "function", function: { name: requests[0].tools[0].function.name } };
  assert.deepEqual(pluck(requests, "tool_choice"), [forcedChoice, forcedChoice, "auto"]);
  assert.equal(calls[1].name, "bank.pay");
});

test("calls with a missing or duplicate id are all executed", async (t) => {
  const calls = ["", "x", "x"].map((id, index) => ({ id, name: "pay", arguments: { amount: index + 1 } }));
  const { llm } = await startTestRelay(t, [{ calls }, "Paid."]);
  const { pay, paid } = createPayTool();
  assert.equal((await llm.run({ messages, tools: [pay] })).ok, true);
  assert.deepEqual(paid, [1, 2, 3]);
});

test('run executes an imported tool, and emits "skipped" for one with an invalid schema', async (t) => {
  const { llm, getEvents } = await startTestRelay(t, [createPayStep({ amount: "5" }), "Paid."]);
  const tools = [
    { name: "pay", inputSchema: amountSchema, run: ({ amount }) => amount * 2 },
    { name: "broken", inputSchema: { type: "objekt" } },
  ];
  assert.equal((await llm.run({ messages, tools })).calls[0].output, 10);
  assert.deepEqual(getEvents("skipped"), [{ type: "skipped", model: "m", tool: "broken" }]);
});

test("a `tools` array that is mutated between runs is converted again", async (t) => {
  const { llm, requests } = await startTestRelay(t, () => "Hello.");
  const tools = [createPayTool().pay];
  await llm.run({ messages, tools });
  tools.push(defineTool({ name: "other", schema: amountSchema }));
  await llm.run({ messages, tools });
  assert.deepEqual(pluck(pluck(requests, "tools"), "length"), [1, 2]);
});

test("text that used the entire token limit is truncated, or a missing call if one is required", async () => {
  for (const [choice, expectedOutcome] of [
    ["auto", "truncated"],
    ["required", "missing-call"],
  ]) {
    const { llm } = createMockRelay(PROTOCOLS.responses, [{ text: "The total is 1", usage: { output: 64 } }]);
    const request = { max_output_tokens: 64, tool_choice: choice };
    const { attempts } = await llm.run({ messages, tools: [createPayTool().pay], request, tries: 1 });
    assert.deepEqual(pluck(attempts, "outcome"), [expectedOutcome]);
  }
});
