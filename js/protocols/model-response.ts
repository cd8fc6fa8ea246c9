// Helpers with which adapters build a `ModelResponse`.

import { FINISH_KINDS } from "#constants";
import { classifyFinishReason, type FinishKind } from "../bindings/model-text.ts";
import { asArray, asJsonObject, asNumber, asString } from "../util/json-object.ts";
import type { ModelResponse, Usage } from "./types.ts";

export function createModelResponse(rawFinishReason: unknown, rawUsage?: unknown): ModelResponse {
  const raw = String(rawFinishReason ?? "");
  return {
    finishReason: { unified: classifyFinishReason(raw), raw },
    text: "",
    output: "",
    toolCalls: [],
    hasOtherCalls: false,
    usage: createUsage(),
    rawUsage,
    error: undefined,
  };
}

export function isMoreSevere(kind: FinishKind, other: FinishKind): boolean {
  return FINISH_KINDS.indexOf(kind) > FINISH_KINDS.indexOf(other);
}

/** A response may indicate in several fields how it ended. The most severe one applies. */
export function mergeFinishReason({ finishReason }: ModelResponse, kind: FinishKind): void {
  if (isMoreSevere(kind, finishReason.unified)) finishReason.unified = kind;
}

/** Whether the calls and the structured output of a turn that ended in this way may be used. */
export function isNormalFinish(kind: FinishKind): boolean {
  return kind === "stop" || kind === "absent";
}

export function createUsage(inputTokens = 0, outputTokens = 0, reasoningTokens = 0): Usage {
  return { inputTokens, outputTokens, reasoningTokens };
}

export function sumCounts(...counts: unknown[]): number {
  return counts.reduce<number>((total, count) => total + (asNumber(count) ?? 0), 0);
}

/** Returns the text of a string, or of the text parts in a list of typed parts. */
export function readText(content: unknown): string {
  if (typeof content === "string") return content;
  let text = "";
  for (const part of asArray(content)) {
    const { type, text: partText } = asJsonObject(part);
    if (type === "text" || type === "output_text" || type === "input_text") text += asString(partText);
  }
  return text;
}

/** Returns the text of the refusal parts in a list of typed parts. */
export function readRefusal(content: unknown): string {
  if (!Array.isArray(content)) return "";
  const refusals = content.map(asJsonObject).filter((part) => part.type === "refusal");
  return refusals.map((part) => asString(part.refusal)).join("");
}

/** Returns the `finishReason` with which to parse the calls and the structured output of `response`. */
export function getParserFinishReason({ finishReason: { unified } }: ModelResponse): string | undefined {
  return unified === "absent" ? undefined : unified;
}
