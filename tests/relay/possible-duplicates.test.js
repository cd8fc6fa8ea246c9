// Resuming from `messages` alone, which does not show a call's final value and may not show its arguments.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool } from "toolgate";
import { z } from "zod";
import { createMockRelay, PROTOCOLS } from "./scenarios/support.js";
import { createPayStep, createPayTool, messages, pluck, roundTripJson } from "./support.js";

const normalizeIban = (iban) => iban.replace(/[ -]/g, "").toUpperCase();
const ibanSchema = z.string().regex(/^[A-Z0-9]+$/);
const DEFINITIONS = {
  prepare: {
    schema: z.object({ iban: ibanSchema }),
    prepare: ({ iban }) => ({ iban: normalizeIban(iban) }),
  },
  transform: { schema: z.object({ iban: z.string().transform(normalizeIban) }) },
  alias: {
    schema: z.object({ currency: z.string() }),
    prepare: ({ currency }) => ({ currency: currency === "euro" ? "EUR" : currency }),
  },
  cents: { schema: z.object({ amount: z.number().transform((euros) => euros * 100) }) },
};

const CASES = [
  ...["prepare", "transform"].flatMap((name) => [
    [name, { iban: "DE893704" }, { iban: "de89 3704" }, "duplicate"],
    [name, { iban: "DE89 3704" }, { iban: "DE893704" }, "pending"],
    [name, { iban: "DE89 3704" }, { iban: "de89-3704" }, "pending"],
    [name, { iban: "DE89 3704" }, { iban: "DE89 3705" }, "done"],
  ]),
  ["alias", { currency: "EUR" }, { currency: "euro" }, "pending"],
  ["cents", { amount: 500 }, { amount: 5 }, "pending"],
  ["cents", { amount: 5 }, { amount: -5 }, "done"],
  ["cents", { amount: 1.5 }, { amount: 15 }, "done"],
];

for (const [name, storedArguments, newArguments, expectedOutcome] of CASES) {
  const description = `${JSON.stringify(newArguments)} after ${JSON.stringify(storedArguments)}`;
  test(`with ${name}, ${description} is "${expectedOutcome}"`, async () => {
    for (const protocol of Object.values(PROTOCOLS)) {
      let runCount = 0;
      const tools = [defineTool({ name: "pay", ...DEFINITIONS[name], run: () => ++runCount })];
      const script = [createPayStep(storedArguments), createPayStep(newArguments), "Paid."];
      const { llm } = createMockRelay(protocol, script);
      const stored = roundTripJson(await llm.run({ messages, tools, maxTurns: 1 }));
      const { calls } = await llm.run({ messages: stored.messages, tools });
      assert.deepEqual(
        [pluck(calls, "outcome"), runCount],
        [[expectedOutcome], expectedOutcome === "done" ? 2 : 1],
      );
    }
  });
}

const unreadableHistory = [
  ...messages,
  { role: "assistant", content: "I am paying five euros." },
  { role: "user", content: "Result of pay: Receipt 17." },
];

test("after a call with unreadable arguments, a call to its tool runs only once it is approved", async () => {
  const { pay, paid } = createPayTool();
  const script = [{ status: 503 }, createPayStep({ amount: 5 }), createPayStep({ amount: 5 }), "Paid."];
  const { llm } = createMockRelay(PROTOCOLS.chat, script);
  const resumeRun = (result, approvals) => {
    const { messages, executedCalls } = roundTripJson(result);
    return llm.run({ messages, executedCalls, approvals, tools: [pay] });
  };
  const paused = await resumeRun(await resumeRun({ messages: unreadableHistory }));
  assert.deepEqual(paused.pending, [
    { id: "call_1_0", name: "pay", value: { amount: 5 }, needsApproval: true, mayBeDuplicate: true },
  ]);
  assert.deepEqual(paid, []);

  const { calls } = await resumeRun(paused, { call_1_0: true });
  assert.deepEqual([pluck(calls, "outcome"), paid], [["done", "duplicate"], [5]]);
});

test("after a call with unreadable arguments, a text call to its tool is not run", async () => {
  const { pay, paid } = createPayTool();
  const textCall = '<tool_call>{"name": "pay", "arguments": {"amount": 5}}</tool_call>';
  const { llm } = createMockRelay(PROTOCOLS.chat, [textCall, "Not paid."]);
  const { calls } = await llm.run({ messages: unreadableHistory, tools: [pay], textCalls: true });
  assert.deepEqual([pluck(calls, "outcome"), paid], [["not-run"], []]);
});

test("a call with unreadable arguments does not affect a repeatable tool, or a new user message", async () => {
  for (const options of [
    { messages: unreadableHistory, repeatable: ["pay"] },
    { messages: [...unreadableHistory, { role: "assistant", content: "Paid." }, ...messages] },
  ]) {
    const { pay, paid } = createPayTool();
    const { llm } = createMockRelay(PROTOCOLS.chat, [createPayStep({ amount: 5 }), "Paid."]);
    await llm.run({ ...options, tools: [pay] });
    assert.deepEqual(paid, [5]);
  }
});
