// Holds a conversation with each official client, through the helpers that its users call. It runs in workerd too.

import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import { MOCK_API_KEY } from "../support/mock-provider/index.js";

/** Has a map that strict mode cannot express, and a default value. */
export const refundSchema = {
  type: "object",
  properties: {
    order: { type: "string" },
    amount: { type: "number", maximum: 500 },
    currency: { type: "string", default: "EUR" },
    tags: { type: "object", additionalProperties: { type: "string" } },
  },
  required: ["order", "amount"],
};

/** Only Gemini accepts the first name as it is. */
const TOOLS = [
  { name: "shop.refund", schema: refundSchema },
  { name: "close", schema: { type: "object", properties: { order: { type: "string" } } } },
];
const PROMPT = "Refund A1.";

/** Returns a scripted call of `shop.refund`, under the name that the server of `kind` knows. */
export const createRefundCall = (kind, amount) => ({
  name: kind === "gemini" ? "shop.refund" : "shop_refund",
  arguments: { order: "A1", amount },
});

const createOpenAi = ({ origin, apiKey, fetch }) =>
  new OpenAI({ baseURL: `${origin}/v1`, apiKey, fetch, maxRetries: 0 });

function createChatSender(options) {
  const { isStream, toolChoice, tokenLimit, outputSchema, onText, fields } = options;
  const { completions } = createOpenAi(options).chat;
  const messages = [{ role: "user", content: PROMPT }];
  return async (answeredCalls) => {
    messages.push(...answeredCalls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "ok" })));
    const request = {
      model: "m",
      messages,
      tools: TOOLS.map(({ name, schema }) => ({ type: "function", function: { name, parameters: schema } })),
      tool_choice: toolChoice?.name ? { type: "function", function: toolChoice } : toolChoice,
      max_tokens: tokenLimit,
      response_format: outputSchema && {
        type: "json_schema",
        json_schema: { name: "r", schema: outputSchema },
      },
      ...fields,
    };
    const response = await (isStream
      ? completions
          .stream({ ...request, stream_options: { include_usage: true } })
          .on("content", onText)
          .finalChatCompletion()
      : completions.create(request));
    const { parsed: _parsed, ...message } = response.choices[0].message;
    messages.push(message);
    const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: text } }) => ({
      id,
      name,
      input: JSON.parse(text),
    }));
    const { prompt_tokens, completion_tokens } = response.usage;
    return { response, text: message.content ?? "", calls, usage: [prompt_tokens, completion_tokens] };
  };
}

function createResponsesSender(options, isChained) {
  const { isStream, toolChoice, tokenLimit, outputSchema, onText, fields } = options;
  const { responses } = createOpenAi(options);
  let input = [{ role: "user", content: PROMPT }];
  let previous_response_id;
  return async (answeredCalls) => {
    input.push(
      ...answeredCalls.map(({ id }) => ({ type: "function_call_output", call_id: id, output: "ok" })),
    );
    const request = {
      model: "m",
      input,
      previous_response_id,
      store: isChained,
      tools: TOOLS.map(({ name, schema }) => ({ type: "function", name, parameters: schema })),
      tool_choice: toolChoice?.name ? { type: "function", ...toolChoice } : toolChoice,
      max_output_tokens: tokenLimit,
      text: outputSchema && { format: { type: "json_schema", name: "r", schema: outputSchema } },
      ...fields,
    };
    const response = await (isStream
      ? responses
          .stream(request)
          .on("response.output_text.delta", ({ delta }) => onText(delta))
          .finalResponse()
      : responses.create(request));
    if (isChained) [input, previous_response_id] = [[], response.id];
    else input.push(...toResponseInputItems(response.output));
    const calls = response.output
      .filter(({ type }) => type === "function_call")
      .map(({ call_id, name, arguments: text }) => ({ id: call_id, name, input: JSON.parse(text) }));
    const { input_tokens, output_tokens } = response.usage;
    return { response, text: response.output_text, calls, usage: [input_tokens, output_tokens] };
  };
}

function createAnthropicSender(options) {
  const {
    origin,
    apiKey,
    fetch,
    isStream,
    toolChoice,
    tokenLimit = 1024,
    outputSchema,
    onText,
    fields,
  } = options;
  const client = new Anthropic({ baseURL: origin, apiKey, fetch, maxRetries: 0 });
  const messages = [{ role: "user", content: PROMPT }];
  const choiceType = toolChoice === "required" ? "any" : toolChoice;
  return async (answeredCalls) => {
    const results = answeredCalls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: "ok" }));
    if (results.length > 0) messages.push({ role: "user", content: results });
    const request = {
      model: "m",
      messages,
      tools: TOOLS.map(({ name, schema }) => ({ name, input_schema: schema })),
      tool_choice: toolChoice && (toolChoice.name ? { type: "tool", ...toolChoice } : { type: choiceType }),
      max_tokens: tokenLimit,
      output_config: outputSchema && { format: { type: "json_schema", schema: outputSchema } },
      ...fields,
    };
    const response = await (isStream
      ? client.messages.stream(request).on("text", onText).finalMessage()
      : client.messages.create(request));
    const { content, usage } = response;
    messages.push({ role: "assistant", content });
    const calls = content.filter(({ type }) => type === "tool_use");
    const text = content.map((block) => block.text ?? "").join("");
    return { response, text, calls, usage: [usage.input_tokens, usage.output_tokens] };
  };
}

