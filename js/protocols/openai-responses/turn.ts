// OpenAI's Responses API: reading a response and replying to it.

import { classifyFinishReason } from "../../bindings/model-text.ts";
import {
  asJsonObject,
  asNumber,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
  updateFields,
} from "../../util/json-object.ts";
import { type CallCodec, readCalls, replaceCalls } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { COMMON_MEDIA_TYPES, toResultContent } from "../content.ts";
import {
  createModelResponse,
  createUsage,
  mergeFinishReason,
  readRefusal,
  readText,
} from "../model-response.ts";
import type { ContentBlock, ToolChoice, ToolName, ToolResult, TurnProtocol } from "../types.ts";
import { ResponsesStreamAssembler } from "./stream-assembler.ts";

/** The call that an output answers may be in an earlier response. */
const OTHER_CALL_TYPE = /(_call|^program)(_output)?$|^mcp_approval_request$/;

export const responsesCallCodec: CallCodec = {
  argumentsType: "text",
  readCall(item, itemIndex) {
    if (item.type !== "function_call") return undefined;
    const namespace = readNamespace(item.namespace);
    return {
      id: readCallId(item.call_id),
      name: toText(item.name),
      namespace,
      input: item.arguments,
      itemIndex,
    };
  },
  writeCall: ({ id, name, input }, item) => ({
    ...(item.type === undefined ? { type: "function_call", id: `fc_${id}`, status: "completed" } : item),
    call_id: id,
    name,
    arguments: toText(input),
  }),
};

export const responsesTurns: TurnProtocol = {
  responseDescription: "a complete response, with `output`",

  parseResponse(body) {
    if (!Array.isArray(body.output)) return undefined;
    const items = asObjects(body.output);
    const response = createModelResponse(
      asJsonObject(body.incomplete_details).reason ?? body.status,
      body.usage,
    );
    mergeFinishReason(response, classifyFinishReason(toText(body.status)));

    let finalAnswer = "";
    for (const item of items) {
      if (item.type === "message") {
        const refusal = readRefusal(item.content);
        if (refusal !== "") mergeFinishReason(response, "refusal");
        const text = readText(item.content) + refusal;
        response.text += text;
        if (isFinalAnswer(item)) finalAnswer += text;
      } else if (item.type === "function_call") {
        mergeFinishReason(response, classifyFinishReason(toText(item.status)));
      } else {
        response.hasOtherCalls ||= OTHER_CALL_TYPE.test(asString(item.type));
      }
    }
    response.output = finalAnswer;
    response.toolCalls = readCalls(responsesCallCodec, items);

    const { input_tokens, output_tokens, output_tokens_details } = asJsonObject(body.usage);
    const reasoningTokens = asNumber(asJsonObject(output_tokens_details).reasoning_tokens);
    response.usage = createUsage(asNumber(input_tokens), asNumber(output_tokens), reasoningTokens);
    return response;
  },

  readConstraints: (request) => ({
    toolChoice: readToolChoice(request.tool_choice),
    tokenLimit: asNumber(request.max_output_tokens),
  }),

  writeAssistantTurn(body, calls) {
    const items = replaceCalls(responsesCallCodec, asObjects(body.output), calls);
    // The server rejects reasoning without the item that follows it.
    return items.slice(0, items.findLastIndex((item) => item.type !== "reasoning") + 1).map(toInputItem);
  },

  writeToolResults: (results) => results.map(writeToolResult),
  writeUserMessages: (texts) => texts.map((content) => ({ role: "user", content })),
  createStreamAssembler: (maxLength) => new ResponsesStreamAssembler(maxLength),
};

export function isFinalAnswer({ type, phase }: JsonObject): boolean {
  return type === "message" && (phase ?? "final_answer") === "final_answer";
}

/** `functions` is the namespace of top-level tools. */
export function readNamespace(namespace: unknown): string | undefined {
  return namespace && namespace !== "functions" ? toText(namespace) : undefined;
}

/** Removes the fields that OpenAI's client adds, and those that are valid only in output. */
export function toInputItem(item: JsonObject): JsonObject {
  const removeParsed = (part: JsonObject) => updateFields(part, { parsed: undefined });
  const hasParts = item.type === "message" && Array.isArray(item.content);
  const content = hasParts ? asObjects(item.content).map(removeParsed) : item.content;
  return updateFields(item, { content, parsed_arguments: undefined, created_by: undefined });
}

function readToolChoice(choice: unknown): ToolChoice {
  if (choice === "none" || choice === "required") return { mode: choice };
  if (!isJsonObject(choice)) return { mode: "auto" };
  const isList = choice.type === "allowed_tools";
  const mode = isList && choice.mode !== "required" ? "auto" : "required";
  return { mode, allowed: (isList ? asObjects(choice.tools) : [choice]).flatMap(readToolReference) };
}

/** A reference to a hosted tool allows no function. */
function readToolReference({ type, name, namespace }: JsonObject): ToolName[] {
  if (type === "namespace") return [{ name: "*", namespace: readNamespace(name) }];
  return type === "function" ? [{ name: asString(name), namespace: readNamespace(namespace) }] : [];
}

function writeToolResult({ call, content }: ToolResult): JsonObject {
  const reduced = toResultContent(content, COMMON_MEDIA_TYPES);
  const output = typeof reduced === "string" ? reduced : reduced.map(writeBlock);
  return { type: "function_call_output", call_id: call.id, output };
}

function writeBlock(block: ContentBlock): JsonObject {
  if (block.type === "text") return { type: "input_text", text: block.text };
  const url = `data:${block.mimeType};base64,${block.data}`;
  if (block.mimeType !== "application/pdf") return { type: "input_image", image_url: url };
  return { type: "input_file", filename: block.name ?? "document.pdf", file_data: url };
}
