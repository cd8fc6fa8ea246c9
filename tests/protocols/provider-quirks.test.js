// Behaviour that is specific to one provider or to one read method.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, responseFormat, toolkit } from "toolgate";
import { z } from "zod";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  getOutcomes,
  paySchema,
  providerFormats,
} from "../support/provider-formats.js";

describe("read, with arguments that arrive as an object", () => {
  const { kit } = createPayToolkit({ provider: "anthropic" });
  const readCall = (input) =>
    kit.read(providerFormats.anthropic.createResponse([createCall("a", input)])).calls[0];

  test("rejects an integer that may have lost precision as a double", () => {
    const text = '{"amount":1,"note":12345678901234567890}';
    assert.equal(
      createPayToolkit().kit.read(createChatCompletion([createCall("a", text)])).calls[0].value.note,
      "12345678901234567890",
    );
    assert.equal(readCall(JSON.parse(text)).ok, false);
  });

  test("enforces the depth limit", () => {
    for (const depth of [70, 100_000]) {
      const note = JSON.parse("[".repeat(depth) + "]".repeat(depth));
      assert.equal(readCall({ amount: 1, note }).reason, "limit");
    }
  });

  test("rejects values that JSON cannot represent", () => {
    for (const amount of [Number.NaN, 1n, new Date()])
      assert.equal(readCall({ amount }).issues[0].code, "not-json");
  });

  test("returns a copy, so that a handler cannot mutate the history", () => {
    const input = { amount: 1 };
    assert.notEqual(readCall(input).value, input);
  });

  test("treats `$at` and `$text` as ordinary keys, not as host value references", () => {
    const openObjectKit = toolkit([{ name: "pay", inputSchema: { type: "object" } }], { provider: "mcp" });
    const input = { $at: ["name"], $text: ["x"] };
    assert.deepEqual(openObjectKit.read({ name: "pay", arguments: input }).calls[0].value, input);
  });
});

describe("Chat Completions", () => {
  const { kit } = createPayToolkit();

  test('a `refusal` is detected although `finish_reason` is "stop"', () => {
    const response = createChatCompletion([], { finish: "stop", refusal: "I cannot." });
    assert.deepEqual(kit.read(response), { stop: "refused", text: "I cannot.", calls: [] });
    assert.equal(responseFormat(paySchema, { provider: "openai" }).read(response).reason, "refused");
  });

  test('tool calls are detected although `finish_reason` is not "tool_calls"', () => {
    for (const finish of ["stop", null]) {
      assert.equal(
        kit.read(createChatCompletion([createCall("a", { amount: 1 })], { finish })).stop,
        "tool-calls",
      );
    }
  });

  test('empty `choices` gives stop "refused", and an empty message is omitted from `messages`', async () => {
    assert.deepEqual(await kit.execute({ choices: [] }), {
      stop: "refused",
      text: "",
      calls: [],
      messages: [],
      executedCalls: { version: 1, calls: [] },
    });
    assert.deepEqual((await kit.execute(createChatCompletion([], { finish: "stop" }))).messages, []);
  });

  test("read throws for a bare message or a stream chunk, which lack the finish reason", () => {
    assert.throws(
      () => kit.read(createChatCompletion([createCall("a", { amount: 1 })]).choices[0].message),
      TypeError,
    );
    assert.throws(() => kit.read({ choices: [{ index: 0, delta: { content: "a" } }] }), TypeError);
  });

  test("an `error` in the choice rejects its calls", () => {
    const response = createChatCompletion([createCall("a", { amount: 1 })]);
    response.choices[0].error = { code: 502, message: "Provider disconnected" };
    const { stop, error, calls } = kit.read(response);
    assert.deepEqual([stop, error, calls[0].ok], ["refused", "Provider disconnected", false]);
  });

  test("read returns the original tool name and decodes the wire arguments", () => {
    const tools = toolkit([defineTool({ name: "bank/pay", schema: paySchema })], { provider: "openai" });
    const response = createChatCompletion([
      createCall("a", { amount: 1, note: null }, tools.shownName("bank/pay").toUpperCase()),
    ]);
    const [{ name, value }] = tools.read(response).calls;
    assert.deepEqual([name, value], ["bank/pay", { amount: 1 }]);
  });

  test("a custom call and a call without `function` each get a tool result", async () => {
    const tool_calls = [
      { id: "a", type: "custom", custom: { name: "shell", input: "ls" } },
      { id: "b" },
      null,
    ];
    const { messages } = await kit.execute(createChatCompletion([], { tool_calls }));
    assert.deepEqual(
      messages.slice(1).map((message) => message.tool_call_id),
      ["a", "b"],
    );
  });

  test("a camelCase response from Mistral's client gets camelCase tool results", async () => {
    const content = [
      { type: "thinking", thinking: [{ type: "text", text: "hm" }] },
      { type: "text", text: "Yes" },
    ];
    const toolCalls = [{ id: "D681PevKs", function: { name: "pay", arguments: { amount: 1 } } }];
    const message = { role: "assistant", content, toolCalls };
    const mistral = createPayToolkit({ provider: "mistral" }).kit;
    const { text, messages } = await mistral.execute({ choices: [{ message, finishReason: "tool_calls" }] });
    assert.equal(text, "Yes");
    assert.deepEqual(messages, [
      message,
      { role: "tool", toolCallId: "D681PevKs", content: '{"receipt":1}' },
    ]);
    assert.equal(mistral.read({ choices: [{ message, finishReason: "length" }] }).stop, "truncated");
  });
});

