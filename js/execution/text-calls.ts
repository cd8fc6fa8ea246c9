// Parses the arguments of calls that a model wrote as text, and of real calls that left theirs in the text.

import type { RepairCode, TextCallError } from "#constants";
import { isSingleObject, type MessageParts, type TextCall } from "../bindings/text-calls.ts";
import { ToolHandle } from "../bindings/tool-handle.ts";
import type { MaybeAsyncResult, ParserOptions } from "../tool/parser.ts";
import { findSchemaFailure, parseArguments, type RegisteredTool } from "../tool/registry.ts";
import type { ParseFailure, Result } from "../types/result.ts";

/** Replaces a name that is missing or illegal. Any other placeholder might resemble one of the tools. */
export const UNKNOWN_TOOL_NAME = "unknown_tool";

const EMPTY_ARGUMENTS = /^\s*(?:(?:\{\s*\}|null)\s*)?$/;

/** The call that is being parsed. `arguments` is replaced with the text that the tool's parser receives. */
interface ParseTarget {
  arguments: string;
}

/** What the text of a turn can say about one of its real calls. */
export interface TextContext extends MessageParts {
  text: string;
  /** Whether the turn has no other real call. */
  isOnlyCall: boolean;
  acceptsTextCalls: boolean;
}

export function isEmptyArguments(text: string): boolean {
  return EMPTY_ARGUMENTS.test(text);
}

/** `entry` is undefined if `error` precedes the tool's name. */
export function createTextCallFailure(entry: RegisteredTool | undefined, error: TextCallError): ParseFailure {
  return new ToolHandle(entry?.parser.handle.config ?? { name: "The tool" }, "").formatTextCallError(error);
}

/** Returns the arguments of `textCall` as JSON text for the wire schema. Runs no user callback. */
export function getTextCallJson(entry: RegisteredTool, textCall: TextCall): string | ParseFailure {
  if (textCall.error) return createTextCallFailure(entry, textCall.error);
  if (!textCall.isMarkup) return textCall.input;
  return findSchemaFailure(entry) ?? entry.parser.handle.convertMarkupToJson(textCall.input);
}

export function parseTextCall(
  target: ParseTarget,
  entry: RegisteredTool,
  textCall: TextCall,
  options: ParserOptions | undefined,
): MaybeAsyncResult<unknown> {
  if (!allowsRepair(entry)) return createTextCallFailure(entry, "disabled");
  const json = getTextCallJson(entry, textCall);
  if (typeof json !== "string") return json;
  target.arguments = json;
  return mapResult(parseArguments(entry, json, options), (result) => addRepairs(result, textCall.repairs));
}

/**
 * Parses a real call whose arguments are empty. Some servers leave them in the text, and the call must not run
 * without them. `context.calls` are the text calls that may be to this tool.
 */
export function parseEmptyCall(
  target: ParseTarget,
  entry: RegisteredTool,
  { text, prose, calls, isOnlyCall, acceptsTextCalls }: TextContext,
  options: ParserOptions | undefined,
): MaybeAsyncResult<unknown> {
  const parseAsWritten = () => parseArguments(entry, target.arguments, options);
  const mayUseText = isOnlyCall && allowsRepair(entry);

  const textCall = calls.find((call) => call.error || !isEmptyArguments(call.input));
  if (textCall) {
    const isUsable = mayUseText && calls.length === 1 && (acceptsTextCalls || prose.trim() === "");
    return isUsable && !textCall.error
      ? parseTextCall(target, entry, textCall, options)
      : createTextCallFailure(entry, "detached-arguments");
  }

  if (!mayUseText || !isSingleObject(text)) return parseAsWritten();
  return mapResult(parseArguments(entry, text, options), (result) => {
    if (!result.ok || result.repairs.some((repair) => repair.code === "key-stripped"))
      return parseAsWritten();
    target.arguments = text;
    return addRepairs(result, []);
  });
}

function allowsRepair(entry: RegisteredTool): boolean {
  return entry.parser.handle.config.repair !== false;
}

function addRepairs(result: Result<unknown>, codes: RepairCode[]): Result<unknown> {
  if (!result.ok) return result;
  const unlistedCodes = codes.filter((code) => !result.repairs.some((repair) => repair.code === code));
  const repairs = ["from-text" as const, ...unlistedCodes].map((code) => ({ path: [], code }));
  return { ...result, repairs: [...repairs, ...result.repairs] };
}

function mapResult(
  result: MaybeAsyncResult<unknown>,
  transform: (result: Result<unknown>) => MaybeAsyncResult<unknown>,
): MaybeAsyncResult<unknown> {
  return result instanceof Promise ? result.then(transform) : transform(result);
}
