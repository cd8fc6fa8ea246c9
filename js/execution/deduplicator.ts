// Detects a call that repeats an earlier one. Nothing here runs a user callback, so it also applies to history.

import { getModelMessage, toCanonicalJson } from "../bindings/model-text.ts";
import type { RegisteredTool } from "../tool/registry.ts";
import type { Tool } from "../tool/types.ts";
import { SchemaError } from "../types/errors.ts";
import { asJsonObject, type JsonObject } from "../util/json-object.ts";
import { type CallAnswer, type CallResult, createErrorResult } from "./call-result.ts";

const LOG_VERSION = 1;
const JSON_PROTOTYPES = [Object.prototype, Array.prototype, String.prototype, Boolean.prototype, null];

/** Two calls of one tool are identical if their `arguments` or their `value` are equal. Neither depends on the provider. */
export interface CallIdentity {
  /** The tool's original name. */
  tool: string;
  /** The arguments after decoding and coercion, as JSON with sorted keys. */
  arguments: string;
  /** The same after `prepare` and transforms. Absent if they have not run, or `replaceMember` refuses their result. */
  value?: string;
}

interface LoggedCall extends CallIdentity {
  /** Absent once another call may have taken effect, because the result may then be out of date. */
  answer?: { content: string; isError: boolean };
}

/** The calls that may have taken effect. It is JSON-serializable. */
export interface ExecutedCallLog {
  version: typeof LOG_VERSION;
  calls: LoggedCall[];
}

export interface DeduplicatorOptions {
  executedCalls?: ExecutedCallLog | undefined;
  /** The names of further tools that are never deduplicated. */
  repeatable?: readonly string[] | undefined;
}

/** `text` is the arguments as the model wrote them, for the wire schema of `parser`. */
export function getCallIdentity({ tool, parser }: RegisteredTool, text: string): CallIdentity {
  try {
    const value = parser.parseWithoutCallbacks(text);
    if (value !== undefined) return { tool: tool.name, arguments: toCanonicalJson(value) };
  } catch (error) {
    // A history may hold a call to an imported tool whose schema has since become unusable.
    if (!(error instanceof SchemaError)) throw error;
  }
  return { tool: tool.name, arguments: text };
}

/** Adds the `value` that the handler receives, since callbacks may map different arguments to one value. */
export function addFinalValue(identity: CallIdentity, value: unknown): CallIdentity {
  let jsonValue: unknown;
  try {
    jsonValue = JSON.parse(JSON.stringify(value, replaceMember));
  } catch {
    return identity;
  }
  return { ...identity, value: toCanonicalJson(jsonValue) };
}

/** A `JSON.stringify` replacer that throws for a member whose JSON could equal that of a different one. */
function replaceMember(this: JsonObject, key: string): unknown {
  const member = this[key];
  if (member === undefined || member === null) return member;
  if (typeof member === "bigint") return String(member);
  const prototype = Object.getPrototypeOf(member);
  if (prototype === Date.prototype) return (member as Date).toISOString();
  // Instances of any other class may differ in fields that JSON omits.
  if (JSON_PROTOTYPES.includes(prototype) || Number.isFinite(member)) return member;
  throw new TypeError(`member "${key}" is not JSON, a Date or a bigint`);
}

/** Returns the key for what the model wrote, which every identity has. */
export function toIdentityKey(identity: CallIdentity): string {
  return JSON.stringify(identity.tool) + identity.arguments;
}

/** Identical calls share a key. One call's `arguments` never match another's `value`: a transform may change units. */
export function getIdentityKeys(identity: CallIdentity | undefined): string[] {
  if (!identity) return [];
  const keys = [toIdentityKey(identity)];
  if (identity.value !== undefined) keys.push(`value${JSON.stringify(identity.tool)}${identity.value}`);
  return keys;
}

function findByKeys<T>(map: ReadonlyMap<string, T>, keys: readonly string[]): T | undefined {
  return keys.map((key) => map.get(key)).find((item) => item !== undefined);
}

/** Maps each of `calls` that repeats an earlier one to the first of them. A call without an identity is skipped. */
export function findDuplicates<Call>(
  calls: readonly Call[],
  getIdentity: (call: Call) => CallIdentity | undefined,
): Map<Call, Call> {
  const firstByDuplicate = new Map<Call, Call>();
  if (calls.length < 2) return firstByDuplicate;
  const firstByKey = new Map<string, Call>();
  for (const call of calls) {
    const keys = getIdentityKeys(getIdentity(call));
    const first = findByKeys(firstByKey, keys);
    if (first !== undefined) firstByDuplicate.set(call, first);
    else for (const key of keys) firstByKey.set(key, call);
  }
  return firstByDuplicate;
}

