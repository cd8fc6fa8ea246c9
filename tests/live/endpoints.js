// The real endpoints that the environment names, each with its official client.

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

/** The milliseconds for one request, which allows for a model that runs on a CPU. */
const REQUEST_TIMEOUT = 300_000;

const PROTOCOLS = [
  {
    name: "Chat Completions",
    prefix: "LIVE_CHAT",
    Client: OpenAI,
    toolkitProvider: "openai-compatible",
    createFields: (tokenLimit) => ({ max_completion_tokens: tokenLimit }),
    requiredChoice: "required",
    sendRequest: (client, request) => client.chat.completions.create(request),
    createFormatField: (schema) => ({
      response_format: { type: "json_schema", json_schema: { name: "output", schema } },
    }),
    readText: (response) => response.choices[0].message.content,
  },
  {
    name: "Responses",
    prefix: "LIVE_RESPONSES",
    Client: OpenAI,
    provider: "openai-responses",
    messagesField: "input",
    createFields: (tokenLimit) => ({ max_output_tokens: tokenLimit }),
    requiredChoice: "required",
    sendRequest: (client, request) => client.responses.create(request),
    createFormatField: (schema) => ({ text: { format: { type: "json_schema", name: "output", schema } } }),
    readText: (response) => response.output_text,
  },
  {
    name: "Messages",
    prefix: "LIVE_MESSAGES",
    Client: Anthropic,
    provider: "anthropic",
    createFields: (tokenLimit) => ({ max_tokens: tokenLimit }),
    requiredChoice: { type: "any" },
    sendRequest: (client, request) => client.messages.create(request),
    createFormatField: (schema) => ({ output_config: { format: { type: "json_schema", schema } } }),
    readText: (response) => response.content.map((block) => block.text ?? "").join(""),
  },
];

/** `skip` is the reason if the environment does not name the endpoint. */
export const endpoints = PROTOCOLS.map((protocol) => {
  const { prefix, Client, provider, messagesField = "messages" } = protocol;
  const [baseURL, model, apiKey] = ["URL", "MODEL", "KEY"].map((name) => process.env[`${prefix}_${name}`]);
  if (baseURL && !model) throw new Error(`${prefix}_MODEL is required when ${prefix}_URL is set`);
  // The explicit values keep a client from sending the credentials in its own environment variables.
  const clientOptions = { baseURL, apiKey: apiKey || "none", authToken: null, timeout: REQUEST_TIMEOUT };
  return {
    toolkitProvider: provider,
    ...protocol,
    baseURL,
    model,
    skip: !baseURL && `${prefix}_URL is not set`,
    createClient: (options) => new Client({ ...clientOptions, maxRetries: 0, ...options }),
    createRequest: (messages, tokenLimit, fields) => ({
      model,
      [messagesField]: messages,
      ...protocol.createFields(tokenLimit),
      ...fields,
    }),
  };
});
