// The history stays valid for any model output, and for any fallback model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { z } from "zod";
import { createMockRelay, PROTOCOLS } from "./scenarios/support.js";
import {
  amountSchema,
  createPayStep,
  createPayTool,
  messages,
  pluck,
  routeByModel,
  startTestRelay,
} from "./support.js";

const getCallArguments = (history) =>
  history.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.arguments));

/** Returns the history sent to the fallback model after the first model has called `pay` and then failed. */
async function getFallbackHistory(t, provider, step) {
  const script = routeByModel({ a: [step, { status: 500 }], b: ["Paid."] });
  const { llm, requests } = await startTestRelay(t, script, { models: ["a", { name: "b", provider }] });
  assert.equal((await llm.run({ messages, tools: [createPayTool().pay] })).model, "b");
  return requests.at(-1).messages;
}

test("run replays arguments as JSON objects, and keeps the raw arguments in `calls`", async (t) => {
  const rawArguments = ['{"amount": 12', "", "[5]", "{amount: 5,}", '{ "amount": 7.0 }'];
  const { llm, requests } = await startTestRelay(t, [createPayStep(...rawArguments), "Paid."]);
  const result = await llm.run({ messages, tools: [createPayTool().pay] });
  assert.deepEqual(getCallArguments(requests[1].messages), [
    "{}",
    "{}",
    "{}",
    '{"amount":5}',
    rawArguments[4],
  ]);
  assert.deepEqual(pluck(result.calls, "arguments"), rawArguments);
});

test("extract sanitizes malformed tool arguments in `messages`", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep("{amount: 5}"), "Paid.", '{"paid":5}']);
  const first = await llm.run({ messages, tools: [createPayTool().pay] });
  const { value } = await llm.extract({ messages: first.messages, schema: z.object({ paid: z.int() }) });
  assert.deepEqual(value, { paid: 5 });
});

test("an unknown tool name with illegal characters does not end the run", async (t) => {
  const script = [
    { calls: [{ name: "multi_tool_use.parallel", arguments: {} }] },
    createPayStep({ amount: 5 }),
    "Paid.",
  ];
  const { llm } = await startTestRelay(t, script);
  const { calls } = await llm.run({ messages, tools: [createPayTool().pay] });
  assert.deepEqual(pluck(calls, "outcome"), ["rejected", "done"]);
});

test("Mistral receives only call ids and message fields that it accepts", async (t) => {
  const step = { ...createPayStep({ amount: 5 }, { amount: 7 }), extra: { annotations: [] } };
  const [, assistant, ...toolResults] = await getFallbackHistory(t, "mistral", step);
  const ids = pluck(assistant.tool_calls, "id");
  for (const id of ids) assert.match(id, /^[a-zA-Z0-9]{9}$/);
  assert.deepEqual(pluck(toolResults, "tool_call_id"), ids);
  assert.deepEqual(Object.keys(assistant), ["role", "content", "tool_calls"]);
});

test("OpenAI receives no call id longer than 40 characters", async (t) => {
  const calls = ["a".repeat(41), "short"].map((id, amount) => ({ id, name: "pay", arguments: { amount } }));
  const [, assistant] = await getFallbackHistory(t, "openai", { calls });
  assert.deepEqual(pluck(assistant.tool_calls, "id"), ["call00000", "short"]);
});

test("DeepSeek always receives `reasoning_content`, and Workers AI always receives `content`", async (t) => {
  assert.equal(
    (await getFallbackHistory(t, "deepseek", createPayStep({ amount: 5 })))[1].reasoning_content,
    "",
  );
  assert.equal((await getFallbackHistory(t, "workers-ai", createPayStep({ amount: 5 })))[1].content, "");
});

test("a duplicate from another dialect is detected by its arguments when the transformed values are not comparable", async (t) => {
  const schema = z.object({
    amount: z.int(),
    note: z.string().optional(),
    on: z.string().transform((day) => new Date(day)),
  });
  const script = routeByModel({
    a: [createPayStep({ amount: 5, note: null, on: "2027-01-04" }), { status: 500 }],
    b: [createPayStep({ amount: 5, on: "2027-01-04" }), "Paid."],
  });
  const { llm } = await startTestRelay(t, script, { models: [{ name: "a", provider: "openai" }, "b"] });
  const { pay, paid } = createPayTool({ schema, repair: false });
  await llm.run({ messages, tools: [pay] });
  assert.deepEqual(paid, [5]);
});

test("`allowed_tools` uses wire names, and is required only until the first valid call", async (t) => {
  const script = [{ calls: [{ name: "bank_pay", arguments: { amount: 5 } }] }, "Paid."];
  const { llm, requests } = await startTestRelay(t, script);
  const createAllowedTools = (mode, name) => ({
    type: "allowed_tools",
    allowed_tools: { mode, tools: [{ type: "function", function: { name } }] },
  });
  const request = { tool_choice: createAllowedTools("required", "bank.pay") };
  await llm.run({ messages, tools: [createPayTool({ name: "bank.pay" }).pay], request });
  assert.deepEqual(pluck(requests, "tool_choice"), [
    createAllowedTools("required", "bank_pay"),
    createAllowedTools("auto", "bank_pay"),
  ]);
});

test("a value in `answers` is serialized like a handler's output", async (t) => {
  const { llm, requests } = await startTestRelay(t, [createPayStep({ amount: 5 }), "Paid."]);
  const tools = [createPayTool({ run: null }).pay];
  const first = await llm.run({ messages, tools });
  await llm.run({ messages: first.messages, tools, answers: { call_0_0: { id: 7n, to: new Set(["A"]) } } });
  assert.equal(requests[1].messages.at(-1).content, '{"id":"7","to":["A"]}');
});

test("every assistant message that the relay writes for Responses has a `type`, which llama.cpp requires", async () => {
  const listAssistantTypes = ({ requests }) =>
    pluck(
      requests.at(-1).body.input.filter(({ role }) => role === "assistant"),
      "type",
    );

  const extraction = createMockRelay(PROTOCOLS.responses, ["Five.", '{"amount": 5}']);
  await extraction.llm.extract({ messages, schema: amountSchema });
  assert.deepEqual(listAssistantTypes(extraction), ["message"]);

  const script = [{ text: "Paying.", ...createPayStep({ amount: 5 }) }, { status: 503 }, "Paid."];
  const fallback = createMockRelay(PROTOCOLS.responses, script, { models: ["a", "b"] });
  await fallback.llm.run({ messages, tools: [createPayTool().pay] });
  assert.deepEqual(listAssistantTypes(fallback), ["message"]);
});
