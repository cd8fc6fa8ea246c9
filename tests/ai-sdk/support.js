// Drives the real AI SDK through the middleware, against a mock Chat Completions server.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { stepCountIs, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { toolgateMiddleware } from "toolgate/ai-sdk";
import { createMockChat, getToolResults } from "../support/chat-fetch.js";
import { refundSchema } from "../support/refund-tool.js";

globalThis.AI_SDK_LOG_WARNINGS = false;

/** Runs the SDK's loop over `turns` with one tool. `executedInputs` records the input of each execution. */
export async function runConversation(api, turns, setup = {}) {
  const {
    name = "refund",
    inputSchema = refundSchema,
    options,
    skipMiddleware,
    toolOptions,
    ...settings
  } = setup;
  const { fetch, requests } = createMockChat(...turns);
  const baseModel = createOpenAICompatible({ name: "scripted", baseURL: "http://chat.test", fetch })("model");
  const executedInputs = [];
  const execute = (input) => `refund ${executedInputs.push(input)}`;
  const result = await api({
    model: skipMiddleware
      ? baseModel
      : wrapLanguageModel({ model: baseModel, middleware: toolgateMiddleware(options) }),
    tools: { [name]: tool({ inputSchema, execute, ...toolOptions }) },
    ...(!settings.messages && { prompt: "Refund my order." }),
    stopWhen: stepCountIs(5),
    onError() {},
    ...settings,
  });
  const steps = await result.steps;
  return { result, steps, executedInputs, requests, toolResults: getToolResults(requests.at(-1)) };
}

export function createCallPart(toolName, input, toolCallId = toolName) {
  return { type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) };
}

/** Returns a wrapped `model` that responds with `content`, and the parameters of its `requests`. */
export function createMockModel(content, { provider, options, ...resultFields } = {}) {
  const completion = {
    finishReason: { unified: content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    ...resultFields,
  };
  const streamParts = content.flatMap((part, index) => {
    if (part.type !== "text") return part;
    const id = String(index);
    return [
      { type: "text-start", id, providerMetadata: part.providerMetadata },
      ...Array.from(part.text, (delta) => ({ type: "text-delta", id, delta })),
      { type: "text-end", id },
    ];
  });
  const requests = [];
  const model = new MockLanguageModelV4({
    provider,
    async doGenerate(params) {
      requests.push(params);
      return { content, warnings: [], ...completion };
    },
    async doStream(params) {
      requests.push(params);
      const start = { type: "stream-start", warnings: [] };
      return { stream: ReadableStream.from([start, ...streamParts, { type: "finish", ...completion }]) };
    },
  });
  return { model: wrapLanguageModel({ model, middleware: toolgateMiddleware(options) }), requests };
}
