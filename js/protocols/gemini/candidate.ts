import { asJsonObject, asObjects, asString, type JsonObject } from "../../util/json-object.ts";

/** A chunk of a stream may contain only another candidate. */
export function getFirstCandidate({ candidates }: JsonObject): JsonObject | undefined {
  return asObjects(candidates).find((candidate) => !candidate.index);
}

export function getParts(candidate: JsonObject | undefined): JsonObject[] {
  return asObjects(asJsonObject(candidate?.content).parts);
}

export function isAnswerText(part: JsonObject): boolean {
  return typeof part.text === "string" && part.thought !== true;
}

export function readAnswerText(parts: readonly JsonObject[]): string {
  return parts.map((part) => (isAnswerText(part) ? asString(part.text) : "")).join("");
}
