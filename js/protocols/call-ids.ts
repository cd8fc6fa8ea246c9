// Every call needs a unique id, or its result cannot be matched to it.

import type { ToolCall } from "./types.ts";

const ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/** Mistral accepts exactly nine letters and digits. Every other provider accepts those too. */
const ID_LENGTH = 9;

const generatedIds = new WeakMap<object, string[]>();

/** Returns `""` for a missing id, which Mistral writes as `"null"`. */
export function readCallId(id: unknown): string {
  return typeof id === "string" && id !== "null" && id.trim() !== "" ? id : "";
}

/** Returns a random id that is the same whenever it is requested for this `body` and `callIndex`. */
export function generateCallId(body: object, callIndex: number): string {
  const ids = generatedIds.get(body) ?? [];
  generatedIds.set(body, ids);
  ids[callIndex] ??= Array.from(
    { length: ID_LENGTH },
    () => ALPHABET[Math.floor(Math.random() * ALPHABET.length)],
  ).join("");
  return ids[callIndex];
}

/** Replaces each missing or repeated id in `calls`. */
export function assignUniqueIds(calls: ToolCall[], body: object): void {
  if (calls.length === 1 && calls[0]?.id) return;
  const usedIds = new Set<string>();
  for (const [index, call] of calls.entries()) {
    if (call.id === "" || usedIds.has(call.id)) call.id = generateCallId(body, index);
    usedIds.add(call.id);
  }
}
