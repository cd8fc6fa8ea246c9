// A hidden retry must leave the client able to continue, and must not repeat what the provider ran.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gateway } from "toolgate/gateway";
import { createMockProvider } from "../support/mock-provider/index.js";
import {
  createConversation,
  createRefundCall,
  createRefundScript,
  EXPECTED_REFUND_TURNS,
  refundSchema,
  runConversation,
} from "./conversations.js";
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
  readMessage,
  refundRequest,
  startConversation,
  VALID_ARGUMENTS,
} from "./support.js";

const CHAINED_STREAM = { kind: "responses with previous_response_id", isStream: true };
const invalidStep = { calls: [createRefundCall("chat", 9000)] };
const validStep = { calls: [createRefundCall("chat", 25)] };
const getCallIds = ({ output }) => output.flatMap((item) => item.call_id ?? []);

describeEachVariant((variant) => {
  test("each request may reach a different gateway instance", async () => {
    const provider = createMockProvider(createRefundScript(variant.kind));
    const fetch = (url, init) =>
      gateway({ upstream: "https://upstream.test/v1", fetch: provider.fetch })(url, init);
    const turns = await runConversation(
      createConversation(variant, { origin: "https://gateway.test", fetch }),
    );
    assert.deepEqual([turns, provider.rejections], [EXPECTED_REFUND_TURNS, []]);
  });
});

describe("a Responses stream", () => {
  test("that has only calls arrives under the ids of its last attempt", async (t) => {
    const { conversation } = startConversation(t, CHAINED_STREAM, [
      { ...invalidStep, thinking: "Hm." },
      validStep,
    ]);
    const { response } = await conversation.takeTurn();
    assert.deepEqual([response.id, getCallIds(response)], ["resp_1", ["call_1_0"]]);
  });

  test("that had text keeps its id, and the next request continues from the last attempt", async (t) => {
    const script = [{ ...invalidStep, text: "On it." }, validStep, "Done."];
    const { conversation, requests } = startConversation(t, CHAINED_STREAM, script);
    assert.equal((await conversation.takeTurn()).response.id, "resp_0");
    const { response } = await conversation.takeTurn();
    const { previous_response_id, input } = requests[2].body;
    assert.deepEqual([previous_response_id, input[0].call_id], ["resp_1", "call_1_0"]);
    assert.equal(response.previous_response_id, "resp_0");
  });

  test("continues from the last attempt even if the next request has no tools", async (t) => {
    const fields = {};
    const script = [{ ...invalidStep, text: "On it." }, validStep, "Done."];
    const { conversation } = startConversation(t, CHAINED_STREAM, script, { parameters: { fields } });
    await conversation.takeTurn();
    fields.tools = undefined;
    assert.equal((await conversation.takeTurn()).text, "Done.");
  });

  test("that had text is an error if the retry makes no call, unless `store` is false", async (t) => {
    const script = [{ ...invalidStep, text: "On it. " }, "How much?"];
    await assert.rejects(startConversation(t, CHAINED_STREAM, script).conversation.takeTurn(), {
      code: "invalid_tool_call",
      message: /cannot be joined/,
    });
    const { conversation } = startConversation(
      t,
      { kind: "responses without store", isStream: true },
      script,
    );
    assert.equal((await conversation.takeTurn()).text, "On it. How much?");
  });

  test("forwards a reasoning summary, and removes that item from the next request if its call was rejected", async () => {
    const provider = createMockProvider([
      { ...invalidStep, thinking: "Hm." },
      { ...validStep, thinking: "Less." },
      "Done.",
    ]);
    const location = { output_index: 0, item_id: "rs_0", summary_index: 0 };
    const summaryEvent = {
      type: "response.reasoning_summary_part.added",
      ...location,
      part: { text: "Hm." },
    };
    async function addSummaryEvent(url, init) {
      const response = await provider.fetch(url, init);
      const events = await readChunks(response);
      return createEventStream(
        ...(provider.requests.length === 1 ? events.toSpliced(3, 0, summaryEvent) : events),
      );
    }
    const fetch = gateway({ upstream: "https://upstream.test/v1", fetch: addSummaryEvent });
    const variant = { kind: "responses without store", isStream: true };
    const conversation = createConversation(variant, { origin: "https://gateway.test", fetch });
    const getItemIds = (items) => items.flatMap((item) => item.id ?? []);

    assert.deepEqual(getItemIds((await conversation.takeTurn()).response.output), ["rs_0", "rs_1", "fc_1_0"]);
    assert.equal((await conversation.takeTurn()).text, "Done.");
    assert.deepEqual(getItemIds(provider.requests[2].body.input), ["rs_1", "fc_1_0"]);
  });

  test("numbers its events and items without gaps, and repeats the client's own tools", async () => {
    const provider = createMockProvider([
      { ...invalidStep, text: "On it." },
      { ...validStep, thinking: "Hm." },
    ]);
    const { post } = createTestGateway([], { fetch: provider.fetch });
    const tools = [{ type: "function", name: "shop.refund", parameters: refundSchema }];
    const init = { path: "/v1/responses", headers: { authorization: `Bearer ${provider.apiKey}` } };
    const events = await readChunks(
      await post({ model: "m", input: "Refund A1.", tools, stream: true }, init),
    );

    assert.deepEqual(
      events.map((event) => event.sequence_number),
      [...events.keys()],
    );
    const addedEvents = events.filter(({ type }) => type === "response.output_item.added");
    assert.deepEqual(
      addedEvents.map((event) => event.output_index),
      [0, 1, 2],
    );
    assert.deepEqual([events[0].response.tools, events.at(-1).response.tools], [tools, tools]);
    assert.doesNotMatch(JSON.stringify(events), /9000|shop_refund/);
  });
});

