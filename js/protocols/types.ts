// The protocol-independent form of a turn, and the part of an adapter that a toolkit needs.

import type { FinishKind } from "../bindings/model-text.ts";
import type { JsonObject } from "../util/json-object.ts";
import type { ServerError } from "./server-error.ts";
import type { StreamAssembler } from "./stream-assembler.ts";

/** One element of a request's `messages`, `input` or `contents`, in its protocol's own format. */
export type WireMessage = JsonObject;

export interface ToolName {
  name: string;
  /** A Responses namespace or an Anthropic toolset. Undefined for a top-level tool. */
  namespace?: string | undefined;
}

export interface ToolCall extends ToolName {
  id: string;
  /** The arguments as text, or the value that the server parsed from it. */
  input: unknown;
  /** The index of the call in the list that contains it. Undefined for a call that is to be added. */
  itemIndex?: number | undefined;
  /** The server sent no id, and must not receive the generated one. */
  omitsId?: boolean | undefined;
  /** `input` is free text for a tool without a schema. */
  isFreeform?: boolean | undefined;
  /** The call came from Mistral's client, which expects camel case in the result too. */
  isCamelCase?: boolean | undefined;
}

export interface TextBlock {
  type: "text";
  text: string;
}

export interface MediaBlock {
  type: "image" | "document";
  /** Base64. */
  data: string;
  mimeType: string;
  /** A file name or URI. */
  name?: string | undefined;
}

export type ContentBlock = TextBlock | MediaBlock;

export interface ToolResult {
  call: ToolCall;
  content: string | readonly ContentBlock[];
  isError: boolean;
}

export interface Usage {
  /** Includes cached tokens. */
  inputTokens: number;
  /** Includes `reasoningTokens`. */
  outputTokens: number;
  reasoningTokens: number;
}

export interface FinishReason {
  unified: FinishKind;
  /** The server's own value, or `""`. */
  raw: string;
}

export interface ModelResponse {
  finishReason: FinishReason;
  /** Everything addressed to the user, a refusal included, without reasoning. */
  text: string;
  /** Structured output: the text of the final answer, or the value that the server parsed from it. */
  output: unknown;
  /** The calls that the client must answer. Their ids are unique. */
  toolCalls: ToolCall[];
  /** Whether there are calls besides `toolCalls`: to tools that the server runs, or Responses' other call items. */
  hasOtherCalls: boolean;
  usage: Usage;
  /** The server's own usage object, for `addUsage`. */
  rawUsage: unknown;
  error?: ServerError | undefined;
}

export interface ToolChoice {
  mode: "auto" | "none" | "required";
  /** The only tools that may be called, by wire name. A namespace is given with the name `"*"`. */
  allowed?: ToolName[] | undefined;
}

/** What a request demands of its response. Servers do not always enforce it. */
export interface RequestConstraints {
  toolChoice: ToolChoice;
  tokenLimit?: number | undefined;
  /** How many alternative answers were requested. */
  choiceCount?: number | undefined;
}

/** How one server departs from its protocol. */
export interface Quirks {
  /** The call ids that it accepts. */
  callIdPattern?: RegExp;
  /** It accepts any tool name in a history, so a replayed call is never renamed. */
  acceptsAnyToolName?: boolean;
  /** It responds with 422 to a field that it does not know. */
  rejectsUnknownFields?: boolean;
  /** An assistant message must have non-null `content`. */
  requiresContent?: boolean;
  /** An assistant message must have `reasoning_content`. */
  requiresReasoningContent?: boolean;
  /** Its reasoning models reject `max_tokens`. Many other servers know only that field. */
  usesMaxCompletionTokens?: boolean;
  /** Its official client renames every field to camel case. */
  hasCamelCaseClient?: boolean;
  /** It may respond in Workers AI's own format, inside Cloudflare's `result` envelope or not. */
  hasWorkersAiFormat?: boolean;
}

export interface ReadContext {
  quirks: Quirks;
  constraints?: RequestConstraints | undefined;
}

/** Reads a model's turn and replies to it. No method modifies its arguments. */
export interface TurnProtocol {
  /** Completes "expected ..." in the error for a body that `parseResponse` does not recognize. */
  readonly responseDescription: string;
  /** Returns `undefined` unless `body` is a response. Use `readResponse`, which adds the common rules. */
  parseResponse(body: JsonObject, context: ReadContext): ModelResponse | undefined;
  /** `request` is a request body, or the parameters of the official client's method. */
  readConstraints(request: JsonObject): RequestConstraints;
  /** Returns the turn in `body` as the server accepts it in a history, with `calls` in place of its own. */
  writeAssistantTurn(body: JsonObject, calls: readonly ToolCall[], context: ReadContext): WireMessage[];
  /** `results` is not empty. */
  writeToolResults(results: readonly ToolResult[]): WireMessage[];
  /** `texts` is not empty. */
  writeUserMessages(texts: readonly string[]): WireMessage[];
  /** Undefined if the protocol's streams are not supported. */
  createStreamAssembler?(maxLength: number): StreamAssembler;
}
