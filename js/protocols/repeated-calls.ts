// Some servers send a call more than once in a stream. Its copies must not become further calls.

import { toText, tryParseJson } from "../util/json-object.ts";

const EMPTY_ARGUMENTS = "{}";

export interface StreamedCall {
  id: string;
  name: string;
  /** The arguments. */
  text: string;
}

/**
 * Removes each call that has the id and name of another, and either repeats its arguments or has none.
 * `readCall` returns `undefined` for an item that is not a call.
 */
export function removeRepeatedCalls<Item>(
  items: readonly Item[],
  readCall: (item: Item) => StreamedCall | undefined,
): Item[] {
  const calls = items.flatMap((item, index) => {
    const call = readCall(item);
    return call?.id ? { index, label: JSON.stringify([call.id, call.name]), text: call.text } : [];
  });
  const repeatIndexes = new Set<number>();
  for (const group of Map.groupBy(calls, ({ label }) => label).values()) {
    if (group.length === 1) continue;
    const callsByArguments = Map.groupBy(group, ({ text }) => normalizeArguments(text));
    for (const [text, copies] of callsByArguments) {
      const isPlaceholder = text === EMPTY_ARGUMENTS && callsByArguments.size > 1;
      for (const { index } of copies.slice(isPlaceholder ? 0 : 1)) repeatIndexes.add(index);
    }
  }
  return items.filter((_, index) => !repeatIndexes.has(index));
}

function normalizeArguments(text: string): string {
  return toText(tryParseJson(text, preserveLargeNumber) ?? (text.trim() || EMPTY_ARGUMENTS));
}

/** Two account numbers may round to the same double. */
function preserveLargeNumber(_key: string, value: unknown, context?: { source?: string }): unknown {
  const isLarge = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isLarge ? JSON.rawJSON(context?.source as string) : value;
}
