// Reads a JSON file or a pasted response without losing digits, and finds the source of any path in it.

import { MAX_DOCUMENT_BYTES } from "#constants";
import { callWasm, callWasmJson } from "../bindings/instance.ts";
import type { ParseFailure, ParseSuccess, Path, Result, TextRange } from "../types/result.ts";
import { addRanges } from "./positions.ts";

export interface JsonLocation {
  range: TextRange;
  /** The key, with its quotes, if the value is a member of an object. */
  keyRange?: TextRange;
  /** The one-based line of the key if there is one, and otherwise of the value. */
  line: number;
  /** One-based, in UTF-16 code units. */
  column: number;
  /** If `false`, the path does not exist, and this is the location of its nearest ancestor. */
  isExact: boolean;
}

export interface JsonDocument extends ParseSuccess<unknown> {
  /** Returns the location of each path. Each call reads the text once. */
  locate(paths: readonly Path[]): JsonLocation[];
}

/**
 * Like `parseJson`, for a document of up to 32 MiB. Issues and repairs have ranges, and an integer that a double
 * cannot represent is a `JSON.rawJSON` object, which `JSON.stringify` writes with all its digits.
 */
export function parseJsonDocument(text: string): JsonDocument | ParseFailure {
  if (typeof text !== "string") {
    throw new TypeError(`parseJsonDocument: \`text\` must be a string, got ${typeof text}`);
  }
  const output = callWasm((instance) => {
    instance.wasm.parseDocument(instance.writeInput(text.slice(0, MAX_DOCUMENT_BYTES + 1)));
    return instance.wasm.getOutput();
  });
  const parsed: Result<unknown> = JSON.parse(output, keepUnsafeNumber);
  const result = addRanges(parsed, undefined, text, null);
  return result.ok ? { ...result, locate: (paths) => locatePaths(text, paths) } : result;
}

/** A reviver for `JSON.parse`. */
export function keepUnsafeNumber(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const source = String(context?.source);
  return /^-?\d+$/.test(source) || !Number.isFinite(value) ? JSON.rawJSON(source) : value;
}

function locatePaths(text: string, paths: readonly Path[]): JsonLocation[] {
  const locations = callWasmJson<Omit<JsonLocation, "line" | "column">[]>(
    `${JSON.stringify(paths)}\n${text}`,
    (wasm, length) => wasm.locatePaths(length),
  );
  const getStart = ({ keyRange, range }: (typeof locations)[number]) => (keyRange ?? range).start;
  const lineBreaks = text.matchAll(/\r\n?|\n/g);
  let [line, lineStart, nextBreak] = [1, 0, lineBreaks.next().value];
  for (const location of locations.toSorted((left, right) => getStart(left) - getStart(right))) {
    for (; nextBreak && nextBreak.index < getStart(location); nextBreak = lineBreaks.next().value) {
      [line, lineStart] = [line + 1, nextBreak.index + nextBreak[0].length];
    }
    Object.assign(location, { line, column: getStart(location) - lineStart + 1 });
  }
  return locations as JsonLocation[];
}
