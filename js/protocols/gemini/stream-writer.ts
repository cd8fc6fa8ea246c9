// Re-emits a streamGenerateContent stream. The official client's `Chat` discards a turn in which any chunk has
// no parts, so every chunk has at least one.

import { asJsonObject, asString, isJsonObject, type JsonObject } from "../../util/json-object.ts";
import { toArgumentsText } from "../call-codec.ts";
import {
  findErrorEvent,
  type StreamEnding,
  type StreamFormat,
  type StreamWriter,
  type TextFilter,
} from "../stream-writer.ts";
import { getFirstCandidate, getParts, isAnswerText, readAnswerText } from "./candidate.ts";

export const geminiStreamFormat: StreamFormat = {
  hasEventNames: false,
  // Google's Python client parses a comment line as JSON, and throws.
  keepAlive: "\n\n",
  findError: findErrorEvent,

  stringifyArguments(chunk) {
    const candidate = getFirstCandidate(chunk);
    const parts = getParts(candidate).map((part) => {
      const call = asJsonObject(part.functionCall);
      return isJsonObject(call.args)
        ? { ...part, functionCall: { ...call, args: toArgumentsText(call.args) } }
        : part;
    });
    return candidate ? createChunk(chunk, candidate, parts) : chunk;
  },

  createWriter: ({ textFilter }) => new GeminiStreamWriter(textFilter),
};

class GeminiStreamWriter implements StreamWriter {
  readonly #textFilter: TextFilter;
  #hasStarted = false;

  constructor(textFilter: TextFilter) {
    this.#textFilter = textFilter;
  }

  forwardEvent(chunk: JsonObject): JsonObject[] {
    const { finishReason: _reason, finishMessage: _message, ...candidate } = getFirstCandidate(chunk) ?? {};
    const parts = getParts(candidate)
      .filter((part) => !part.functionCall)
      .map((part) =>
        isAnswerText(part) ? { ...part, text: this.#textFilter.push(asString(part.text)) } : part,
      )
      .filter((part) => part.text !== "" || part.thoughtSignature);
    if (parts.length === 0) return [];
    this.#hasStarted = true;
    return [createChunk(chunk, candidate, parts)];
  }

  writeEnding(body: JsonObject, { isRetry, omittedTextLength, extension }: StreamEnding): JsonObject[] {
    const candidate = getFirstCandidate(body);
    if (!candidate) return [{ ...body, ...extension }];
    let parts = getParts(candidate);
    if (this.#hasStarted && !isRetry) {
      const text = readAnswerText(parts).slice(omittedTextLength);
      parts = [...(text === "" ? [] : [{ text }]), ...parts.filter((part) => part.functionCall)];
    } else if (omittedTextLength > 0) {
      parts = parts.filter((part) => !isAnswerText(part));
    }
    return [{ ...createChunk(body, candidate, parts.length > 0 ? parts : [{ text: "" }]), ...extension }];
  }

  writeError(body: JsonObject): JsonObject {
    return body;
  }
}

function createChunk(fields: JsonObject, candidate: JsonObject, parts: JsonObject[]): JsonObject {
  const content = { role: "model", ...asJsonObject(candidate.content), parts };
  return { ...fields, candidates: [{ ...candidate, content }] };
}
