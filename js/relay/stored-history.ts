// Reads the calls and results that a transcript holds since the last user message. A transcript has no field for
// a call's outcome, so the answer texts that are matched here are a stored format.

import { getModelMessage, JsonProgress, type ModelMessageCode } from "../bindings/model-text.ts";
import { findTextCalls, isSingleObject, type TextCall } from "../bindings/text-calls.ts";
import { isEmptyArguments } from "../execution/text-calls.ts";
import { readHistory } from "../protocols/history.ts";
import type { HistoryEntry, RequestProtocol } from "../protocols/request-protocol.ts";
import type { ToolCall, WireMessage } from "../protocols/types.ts";
import { toText } from "../util/json-object.ts";

export interface AnsweredCall {
  call: ToolCall;
  /** The text of the turn, if it may hold the arguments: some servers leave them there. */
  argumentsInText: string | undefined;
  /** The call in the text of the turn that may have supplied the arguments. */
  textCall?: TextCall | undefined;
  answer: { content: string; isError: boolean };
}

export interface StoredHistory {
  /** In the order of their results, which is the order of execution. */
  answeredCalls: AnsweredCall[];
  /** The calls of the last turn that have no result. */
  pendingCalls: ToolCall[];
}

const NOT_RUN_MESSAGES: readonly ModelMessageCode[] = [
  "not-run",
  "no-handler",
  "call-again",
  "too-many-calls",
  "needs-approval",
  "other-namespace",
  "no-tools-allowed",
];
const NOT_RUN_PREFIXES: readonly ModelMessageCode[] = ["denied", "tool-not-allowed"];
/** The first line of the feedback on a rejected call. */
const FEEDBACK_HEADING =
  /^\S+ (?:(?:has \d+ problems?|was cut off|is too large|could not be read)\. .* and call it again|was not run\. If it is still needed, make a proper tool call)\.$/;

/** Any text that is not exactly one of toolgate's own answers is a `"result"`, whose call may have taken effect. */
export function classifyAnswer(content: string): "not-run" | "failed" | "duplicate" | "result" {
  const isMessage = (code: ModelMessageCode) => content === getModelMessage(code);
  const hasPrefix = (code: ModelMessageCode) => content.startsWith(getModelMessage(code));
  if (isMessage("failed")) return "failed";
  if (hasPrefix("duplicate") || isMessage("stale-duplicate")) return "duplicate";
  const isFeedback = FEEDBACK_HEADING.test(content.split("\n", 1)[0] ?? "");
  return isFeedback || NOT_RUN_MESSAGES.some(isMessage) || NOT_RUN_PREFIXES.some(hasPrefix)
    ? "not-run"
    : "result";
}

/** Throws a `TypeError` if a message follows a pending call. `getToolNames` identifies calls that were written as text. */
export function readStoredHistory(
  protocol: RequestProtocol,
  messages: readonly WireMessage[],
  getToolNames: () => string[],
): StoredHistory {
  const entries = readHistory(protocol, messages);
  const lastTurnIndex = entries.findLastIndex(({ role }) => role === "assistant");
  const lastUserIndex = entries.findLastIndex(
    (entry) => entry.role === "user" && !isWrittenByRelay(entry.text),
  );
  const answeredCalls: AnsweredCall[] = [];
  let turn: StoredTurn | undefined;
  for (const [index, entry] of entries.entries()) {
    if (entry.role === "assistant") {
      turn = new StoredTurn(entry, countTextResults(entries, index + 1), getToolNames);
      continue;
    }
    const answered = entry.role === "tool" || index > lastUserIndex ? turn?.matchResult(entry) : undefined;
    if (answered && index > lastUserIndex) answeredCalls.push(answered);
  }

  const pendingCalls = turn?.listUnansweredCalls() ?? [];
  if (pendingCalls.length > 0 && entries.slice(lastTurnIndex + 1).some(({ role }) => role !== "tool")) {
    throw new TypeError("pending calls must be answered before another message is added to `messages`");
  }
  return { answeredCalls, pendingCalls };
}

/** The relay writes feedback, and the results of calls that were written as text, as user messages. */
function isWrittenByRelay(text: string): boolean {
  return (
    readTextResult(text) !== undefined ||
    text === getModelMessage("call-required") ||
    text.startsWith(getModelMessage("malformed"))
  );
}

