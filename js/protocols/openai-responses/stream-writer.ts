// Re-emits a Responses stream. A response's id cannot change once it is sent, so nothing is sent until there is
// something to display: a turn of only calls then reaches the client under the id of its last attempt.

import {
  asJsonObject,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  mapObjects,
} from "../../util/json-object.ts";
import { toArgumentsText } from "../call-codec.ts";
import { readRefusal, readText } from "../model-response.ts";
import {
  findErrorEvent,
  type ItemClassifier,
  SSE_COMMENT,
  type StreamEnding,
  type StreamFormat,
  type StreamWriter,
  type StreamWriterOptions,
  selectUnsent,
  type TextFilter,
} from "../stream-writer.ts";
import { annotateCallId } from "./call-annotations.ts";
import { writeItemEvents, writePartEnding, writePartEvents } from "./item-events.ts";
import { getServerState, restoreEchoedFields } from "./request-state.ts";

/** Bounds the memory of a stream that never has anything to display. */
const MAX_DEFERRED_EVENTS = 64;
const OPENING_EVENT = /^response\.(created|queued|in_progress)$/;
const STRUCTURAL_EVENT = /^response\.(created|queued|in_progress|output_item\.\w+|content_part\.added)$/;

export const responsesStreamFormat: StreamFormat = {
  hasEventNames: true,
  keepAlive: SSE_COMMENT,
  findError: findErrorEvent,

  stringifyArguments(event) {
    const mapItem = (item: JsonObject) =>
      item.type === "function_call" ? { ...item, arguments: toArgumentsText(item.arguments) } : item;
    const { item, response } = event;
    if (isJsonObject(item)) return { ...event, item: mapItem(item) };
    if (!isJsonObject(response)) return event;
    return { ...event, response: { ...response, output: mapObjects(response.output, mapItem) } };
  },

  createWriter: (options) => new ResponsesStreamWriter(options),
};

const itemClassifier: ItemClassifier = {
  readText: ({ type, content }) =>
    type === "message" && !readRefusal(content) ? readText(content) : undefined,
  isCall: (item) => item.type === "function_call" || item.call_id !== undefined,
};

interface ForwardedItem {
  outputIndex: number;
  /** From its latest `added` or `done` event. */
  item: JsonObject;
  isDone: boolean;
  /** The completed parts of a message. */
  parts: JsonObject[];
  /** The forwarded text of its open part, if it has one. */
  openText: string | undefined;
}

class ResponsesStreamWriter implements StreamWriter {
  readonly #request: JsonObject;
  readonly #textFilter: TextFilter;
  /** Undefined once the client has received an event. */
  #deferredEvents: JsonObject[] | undefined = [];
  #responseId: unknown;
  /** False from the first item that must be buffered, so that the forwarded items are a prefix of the output. */
  #forwardsNewItems = true;
  #items: ForwardedItem[] = [];
  /** By the server's `output_index` and by item id. */
  readonly #itemsByKey = new Map<unknown, ForwardedItem>();
  #sequenceNumber = 0;

  constructor({ request, textFilter }: StreamWriterOptions) {
    this.#request = request;
    this.#textFilter = textFilter;
  }

