// Reads and replaces the calls in a list of blocks, parts or items.

import { isJsonObject, type JsonObject } from "../util/json-object.ts";
import type { ToolCall } from "./types.ts";

/** One protocol's format of a call. */
export interface CallCodec {
  readonly argumentsType: "text" | "object";
  /** Returns `undefined` if `item` is not a call that the client must answer. */
  readCall(item: JsonObject, itemIndex: number): ToolCall | undefined;
  /** Returns `item` with the id, name and arguments of `call`. `item` is `{}` for a new call. */
  writeCall(call: ToolCall, item: JsonObject): JsonObject;
}

export function readCalls(codec: CallCodec, items: readonly unknown[]): ToolCall[] {
  const calls: ToolCall[] = [];
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const call = isJsonObject(item) && codec.readCall(item, index);
    if (call) calls.push(call);
  }
  return calls;
}

/**
 * Returns `items` with `calls` as its calls: one that is not in `calls` is removed, and one without an
 * `itemIndex` is appended. An unchanged item is not copied.
 */
export function replaceCalls(
  codec: CallCodec,
  items: readonly unknown[],
  calls: readonly ToolCall[],
): JsonObject[] {
  const callsByIndex = new Map(calls.map((call) => [call.itemIndex, call]));
  const retained = items.flatMap((item, index) => {
    if (!isJsonObject(item)) return [];
    const original = codec.readCall(item, index);
    if (!original) return [item];
    const call = callsByIndex.get(index);
    if (!call) return [];
    const hasSameId = call.omitsId || call.id === original.id;
    const mustParseInput = codec.argumentsType === "object" && typeof call.input === "string";
    const hasSameInput = call.input === original.input && !mustParseInput;
    const isUnchanged = hasSameId && call.name === original.name && hasSameInput;
    return [isUnchanged ? item : codec.writeCall(call, item)];
  });
  const added = calls.filter((call) => call.itemIndex === undefined);
  return [...retained, ...added.map((call) => codec.writeCall(call, {}))];
}

/** For the protocols whose arguments are an object. Text must be valid JSON. */
export function toArgumentsObject(input: unknown): unknown {
  return typeof input === "string" ? JSON.parse(input) : (input ?? {});
}

/** `input` is from parsed JSON. `toText` would return `""`, which means no arguments, for an object above its limits. */
export function toArgumentsText(input: unknown): string {
  if (input === undefined || input === null) return "";
  return typeof input === "string" ? input : JSON.stringify(input);
}

export function mapCalls(
  codec: CallCodec,
  items: readonly unknown[],
  mapCall: (call: ToolCall) => ToolCall,
): JsonObject[] {
  return replaceCalls(codec, items, readCalls(codec, items).map(mapCall));
}
