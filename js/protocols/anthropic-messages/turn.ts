// Anthropic's Messages API: reading a message and replying to it.

import {
  asJsonObject,
  asNumber,
  asObjects,
  asString,
  type JsonObject,
  toText,
  updateFields,
} from "../../util/json-object.ts";
import { type CallCodec, readCalls, replaceCalls, toArgumentsObject } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { COMMON_MEDIA_TYPES, toResultContent } from "../content.ts";
import {
  createModelResponse,
  createUsage,
  mergeFinishReason,
  readText,
  sumCounts,
} from "../model-response.ts";
import type { ContentBlock, ToolChoice, ToolResult, TurnProtocol, Usage } from "../types.ts";
import { AnthropicStreamAssembler } from "./stream-assembler.ts";

export const anthropicCallCodec: CallCodec = {
  argumentsType: "object",
  readCall(block, itemIndex) {
    if (block.type !== "tool_use") return undefined;
    const namespace = toText(block.toolset_name) || undefined;
    return { id: readCallId(block.id), name: toText(block.name), namespace, input: block.input, itemIndex };
  },
  writeCall: ({ id, name, input }, block) => ({
    ...block,
    type: "tool_use",
    id,
    name,
    input: toArgumentsObject(input),
  }),
};

export const anthropicTurns: TurnProtocol = {
  responseDescription: "a complete Anthropic message, with `content`",

  parseResponse(body) {
    if (!Array.isArray(body.content)) return undefined;
    const blocks = asObjects(body.content);
    const response = createModelResponse(body.stop_reason, body.usage);
    // It is null until a stream ends, and until then the client fills `input` from unfinished JSON.
    if (body.stop_reason === null) mergeFinishReason(response, "incomplete");
    response.output = response.text = readText(blocks);
    // A call before a `fallback` block is from a model that then declined the turn.
    const fallbackIndex = findFallbackIndex(blocks);
    response.toolCalls = readCalls(anthropicCallCodec, blocks).filter(
      ({ itemIndex = 0 }) => itemIndex > fallbackIndex,
    );
    response.hasOtherCalls = blocks.some((block) => isServerCall(block) || isServerResult(block));
    response.usage = readUsage(asJsonObject(body.usage));
    return response;
  },

  readConstraints: (request) => ({
    toolChoice: readToolChoice(asJsonObject(request.tool_choice)),
    tokenLimit: asNumber(request.max_tokens),
  }),

  writeAssistantTurn(body, calls) {
    const blocks = replaceCalls(anthropicCallCodec, asObjects(body.content), calls);
    const fallbackIndex = findFallbackIndex(blocks);
    const answeredIds = new Set(blocks.map((block) => block.tool_use_id));
    const content = blocks
      .filter((block, index) => {
        if (block.type === "text") return asString(block.text).trim() !== "";
        if (index >= fallbackIndex) return true;
        return isServerCall(block) ? answeredIds.has(block.id) : !isThinking(block);
      })
      // Anthropic's client adds these.
      .map((block) => updateFields(block, { parsed: undefined, parsed_output: undefined }));
    if (content.every((block) => isThinking(block) || block.type === "fallback")) return [];
    return [updateFields({ role: "assistant", content: body.content }, { content })];
  },

  writeToolResults: (results) => [{ role: "user", content: results.map(writeToolResult) }],
  writeUserMessages: (texts) => [{ role: "user", content: texts.map((text) => ({ type: "text", text })) }],
  createStreamAssembler: (maxLength) => new AnthropicStreamAssembler(maxLength),
};

export function isThinking({ type }: JsonObject): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

function isServerCall({ type }: JsonObject): boolean {
  return type === "server_tool_use" || type === "mcp_tool_use";
}

/** A server call beside a client's call runs in the next request, whose response has only its result. */
function isServerResult({ type }: JsonObject): boolean {
  return asString(type).endsWith("_tool_result");
}

function findFallbackIndex(blocks: readonly JsonObject[]): number {
  return blocks.findLastIndex((block) => block.type === "fallback");
}

function readUsage(usage: JsonObject): Usage {
  return createUsage(
    sumCounts(usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens),
    asNumber(usage.output_tokens),
    asNumber(asJsonObject(usage.output_tokens_details).thinking_tokens),
  );
}

function readToolChoice({ type, name }: JsonObject): ToolChoice {
  if (type === "tool") return { mode: "required", allowed: [{ name: asString(name) }] };
  if (type === "none") return { mode: "none" };
  return { mode: type === "any" ? "required" : "auto" };
}

function writeToolResult({ call, content, isError }: ToolResult): JsonObject {
  // An error result may contain only text.
  const reduced = toResultContent(content, isError ? [] : COMMON_MEDIA_TYPES);
  return {
    type: "tool_result",
    tool_use_id: call.id,
    content: typeof reduced === "string" ? reduced : reduced.map(writeBlock),
    ...(call.namespace && { toolset_name: call.namespace }),
    ...(isError && { is_error: true }),
  };
}

function writeBlock(block: ContentBlock): JsonObject {
  if (block.type === "text") return { type: "text", text: block.text };
  const source = { type: "base64", media_type: block.mimeType, data: block.data };
  if (block.mimeType !== "application/pdf") return { type: "image", source };
  return { type: "document", source, ...(block.name && { title: block.name }) };
}
