// Resolves each call of a response to its tool, and decides how its arguments are parsed.

import { type IssueCode, Stage } from "#constants";
import { getModelMessage } from "../bindings/model-text.ts";
import { findTextCalls, type MessageParts, type TextCall } from "../bindings/text-calls.ts";
import { schemalessHandle } from "../bindings/tool-handle.ts";
import { generateCallId } from "../protocols/call-ids.ts";
import { getParserFinishReason, isNormalFinish } from "../protocols/model-response.ts";
import type { ModelResponse, ToolCall, ToolChoice, ToolName } from "../protocols/types.ts";
import type { MaybeAsyncResult, ParserOptions } from "../tool/parser.ts";
import { parseArguments, type RegisteredTool, type ToolRegistry } from "../tool/registry.ts";
import type { ParseFailure } from "../types/result.ts";
import { toText } from "../util/json-object.ts";
import {
  createTextCallFailure,
  isEmptyArguments,
  parseEmptyCall,
  parseTextCall,
  UNKNOWN_TOOL_NAME,
} from "./text-calls.ts";

export interface CallScope {
  /** Returns the tools of `namespace`, which is `undefined` for top-level tools. */
  getRegistry(namespace: string | undefined): ToolRegistry | undefined;
  toolChoice: ToolChoice | undefined;
  /** Whether a call that the model wrote as text may be accepted. */
  acceptsTextCalls: boolean;
}

/** A call whose arguments have not been parsed yet. No user callback has run. */
export interface UnparsedCall {
  /** The call as the server sent it. */
  source: ToolCall;
  /** It was found in the text of the turn, so the server does not know its id. */
  isText: boolean;
  entry: RegisteredTool | undefined;
  /** The arguments as the model wrote them. `parse` updates this if it finds them in the text of the turn. */
  arguments: string;
  /** Runs the user's callbacks, and throws what they throw. */
  parse(options?: ParserOptions): MaybeAsyncResult<unknown>;
}

/** Returns the calls of `response`, or those in its text if it has none. `body` keys the generated ids. */
export function resolveCalls(response: ModelResponse, scope: CallScope, body: object): UnparsedCall[] {
  const { toolCalls, text, finishReason, hasOtherCalls } = response;
  const registry = scope.getRegistry(undefined);
  let parts: MessageParts | undefined;
  const splitText = () => {
    parts ??= findTextCalls(text, registry ? getToolNames(registry) : []);
    return parts;
  };
  if (toolCalls.length > 0) return toolCalls.map((call) => resolveCall(call, response, scope, splitText));

  const mayHaveTextCalls =
    isNormalFinish(finishReason.unified) && !hasOtherCalls && scope.toolChoice?.mode !== "none";
  if (!mayHaveTextCalls || text === "" || !registry?.entries.length) return [];
  return splitText().calls.map((call, index) => {
    const source = {
      id: generateCallId(body, index),
      name: call.name || UNKNOWN_TOOL_NAME,
      input: call.input,
    };
    return resolveTextCall(source, call, response, scope);
  });
}

export function getToolNames(registry: ToolRegistry): string[] {
  return registry.entries.flatMap((entry) => [entry.wireName, entry.tool.name]);
}

/** Whether the tool choice requires a call, and the turn ended normally without one. */
export function isCallMissing(
  response: ModelResponse,
  callCount: number,
  toolChoice: ToolChoice | undefined,
): boolean {
  const hasCalls = callCount > 0 || response.hasOtherCalls;
  return toolChoice?.mode === "required" && !hasCalls && isNormalFinish(response.finishReason.unified);
}

/** Returns the failure for a call to `tool` if `toolChoice` excludes it. Servers do not always enforce that. */
export function checkToolChoice(
  tool: ToolName,
  toolChoice: ToolChoice | undefined,
): ParseFailure | undefined {
  const allowed = toolChoice?.mode === "none" ? [] : toolChoice?.allowed;
  const matches = ({ name, namespace }: ToolName) =>
    namespace === tool.namespace && (name === tool.name || name === "*");
  if (!allowed || allowed.some(matches)) return undefined;
  if (allowed.length === 0)
    return createUnavailableFailure("tool-not-allowed", getModelMessage("no-tools-allowed"));
  const MAX_LISTED_TOOLS = 5;
  const names = allowed
    .slice(0, MAX_LISTED_TOOLS)
    .map(({ name, namespace }) => JSON.stringify(namespace ? `${namespace}.${name}` : name));
  const ending = allowed.length > MAX_LISTED_TOOLS ? ` and ${allowed.length - MAX_LISTED_TOOLS} more.` : ".";
  return createUnavailableFailure(
    "tool-not-allowed",
    getModelMessage("tool-not-allowed") + names.join(", ") + ending,
  );
}

