// Re-emits a Messages stream. Clients apply deltas by `index`, so the indexes never have a gap.

import {
  asArray,
  asJsonObject,
  asObjects,
  asString,
  type JsonObject,
  mapObjects,
} from "../../util/json-object.ts";
import { toArgumentsText } from "../call-codec.ts";
import {
  findErrorEvent,
  type ItemClassifier,
  SSE_COMMENT,
  type StreamEnding,
  type StreamFormat,
  type StreamWriter,
  selectUnsent,
  type TextFilter,
} from "../stream-writer.ts";
import { isThinking } from "./turn.ts";

export const anthropicStreamFormat: StreamFormat = {
  hasEventNames: true,
  keepAlive: SSE_COMMENT,
  findError: findErrorEvent,

  stringifyArguments(event) {
    const mapBlock = (block: JsonObject) => {
      const hasArguments = blockClassifier.isCall(block) && Object.keys(asJsonObject(block.input)).length > 0;
      return hasArguments ? { ...block, input: toArgumentsText(block.input) } : block;
    };
    if (event.content_block) return { ...event, content_block: mapBlock(asJsonObject(event.content_block)) };
    const message = asJsonObject(event.message);
    return message.content
      ? { ...event, message: { ...message, content: mapObjects(message.content, mapBlock) } }
      : event;
  },

  createWriter: ({ textFilter }) => new AnthropicStreamWriter(textFilter),
};

const blockClassifier: ItemClassifier = {
  readText: (block) => (block.type === "text" ? asString(block.text) : undefined),
  isCall: (block) => block.type === "tool_use",
};

interface OpenBlock {
  /** The index in the client's stream. */
  index: number;
  isText: boolean;
}

class AnthropicStreamWriter implements StreamWriter {
  readonly #textFilter: TextFilter;
  #hasStarted = false;
  /** False from the first block that must be buffered, so that the forwarded blocks are a prefix of the message. */
  #forwardsNewBlocks = true;
  #blockCount = 0;
  /** By the server's index. Some servers stop all blocks only at the end. */
  readonly #openBlocks = new Map<unknown, OpenBlock>();
  /** The start of the last block, which has no text yet. The server rejects a history with a blank text block. */
  #deferredStart: JsonObject | undefined;
  #messageDelta: JsonObject | undefined;

  constructor(textFilter: TextFilter) {
    this.#textFilter = textFilter;
  }

