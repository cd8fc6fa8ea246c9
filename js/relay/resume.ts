// Restores the state of a run from its transcript, and resolves the calls that were left pending.

import type { CallAnswer } from "../execution/call-result.ts";
import { createAnswer, limitAnswer } from "../execution/content.ts";
import {
  addFinalValue,
  type CallDeduplicator,
  type CallIdentity,
  getCallIdentity,
  toIdentityKey,
} from "../execution/deduplicator.ts";
import { type Approvals, validateApprovals } from "../execution/options.ts";
import { resolveCalls, type UnparsedCall } from "../execution/parse-calls.ts";
import { getTextCallJson } from "../execution/text-calls.ts";
import type { ParsedCall } from "../execution/turn-reader.ts";
import type { Call } from "../execution/types.ts";
import { mapHistoryCalls } from "../protocols/history.ts";
import { createModelResponse } from "../protocols/model-response.ts";
import type { RequestProtocol } from "../protocols/request-protocol.ts";
import type { ToolCall, WireMessage } from "../protocols/types.ts";
import type { RegisteredTool } from "../tool/registry.ts";
import type { ToolLike } from "../toolkit/import-tool.ts";
import { getToolRegistry } from "../toolkit/toolkit.ts";
import type { Toolkit } from "../toolkit/types.ts";
import { isJsonObject, toText } from "../util/json-object.ts";
import { isPromiseLike } from "../util/promise.ts";
import {
  ALL_DIALECTS,
  convertCall,
  findEntry,
  inferToolkit,
  listPossibleIdentities,
} from "./call-dialect.ts";
import type { RunOptions } from "./options.ts";
import { createApproximateIdentity, createWildcardIdentity } from "./run-deduplicator.ts";
import { type AnsweredCall, classifyAnswer } from "./stored-history.ts";
import type { ToolkitSet } from "./toolkits.ts";

/** How the caller resolved the pending calls. */
export interface Resolution {
  /** The calls in `answers`. */
  answered: (AnsweredCall & { answer: CallAnswer })[];
  /** The calls in `approvals`. */
  decided: ToolCall[];
}

/** Throws a `TypeError` unless each of `pendingCalls` is in exactly one of `answers` and `approvals`. */
export function resolvePendingCalls(
  pendingCalls: readonly ToolCall[],
  { answers = {}, approvals = {} }: RunOptions<ToolLike, unknown>,
  maxResultLength: number,
): Resolution {
  if (!isJsonObject(answers)) throw new TypeError("`answers` must be an object that is keyed by call id");
  const ids = pendingCalls.map(({ id }) => id);
  validateApprovals(approvals, ids);
  const unknownId = Object.keys(answers).find((id) => !ids.includes(id));
  if (unknownId !== undefined) {
    throw new TypeError(
      `\`answers\` key "${unknownId}" matches no pending call; expected one of: ${ids.join(", ")}`,
    );
  }

  const resolution: Resolution = { answered: [], decided: [] };
  for (const call of pendingCalls) {
    const isAnswered = Object.hasOwn(answers, call.id);
    if (isAnswered === Object.hasOwn(approvals, call.id)) {
      throw new TypeError(
        `the pending call "${call.id}" must be in exactly one of \`approvals\` and \`answers\``,
      );
    }
    if (!isAnswered) {
      resolution.decided.push(call);
      continue;
    }
    const value = answers[call.id];
    if (isPromiseLike(value)) throw new TypeError(`\`answers["${call.id}"]\` is a promise: await it`);
    const answer = value instanceof Error ? { content: value.message, isError: true } : createAnswer(value);
    resolution.answered.push({
      call,
      argumentsInText: undefined,
      answer: limitAnswer(answer, maxResultLength),
    });
  }
  return resolution;
}

/** Throws a `TypeError` if an approved call has no handler. */
export function validateApprovedTools(
  calls: readonly UnparsedCall[],
  approvals: Approvals | undefined,
): void {
  for (const { source, entry } of calls) {
    if (!entry || entry.tool.run || approvals?.[source.id] !== true) continue;
    throw new TypeError(
      `\`approvals["${source.id}"]\` is true, but ${entry.tool.name} has no \`run\`; use \`answers\``,
    );
  }
}

/** The relay's own dialects take precedence. The others are converted only for a name that those do not have. */
function inferStoredToolkit(call: ToolCall, toolkits: ToolkitSet): Toolkit | undefined {
  return (
    inferToolkit(call, toolkits.listToolkits()) ?? inferToolkit(call, toolkits.listToolkits(ALL_DIALECTS))
  );
}

/** Returns the tool that a stored call names, in the dialect that the call was most likely written in. */
function findStoredEntry(call: ToolCall, toolkits: ToolkitSet): RegisteredTool | undefined {
  const toolkit = inferStoredToolkit(call, toolkits);
  return toolkit && findEntry(call, toolkit);
}

/**
 * Records a stored call that may have taken effect. One without an `entry` only makes earlier results stale.
 * `parsed` is known only for a pending call.
 */
export function recordStoredCall(
  deduplicator: CallDeduplicator,
  answered: AnsweredCall,
  { entry, call: parsed }: Pick<ParsedCall, "entry"> & { call?: Call },
): void {
  const isDeduplicated = entry && !deduplicator.isRepeatable(entry.tool);
  deduplicator.recordCall(
    isDeduplicated ? listStoredIdentities(entry, answered, parsed) : [],
    answered.answer,
  );
}

