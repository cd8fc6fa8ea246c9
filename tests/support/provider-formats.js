// Response and tool result builders for each provider, written by hand from its official client's types.

import { defineTool, toolkit } from "toolgate";

export const paySchema = {
  type: "object",
  properties: { amount: { type: "integer", minimum: 1 }, note: { type: "string" } },
  required: ["amount"],
};

/** Creates a toolkit with one tool, `pay`. `paid` records the arguments of each execution. */
export function createPayToolkit({ provider = "openai", textCalls, ...toolOptions } = {}) {
  const paid = [];
  const run = (args) => ({ receipt: paid.push(args) });
  const pay = defineTool({ name: "pay", schema: paySchema, run, ...toolOptions });
  return { paid, pay, kit: toolkit([pay], { provider, textCalls }) };
}

export const createCall = (id, input, name = "pay") => ({ id, name, input });
const serializeArguments = (input) => (typeof input === "string" ? input : JSON.stringify(input));

export function createChatCompletion(calls, { text = null, finish = "tool_calls", ...fields } = {}) {
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: serializeArguments(input) },
  }));
  const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls }), ...fields };
  return {
    id: "chatcmpl-1",
    object: "chat.completion",
    choices: [{ index: 0, message, finish_reason: finish }],
  };
}

const chatFormat = {
  createResponse: (calls, options) =>
    createChatCompletion(calls, { text: "", reasoning_content: "hm", ...options }),
  getAssistantMessages: (response) => [response.choices[0].message],
  createToolResults: (results) =>
    results.map(({ id, content }) => ({ role: "tool", tool_call_id: id, content })),
  getCallIds: ([message]) => message.tool_calls.map(({ id }) => id),
  truncationReasons: ["length", "model_length"],
  refusalReasons: ["content_filter", "error", "insufficient_system_resource"],
};

export const providerFormats = {
  openai: chatFormat,
  "openai-compatible": chatFormat,
  mistral: chatFormat,
  deepseek: chatFormat,
  "workers-ai": chatFormat,
  generic: chatFormat,
  "llama-cpp": chatFormat,
  vllm: chatFormat,
  ollama: chatFormat,
  "openai-responses": {
    createResponse: (calls, { text, finish } = {}) => ({
      id: "resp_1",
      object: "response",
      status: finish ? "incomplete" : "completed",
      incomplete_details: finish ? { reason: finish } : null,
      error: null,
      output: [
        { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" },
        ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
        ...calls.map(({ id, name, input }, index) => ({
          type: "function_call",
          id: `fc_${index}`,
          call_id: id,
          name,
          arguments: serializeArguments(input),
        })),
      ],
    }),
    getAssistantMessages: (response) => response.output,
    createToolResults: (results) =>
      results.map(({ id, content }) => ({ type: "function_call_output", call_id: id, output: content })),
    getCallIds: (items) => items.filter(({ type }) => type === "function_call").map((item) => item.call_id),
    truncationReasons: ["max_output_tokens"],
    refusalReasons: ["content_filter"],
  },
  anthropic: {
    createResponse: (calls, { text, finish = "tool_use" } = {}) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      stop_reason: finish,
      content: [
        { type: "thinking", thinking: "hm", signature: "sealed" },
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map((call) => ({ type: "tool_use", ...call })),
      ],
    }),
    getAssistantMessages: ({ content }) => [{ role: "assistant", content }],
    createToolResults: (results) => [
      {
        role: "user",
        content: results.map(({ id, content, isError }) => ({
          type: "tool_result",
          tool_use_id: id,
          content,
          ...(isError && { is_error: true }),
        })),
      },
    ],
    getCallIds: ([message]) => message.content.filter(({ type }) => type === "tool_use").map(({ id }) => id),
    truncationReasons: ["max_tokens", "model_context_window_exceeded", "pause_turn", null],
    refusalReasons: ["refusal", "schema_enforcement_failed"],
  },
  gemini: {
    createResponse(calls, { text, finish = "STOP" } = {}) {
      const parts = [
        { text: "hm", thought: true },
        ...(text ? [{ text }] : []),
        ...calls.map(({ id, name, input }) => ({
          functionCall: { ...(id && { id }), name, args: input },
          thoughtSignature: "sealed",
        })),
      ];
      return { candidates: [{ content: { role: "model", parts }, finishReason: finish }] };
    },
    getAssistantMessages: (response) => [response.candidates[0].content],
    createToolResults: (results) => [
      {
        role: "user",
        parts: results.map(({ id, content, isError, name = "pay" }) => ({
          functionResponse: {
            ...(id && { id }),
            name,
            response: { [isError ? "error" : "output"]: content },
          },
        })),
      },
    ],
    getCallIds: ([content]) =>
      content.parts.filter((part) => part.functionCall).map((part) => part.functionCall.id),
    truncationReasons: ["MAX_TOKENS", "CONTINUATION"],
    refusalReasons: ["SAFETY", "RECITATION", "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "OTHER"],
  },
  bedrock: {
    createResponse(calls, { text, finish = "tool_use" } = {}) {
      const content = [
        { reasoningContent: { redactedContent: new Uint8Array([1, 2, 3]) } },
        ...(text ? [{ text }] : []),
        ...calls.map(({ id, name, input }) => ({ toolUse: { toolUseId: id, name, input } })),
      ];
      return { output: { message: { role: "assistant", content } }, stopReason: finish };
    },
    getAssistantMessages: (response) => [response.output.message],
    createToolResults: (results) => [
      {
        role: "user",
        content: results.map(({ id, content, isError }) => ({
          toolResult: { toolUseId: id, content: [{ text: content }], ...(isError && { status: "error" }) },
        })),
      },
    ],
    getCallIds: ([message]) =>
      message.content.filter((block) => block.toolUse).map((block) => block.toolUse.toolUseId),
    truncationReasons: ["max_tokens", "model_context_window_exceeded"],
    refusalReasons: [
      "content_filtered",
      "guardrail_intervened",
      "malformed_tool_use",
      "malformed_model_output",
    ],
  },
};

/** Freezes `value` recursively, so that a mutation of the caller's data throws. */
export function deepFreeze(value) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

export const getOutcomes = ({ calls }) => calls.map((call) => call.outcome);
