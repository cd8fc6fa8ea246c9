// Content that is either a string or a list of typed blocks, as in Chat and Messages.

import { asArray, asString } from "../util/json-object.ts";

export function toBlocks(content: unknown): unknown[] {
  return asString(content) === "" ? asArray(content) : [{ type: "text", text: content }];
}

/** The result is a string unless either argument is a list. */
export function joinContent(first: unknown, second: unknown): unknown {
  if (Array.isArray(first) || Array.isArray(second)) return [...toBlocks(first), ...toBlocks(second)];
  return [first, second].filter(Boolean).join("\n\n");
}
