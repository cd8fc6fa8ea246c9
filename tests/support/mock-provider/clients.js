// The official client of each protocol, behind one interface.

import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { MOCK_API_KEY } from "./index.js";

const createOpenAi = (origin, apiKey) => new OpenAI({ baseURL: `${origin}/v1`, apiKey, maxRetries: 0 });

/**
 * For each protocol: its default `provider`, and `connect(origin, apiKey)`, which returns the `client` with
 * `send(parameters)` and `stream(parameters)`, which yields raw events. `createParameters` builds the parameters
 * from `{ model, messages, tools, tokenLimit }`.
 */
export const officialClients = {
  "openai-chat": {
    provider: "openai-compatible",
    createUserMessage: (content) => ({ role: "user", content }),
    createParameters: ({ model = "m", messages, tools, tokenLimit }) => ({
      model,
      messages,
      tools,
      max_tokens: tokenLimit,
    }),
    connect(origin, apiKey = MOCK_API_KEY) {
      const client = createOpenAi(origin, apiKey);
      const send = (parameters) => client.chat.completions.create(parameters);
      return {
        client,
        send,
        stream: (parameters) =>
          send({ ...parameters, stream: true, stream_options: { include_usage: true } }),
      };
    },
  },
  "openai-responses": {
    provider: "openai-responses",
    createUserMessage: (content) => ({ role: "user", content }),
    createParameters: ({ model = "m", messages, tools, tokenLimit }) => ({
      model,
      input: messages,
      tools,
      max_output_tokens: tokenLimit,
    }),
    connect(origin, apiKey = MOCK_API_KEY) {
      const client = createOpenAi(origin, apiKey);
      const send = (parameters) => client.responses.create(parameters);
      return { client, send, stream: (parameters) => send({ ...parameters, stream: true }) };
    },
  },
  "anthropic-messages": {
    provider: "anthropic",
    createUserMessage: (content) => ({ role: "user", content }),
    createParameters: ({ model = "m", messages, tools, tokenLimit = 1024 }) => ({
      model,
      messages,
      tools,
      max_tokens: tokenLimit,
    }),
    connect(origin, apiKey = MOCK_API_KEY) {
      const client = new Anthropic({ baseURL: origin, apiKey, maxRetries: 0 });
      const send = (parameters) => client.messages.create(parameters);
      return { client, send, stream: (parameters) => send({ ...parameters, stream: true }) };
    },
  },
  gemini: {
    provider: "gemini",
    createUserMessage: (text) => ({ role: "user", parts: [{ text }] }),
    createParameters: ({ model = "m", messages, tools, tokenLimit }) => ({
      model,
      contents: messages,
      config: { tools, maxOutputTokens: tokenLimit },
    }),
    connect(origin, apiKey = MOCK_API_KEY) {
      const client = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: origin } });
      return {
        client,
        send: (parameters) => client.models.generateContent(parameters),
        stream: (parameters) => client.models.generateContentStream(parameters),
      };
    },
  },
};