/** Returns the result in `text`, if that answers a call that was written as text. */
function readTextResult(text: string): string | undefined {
  const separatorIndex = text.startsWith(getModelMessage("result-of")) ? text.indexOf(": ") : -1;
  return separatorIndex < 0 ? undefined : text.slice(separatorIndex + 2);
}

function countTextResults(entries: readonly HistoryEntry[], startIndex: number): number {
  for (let index = startIndex; ; index++) {
    const entry = entries[index];
    if (entry?.role !== "user" || readTextResult(entry.text) === undefined) return index - startIndex;
  }
}

/**
 * Returns the calls in `text` if there is one for each of `resultCount` results, and otherwise none. Version 0.1
 * also ran calls with prose around them. Every JSON object in such a text was a call or its arguments.
 */
function recoverTextCalls(text: string, resultCount: number, toolNames: readonly string[]): TextCall[] {
  const findCalls = (source: string) => findTextCalls(source, toolNames).calls.filter(({ error }) => !error);
  const calls = findCalls(text);
  if (calls.length === resultCount) return calls;
  const recovered = listJsonObjects(text).flatMap((input): TextCall[] => {
    const envelopes = findCalls(input);
    return envelopes.length > 0 ? envelopes : [{ name: "", input, isMarkup: false, repairs: [] }];
  });
  return recovered.length === resultCount ? recovered : [];
}

/** Returns the text of each outermost object in `text`. */
function listJsonObjects(text: string): string[] {
  const objects: string[] = [];
  for (let start = text.indexOf("{"); start >= 0; ) {
    const progress = new JsonProgress();
    let end = start;
    do {
      const nextEnd = text.indexOf("}", end) + 1;
      if (nextEnd === 0) return objects;
      progress.append(text.slice(end, nextEnd));
      end = nextEnd;
    } while (progress.isOpen);
    objects.push(text.slice(start, end));
    start = text.indexOf("{", end);
  }
  return objects;
}

/** Most protocols have no error flag. */
function isUnknownOutcome(content: string): boolean {
  return content === getModelMessage("outcome-unknown");
}

/** Matches results to the calls of one assistant turn. */
class StoredTurn {
  readonly #text: string;
  readonly #textResultCount: number;
  readonly #getToolNames: () => string[];
  readonly #hasSingleCall: boolean;
  readonly #unansweredById: Map<string, ToolCall[]>;
  #unansweredTextCalls: TextCall[] | undefined;

  constructor(
    { text, toolCalls }: HistoryEntry & { role: "assistant" },
    textResultCount: number,
    getToolNames: () => string[],
  ) {
    this.#text = text;
    this.#textResultCount = textResultCount;
    this.#getToolNames = getToolNames;
    this.#hasSingleCall = toolCalls.length === 1;
    this.#unansweredById = Map.groupBy(toolCalls, ({ id }) => id);
  }

  listUnansweredCalls(): ToolCall[] {
    return [...this.#unansweredById.values()].flat();
  }

  matchResult(entry: HistoryEntry): AnsweredCall | undefined {
    if (entry.role !== "tool") return this.#matchTextCall(entry.text);
    const call = this.#unansweredById.get(entry.reference.id)?.shift();
    const hasArgumentsInText = this.#hasSingleCall && this.#text.includes("{") && isSingleObject(this.#text);
    const isError = entry.isError || isUnknownOutcome(entry.text);
    return (
      call && {
        call,
        argumentsInText: hasArgumentsInText ? this.#text : undefined,
        textCall:
          this.#hasSingleCall && isEmptyArguments(toText(call.input))
            ? findTextCalls(this.#text, this.#getToolNames()).calls[0]
            : undefined,
        answer: { content: entry.text, isError },
      }
    );
  }

  #matchTextCall(text: string): AnsweredCall | undefined {
    const content = readTextResult(text);
    if (content === undefined) return undefined;
    this.#unansweredTextCalls ??= recoverTextCalls(this.#text, this.#textResultCount, this.#getToolNames());
    const textCall = this.#unansweredTextCalls.shift();
    const name = text.slice(getModelMessage("result-of").length, text.indexOf(": "));
    // The tool's parser may still locate the arguments in the whole text.
    const call = { id: "", name, input: textCall?.input ?? this.#text };
    return {
      call,
      argumentsInText: undefined,
      textCall,
      answer: { content, isError: isUnknownOutcome(content) },
    };
  }
}
