// OpenAI's Responses API over HTTP.

import {
  asJsonObject,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  mapObjects,
  updateFields,
} from "../../util/json-object.ts";
import { replaceCalls } from "../call-codec.ts";
import {
  checkObjectList,
  checkUnsupported,
  type DeliveredCall,
  type HttpProtocol,
  isFunctionType,
  readDeclaration,
  replaceText,
  type ToolMapper,
} from "../http-protocol.ts";
import { readRefusal } from "../model-response.ts";
import { hasRemoteTools, openAiHttp } from "../openai-http.ts";
import { annotateCallId, resolveCallAnnotations } from "./call-annotations.ts";
import { renameReference, responsesRequests } from "./request.ts";
import { getServerState, restoreEchoedFields } from "./request-state.ts";
import { responsesStreamFormat } from "./stream-writer.ts";
import { isFinalAnswer, readNamespace, responsesCallCodec } from "./turn.ts";

export const responsesHttp: HttpProtocol = {
  ...responsesRequests,
  ...openAiHttp,
  reportsRemoteCalls: true,
  streamFormat: responsesStreamFormat,
  reconcileRequest: resolveCallAnnotations,
  matchesPath: (path) => /(^|\/)responses(\.\w*|\/compact|\/input_tokens)?$/.test(path),

  describeRequest(request) {
    const format = asJsonObject(asJsonObject(request.text).format);
    const updates = asObjects(request.input).filter((item) => item.type === "configuration_update");
    const changesFormat = updates.some((item) => asJsonObject(item.text).format);
    return {
      model: asString(request.model),
      isStream: request.stream === true,
      outputFormat: format.type === "json_schema" ? readDeclaration(format, format.schema) : undefined,
      issues: [
        ...checkObjectList(request, "tools", true),
        ...checkUnsupported(
          request.background,
          "background",
          "delivers the response through another request",
        ),
        ...checkUnsupported(
          request.prompt,
          "prompt",
          "refers to a stored prompt, which may declare tools",
          true,
        ),
        ...checkUnsupported(
          changesFormat,
          "input",
          "has a `configuration_update` that changes `text.format`",
          true,
        ),
      ],
      serverState: getServerState(request),
      hasRemoteTools: hasRemoteTools(request),
    };
  },

  mapTools: (request, mapper) =>
    updateFields(request, {
      tools: mapToolList(request.tools, mapper),
      input: mapObjects(request.input, (item) => mapItemTools(item, mapper)),
    }),

  replaceOutputFormat(request, format) {
    const text = asJsonObject(request.text);
    return {
      ...request,
      text: { ...text, format: { ...asJsonObject(text.format), ...asJsonObject(format) } },
    };
  },

  findUnreadCalls: () => undefined,

  rewriteResponse(body, { request, toolCalls, text, rawUsage = body.usage }) {
    const items = asObjects(body.output);
    const calls = getServerState(request) === "none" ? toolCalls : toolCalls?.map(annotateStoredCall);
    const withCalls = calls ? replaceCalls(responsesCallCodec, items, calls) : items;
    const isText = (item: JsonObject) =>
      (calls?.length ? item.type === "message" : isFinalAnswer(item)) && readRefusal(item.content) === "";
    return updateFields(restoreEchoedFields(body, request), {
      output: replaceText(withCalls, text, isText, writeMessage),
      output_text: body.output_text === undefined ? undefined : (text ?? body.output_text),
      usage: rawUsage,
    });
  },
};

function annotateStoredCall(call: DeliveredCall): DeliveredCall {
  const { id, name, itemIndex, duplicateIds = [] } = call;
  if (itemIndex === undefined) return { ...call, id: annotateCallId(id, "textCallName", [name]) };
  return { ...call, id: annotateCallId(id, "duplicateId", duplicateIds) };
}

function writeMessage(text: string, item: JsonObject | undefined): JsonObject {
  const message = item ?? { type: "message", id: "msg_toolgate", role: "assistant", status: "completed" };
  return { ...message, content: [{ type: "output_text", text, annotations: [] }] };
}

function mapItemTools(item: JsonObject, mapper: ToolMapper): JsonObject {
  if (item.type === "additional_tools" || item.type === "tool_search_output") {
    return updateFields(item, { tools: mapToolList(item.tools, mapper) });
  }
  if (item.type !== "configuration_update" || !isJsonObject(item.tools)) return item;
  const rename = (reference: JsonObject) => renameReference(reference, mapper.mapName);
  const mapEntry = (entry: JsonObject) =>
    updateFields(entry, {
      definition: isJsonObject(entry.definition) ? mapTool(entry.definition, mapper) : entry.definition,
      reference: isJsonObject(entry.reference) ? rename(entry.reference) : entry.reference,
    });
  const { replace, add, remove } = item.tools;
  const changes = {
    replace: mapObjects(replace, mapEntry),
    add: mapObjects(add, mapEntry),
    remove: mapObjects(remove, rename),
  };
  return updateFields(item, { tools: updateFields(item.tools, changes) });
}

function mapToolList(tools: unknown, mapper: ToolMapper, namespace?: string): unknown {
  return mapObjects(tools, (tool) => mapTool(tool, mapper, namespace));
}

function mapTool(tool: JsonObject, mapper: ToolMapper, namespace?: string): JsonObject {
  if (tool.type === "namespace")
    return updateFields(tool, { tools: mapToolList(tool.tools, mapper, readNamespace(tool.name)) });
  if (!isFunctionType(tool.type)) {
    if (typeof tool.name === "string") mapper.mapTool({ name: tool.name, namespace, isFunction: false });
    return tool;
  }
  const mapped = mapper.mapTool({ ...readDeclaration(tool, tool.parameters), namespace, isFunction: true });
  if (!mapped) return tool;
  const { name, description, schema: parameters, strict } = mapped;
  return updateFields(tool, { type: "function", name, description, parameters, strict });
}
