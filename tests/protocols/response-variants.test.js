// Responses in which a server, a relay or a client departs from the usual form.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Mistral } from "@mistralai/mistralai";
import { responseFormat } from "toolgate";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import { serveFetch } from "../support/mock-provider/server.js";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  deepFreeze,
  getOutcomes,
  paySchema,
} from "../support/provider-formats.js";
import { createAdapterFixture, payCall } from "./support.js";

async function execute(provider, response, options) {
  const { kit, paid } = createPayToolkit({ provider });
  return { ...(await kit.execute(deepFreeze(response), options)), paid };
}

function assemble(provider, events) {
  const chunks = createPayToolkit({ provider }).kit.chunks();
  for (const event of events) chunks.push(deepFreeze(event));
  return chunks;
}

describe("Chat", () => {
  const createChoice = (index, amount) => ({
    ...createChatCompletion([createCall(`c${amount}`, { amount })]).choices[0],
    index,
  });
  const textChoice = { index: 0, message: { role: "assistant", content: "Paying." }, finish_reason: "stop" };

  test("calls in a later choice are read, and replayed in one message with the text", async () => {
    const { text, paid, messages } = await execute("openai", {
      choices: [textChoice, createChoice(1, 5), createChoice(1, 6)],
    });
    assert.deepEqual([text, paid], ["Paying.", [{ amount: 5 }, { amount: 6 }]]);
    assert.deepEqual(
      [messages[0].content, messages[0].tool_calls.length, messages.length],
      ["Paying.", 2, 3],
    );
  });

  test("calls in a later choice of a stream are read", () => {
    const { message: delta, finish_reason } = createChoice(1, 5);
    const events = [
      { index: 0, delta: textChoice.message, finish_reason: "stop" },
      { index: 1, delta, finish_reason },
    ];
    assert.deepEqual(
      assemble(
        "openai",
        events.map((choice) => ({ choices: [choice] })),
      ).end().calls[0].value,
      { amount: 5 },
    );
  });

  test("the calls of alternative choices are never merged", async () => {
    assert.deepEqual((await execute("openai", { choices: [createChoice(0, 5), createChoice(1, 6)] })).paid, [
      { amount: 5 },
    ]);
    assert.deepEqual(
      (await execute("openai", { choices: [textChoice, createChoice(1, 6)] }, { request: { n: 2 } })).paid,
      [],
    );
  });

  test("the fields that OpenAI's client adds are not replayed", async () => {
    const expected = createChatCompletion([createCall("a", { amount: 5 })]);
    const response = structuredClone(expected);
    const { message } = response.choices[0];
    message.parsed = null;
    message.tool_calls[0].function.parsed_arguments = { amount: 5 };
    assert.deepEqual((await execute("openai", response)).messages[0], expected.choices[0].message);
  });

  test("arguments that a tool unwraps are replayed as the object that ran", async () => {
    const { paid, messages } = await execute(
      "openai-compatible",
      createChatCompletion([createCall("a", JSON.stringify('{"amount":5}'))]),
    );
    assert.deepEqual([paid, messages[0].tool_calls[0].function.arguments], [[{ amount: 5 }], '{"amount":5}']);
  });

  for (const signedText of ["", "Step 1. Step 2."]) {
    test(`LiteLLM's thinking fragments become one signed block, if the last has the text "${signedText}"`, async () => {
      const blocks = [
        ["Step 1. ", ""],
        ["Step 2.", ""],
        [signedText, "sealed"],
      ].map(([thinking, signature]) => ({ type: "thinking", thinking, signature }));
      const expected = [{ type: "thinking", thinking: "Step 1. Step 2.", signature: "sealed" }];
      const chunks = assemble(
        "openai",
        blocks.map((block) => ({ choices: [{ delta: { thinking_blocks: [block] } }] })),
      );
      assert.deepEqual(chunks.response().choices[0].message.thinking_blocks, expected);
      const response = createChatCompletion([], { text: "Done.", finish: "stop", thinking_blocks: blocks });
      assert.deepEqual((await execute("openai", response)).messages[0].thinking_blocks, expected);
    });
  }

  test("reasoning tokens count as output, inside `completion_tokens` or not", () => {
    const { read } = createAdapterFixture("openai-chat");
    const details = { completion_tokens_details: { reasoning_tokens: 90 } };
    for (const counts of [
      { completion_tokens: 100, total_tokens: 110, ...details },
      { completion_tokens: 10, total_tokens: 110, ...details },
      { completion_tokens: 10, total_tokens: 110 },
      { completion_tokens: 10, ...details },
    ]) {
      const { usage } = read({ ...createChatCompletion([]), usage: { prompt_tokens: 10, ...counts } });
      assert.deepEqual(usage, { inputTokens: 10, outputTokens: 100, reasoningTokens: 90 });
    }
  });

  test("Mistral's client streams calls, continues, and sends the schema of `output.format`", async (t) => {
    const mock = createMockProvider([{ calls: [payCall({ amount: 5 })] }, '{"amount":5}']);
    // The mock streams fragments, whereas Mistral sends each call complete, which its client requires.
    const fetch = async (request) => {
      const { stream, ...body } = await request.json();
      const response = await mock.fetch(request, { body: JSON.stringify(body) });
      if (!stream) return response;
      const {
        choices: [{ message: delta, ...choice }],
        ...fields
      } = await response.json();
      const data = JSON.stringify({ ...fields, choices: [{ ...choice, delta }] });
      return new Response(`data: ${data}\n\ndata: [DONE]\n\n`, {
        headers: { "content-type": "text/event-stream" },
      });
    };
    const client = new Mistral({ apiKey: MOCK_API_KEY, serverURL: await serveFetch(t, fetch) });
    const { kit, paid } = createPayToolkit({ provider: "mistral" });
    const output = responseFormat(paySchema, { provider: "mistral" });
    const messages = [{ role: "user", content: "Pay." }];

    const chunks = kit.chunks();
    for await (const event of await client.chat.stream({ model: "m", messages, tools: kit.definitions }))
      chunks.push(event);
    messages.push(...(await kit.execute(chunks.end())).messages);
    const response = await client.chat.complete({ model: "m", messages, responseFormat: output.format });

    assert.deepEqual([paid, output.read(response).value], [[{ amount: 5 }], { amount: 5 }]);
    assert.deepEqual(mock.requests[1].body.response_format, JSON.parse(JSON.stringify(output.format)));
  });
});