  forwardEvent(event: JsonObject): JsonObject[] {
    const forwarded = this.#rewriteEvent(event);
    if (!forwarded) return [];
    const events = this.#deferredEvents ?? [];
    events.push(forwarded);
    const canDefer = events.length < MAX_DEFERRED_EVENTS && STRUCTURAL_EVENT.test(asString(event.type));
    if (this.#deferredEvents && canDefer) return [];
    this.#deferredEvents = undefined;
    return this.#numberEvents(events);
  }

  writeEnding(body: JsonObject, ending: StreamEnding): JsonObject[] | undefined {
    const hasStarted = !this.#deferredEvents;
    if (!hasStarted) this.#items = [];
    const openMessage = this.#items.findLast(({ item, isDone }) => !isDone && item.type === "message");
    const bodyItems = asObjects(body.output);
    const unsent = selectUnsent(bodyItems, itemClassifier, ending, {
      forwardedCount: this.#items.length,
      hasOpenText: openMessage !== undefined,
    });
    const newItems = hasStarted && ending.isRetry ? this.#linkRetry(unsent.items, body) : unsent.items;
    if (!newItems) return undefined;

    const opening = { ...body, status: "in_progress", error: null, incomplete_details: null, usage: null };
    const events: JsonObject[] = (hasStarted ? [] : ["response.created", "response.in_progress"]).map(
      (type) => ({
        type,
        response: { ...opening, output: [] },
      }),
    );
    for (const forwarded of this.#items.filter(({ isDone }) => !isDone)) {
      const finalItem = ending.isRetry ? undefined : bodyItems[forwarded.outputIndex];
      events.push(...closeItem(forwarded, forwarded === openMessage ? unsent.openText : "", finalItem));
    }
    const output = this.#items.map(({ item }) => item);
    for (const item of newItems) {
      const output_index = output.push(item) - 1;
      events.push(...writeItemEvents(item).map((event) => ({ ...event, output_index })));
    }
    const type = `response.${body.status === "completed" || body.status === "failed" ? body.status : "incomplete"}`;
    const id = hasStarted ? (this.#responseId ?? body.id) : body.id;
    return this.#numberEvents([...events, { type, response: { ...body, id, output }, ...ending.extension }]);
  }

  writeError(body: JsonObject): JsonObject {
    // The API documents flat fields, and OpenAI's Python client throws only if there is an `error` object.
    return { ...asJsonObject(body.error), ...body, type: "error", sequence_number: this.#sequenceNumber++ };
  }

  /** Returns `event` for the client's stream, or `undefined` if it must be buffered. */
  #rewriteEvent(event: JsonObject): JsonObject | undefined {
    const type = asString(event.type);
    if (OPENING_EVENT.test(type)) {
      const response = restoreEchoedFields(asJsonObject(event.response), this.#request);
      this.#responseId ??= response.id;
      return { ...event, response: { ...response, output: [] } };
    }
    if (event.response || type === "keepalive") return undefined;
    if (type === "response.output_item.added") return this.#addItem(event);

    const itemKeys = [event.output_index, event.item_id, asJsonObject(event.item).id];
    const itemKey = itemKeys.find((key) => key !== undefined);
    if (itemKey === undefined) return type.startsWith("response.audio.") ? event : undefined;
    const forwarded = this.#itemsByKey.get(itemKey);
    const isAboutCall = type.includes("function_call") || itemClassifier.isCall(asJsonObject(event.item));
    if (!forwarded || forwarded.isDone || isAboutCall) return undefined;

    const rewritten = forwarded.item.type === "message" ? this.#filterMessageEvent(event, forwarded) : event;
    if (!rewritten) return undefined;
    if (type === "response.output_item.done") Object.assign(forwarded, { item: event.item, isDone: true });
    return { ...rewritten, output_index: forwarded.outputIndex };
  }

  #addItem(event: JsonObject): JsonObject | undefined {
    const item = asJsonObject(event.item);
    if (itemClassifier.isCall(item) || this.#textFilter.isBuffering) this.#forwardsNewItems = false;
    const keys = [event.output_index, item.id].filter((key) => key !== undefined);
    if (!this.#forwardsNewItems) {
      for (const key of keys) this.#itemsByKey.delete(key);
      return undefined;
    }
    const forwarded = {
      outputIndex: this.#items.length,
      item,
      isDone: false,
      parts: [],
      openText: undefined,
    };
    this.#items.push(forwarded);
    for (const key of keys) this.#itemsByKey.set(key, forwarded);
    return { ...event, output_index: forwarded.outputIndex };
  }

  #filterMessageEvent(source: JsonObject, message: ForwardedItem): JsonObject | undefined {
    // llama.cpp omits the indexes, without which OpenAI's client throws.
    const event: JsonObject = source.item ? source : { content_index: message.parts.length, ...source };
    if (event.type === "response.output_text.delta") {
      const delta = this.#textFilter.push(asString(event.delta));
      message.openText = (message.openText ?? "") + delta;
      return delta === "" ? undefined : { ...event, delta };
    }
    // The events that complete a message repeat its whole text.
    if (this.#textFilter.isBuffering) return undefined;
    const part = asJsonObject(event.part);
    if (event.type === "response.content_part.added") message.openText = "";
    if (event.type === "response.content_part.done") {
      message.parts.push(part);
      message.openText = undefined;
    }
    return event;
  }

  /** Records in the first call of `items` how the next request must differ from what the client will send. */
  #linkRetry(items: JsonObject[], body: JsonObject): JsonObject[] | undefined {
    const lastKeptIndex = this.#items.findLastIndex(({ item }) => item.type !== "reasoning");
    const orphanIds = this.#items.slice(lastKeptIndex + 1).map(({ item }) => asString(item.id));
    const responseIds = getServerState(this.#request) === "chained" ? [asString(body.id)] : [];
    if (orphanIds.length === 0 && responseIds.length === 0) return items;

    const index = items.findIndex((item) => item.type === "function_call");
    const call = items[index];
    if (!call) return undefined;
    const linkedId = annotateCallId(asString(call.call_id), "responseId", responseIds);
    return items.with(index, { ...call, call_id: annotateCallId(linkedId, "orphanId", orphanIds) });
  }

  #numberEvents(events: JsonObject[]): JsonObject[] {
    return events.map((event) => ({ ...event, sequence_number: this.#sequenceNumber++ }));
  }
}

/** Completes an item that the server's events left open. `text` is appended to a message. */
function closeItem(forwarded: ForwardedItem, text: string, finalItem: JsonObject | undefined): JsonObject[] {
  const { item, parts, openText, outputIndex: output_index } = forwarded;
  let events: JsonObject[] = [];
  if (item.type === "message") {
    const part = { type: "output_text", text: (openText ?? "") + text, annotations: [] };
    if (openText !== undefined) events = writePartEnding(part, text, parts.length);
    else if (text !== "") events = writePartEvents(part, parts.length);
    forwarded.item = { ...item, status: "completed", content: events.length > 0 ? [...parts, part] : parts };
  } else if (finalItem && finalItem.type === item.type) {
    forwarded.item = { ...finalItem, id: item.id };
  }
  return [
    ...events.map((event) => ({ ...event, output_index, item_id: item.id })),
    { type: "response.output_item.done", output_index, item: forwarded.item },
  ];
}
