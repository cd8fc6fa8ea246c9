import assert from "node:assert/strict";
import { describe } from "node:test";
import { gateway } from "toolgate/gateway";
import { createMockProvider } from "../support/mock-provider/index.js";
import { CONVERSATION_KINDS, createConversation, refundSchema } from "./conversations.js";

export const UPSTREAM_URL = "https://upstream.test/api/v1";

export const refundTool = {
  type: "function",
  function: {
    name: "shop.refund",
    description: "Refund an order.",
    parameters: refundSchema,
  },
};

export const refundRequest = {
  model: "m",
  messages: [{ role: "user", content: "Refund A1." }],
  tools: [refundTool],
};

export const VALID_ARGUMENTS = '{"order":"A1","amount":25}';
export const INVALID_ARGUMENTS = '{"order":"A1","amount":9999}';

export const createCall = (args, name = "shop_refund", id = "c1") => ({
  id,
  type: "function",
  function: { name, arguments: args },
});

export const createCompletion = (message, finish_reason = message.tool_calls ? "tool_calls" : "stop") => ({
  id: "one",
  choices: [{ index: 0, message: { role: "assistant", content: null, ...message }, finish_reason }],
});

export const createCallCompletion = (...calls) => createCompletion({ tool_calls: calls });

export const createChunk = (delta, finish_reason = null) => ({
  id: "one",
  choices: [{ index: 0, delta, finish_reason }],
});

export const formatSseEvent = (data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;

export const createSseResponse = (body) =>
  new Response(body, { headers: { "content-type": "text/event-stream" } });

export const createEventStream = (...payloads) => createSseResponse(payloads.map(formatSseEvent).join(""));

/** Returns the parsed data of every SSE event except the final `[DONE]`. */
export async function readChunks(response) {
  return Array.from((await response.text()).matchAll(/^data: (\{.*)$/gm), (match) => JSON.parse(match[1]));
}

/**
 * Creates a gateway with an in-memory upstream, which can send responses that a conforming server would not.
 * Each of `responses` is a Response, a function that returns one, JSON text, or a value to serialize.
 */
export function createTestGateway(responses, options) {
  const upstreamRequests = [];
  const fetch = gateway({
    upstream: UPSTREAM_URL,
    async fetch(url, init) {
      const text = await new Response(init.body).text();
      const response = responses[upstreamRequests.length] ?? responses.at(-1);
      upstreamRequests.push({
        ...init,
        url,
        text,
        headers: Object.fromEntries(init.headers),
        get body() {
          return JSON.parse(text);
        },
      });
      if (typeof response === "function") return response(init);
      if (response instanceof Response) return response;
      const json = typeof response === "string" ? response : JSON.stringify(response);
      return new Response(json, { headers: { "content-type": "application/json" } });
    },
    ...options,
  });
  const post = (body = refundRequest, { path = "/v1/chat/completions", ...init } = {}) =>
    fetch(`https://gateway.test${path}`, {
      method: "POST",
      body: typeof body === "string" ? body : JSON.stringify(body),
      ...init,
    });
  return { upstreamRequests, fetch, post };
}

export const readMessage = async (response) => (await response.json()).choices[0].message;

export const readStatusAndCode = async (response) => [response.status, (await response.json()).error.code];

export const readFirstArguments = async (response) =>
  (await readMessage(response)).tool_calls[0].function.arguments;
export const customTool = { type: "custom", custom: { name: "sql" } };
export const customCall = { id: "q", type: "custom", custom: { name: "sql", input: "SELECT 1" } };
export const structuredRequest = {
  ...refundRequest,
  tools: undefined,
  response_format: {
    type: "json_schema",
    json_schema: { name: "r", schema: refundTool.function.parameters },
  },
};

/**
 * Connects an official client to the mock provider through a gateway, all in memory. The test `t` fails if the
 * provider rejects a request. `variant` is one that `describeEachVariant` passes.
 */
export function startConversation(t, variant, script, { parameters, ...gatewayOptions } = {}) {
  const provider = createMockProvider(script);
  t.after(() => assert.deepEqual(provider.rejections, []));
  const fetch = gateway({ upstream: "https://upstream.test/v1", fetch: provider.fetch, ...gatewayOptions });
  const conversation = createConversation(variant, { origin: "https://gateway.test", fetch, ...parameters });
  return { conversation, requests: provider.requests };
}

/** Defines a suite for each kind of conversation, streamed and buffered. */
export function describeEachVariant(defineTests, kinds = CONVERSATION_KINDS) {
  for (const kind of kinds) {
    for (const isStream of [false, true]) {
      describe(`${kind}, ${isStream ? "streamed" : "buffered"}`, () => defineTests({ kind, isStream }));
    }
  }
}
