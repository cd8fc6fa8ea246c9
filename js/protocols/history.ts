// Operations on a message history in any protocol. What is done to a message never depends on later ones,
// apart from merging, so prompt caches and signatures over earlier messages stay valid.

import { isJsonObject, toText } from "../util/json-object.ts";
import { toReplayableArguments } from "./replay-arguments.ts";
import type { HistoryEntry, RequestProtocol, ResultReference } from "./request-protocol.ts";
import type { Quirks, ToolCall, WireMessage } from "./types.ts";

/** The ids that every server accepts, unless it has a stricter `callIdPattern`. */
const PORTABLE_CALL_ID = /^[\w-]{1,40}$/;

export interface HistoryTarget {
  quirks: Quirks;
  /** The model that will receive the history. */
  model: string;
  /** Whether a different model wrote the message at `index`. Default: never. */
  isForeign?: ((index: number) => boolean) | undefined;
}

/** Returns `messages` in protocol-independent form, with one assistant entry for each turn. */
export function readHistory(protocol: RequestProtocol, messages: readonly WireMessage[]): HistoryEntry[] {
  const entries: HistoryEntry[] = [];
  for (const entry of messages.filter(isJsonObject).flatMap(protocol.readMessage)) {
    const last = entries.at(-1);
    if (last?.role === "assistant" && entry.role === "assistant") {
      last.text += entry.text;
      last.toolCalls.push(...entry.toolCalls);
    } else {
      entries.push(entry);
    }
  }
  return entries;
}

/** Maps every call in `messages`. Each result receives the new id and name of its call. */
export function mapHistoryCalls(
  protocol: RequestProtocol,
  messages: readonly WireMessage[],
  mapCall: (call: ToolCall, messageIndex: number) => ToolCall,
): WireMessage[] {
  /** The mapped calls of the latest turn, by original id. Calls without one are matched in order. */
  const unanswered = new Map<string, { references: ResultReference[]; answeredCount: number }>();
  const getKey = ({ id, name }: ResultReference) => id || (protocol.resultsHaveNames ? `\n${name}` : "");

  function mapAndRecordCall(call: ToolCall, messageIndex: number): ToolCall {
    const mapped = mapCall(call, messageIndex);
    const reference = { id: mapped.omitsId ? "" : mapped.id, name: mapped.name };
    const key = getKey(call);
    const queue = unanswered.get(key);
    if (queue?.answeredCount === 0) queue.references.push(reference);
    else unanswered.set(key, { references: [reference], answeredCount: 0 });
    return mapped;
  }

  function mapResult(reference: ResultReference): ResultReference {
    const queue = unanswered.get(getKey(reference));
    return queue?.references[queue.answeredCount++] ?? reference;
  }

  return messages.map((message, index) =>
    isJsonObject(message)
      ? protocol.mapMessage(message, { mapCall: (call) => mapAndRecordCall(call, index), mapResult })
      : message,
  );
}

/**
 * Returns `messages` as the server of `target` accepts them, whichever model wrote them: ids are valid and unique,
 * arguments are objects, another model's reasoning is removed, and adjacent messages of one role are merged.
 * Names and arguments stay in their dialect; convert them first, with `mapHistoryCalls`.
 */
export function sanitizeHistory(
  protocol: RequestProtocol,
  messages: readonly WireMessage[],
  { quirks, model, isForeign = () => false }: HistoryTarget,
): WireMessage[] {
  const usedIds = new Set<string>();
  let generatedCount = 0;

  function sanitizeId(id: string, messageIndex: number): string {
    const isValid = id !== "" && quirks.callIdPattern?.test(id) !== false;
    let sanitized = isValid && (!isForeign(messageIndex) || PORTABLE_CALL_ID.test(id)) ? id : "";
    while (sanitized === "" || usedIds.has(sanitized)) {
      sanitized = `call${String(generatedCount++).padStart(5, "0")}`;
    }
    usedIds.add(sanitized);
    return sanitized;
  }

  const sanitized = mapHistoryCalls(protocol, messages, (call, messageIndex) => {
    const input = call.isFreeform ? call.input : (toReplayableArguments(call.input) ?? {});
    return {
      ...call,
      id: call.omitsId ? call.id : sanitizeId(call.id, messageIndex),
      input: protocol.callCodec.argumentsType === "text" ? toText(input) : input,
    };
  });
  const adapted = sanitized.map((message, index) =>
    isJsonObject(message)
      ? protocol.adaptMessage(message, { quirks, model, isForeign: isForeign(index) })
      : message,
  );
  return appendMessages(
    protocol,
    [],
    adapted.filter((message) => message !== undefined),
  );
}

/** Returns `history` followed by `added`, each merged into its predecessor if the protocol requires that. */
export function appendMessages(
  protocol: RequestProtocol,
  history: readonly WireMessage[],
  added: readonly WireMessage[],
): WireMessage[] {
  const messages = [...history];
  for (const message of added) {
    const last = messages.at(-1);
    const merged = isJsonObject(last) && isJsonObject(message) && protocol.mergeMessages(last, message);
    if (merged) messages[messages.length - 1] = merged;
    else messages.push(message);
  }
  return messages;
}
