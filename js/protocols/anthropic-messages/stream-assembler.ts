// Assembles the events of a Messages stream into a message.

import {
  asArray,
  asJsonObject,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
  tryParseJson,
} from "../../util/json-object.ts";
import { removeRepeatedCalls, type StreamedCall } from "../repeated-calls.ts";
import { createTextDeltas, type Delta, measureLength, StreamAssembler } from "../stream-assembler.ts";

interface PartialBlock {
  block: JsonObject;
  /** The concatenated `partial_json`. */
  inputText: string;
  /** The index among the turn's calls. */
  callIndex: number | undefined;
}

export class AnthropicStreamAssembler extends StreamAssembler {
  readonly #message: JsonObject = {};
  readonly #usage: JsonObject = {};
  readonly #blocks: PartialBlock[] = [];
  readonly #blocksByIndex = new Map<unknown, PartialBlock>();
  #callCount = 0;

  get isFinished(): boolean {
    return Boolean(this.#message.stop_reason);
  }

  protected readEvent(event: JsonObject): Delta[] {
    switch (event.type) {
      case "message_start": {
        if (this.#blocks.length > 0) return this.#fail("the stream has a second `message_start`");
        const { content, usage, ...fields } = asJsonObject(event.message);
        this.#updateMessage(fields, usage);
        // A call that the server's own code made arrives complete, inside this event.
        return asArray(content).flatMap((block, index) => this.#startBlock(index, asJsonObject(block)));
      }
      case "content_block_start":
        // An earlier `tool_use` does not show that this block is complete.
        if (this.#message.stop_reason === "tool_use") this.#message.stop_reason = null;
        return this.#startBlock(event.index, asJsonObject(event.content_block));
      case "content_block_delta": {
        const partial = this.#blocksByIndex.get(event.index);
        if (!partial) return this.#fail("the stream has a delta for a block that was not started");
        return this.#applyDelta(partial, asJsonObject(event.delta));
      }
      case "content_block_stop": {
        const partial = this.#blocksByIndex.get(event.index);
        const text = partial?.inputText === "" ? getInitialInput(partial.block) : "";
        return partial && text !== "" ? createCallDeltas(partial, text) : [];
      }
      case "message_delta":
        this.#updateMessage(asJsonObject(event.delta), event.usage);
        return [];
      default:
        this.assignFields(this.#message, { error: event.error });
        return [];
    }
  }

  protected finishNormally(): void {
    this.#message.stop_reason = this.#callCount > 0 ? "tool_use" : "end_turn";
  }

  protected buildResponse(): JsonObject {
    const defaults = { type: "message", role: "assistant", stop_reason: null, stop_sequence: null };
    return {
      ...defaults,
      ...this.#message,
      content: removeRepeatedCalls(this.#blocks.map(buildBlock), readStreamedCall),
      usage: { ...this.#usage },
    };
  }

  #updateMessage(fields: JsonObject, usage: unknown): void {
    // The counts in an event are cumulative.
    this.assignFields(this.#usage, asJsonObject(usage));
    this.assignFields(this.#message, fields);
  }

  #startBlock(index: unknown, block: JsonObject): Delta[] {
    this.reserve(measureLength(block));
    const existing = this.#blocksByIndex.get(index);
    if (existing?.callIndex !== undefined && isSameCall(existing.block, block)) {
      // The arguments of both are concatenated, so that two different objects are refused as ambiguous.
      existing.inputText = (existing.inputText || getInitialInput(existing.block)) + getInitialInput(block);
      return [];
    }
    const callIndex = block.type === "tool_use" ? this.#callCount++ : undefined;
    const partial = { block: structuredClone(block), inputText: "", callIndex };
    this.#blocks.push(partial);
    this.#blocksByIndex.set(index, partial);
    return block.type === "text" ? createTextDeltas(asString(block.text)) : createCallDeltas(partial, "");
  }

  #applyDelta(partial: PartialBlock, { type, ...fields }: JsonObject): Delta[] {
    const { block } = partial;
    if (type === "input_json_delta") {
      const text = asString(fields.partial_json);
      this.reserve(text.length);
      partial.inputText += text;
      return text === "" ? [] : createCallDeltas(partial, text);
    }
    if (type === "text_delta" || type === "thinking_delta") {
      const key = type === "text_delta" ? "text" : "thinking";
      const text = asString(fields[key]);
      this.reserve(text.length);
      block[key] = asString(block[key]) + text;
      return key === "text" ? createTextDeltas(text) : [];
    }
    if (type === "citations_delta") {
      this.reserve(measureLength(fields));
      block.citations ??= [];
      asArray(block.citations).push(fields.citation);
    } else {
      // A signature or a compaction arrives complete.
      this.assignFields(block, fields);
    }
    return [];
  }

  #fail(message: string): Delta[] {
    this.#message.error ??= { type: "api_error", message };
    return [];
  }
}

function isSameCall(block: JsonObject, { id, name }: JsonObject): boolean {
  return Boolean(id) && id === block.id && name === block.name;
}

/** Returns the arguments that arrived in `content_block_start`, or `""` for the usual empty object. */
function getInitialInput({ input }: JsonObject): string {
  return typeof input === "string" || Object.keys(asJsonObject(input)).length > 0 ? toText(input) : "";
}

function readStreamedCall({ type, id, name, input }: JsonObject): StreamedCall | undefined {
  return type === "tool_use" ? { id: asString(id), name: asString(name), text: toText(input) } : undefined;
}

function createCallDeltas({ block, callIndex: index }: PartialBlock, text: string): Delta[] {
  if (index === undefined) return [];
  return [{ type: "call", index, id: asString(block.id), name: asString(block.name), arguments: text }];
}

function buildBlock({ block, inputText, callIndex }: PartialBlock): JsonObject {
  const copy = structuredClone(block);
  if (inputText.trim() === "") return copy;
  const input = tryParseJson(inputText);
  if (callIndex === undefined) return { ...copy, input: input ?? {} };
  // The text is kept if parsing loses anything, such as a duplicate key or a digit, so that it is what is validated.
  const isLossless = isJsonObject(input) && removeWhitespace(toText(input)) === removeWhitespace(inputText);
  return { ...copy, input: isLossless ? input : inputText };
}

function removeWhitespace(text: string): string {
  return text.replace(/\s+/g, "");
}