function createUnavailableFailure(code: IssueCode, message: string): ParseFailure {
  return {
    ok: false,
    reason: "unknown-tool",
    issues: [{ path: [], code, message }],
    feedback: message,
  };
}

/** Returns the tool that `call` names, and a failure if there is none or it may not be called. */
function resolveTool(
  { name, namespace }: ToolCall,
  scope: CallScope,
):
  | { entry: RegisteredTool; failure?: ParseFailure | undefined }
  | { entry?: undefined; failure: ParseFailure } {
  const resolved = scope.getRegistry(namespace)?.resolveName(name);
  if (!resolved)
    return { failure: createUnavailableFailure("other-namespace", getModelMessage("other-namespace")) };
  if ("ok" in resolved) return { failure: resolved };
  return {
    entry: resolved,
    failure: checkToolChoice({ name: resolved.wireName, namespace }, scope.toolChoice),
  };
}

function resolveCall(
  source: ToolCall,
  response: ModelResponse,
  scope: CallScope,
  splitText: () => MessageParts,
): UnparsedCall {
  const { input } = source;
  const finishReason = getParserFinishReason(response);
  const { entry, failure } = resolveTool(source, scope);
  const call: UnparsedCall = { source, isText: false, entry, arguments: toText(input), parse };

  function parse(options?: ParserOptions): MaybeAsyncResult<unknown> {
    if (!entry || failure) {
      // The name may be truncated, so the finish reason is the more useful feedback.
      if (isNormalFinish(response.finishReason.unified)) return failure as ParseFailure;
      return schemalessHandle.parseText(Stage.Full, "", finishReason);
    }
    const parserOptions = addFinishReason(options, finishReason);
    const { text, toolCalls } = response;
    const isEmpty = isEmptyArguments(call.arguments) && (call.arguments !== "" || !input);
    if (!isEmpty || text === "" || !isNormalFinish(response.finishReason.unified)) {
      parserOptions.inputJson = call.arguments;
      return parseArguments(entry, input ?? undefined, parserOptions);
    }
    const { prose, calls } = splitText();
    const registry = scope.getRegistry(source.namespace);
    const context = {
      text,
      prose,
      calls: calls.filter(({ name, error }) => error || registry?.resolveName(name) === entry),
      isOnlyCall: toolCalls.length === 1,
      acceptsTextCalls: scope.acceptsTextCalls,
    };
    return parseEmptyCall(call, entry, context, parserOptions);
  }
  return call;
}

function resolveTextCall(
  source: ToolCall,
  textCall: TextCall,
  response: ModelResponse,
  scope: CallScope,
): UnparsedCall {
  const { entry, failure } = resolveTool(source, scope);
  const call: UnparsedCall = { source, isText: true, entry, arguments: textCall.input, parse };

  function parse(options?: ParserOptions): MaybeAsyncResult<unknown> {
    const error = scope.acceptsTextCalls ? textCall.error : "disabled";
    // The name in markup that cannot be read may be missing or truncated, so the error is the more useful feedback.
    if (!entry && error && textCall.error) return createTextCallFailure(undefined, error);
    if (!entry || failure) return failure as ParseFailure;
    if (error) return createTextCallFailure(entry, error);
    return parseTextCall(call, entry, textCall, addFinishReason(options, getParserFinishReason(response)));
  }
  return call;
}

function addFinishReason(
  options: ParserOptions | undefined,
  finishReason: string | undefined,
): ParserOptions {
  const { context, signal, skipCheck } = options ?? {};
  return { finishReason, context, signal, skipCheck, inputJson: undefined };
}
