// Scenarios are tests that run both in Node and in workerd, with the official clients and the mock provider.

import assert from "node:assert/strict";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { relay } from "toolgate/relay";
import { createMockProvider, MOCK_API_KEY } from "../../support/mock-provider/index.js";

const BASE_URL = "http://127.0.0.1:9";

/** `requiredChoice` and the like are values of `tool_choice`. */
export const PROTOCOLS = {
  chat: {
    provider: "openai-compatible",
    Client: OpenAI,
    tokenLimitField: "max_tokens",
    requiredChoice: "required",
    noneChoice: "none",
    createNamedChoice: (name) => ({ type: "function", function: { name } }),
  },
  responses: {
    provider: "openai-responses",
    Client: OpenAI,
    tokenLimitField: "max_output_tokens",
    requiredChoice: "required",
    noneChoice: "none",
    createNamedChoice: (name) => ({ type: "function", name }),
  },
  anthropic: {
    provider: "anthropic",
    Client: Anthropic,
    tokenLimitField: "max_tokens",
    requiredChoice: { type: "any" },
    noneChoice: { type: "none" },
    createNamedChoice: (name) => ({ type: "tool", name }),
  },
};

/** Maps each scenario's name to its function. */
export const scenarios = new Map();

/** Returns a relay whose client calls a mock provider in this process. `createRelay` returns a new one for the same mock. */
export function createMockRelay(protocol, script, { mockOptions, ...options } = {}) {
  const mock = createMockProvider(script, mockOptions);
  const events = [];
  const createClient = (clientOptions) =>
    new protocol.Client({
      baseURL: BASE_URL,
      apiKey: MOCK_API_KEY,
      fetch: mock.fetch,
      maxRetries: 0,
      logLevel: "off",
      ...clientOptions,
    });
  const createRelay = (overrides) =>
    relay({
      client: createClient(),
      provider: protocol.provider,
      models: ["a"],
      onEvent: (event) => events.push(event),
      ...options,
      ...overrides,
    });
  return {
    ...mock,
    llm: createRelay(),
    createClient,
    createRelay,
    getEvents: (type) => events.filter((event) => event.type === type),
    getBodies: () => mock.requests.map(({ body }) => body),
    getLastBodyText: () => JSON.stringify(mock.requests.at(-1).body),
  };
}

/**
 * Adds a scenario for each of `protocolNames`. `perform` receives `setUp(script, options)` and the protocol. The
 * scenario fails unless each mock rejects exactly `options.rejectionCount` requests, by default none.
 */
export function addScenario(name, perform, protocolNames = Object.keys(PROTOCOLS)) {
  for (const protocolName of protocolNames) {
    scenarios.set(`${protocolName}: ${name}`, async () => {
      const protocol = PROTOCOLS[protocolName];
      const expectations = [];
      await perform((script, { rejectionCount = 0, ...options } = {}) => {
        const mock = createMockRelay(protocol, script, options);
        expectations.push([mock.rejections, rejectionCount]);
        return mock;
      }, protocol);
      for (const [rejections, count] of expectations)
        assert.equal(rejections.length, count, rejections.join("\n"));
    });
  }
}

export const createSseResponse = (events) =>
  new Response(
    events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );
