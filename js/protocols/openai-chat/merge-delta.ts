// Accumulates the fields of Chat deltas other than their calls.

import {
  asArray,
  asJsonObject,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
} from "../../util/json-object.ts";
import { measureLength, setField } from "../stream-assembler.ts";

/** The fields whose strings arrive in fragments. Any other is sent complete, possibly in every chunk. */
const FRAGMENTED_FIELDS = new Set([
  "content",
  "refusal",
  "reasoning",
  "reasoning_content",
  "data",
  "transcript",
]);

/** Adds the fields of `delta` to `total`, and returns the number of characters by which `total` grew. */
export function mergeDelta(total: JsonObject, delta: JsonObject): number {
  let growth = 0;
  for (const [key, value] of Object.entries(delta)) {
    if (value === null || value === undefined) continue;
    const previous = Object.hasOwn(total, key) ? total[key] : undefined;
    if (previous === undefined) growth += key.length;
    if (key === "content" && (Array.isArray(previous) || Array.isArray(value))) {
      growth += appendParts(setField(total, key, toParts(previous)), toParts(value));
    } else if (Array.isArray(value)) {
      growth += appendParts(setField(total, key, asArray(previous)), value);
    } else if (isJsonObject(value)) {
      growth += mergeDelta(isJsonObject(previous) ? previous : setField(total, key, {}), value);
    } else {
      const merged = FRAGMENTED_FIELDS.has(key) && typeof previous === "string" ? previous + value : value;
      growth += measureLength(setField(total, key, merged)) - measureLength(previous);
    }
  }
  return growth;
}

/** A part with the type and index of the previous one continues it, as in `reasoning_details`. */
function appendParts(parts: unknown[], added: unknown[]): number {
  let growth = 0;
  for (const part of added) {
    const last = parts.at(-1);
    const key =
      isJsonObject(part) && ["text", "summary"].find((key) => key in part || key in asJsonObject(last));
    if (
      key &&
      isJsonObject(last) &&
      last.type === part.type &&
      last.index === part.index &&
      !last.signature
    ) {
      growth += mergeDelta(last, { ...part, [key]: toText(last[key]) + toText(part[key]) });
    } else {
      parts.push(structuredClone(part));
      growth += measureLength(part);
    }
  }
  return growth;
}

/** Mistral's reasoning models send `content` both as a list of parts and as a string. */
function toParts(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content ? [{ type: "text", text: content }] : [];
}

/**
 * LiteLLM streams one unsigned block for each fragment of thinking, then a signed block that is empty or
 * repeats all of the text. Anthropic accepts only the complete, signed block.
 */
export function mergeThinkingBlocks(blocks: readonly unknown[]): unknown[] {
  const merged: unknown[] = [];
  for (const block of blocks) {
    const [last, next] = [asJsonObject(merged.at(-1)), asJsonObject(block)];
    if (last.type === "thinking" && next.type === "thinking" && !last.signature) {
      const [previousText, text] = [asString(last.thinking), asString(next.thinking)];
      const isRepeated = next.signature && text === previousText;
      merged[merged.length - 1] = { ...last, ...next, thinking: isRepeated ? text : previousText + text };
    } else {
      merged.push(block);
    }
  }
  return merged;
}
