import assert from "node:assert/strict";
// dist/ is bundled, so internal modules are imported from their sources, which need the wasm registered.
import "../../js/loaders/register.ts";
import { httpProtocols } from "../../js/protocols/http-protocols.ts";
import { getProviderProfile } from "../../js/protocols/providers.ts";
import { readResponse } from "../../js/protocols/read-response.ts";
import { officialClients } from "../support/mock-provider/clients.js";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import { createPayToolkit, deepFreeze } from "../support/provider-formats.js";

const PATHS = {
  "openai-chat": () => "/v1/chat/completions",
  "openai-responses": () => "/v1/responses",
  "anthropic-messages": () => "/v1/messages",
  gemini: (model, isStream) =>
    `/v1/models/${model}:${isStream ? "streamGenerateContent" : "generateContent"}`,
};

export const protocolNames = Object.keys(httpProtocols);

export const payCall = (args, fields) => ({ name: "pay", arguments: args, ...fields });

/** Connects an adapter to the mock provider. Requests and responses are frozen, so modifying one throws. */
export function createAdapterFixture(name, script = [], mockOptions) {
  const protocol = httpProtocols[name];
  const { provider, createUserMessage } = officialClients[name];
  const { quirks } = getProviderProfile(provider);
  const mock = createMockProvider(script, mockOptions);
  const { kit, paid } = createPayToolkit({ provider });
  const userMessage = createUserMessage("Pay the bill.");

  function post(request, isStream) {
    const headers = { ...protocol.createAuthHeaders(MOCK_API_KEY), "anthropic-version": "2026-10-21" };
    const url = `http://mock.test${PATHS[name](request.model ?? "m", isStream)}`;
    return mock.fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
  }

  return {
    ...{ protocol, provider, quirks, mock, kit, paid, userMessage, post },
    getPath: (isStream) => PATHS[name]("m", isStream).toLowerCase(),
    createRequest: (messages = [userMessage], model = "m") =>
      deepFreeze(protocol.setTools(protocol.createRequest({ model }, model, messages), kit.definitions)),
    read: (body) => readResponse(protocol, body, { quirks }),

    async send(request) {
      const response = await post(request, false);
      assert.deepEqual(mock.rejections, []);
      return deepFreeze(await response.json());
    },

    async fetchEvents(request) {
      const text = await (await post(protocol.enableStreaming(request, quirks), true)).text();
      assert.deepEqual(mock.rejections, []);
      return Array.from(text.matchAll(/^data: (\{.*)$/gm), ([, data]) => deepFreeze(JSON.parse(data)));
    },
  };
}

/** For each protocol, the request fields of each kind of tool choice. */
export const toolChoices = {
  "openai-chat": {
    none: { tool_choice: "none" },
    required: { tool_choice: "required" },
    only: (name) => ({ tool_choice: { type: "function", function: { name } } }),
    allowed: (name) => ({
      tool_choice: {
        type: "allowed_tools",
        allowed_tools: { mode: "auto", tools: [{ type: "function", function: { name } }] },
      },
    }),
  },
  "openai-responses": {
    none: { tool_choice: "none" },
    required: { tool_choice: "required" },
    only: (name) => ({ tool_choice: { type: "function", name } }),
    allowed: (name) => ({
      tool_choice: { type: "allowed_tools", mode: "auto", tools: [{ type: "function", name }] },
    }),
  },
  "anthropic-messages": {
    none: { tool_choice: { type: "none" } },
    required: { tool_choice: { type: "any" } },
    only: (name) => ({ tool_choice: { type: "tool", name } }),
  },
  gemini: {
    none: { toolConfig: { functionCallingConfig: { mode: "NONE" } } },
    required: { toolConfig: { functionCallingConfig: { mode: "ANY" } } },
    only: (name) => ({
      toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: [name] } },
    }),
    allowed: (name) => ({
      toolConfig: { functionCallingConfig: { mode: "VALIDATED", allowedFunctionNames: [name] } },
    }),
  },
};
