// Re-emits a server's stream to a client. Events that need no validation are forwarded as they arrive; the
// remainder is written from the validated response, which may be a later attempt's.

import type { JsonObject } from "../util/json-object.ts";

/** Decides which of the answer's text is forwarded before the turn is validated. */
export interface TextFilter {
  /** Returns the text that may be forwarded now. */
  push(text: string): string;
  /** Whether text is being withheld. True before the first `push` if all text is. */
  readonly isBuffering: boolean;
}

export interface StreamWriterOptions {
  /** The client's own request. */
  request: JsonObject;
  textFilter: TextFilter;
}

export interface StreamEnding {
  /** Whether the response is from a later attempt than the events that `forwardEvent` received. */
  isRetry: boolean;
  /** How many leading characters of the response's text are omitted. It may be `Infinity`. */
  omittedTextLength: number;
  /** Further fields for the event that reports the finish reason. */
  extension: JsonObject;
}

/** One client's stream. Each method returns the events to send. */
export interface StreamWriter {
  /** Receives the events of at most one attempt. It never returns a call. */
  forwardEvent(event: JsonObject): JsonObject[];
  /** Completes the stream. Returns `undefined` if the client could not continue the conversation from `body`. */
  writeEnding(body: JsonObject, ending: StreamEnding): JsonObject[] | undefined;
  /** Returns the event on which the official client throws. `body` is an error body or an error event. */
  writeError(body: JsonObject): JsonObject;
}

export interface StreamFormat {
  /** Whether each event has an `event:` line, with the value of its `type`. */
  readonly hasEventNames: boolean;
  /** The data of the last event, if that is not JSON. */
  readonly terminator?: string;
  /** Text that clients ignore, which keeps a connection from being idle. */
  readonly keepAlive: string;
  /** Returns the error body in `event`, if it reports a failure. */
  findError(event: JsonObject): JsonObject | undefined;
  /** Returns `event` with arguments as text, which keeps their digits in an assembler. */
  stringifyArguments(event: JsonObject): JsonObject;
  createWriter(options: StreamWriterOptions): StreamWriter;
}

export const SSE_COMMENT = ":\n\n";

export function findErrorEvent(event: JsonObject): JsonObject | undefined {
  return event.error || event.type === "error" ? event : undefined;
}

export interface ItemClassifier {
  /** Returns `undefined` unless `item` is a text item. */
  readText(item: JsonObject): string | undefined;
  isCall(item: JsonObject): boolean;
}

/**
 * For a protocol whose stream is a sequence of items, returns what the client has yet to receive. The first
 * `forwardedCount` items were forwarded. If a text item is still open, all remaining text belongs in it.
 */
export function selectUnsent(
  items: readonly JsonObject[],
  { readText, isCall }: ItemClassifier,
  { isRetry, omittedTextLength }: StreamEnding,
  { forwardedCount, hasOpenText }: { forwardedCount: number; hasOpenText: boolean },
): { items: JsonObject[]; openText: string } {
  const text = items.map(readText).join("").slice(omittedTextLength);
  const isUnsent = (item: JsonObject, index: number) => {
    if (readText(item) !== undefined && (hasOpenText || text === "")) return false;
    return isRetry || index >= forwardedCount || isCall(item);
  };
  return { items: items.filter(isUnsent), openText: hasOpenText ? text : "" };
}