function createGeminiSender({
  origin,
  apiKey,
  fetch,
  isStream,
  toolChoice,
  tokenLimit,
  outputSchema,
  onText,
  fields,
}) {
  const client = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: origin, fetch } });
  const functionDeclarations = TOOLS.map(({ name, schema }) => ({ name, parametersJsonSchema: schema }));
  const allowedFunctionNames = toolChoice?.name && [toolChoice.name];
  const config = {
    tools: [{ functionDeclarations }],
    toolConfig: toolChoice && {
      functionCallingConfig: { mode: toolChoice === "none" ? "NONE" : "ANY", allowedFunctionNames },
    },
    maxOutputTokens: tokenLimit,
    ...(outputSchema && { responseMimeType: "application/json", responseJsonSchema: outputSchema }),
    ...fields,
  };
  const chat = client.chats.create({ model: "m", config });
  const getParts = (chunk) => chunk.candidates[0].content.parts;
  const getText = (parts) => parts.map((part) => (part.thought ? "" : (part.text ?? ""))).join("");
  return async (answeredCalls) => {
    const results = answeredCalls.map(({ id, name }) => ({
      functionResponse: { id, name, response: { output: "ok" } },
    }));
    const parameters = { message: results.length > 0 ? results : PROMPT };
    const chunks = [];
    for await (const chunk of isStream
      ? await chat.sendMessageStream(parameters)
      : [chat.sendMessage(parameters)]) {
      chunks.push(chunk);
      if (isStream) onText(getText(getParts(chunk)));
    }
    const parts = chunks.flatMap(getParts);
    const calls = parts
      .flatMap((part) => part.functionCall ?? [])
      .map(({ id, name, args }) => ({ id, name, input: args }));
    const response = chunks.at(-1);
    const { promptTokenCount, candidatesTokenCount } = response.usageMetadata;
    return { response, text: getText(parts), calls, usage: [promptTokenCount, candidatesTokenCount] };
  };
}

const SENDER_FACTORIES = {
  chat: createChatSender,
  "responses with previous_response_id": (options) => createResponsesSender(options, true),
  "responses without store": (options) => createResponsesSender(options, false),
  anthropic: createAnthropicSender,
  gemini: createGeminiSender,
};

export const CONVERSATION_KINDS = Object.keys(SENDER_FACTORIES);

/**
 * `takeTurn()` answers the calls of the previous turn, and returns `{ text, calls, usage, response }`. A call is
 * `[name, arguments]`, and `usage` is `[input, output]`. `streamedText` is the last turn's text deltas, joined.
 *
 * `options`: `origin`, `fetch`, `apiKey`, `toolChoice` ("none", "required" or `{ name }`), `tokenLimit`,
 * `outputSchema`, `onText`, and further request `fields`.
 */
export function createConversation({ kind, isStream }, { apiKey = MOCK_API_KEY, onText, ...options }) {
  let unansweredCalls = [];
  const conversation = { streamedText: "", takeTurn };
  const recordText = (text) => {
    conversation.streamedText += text;
    onText?.(text);
  };
  const send = SENDER_FACTORIES[kind]({ ...options, apiKey, isStream, onText: recordText });

  async function takeTurn() {
    conversation.streamedText = "";
    const turn = await send(unansweredCalls);
    unansweredCalls = turn.calls;
    return { ...turn, calls: turn.calls.map(({ name, input }) => [name, input]) };
  }
  return conversation;
}

/** An invalid call and its retry, a repairable call, an invalid call without text and its retry, then an answer. */
export const createRefundScript = (kind) => [
  {
    thinking: "Refund it all.",
    text: "On it.",
    calls: [createRefundCall(kind, 1), createRefundCall(kind, 9000)],
  },
  { thinking: "Too much.", text: "On it.", calls: [createRefundCall(kind, 25)] },
  { thinking: "And shipping.", calls: [createRefundCall(kind, "5")] },
  { thinking: "And tax.", calls: [createRefundCall(kind, 9001)] },
  { thinking: "Too much.", calls: [createRefundCall(kind, 2)] },
  { thinking: "Finished.", text: "Done." },
];

export const EXPECTED_REFUND_TURNS = [
  { text: "On it.", calls: [["shop.refund", { order: "A1", amount: 25 }]], usage: [20, 10] },
  { text: "", calls: [["shop.refund", { order: "A1", amount: 5 }]], usage: [10, 5] },
  { text: "", calls: [["shop.refund", { order: "A1", amount: 2 }]], usage: [20, 10] },
  { text: "Done.", calls: [], usage: [10, 5] },
];

/** Takes turns until one has no calls. */
export async function runConversation(conversation) {
  const turns = [];
  while (turns.at(-1)?.calls.length !== 0) {
    const { text, calls, usage } = await conversation.takeTurn();
    turns.push({ text, calls, usage });
  }
  return turns;
}
