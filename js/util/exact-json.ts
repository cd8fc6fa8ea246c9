// Parses JSON so that `JSON.stringify` writes each number as it was received. `JSON.parse` alone would round a
// 64-bit seed, and turn 1.0 into what Python reads as an integer.

import { type Container, isContainer, type JsonObject, tryParseJson } from "./json-object.ts";

declare global {
  interface JSON {
    rawJSON(text: string): { readonly rawJSON: string };
  }
}

/** Far above any real request, and far below what overflows the stack of a recursive function. */
export const MAX_JSON_DEPTH = 256;

const NUMBER_LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

/** The depth of a message in a request: an item of a list that is a member of the root. */
const MESSAGE_DEPTH = 2;
/** Shorter text is faster to serialize again than to record. */
const MIN_RECORDED_LENGTH = 512;
const sourceTextByValue = new WeakMap<object, string>();

/**
 * Returns the value of `text`, with `JSON.rawJSON` in place of each number that would be written differently.
 * Returns `undefined` if `text` is not JSON, or is nested deeper than `MAX_JSON_DEPTH`.
 */
export function parseExactJson(text: string): unknown {
  const root: Container = { value: tryParseJson(text) };
  if (root.value === undefined) return undefined;
  if (new LiteralMatcher(text).matchValue(root, "value", 0)) return root.value;
  if (!isWithinDepth(root.value, MAX_JSON_DEPTH)) return undefined;
  return JSON.parse(text, (_key, value, context?: { source?: string }) =>
    typeof value === "number" ? toExactNumber(value, context?.source as string) : value,
  );
}

/** Like `JSON.stringify`, but copies the text of each long message that `parseExactJson` returned. It must be unmodified. */
export function stringifyRequest(request: JsonObject): string {
  const stringifyItem = (item: unknown) =>
    sourceTextByValue.get(item as object) ?? JSON.stringify(item) ?? "null";
  const members = Object.entries(request)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const text = Array.isArray(value) ? `[${joinLazily(value.map(stringifyItem))}]` : JSON.stringify(value);
      return `${JSON.stringify(key)}:${text}`;
    });
  return `{${joinLazily(members)}}`;
}

/** Like `texts.join()`, which copies every character. Engines defer a concatenation until its result is read. */
function joinLazily(texts: string[]): string {
  return texts.reduce((joined, text, index) => (index === 0 ? text : `${joined},${text}`), "");
}

/** Returns a copy of `value` with ordinary numbers. */
export function toPlainJson<T>(value: T): T {
  return value === undefined ? value : JSON.parse(JSON.stringify(value));
}

function toExactNumber(value: number, literal: string): unknown {
  return String(value) === literal ? value : JSON.rawJSON(literal);
}

function isWithinDepth(value: unknown, depth: number): boolean {
  if (!isContainer(value)) return true;
  return depth > 0 && Object.values(value).every((member) => isWithinDepth(member, depth - 1));
}

/**
 * Finds each number's literal by walking the parsed value and its text together. A reviver makes `JSON.parse` five
 * times slower, whereas this skips nearly all of a string, because its length is known.
 */
class LiteralMatcher {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Returns false if the value is too deep, or if a key in the text is a duplicate, reordered or escaped. */
  matchValue(container: Container, key: string | number, depth: number): boolean {
    const value = container[key];
    this.#skipSeparators();
    if (typeof value === "string") return this.#skipString(value);
    if (isContainer(value)) {
      const startOffset = this.#offset;
      if (depth === MAX_JSON_DEPTH || !this.#matchContainer(value, depth + 1)) return false;
      if (depth === MESSAGE_DEPTH && this.#offset - startOffset >= MIN_RECORDED_LENGTH) {
        sourceTextByValue.set(value, this.#text.slice(startOffset, this.#offset));
      }
      return true;
    }
    if (typeof value !== "number") return this.#skipToken(String(value));

    NUMBER_LITERAL.lastIndex = this.#offset;
    const literal = NUMBER_LITERAL.exec(this.#text)?.[0];
    if (literal === undefined || !Object.is(Number(literal), value)) return false;
    container[key] = toExactNumber(value, literal);
    return this.#skipToken(literal);
  }

  #matchContainer(container: Container, depth: number): boolean {
    if (Array.isArray(container)) {
      const hasAllItems =
        this.#skipToken("[") && container.every((_, index) => this.matchValue(container, index, depth));
      return hasAllItems && this.#skipToken("]");
    }
    const matchMember = (key: string) => {
      this.#skipSeparators();
      return (
        this.#text.startsWith(key, this.#offset + 1) &&
        this.#skipString(key) &&
        this.matchValue(container, key, depth)
      );
    };
    return this.#skipToken("{") && Object.keys(container).every(matchMember) && this.#skipToken("}");
  }

  #skipSeparators(): void {
    let code = this.#text.charCodeAt(this.#offset);
    while (code <= SPACE || code === COMMA || code === COLON) code = this.#text.charCodeAt(++this.#offset);
  }

  #skipToken(token: string): boolean {
    this.#skipSeparators();
    const isPresent = this.#text.startsWith(token, this.#offset);
    this.#offset += token.length;
    return isPresent;
  }

  /** Escapes only lengthen a string, so its closing quote is at least `value.length` characters ahead. */
  #skipString(value: string): boolean {
    const text = this.#text;
    if (text.charCodeAt(this.#offset) !== QUOTE) return false;
    for (let index = this.#offset + value.length; ; ) {
      index = text.indexOf('"', index + 1);
      if (index < 0) return false;
      let backslashCount = 0;
      while (text.charCodeAt(index - backslashCount - 1) === BACKSLASH) backslashCount++;
      this.#offset = index + 1;
      if (backslashCount % 2 === 0) return true;
    }
  }
}