  forwardEvent(event: JsonObject): JsonObject[] {
    if (event.type === "message_delta") this.#messageDelta = event;
    if (!this.#hasStarted) return this.#startMessage(event);
    switch (event.type) {
      case "content_block_start":
        return this.#startBlock(event);
      case "content_block_delta":
        return this.#forwardDelta(event);
      case "content_block_stop":
        return this.#stopBlock(event);
      case "message_start":
      case "message_delta":
      case "message_stop":
        return [];
      default:
        return [event];
    }
  }

  writeEnding(body: JsonObject, ending: StreamEnding): JsonObject[] {
    const { id, type, role, model, content, usage: bodyUsage, error: _error, ...delta } = body;
    const usage = { input_tokens: 0, output_tokens: 0, ...asJsonObject(bodyUsage) };
    const message = { id, type, role, model, content: [], stop_reason: null, stop_sequence: null, usage };
    const events: JsonObject[] = this.#hasStarted ? [] : [{ type: "message_start", message }];

    const openBlocks = [...this.#openBlocks.values()];
    if (this.#deferredStart) {
      openBlocks.pop();
      this.#blockCount--;
    }
    const openTextBlock = openBlocks.findLast((block) => block.isText);
    const { items, openText } = selectUnsent(asObjects(content), blockClassifier, ending, {
      forwardedCount: this.#blockCount,
      hasOpenText: openTextBlock !== undefined,
    });
    if (openTextBlock && openText !== "") events.push(createTextEvent(openTextBlock.index, openText));
    events.push(...openBlocks.map(({ index }) => ({ type: "content_block_stop", index })));

    // A message may hold the thinking of only one attempt.
    const omitsThinking = ending.isRetry && this.#hasStarted;
    const blocks = items.filter((block) => !(omitsThinking && isThinking(block)));
    return [
      ...events,
      ...blocks.flatMap((block) => writeBlockEvents(block, this.#blockCount++)),
      { ...this.#messageDelta, type: "message_delta", delta, usage, ...ending.extension },
      { type: "message_stop" },
    ];
  }

  writeError(body: JsonObject): JsonObject {
    return { ...body, type: "error" };
  }

  #startMessage(event: JsonObject): JsonObject[] {
    // A call that the server's own code made arrives inside this event.
    const hasContent = asArray(asJsonObject(event.message).content).length > 0;
    if (hasContent || this.#textFilter.isBuffering) this.#forwardsNewBlocks = false;
    this.#hasStarted = event.type === "message_start" && this.#forwardsNewBlocks;
    return this.#hasStarted ? [event] : [];
  }

  #startBlock(event: JsonObject): JsonObject[] {
    const block = asJsonObject(event.content_block);
    if (blockClassifier.isCall(block) || this.#textFilter.isBuffering) this.#forwardsNewBlocks = false;
    if (!this.#forwardsNewBlocks) return [];

    const events = this.#takeDeferredStart();
    const index = this.#blockCount++;
    const text = blockClassifier.readText(block);
    this.#openBlocks.set(event.index, { index, isText: text !== undefined });
    if (text === undefined) return [...events, { ...event, index }];
    this.#deferredStart = { ...event, index, content_block: { ...block, text: "" } };
    return [...events, ...this.#forwardText(index, text)];
  }

  #forwardDelta(event: JsonObject): JsonObject[] {
    const index = this.#openBlocks.get(event.index)?.index;
    if (index === undefined) return [];
    const { type, text } = asJsonObject(event.delta);
    if (type === "text_delta") return this.#forwardText(index, asString(text));
    return [...this.#takeDeferredStart(), { ...event, index }];
  }

  #forwardText(index: number, text: string): JsonObject[] {
    const forwardedText = this.#textFilter.push(text);
    return forwardedText === "" ? [] : [...this.#takeDeferredStart(), createTextEvent(index, forwardedText)];
  }

  #stopBlock(event: JsonObject): JsonObject[] {
    const block = this.#openBlocks.get(event.index);
    if (!block || (block.isText && this.#textFilter.isBuffering)) return [];
    this.#openBlocks.delete(event.index);
    const start = this.#deferredStart?.index === block.index ? this.#takeDeferredStart() : [];
    return [...start, { ...event, index: block.index }];
  }

  #takeDeferredStart(): JsonObject[] {
    const start = this.#deferredStart;
    this.#deferredStart = undefined;
    return start ? [start] : [];
  }
}

function createTextEvent(index: number, text: string): JsonObject {
  return { type: "content_block_delta", index, delta: { type: "text_delta", text } };
}

function writeBlockEvents(block: JsonObject, index: number): JsonObject[] {
  const { initialFields, deltas } = splitBlock(block);
  return [
    { type: "content_block_start", index, content_block: { ...block, ...initialFields } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

/** Returns the fields with which `block` starts, and the deltas that complete it. */
function splitBlock({ type, text, thinking, signature, input }: JsonObject): {
  initialFields: JsonObject;
  deltas: JsonObject[];
} {
  if (type === "text") return { initialFields: { text: "" }, deltas: [{ type: "text_delta", text }] };
  if (type === "thinking") {
    const deltas = [
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: asString(signature) },
    ];
    return { initialFields: { thinking: "", signature: "" }, deltas };
  }
  if (input === undefined) return { initialFields: {}, deltas: [] };
  const deltas = [{ type: "input_json_delta", partial_json: JSON.stringify(input) }];
  return { initialFields: { input: {} }, deltas };
}
