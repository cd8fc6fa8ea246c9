// OpenAI's Responses API: writing requests and histories.

import {
  asArray,
  asJsonObject,
  asString,
  isJsonObject,
  type JsonObject,
  mapObjects,
  updateFields,
} from "../../util/json-object.ts";
import { mapCalls, readCalls } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { findCreateMethod } from "../client-method.ts";
import { readText } from "../model-response.ts";
import type { RequestProtocol, ResultReference } from "../request-protocol.ts";
import { joinContent } from "../text-content.ts";
import type { ToolName, WireMessage } from "../types.ts";
import { readNamespace, responsesCallCodec, responsesTurns, toInputItem } from "./turn.ts";

export const responsesRequests: RequestProtocol = {
  ...responsesTurns,
  callCodec: responsesCallCodec,
  reservedFields: ["model", "input", "tools", "stream", "background", "conversation"],

  getClientMethod: (client) => findCreateMethod(client, "responses"),
  createRequest: (fields, model, input) => ({ ...fields, model, input }),
  getMessages: ({ input }) =>
    typeof input === "string" ? [{ role: "user", content: input }] : (asArray(input) as WireMessage[]),
  setMessages: (request, input) => ({ ...request, input }),
  addSystemText: (request, text) => ({ ...request, instructions: joinContent(request.instructions, text) }),

  setTools: (request, tools) =>
    updateFields(
      request,
      tools.length > 0
        ? { tools }
        : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined },
    ),

  mapToolChoice(request, mapName) {
    const choice = request.tool_choice;
    if (!isJsonObject(choice)) return request;
    const tools = mapObjects(choice.tools, (tool) => renameReference(tool, mapName));
    return { ...request, tool_choice: updateFields(renameReference(choice, mapName), { tools }) };
  },

  relaxToolChoice(request) {
    if (responsesTurns.readConstraints(request).toolChoice.mode !== "required") return request;
    const choice = asJsonObject(request.tool_choice);
    return {
      ...request,
      tool_choice: choice.type === "allowed_tools" ? { ...choice, mode: "auto" } : "auto",
    };
  },

  setTokenLimit: (request, tokenLimit) => ({ ...request, max_output_tokens: tokenLimit }),

  setOutputMode(request, mode) {
    if (mode.type === "text" && !request.text) return request;
    const jsonMode = mode.type === "json" ? { type: "json_object" } : undefined;
    const format = mode.type === "schema" ? mode.format : jsonMode;
    return { ...request, text: updateFields(asJsonObject(request.text), { format }) };
  },

  enableStreaming: (request) => ({ ...request, stream: true }),
  writeAssistantText,

  readMessage(item) {
    const { type, role } = item;
    if (type === "function_call_output") {
      return [{ role: "tool", reference: readReference(item), text: readText(item.output), isError: false }];
    }
    const text = readText(item.content);
    if (type === "function_call" || role === "assistant") {
      return [{ role: "assistant", text, toolCalls: readCalls(responsesCallCodec, [item]) }];
    }
    return role ? [{ role: role === "user" ? role : "system", text }] : [];
  },

  mapMessage(item, { mapCall, mapResult }) {
    if (item.type !== "function_call_output") return mapCalls(responsesCallCodec, [item], mapCall)[0] ?? item;
    const { id, name } = mapResult(readReference(item));
    return updateFields(item, { call_id: id || item.call_id, name: item.name && name });
  },

  adaptMessage(original, { isForeign }) {
    const item = toInputItem(original);
    if (!isForeign) return item;
    if (item.type === "reasoning") return undefined;
    // An item's id ties it to the stored reasoning that preceded it.
    if (item.type === "function_call") return updateFields(item, { id: undefined });
    if (item.role !== "assistant") return item;
    return updateFields(writeAssistantText(readText(item.content)), { phase: item.phase });
  },

  mergeMessages(first, second) {
    const isMergeable = first.role === second.role && first.role !== "assistant" && !first.id && !second.id;
    if (!isMergeable || typeof first.content !== "string" || typeof second.content !== "string")
      return undefined;
    return { ...first, content: joinContent(first.content, second.content) };
  },
};

/** OpenAI treats `type` as optional, but llama.cpp rejects an assistant message without it. */
function writeAssistantText(content: string): WireMessage {
  return { type: "message", role: "assistant", content };
}

/** Renames a reference to a function. A reference to any other tool is unchanged. */
export function renameReference(reference: JsonObject, mapName: (tool: ToolName) => string): JsonObject {
  const { type, name, namespace } = reference;
  if (type !== "function" || typeof name !== "string") return reference;
  return updateFields(reference, { name: mapName({ name, namespace: readNamespace(namespace) }) });
}

function readReference(item: WireMessage): ResultReference {
  return { id: readCallId(item.call_id), name: asString(item.name) };
}
