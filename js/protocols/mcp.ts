// The Model Context Protocol. A `tools/call` request is a turn of one call; its result is structured output.

import { asJsonObject, type JsonObject, toText } from "../util/json-object.ts";
import { toResultText } from "./content.ts";
import { createModelResponse, mergeFinishReason, readText } from "./model-response.ts";
import type { ContentBlock, ToolResult, TurnProtocol } from "./types.ts";

export const mcpTurns: TurnProtocol = {
  responseDescription: "a tools/call request, its `params`, or its result",

  parseResponse(body) {
    const response = createModelResponse("stop");
    const params = body.method === "tools/call" ? asJsonObject(body.params) : body;
    if (params.name !== undefined && params.name !== null) {
      response.toolCalls = [
        { id: toText(body.id), name: toText(params.name), input: params.arguments ?? {} },
      ];
      return response;
    }
    const { content, structuredContent = null, isError } = asJsonObject(body.result ?? body);
    if (!Array.isArray(content) && structuredContent === null) return undefined;
    if (isError === true) mergeFinishReason(response, "error");
    response.text = readText(content);
    response.output = structuredContent ?? response.text;
    return response;
  },

  readConstraints: () => ({ toolChoice: { mode: "auto" } }),
  writeAssistantTurn: () => [],
  writeToolResults: (results) => results.map(writeToolResult),
  writeUserMessages: (texts) => texts.map((text) => ({ content: [{ type: "text", text }] })),
};

function writeToolResult({ content, isError }: ToolResult): JsonObject {
  const isText = typeof content === "string" || content.length === 0;
  const blocks = isText ? [{ type: "text", text: toResultText(content) }] : content.map(writeBlock);
  return { content: blocks, ...(isError && { isError }) };
}

function writeBlock(block: ContentBlock): JsonObject {
  if (block.type === "text") return { type: "text", text: block.text };
  const { type, data, mimeType, name = "document" } = block;
  if (type === "image") return { type, data, mimeType };
  const uri = URL.canParse(name) ? name : `attachment:${encodeURIComponent(name)}`;
  return { type: "resource", resource: { uri, mimeType, blob: data } };
}
