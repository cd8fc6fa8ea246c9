// Chat Completions over HTTP.

import {
  asArray,
  asJsonObject,
  asNumber,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  mapObjects,
  updateFields,
} from "../../util/json-object.ts";
import {
  checkObjectList,
  checkUnsupported,
  type HttpProtocol,
  hasAddedCalls,
  isFunctionType,
  readDeclaration,
  type SchemaDeclaration,
  type ToolMapper,
} from "../http-protocol.ts";
import { hasRemoteTools, openAiHttp } from "../openai-http.ts";
import type { ToolCall } from "../types.ts";
import { chatRequests } from "./request.ts";
import { getSignedReasoningChanges } from "./signed-reasoning.ts";
import { chatStreamFormat } from "./stream-writer.ts";
import { chatCallCodec, getCallItems, mergeChoices, selectChoices } from "./turn.ts";

export const chatHttp: HttpProtocol = {
  ...chatRequests,
  ...openAiHttp,
  reportsRemoteCalls: false,
  streamFormat: chatStreamFormat,
  matchesPath: (path) => /(^|\/)chat\/completions(\.\w*)?$/.test(path),

  describeRequest: (request) => ({
    model: asString(request.model),
    isStream: request.stream === true,
    outputFormat: readOutputFormat(asJsonObject(request.response_format)),
    issues: [
      ...checkUnsupported(
        asArray(request.functions).length,
        "functions",
        "is deprecated; send `tools`",
        true,
      ),
      ...checkObjectList(request, "tools", true),
      ...checkObjectList(request, "messages", false),
      ...checkUnsupported(
        asNumber(request.n ?? 1) !== 1,
        "n",
        "must be 1, since only one choice is validated",
      ),
    ],
    serverState: "none",
    hasRemoteTools: hasRemoteTools(request),
  }),

  mapTools(request, mapper) {
    const mapList = (tools: unknown) => mapObjects(tools, (tool) => mapTool(tool, mapper));
    // Some servers also accept tools on a message.
    const mapMessage = (message: JsonObject) =>
      message.tools ? updateFields(message, { tools: mapList(message.tools) }) : message;
    return updateFields(request, {
      tools: mapList(request.tools),
      messages: mapObjects(request.messages, mapMessage),
    });
  },

  replaceOutputFormat(request, format) {
    const [original, converted] = [asJsonObject(request.response_format), asJsonObject(format)];
    const declaration = asJsonObject(converted.json_schema);
    if (declaration.schema === undefined) return { ...request, response_format: format };
    if (hasFlatSchema(original))
      return { ...request, response_format: { ...original, schema: declaration.schema } };
    const json_schema = { ...asJsonObject(original.json_schema), ...declaration };
    return { ...request, response_format: { ...original, ...converted, json_schema } };
  },

  findUnreadCalls({ choices }) {
    const messages = asObjects(asObjects(choices).flatMap(({ message, delta }) => [message, delta]));
    for (const { function_call: legacyCall, tool_calls: calls } of messages) {
      const { name, arguments: input } = asJsonObject(legacyCall);
      if (name || input) return "has a `function_call`, which was not requested";
      if (calls && !Array.isArray(calls)) return "has `tool_calls` that are not a list";
    }
    return undefined;
  },

  // The result has one choice, so no call remains in a choice that was not read.
  rewriteResponse(body, changes) {
    const { request, toolCalls, text, rawUsage = body.usage } = changes;
    const choices = selectChoices(body, { quirks: {} });
    if (choices.length === 0) return body;
    const merged = mergeChoices(choices);
    const withCalls = toolCalls ? writeCalls(merged, toolCalls, request) : merged;
    const message = text === undefined ? withCalls : { ...withCalls, content: text || null };
    const finish_reason = hasAddedCalls(changes) ? "tool_calls" : choices.at(-1)?.finish_reason;
    return updateFields(body, {
      choices: [updateFields(choices[0] ?? {}, { message, finish_reason })],
      usage: rawUsage,
    });
  },

  replaceSignedReasoning(body, source) {
    const sourceMessage = asJsonObject(asObjects(source.choices)[0]?.message);
    const mapChoice = (choice: JsonObject) => {
      const message = asJsonObject(choice.message);
      return { ...choice, message: updateFields(message, getSignedReasoningChanges(message, sourceMessage)) };
    };
    return { ...body, choices: mapObjects(body.choices, mapChoice) };
  },
};

/** Every call is written anew, so that it keeps no second name or arguments in a field that was not read. */
function writeCalls(message: JsonObject, calls: readonly ToolCall[], request: JsonObject): JsonObject {
  const items = getCallItems(message);
  if (items.length === 0 && calls.length === 0) return message;
  // Moonshot's built-in tools are called like functions, under a type of their own.
  const builtInTools = asObjects(request.tools).filter((tool) => !isFunctionType(tool.type) && tool.function);
  const tool_calls = calls.map((call) => {
    const item = chatCallCodec.writeCall(call, asJsonObject(items[call.itemIndex ?? -1]));
    const type = builtInTools.find((tool) => asJsonObject(tool.function).name === call.name)?.type;
    return type ? { ...item, type } : item;
  });
  return updateFields(message, {
    toolCalls: undefined,
    tool_calls: calls.length > 0 ? tool_calls : undefined,
  });
}

/** llama.cpp accepts `schema` beside `type`, which may then also be `"json_object"`. */
function hasFlatSchema({ schema, json_schema }: JsonObject): boolean {
  return isJsonObject(schema) && !json_schema;
}

function readOutputFormat(format: JsonObject): SchemaDeclaration | undefined {
  if (hasFlatSchema(format)) return readDeclaration(format, format.schema);
  const declaration = asJsonObject(format.json_schema);
  return format.type === "json_schema" ? readDeclaration(declaration, declaration.schema) : undefined;
}

function mapTool(tool: JsonObject, mapper: ToolMapper): JsonObject {
  if (!isFunctionType(tool.type)) {
    const { name } = [tool[String(tool.type)], tool.function].find(isJsonObject) ?? tool;
    if (typeof name === "string") mapper.mapTool({ name, isFunction: false });
    return tool;
  }
  const declaration = asJsonObject(tool.function);
  const mapped = mapper.mapTool({
    ...readDeclaration(declaration, declaration.parameters),
    isFunction: true,
  });
  if (!mapped) return tool;
  const { name, description, schema: parameters, strict } = mapped;
  return {
    ...tool,
    type: "function",
    function: updateFields(declaration, { name, description, parameters, strict }),
  };
}
