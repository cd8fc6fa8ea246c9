// The part of an adapter that writes requests. The relay and the gateway use it; a toolkit does not import it.

import type { JsonObject } from "../util/json-object.ts";
import type { CallCodec } from "./call-codec.ts";
import type { Quirks, ToolCall, ToolName, TurnProtocol, WireMessage } from "./types.ts";

/** Identifies the call that a result answers. A field that the protocol does not send is `""`. */
export interface ResultReference {
  id: string;
  name: string;
}

export type HistoryEntry =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; text: string; toolCalls: ToolCall[] }
  /** `isError` is always false in a protocol that has no such flag. */
  | { role: "tool"; reference: ResultReference; text: string; isError: boolean };

export interface MessageMapper {
  mapCall(call: ToolCall): ToolCall;
  mapResult(reference: ResultReference): ResultReference;
}

export interface MessageTarget {
  quirks: Quirks;
  /** The model that will receive the message. */
  model: string;
  /** Whether a different model wrote the message. */
  isForeign: boolean;
}

/** `format` is the `format` of a `responseFormat`. A protocol without a JSON mode treats `"json"` as `"text"`. */
export type OutputMode = { type: "schema"; format: unknown } | { type: "json" | "text" };

export type ClientMethod = (request: JsonObject, options: { signal: AbortSignal }) => PromiseLike<unknown>;

/** No method modifies its arguments. The functions in history.ts are built on those that take one message. */
export interface RequestProtocol extends TurnProtocol {
  readonly callCodec: CallCodec;
  /** Whether every result names its tool. */
  readonly resultsHaveNames?: boolean;
  /** The fields that `createRequest`, `setTools` and `enableStreaming` set, and those that conflict with them. */
  readonly reservedFields: readonly string[];

  /** Returns the method of the official `client` that sends a request, or `undefined` if it has none. */
  getClientMethod(client: unknown): ClientMethod | undefined;
  /** Returns `fields` with the model, the messages and a default for each required field. */
  createRequest(fields: JsonObject, model: string, messages: readonly WireMessage[]): JsonObject;
  getMessages(request: JsonObject): WireMessage[];
  setMessages(request: JsonObject, messages: readonly WireMessage[]): JsonObject;
  /** Adds `text` to the system prompt, without adding a second system message. */
  addSystemText(request: JsonObject, text: string): JsonObject;
  /** `definitions` are a toolkit's. If there are none, the fields that require tools are removed too. */
  setTools(request: JsonObject, definitions: readonly unknown[]): JsonObject;
  /** Renames the functions in the tool choice. */
  mapToolChoice(request: JsonObject, mapName: (tool: ToolName) => string): JsonObject;
  /** Replaces a tool choice that forces a call with the nearest one that allows text. */
  relaxToolChoice(request: JsonObject): JsonObject;
  setTokenLimit(request: JsonObject, tokenLimit: number, quirks: Quirks): JsonObject;
  setOutputMode(request: JsonObject, mode: OutputMode): JsonObject;
  /** Requests a stream that includes usage. Gemini selects streaming by the path instead. */
  enableStreaming(request: JsonObject, quirks: Quirks): JsonObject;

  writeAssistantText(text: string): WireMessage;
  readMessage(message: WireMessage): HistoryEntry[];
  /** Maps the calls and results in `message`, in order. */
  mapMessage(message: WireMessage, mapper: MessageMapper): WireMessage;
  /** Adds and removes fields as `target` requires. Returns `undefined` if nothing of `message` remains. */
  adaptMessage(message: WireMessage, target: MessageTarget): WireMessage | undefined;
  /** Returns two adjacent messages as one, or `undefined` if they should stay separate. */
  mergeMessages(first: WireMessage, second: WireMessage): WireMessage | undefined;
}
