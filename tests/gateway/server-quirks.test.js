// Servers that depart from their protocol, and the parts of a protocol that only some requests use.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createMockProvider } from "../support/mock-provider/index.js";
import { createRefundCall, refundSchema } from "./conversations.js";
import {
  createCall,
  createCallCompletion,
  createChunk,
  createCompletion,
  createEventStream,
  createTestGateway,
  describeEachVariant,
  INVALID_ARGUMENTS,
  readChunks,
  readFirstArguments,
  readMessage,
  refundRequest,
  startConversation,
  structuredRequest,
  VALID_ARGUMENTS,
} from "./support.js";

const streamRequest = { ...refundRequest, stream: true };
const validCompletion = createCallCompletion(createCall(VALID_ARGUMENTS));
const FINISH_CHUNK = createChunk({}, "tool_calls");
const createFragment = (args, id = "c1") =>
  createChunk({ tool_calls: [{ index: 0, ...createCall(args, undefined, id) }] });
const readStreamedArguments = async (response) =>
  (await readChunks(response))
    .flatMap(({ choices }) => choices?.[0]?.delta.tool_calls ?? [])
    .map((call) => call.function.arguments);

describe("Chat", () => {
  test("a call that the last chunk repeats, or whose fragments each have a name and a new id, is one call", async () => {
    for (const chunks of [
      [createFragment(VALID_ARGUMENTS), createFragment(VALID_ARGUMENTS)],
      [
        createFragment("", "a"),
        createFragment(VALID_ARGUMENTS.slice(0, 9), "b"),
        createFragment(VALID_ARGUMENTS.slice(9), "c"),
      ],
    ]) {
      const { post } = createTestGateway([createEventStream(...chunks, FINISH_CHUNK)], {
        repeatable: ["shop.refund"],
      });
      assert.deepEqual(await readStreamedArguments(await post(streamRequest)), [VALID_ARGUMENTS]);
    }
  });

  test("two different objects under one id and index are ambiguous", async () => {
    const stream = createEventStream(
      createFragment(VALID_ARGUMENTS),
      createFragment('{"order":"B2","amount":1}'),
      FINISH_CHUNK,
    );
    const chunks = await readChunks(await createTestGateway([stream], { tries: 1 }).post(streamRequest));
    assert.deepEqual(
      chunks.map(({ error }) => error.reason),
      ["ambiguous"],
    );
  });

  test("arguments that are streamed as an object keep their digits", async () => {
    const text = '{"order":"A1","amount":2.50}';
    const stream = createEventStream(JSON.stringify(createFragment("?")).replace('"?"', text), FINISH_CHUNK);
    assert.deepEqual(await readStreamedArguments(await createTestGateway([stream]).post(streamRequest)), [
      text,
    ]);
  });

  test("a call that is only in a second choice is read", async () => {
    const choices = [
      createCompletion({ content: "On it." }).choices[0],
      { ...validCompletion.choices[0], index: 1 },
    ];
    const { content, tool_calls } = await readMessage(await createTestGateway([{ choices }]).post());
    assert.deepEqual([content, tool_calls], ["On it.", [createCall(VALID_ARGUMENTS, "shop.refund")]]);
  });

  test("a stream without a finish reason is not retried, and `allowMissingFinishReason` accepts it", async () => {
    const createStream = () => createEventStream(createFragment(VALID_ARGUMENTS), "[DONE]");
    for (const allowMissingFinishReason of [undefined, ["other"]]) {
      const { post, upstreamRequests } = createTestGateway([createStream], { allowMissingFinishReason });
      const [{ error }] = await readChunks(await post(streamRequest));
      assert.match(error.message, /without a finish reason.*`allowMissingFinishReason`/);
      assert.equal(upstreamRequests.length, 1);
    }
    for (const allowMissingFinishReason of [true, ["m"]]) {
      const { post } = createTestGateway([createStream], { allowMissingFinishReason });
      assert.deepEqual(await readStreamedArguments(await post(streamRequest)), [VALID_ARGUMENTS]);
    }
  });

  test("plain text without a finish reason is forwarded without one", async () => {
    const stream = createEventStream(createChunk({ content: "Hi." }), "[DONE]");
    const chunks = await readChunks(await createTestGateway([stream]).post(streamRequest));
    assert.deepEqual(
      chunks.map(({ choices: [choice] }) => [choice.delta.content, choice.finish_reason]),
      [
        ["Hi.", null],
        [undefined, null],
      ],
    );
  });

  test("the server's own rejection of a call is a failed attempt, in a response or in a stream", async () => {
    const groqError = { code: "tool_use_failed", message: "Failed.", failed_generation: "<function=" };
    const openRouterError = {
      message: "Provider returned error",
      metadata: { raw: JSON.stringify({ error: groqError }) },
    };
    for (const createRejection of [
      () =>
        Response.json(
          { error: { message: "error parsing tool call: raw='{\"order\"', err=EOF" } },
          { status: 500 },
        ),
      () => Response.json({ error: openRouterError }, { status: 400 }),
      () => createEventStream(createChunk({ content: "On it." }), { error: groqError }),
    ]) {
      const { post, upstreamRequests } = createTestGateway([createRejection, validCompletion]);
      assert.match(await (await post(streamRequest)).text(), /shop\.refund/);
      assert.match(upstreamRequests[1].body.messages.at(-1).content, /could not be parsed/);
      const failure = await createTestGateway([createRejection]).post(streamRequest);
      assert.match(await failure.text(), /malformed at attempt 3.*"invalid_tool_call"/);
    }
  });

  test("`json_validate_failed` is a failed attempt at structured output", async () => {
    const error = { code: "json_validate_failed", message: "Failed.", failed_generation: '{"order":' };
    const responses = [
      Response.json({ error }, { status: 400 }),
      createCompletion({ content: VALID_ARGUMENTS }),
    ];
    assert.equal(
      (await readMessage(await createTestGateway(responses).post(structuredRequest))).content,
      VALID_ARGUMENTS,
    );
  });

  test("reasoning tokens outside `completion_tokens` count toward a raised limit", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 100, total_tokens: 4106 };
    const truncated = { ...createCompletion({ tool_calls: [createCall("{")] }, "length"), usage };
    const { post, upstreamRequests } = createTestGateway([truncated, validCompletion]);
    await post();
    assert.equal(upstreamRequests[1].body.max_tokens, 8192);
  });

  test("the schema for JSON mode joins the existing system message", async () => {
    const { post, upstreamRequests } = createTestGateway([createCompletion({ content: VALID_ARGUMENTS })], {
      provider: "deepseek",
    });
    await post({
      ...structuredRequest,
      messages: [{ role: "system", content: "Be brief." }, ...refundRequest.messages],
    });
    const { messages } = upstreamRequests[0].body;
    assert.deepEqual(
      messages.map(({ role }) => role),
      ["system", "user"],
    );
    assert.match(messages[0].content, /^Be brief\..*"amount"/s);
  });

  test("a retry replays fragmented `thinking_blocks` whole, and a history loses `parsed_arguments`", async () => {
    const createThinkingChunk = (block) => createChunk({ thinking_blocks: [{ type: "thinking", ...block }] });
    const chunks = [{ thinking: "H" }, { thinking: "m." }, { signature: "s" }].map(createThinkingChunk);
    const { post, upstreamRequests } = createTestGateway([
      createEventStream(...chunks, createFragment(INVALID_ARGUMENTS), FINISH_CHUNK),
      validCompletion,
    ]);
    const pastCall = createCall(VALID_ARGUMENTS, "shop.refund", "c0");
    pastCall.function.parsed_arguments = null;
    await (
      await post({ ...streamRequest, messages: [{ role: "assistant", tool_calls: [pastCall] }] })
    ).text();
    const [pastTurn, failedTurn] = upstreamRequests[1].body.messages;
    assert.deepEqual(pastTurn.tool_calls, [createCall(VALID_ARGUMENTS, undefined, "c0")]);
    assert.deepEqual(failedTurn.thinking_blocks, [{ type: "thinking", thinking: "Hm.", signature: "s" }]);
  });

  test("a delivered call keeps no arguments that were not validated", async () => {
    const call = {
      ...createCall(VALID_ARGUMENTS, "shop.refund"),
      arguments: INVALID_ARGUMENTS,
      custom: { input: INVALID_ARGUMENTS },
    };
    const response = await createTestGateway([createCallCompletion(call)]).post();
    assert.doesNotMatch(await response.clone().text(), /9999/);
    assert.equal(await readFirstArguments(response), VALID_ARGUMENTS);
  });
});