describe("Responses", () => {
  const provider = "openai-responses";
  const call = { type: "function_call", id: "fc_1", call_id: "a", name: "pay", arguments: '{"amount":5}' };
  const createMessage = (text, phase) => ({
    type: "message",
    role: "assistant",
    phase,
    content: [{ type: "output_text", text }],
  });
  const createResponse = (...output) => ({ status: "completed", output });

  test("a call in another namespace is answered, but not run", async () => {
    const turn = await execute(
      provider,
      createResponse({ ...call, namespace: "crm" }, { ...call, call_id: "b", namespace: "functions" }),
    );
    assert.deepEqual(
      [getOutcomes(turn), turn.calls[0].issues[0].code],
      [["rejected", "done"], "other-namespace"],
    );
  });

  test("only the final answer is structured output", () => {
    const output = responseFormat(paySchema, { provider, strict: false });
    const commentary = createMessage('{"amount":1}', "commentary");
    assert.equal(output.read(createResponse(commentary)).ok, false);
    for (const phase of ["final_answer", null, undefined]) {
      assert.deepEqual(output.read(createResponse(commentary, createMessage('{"amount":2}', phase))).value, {
        amount: 2,
      });
    }
  });

  test("the fields that OpenAI's client adds are not replayed", async () => {
    const message = createMessage("Paying.", "commentary");
    const parsed = [
      { ...message, content: [{ ...message.content[0], parsed: null }] },
      { ...call, parsed_arguments: null, created_by: "x" },
    ];
    assert.deepEqual((await execute(provider, createResponse(...parsed))).messages.slice(0, 2), [
      message,
      call,
    ]);
  });

  test("a stream's items are used if its last event has no output, and its reasoning always", () => {
    const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "sealed" };
    const events = [reasoning, call].map((item, output_index) => ({
      type: "response.output_item.done",
      output_index,
      item,
    }));
    for (const output of [[], [{ type: "reasoning", id: "rs_1" }, call]]) {
      const chunks = assemble(provider, [
        ...events,
        { type: "response.completed", response: createResponse(...output) },
      ]);
      assert.deepEqual(chunks.response().output, [reasoning, call]);
    }
  });
});