describeEachVariant(
  (variant) => {
    test("a retry arrives with the thinking that was signed over the client's own history", async (t) => {
      const script = [
        { ...invalidStep, thinking: "First." },
        { ...validStep, thinking: "Second." },
      ];
      const { response } = await startConversation(t, variant, script).conversation.takeTurn();
      assert.deepEqual(
        response.content.map((block) => block.thinking ?? block.type),
        ["First.", "tool_use"],
      );
    });
  },
  ["anthropic"],
);

test("Chat: a retry arrives with the first attempt's signed thinking, which a relay forwards", async () => {
  const createReasoning = (signature) => ({
    thinking_blocks: [{ type: "thinking", thinking: "Hm.", signature }],
    reasoning_details: [{ type: "reasoning.text", format: "anthropic-claude-v1", text: "Hm.", signature }],
  });
  const messages = [
    { ...createReasoning("first"), tool_calls: [createCall(INVALID_ARGUMENTS)] },
    { ...createReasoning("second"), tool_calls: [createCall(VALID_ARGUMENTS)] },
  ];
  const { thinking_blocks, reasoning_details } = await readMessage(
    await createTestGateway(messages.map((message) => createCompletion(message))).post(),
  );
  assert.deepEqual({ thinking_blocks, reasoning_details }, createReasoning("first"));

  const streams = messages.map((delta) => createEventStream(createChunk(delta, "tool_calls")));
  const streamText = await (await createTestGateway(streams).post({ ...refundRequest, stream: true })).text();
  assert.deepEqual([/"first"/.test(streamText), /"second"/.test(streamText)], [true, false]);
});

