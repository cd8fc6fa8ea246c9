// Validation of `response_format` output.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createCall,
  createCallCompletion,
  createCompletion,
  createTestGateway,
  INVALID_ARGUMENTS,
  readFirstArguments,
  readMessage,
  readStatusAndCode,
  refundTool,
  structuredRequest,
  VALID_ARGUMENTS,
} from "./support.js";

describe("gateway structured output", () => {
  test('fails with "invalid_output" if it remains invalid or truncated', async () => {
    for (const upstreamBody of [
      createCompletion({ content: INVALID_ARGUMENTS }),
      createCompletion({ content: VALID_ARGUMENTS }, "length"),
      createCompletion({}),
    ]) {
      assert.deepEqual(
        await readStatusAndCode(await createTestGateway([upstreamBody]).post(structuredRequest)),
        [422, "invalid_output"],
      );
    }
  });

  test('is omitted when `finish_reason` is "content_filter"', async () => {
    const response = await createTestGateway([
      createCompletion({ content: INVALID_ARGUMENTS }, "content_filter"),
    ]).post(structuredRequest);
    assert.deepEqual(await response.json(), createCompletion({}, "content_filter"));
  });

  test("is not required when the response has a tool call", async () => {
    assert.equal(
      await readFirstArguments(
        await createTestGateway([createCallCompletion(createCall(VALID_ARGUMENTS))]).post({
          ...structuredRequest,
          tools: [refundTool],
        }),
      ),
      VALID_ARGUMENTS,
    );
  });

  test("uses `json_object` with the schema in the prompt for DeepSeek", async () => {
    const { post, upstreamRequests } = createTestGateway([createCompletion({ content: VALID_ARGUMENTS })], {
      provider: "deepseek",
    });
    assert.equal((await readMessage(await post(structuredRequest))).content, VALID_ARGUMENTS);
    assert.deepEqual(upstreamRequests[0].body.response_format, { type: "json_object" });
    assert.match(upstreamRequests[0].body.messages[0].content, /JSON.*"amount"/s);
  });
});
