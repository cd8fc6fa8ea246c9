// Gemini's generateContent: reading a response and replying to it.

import {
  asArray,
  asJsonObject,
  asNumber,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
  updateFields,
} from "../../util/json-object.ts";
import { type CallCodec, readCalls, replaceCalls, toArgumentsObject } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { toResultContent, toResultText } from "../content.ts";
import { createModelResponse, createUsage, mergeFinishReason, sumCounts } from "../model-response.ts";
import type { ModelResponse, ToolChoice, ToolResult, TurnProtocol, Usage } from "../types.ts";
import { getFirstCandidate, getParts, readAnswerText } from "./candidate.ts";
import { normalizeRequest } from "./normalize-request.ts";
import { GeminiStreamAssembler } from "./stream-assembler.ts";

const RESULT_MEDIA_TYPES = ["image/png", "image/jpeg", "image/webp", "application/pdf", "text/plain"];
/** One object, so that `replaceCalls` finds a call without `args` unchanged. */
const NO_ARGUMENTS = Object.freeze({});

export const geminiCallCodec: CallCodec = {
  argumentsType: "object",
  readCall({ functionCall: call }, itemIndex) {
    if (!isJsonObject(call)) return undefined;
    const id = readCallId(call.id);
    // Gemini matches calls without ids to their results by order.
    return { id, name: toText(call.name), input: call.args ?? NO_ARGUMENTS, itemIndex, omitsId: id === "" };
  },
  writeCall: ({ id, name, input, omitsId }, part) => ({
    ...part,
    functionCall: {
      ...asJsonObject(part.functionCall),
      ...(!omitsId && { id }),
      name,
      args: toArgumentsObject(input),
    },
  }),
};

export const geminiTurns: TurnProtocol = {
  responseDescription: "a complete Gemini response, with `candidates`",

  parseResponse(body) {
    if (!body.candidates && !body.promptFeedback && !body.usageMetadata) return undefined;
    const candidate = getFirstCandidate(body);
    const parts = getParts(candidate);
    const response = createModelResponse(candidate?.finishReason, body.usageMetadata);
    classifyEnding(response, candidate);
    if (parts.some(isPartialCall)) mergeFinishReason(response, "incomplete");
    response.output = response.text = readAnswerText(parts);
    response.toolCalls = readCalls(geminiCallCodec, parts);
    response.hasOtherCalls = parts.some((part) => part.toolCall || part.executableCode);
    response.usage = readUsage(asJsonObject(body.usageMetadata));
    return response;
  },

  readConstraints({ contents: _contents, ...fields }) {
    const request = normalizeRequest(fields);
    // The client's parameters have in `config` what a request body has in two places.
    const config = asJsonObject(request.config ?? request.generationConfig);
    const { functionCallingConfig } = asJsonObject(config.toolConfig ?? request.toolConfig);
    return {
      toolChoice: readToolChoice(asJsonObject(functionCallingConfig)),
      tokenLimit: asNumber(config.maxOutputTokens),
      choiceCount: asNumber(config.candidateCount),
    };
  },

  writeAssistantTurn(body, calls) {
    const candidate = getFirstCandidate(body);
    const parts = replaceCalls(geminiCallCodec, getParts(candidate), calls);
    const content = asJsonObject(candidate?.content);
    return parts.length > 0 ? [updateFields(content, { role: content.role ?? "model", parts })] : [];
  },

  writeToolResults: (results) => [{ role: "user", parts: results.map(writeToolResult) }],
  writeUserMessages: (texts) => [{ role: "user", parts: texts.map((text) => ({ text })) }],
  createStreamAssembler: (maxLength) => new GeminiStreamAssembler(maxLength),
};

/** Without a finish reason the model has not stopped. Any unknown reason, `OTHER` included, is a failure. */
function classifyEnding(response: ModelResponse, candidate: JsonObject | undefined): void {
  const { raw, unified } = response.finishReason;
  if (!candidate) {
    mergeFinishReason(response, "refusal");
  } else if (raw === "" || raw === "FINISH_REASON_UNSPECIFIED") {
    mergeFinishReason(response, "incomplete");
  } else if (unified === "incomplete" && raw !== "CONTINUATION") {
    mergeFinishReason(response, "refusal");
  } else if (unified === "malformed" && candidate.finishMessage) {
    const message = toText(candidate.finishMessage);
    response.error = { kind: "malformed", message, status: undefined, failedGeneration: undefined };
  }
}

/** Vertex sends these if the request has `streamFunctionCallArguments`. */
function isPartialCall({ functionCall }: JsonObject): boolean {
  const { willContinue, partialArgs } = asJsonObject(functionCall);
  return willContinue === true || asArray(partialArgs).length > 0;
}

function readUsage(usage: JsonObject): Usage {
  return createUsage(
    sumCounts(usage.promptTokenCount, usage.toolUsePromptTokenCount),
    sumCounts(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    asNumber(usage.thoughtsTokenCount),
  );
}

function readToolChoice({ mode, allowedFunctionNames }: JsonObject): ToolChoice {
  const modeName = asString(mode).toUpperCase();
  if (modeName === "NONE") return { mode: "none" };
  const allowed = asArray(allowedFunctionNames).map((name) => ({ name: asString(name) }));
  return { mode: modeName === "ANY" ? "required" : "auto", ...(allowed.length > 0 && { allowed }) };
}

function writeToolResult({ call, content, isError }: ToolResult): JsonObject {
  const reduced = toResultContent(content, RESULT_MEDIA_TYPES);
  const blocks = typeof reduced === "string" ? [{ type: "text", text: reduced } as const] : reduced;
  const parts = blocks.flatMap((block) =>
    block.type === "text" ? [] : { inlineData: { mimeType: block.mimeType, data: block.data } },
  );
  // As text, because Gemini reads a `$ref` in an object as a link to media.
  const text = toResultText(blocks.filter((block) => block.type === "text"));
  return {
    functionResponse: {
      ...(!call.omitsId && { id: call.id }),
      name: call.name,
      response: { [isError ? "error" : "output"]: text },
      ...(parts.length > 0 && { parts }),
    },
  };
}
