import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "toolgate";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  getOutcomes,
  paySchema,
} from "../support/provider-formats.js";
import {
  createDistinctCalls,
  createResponse,
  createThrower,
  createToolkit,
  executeOneCall,
} from "./support.js";

const NEEDS_APPROVAL_MESSAGE = "This call was not run: it needs the user's approval.";
const DENIED_MESSAGE = "This call was not run: the user denied it.";

test("a call that needs approval is pending, and the other calls run", async () => {
  const { kit, paid } = createPayToolkit({ needsApproval: async ({ amount }) => amount > 1 });
  const execution = await kit.execute(createResponse({ amount: 2 }, { amount: 1 }, { amount: 2 }));
  assert.deepEqual([getOutcomes(execution), paid], [["pending", "done", "duplicate"], [{ amount: 1 }]]);
  assert.deepEqual(execution.calls[0].answer, { content: NEEDS_APPROVAL_MESSAGE, isError: true });
  assert.deepEqual(execution.calls[2].answer, { content: "This call was not run.", isError: true });
});

test("`approvals` approves a call, or denies it with or without a reason", async () => {
  const { kit, paid } = createPayToolkit({ needsApproval: true });
  const approvals = { call_0: true, call_1: false, call_2: "Over budget.", call_3: "" };
  const execution = await kit.execute(createDistinctCalls(5), { approvals });
  assert.deepEqual(getOutcomes(execution), ["done", "denied", "denied", "denied", "pending"]);
  assert.deepEqual(paid, [{ amount: 1 }]);
  assert.deepEqual(
    execution.calls.slice(1, 3).map(({ answer }) => answer.content),
    [DENIED_MESSAGE, `${DENIED_MESSAGE} Over budget.`],
  );
});

test("a repeat of a denied call runs only if it is approved itself", async () => {
  const { kit, paid } = createPayToolkit();
  const response = createResponse({ amount: 1 }, { amount: 1 }, { amount: 1 });
  const execution = await kit.execute(response, { approvals: { call_0: false, call_2: true } });
  assert.deepEqual([getOutcomes(execution), paid.length], [["denied", "duplicate", "done"], 1]);
});

test("resuming an execution runs only its pending calls, and keeps the other results", async () => {
  const { kit, paid } = createPayToolkit({ repeatable: true, needsApproval: ({ amount }) => amount > 1 });
  const first = await kit.execute(createDistinctCalls(3));
  await assert.rejects(
    kit.execute(first, { approvals: { call_0: true } }),
    /expected one of: call_1, call_2/,
  );
  const second = await kit.execute(first, { approvals: { call_2: true } });
  assert.deepEqual(getOutcomes(second), ["done", "pending", "done"]);
  const { messages } = await kit.execute(second, { approvals: { call_1: false } });
  assert.deepEqual(
    messages.slice(1).map(({ content }) => content),
    ['{"receipt":1}', DENIED_MESSAGE, '{"receipt":2}'],
  );
  assert.deepEqual(paid, [{ amount: 1 }, { amount: 3 }]);
});

test("an execution can be resumed only once, and only by its own toolkit", async () => {
  const { kit, paid } = createPayToolkit({ needsApproval: true });
  const execution = await kit.execute(createDistinctCalls(1));
  const options = { approvals: { call_0: true } };
  await assert.rejects(createPayToolkit().kit.execute(execution, options), TypeError);
  const [first, second] = await Promise.allSettled([
    kit.execute(execution, options),
    kit.execute(execution, options),
  ]);
  assert.deepEqual([getOutcomes(first.value), paid.length], [["done"], 1]);
  assert.match(second.reason.message, /already resumed/);
});

test("executing a response again with `executedCalls` runs only the approved call", async () => {
  const { kit, paid } = createPayToolkit({ needsApproval: ({ amount }) => amount > 1 });
  const response = createDistinctCalls(2);
  const { executedCalls } = await kit.execute(response);
  const execution = await kit.execute(response, { executedCalls, approvals: { call_1: true } });
  assert.deepEqual(
    [getOutcomes(execution), paid],
    [
      ["duplicate", "done"],
      [{ amount: 1 }, { amount: 2 }],
    ],
  );
});

test("`check` runs before a call is pending, and after it is approved", async () => {
  const toolOptions = { needsApproval: true, check: (_, report) => report([], "the order is closed") };
  for (const approvals of [undefined, { call_0: true }]) {
    assert.equal((await executeOneCall(toolOptions, { approvals })).outcome, "rejected");
  }
});

test("a predicate that throws or returns no boolean fails the call", async () => {
  for (const needsApproval of [createThrower(new Error()), () => {}, async () => 0]) {
    const { outcome, output } = await executeOneCall({ needsApproval });
    assert.deepEqual([outcome, output], ["failed", undefined]);
  }
});

test("an id that names an inherited property, or repeats an approved id, is not approved", async () => {
  const { kit, paid } = createPayToolkit({ needsApproval: true });
  const calls = ["constructor", "a", "a"].map((id, index) => createCall(id, { amount: index + 1 }));
  const execution = await kit.execute(createChatCompletion(calls), { approvals: { a: true } });
  assert.deepEqual([getOutcomes(execution), paid], [["pending", "done", "pending"], [{ amount: 2 }]]);
});

test('no call stays pending after an "outcome-unknown"', async () => {
  const kit = createToolkit({
    pay: { needsApproval: true, run() {} },
    ship: { run: createThrower(new Error()) },
  });
  const execution = await kit.execute(createResponse({ amount: 1 }, ["ship", { amount: 1 }]));
  assert.deepEqual(getOutcomes(execution), ["not-run", "outcome-unknown"]);
});

test("`needsApproval` applies to an imported tool", async () => {
  const tool = { name: "pay", inputSchema: paySchema, needsApproval: true, run: assert.fail };
  const execution = await toolkit([tool], { provider: "openai" }).execute(createDistinctCalls(1));
  assert.deepEqual(getOutcomes(execution), ["pending"]);
});

test("invalid `approvals` or `needsApproval` throw before any handler runs", async () => {
  const { kit, paid } = createPayToolkit();
  for (const [approvals, message] of [
    [{ other: true }, /key "other" matches no call that can be approved; expected one of: call_0/],
    [{ call_0: 1 }, /must be a boolean or a string, got number/],
    [["call_0"], /must be an object/],
  ]) {
    await assert.rejects(kit.execute(createDistinctCalls(1), { approvals }), message);
  }
  assert.deepEqual(paid, []);
  assert.throws(() => createPayToolkit({ needsApproval: "always" }), /`needsApproval` must be a boolean/);
});