describeEachVariant(
  (variant) => {
    test("a call in an undeclared namespace or toolset does not resolve to the top-level tool", async (t) => {
      const call = createRefundCall(variant.kind, 25);
      const { conversation, requests } = startConversation(t, variant, [
        { calls: [{ ...call, namespace: "crm" }] },
        "Sorry.",
      ]);
      assert.deepEqual((await conversation.takeTurn()).calls, []);
      assert.match(JSON.stringify(requests[1].body), /namespace or toolset is not available/);
    });
  },
  ["responses without store", "anthropic"],
);

describe("Responses", () => {
  const path = "/v1/responses";
  const createMessage = (text, phase) => ({
    type: "message",
    phase,
    content: [{ type: "output_text", text }],
  });
  const outputRequest = {
    input: "Hi",
    text: { format: { type: "json_schema", name: "r", schema: refundSchema } },
  };

  test("functions of the same name in two namespaces have their own schemas, and are not duplicates", async () => {
    const createFunction = (maximum) => ({
      type: "function",
      name: "pay",
      parameters: { type: "object", properties: { cents: { type: "integer", maximum } } },
    });
    const tools = [createFunction(10), { type: "namespace", name: "bank", tools: [createFunction(100)] }];
    const countDeliveredCalls = async (cents) => {
      const output = [undefined, "bank"].map((namespace, index) => ({
        type: "function_call",
        call_id: `c${index}`,
        namespace,
        name: "pay",
        arguments: JSON.stringify({ cents: cents[index] }),
      }));
      const response = await createTestGateway([{ status: "completed", output }]).post(
        { input: "Hi", tools },
        { path },
      );
      return (await response.json()).output?.length ?? 0;
    };
    assert.deepEqual(
      await Promise.all(
        [
          [5, 5],
          [5, 50],
          [50, 5],
        ].map(countDeliveredCalls),
      ),
      [2, 2, 0],
    );
  });

  test("only the final answer is structured output", async () => {
    const output = [
      createMessage(VALID_ARGUMENTS, "commentary"),
      createMessage("{order: 'B2', amount: 1}", "final_answer"),
    ];
    const response = await createTestGateway([{ status: "completed", output }]).post(outputRequest, { path });
    const texts = (await response.json()).output.map(({ content }) => content[0].text);
    assert.deepEqual(texts, [VALID_ARGUMENTS, '{"order":"B2","amount":1}']);
    const { post } = createTestGateway([{ status: "completed", output: output.slice(0, 1) }]);
    assert.equal((await post(outputRequest, { path })).status, 422);
  });

  test("a stream without indexes, as llama.cpp sends it, is readable by the official client", async (t) => {
    const provider = createMockProvider([{ text: "On it.", calls: [createRefundCall("chat", 25)] }]);
    async function removeIndexes(url, init) {
      const events = await readChunks(await provider.fetch(url, init));
      return createEventStream(
        ...events.map((event) => ({ ...event, output_index: undefined, content_index: undefined })),
      );
    }
    const variant = { kind: "responses without store", isStream: true };
    const { text, calls } = await startConversation(t, variant, [], {
      fetch: removeIndexes,
    }).conversation.takeTurn();
    assert.deepEqual([text, calls], ["On it.", [["shop.refund", { order: "A1", amount: 25 }]]]);
  });

  test("a refusal is delivered in place of structured output", async () => {
    const body = {
      status: "completed",
      output: [{ type: "message", content: [{ type: "refusal", refusal: "No." }] }],
    };
    assert.deepEqual(await (await createTestGateway([body]).post(outputRequest, { path })).json(), body);
  });

  test("`strict` is sent explicitly, and is on by default only for OpenAI", async () => {
    for (const [provider, expected] of [
      [undefined, false],
      ["openai", true],
      ["openai-responses", true],
    ]) {
      const { post, upstreamRequests } = createTestGateway([{ status: "completed", output: [] }], {
        provider,
      });
      await post(
        { input: "Hi", tools: [{ type: "function", name: "refund", parameters: refundSchema }] },
        { path },
      );
      assert.equal(upstreamRequests[0].body.tools[0].strict, expected);
    }
  });
});

