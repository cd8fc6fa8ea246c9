// Recognizes a provider's response, or a captured stream of one.

import { createParser } from "eventsource-parser";
import { getProviderProfile, turnProtocols } from "../protocols/providers.ts";
import { DEFAULT_MAX_STREAM_LENGTH, type StreamAssembler } from "../protocols/stream-assembler.ts";
import { parseJsonDocument } from "../tool/json-document.ts";
import type { Provider } from "../types/provider.ts";
import type { ParseFailure } from "../types/result.ts";
import { asJsonObject, asObjects, asString, isJsonObject, type JsonObject } from "../util/json-object.ts";
import { parseInputDocument } from "./document.ts";
import { isResponsesCall, readFinishReason } from "./log-record.ts";
import { createInputFailure } from "./read-tools.ts";

export interface DetectedResponse {
  ok: true;
  /** A provider that has this response's protocol. Any Chat completion is `"generic"`. */
  provider: Provider;
  /** The response in the form that `kit.read` accepts. A stream has been assembled. */
  body: JsonObject;
  isStream: boolean;
  model: string | undefined;
  /** The text of a response that was not streamed, and its value. */
  source?: { text: string; value: unknown } | undefined;
}

type Signature = [Provider, (body: JsonObject) => unknown];

/** These are stricter than the protocols' readers, since arguments too may have `content` or `output`. */
const RESPONSE_SIGNATURES: Signature[] = [
  [
    "generic",
    ({ choices, object }) =>
      asObjects(choices).some(({ message }) => isJsonObject(message)) ||
      (object === "chat.completion" && Array.isArray(choices)),
  ],
  [
    "openai-responses",
    ({ output, object }) =>
      Array.isArray(output) &&
      (object === "response" ||
        hasItemOfType(output, "function_call", "reasoning") ||
        asObjects(output).some(({ role }) => role === "assistant")),
  ],
  [
    "anthropic",
    (body) =>
      Array.isArray(body.content) && ("stop_reason" in body || hasItemOfType(body.content, "tool_use")),
  ],
  ["gemini", isGeminiResponse],
  ["bedrock", ({ output }) => Array.isArray(asJsonObject(asJsonObject(output).message).content)],
  ["workers-ai", (body) => isWorkersAiResponse(asJsonObject(body.result ?? body), body)],
  ["mcp", ({ method, params }) => method === "tools/call" && asJsonObject(params).name],
  ["generic", isErrorBody],
];

const EVENT_SIGNATURES: Signature[] = [
  ["generic", ({ choices }) => asObjects(choices).some(({ delta }) => isJsonObject(delta))],
  ["openai-responses", ({ type }) => asString(type).startsWith("response.")],
  ["anthropic", ({ type }) => type === "message_start" || type === "content_block_start"],
  ["gemini", isGeminiResponse],
];

const SEVERAL_RESPONSES_MESSAGE =
  "expected one response, but there are several; check one at a time, or use `toolgate replay`";
/** The status line and headers that `curl -i` prints. */
const HTTP_HEAD = /^HTTP\/[\d.]+ \d{3}.*?\n\r?\n/s;
/** The start of a line that is neither blank, a comment, nor an SSE field that precedes `data`. */
const CONTENT_LINE = /^(?!:|event:|id:|retry:)\S.{0,6}/m;

