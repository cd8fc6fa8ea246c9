// Chat Completions responses with one tool call.

import { CHUNK_LENGTH, TOOL_NAME } from "../implementations.ts";
import type { Call } from "./call.ts";

export type ChatResponse = ReturnType<typeof createResponse>;
export type ChatChunk = ReturnType<typeof createChunk>;

const createToolCall = (text: string) => ({
  id: "call_1",
  type: "function",
  function: { name: TOOL_NAME, arguments: text },
});

export function createResponse({ text }: Call) {
  const message = { role: "assistant", content: null, tool_calls: [createToolCall(text)] };
  return {
    id: "chatcmpl-1",
    choices: [{ index: 0, message, finish_reason: "tool_calls" }] as const,
    usage: { prompt_tokens: 500, completion_tokens: 50, total_tokens: 550 },
  };
}

export function createChunks({ text }: Call): ChatChunk[] {
  const chunks = [createChunk([{ index: 0, ...createToolCall("") }])];
  for (let start = 0; start < text.length; start += CHUNK_LENGTH)
    chunks.push(
      createChunk([{ index: 0, function: { arguments: text.slice(start, start + CHUNK_LENGTH) } }]),
    );
  return [...chunks, createChunk([], "tool_calls")];
}

function createChunk(toolCalls: { index: number; function: { arguments: string } }[], finishReason?: string) {
  const choice = { index: 0, delta: { tool_calls: toolCalls }, finish_reason: finishReason ?? null };
  return { id: "chatcmpl-1", choices: [choice] as const };
}