describe("Messages", () => {
  const path = "/v1/messages";
  const request = { messages: [], tools: [{ name: "refund", input_schema: refundSchema }] };
  const createToolUse = (id, amount) => ({
    type: "tool_use",
    id,
    name: "refund",
    input: { order: "A1", amount },
  });
  const createBlockEvent = (type, index, fields) => ({ type: `content_block_${type}`, index, ...fields });

  test("a call before a `fallback` block is not delivered", async () => {
    const content = [createToolUse("a", 1), { type: "fallback" }, createToolUse("b", 2)];
    const response = await createTestGateway([{ content, stop_reason: "tool_use" }]).post(request, { path });
    assert.deepEqual((await response.json()).content, content.slice(1));
  });

  test("a call to a declared toolset is delivered, although a function has its name", async () => {
    const content = [{ ...createToolUse("a", 9000), toolset_name: "browser" }];
    const tools = [...request.tools, { type: "browser_toolset_20260801" }];
    const response = await createTestGateway([{ content, stop_reason: "tool_use" }]).post(
      { ...request, tools },
      { path },
    );
    assert.deepEqual((await response.json()).content, content);
  });

  test("streamed arguments are validated as text, so a duplicate key or an unfinished string is rejected", async (t) => {
    for (const text of [
      '{"order":"A1","amount":1,"amount":400}',
      '{"amount":12,"order":"do NOT refund unti',
    ]) {
      const script = [{ calls: [{ name: "shop_refund", arguments: text }] }];
      const { conversation } = startConversation(t, { kind: "anthropic", isStream: true }, script, {
        tries: 1,
      });
      await assert.rejects(conversation.takeTurn(), /was invalid/);
    }
  });

  test("blocks that the server stops only at the end are forwarded as they start", async () => {
    const forwardedEvents = [
      { type: "message_start", message: { id: "m", content: [] } },
      createBlockEvent("start", 0, { content_block: { type: "thinking", thinking: "" } }),
      createBlockEvent("start", 1, { content_block: { type: "text", text: "" } }),
      createBlockEvent("delta", 1, { delta: { type: "text_delta", text: "On it." } }),
      createBlockEvent("delta", 0, { delta: { type: "signature_delta", signature: "s" } }),
      createBlockEvent("stop", 0),
      createBlockEvent("stop", 1),
    ];
    const stream = createEventStream(
      ...forwardedEvents.toSpliced(
        4,
        0,
        createBlockEvent("start", 2, { content_block: createToolUse("a", 1) }),
      ),
      createBlockEvent("stop", 2),
      { type: "message_delta", delta: { stop_reason: "tool_use" } },
    );
    const events = await readChunks(await createTestGateway([stream]).post(request, { path }));
    assert.deepEqual(events.slice(0, 7), forwardedEvents);
    assert.deepEqual(
      events.slice(7).map(({ index, type }) => index ?? type),
      [2, 2, 2, "message_delta", "message_stop"],
    );
  });
});

