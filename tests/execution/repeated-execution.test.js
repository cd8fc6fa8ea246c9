// A second `execute` of the same turn must not repeat a side effect.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createResponse, createToolkit } from "./support.js";

function createRecordingToolkit() {
  const amounts = [];
  const run = ({ amount }) => amounts.push(amount);
  const kit = createToolkit({
    pay: { run },
    wire: { run, needsApproval: true },
    lookup: { run, idempotent: true },
  });
  return { kit, amounts };
}

const createMixedResponse = () => createResponse({ amount: 1 }, ["wire", { amount: 2 }]);
const alreadyExecuted = { name: "TypeError", message: 'call "call_0" of this turn was already executed' };

test("a turn that is executed concurrently or again runs its call once", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const turn = kit.read(createResponse({ amount: 1 }));
  await Promise.all([kit.execute(turn), assert.rejects(kit.execute(turn), alreadyExecuted)]);
  await assert.rejects(kit.execute(turn), alreadyExecuted);
  assert.deepEqual(amounts, [1]);
});

test("a turn can be executed again for calls that did not run or are idempotent", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const turn = kit.read(createResponse({ amount: 1 }, { amount: 2 }, ["lookup", { amount: 3 }]));
  const [first, second, lookup] = turn.calls;
  await kit.execute(turn, { signal: AbortSignal.abort() });
  for (const call of [first, second]) {
    turn.calls = [call, lookup];
    await kit.execute(turn);
  }
  assert.deepEqual(amounts, [1, 3, 2, 3]);
});

test("two executions of one turn cannot both run its pending call", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const turn = kit.read(createResponse(["wire", { amount: 1 }]));
  const [first, second] = [await kit.execute(turn), await kit.execute(turn)];
  await kit.execute(first, { approvals: { call_0: true } });
  await assert.rejects(kit.execute(second, { approvals: { call_0: true } }), alreadyExecuted);
  assert.deepEqual(amounts, [1]);
});

test("`approvals` with a partly executed response does not run its other calls again", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const response = createMixedResponse();
  await kit.execute(response);
  await assert.rejects(kit.execute(response, { approvals: { call_1: true } }), /pass its execution/);
  assert.deepEqual(amounts, [1]);
});

test("a stored response resumes with its `executedCalls`", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const response = createMixedResponse();
  const { executedCalls } = await kit.execute(response);
  const stored = JSON.parse(JSON.stringify({ response, executedCalls }));
  await kit.execute(stored.response, { executedCalls: stored.executedCalls, approvals: { call_1: true } });
  assert.deepEqual(amounts, [1, 2]);
});

test("resuming with an older `executedCalls` keeps the calls of both logs", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const { executedCalls } = await kit.execute(createResponse({ amount: 9 }));
  const paused = await kit.execute(createMixedResponse(), { executedCalls });
  const resumed = await kit.execute(paused, { executedCalls, approvals: { call_1: true } });
  await kit.execute(createResponse({ amount: 9 }, { amount: 1 }), { executedCalls: resumed.executedCalls });
  assert.deepEqual(amounts, [9, 1, 2]);
});

test("a resume accepts the `request` of the first `execute`, and no other", async () => {
  const { kit, amounts } = createRecordingToolkit();
  const request = { tool_choice: "auto" };
  const approvals = { call_1: true };
  const paused = await kit.execute(createMixedResponse(), { request });
  await assert.rejects(kit.execute(paused, { request: { tool_choice: "none" }, approvals }), /no effect/);
  await kit.execute(paused, { request, approvals });
  assert.deepEqual(amounts, [1, 2]);
});
