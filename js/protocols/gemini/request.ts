// Gemini's generateContent: writing request bodies and histories.

import {
  asArray,
  asJsonObject,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
  updateFields,
} from "../../util/json-object.ts";
import { mapCalls, readCalls } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import type { HistoryEntry, RequestProtocol, ResultReference } from "../request-protocol.ts";
import type { WireMessage } from "../types.ts";
import { readAnswerText } from "./candidate.ts";
import { PLACEHOLDER_SIGNATURE } from "./signature.ts";
import { geminiCallCodec, geminiTurns } from "./turn.ts";

const NO_OUTPUT_FORMAT = {
  responseMimeType: undefined,
  responseSchema: undefined,
  responseJsonSchema: undefined,
  responseFormat: undefined,
};

export const geminiRequests: RequestProtocol = {
  ...geminiTurns,
  callCodec: geminiCallCodec,
  resultsHaveNames: true,
  reservedFields: ["contents", "tools"],

  // Google's client takes parameters in another format than the request body.
  getClientMethod: () => undefined,
  createRequest: (fields, _model, contents) => ({ ...fields, contents }),
  getMessages: (request) => asArray(request.contents) as WireMessage[],
  setMessages: (request, contents) => ({ ...request, contents }),

  addSystemText(request, text) {
    const instruction = asJsonObject(request.systemInstruction);
    return {
      ...request,
      systemInstruction: { ...instruction, parts: [...asArray(instruction.parts), { text }] },
    };
  },

  setTools: (request, tools) =>
    updateFields(request, tools.length > 0 ? { tools } : { tools: undefined, toolConfig: undefined }),

  mapToolChoice(request, mapName) {
    const names = getCallingConfig(request).allowedFunctionNames;
    if (!Array.isArray(names)) return request;
    return updateCallingConfig(request, {
      allowedFunctionNames: names.map((name) => mapName({ name: asString(name) })),
    });
  },

  relaxToolChoice(request) {
    const { mode, allowed } = geminiTurns.readConstraints(request).toolChoice;
    // `AUTO` cannot have `allowedFunctionNames`.
    return mode === "required"
      ? updateCallingConfig(request, { mode: allowed ? "VALIDATED" : "AUTO" })
      : request;
  },

  setTokenLimit: (request, tokenLimit) => updateGenerationConfig(request, { maxOutputTokens: tokenLimit }),

  setOutputMode(request, mode) {
    const jsonMode = mode.type === "json" ? { responseMimeType: "application/json" } : {};
    const format = mode.type === "schema" ? asJsonObject(mode.format) : jsonMode;
    return updateGenerationConfig(request, { ...NO_OUTPUT_FORMAT, ...format });
  },

  enableStreaming: (request) => request,
  writeAssistantText: (text) => ({ role: "model", parts: [{ text }] }),

  readMessage(message) {
    const parts = asObjects(message.parts);
    if (message.role === "model") {
      return [
        { role: "assistant", text: readAnswerText(parts), toolCalls: readCalls(geminiCallCodec, parts) },
      ];
    }
    return parts.map(({ text, functionResponse: result }): HistoryEntry => {
      if (!isJsonObject(result)) return { role: "user", text: asString(text) };
      const { output, error } = asJsonObject(result.response);
      const resultText = toText(error ?? output ?? result.response);
      return {
        role: "tool",
        reference: readReference(result),
        text: resultText,
        isError: error !== undefined,
      };
    });
  },

  mapMessage(message, { mapCall, mapResult }) {
    if (!Array.isArray(message.parts)) return message;
    const parts = mapCalls(geminiCallCodec, message.parts, mapCall).map((part) => {
      const result = part.functionResponse;
      if (!isJsonObject(result)) return part;
      const { id, name } = mapResult(readReference(result));
      return updateFields(part, { functionResponse: updateFields(result, { id: id || result.id, name }) });
    });
    return updateFields(message, { parts });
  },

  adaptMessage(message, { isForeign }) {
    if (!isForeign || message.role !== "model") return message;
    const parts = asObjects(message.parts).filter((part) => !part.thought);
    const firstCall = parts.find((part) => part.functionCall);
    const signPart = (part: JsonObject) =>
      updateFields(part, { thoughtSignature: part === firstCall ? PLACEHOLDER_SIGNATURE : undefined });
    return parts.length > 0 ? { ...message, parts: parts.map(signPart) } : undefined;
  },

  // All results of a turn must be in one message.
  mergeMessages(first, second) {
    const hasResults = ({ parts }: WireMessage) => asObjects(parts).some((part) => part.functionResponse);
    if (first.role !== "user" || second.role !== "user" || hasResults(first) !== hasResults(second))
      return undefined;
    return { ...first, parts: [...asArray(first.parts), ...asArray(second.parts)] };
  },
};

export function getCallingConfig(request: JsonObject): JsonObject {
  return asJsonObject(asJsonObject(request.toolConfig).functionCallingConfig);
}

function updateCallingConfig(request: JsonObject, changes: JsonObject): JsonObject {
  const functionCallingConfig = updateFields(getCallingConfig(request), changes);
  return { ...request, toolConfig: { ...asJsonObject(request.toolConfig), functionCallingConfig } };
}

function updateGenerationConfig(request: JsonObject, changes: JsonObject): JsonObject {
  return { ...request, generationConfig: updateFields(asJsonObject(request.generationConfig), changes) };
}

function readReference(result: JsonObject): ResultReference {
  return { id: readCallId(result.id), name: asString(result.name) };
}
