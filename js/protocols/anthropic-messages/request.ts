// Anthropic's Messages API: writing requests and histories.

import {
  asArray,
  asJsonObject,
  asObjects,
  asString,
  type JsonObject,
  updateFields,
} from "../../util/json-object.ts";
import { mapCalls, readCalls } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { findCreateMethod } from "../client-method.ts";
import { readText } from "../model-response.ts";
import type { HistoryEntry, RequestProtocol, ResultReference } from "../request-protocol.ts";
import { joinContent, toBlocks } from "../text-content.ts";
import type { WireMessage } from "../types.ts";
import { anthropicCallCodec, anthropicTurns, isThinking } from "./turn.ts";

/** `max_tokens` is required. Doubled twice, this is still below what the client refuses to send unstreamed. */
const DEFAULT_TOKEN_LIMIT = 4096;

export const anthropicRequests: RequestProtocol = {
  ...anthropicTurns,
  callCodec: anthropicCallCodec,
  reservedFields: ["model", "messages", "tools", "stream", "thread"],

  getClientMethod: (client) => findCreateMethod(client, "messages"),

  createRequest(fields, model, messages) {
    // A conversation cannot begin with a system message.
    const startIndex = Math.max(
      0,
      messages.findIndex((message) => message.role !== "system"),
    );
    const system = messages
      .slice(0, startIndex)
      .reduce((joined, { content }) => joinContent(joined, content), fields.system);
    const max_tokens = fields.max_tokens ?? DEFAULT_TOKEN_LIMIT;
    return updateFields(fields, { model, max_tokens, system, messages: messages.slice(startIndex) });
  },

  getMessages: (request) => asArray(request.messages) as WireMessage[],
  setMessages: (request, messages) => ({ ...request, messages }),
  addSystemText: (request, text) => ({ ...request, system: joinContent(request.system, text) }),
  setTools: (request, tools) =>
    updateFields(request, tools.length > 0 ? { tools } : { tools: undefined, tool_choice: undefined }),

  mapToolChoice(request, mapName) {
    const choice = asJsonObject(request.tool_choice);
    if (choice.type !== "tool") return request;
    return { ...request, tool_choice: { ...choice, name: mapName({ name: asString(choice.name) }) } };
  },

  relaxToolChoice(request) {
    const { type, name: _name, ...options } = asJsonObject(request.tool_choice);
    return type === "tool" || type === "any"
      ? { ...request, tool_choice: { ...options, type: "auto" } }
      : request;
  },

  setTokenLimit: (request, tokenLimit) => ({ ...request, max_tokens: tokenLimit }),

  setOutputMode(request, mode) {
    if (mode.type !== "schema" && !request.output_config) return request;
    const format = mode.type === "schema" ? mode.format : undefined;
    return { ...request, output_config: updateFields(asJsonObject(request.output_config), { format }) };
  },

  enableStreaming: (request) => ({ ...request, stream: true }),
  writeAssistantText: (content) => ({ role: "assistant", content }),

  readMessage({ role, content }) {
    const blocks = asObjects(toBlocks(content));
    if (role === "assistant")
      return [{ role, text: readText(blocks), toolCalls: readCalls(anthropicCallCodec, blocks) }];
    return blocks.map((block): HistoryEntry => {
      if (!isToolResult(block)) return { role: role === "system" ? role : "user", text: readText([block]) };
      const isError = block.is_error === true;
      return { role: "tool", reference: readReference(block), text: readText(block.content), isError };
    });
  },

  mapMessage(message, { mapCall, mapResult }) {
    if (!Array.isArray(message.content)) return message;
    const content = mapCalls(anthropicCallCodec, message.content, mapCall).map((block) =>
      isToolResult(block) ? updateFields(block, { tool_use_id: mapResult(readReference(block)).id }) : block,
    );
    return updateFields(message, { content });
  },

  adaptMessage(message, { isForeign }) {
    if (!isForeign || !Array.isArray(message.content)) return message;
    const content = asObjects(message.content).filter(
      (block) => !isThinking(block) && block.type !== "fallback",
    );
    return content.length > 0 ? updateFields(message, { content }) : undefined;
  },

  mergeMessages(first, second) {
    if (first.role !== "user" || second.role !== "user") return undefined;
    const content = joinContent(first.content, second.content);
    if (!Array.isArray(content)) return { ...first, content };
    // The results must precede any other block.
    return {
      ...first,
      content: [...content.filter(isToolResult), ...content.filter((block) => !isToolResult(block))],
    };
  },
};

function isToolResult(block: unknown): boolean {
  return asJsonObject(block).type === "tool_result";
}

function readReference(block: JsonObject): ResultReference {
  return { id: readCallId(block.tool_use_id), name: "" };
}
