// `JSON.stringify` converts NaN to null and a Date to a string, so valid JSON text does not imply a valid
// value. This module detects, before serialization, the values that it would alter or throw on.

import type { Path } from "../types/result.ts";

/** These bound only the traversal. The wasm enforces its own, stricter limits. */
const MAX_DEPTH = 256;
const MAX_VALUE_COUNT = 400_000;

export interface SerializationIssue {
  path: Path;
  code: "not-json" | "too-deep" | "too-many-values";
}

/**
 * Finds the first value in `root` that JSON cannot represent, or that `isExcluded` matches. A property
 * whose value is `undefined`, or that `isIgnored` matches, counts as absent.
 */
export function findNonJsonValue(
  root: unknown,
  isExcluded?: (value: object) => boolean,
  isIgnored?: (container: object, key: string) => boolean,
): SerializationIssue | undefined {
  let valueCount = 0;

  function visitValue(value: unknown, depth: number): SerializationIssue | undefined {
    if (++valueCount > MAX_VALUE_COUNT) return { path: [], code: "too-many-values" };
    if (typeof value === "string" || typeof value === "boolean" || value === null) return;
    if (Number.isFinite(value)) return;
    if (!isJsonContainer(value) || isExcluded?.(value)) return { path: [], code: "not-json" };
    if (depth > MAX_DEPTH) return { path: [], code: "too-deep" };

    // `Object.values` is much faster than reading each property by its key.
    const isArray = Array.isArray(value);
    const children: unknown[] = isArray ? value : Object.values(value);
    const keys = isIgnored && !isArray ? Object.keys(value) : undefined;
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      if ((child === undefined && !isArray) || (keys && isIgnored?.(value, keys[index] as string))) continue;
      const issue = visitValue(child, depth + 1);
      if (issue?.code === "not-json")
        issue.path.unshift(isArray ? index : (Object.keys(value)[index] as string));
      if (issue) return issue;
    }
  }
  return visitValue(root, 0);
}

/** Returns the keys of `value` that `JSON.stringify` omits: those that are inherited or not enumerable. */
export function getHiddenKeys(value: object): string[] {
  if (Array.isArray(value)) return [];
  const keys: string[] = [];
  for (let owner = value; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const key of Object.getOwnPropertyNames(owner)) {
      if (!Object.prototype.propertyIsEnumerable.call(value, key)) keys.push(key);
    }
  }
  return keys;
}

function isJsonContainer(value: unknown): value is Record<string | number, unknown> {
  const typeTag = Object.prototype.toString.call(value);
  if (typeTag !== "[object Object]" && typeTag !== "[object Array]") return false;
  return typeof (value as { toJSON?: unknown }).toJSON !== "function";
}
