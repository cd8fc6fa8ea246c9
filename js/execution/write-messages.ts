// Writes what follows a turn in the conversation: the turn itself, then the results or the feedback.

import { Stage } from "#constants";
import { getModelMessage } from "../bindings/model-text.ts";
import { findTextCalls } from "../bindings/text-calls.ts";
import { toResultText } from "../protocols/content.ts";
import { toReplayableArguments } from "../protocols/replay-arguments.ts";
import type { RequestProtocol } from "../protocols/request-protocol.ts";
import type {
  ModelResponse,
  ReadContext,
  ToolCall,
  ToolResult,
  TurnProtocol,
  WireMessage,
} from "../protocols/types.ts";
import type { ToolRegistry } from "../tool/registry.ts";
import { isJsonObject, toText } from "../util/json-object.ts";
import { getToolNames, type UnparsedCall } from "./parse-calls.ts";
import { getTextCallJson, UNKNOWN_TOOL_NAME } from "./text-calls.ts";

const VALID_NAME = /^[\w-]{1,64}$/;
/** The most characters of a server's error message that are shown to the model. */
const MAX_DETAIL_LENGTH = 400;

type ResolvedCall = Pick<UnparsedCall, "source" | "isText" | "entry">;
export type ResultContent = Omit<ToolResult, "call">;

/** Returns the turn in `body`, with the ids, names and arguments of its `calls` as the server accepts them. */
export function writeAssistantTurn(
  protocol: TurnProtocol,
  body: unknown,
  calls: readonly ResolvedCall[],
  context: ReadContext,
): WireMessage[] {
  if (!isJsonObject(body)) return [];
  const replayed = calls.filter((call) => !call.isText).map((call) => toReplayableCall(call, context));
  return protocol.writeAssistantTurn(body, replayed, context);
}

/** `results` has one element for each of `calls`. A call whose result is `undefined` stays unanswered. */
export function writeResults(
  protocol: TurnProtocol,
  calls: readonly ResolvedCall[],
  results: readonly (ResultContent | undefined)[],
): WireMessage[] {
  const answered = calls.flatMap(({ source }, index): ToolResult[] => {
    const result = results[index];
    return result ? [{ call: source, content: result.content, isError: result.isError }] : [];
  });
  if (answered.length === 0) return [];
  if (!calls[0]?.isText) return protocol.writeToolResults(answered);
  // The server knows no id for a call that was written as text.
  const prefix = getModelMessage("result-of");
  return protocol.writeUserMessages(
    answered.map(({ call, content }) => `${prefix}${call.name}: ${toResultText(content)}`),
  );
}

/**
 * Returns the messages that request another attempt after the finish kind `"malformed"`. `detail` says what was
 * wrong; by default that is the feedback on the call in the failed generation, or else the server's message.
 */
export function writeMalformedFeedback(
  protocol: RequestProtocol,
  { error }: ModelResponse,
  registry: ToolRegistry | undefined,
  detail?: string,
): WireMessage[] {
  const generation = error?.failedGeneration?.toWellFormed() ?? "";
  const serverMessage = error?.message.slice(0, MAX_DETAIL_LENGTH).toWellFormed();
  const cause = detail ?? (registry && findCallFeedback(generation, registry)) ?? serverMessage;
  const feedback = protocol.writeUserMessages([
    [getModelMessage("malformed"), cause].filter(Boolean).join("\n"),
  ]);
  return generation.trim() === "" ? feedback : [protocol.writeAssistantText(generation), ...feedback];
}

/** Runs no user callback. */
function findCallFeedback(text: string, registry: ToolRegistry): string | undefined {
  for (const call of findTextCalls(text, getToolNames(registry)).calls) {
    if (call.error) continue;
    const entry = registry.resolveName(call.name);
    if ("ok" in entry) return entry.feedback;
    const json = getTextCallJson(entry, call);
    const result = typeof json === "string" ? entry.parser.handle.parseText(Stage.Full, json, "stop") : json;
    if (!result.ok) return result.feedback;
  }
  return undefined;
}

/** A model may write a name that its own server rejects in a history, such as `multi_tool_use.parallel`. */
function toReplayableCall(call: ResolvedCall, { quirks }: ReadContext): ToolCall {
  const { source, entry } = call;
  const hasValidName = quirks.acceptsAnyToolName || VALID_NAME.test(source.name);
  const name = hasValidName ? source.name : (entry?.wireName ?? UNKNOWN_TOOL_NAME);
  if (source.isFreeform) return { ...source, name };
  return { ...source, name, input: toReplayableArguments(source.input) ?? unwrapArguments(call) ?? "{}" };
}

/** A tool accepts arguments that are double-encoded or in a list. The history must show what such a call did. */
function unwrapArguments({ source, entry }: ResolvedCall): string | undefined {
  const handle = entry?.parser.handle;
  if (!handle?.isCompiled) return undefined;
  const result = handle.parseText(Stage.Extract, toText(source.input), "stop");
  const encoded = result.ok ? handle.encodeArguments(result.value) : undefined;
  return isJsonObject(encoded) ? toText(encoded) : undefined;
}
