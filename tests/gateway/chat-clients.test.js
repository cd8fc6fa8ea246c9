// Chat Completions clients call through the gateway to a loopback server that rejects the requests that OpenAI rejects.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import OpenAI from "openai";
import { gateway } from "toolgate/gateway";
import { startScripted } from "../../examples/scripted/server.ts";
import { ensurePython } from "../../scripts/setup/python.js";
import { startExampleWorker } from "./example-worker.js";
import { refundRequest, refundTool } from "./support.js";

const execFileAsync = promisify(execFile);

let steps = [];
const upstream = await startScripted(() => steps.shift());
const { apiKey, baseURL, requests } = upstream;
const worker = await startExampleWorker(baseURL);
after(() => Promise.all([upstream.close(), worker.close()]));
const workerURL = new URL("/v1", worker.url).href;

function setScript(...nextSteps) {
  steps = nextSteps;
  requests.length = 0;
}

const usage = { prompt_tokens: 10, completion_tokens: 5 };
const createCalls = (...argumentsList) =>
  argumentsList.map((args) => ({ name: "shop_refund", arguments: args }));
const createWireArguments = (amount) => ({
  order: "A1",
  amount,
  currency: null,
  tags: [{ key: "by", value: "Ada" }],
});
const DECODED_CALL = { name: "shop.refund", arguments: '{"order":"A1","amount":25,"tags":{"by":"Ada"}}' };
const getFunctionCalls = ({ choices }) =>
  choices[0].message.tool_calls.map(({ function: { name, arguments: args } }) => ({ name, arguments: args }));

const CLIENTS = {
  "with the gateway as `fetch`": { baseURL, fetch: gateway({ upstream: baseURL, provider: "openai" }) },
  "through the example Worker": { baseURL: workerURL },
};

