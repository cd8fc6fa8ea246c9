// Assembles the chunks of a streamGenerateContent stream into one response.

import { asString, isJsonObject, type JsonObject, toText } from "../../util/json-object.ts";
import { removeRepeatedCalls, type StreamedCall } from "../repeated-calls.ts";
import { createTextDeltas, type Delta, measureLength, StreamAssembler } from "../stream-assembler.ts";
import { getFirstCandidate, getParts, readAnswerText } from "./candidate.ts";

export class GeminiStreamAssembler extends StreamAssembler {
  readonly #response: JsonObject = {};
  readonly #candidate: JsonObject = {};
  readonly #parts: JsonObject[] = [];
  #callCount = 0;

  get isFinished(): boolean {
    return Boolean(this.#candidate.finishReason) || this.#isBlocked;
  }

  get #isBlocked(): boolean {
    const { promptFeedback } = this.#response;
    return isJsonObject(promptFeedback) && Boolean(promptFeedback.blockReason);
  }

  protected readEvent(event: JsonObject): Delta[] {
    const { candidates: _candidates, ...responseFields } = event;
    const candidate = getFirstCandidate(event);
    const { content: _content, finishReason, ...candidateFields } = candidate ?? {};
    this.assignFields(this.#response, responseFields);
    this.assignFields(this.#candidate, candidateFields);
    const deltas = getParts(candidate).flatMap((part) => this.#addPart(part));
    // The client resumes after `CONTINUATION`. No other failure is undone by a later chunk.
    const canReplace = [undefined, "STOP", "CONTINUATION"].includes(this.#candidate.finishReason as string);
    if (canReplace && finishReason !== "FINISH_REASON_UNSPECIFIED") {
      this.assignFields(this.#candidate, { finishReason });
    }
    return deltas;
  }

  protected finishNormally(): void {
    this.#candidate.finishReason = "STOP";
  }

  protected buildResponse(): JsonObject {
    const parts = removeRepeatedCalls(this.#parts, readStreamedCall);
    const candidate = { ...this.#candidate, content: { role: "model", parts } };
    return { ...this.#response, candidates: this.#isBlocked ? [] : [candidate] };
  }

  #addPart(part: JsonObject): Delta[] {
    const last = this.#parts.at(-1);
    if (isPlainText(part) && part.text === "") return [];
    if (last && isPlainText(last) && isPlainText(part) && last.thought === part.thought) {
      this.reserve(asString(part.text).length);
      this.#parts[this.#parts.length - 1] = { ...last, text: asString(last.text) + part.text };
    } else {
      this.reserve(measureLength(part));
      this.#parts.push(part);
    }
    const call = readStreamedCall(part);
    if (!call) return createTextDeltas(readAnswerText([part]));
    const { id, name, text } = call;
    return [{ type: "call", index: this.#callCount++, id, name, arguments: text }];
  }
}

function readStreamedCall({ functionCall: call }: JsonObject): StreamedCall | undefined {
  if (!isJsonObject(call)) return undefined;
  return { id: asString(call.id), name: asString(call.name), text: toText(call.args ?? {}) };
}

/** A part with a signature must be replayed as it arrived, so it is never merged. */
function isPlainText(part: JsonObject): boolean {
  return (
    typeof part.text === "string" && Object.keys(part).every((key) => key === "text" || key === "thought")
  );
}
