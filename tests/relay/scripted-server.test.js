// The other tests depend on the scripted server rejecting the requests that a real provider rejects.

import assert from "node:assert/strict";
import { test } from "node:test";
import { amountSchema, messages, startMockServer } from "./support.js";

const toolCallMessage = {
  role: "assistant",
  tool_calls: [{ id: "c", function: { name: "pay", arguments: "{}" } }],
};
const createStrictTools = (parameters) => ({
  tools: [{ function: { name: "pay", strict: true, parameters } }],
});

for (const [fields, message] of [
  [{ messages: [...messages, toolCallMessage] }, /have no answer: c/],
  [{ messages: [...messages, toolCallMessage, ...messages] }, /have no answer: c/],
  [{ messages: [...messages, { role: "tool", tool_call_id: "c", content: "" }] }, /answers no open call/],
  [createStrictTools(amountSchema), /'additionalProperties' must be false/],
  [createStrictTools({ ...amountSchema, additionalProperties: false }), /'note' must be required/],
  [{ response_format: { type: "json_object" } }, /must contain the word JSON/],
]) {
  test(`the scripted server rejects an invalid request with ${message}`, async (t) => {
    const { client } = await startMockServer(t, ["Hello."], { refusals: 1 });
    await assert.rejects(client.chat.completions.create({ model: "m", messages, ...fields }), {
      status: 400,
      message,
    });
  });
}