for (const [deployment, options] of Object.entries(CLIENTS)) {
  const client = new OpenAI({ apiKey, ...options });
  const chat = client.chat.completions;
  const RESPONSE_MODES = {
    buffered: (request) => chat.create(request),
    streamed: (request) =>
      chat.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion(),
  };

  for (const [mode, create] of Object.entries(RESPONSE_MODES)) {
    describe(`openai for Node, ${deployment}, ${mode}`, () => {
      test("returns a repaired call under its original name, without applying defaults", async () => {
        setScript({ calls: createCalls(`\`\`\`json\n${JSON.stringify(createWireArguments("25"))}\n\`\`\``) });
        assert.deepEqual(getFunctionCalls(await create(refundRequest)), [DECODED_CALL]);
        assert.equal(requests[0].tools[0].function.strict, true);
      });

      test("retries the whole turn internally if one call is invalid, and sums `usage`", async () => {
        setScript(
          { text: "On it.", calls: createCalls(createWireArguments(1), createWireArguments(9999)), usage },
          { text: "On it.", calls: createCalls(createWireArguments(25)), usage },
        );
        const completion = await create(refundRequest);
        assert.deepEqual(getFunctionCalls(completion), [DECODED_CALL]);
        assert.equal(completion.choices[0].message.content, "On it.");
        assert.deepEqual(completion.usage, { prompt_tokens: 20, completion_tokens: 10, total_tokens: 30 });
        const [validCallResult, invalidCallResult] = requests[1].messages.slice(-2);
        assert.match(validCallResult.content, /not run/);
        assert.match(invalidCallResult.content, /amount.*500.*9999/);
      });

      test("returns a non-retryable error if a call remains invalid", async () => {
        setScript(
          ...[901, 902, 903, 25].map((amount) => ({ calls: createCalls(createWireArguments(amount)) })),
        );
        await assert.rejects(create(refundRequest), { code: "invalid_tool_call", type: "toolgate_error" });
        assert.equal(requests.length, 3);
      });

      test('retries with a doubled token limit when `finish_reason` is "length"', async () => {
        setScript(
          { calls: createCalls(createWireArguments(2)), finish: "length" },
          { calls: createCalls(createWireArguments(25)) },
        );
        assert.deepEqual(getFunctionCalls(await create({ ...refundRequest, max_tokens: 40 })), [
          DECODED_CALL,
        ]);
        assert.equal(requests[1].max_tokens, 80);
      });

      test("encodes the history and `tool_choice` with wire names and wire arguments", async () => {
        setScript({ calls: createCalls(createWireArguments(25)) });
        const history = [
          { role: "assistant", tool_calls: [{ id: "c", type: "function", function: DECODED_CALL }] },
          { role: "tool", tool_call_id: "c", name: DECODED_CALL.name, content: "ok" },
        ];
        const tool_choice = { type: "function", function: { name: DECODED_CALL.name } };
        const completion = await create({
          ...refundRequest,
          messages: [...refundRequest.messages, ...history],
          tool_choice,
        });
        assert.deepEqual(getFunctionCalls(completion), [DECODED_CALL]);
        const [, assistant, toolResult] = requests[0].messages;
        const wireCall = { name: "shop_refund", arguments: JSON.stringify(createWireArguments(25)) };
        assert.deepEqual(assistant.tool_calls[0].function, wireCall);
        assert.deepEqual(
          [toolResult.name, requests[0].tool_choice.function.name],
          [wireCall.name, wireCall.name],
        );
      });

      test("validates and decodes structured output", async () => {
        setScript(JSON.stringify(createWireArguments(9999)), JSON.stringify(createWireArguments(25)));
        const json_schema = { name: "refund", schema: refundTool.function.parameters };
        const completion = await create({
          ...refundRequest,
          tools: undefined,
          response_format: { type: "json_schema", json_schema },
        });
        assert.equal(completion.choices[0].message.content, DECODED_CALL.arguments);
        assert.match(requests[1].messages.at(-1).content, /amount.*500/);
      });

      test("forwards an upstream error", async () => {
        setScript({ status: 404, error: "No such model." });
        await assert.rejects(create(refundRequest), {
          status: 404,
          message: /No such model/,
          type: "scripted_error",
        });
      });

      test("neither follows nor forwards a redirect", async () => {
        setScript({ status: 307, headers: { location: `${baseURL}/chat/completions` } }, "Followed.");
        await assert.rejects(create(refundRequest), { status: 502, code: "upstream_redirect" });
        assert.equal(requests.length, 1);
      });
    });
  }

  test(`openai for Node, ${deployment}: a connection dropped during a call fails with "upstream_unreachable"`, async () => {
    setScript({ calls: createCalls(createWireArguments(25)), fail: "drop", after: 0.7 });
    await assert.rejects(RESPONSE_MODES.streamed(refundRequest), { code: "upstream_unreachable" });
  });

  test(`openai for Node, ${deployment}: other paths are proxied with the caller's API key`, async () => {
    await assert.rejects(client.models.list(), { status: 404, message: /nothing at \/v1\/models/ });
  });
}

test("openai for Python sends a Pydantic model's schema to the example Worker", async () => {
  const createRefundStep = (quantity) => ({
    calls: createCalls({
      items: [{ sku: "A1", quantity }],
      reason: "other",
      amount: 9.5,
      labels: [{ key: "rush", value: 1 }],
      currency: null,
    }),
  });
  const invalidSteps = [0, -1, -2].map(createRefundStep);
  setScript(
    createRefundStep(0),
    createRefundStep("2"),
    createRefundStep(0),
    createRefundStep("2"),
    "{sku: 'B2', quantity: '3'}",
    ...invalidSteps,
    ...invalidSteps,
  );
  const { stdout } = await execFileAsync(ensurePython(), [
    join(import.meta.dirname, "chat-client.py"),
    workerURL,
    apiKey,
  ]);
  const call =
    'shop.refund {"items":[{"sku":"A1","quantity":2}],"reason":"other","amount":9.5,"labels":{"rush":1}}';
  assert.deepEqual(stdout.trim().split("\n"), [
    call,
    call,
    "Item(sku='B2', quantity=3)",
    "UnprocessableEntityError invalid_tool_call",
    "APIError invalid_tool_call",
  ]);
  assert.equal(requests.length, 11);
});
