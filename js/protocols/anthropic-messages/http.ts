// Anthropic's Messages API over HTTP.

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
import { replaceCalls } from "../call-codec.ts";
import {
  checkObjectList,
  type ErrorDescription,
  type HttpProtocol,
  hasAddedCalls,
  isFunctionType,
  readDeclaration,
  replaceText,
  type ToolMapper,
} from "../http-protocol.ts";
import { anthropicRequests } from "./request.ts";
import { anthropicStreamFormat } from "./stream-writer.ts";
import { anthropicCallCodec, isThinking } from "./turn.ts";

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  413: "request_too_large",
};

const NESTING_FIELDS = ["content", "tool", "tool_changes", "tool_references"];

export const anthropicHttp: HttpProtocol = {
  ...anthropicRequests,
  credentialQueryParameters: [],
  versionHeaders: ["anthropic-version", "anthropic-beta"],
  clientHeaders: ["anthropic-version"],
  hasVersionInBaseUrl: false,
  reportsRemoteCalls: true,
  streamFormat: anthropicStreamFormat,

  // OpenAI's threads and stored completions have a `messages` endpoint too.
  matchesPath: (path) => /(^|\/)(?<!(threads|completions)\/[^/]+\/)messages(\.\w*)?$/.test(path),
  // The API documents the first header and its client sends the second. Compatible servers may read only one.
  createAuthHeaders: (apiKey) => ({ "x-api-key": apiKey, authorization: `Bearer ${apiKey}` }),
  normalizeRequest: (body) => body,

  describeRequest(request) {
    const format = asJsonObject(asJsonObject(request.output_config).format ?? request.output_format);
    return {
      model: asString(request.model),
      isStream: request.stream === true,
      outputFormat: format.type === "json_schema" ? readDeclaration(format, format.schema) : undefined,
      issues: [...checkObjectList(request, "tools", true), ...checkObjectList(request, "messages", false)],
      serverState: request.thread || request.container ? "appended" : "none",
      hasRemoteTools: asArray(request.mcp_servers).length > 0,
    };
  },

  mapTools(request, mapper) {
    const tools = mapObjects(request.tools, (tool) => mapTool(tool, mapper));
    return updateFields(request, {
      tools,
      messages: mapObjects(request.messages, (message) => mapNestedTools(message, mapper)),
    });
  },

  replaceOutputFormat(request, format) {
    if (!asJsonObject(request.output_config).format) return { ...request, output_format: format };
    return anthropicRequests.setOutputMode(request, { type: "schema", format });
  },

  findUnreadCalls: () => undefined,

  rewriteResponse(body, changes) {
    const { toolCalls, text, rawUsage = body.usage } = changes;
    const blocks = asObjects(body.content);
    const withCalls = toolCalls ? replaceCalls(anthropicCallCodec, blocks, toolCalls) : blocks;
    return updateFields(body, {
      content: replaceText(
        withCalls,
        text,
        (block) => block.type === "text",
        (text) => ({ type: "text", text }),
      ),
      stop_reason: hasAddedCalls(changes) ? "tool_use" : body.stop_reason,
      usage: rawUsage,
    });
  },

  replaceSignedReasoning(body, source) {
    const sourceBlocks = asObjects(source.content);
    const thinkingCount = sourceBlocks.findIndex((block) => !isThinking(block));
    const thinking = thinkingCount < 0 ? sourceBlocks : sourceBlocks.slice(0, thinkingCount);
    return {
      ...body,
      content: [...thinking, ...asObjects(body.content).filter((block) => !isThinking(block))],
    };
  },

  writeError,
};

function writeError({ status, code, message, param, details }: ErrorDescription): JsonObject {
  const type = ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
  return { type: "error", error: { type, message, code, param, ...details }, request_id: null };
}

function mapTool(tool: JsonObject, mapper: ToolMapper): JsonObject {
  if (!isFunctionType(tool.type, "custom") && tool.input_schema === undefined) {
    const toolset = /^(\w+)_toolset/.exec(asString(tool.type))?.[1];
    if (toolset) mapper.mapTool({ name: "*", namespace: toolset, isFunction: false });
    else if (typeof tool.name === "string") mapper.mapTool({ name: tool.name, isFunction: false });
    return tool;
  }
  const declaration = readDeclaration(tool, tool.input_schema);
  const mapped = mapper.mapTool({ ...declaration, isFunction: true });
  if (!mapped) return tool;
  const { name, description, schema: input_schema, strict } = mapped;
  const input_examples = mapObjects(tool.input_examples, (input) =>
    asJsonObject(mapper.mapArguments(declaration, input)),
  );
  return updateFields(tool, { name, description, input_schema, strict, input_examples });
}

/** Maps the inline definitions and the references in a message or a block. Arguments are never entered. */
function mapNestedTools(node: JsonObject, mapper: ToolMapper): JsonObject {
  if (node.type === "tool_definition")
    return updateFields(node, { definition: mapTool(asJsonObject(node.definition), mapper) });
  if (node.type === "tool_reference") {
    const key = "tool_name" in node ? "tool_name" : "name";
    return updateFields(node, { [key]: mapper.mapName({ name: asString(node[key]) }) });
  }
  let mapped = node;
  for (const key of NESTING_FIELDS) {
    const child = node[key];
    if (typeof child !== "object") continue;
    const mapChild = (item: JsonObject) => mapNestedTools(item, mapper);
    mapped = updateFields(mapped, {
      [key]: isJsonObject(child) ? mapChild(child) : mapObjects(child, mapChild),
    });
  }
  return mapped;
}
