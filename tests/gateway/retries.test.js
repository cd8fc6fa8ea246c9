// Internal retries after an invalid or truncated response.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createCall,
  createCallCompletion,
  createChunk,
  createCompletion,
  createEventStream,
  createTestGateway,
  customCall,
  customTool,
  INVALID_ARGUMENTS,
  readChunks,
  readFirstArguments,
  readStatusAndCode,
  refundRequest,
  VALID_ARGUMENTS,
} from "./support.js";

describe("gateway retries", () => {
  test("response headers report the attempt count and repair codes, and contain no model text", async () => {
    const response = await createTestGateway([
      createCallCompletion(createCall(INVALID_ARGUMENTS)),
      createCallCompletion(createCall('{"order":"\\r\\nx: é","amount":"25",}')),
    ]).post();
    assert.equal(response.headers.get("x-toolgate-attempts"), "2");
    assert.equal(response.headers.get("x-toolgate-repairs"), "trailing-comma, string-to-number");
  });

  test("a repeated invalid call stops the retries, and the error includes the total `usage`", async () => {
    const upstreamBody = JSON.stringify(createCallCompletion(createCall(INVALID_ARGUMENTS))).replace(
      "{",
      '{"usage":{"total_tokens":7,"cost":1e-05},',
    );
    const { post, upstreamRequests } = createTestGateway([upstreamBody], { tries: 5 });
    const { error } = await (await post()).json();
    assert.deepEqual(
      [error.reason, error.usage, upstreamRequests.length],
      ["invalid", { total_tokens: 14, cost: 2e-5 }, 2],
    );
  });

  test("a retry does not reuse the `idempotency-key` header", async () => {
    const { post, upstreamRequests } = createTestGateway([
      createCallCompletion(createCall(INVALID_ARGUMENTS)),
      createCallCompletion(createCall(VALID_ARGUMENTS)),
    ]);
    await post(refundRequest, { headers: { "idempotency-key": "k" } });
    assert.deepEqual(
      upstreamRequests.map(({ headers }) => headers["idempotency-key"]),
      ["k", undefined],
    );
  });

  test('a truncated custom call is rejected with "invalid_tool_call"', async () => {
    const response = await createTestGateway([createCompletion({ tool_calls: [customCall] }, "length")]).post(
      {
        ...refundRequest,
        tools: [customTool],
      },
    );
    assert.deepEqual(await readStatusAndCode(response), [422, "invalid_tool_call"]);
  });

  test('a text call is retried as a native call, and is returned as text if the retry fails or `tool_choice` is "none"', async () => {
    const textCallCompletion = createCompletion({
      content: `<tool_call>{"name":"shop_refund","arguments":${VALID_ARGUMENTS}}</tool_call>`,
    });
    assert.equal(
      await readFirstArguments(
        await createTestGateway([
          textCallCompletion,
          createCallCompletion(createCall(VALID_ARGUMENTS)),
        ]).post(),
      ),
      VALID_ARGUMENTS,
    );
    assert.deepEqual(await (await createTestGateway([textCallCompletion]).post()).json(), textCallCompletion);
    assert.deepEqual(
      await (
        await createTestGateway([textCallCompletion, createCallCompletion(createCall(VALID_ARGUMENTS))]).post(
          {
            ...refundRequest,
            tool_choice: "none",
          },
        )
      ).json(),
      textCallCompletion,
    );
  });
});

test('an upstream 400 for a `max_tokens` that the gateway raised is reported as 422 "truncated"', async () => {
  const truncatedCompletion = createCompletion({ tool_calls: [createCall('{"order":')] }, "length");
  const createRejection = (message) => () => Response.json({ error: { message } }, { status: 400 });
  const request = { ...refundRequest, max_tokens: 4096 };

  const response = await createTestGateway([
    truncatedCompletion,
    createRejection("max_tokens is too large: 8192"),
  ]).post(request);
  const { code, reason } = (await response.json()).error;
  assert.deepEqual([response.status, code, reason], [422, "invalid_tool_call", "truncated"]);

  const unrelatedError = await createTestGateway([
    truncatedCompletion,
    createRejection("No such model"),
  ]).post(request);
  assert.deepEqual(
    [unrelatedError.status, await unrelatedError.json()],
    [400, { error: { message: "No such model" } }],
  );
});

describe("a Chat stream that has a token limit and does not request usage", () => {
  const tools = [{ type: "function", function: { name: "shop_refund", parameters: { type: "object" } } }];
  const request = { ...refundRequest, tools, stream: true, max_tokens: 64 };
  const createCallStream =
    (text) =>
    ({ body }) => {
      const usageChunks = JSON.parse(body).stream_options?.include_usage
        ? [{ choices: [], usage: { completion_tokens: 64 } }]
        : [];
      return createEventStream(createChunk({ tool_calls: [createCall(text)] }, "tool_calls"), ...usageChunks);
    };
  // Reading `choices[0]` throws for a chunk without a choice, as it would in the client.
  const readArguments = async (response) =>
    (await readChunks(response))
      .flatMap(({ choices }) => choices[0].delta.tool_calls ?? [])
      .map((call) => call.function.arguments);

  test("is requested again if its call reached the limit", async () => {
    const { post, upstreamRequests } = createTestGateway(["{}", VALID_ARGUMENTS].map(createCallStream));
    assert.deepEqual(await readArguments(await post(request)), [VALID_ARGUMENTS]);
    assert.deepEqual(
      upstreamRequests.map(({ body }) => body.max_tokens),
      [64, 128],
    );
  });

  test("is also requested again if it has its own `stream_options`", async () => {
    for (const stream_options of [null, { include_obfuscation: false }, { include_usage: false }]) {
      const { post, upstreamRequests } = createTestGateway(["{}", VALID_ARGUMENTS].map(createCallStream));
      assert.deepEqual(await readArguments(await post({ ...request, stream_options })), [VALID_ARGUMENTS]);
      assert.deepEqual(upstreamRequests[0].body.stream_options, { ...stream_options, include_usage: true });
    }
  });

  test("is sent without `stream_options` if the upstream rejects that", async () => {
    const createRejection = () =>
      Response.json({ error: { message: "Unknown parameter: 'stream_options'." } }, { status: 400 });
    const { post } = createTestGateway([createRejection, createCallStream(VALID_ARGUMENTS)]);
    assert.deepEqual(await readArguments(await post(request)), [VALID_ARGUMENTS]);

    const failing = createTestGateway([createRejection], { provider: "vllm" });
    assert.deepEqual([(await failing.post(request)).status, failing.upstreamRequests.length], [400, 2]);
  });
});
