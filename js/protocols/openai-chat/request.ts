// Chat Completions: writing requests and histories.

import {
  asArray,
  asJsonObject,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  mapObjects,
  updateFields,
} from "../../util/json-object.ts";
import { readCalls } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { findCreateMethod } from "../client-method.ts";
import { PLACEHOLDER_SIGNATURE } from "../gemini/signature.ts";
import { readText } from "../model-response.ts";
import type { RequestProtocol, ResultReference } from "../request-protocol.ts";
import { joinContent } from "../text-content.ts";
import type { ToolName, WireMessage } from "../types.ts";
import { chatCallCodec, chatTurns, getCallItems, replaceMessageCalls } from "./turn.ts";

const TOKEN_LIMIT_FIELDS = ["max_completion_tokens", "max_tokens"];
const STANDARD_MESSAGE_FIELDS = ["role", "content", "prefix", "tool_calls"];
const STANDARD_CALL_FIELDS = ["id", "type", "function", "custom"];

export const chatRequests: RequestProtocol = {
  ...chatTurns,
  callCodec: chatCallCodec,
  reservedFields: ["model", "messages", "tools", "stream", "n"],

  getClientMethod: (client) => findCreateMethod(client, "chat", "completions"),
  createRequest: (fields, model, messages) => ({ ...fields, model, messages }),
  getMessages: (request) => asArray(request.messages) as WireMessage[],
  setMessages: (request, messages) => ({ ...request, messages }),

  addSystemText(request, text) {
    const [first, ...rest] = asArray(request.messages);
    const messages =
      isJsonObject(first) && isSystemMessage(first)
        ? [{ ...first, content: joinContent(first.content, text) }, ...rest]
        : [{ role: "system", content: text }, ...asArray(request.messages)];
    return { ...request, messages };
  },

  setTools: (request, tools) =>
    updateFields(
      request,
      tools.length > 0
        ? { tools }
        : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined },
    ),

  mapToolChoice: (request, mapName) =>
    updateFields(request, { tool_choice: renameChoice(request.tool_choice, mapName) }),

  relaxToolChoice(request) {
    if (chatTurns.readConstraints(request).toolChoice.mode !== "required") return request;
    const choice = asJsonObject(request.tool_choice);
    const relaxed = { ...choice, allowed_tools: { ...asJsonObject(choice.allowed_tools), mode: "auto" } };
    return { ...request, tool_choice: choice.allowed_tools ? relaxed : "auto" };
  },

  setTokenLimit(request, tokenLimit, quirks) {
    const present = TOKEN_LIMIT_FIELDS.filter((field) => request[field]);
    const fields =
      present.length > 0
        ? present
        : [quirks.usesMaxCompletionTokens ? "max_completion_tokens" : "max_tokens"];
    return { ...request, ...Object.fromEntries(fields.map((field) => [field, tokenLimit])) };
  },

  setOutputMode(request, mode) {
    const jsonMode = mode.type === "json" ? { type: "json_object" } : undefined;
    return updateFields(request, { response_format: mode.type === "schema" ? mode.format : jsonMode });
  },

  enableStreaming(request, quirks) {
    const { stream_options: options } = request;
    // Mistral sends usage without being asked. A relay's caller omits the field by setting it to `undefined`.
    const omitsOptions =
      quirks.rejectsUnknownFields || ("stream_options" in request && options === undefined);
    const usageOptions = updateFields(asJsonObject(options), { include_usage: true });
    return { ...request, stream: true, ...(!omitsOptions && { stream_options: usageOptions }) };
  },

  writeAssistantText: (content) => ({ role: "assistant", content }),

  readMessage(message) {
    const { role, content } = message;
    const text = readText(content);
    if (role === "tool") return [{ role, reference: readReference(message), text, isError: false }];
    if (role === "assistant")
      return [{ role, text, toolCalls: readCalls(chatCallCodec, getCallItems(message)) }];
    return [{ role: isSystemMessage(message) ? "system" : "user", text }];
  },

  mapMessage(message, { mapCall, mapResult }) {
    if (message.role === "tool") {
      const { id, name } = mapResult(readReference(message));
      return updateFields(message, { tool_call_id: id || message.tool_call_id, name: message.name && name });
    }
    const calls = readCalls(chatCallCodec, getCallItems(message));
    return calls.length > 0 ? replaceMessageCalls(message, calls.map(mapCall)) : message;
  },

  adaptMessage(message, { quirks, model, isForeign }) {
    if (message.role !== "assistant") return message;
    const standard = isForeign || quirks.rejectsUnknownFields ? removeExtensions(message) : message;
    const content =
      isForeign && Array.isArray(standard.content) ? readText(standard.content) : standard.content;
    const calls = asArray(standard.tool_calls);
    return updateFields(standard, {
      // OpenAI's client adds it.
      parsed: undefined,
      content: content ?? (quirks.requiresContent ? "" : content),
      reasoning_content: standard.reasoning_content ?? (quirks.requiresReasoningContent ? "" : undefined),
      tool_calls: calls.length === 0 ? undefined : /gemini/i.test(model) ? signFirstCall(standard) : calls,
    });
  },

  // The chat templates of Gemma, Mistral and Qwen require alternating roles and a single system message.
  mergeMessages(first, second) {
    const isMergeable = first.role === second.role && (first.role === "user" || isSystemMessage(first));
    if (!isMergeable || first.name !== second.name) return undefined;
    return { ...first, ...second, content: joinContent(first.content, second.content) };
  },
};

function isSystemMessage({ role }: WireMessage): boolean {
  return role === "system" || role === "developer";
}

function readReference(message: WireMessage): ResultReference {
  return { id: readCallId(message.tool_call_id), name: asString(message.name) };
}

function renameChoice(choice: unknown, mapName: (tool: ToolName) => string): unknown {
  if (!isJsonObject(choice)) return choice;
  const renameTool = (tool: JsonObject) => {
    const called = asJsonObject(tool.function);
    if (typeof called.name !== "string") return tool;
    return { ...tool, function: { ...called, name: mapName({ name: called.name }) } };
  };
  const { allowed_tools: allowed } = choice;
  if (!isJsonObject(allowed)) return renameTool(choice);
  return { ...choice, allowed_tools: { ...allowed, tools: mapObjects(allowed.tools, renameTool) } };
}

function removeExtensions(message: WireMessage): WireMessage {
  const pickFields = (source: JsonObject, keys: string[]) =>
    Object.fromEntries(keys.filter((key) => key in source).map((key) => [key, source[key]]));
  const calls = mapObjects(message.tool_calls, (call) => pickFields(call, STANDARD_CALL_FIELDS));
  return updateFields(pickFields(message, STANDARD_MESSAGE_FIELDS), { tool_calls: calls });
}

/** Gemini's Chat endpoint requires a signature on the first call of a turn. Relays carry it in their own fields. */
function signFirstCall(message: WireMessage): JsonObject[] {
  const calls = asObjects(message.tool_calls);
  const [first = {}] = calls;
  if (first.extra_content || first.provider_specific_fields || message.reasoning_details) return calls;
  return calls.with(0, { ...first, extra_content: { google: { thought_signature: PLACEHOLDER_SIGNATURE } } });
}