/** Returns `undefined` if `text` is not a response, and a failure if it has several or is an unreadable stream. */
export function parseResponseInput(text: string): DetectedResponse | ParseFailure | undefined {
  const content = text.trimStart().replace(HTTP_HEAD, "");
  if (/^data: ?\{/.test(CONTENT_LINE.exec(content)?.[0] ?? "")) return parseEventStream(content);
  const document = parseInputDocument(text);
  if (!document.ok) return undefined;
  const { value } = document;
  if (typeof value === "string") {
    // A log may quote the response. Ranges in the quoted text would not index `text`.
    const quoted = value.length < text.length ? parseResponseInput(value) : undefined;
    return quoted?.ok ? { ...quoted, source: undefined } : quoted;
  }
  // One Chat chunk is an incomplete stream. Another protocol's event cannot be distinguished from arguments.
  const isChunk = isJsonObject(value) && "choices" in value;
  const response = detectResponse(value) ?? (isChunk ? assembleEvents([value]) : undefined);
  if (response) return response.isStream ? response : { ...response, source: { text, value } };
  return asObjects(value).some(detectResponse) ? createInputFailure(SEVERAL_RESPONSES_MESSAGE) : undefined;
}

/** `value` is a response, a record that contains one, a part that has its calls, or events of a stream. */
export function detectResponse(value: unknown): DetectedResponse | undefined {
  if (Array.isArray(value)) {
    if (value.length > 0 && value.every(isChatToolCall))
      return detectResponse({ role: "assistant", tool_calls: value });
    return assembleEvents(asObjects(value)) ?? (value.length === 1 ? detectResponse(value[0]) : undefined);
  }
  if (!isJsonObject(value)) return undefined;
  for (const body of listPossibleBodies(value)) {
    const provider = findProvider(RESPONSE_SIGNATURES, body);
    if (provider) return createResponse(provider, body, false);
  }
  return undefined;
}

function listPossibleBodies(value: JsonObject): JsonObject[] {
  const { model } = value;
  if (isResponsesCall(value)) return [{ model, status: readFinishReason(value), output: [value] }];
  // A Chat message, a choice, or a response of Ollama's own API.
  const choice = isChatMessage(value) ? { message: value } : value;
  if (isChatMessage(asJsonObject(choice.message))) {
    const finishReason = value.done === false ? "incomplete" : readFinishReason(value);
    return [{ model, choices: [{ ...choice, finish_reason: finishReason }] }];
  }
  // A line of a batch's results has `response.body` (OpenAI), `response` (Gemini) or `result.message` (Anthropic).
  const response = asJsonObject(value.response);
  return [value, response, asJsonObject(response.body), asJsonObject(asJsonObject(value.result).message)];
}

/** Workers AI's own format also has `tool_calls`, but neither a role nor a finish reason. */
function isChatMessage(value: JsonObject): boolean {
  return (
    Array.isArray(value.tool_calls) && (value.role === "assistant" || readFinishReason(value) !== undefined)
  );
}

function isChatToolCall(value: unknown): boolean {
  const call = asJsonObject(value);
  return "id" in call && typeof asJsonObject(call.function).arguments === "string";
}

function parseEventStream(text: string): DetectedResponse | ParseFailure {
  const payloads: string[] = [];
  // A capture may lack the blank line after its last event.
  createParser({ onEvent: ({ data }) => payloads.push(data.trim()) }).feed(`${text}\n\n`);
  const endIndex = payloads.indexOf("[DONE]");
  if (endIndex >= 0 && payloads.slice(endIndex).some((payload) => payload.startsWith("{")))
    return createInputFailure(SEVERAL_RESPONSES_MESSAGE);
  const events: unknown[] = [];
  for (const [index, payload] of payloads.entries()) {
    if (payload === "" || payload === "[DONE]") continue;
    const document = parseJsonDocument(payload);
    if (document.ok && document.repairs.length === 0) events.push(document.value);
    // A capture may also end inside an event. The stream is then incomplete.
    else if (index < payloads.length - 1)
      return createInputFailure(`event ${index + 1} of the stream is not JSON`);
  }
  return (
    assembleEvents(asObjects(events)) ??
    detectResponse(events[0]) ??
    createInputFailure("the stream is not in the format of any provider")
  );
}

function assembleEvents(events: JsonObject[]): DetectedResponse | undefined {
  const provider = events
    .values()
    .map((event) => findProvider(EVENT_SIGNATURES, event))
    .find(Boolean);
  if (!provider) return undefined;
  const protocol = turnProtocols[getProviderProfile(provider).protocol];
  const assembler = protocol.createStreamAssembler?.(DEFAULT_MAX_STREAM_LENGTH) as StreamAssembler;
  for (const event of events) assembler.push(event);
  return createResponse(provider, assembler.getResponse(), true);
}

function createResponse(provider: Provider, body: JsonObject, isStream: boolean): DetectedResponse {
  return {
    ok: true,
    provider,
    body,
    isStream,
    model: asString(body.model ?? body.modelVersion) || undefined,
  };
}

function findProvider(signatures: Signature[], body: JsonObject): Provider | undefined {
  return signatures.find(([, matches]) => matches(body))?.[0];
}

function hasItemOfType(list: unknown, ...types: unknown[]): boolean {
  return asObjects(list).some(({ type }) => types.includes(type));
}

function isGeminiResponse({ candidates, promptFeedback }: JsonObject): boolean {
  const isCandidate = ({ content, finishReason }: JsonObject) => finishReason || asJsonObject(content).parts;
  return asObjects(candidates).some(isCandidate) || isJsonObject(promptFeedback);
}

function isWorkersAiResponse(result: JsonObject, body: JsonObject): boolean {
  return (
    Array.isArray(result.tool_calls) ||
    (result !== body && "success" in body && ("response" in result || "choices" in result))
  );
}

function isErrorBody({ error, type: _type, request_id: _requestId, ...others }: JsonObject): boolean {
  const { message, code, type } = asJsonObject(error);
  return typeof message === "string" && (code ?? type) !== undefined && Object.keys(others).length === 0;
}