function listStoredIdentities(
  entry: RegisteredTool,
  { call, argumentsInText }: AnsweredCall,
  parsed: Call | undefined,
): CallIdentity[] {
  const input = toText(call.input);
  // Version 0.1 accepted arguments inside a sentence, which the parser now rejects.
  const bracedInput = input.slice(input.indexOf("{"), input.lastIndexOf("}") + 1);
  const texts = [...new Set([input, bracedInput || input, argumentsInText ?? input])];
  const identities = texts.flatMap((text) => listPossibleIdentities(entry, text));
  const literalIdentity = getCallIdentity(entry, input);
  if (parsed?.ok)
    return [literalIdentity, ...identities].map((identity) => addFinalValue(identity, parsed.value));
  if (identities.length === 0) return [literalIdentity, createWildcardIdentity(entry.tool.name)];
  return [...identities, ...identities.map(createApproximateIdentity)];
}

/**
 * Records every call in `answeredCalls` unless its answer shows that it did not run. If the caller gave
 * `executedCalls`, that lacks only the calls without a handler whose results the caller appended itself.
 * Returns whether the model has made a valid call.
 */
export function restoreExecutedCalls(
  deduplicator: CallDeduplicator,
  answeredCalls: readonly AnsweredCall[],
  toolkits: ToolkitSet,
  hasExecutedCalls: boolean,
): boolean {
  let hasValidCall = false;
  for (const answered of answeredCalls.map((stored) => applyTextArguments(stored, toolkits))) {
    const { call, answer } = answered;
    const entry = findStoredEntry(call, toolkits);
    const kind = classifyAnswer(answer.content);
    // An idempotent handler that failed may still have changed what an earlier call returned.
    if (kind === "not-run" || (kind === "failed" && !entry?.tool.idempotent)) continue;
    hasValidCall ||= entry !== undefined;

    const isUnrecorded = () =>
      entry !== undefined &&
      !deduplicator.isRepeatable(entry.tool) &&
      !deduplicator.hasKey(getIdentityKey(entry, call));
    const isNeeded = hasExecutedCalls
      ? kind === "result" && !entry?.tool.run && isUnrecorded()
      : // A duplicate may have matched by its final value, which cannot be computed without callbacks.
        kind !== "duplicate" || isUnrecorded();
    if (isNeeded) recordStoredCall(deduplicator, answered, { entry });
  }
  return hasValidCall;
}

/** Returns `answered` with the arguments of its text call as JSON, from the first dialect that can read them. */
function applyTextArguments(answered: AnsweredCall, toolkits: ToolkitSet): AnsweredCall {
  const { call, textCall } = answered;
  if (!textCall) return answered;
  const dialects = inferToolkit(call, toolkits.listToolkits()) ? undefined : ALL_DIALECTS;
  for (const toolkit of toolkits.listToolkits(dialects)) {
    const entry = findEntry(call, toolkit);
    if (!entry || entry !== findEntry({ ...call, name: textCall.name }, toolkit)) continue;
    const input = getTextCallJson(entry, textCall);
    if (typeof input === "string") return { ...answered, call: { ...call, input } };
  }
  return answered;
}

/** Prepares a stored call for parsing, as if the model had just made it. */
export function resolveStoredCall(
  call: ToolCall,
  toolkits: ToolkitSet,
  defaultToolkit: Toolkit,
): UnparsedCall {
  const registry = getToolRegistry(inferStoredToolkit(call, toolkits) ?? defaultToolkit);
  const response = { ...createModelResponse("stop"), toolCalls: [call] };
  const getRegistry = (namespace: string | undefined) => (namespace === undefined ? registry : undefined);
  const [resolved] = resolveCalls(
    response,
    { getRegistry, toolChoice: undefined, acceptsTextCalls: false },
    response,
  );
  return resolved as UnparsedCall;
}

/**
 * The call that runs after approval must be the one that was approved, but its text may be valid in two dialects
 * with different values. Returns `messages` with each such call converted to the dialect that resuming prefers.
 */
export function disambiguatePendingCalls(
  protocol: RequestProtocol,
  messages: readonly WireMessage[],
  pendingCalls: readonly ParsedCall[],
  toolkit: Toolkit,
  toolkits: ToolkitSet,
): WireMessage[] {
  const [preferredToolkit = toolkit] = toolkits.listToolkits();
  return mapHistoryCalls(protocol, messages, (stored) => {
    const pending = pendingCalls.find(({ call }) => call.id === stored.id);
    if (!pending?.entry) return stored;
    const original = { ...stored, name: pending.entry.wireName, input: pending.call.arguments };
    const resumedEntry = findStoredEntry(stored, toolkits);
    const isUnambiguous =
      resumedEntry && getIdentityKey(resumedEntry, stored) === getIdentityKey(pending.entry, original);
    return isUnambiguous ? stored : convertCall(original, toolkit, preferredToolkit);
  });
}

function getIdentityKey(entry: RegisteredTool, call: ToolCall): string {
  return toIdentityKey(getCallIdentity(entry, toText(call.input)));
}
