// Calls and structured output that arrive in a less common field, event or content type.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { refundSchema } from "./conversations.js";
import {
  createCall,
  createCallCompletion,
  createChunk,
  createCompletion,
  createEventStream,
  createTestGateway,
  formatSseEvent,
  INVALID_ARGUMENTS,
  readChunks,
  readMessage,
  refundRequest,
  structuredRequest,
  VALID_ARGUMENTS,
} from "./support.js";

const streamRequest = { ...refundRequest, stream: true };

async function readStreamedArguments(response) {
  const calls = (await readChunks(response)).flatMap(({ choices }) => choices[0].delta.tool_calls ?? []);
  return calls.map((call) => call.function.arguments);
}

describe("a Chat stream", () => {
  test("has its calls validated and delivered if they are only in the last chunk's `message`", async () => {
    const { post } = createTestGateway(
      [INVALID_ARGUMENTS, VALID_ARGUMENTS].map((text) =>
        createEventStream(createCallCompletion(createCall(text))),
      ),
    );
    assert.deepEqual(await readStreamedArguments(await post(streamRequest)), [VALID_ARGUMENTS]);
  });

  test("delivers a call once if `message` repeats it under another id", async () => {
    const stream = createEventStream(
      createChunk({ tool_calls: [createCall(VALID_ARGUMENTS)] }),
      createCallCompletion(createCall(VALID_ARGUMENTS, "shop_refund", "c2")),
    );
    const { post } = createTestGateway([stream], { repeatable: ["shop.refund"] });
    assert.deepEqual(await readStreamedArguments(await post(streamRequest)), [VALID_ARGUMENTS]);
  });

  test("is refused if a delta beside `message` has a `function_call`", async () => {
    const delta = { function_call: createCall(INVALID_ARGUMENTS).function };
    const { post } = createTestGateway([
      createEventStream({ choices: [{ message: {}, delta, finish_reason: "stop" }] }),
    ]);
    const chunks = await readChunks(await post(streamRequest));
    assert.deepEqual(
      chunks.map(({ error }) => error?.code),
      ["upstream_malformed"],
    );
  });

  test("is read if its content type is JSON", async () => {
    const chunk = createChunk({ tool_calls: [createCall(VALID_ARGUMENTS)] }, "tool_calls");
    const { post } = createTestGateway([formatSseEvent(chunk)]);
    assert.deepEqual(await readStreamedArguments(await post(streamRequest)), [VALID_ARGUMENTS]);
  });
});

describe("arguments that are streamed as an object keep their digits", () => {
  const input = '{"rate":1.0}';
  const schema = { type: "object", properties: { rate: { type: "number" } } };
  const block = `{"type":"tool_use","id":"t","name":"set","input":${input}}`;
  const anthropicRequest = { stream: true, tools: [{ name: "set", input_schema: schema }] };
  const messageDelta = { type: "message_delta", delta: { stop_reason: "tool_use" } };
  const chatRequest = {
    stream: true,
    tools: [{ type: "function", function: { name: "set", parameters: schema } }],
  };
  const responsesRequest = { stream: true, tools: [{ type: "function", name: "set", parameters: schema }] };
  const item = `{"type":"function_call","call_id":"c","name":"set","arguments":${input}}`;

  for (const [name, path, request, events] of [
    ...["delta", "message"].map((field) => [
      `in Chat's \`${field}\``,
      "/v1/chat/completions",
      chatRequest,
      [
        `{"choices":[{"${field}":{"tool_calls":[{"id":"c","function":{"name":"set","arguments":${input}}}]},"finish_reason":"tool_calls"}]}`,
      ],
    ]),
    [
      "in `response.output_item.done`",
      "/v1/responses",
      responsesRequest,
      [`{"type":"response.output_item.done","item":${item}}`, { type: "response.completed", response: {} }],
    ],
    [
      "in `response.completed`",
      "/v1/responses",
      responsesRequest,
      [`{"type":"response.completed","response":{"output":[${item}]}}`],
    ],
    [
      "in Gemini",
      "/v1/models/m:streamGenerateContent?alt=sse",
      { tools: [{ functionDeclarations: [{ name: "set", parametersJsonSchema: schema }] }] },
      [
        `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"set","args":${input}}}]},"finishReason":"STOP"}]}`,
      ],
    ],
    [
      "in `message_start`",
      "/v1/messages",
      anthropicRequest,
      [`{"type":"message_start","message":{"content":[${block}]}}`, messageDelta],
    ],
    [
      "in `content_block_start`",
      "/v1/messages",
      anthropicRequest,
      [`{"type":"content_block_start","index":0,"content_block":${block}}`, messageDelta],
    ],
  ]) {
    test(name, async () => {
      const response = await createTestGateway([createEventStream(...events)]).post(request, { path });
      assert.match(await response.text(), /"rate\\?":1\.0\}/);
    });
  }
});

test("object arguments above the limit on values are refused, not read as empty", async () => {
  const functionCall = { name: "set", args: { rows: Array(400_001).fill(0) } };
  const body = { candidates: [{ content: { parts: [{ functionCall }] }, finishReason: "STOP" }] };
  const request = {
    tools: [{ functionDeclarations: [{ name: "set", parametersJsonSchema: { type: "object" } }] }],
  };
  for (const [method, upstreamResponse] of [
    ["generateContent", body],
    ["streamGenerateContent?alt=sse", createEventStream(body)],
  ]) {
    const { post } = createTestGateway([upstreamResponse], { tries: 1 });
    const response = await post(request, { path: `/v1/models/m:${method}` });
    assert.match(await response.text(), /"reason":"limit"/);
  }
});

describe("structured output", () => {
  for (const type of ["json_object", "json_schema"]) {
    test(`is validated against a \`schema\` beside the type "${type}"`, async () => {
      const { post, upstreamRequests } = createTestGateway(
        [INVALID_ARGUMENTS, VALID_ARGUMENTS].map((content) => createCompletion({ content })),
      );
      const response_format = { type, schema: refundSchema };
      const response = await post({ ...structuredRequest, response_format });
      assert.equal((await readMessage(response)).content, VALID_ARGUMENTS);
      assert.deepEqual(upstreamRequests[0].body.response_format, response_format);
    });
  }

  test("beside a call is delivered only if it is valid, and prose is unchanged", async () => {
    for (const [content, expectedContent] of [
      [INVALID_ARGUMENTS, null],
      ['{"order":"A1","amount":"25"}', VALID_ARGUMENTS],
      ["Refunding.", "Refunding."],
    ]) {
      const { post } = createTestGateway([
        createCompletion({ content, tool_calls: [createCall(VALID_ARGUMENTS)] }),
      ]);
      const message = await readMessage(await post({ ...structuredRequest, tools: refundRequest.tools }));
      assert.deepEqual([message.content, message.tool_calls.length], [expectedContent, 1]);
    }
  });

  test("is not expected of a turn that pauses after a compaction", async () => {
    const body = { content: [{ type: "compaction", content: "Summary." }], stop_reason: "compaction" };
    const request = { output_config: { format: { type: "json_schema", schema: refundSchema } } };
    const response = await createTestGateway([body]).post(request, { path: "/v1/messages" });
    assert.deepEqual(await response.json(), body);
  });
});
