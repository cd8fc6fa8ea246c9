// Re-emits a Chat Completions stream.

import {
  asArray,
  asJsonObject,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  mapObjects,
  updateFields,
} from "../../util/json-object.ts";
import { toArgumentsText } from "../call-codec.ts";
import { readText } from "../model-response.ts";
import {
  SSE_COMMENT,
  type StreamEnding,
  type StreamFormat,
  type StreamWriter,
  type StreamWriterOptions,
  type TextFilter,
} from "../stream-writer.ts";
import { getSignedReasoningChanges } from "./signed-reasoning.ts";

export const chatStreamFormat: StreamFormat = {
  hasEventNames: false,
  terminator: "[DONE]",
  keepAlive: SSE_COMMENT,

  findError({ choices, ...fields }) {
    // Mistral's errors have no envelope.
    if (fields.object === "error" && !fields.error) return { error: fields };
    const error = fields.error || asObjects(choices).find((choice) => choice.error)?.error;
    return error ? { ...fields, error } : undefined;
  },

  stringifyArguments(chunk) {
    const mapFragment = (fragment: JsonObject) => {
      const called = asJsonObject(fragment.function);
      if (!isJsonObject(called.arguments)) return fragment;
      return { ...fragment, function: { ...called, arguments: toArgumentsText(called.arguments) } };
    };
    const mapMessage = (source: unknown) => {
      const message = asJsonObject(source);
      return updateFields(message, { tool_calls: mapObjects(message.tool_calls, mapFragment) });
    };
    const mapChoice = (choice: JsonObject) => ({
      ...choice,
      delta: mapMessage(choice.delta),
      message: mapMessage(choice.message),
    });
    return { ...chunk, choices: mapObjects(chunk.choices, mapChoice) };
  },

  createWriter: (options) => new ChatStreamWriter(options),
};

class ChatStreamWriter implements StreamWriter {
  readonly #textFilter: TextFilter;
  readonly #isUsageRequested: boolean;
  /** The `id`, `model` and other fields of the first chunk, which every later chunk repeats. */
  #envelope: JsonObject | undefined;
  /** The chunk with the finish reason, and its choice. */
  #finish: { fields: JsonObject; choice: JsonObject } | undefined;
  #hasUsageChunk = false;

  constructor({ request, textFilter }: StreamWriterOptions) {
    this.#isUsageRequested = asJsonObject(request.stream_options).include_usage === true;
    this.#textFilter = textFilter;
  }

  forwardEvent({ choices, usage, ...fields }: JsonObject): JsonObject[] {
    const nullUsage = usage === null && { usage };
    if (asArray(choices).length === 0) {
      this.#hasUsageChunk ||= this.#isUsageRequested && Boolean(usage);
      // Azure opens with a chunk that has a blank id and no choice.
      return usage ? [] : [{ ...fields, ...nullUsage, choices }];
    }
    const firstChoice = asObjects(choices).find(({ index }) => !index);
    if (!firstChoice) return [];
    // Some servers repeat the whole message so far, with its calls, beside each delta.
    const { message: _message, delta: source, ...choice } = firstChoice;
    if (choice.finish_reason) this.#finish = { fields, choice };

    const original = asJsonObject(source);
    const content = this.#filterContent(original.content);
    const delta = updateFields(original, { content, tool_calls: undefined, toolCalls: undefined });
    const isPartlyBuffered = delta !== original || choice.finish_reason || usage;
    if (isPartlyBuffered && !Object.values(delta).some(Boolean)) return [];
    this.#envelope ??= fields;
    return [{ ...fields, ...nullUsage, choices: [{ ...choice, delta, finish_reason: null }] }];
  }

  writeEnding({ choices, usage, ...bodyFields }: JsonObject, ending: StreamEnding): JsonObject[] {
    const { message, finish_reason } = asJsonObject(asArray(choices)[0]);
    const { content, tool_calls, ...messageFields } = asJsonObject(message);
    const envelope = this.#envelope ?? { ...bodyFields, object: "chat.completion.chunk" };
    const createChunk = (delta: JsonObject) => ({
      ...envelope,
      choices: [{ index: 0, delta, finish_reason: null }],
    });

    const text = readText(content).slice(ending.omittedTextLength);
    const deltas = [
      this.#getUnsentFields(messageFields, ending),
      text === "" ? {} : { content: text },
      ...asObjects(tool_calls).map((call, index) => ({ tool_calls: [{ ...call, index }] })),
    ];
    const finish = ending.isRetry ? undefined : this.#finish;
    // The assembler's value for a stream without a finish reason is not one that a server sends.
    const reason = !finish && finish_reason === "incomplete" ? null : finish_reason;
    const lastChunk = {
      ...bodyFields,
      ...envelope,
      ...finish?.fields,
      choices: [{ ...finish?.choice, index: 0, delta: {}, finish_reason: reason }],
      ...ending.extension,
    };
    const chunks = deltas.filter((delta) => Object.keys(delta).length > 0).map(createChunk);
    // A client that did not request usage may not expect a chunk without a choice.
    if (!this.#hasUsageChunk) return [...chunks, { ...lastChunk, usage }];
    return [...chunks, lastChunk, { ...envelope, choices: [], usage }];
  }

  writeError(body: JsonObject): JsonObject {
    return body;
  }

  /** Mistral's reasoning models send `content` as a list of parts. */
  #filterContent(content: unknown): unknown {
    if (typeof content === "string") return content && (this.#textFilter.push(content) || undefined);
    return mapObjects(content, (part) =>
      part.type === "text" ? { ...part, text: this.#textFilter.push(asString(part.text)) } : part,
    );
  }

  #getUnsentFields(fields: JsonObject, { isRetry }: StreamEnding): JsonObject {
    if (!this.#envelope) return fields;
    return isRetry ? updateFields(fields, { role: undefined, ...getSignedReasoningChanges(fields, {}) }) : {};
  }
}