/** Records the calls that may have taken effect, across turns, and answers their duplicates. */
export class CallDeduplicator {
  readonly #repeatableNames: ReadonlySet<string>;
  readonly #callByKey = new Map<string, LoggedCall>();
  /** The calls that still have an `answer`. */
  #currentCalls: LoggedCall[] = [];

  constructor({ executedCalls, repeatable = [] }: DeduplicatorOptions = {}) {
    if (!Array.isArray(repeatable)) throw new TypeError("`repeatable` must be an array of tool names");
    this.#repeatableNames = new Set(repeatable);
    if (executedCalls === undefined) return;
    for (const call of validateLog(executedCalls).calls) this.#addCall(call, call.answer);
  }

  isRepeatable(tool: Pick<Tool, "name" | "repeatable">): boolean {
    return tool.repeatable || this.#repeatableNames.has(tool.name);
  }

  /** `key` is one of the results of `getIdentityKeys`. */
  hasKey(key: string): boolean {
    return this.#callByKey.has(key);
  }

  /** Returns the result for a call with `identity`, or `undefined` if no identical call is recorded. */
  answerDuplicate(identity: CallIdentity): CallResult | undefined {
    const original = findByKeys(this.#callByKey, getIdentityKeys(identity));
    if (!original) return undefined;
    if (!original.answer) return createErrorResult("duplicate", "stale-duplicate");
    const { content, isError } = original.answer;
    return { outcome: "duplicate", answer: { content: getModelMessage("duplicate") + content, isError } };
  }

  /**
   * Records one call that may have taken effect, which makes every earlier result stale. `identities` is empty
   * for a repeatable tool, and has several elements if the dialect of the call is not known.
   */
  recordCall(identities: readonly CallIdentity[], answer: CallAnswer): void {
    for (const call of this.#currentCalls) delete call.answer;
    this.#currentCalls = [];
    for (const identity of identities) this.#addCall(identity, answer);
  }

  /** Allows the recorded calls of these tools to run again. */
  evictTools(names: readonly string[]): void {
    for (const [key, { tool }] of this.#callByKey) {
      if (names.includes(tool)) this.#callByKey.delete(key);
    }
  }

  toJSON(): ExecutedCallLog {
    return {
      version: LOG_VERSION,
      calls: Array.from(new Set(this.#callByKey.values()), (call) => ({ ...call })),
    };
  }

  #addCall(identity: CallIdentity, answer: CallAnswer | undefined): void {
    const call: LoggedCall = { tool: identity.tool, arguments: identity.arguments };
    if (identity.value !== undefined) call.value = identity.value;
    for (const key of getIdentityKeys(call)) this.#callByKey.set(key, call);
    if (!answer) return;
    call.answer = { content: answer.content, isError: answer.isError };
    this.#currentCalls.push(call);
  }
}

/** Returns a log with the calls of both. The order of their calls is unknown, so every answer is stale. */
export function mergeCallLogs(log: ExecutedCallLog, otherLog: ExecutedCallLog | undefined): ExecutedCallLog {
  if (otherLog === undefined || JSON.stringify(log) === JSON.stringify(otherLog)) return log;
  const calls = [...log.calls, ...validateLog(otherLog).calls];
  return { version: LOG_VERSION, calls: calls.map(({ answer: _answer, ...identity }) => identity) };
}

/** An entry that was skipped would let its call run again, so any malformed entry is an error. */
function validateLog(log: unknown): ExecutedCallLog {
  const { version, calls } = asJsonObject(log);
  if (typeof version === "number" && version !== LOG_VERSION) {
    throw new TypeError(`\`executedCalls\` has version ${version}; only version ${LOG_VERSION} is supported`);
  }
  if (version !== LOG_VERSION || !Array.isArray(calls) || !calls.every(isLoggedCall)) {
    throw new TypeError("`executedCalls` must be the `executedCalls` object of an earlier result");
  }
  return { version, calls };
}

function isLoggedCall(call: unknown): call is LoggedCall {
  const { tool, arguments: text, value = "", answer } = asJsonObject(call);
  const { content, isError } = asJsonObject(answer);
  const hasValidAnswer =
    answer === undefined || (typeof content === "string" && typeof isError === "boolean");
  return typeof tool === "string" && typeof text === "string" && typeof value === "string" && hasValidAnswer;
}
