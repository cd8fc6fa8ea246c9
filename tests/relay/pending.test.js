import assert from "node:assert/strict";
import { test } from "node:test";
import { createPayStep, createPayTool, messages, pluck, roundTripJson, startTestRelay } from "./support.js";

const approvalTool = createPayTool({ run: null }).pay;
const lookupAndPayStep = {
  calls: [{ name: "look", arguments: { amount: 1 } }, ...createPayStep({ amount: "5" }).calls],
};

test("a valid call to a tool without `run` is pending, and `answers` resumes the run", async (t) => {
  const { llm, requests } = await startTestRelay(t, [
    createPayStep({ amount: 0 }),
    lookupAndPayStep,
    "Paid.",
  ]);
  const lookup = createPayTool({ name: "look" });
  const tools = [approvalTool, lookup.pay];
  const first = await llm.run({ messages, tools });
  assert.deepEqual([first.ok, first.stop], [true, "pending"]);
  assert.deepEqual(first.pending, [{ id: "call_1_1", name: "pay", value: { amount: 5 } }]);

  const answers = { call_1_1: { at: new Date(0) } };
  const second = await llm.run({ messages: roundTripJson(first.messages), tools, answers });
  assert.deepEqual([second.text, lookup.paid], ["Paid.", [1]]);
  assert.deepEqual(requests[2].messages.at(-1), {
    role: "tool",
    tool_call_id: "call_1_1",
    content: '{"at":"1970-01-01T00:00:00.000Z"}',
  });
});

test("`answers` must contain exactly the ids of the pending calls", async (t) => {
  const { llm, requests } = await startTestRelay(t, [createPayStep({ amount: 5 })]);
  const first = await llm.run({ messages, tools: [approvalTool] });
  const resume = (answers) => llm.run({ messages: first.messages, tools: [approvalTool], answers });
  await assert.rejects(resume(undefined), /pending call "call_0_0" must be in exactly one/);
  await assert.rejects(resume({ call_0_0: 1, other: 2 }), /"other" matches no pending call/);
  await assert.rejects(resume({ call_0_0: Promise.resolve() }), /await it/);
  await assert.rejects(llm.run({ messages: [...first.messages, ...messages] }), /must be answered before/);
  assert.equal(requests.length, 1);
});

test("a duplicate of a pending call does not become pending", async (t) => {
  const { llm } = await startTestRelay(t, [
    createPayStep({ amount: 5 }, { amount: 5 }),
    createPayStep({ amount: 5 }),
    "Paid.",
  ]);
  const first = await llm.run({ messages, tools: [approvalTool] });
  assert.deepEqual(pluck(first.calls, "outcome"), ["pending", "duplicate"]);
  const second = await llm.run({
    messages: roundTripJson(first.messages),
    tools: [approvalTool],
    answers: { call_0_0: "Sent." },
  });
  assert.deepEqual([second.stop, second.calls[0].outcome], ["end", "duplicate"]);
  assert.match(second.calls[0].answer.content, /Sent\.$/);
});

test("pending calls count toward `maxCalls`", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 1 }, { amount: 2 }, { amount: 3 })]);
  const { calls } = await llm.run({ messages, tools: [approvalTool], maxCalls: 2 });
  assert.deepEqual(pluck(calls, "outcome"), ["pending", "pending", "not-run"]);
});

test('no call becomes pending in a turn that has an "outcome-unknown" call', async (t) => {
  const { llm } = await startTestRelay(t, [lookupAndPayStep]);
  const lookup = createPayTool({ name: "look", run: () => assert.fail() });
  const result = await llm.run({ messages, tools: [approvalTool, lookup.pay] });
  assert.deepEqual(pluck(result.calls, "outcome"), ["outcome-unknown", "not-run"]);
  assert.deepEqual(pluck(result.messages, "role"), ["user", "assistant", "tool", "tool"]);
});

test("resuming from `messages` does not re-execute completed calls", async (t) => {
  const truncatedStep = { ...createPayStep({ amount: 9 }), finish: "length" };
  const repeatedStep = createPayStep({ amount: 5 }, { amount: 7 }, { amount: 9 });
  const { llm } = await startTestRelay(t, [
    createPayStep({ amount: 5 }, { amount: 7 }),
    truncatedStep,
    { status: 503 },
    repeatedStep,
    "Paid.",
  ]);
  const { pay, paid } = createPayTool();
  const first = await llm.run({ messages, tools: [pay], maxCalls: 1 });
  assert.deepEqual([first.reason, paid], ["unavailable", [5]]);
  const second = await llm.run({ messages: roundTripJson(first.messages), tools: [pay] });
  assert.deepEqual([second.ok, paid], [true, [5, 7, 9]]);
});

test("a new user message resets call deduplication", async (t) => {
  const { llm } = await startTestRelay(t, [
    createPayStep({ amount: 5 }),
    "Paid.",
    createPayStep({ amount: 5 }),
    "Paid.",
  ]);
  const { pay, paid } = createPayTool();
  const first = await llm.run({ messages, tools: [pay] });
  await llm.run({ messages: [...first.messages, { role: "user", content: "Again." }], tools: [pay] });
  assert.deepEqual(paid, [5, 5]);
});

test("resuming from `messages` deduplicates calls when the history contains a text call", async (t) => {
  const textCall = '<tool_call>{"name": "pay", "arguments": {"amount": 7}}</tool_call>';
  const script = [
    createPayStep({ amount: 5 }),
    textCall,
    { status: 503 },
    createPayStep({ amount: 5 }, { amount: 7 }),
    "Paid.",
  ];
  for (const textCalls of [false, true]) {
    const { llm } = await startTestRelay(t, script);
    const { pay, paid } = createPayTool();
    const first = await llm.run({ messages, tools: [pay], textCalls });
    await llm.run({ messages: roundTripJson(first.messages), tools: [pay], textCalls });
    assert.deepEqual(paid, [5, 7]);
  }
});

test("a conversation can continue after a refusal or an empty final turn", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 }), {}, { refusal: "No." }, "Hello."]);
  const tools = [createPayTool().pay];
  const first = await llm.run({ messages, tools });
  const second = await llm.run({ messages: [...first.messages, ...messages], tools });
  const third = await llm.run({ messages: [...second.messages, ...messages], tools });
  assert.deepEqual([first.text, second.reason, third.text], ["", "refused", "Hello."]);
});

test("a call with the same final value as an answered pending call is a duplicate", async (t) => {
  const { llm } = await startTestRelay(t, [
    createPayStep({ amount: 5, note: "A B" }),
    createPayStep({ amount: 5, note: "AB" }),
    "Paid.",
  ]);
  const tools = [
    createPayTool({ run: null, prepare: (raw) => ({ ...raw, note: raw.note.replace(" ", "") }) }).pay,
  ];
  const first = await llm.run({ messages, tools });
  const second = await llm.run({ messages: first.messages, tools, answers: { call_0_0: "Sent." } });
  assert.deepEqual(pluck(second.calls, "outcome"), ["duplicate"]);
});

test("a result that the caller appends to `messages` is deduplicated, with `executedCalls` too", async (t) => {
  const { llm } = await startTestRelay(t, [
    createPayStep({ amount: 5 }),
    createPayStep({ amount: 5 }),
    "Paid.",
  ]);
  const { messages: history, executedCalls } = await llm.run({ messages, tools: [approvalTool] });
  const result = { role: "tool", tool_call_id: "call_0_0", content: "Sent." };
  const { calls } = await llm.run({ messages: [...history, result], executedCalls, tools: [approvalTool] });
  assert.deepEqual(pluck(calls, "outcome"), ["duplicate"]);
});