describe("Gemini", () => {
  const path = "/v1/models/m:generateContent";
  const createBody = (args, fields = { finishReason: "STOP" }) => ({
    candidates: [{ content: { role: "model", parts: [{ functionCall: { name: "tag", args } }] }, ...fields }],
  });
  const parameters = {
    type: "OBJECT",
    properties: {
      tag_names: { type: "ARRAY", items: { type: "STRING", max_length: "3" }, minItems: "1" },
      level: { type: "INTEGER", format: "enum", enum: ["1", "2"], nullable: true },
    },
  };
  const request = { contents: [], tools: [{ function_declarations: [{ name: "tag", parameters }] }] };

  test("`parameters` is enforced in its protobuf form", async () => {
    for (const [args, status] of [
      [{ tag_names: ["a"], level: 2 }, 200],
      [{ tag_names: [] }, 422],
      [{ tag_names: ["long"] }, 422],
      [{ level: 3 }, 422],
    ]) {
      assert.equal(
        (await createTestGateway([createBody(args)]).post(request, { path })).status,
        status,
        JSON.stringify(args),
      );
    }
  });

  test("`MALFORMED_FUNCTION_CALL` and an absent finish reason are retried", async () => {
    const malformed = {
      candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL", finishMessage: "Bad call." }],
    };
    const { post, upstreamRequests } = createTestGateway([
      createBody({ level: 1 }, {}),
      malformed,
      createBody({ level: 2 }),
    ]);
    assert.deepEqual(await (await post(request, { path })).json(), createBody({ level: 2 }));
    assert.match(upstreamRequests[2].text, /could not be parsed.*Bad call/);
  });

  test("a stream has no comment lines, on which Google's Python client throws", async () => {
    const { post } = createTestGateway([createEventStream(createBody({ level: 1 }))]);
    const response = await post(request, { path: "/v1/models/m:streamGenerateContent?alt=sse" });
    assert.match(await response.text(), /^\n*data: .*"level":1.*\n\n$/);
  });
});
