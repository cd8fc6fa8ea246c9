// Transcripts and cache entries that version 0.1.0 wrote, and the answer texts by which a transcript is read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, toolkit } from "toolgate";
import cacheEntries from "./fixtures/cache-0.1.0.json" with { type: "json" };
import { CACHE_BASE_URL, CACHE_SCHEMAS, PAY_ARGUMENTS, PAY_DEFINITION } from "./fixtures/definitions.js";
import repairedCalls from "./fixtures/repaired-calls-0.1.0.json" with { type: "json" };
import transcripts from "./fixtures/transcripts-0.1.0.json" with { type: "json" };
import { createMockRelay, PROTOCOLS } from "./scenarios/support.js";
import { createPayStep, createPayTool, messages, pluck } from "./support.js";

/** The outcomes of the stored call after which it is known not to have run. */
const NOT_RUN_OUTCOMES = ["rejected", "not-run"];

for (const { description, outcomes, messages: storedMessages } of transcripts) {
  const expectedOutcome = NOT_RUN_OUTCOMES.includes(outcomes.at(-1)) ? "done" : "duplicate";
  test(`after a stored transcript with ${description}, the same call is "${expectedOutcome}" in any dialect`, async () => {
    for (const provider of [undefined, "openai-compatible", "openai", "mistral"]) {
      const checked = [];
      const pay = defineTool({
        ...PAY_DEFINITION,
        check: (args) => void checked.push(args),
        run: () => "Receipt 18.",
      });
      const kit = toolkit([pay], { provider: provider ?? "generic" });
      const call = { name: kit.shownName(pay.name), arguments: kit.encode(pay.name, PAY_ARGUMENTS) };
      const { llm } = createMockRelay(PROTOCOLS.chat, [{ calls: [call] }, "Paid."], { provider });
      const answers = outcomes[0] === "pending" ? { call_1_0: "Receipt 17." } : {};

      const result = await llm.run({ messages: storedMessages, tools: [pay], answers });
      assert.deepEqual([result.text, pluck(result.calls, "outcome")], ["Paid.", [expectedOutcome]], provider);
      assert.deepEqual(checked, expectedOutcome === "done" ? [PAY_ARGUMENTS] : []);
      assert.deepEqual(result.messages.slice(0, storedMessages.length), storedMessages);
    }
  });
}

/** The definition with which version 0.1.0 wrote `repairedCalls`. */
const REPAIRED_CALL_SCHEMA = {
  type: "object",
  properties: { amount: { type: "number", minimum: 1 }, note: { type: "string" } },
  required: ["amount"],
};
/** The outcomes of each stored payment and of a new one, without and with `prepare`, if they cannot be recovered. */
const UNRECOVERABLE_OUTCOMES = {
  "a number that is now ambiguous": [
    ["pending", "pending"],
    ["pending", "done"],
  ],
  "calls with single quotes": [
    ["pending", "duplicate", "pending"],
    ["pending", "duplicate", "pending"],
  ],
};

for (const { description, payments, messages: storedMessages } of repairedCalls) {
  test(`after a stored transcript with ${description}, no payment runs again`, async () => {
    const recoveredOutcomes = [...payments.map(() => "duplicate"), "done"];
    for (const [index, prepare] of [undefined, (args) => args].entries()) {
      const { pay } = createPayTool({ schema: REPAIRED_CALL_SCHEMA, prepare });
      const { llm } = createMockRelay(PROTOCOLS.chat, [createPayStep(...payments, { amount: 99 }), "Paid."]);
      const outcomes = pluck((await llm.run({ messages: storedMessages, tools: [pay] })).calls, "outcome");
      assert.deepEqual(outcomes, UNRECOVERABLE_OUTCOMES[description]?.[index] ?? recoveredOutcomes);
    }
  });
}

test("a pending call in a stored transcript can be approved", async () => {
  const { messages } = transcripts.find(({ outcomes }) => outcomes[0] === "pending");
  const tools = [defineTool({ ...PAY_DEFINITION, needsApproval: true, run: (args) => args })];
  const { llm } = createMockRelay(PROTOCOLS.chat, ["Paid."], { provider: undefined });
  const { calls } = await llm.run({ messages, tools, approvals: { call_1_0: true } });
  assert.deepEqual(calls[0].output, PAY_ARGUMENTS);
});

test("every kind of feedback is recognized as the answer to a call that did not run", async () => {
  const { pay } = createPayTool();
  const failures = [
    ...[
      '{"amount": 0}',
      '{"amount": 0, "note": []}',
      '{"amount": 1',
      "{amount: ?}",
      '{"amount": 1} {"amount": 2}',
      "[".repeat(99) + "]".repeat(99),
    ].map((text) => pay.parse(text)),
    pay.parse("{}", { finishReason: "content_filter" }),
  ];
  assert.deepEqual(
    [...new Set(pluck(failures, "reason"))],
    ["invalid", "truncated", "syntax", "ambiguous", "limit", "refused"],
  );
  const call = { id: "c", type: "function", function: { name: "pay", arguments: '{"amount":5}' } };
  const getRepeatOutcome = async (content) => {
    const history = [
      ...messages,
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: "c", content },
    ];
    const { llm } = createMockRelay(PROTOCOLS.chat, [createPayStep({ amount: 5 }), "Paid."]);
    return (await llm.run({ messages: history, tools: [pay] })).calls[0].outcome;
  };
  for (const { feedback } of failures) assert.equal(await getRepeatOutcome(feedback), "done", feedback);
  for (const result of [
    "Paid. This call was not run.",
    `Paid.\n${failures[0].feedback}`,
    `Paid, with the note: ${failures[0].feedback}`,
  ]) {
    assert.equal(await getRepeatOutcome(result), "duplicate", result);
  }
});

for (const { schema, model, request, defaults, key, value } of cacheEntries) {
  test(`a stored cache entry is a hit for ${JSON.stringify({ schema, ...model, request })}`, async () => {
    const { createClient, createRelay } = createMockRelay(PROTOCOLS.chat, [], { provider: undefined });
    const client = createClient({ baseURL: CACHE_BASE_URL });
    const llm = createRelay({ client, models: [{ name: "m", ...model }], cache: new Map([[key, value]]) });
    const result = await llm.extract({ messages, schema: CACHE_SCHEMAS[schema], request, defaults });
    assert.deepEqual([result.cached, result.value], [true, PAY_ARGUMENTS]);
  });
}
