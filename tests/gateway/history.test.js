// Sanitization of the message history that is sent upstream.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createCall,
  createCallCompletion,
  createCompletion,
  createTestGateway,
  INVALID_ARGUMENTS,
  readFirstArguments,
  refundRequest,
  refundTool,
  structuredRequest,
  VALID_ARGUMENTS,
} from "./support.js";

describe("the history sent upstream", () => {
  test("has JSON object arguments and legal tool names in a retry", async () => {
    const first = createCallCompletion(
      createCall('{"order":"A1",'),
      createCall("{order: 'A1'}", "multi_tool_use.parallel", "c2"),
    );
    const { post, upstreamRequests } = createTestGateway([
      first,
      createCallCompletion(createCall(VALID_ARGUMENTS)),
    ]);
    assert.equal(await readFirstArguments(await post()), VALID_ARGUMENTS);
    assert.deepEqual(upstreamRequests[1].body.messages[1].tool_calls, [
      createCall("{}"),
      createCall('{"order":"A1"}', "unknown_tool", "c2"),
    ]);
  });

  test("has no empty `tool_calls` array in a structured output retry", async () => {
    const { post, upstreamRequests } = createTestGateway([
      createCompletion({ content: INVALID_ARGUMENTS, tool_calls: [] }),
      createCompletion({ content: VALID_ARGUMENTS }),
    ]);
    await post(structuredRequest);
    assert.deepEqual(upstreamRequests[1].body.messages[1], { role: "assistant", content: INVALID_ARGUMENTS });
  });

  test("has a legal name for a tool that is no longer in `tools`", async () => {
    const { post, upstreamRequests } = createTestGateway([createCompletion({ content: VALID_ARGUMENTS })]);
    const assistantMessage = { role: "assistant", tool_calls: [createCall(VALID_ARGUMENTS, "shop.refund")] };
    await post({ ...structuredRequest, messages: [assistantMessage] });
    assert.deepEqual(upstreamRequests[0].body.messages[0].tool_calls, [createCall(VALID_ARGUMENTS)]);
  });
});

test("a provider's built-in tool keeps its name in the history", async () => {
  const builtinTool = { type: "builtin_function", function: { name: "$web_search" } };
  const messages = [
    { role: "assistant", tool_calls: [createCall("{}", "$web_search")] },
    { role: "tool", tool_call_id: "c1", name: "$web_search", content: "{}" },
  ];
  const { post, upstreamRequests } = createTestGateway([createCompletion({ content: "Found." })]);
  await post({ ...refundRequest, tools: [refundTool, builtinTool], messages });
  assert.deepEqual(upstreamRequests[0].body.messages, messages);
});
