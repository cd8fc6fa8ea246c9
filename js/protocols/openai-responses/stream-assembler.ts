// Assembles the events of a Responses stream into a response.

import {
  asJsonObject,
  asNumber,
  asObjects,
  asString,
  type JsonObject,
  toText,
} from "../../util/json-object.ts";
import { removeRepeatedCalls, type StreamedCall } from "../repeated-calls.ts";
import { createTextDeltas, type Delta, measureLength, StreamAssembler } from "../stream-assembler.ts";

/** The status that each terminal event implies. */
const TERMINAL_STATUSES = new Map([
  ["response.completed", "completed"],
  ["response.incomplete", "incomplete"],
  ["response.failed", "failed"],
]);

interface PartialItem {
  /** From the item's latest `added` or `done` event. */
  item: JsonObject;
  isDone: boolean;
  /** The deltas since then: a call's arguments, or a message's text. */
  text: string;
  refusal: string;
  /** The index among the turn's calls. */
  callIndex: number | undefined;
}

export class ResponsesStreamAssembler extends StreamAssembler {
  readonly #response: JsonObject = {};
  readonly #items: PartialItem[] = [];
  /** By `output_index` and by item id. */
  readonly #itemsByKey = new Map<unknown, PartialItem>();
  #callCount = 0;
  #finalOutput: JsonObject[] = [];
  #status: string | undefined;

  get isFinished(): boolean {
    return this.#status !== undefined;
  }

  protected readEvent(event: JsonObject): Delta[] {
    const type = asString(event.type);
    if (type === "error" || event.error) {
      this.assignFields(this.#response, { error: event.error ?? event });
    } else if (this.isFinished) {
      return [];
    } else if (event.response) {
      this.#readLifecycleEvent(type, asJsonObject(event.response));
    } else if (type === "response.output_item.added" || type === "response.output_item.done") {
      return this.#readItem(event, type.endsWith("done"));
    } else if (type.endsWith(".delta")) {
      return this.#readDelta(event);
    }
    return [];
  }

  protected finishNormally(): void {
    this.#status = "completed";
  }

  protected buildResponse(): JsonObject {
    // The terminal event's output is authoritative, but some servers leave it empty.
    const items =
      this.#finalOutput.length > 0
        ? this.#finalOutput.map((item) => this.#completeFinalItem(item))
        : this.#items.map(buildItem);
    const output = removeRepeatedCalls(items, readStreamedCall);
    return { ...this.#response, object: "response", status: this.#status ?? "in_progress", output };
  }

  #readLifecycleEvent(type: string, { output, status, ...fields }: JsonObject): void {
    this.assignFields(this.#response, fields);
    const impliedStatus = TERMINAL_STATUSES.get(type);
    if (!impliedStatus) return;
    // The output repeats the items, so it counts only as far as it is longer.
    const assembledLength = measureLength(this.#items.map(buildItem));
    this.reserve(Math.max(0, measureLength(output) - assembledLength));
    this.#finalOutput = asObjects(output);
    this.#status = impliedStatus === "completed" ? asString(status) || impliedStatus : impliedStatus;
  }

  #readItem(event: JsonObject, isDone: boolean): Delta[] {
    let item = asJsonObject(event.item);
    const outputIndex = asNumber(event.output_index);
    const indexed = this.#itemsByKey.get(outputIndex);
    if (indexed?.isDone && isSameCall(indexed.item, item)) {
      return isDone ? this.#appendRepeatedArguments(indexed, asString(item.arguments)) : [];
    }
    const existing = isDone ? this.#findItem(outputIndex, item.id) : undefined;
    const previous = existing && buildItem(existing);
    const streamedArguments = asString(previous?.arguments);
    if (streamedArguments && !item.arguments) item = { ...item, arguments: streamedArguments };
    this.reserve(measureLength(item) - measureLength(previous));

    const callIndex = existing?.callIndex ?? (item.type === "function_call" ? this.#callCount++ : undefined);
    const partial = Object.assign(existing ?? {}, { item, isDone, text: "", refusal: "", callIndex });
    if (!existing) this.#items.push(partial);
    for (const key of [outputIndex, item.id]) if (key !== undefined) this.#itemsByKey.set(key, partial);
    if (existing && (streamedArguments || !item.arguments)) return [];
    return createCallDeltas(partial, asString(item.arguments));
  }

  /** Two different objects under one id and index are concatenated, so that they are refused as ambiguous. */
  #appendRepeatedArguments(partial: PartialItem, text: string): Delta[] {
    const previousText = asString(partial.item.arguments);
    if (text === "" || text === previousText) return [];
    this.reserve(text.length);
    partial.item = { ...partial.item, arguments: previousText + text };
    return createCallDeltas(partial, text);
  }

  #readDelta(event: JsonObject): Delta[] {
    const partial = this.#findItem(asNumber(event.output_index), event.item_id);
    const text = asString(event.delta);
    const isArguments = event.type === "response.function_call_arguments.delta";
    const isRefusal = event.type === "response.refusal.delta";
    if (!isArguments && !isRefusal && event.type !== "response.output_text.delta") return [];
    if (partial && !partial.isDone) {
      this.reserve(text.length);
      partial[isRefusal ? "refusal" : "text"] += text;
    }
    if (!isArguments) return createTextDeltas(text);
    return partial && text !== "" ? createCallDeltas(partial, text) : [];
  }

  #findItem(outputIndex: number | undefined, id: unknown): PartialItem | undefined {
    const [byIndex, byId] = [this.#itemsByKey.get(outputIndex), this.#itemsByKey.get(id)];
    if (outputIndex === undefined && id === undefined) return this.#items.at(-1);
    return byIndex && byIndex.item.id === id ? byIndex : (byId ?? byIndex);
  }

  /** Only a `done` event has the reasoning that can be replayed. Some servers send arguments only once. */
  #completeFinalItem(item: JsonObject): JsonObject {
    const partial = this.#itemsByKey.get(item.id);
    if (!partial || partial.item.type !== item.type) return item;
    if (item.type === "reasoning" && partial.isDone) return partial.item;
    const lacksArguments = item.type === "function_call" && !item.arguments;
    return lacksArguments ? { ...item, arguments: buildItem(partial).arguments } : item;
  }
}

function isSameCall(item: JsonObject, { type, call_id: id, name }: JsonObject): boolean {
  return type === "function_call" && Boolean(id) && id === item.call_id && name === item.name;
}

function readStreamedCall(item: JsonObject): StreamedCall | undefined {
  if (item.type !== "function_call") return undefined;
  return { id: asString(item.call_id), name: asString(item.name), text: toText(item.arguments) };
}

function createCallDeltas({ item, callIndex: index }: PartialItem, text: string): Delta[] {
  if (index === undefined) return [];
  return [{ type: "call", index, id: asString(item.call_id), name: asString(item.name), arguments: text }];
}

function buildItem({ item, isDone, text, refusal }: PartialItem): JsonObject {
  if (isDone) return item;
  if (item.type === "function_call") return { ...item, arguments: asString(item.arguments) + text };
  if (item.type !== "message") return item;
  const content = asObjects(item.content).concat(
    text ? { type: "output_text", text, annotations: [] } : [],
    refusal ? { type: "refusal", refusal } : [],
  );
  return { ...item, content };
}