describe("Workers AI", () => {
  const provider = "workers-ai";

  test("flat calls are written to `messages` in Chat Completions format", async () => {
    const result = { response: null, tool_calls: [{ name: "pay", arguments: { amount: 2 } }] };
    for (const response of [result, { result, success: true, errors: [] }]) {
      const { calls, messages } = await createPayToolkit({ provider }).kit.execute(response);
      const [{ id }] = calls;
      assert.deepEqual(messages, [
        createChatCompletion([createCall(id, { amount: 2 })], { text: "" }).choices[0].message,
        { role: "tool", tool_call_id: id, content: '{"receipt":1}' },
      ]);
    }
  });

  test("a finish reason beside flat calls applies to them", () => {
    const result = { tool_calls: [{ name: "pay", arguments: { amount: 2 } }], finish_reason: "length" };
    assert.equal(createPayToolkit({ provider }).kit.read(result).calls[0].reason, "truncated");
  });

  test("assistant `content` in `messages` is never null", async () => {
    const { messages } = await createPayToolkit({ provider }).kit.execute(
      createChatCompletion([createCall("a", { amount: 1 })]),
    );
    assert.deepEqual(
      messages[0],
      createChatCompletion([createCall("a", { amount: 1 })], { text: "" }).choices[0].message,
    );
  });

  test("responseFormat reads output that is already parsed", () => {
    assert.deepEqual(responseFormat(paySchema, { provider }).read({ response: { amount: 4 } }).value, {
      amount: 4,
    });
  });
});

describe("mcp", () => {
  const params = { name: "pay", arguments: { amount: 1 } };

  test("execute returns a result for a `tools/call` request or its `params`", async () => {
    for (const request of [params, { jsonrpc: "2.0", id: 7, method: "tools/call", params }]) {
      const { messages } = await createPayToolkit({ provider: "mcp" }).kit.execute(request);
      assert.deepEqual(messages, [{ content: [{ type: "text", text: '{"receipt":1}' }] }]);
    }
  });

  test("invalid arguments give a result with `isError`", async () => {
    const { kit } = createPayToolkit({ provider: "mcp" });
    const { calls, messages } = await kit.execute({ id: 7, method: "tools/call", params: { name: "pay" } });
    assert.equal(calls[0].id, "7");
    assert.deepEqual(messages, [
      { content: [{ type: "text", text: kit.parse("pay", {}).feedback }], isError: true },
    ]);
  });

  test("read throws for a method other than `tools/call`", () => {
    assert.throws(
      () => createPayToolkit({ provider: "mcp" }).kit.read({ method: "prompts/get", params }),
      TypeError,
    );
  });

  test("responseFormat reads `structuredContent`, and rejects a result with `isError`", () => {
    const output = responseFormat(paySchema, { provider: "mcp" });
    assert.deepEqual(output.read({ content: [], structuredContent: { amount: 2 } }).value, { amount: 2 });
    assert.equal(output.read({ content: [{ type: "text", text: '{"amount":2}' }], isError: true }).ok, false);
  });
});

