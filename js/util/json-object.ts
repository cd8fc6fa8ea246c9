// Reads and updates JSON values of unknown shape.

import { findNonJsonValue } from "./find-non-json-value.ts";

export type JsonObject = Record<string, unknown>;

/** An object or an array. */
export type Container = Record<string | number, unknown>;

export function isContainer(value: unknown): value is Container {
  return typeof value === "object" && value !== null;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns `value` if it is an object, and otherwise `{}`. */
export function asJsonObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** Returns `value` if it is an array, and otherwise `[]`. */
export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Returns the objects in `value` if it is an array, and otherwise `[]`. The result must not be modified. */
export function asObjects(value: unknown): JsonObject[] {
  const items = asArray(value);
  return items.every(isJsonObject) ? items : items.filter(isJsonObject);
}

/** Returns `value` if it is a string, and otherwise `""`. */
export function asString(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Returns `value` if it is a number, or the number in a `JSON.rawJSON` value. */
export function asNumber(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  return isJsonObject(value) && typeof value.rawJSON === "string" ? Number(value.rawJSON) : undefined;
}

/** Returns a string unchanged and any other value as JSON, or `""` for null and for what is not JSON. */
export function toText(value: unknown): string {
  if (typeof value === "string") return value;
  return value === null || value === undefined || findNonJsonValue(value) ? "" : JSON.stringify(value);
}

/** For a `key` of `Object.prototype`, assignment would call a setter or fail on a frozen prototype. */
export function defineOwnProperty(target: object, key: string | number, value: unknown): void {
  Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
}

export function tryParseJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

/**
 * Returns `target` with `changes`, where `undefined` removes a field. It is copied only if a field differs, and
 * an array with the same items does not differ.
 */
export function updateFields(target: JsonObject, changes: JsonObject): JsonObject {
  let updated = target;
  for (const [key, value] of Object.entries(changes)) {
    if (isSameValue(target[key], value)) continue;
    if (updated === target) updated = { ...target };
    if (value === undefined) delete updated[key];
    else updated[key] = value;
  }
  return updated;
}

/** Maps the objects in `list`. Its other items are unchanged, and so is a `list` that is not an array. */
export function mapObjects(list: unknown, mapObject: (item: JsonObject) => JsonObject): unknown {
  return Array.isArray(list) ? list.map((item) => (isJsonObject(item) ? mapObject(item) : item)) : list;
}

function isSameValue(left: unknown, right: unknown): boolean {
  if (!Array.isArray(left) || !Array.isArray(right)) return left === right;
  return left.length === right.length && left.every((item, index) => item === right[index]);
}
