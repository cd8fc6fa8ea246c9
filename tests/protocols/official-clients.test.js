// The providers' official clients, tested against a scripted server on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { responseFormat } from "toolgate";
import { createCall, createPayToolkit, paySchema, providerFormats } from "../support/provider-formats.js";

/** Starts a server that sends each response of `script` in order. An array is sent as an SSE stream. */
async function startServer(t, script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const scriptStep = script[requests.push(await json(request)) - 1];
    const events =
      Array.isArray(scriptStep) && scriptStep.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    response.setHeader("content-type", events ? "text/event-stream" : "application/json");
    response.end(events || JSON.stringify(scriptStep));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { requests, options: { baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: "test" } };
}

const model = "scripted";
const clients = {
  openai: {
    historyKey: "messages",
    send: (options, messages, { tools, format }) =>
      new OpenAI(options).chat.completions.create({ model, messages, tools, response_format: format }),
    getFormat: (request) => request.response_format,
  },
  "openai-responses": {
    historyKey: "input",
    send: (options, input, { tools, format }) =>
      new OpenAI(options).responses.create({ model, input, tools, text: { format } }),
    getFormat: (request) => request.text.format,
  },
  anthropic: {
    historyKey: "messages",
    send: (options, messages, { tools, format }) =>
      new Anthropic(options).messages.create({
        model,
        max_tokens: 99,
        messages,
        tools,
        output_config: { format },
      }),
    getFormat: (request) => request.output_config.format,
  },
  gemini: {
    historyKey: "contents",
    userMessage: { role: "user", parts: [{ text: "Pay 5." }] },
    send: ({ baseURL: baseUrl, apiKey }, contents, { tools, format }) =>
      new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl } }).models.generateContent({
        model,
        contents,
        config: { tools, ...format },
      }),
    getFormat: (request) => request.generationConfig,
  },
};

for (const [
  provider,
  { send, historyKey, getFormat, userMessage = { role: "user", content: "Pay 5." } },
] of Object.entries(clients)) {
  const { createResponse, getAssistantMessages, createToolResults } = providerFormats[provider];

  test(`${provider}: an invalid call gets feedback, and the corrected call is executed and its result sent`, async (t) => {
    const script = [
      createResponse([createCall("a", { amount: 0 })]),
      createResponse([createCall("b", { amount: 5 })]),
      createResponse([], { text: "Paid." }),
    ];
    const { requests, options } = await startServer(t, script);
    const { kit, paid } = createPayToolkit({ provider });
    const messages = [userMessage];
    let turn;
    do {
      turn = await kit.execute(await send(options, messages, { tools: kit.definitions }));
      messages.push(...turn.messages);
    } while (turn.stop === "tool-calls");

    assert.deepEqual([turn.text, paid], ["Paid.", [{ amount: 5 }]]);
    assert.deepEqual(requests[2].tools, kit.definitions);
    assert.deepEqual(requests[2][historyKey], [
      userMessage,
      ...getAssistantMessages(script[0]),
      ...createToolResults([{ id: "a", content: kit.parse("pay", { amount: 0 }).feedback, isError: true }]),
      ...getAssistantMessages(script[1]),
      ...createToolResults([{ id: "b", content: '{"receipt":1}' }]),
    ]);
  });

  test(`${provider}: responseFormat sends its format and reads the structured output`, async (t) => {
    const { requests, options } = await startServer(t, [createResponse([], { text: '{"amount":5}' })]);
    const output = responseFormat(paySchema, { provider });
    assert.deepEqual(output.read(await send(options, [userMessage], output)).value, { amount: 5 });
    assert.deepEqual(getFormat(requests[0]), output.format);
  });
}

test("openai: a streamed call is executed only if the stream has a `finish_reason`", async (t) => {
  const createChunk = (fields) => ({
    choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...fields }] } }],
  });
  const unfinishedStream = [
    createChunk({ id: "a", function: { name: "pay" } }),
    createChunk({ function: { arguments: '{"amount":5}' } }),
  ];
  const finishedStream = [
    ...unfinishedStream,
    { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] },
  ];
  const { options } = await startServer(t, [unfinishedStream, finishedStream]);
  const { kit, paid } = createPayToolkit();
  for (const stop of ["truncated", "tool-calls"]) {
    const chunks = kit.chunks();
    const stream = await new OpenAI(options).chat.completions.create({ model, messages: [], stream: true });
    for await (const chunk of stream) chunks.push(chunk);
    assert.equal((await kit.execute(chunks.end())).stop, stop);
  }
  assert.deepEqual(paid, [{ amount: 5 }]);
});