describe("Messages", () => {
  const createToolUse = (id, amount, fields) => ({
    type: "tool_use",
    id,
    name: "pay",
    input: { amount },
    ...fields,
  });

  test("a toolset's call is not run, and its result names the toolset", async () => {
    const { paid, messages } = await execute("anthropic", {
      stop_reason: "tool_use",
      content: [createToolUse("a", 5, { toolset_name: "browser" })],
    });
    assert.deepEqual([paid, messages[1].content[0].toolset_name], [[], "browser"]);
  });

  test("calls and thinking before a `fallback` block are neither run nor replayed", async () => {
    const thinking = { type: "thinking", thinking: "Hm", signature: "sealed" };
    const retained = [
      { type: "text", text: "Paying." },
      { type: "fallback" },
      thinking,
      createToolUse("b", 6),
    ];
    const content = [thinking, createToolUse("a", 5), { type: "server_tool_use", id: "s" }, ...retained];
    const { paid, messages } = await execute("anthropic", { stop_reason: "tool_use", content });
    assert.deepEqual([paid, messages[0].content, messages[1].content.length], [[{ amount: 6 }], retained, 1]);
  });

  test("a delta for a block that was not started rejects the turn", () => {
    const events = [
      { type: "content_block_start", index: 0, content_block: createToolUse("a", 5) },
      {
        type: "content_block_delta",
        index: 1,
        delta: { type: "input_json_delta", partial_json: '{"amount":6}' },
      },
      { type: "message_delta", delta: { stop_reason: "tool_use" } },
    ];
    assert.equal(assemble("anthropic", events).end().stop, "refused");
  });
});

describe("Gemini", () => {
  const content = { role: "model", parts: [{ functionCall: { name: "pay", args: { amount: 5 } } }] };

  test("a response without a finish reason is truncated", async () => {
    const { stop, paid } = await execute("gemini", { candidates: [{ content }] });
    assert.deepEqual([stop, paid], ["truncated", []]);
  });

  test("MALFORMED_FUNCTION_CALL is a malformed generation, with the server's message", () => {
    const candidate = {
      finishReason: "MALFORMED_FUNCTION_CALL",
      finishMessage: "Malformed function call: pay(",
    };
    const { finishReason, error } = createAdapterFixture("gemini").read({ candidates: [candidate] });
    assert.deepEqual([finishReason.unified, error.message], ["malformed", candidate.finishMessage]);
  });
});

test("Bedrock's cited text is read, and its blank text is not replayed", async () => {
  const cited = { citationsContent: { content: [{ text: "is due." }], citations: [] } };
  const retained = [
    { text: "The bill " },
    cited,
    { toolUse: { toolUseId: "a", name: "pay", input: { amount: 5 } } },
  ];
  const message = { role: "assistant", content: [{ text: "" }, ...retained] };
  const { text, messages } = await execute("bedrock", { stopReason: "tool_use", output: { message } });
  assert.deepEqual([text, messages[0].content], ["The bill is due.", retained]);
});

test("`request` is rejected beside a turn that was read without it", async () => {
  const { kit, paid } = createPayToolkit();
  const turn = kit.read(createChatCompletion([createCall("a", { amount: 5 })]));
  await assert.rejects(kit.execute(turn, { request: { tool_choice: "none" } }), /pass it to `read\(\)`/);
  assert.deepEqual(paid, []);
});
