// Provider output that the same provider rejects with status 400 if it is sent back unchanged.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  providerFormats,
} from "../support/provider-formats.js";

async function getReplayedMessages(response, provider = "openai") {
  const snapshot = structuredClone(response);
  const { messages } = await createPayToolkit({ provider }).kit.execute(response);
  assert.deepEqual(response, snapshot);
  return messages;
}

test("a refusal is replayed with its text as `content`", async () => {
  assert.deepEqual(
    await getReplayedMessages(createChatCompletion([], { finish: "stop", refusal: "I cannot." })),
    [{ role: "assistant", content: "I cannot.", refusal: "I cannot." }],
  );
});

test("an empty `tool_calls` array is omitted from `messages`", async () => {
  assert.deepEqual(
    await getReplayedMessages(createChatCompletion([], { finish: "stop", text: "Hello.", tool_calls: [] })),
    [{ role: "assistant", content: "Hello." }],
  );
});

test("a null entry of `tool_calls` is omitted from `messages`", async () => {
  const response = createChatCompletion([createCall("a", { amount: 1 })]);
  const calls = [...response.choices[0].message.tool_calls];
  response.choices[0].message.tool_calls.push(null);
  assert.deepEqual((await getReplayedMessages(response))[0].tool_calls, calls);
});

test("an assistant message with no text and no calls is omitted from `messages`", async () => {
  for (const provider of ["openai", "mistral", "workers-ai"]) {
    for (const fields of [{}, { text: "" }, { text: [] }, { refusal: "" }, { reasoning_content: "Hm" }]) {
      assert.deepEqual(
        await getReplayedMessages(createChatCompletion([], { finish: "length", ...fields }), provider),
        [],
      );
    }
  }
});

test("truncated reasoning with no following output is omitted from `messages`", async () => {
  const thinking = { type: "thinking", thinking: "Hm", signature: "s" };
  assert.deepEqual(
    await getReplayedMessages({ stop_reason: "max_tokens", content: [thinking] }, "anthropic"),
    [],
  );

  const reasoning = { type: "reasoning", id: "rs_1", summary: [] };
  const textItem = { type: "message", role: "assistant", content: [{ type: "output_text", text: "So" }] };
  const replayIncomplete = (...output) =>
    getReplayedMessages({ status: "incomplete", output }, "openai-responses");
  assert.deepEqual(await replayIncomplete(reasoning), []);
  assert.deepEqual(await replayIncomplete(reasoning, textItem, reasoning), [reasoning, textItem]);
});

for (const provider of ["openai", "openai-responses", "anthropic", "bedrock"]) {
  test(`${provider}: an illegal tool name is replaced in \`messages\`, and the same string in the arguments is kept`, async () => {
    const { createResponse, getAssistantMessages } = providerFormats[provider];
    const createCallResponse = (...names) =>
      createResponse(
        names.map((name, index) => createCall(`c${index}`, { name: "multi_tool_use.parallel" }, name)),
      );
    const messages = await getReplayedMessages(
      createCallResponse("functions.pay", "multi_tool_use.parallel", "", "PAY"),
      provider,
    );
    const expected = getAssistantMessages(createCallResponse("pay", "unknown_tool", "unknown_tool", "PAY"));
    assert.deepEqual(messages.slice(0, expected.length), expected);
  });
}
