// Amazon Bedrock's Converse API.

import {
  asJsonObject,
  asNumber,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  updateFields,
} from "../util/json-object.ts";
import { type CallCodec, readCalls, replaceCalls, toArgumentsObject } from "./call-codec.ts";
import { readCallId } from "./call-ids.ts";
import { COMMON_MEDIA_TYPES, toResultContent } from "./content.ts";
import { createModelResponse, createUsage, sumCounts } from "./model-response.ts";
import type { ContentBlock, ToolChoice, ToolResult, TurnProtocol } from "./types.ts";

const callCodec: CallCodec = {
  argumentsType: "object",
  readCall({ toolUse }, itemIndex) {
    if (!isJsonObject(toolUse) || toolUse.type === "server_tool_use") return undefined;
    return {
      id: readCallId(toolUse.toolUseId),
      name: asString(toolUse.name),
      input: toolUse.input,
      itemIndex,
    };
  },
  writeCall: ({ id, name, input }, block) => ({
    ...block,
    toolUse: { ...asJsonObject(block.toolUse), toolUseId: id, name, input: toArgumentsObject(input) },
  }),
};

export const bedrockTurns: TurnProtocol = {
  responseDescription: "a complete Converse response, with `output.message`",

  parseResponse(body) {
    const { message } = asJsonObject(body.output);
    if (!message && !body.stopReason) return undefined;
    const blocks = asObjects(asJsonObject(message).content);
    const usage = asJsonObject(body.usage);
    const inputTokens = sumCounts(usage.inputTokens, usage.cacheReadInputTokens, usage.cacheWriteInputTokens);

    const response = createModelResponse(body.stopReason, body.usage);
    response.output = response.text = blocks.map(readBlockText).join("");
    response.toolCalls = readCalls(callCodec, blocks);
    response.hasOtherCalls = blocks.some((block) => asJsonObject(block.toolUse).type === "server_tool_use");
    response.usage = createUsage(inputTokens, asNumber(usage.outputTokens));
    return response;
  },

  readConstraints: ({ toolConfig, inferenceConfig }) => ({
    toolChoice: readToolChoice(asJsonObject(asJsonObject(toolConfig).toolChoice)),
    tokenLimit: asNumber(asJsonObject(inferenceConfig).maxTokens),
  }),

  writeAssistantTurn(body, calls) {
    const message = asJsonObject(asJsonObject(body.output).message);
    // Bedrock returns blank text blocks, and rejects them in a request.
    const content = replaceCalls(callCodec, asObjects(message.content), calls).filter(
      ({ text }) => typeof text !== "string" || text.trim() !== "",
    );
    if (content.every((block) => block.reasoningContent)) return [];
    return [updateFields(message, { role: "assistant", content })];
  },

  writeToolResults: (results) => [{ role: "user", content: results.map(writeToolResult) }],
  writeUserMessages: (texts) => [{ role: "user", content: texts.map((text) => ({ text })) }],
};

function readBlockText({ text, citationsContent }: JsonObject): string {
  return asString(text) || asObjects(asJsonObject(citationsContent).content).map(readBlockText).join("");
}

function readToolChoice({ any, tool }: JsonObject): ToolChoice {
  if (isJsonObject(tool)) return { mode: "required", allowed: [{ name: asString(tool.name) }] };
  return { mode: any ? "required" : "auto" };
}

function writeToolResult({ call, content, isError }: ToolResult): JsonObject {
  const reduced = toResultContent(content, COMMON_MEDIA_TYPES);
  const blocks =
    typeof reduced === "string"
      ? [{ text: reduced }]
      : reduced.map((block, index) => writeBlock(block, `${call.id} ${index}`));
  return { toolResult: { toolUseId: call.id, content: blocks, ...(isError && { status: "error" }) } };
}

/** A document needs a name that is unique in the request, of letters, digits, hyphens and single spaces. */
function writeBlock(block: ContentBlock, uniqueName: string): JsonObject {
  if (block.type === "text") return { text: block.text };
  const format = block.mimeType.split("/")[1];
  // The AWS client encodes bytes itself.
  const source = { bytes: Uint8Array.fromBase64(block.data) };
  if (format !== "pdf") return { image: { format, source } };
  return { document: { format, name: uniqueName.replace(/[^a-z\d ]/gi, "-"), source } };
}