describe("an invalid call is an error at the first attempt", () => {
  const input = JSON.parse(INVALID_ARGUMENTS);
  const responsesRequest = {
    input: "Hi",
    tools: [{ type: "function", name: "refund", parameters: refundSchema }],
  };
  const createResponsesBody = (...items) => ({
    status: "completed",
    output: [...items, { type: "function_call", call_id: "c", name: "refund", arguments: INVALID_ARGUMENTS }],
  });
  const anthropicRequest = { messages: [], tools: [{ name: "refund", input_schema: refundSchema }] };
  const createAnthropicBody = (...blocks) => ({
    stop_reason: "tool_use",
    content: [...blocks, { type: "tool_use", id: "c", name: "refund", input }],
  });
  const geminiTool = { functionDeclarations: [{ name: "refund", parametersJsonSchema: refundSchema }] };
  const createGeminiBody = (...parts) => ({
    candidates: [
      {
        finishReason: "STOP",
        content: { parts: [...parts, { functionCall: { name: "refund", args: input } }] },
      },
    ],
  });
  const GEMINI_PATH = "/v1/models/m:generateContent";
  const mcpTool = { type: "mcp", server_label: "bank" };

  for (const [name, path, request, body] of [
    [
      "in a Responses `conversation`",
      "/v1/responses",
      { ...responsesRequest, conversation: "c" },
      createResponsesBody(),
    ],
    ["in an Anthropic `thread`", "/v1/messages", { ...anthropicRequest, thread: {} }, createAnthropicBody()],
    [
      "in an Anthropic `container`",
      "/v1/messages",
      { ...anthropicRequest, container: "c" },
      createAnthropicBody(),
    ],
    [
      "after a Responses `mcp_call`",
      "/v1/responses",
      responsesRequest,
      createResponsesBody({ type: "mcp_call" }),
    ],
    [
      "after an Anthropic `mcp_tool_use`",
      "/v1/messages",
      anthropicRequest,
      createAnthropicBody({ type: "mcp_tool_use" }),
    ],
    [
      "after the result of an Anthropic call that the previous turn deferred",
      "/v1/messages",
      anthropicRequest,
      createAnthropicBody({ type: "mcp_tool_result" }),
    ],
    ...["program", "program_output", "shell_call_output"].map((type) => [
      `after a Responses \`${type}\``,
      "/v1/responses",
      responsesRequest,
      createResponsesBody({ type }),
    ]),
    [
      "with a tool of an unknown type in Chat",
      "/v1/chat/completions",
      { ...refundRequest, tools: [...refundRequest.tools, { type: "connector" }] },
      createCallCompletion(createCall(INVALID_ARGUMENTS)),
    ],
    [
      "after Gemini's code execution",
      GEMINI_PATH,
      { tools: [geminiTool] },
      createGeminiBody({ executableCode: {} }),
    ],
    [
      "with Gemini's `mcpServers`",
      GEMINI_PATH,
      { tools: [geminiTool, { mcpServers: [{}] }] },
      createGeminiBody(),
    ],
    [
      "with a remote MCP tool in Chat",
      "/v1/chat/completions",
      { ...refundRequest, tools: [...refundRequest.tools, mcpTool] },
      createCallCompletion(createCall(INVALID_ARGUMENTS)),
    ],
    [
      "if the server rejects it and does not say which remote tools ran",
      "/v1/responses",
      { ...responsesRequest, tools: [...responsesRequest.tools, mcpTool] },
      Response.json({ error: { code: "tool_use_failed", message: "Failed." } }, { status: 400 }),
    ],
  ]) {
    test(name, async () => {
      const { post, upstreamRequests } = createTestGateway([body]);
      const response = await post(request, { path });
      assert.deepEqual([response.status, upstreamRequests.length], [422, 1]);
      assert.match((await response.json()).error.message, /not retried/);
    });
  }
});

test("a remote MCP tool that the response shows was not called does not prevent a retry", async (t) => {
  const tools = [{ type: "function", name: "shop.refund", parameters: refundSchema }, { type: "mcp" }];
  const { conversation } = startConversation(t, CHAINED_STREAM, [invalidStep, validStep], {
    parameters: { fields: { tools } },
  });
  assert.equal((await conversation.takeTurn()).calls.length, 1);
});

test("a search tool in Chat does not prevent a retry", async () => {
  const { post } = createTestGateway(
    [INVALID_ARGUMENTS, VALID_ARGUMENTS].map((text) => createCallCompletion(createCall(text))),
  );
  const response = await post({ ...refundRequest, tools: [...refundRequest.tools, { type: "web_search" }] });
  assert.equal((await readMessage(response)).tool_calls[0].function.arguments, VALID_ARGUMENTS);
});

describe("an annotated `call_id`", () => {
  const createRequest = (call_id, output = "ok") => ({
    previous_response_id: "resp_1",
    input: [{ type: "function_call_output", call_id, output }],
  });

  for (const [path, fields] of [
    ["/v1/responses/compact", { tools: [{ type: "function", name: "a.b" }] }],
    ["/v1/responses/input_tokens", {}],
    ["/v1/responses", { prompt: { id: "pmpt_1" } }],
  ]) {
    test(`is resolved in a request to ${path} that is not validated`, async () => {
      const { post, upstreamRequests } = createTestGateway([{}], { passthrough: ["/responses"] });
      await post({ ...createRequest("call_1__tg_rresp_2"), ...fields }, { path });
      assert.deepEqual(upstreamRequests[0].body, {
        ...createRequest("call_1"),
        previous_response_id: "resp_2",
        ...fields,
      });
    });
  }

  test("cannot expand a request beyond `maxBodyBytes`", async () => {
    const { post, upstreamRequests } = createTestGateway([{}]);
    const request = createRequest(`call_1${"__tg_dx".repeat(1000)}`, "x".repeat(100_000));
    const response = await post(request, { path: "/v1/responses" });
    assert.deepEqual([response.status, upstreamRequests.length], [413, 0]);
  });
});
