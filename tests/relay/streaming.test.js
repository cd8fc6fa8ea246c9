import assert from "node:assert/strict";
import { test } from "node:test";
import { createPayStep, createPayTool, messages, pluck, routeByModel, startTestRelay } from "./support.js";

async function runStreaming(llm, options) {
  const streamEvents = [];
  const onStream = (event) => streamEvents.push(structuredClone(event));
  return { streamEvents, result: await llm.run({ messages, stream: true, onStream, ...options }) };
}

test("`onStream` receives text and partial arguments, and the result equals that of an unstreamed run", async (t) => {
  const args = { note: "for the January rent", amount: 1250 };
  const call = { calls: [{ id: "c", name: "pay", arguments: args }] };
  const { llm } = await startTestRelay(t, ({ messages }) =>
    messages.length === 1 ? call : "The rent is paid.",
  );
  const tools = [createPayTool().pay];
  const { streamEvents, result } = await runStreaming(llm, { tools });

  const partials = streamEvents.filter(({ type }) => type === "partial");
  assert.deepEqual(partials.at(-1), { type: "partial", index: 0, id: "c", tool: "pay", partial: args });
  assert.ok(partials.some(({ partial }) => partial.note === "for the"));
  assert.deepEqual(pluck(streamEvents.slice(partials.length), "text"), ["The rent", " is paid", "."]);

  const unstreamedResult = await llm.run({ messages, tools });
  assert.deepEqual(pluck(result.messages, "content"), pluck(unstreamedResult.messages, "content"));
  assert.deepEqual(
    [result.calls[0].value, result.usage.outputTokens],
    [args, unstreamedResult.usage.outputTokens],
  );
});

test('`onStream` receives "discard" after a failed or truncated response', async (t) => {
  const text = "I have paid nothing so far, but will.";
  const script = routeByModel({
    a: { text, fail: "hang", after: 0.5 },
    b: [{ text, finish: "length" }, "Paid."],
  });
  const { llm } = await startTestRelay(t, script, { models: ["a", "b"], streamTimeout: 500 });
  const { streamEvents, result } = await runStreaming(llm);
  const streamedText = streamEvents.map((event) => event.text ?? "|").join("");
  assert.match(streamedText, new RegExp(`^I have .*\\|${text}\\|Paid\\.$`));
  assert.equal(result.text, "Paid.");
});

test("no call is executed if the stream ends after complete arguments but before `finish_reason`", async (t) => {
  const call = { index: 0, id: "c", function: { name: "pay", arguments: '{"amount":5}' } };
  const body = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { tool_calls: [call] } }] })}\n\n`;
  const { llm } = await startTestRelay(t, [{ body, headers: { "content-type": "text/event-stream" } }]);
  const { pay, paid } = createPayTool();
  const { result } = await runStreaming(llm, { tools: [pay] });
  assert.deepEqual([result.reason, paid], ["unavailable", []]);
});

test("after `signal` aborts a stream, no further content is emitted and no call is executed", async (t) => {
  const { llm } = await startTestRelay(t, [{ ...createPayStep({ amount: 5 }), text: "Let me see to that." }]);
  const controller = new AbortController();
  const { pay, paid } = createPayTool();
  const types = [];
  const onStream = ({ type }) => {
    types.push(type);
    controller.abort();
  };
  const result = await llm.run({ messages, tools: [pay], stream: true, onStream, signal: controller.signal });
  assert.deepEqual([result.reason, types, paid], ["aborted", ["text", "discard"], []]);
});