test("read maps provider-specific failure responses to `stop` and `error`", () => {
  const incompleteCall = {
    type: "function_call",
    call_id: "a",
    name: "pay",
    arguments: "{}",
    status: "incomplete",
  };
  const partial = { functionCall: { name: "pay", args: { amount: 1 }, willContinue: true } };
  const refusal = { type: "message", content: [{ type: "refusal", refusal: "No." }] };
  for (const [provider, response, stop, error] of [
    ["gemini", { promptFeedback: { blockReason: "SAFETY" } }, "refused"],
    ["gemini", [{ error: { code: 429, message: "Slow down" } }], "refused", "Slow down"],
    ["gemini", { candidates: [{ content: { parts: [partial] } }] }, "truncated"],
    ["openai-responses", { status: "completed", output: [incompleteCall] }, "truncated"],
    ["openai-responses", { status: "in_progress", output: [] }, "truncated"],
    ["openai-responses", { status: "completed", output: [refusal] }, "refused"],
    ["bedrock", { message: "Too many tokens" }, "refused", "Too many tokens"],
    ["mistral", { object: "error", message: { detail: [] } }, "refused", '{"detail":[]}'],
    ["workers-ai", { result: null, errors: [{ code: 3040, message: "Busy" }] }, "refused", "Busy"],
  ]) {
    const turn = createPayToolkit({ provider }).kit.read(response);
    assert.deepEqual([turn.stop, turn.error], [stop, error], JSON.stringify(response));
  }
});

test("read ignores calls that the provider executed server-side", () => {
  const anthropic = {
    stop_reason: "end_turn",
    content: [{ type: "server_tool_use", id: "s", name: "pay", input: {} }],
  };
  assert.equal(createPayToolkit({ provider: "anthropic" }).kit.read(anthropic).stop, "end");
});

test("an async refinement is awaited by readAsync and execute, and makes read throw", async () => {
  const refinedSchema = z.object({ amount: z.number().refine(async (amount) => amount < 10, "too much") });
  const { kit } = createPayToolkit({ schema: refinedSchema });
  const response = createChatCompletion([createCall("a", { amount: 1 }), createCall("b", { amount: 11 })]);
  assert.throws(() => kit.read(response), { name: "SchemaError" });
  assert.deepEqual(
    (await kit.readAsync(response)).calls.map((call) => call.ok),
    [true, false],
  );
  assert.deepEqual(getOutcomes(await kit.execute(response)), ["done", "rejected"]);

  const output = responseFormat(refinedSchema, { provider: "openai" });
  const outputResponse = createChatCompletion([], { text: '{"amount":11}', finish: "stop" });
  assert.throws(() => output.read(outputResponse), { name: "SchemaError" });
  assert.match((await output.readAsync(outputResponse)).feedback, /too much/);
});

test("reply requires the original turn object and one string result per call", () => {
  const { kit } = createPayToolkit();
  const turn = kit.read(createChatCompletion([createCall("a", { amount: 1 })]));
  assert.throws(() => kit.reply({ ...turn }, [{ content: "x" }]), /copies are not accepted/);
  assert.throws(() => kit.reply(turn, []), /one for each call/);
  assert.throws(() => kit.reply(turn, [{ content: 5 }]), /must be a string/);
  assert.equal(kit.reply(turn, [{ content: " " }])[1].content, "(no output)");
  assert.equal(kit.reply(turn, [{ content: "x".repeat(5e6) }])[1].content.length, 5e6);
});
