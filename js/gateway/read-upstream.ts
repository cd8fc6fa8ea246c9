// Reads one upstream response, streamed or not, into a response body or an error.

import { createParser } from "eventsource-parser";
import type { HttpProtocol } from "../protocols/http-protocol.ts";
import { findErrorObject, readServerError, type ServerError } from "../protocols/server-error.ts";
import { type StreamAssembler, StreamLimitError } from "../protocols/stream-assembler.ts";
import { parseExactJson, toPlainJson } from "../util/exact-json.ts";
import { isJsonObject, type JsonObject, tryParseJson } from "../util/json-object.ts";
import { decodeText } from "./body.ts";
import { createMalformedError } from "./errors.ts";
import type { UpstreamConnection } from "./upstream.ts";

/** A field or a comment of a server-sent event. */
const EVENT_START = /^\s*(data|event|id|retry)?:/;

/** The upstream's own report of a failure. The client receives it unchanged, apart from the API key. */
export interface UpstreamError {
  type: "error";
  /** The body of an HTTP response, or the data of an event. */
  text: string;
  error: ServerError;
}

export interface UpstreamBody {
  type: "body";
  body: JsonObject;
  /** The stream ended normally, but without a finish reason. */
  lacksFinishReason?: boolean;
}

export type UpstreamResult = UpstreamError | UpstreamBody;

export interface StreamReadOptions {
  maxLength: number;
  allowsMissingFinishReason: boolean;
  /** Receives the events that each read from the network completes, which may be none. */
  forwardEvents(events: JsonObject[]): Promise<void>;
}

/** Some servers ignore a request for a stream, and some label a stream as plain text or as JSON. */
export async function isEventStream(response: Response, isStreamRequested: boolean): Promise<boolean> {
  const contentType = response.headers.get("content-type") ?? "";
  if (!response.ok) return false;
  if (/event-stream/i.test(contentType)) return true;
  return (
    isStreamRequested && (!/json/i.test(contentType) || EVENT_START.test(await peekFirstChunk(response)))
  );
}

/** Returns `""` if the body fails, which its next reader reports. */
async function peekFirstChunk(response: Response): Promise<string> {
  const reader = response.clone().body?.getReader();
  const chunk = await reader?.read().catch(() => undefined);
  // It settles only when the other branch of the body has ended.
  reader?.cancel().catch(() => undefined);
  return chunk?.value ? decodeText(chunk.value) : "";
}

export async function readBufferedResponse(
  response: Response,
  protocol: HttpProtocol,
  connection: UpstreamConnection,
): Promise<UpstreamResult> {
  const text = await connection.readText(response);
  const body = parseExactJson(text);
  const isTurn = response.ok && isJsonObject(body) && protocol.parseResponse(body, { quirks: {} });
  if (isTurn) return { type: "body", body: rejectUnreadCalls(protocol, body) };
  // Some relays report an error under status 200.
  if (response.ok && !findErrorObject(body))
    throw createMalformedError(`is not ${protocol.responseDescription}`);
  return { type: "error", text, error: readServerError(body ?? text, response.status) };
}

export async function readStreamedResponse(
  response: Response,
  protocol: HttpProtocol,
  connection: UpstreamConnection,
  { maxLength, allowsMissingFinishReason, forwardEvents }: StreamReadOptions,
): Promise<UpstreamResult> {
  const { streamFormat } = protocol;
  const assembler = protocol.createStreamAssembler?.(maxLength) as StreamAssembler;
  let isTerminated = false;

  for await (const batch of readEventData(response, connection, maxLength)) {
    const events: JsonObject[] = [];
    let errorBody: JsonObject | undefined;
    for (const data of batch) {
      // Some relays end the streams of every protocol as Chat's are ended.
      isTerminated = data === "[DONE]";
      if (isTerminated) break;
      const event = parseExactJson(data);
      if (!isJsonObject(event)) throw createMalformedError("has an event that is not a JSON object");
      errorBody = streamFormat.findError(event);
      if (errorBody) break;
      events.push(rejectUnreadCalls(protocol, event));
      try {
        assembler.push(toPlainJson(streamFormat.stringifyArguments(event)));
      } catch (error) {
        if (error instanceof StreamLimitError) connection.throwSizeError();
        throw error;
      }
    }
    if (events.length > 0 || !isTerminated) await forwardEvents(events);
    if (errorBody)
      return { type: "error", text: JSON.stringify(errorBody), error: readServerError(errorBody) };
    if (isTerminated) break;
  }

  if (!assembler.isFinished && !isTerminated) connection.throwConnectionError();
  if (allowsMissingFinishReason) assembler.assumeFinished();
  return { type: "body", body: assembler.getResponse(), lacksFinishReason: !assembler.isFinished };
}

/** Returns the error in `text` as an object that a stream can carry, if it is one. */
export function parseErrorBody(text: string): JsonObject | undefined {
  const body = tryParseJson(text);
  const error = findErrorObject(body);
  if (isJsonObject(body) && (body.error || body.type === "error")) return body;
  return error ? { error } : undefined;
}

function rejectUnreadCalls(protocol: HttpProtocol, body: JsonObject): JsonObject {
  const cause = protocol.findUnreadCalls(body);
  if (cause) throw createMalformedError(cause);
  return body;
}

/** Yields the data of the server-sent events that each read from the network completes. */
async function* readEventData(
  { body }: Response,
  connection: UpstreamConnection,
  maxBufferSize: number,
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  const batch: string[] = [];
  let exceedsLimit = false;
  const parser = createParser({
    maxBufferSize,
    onEvent: ({ data }) => data.trim() && batch.push(data.trim()),
    onError: ({ type }) => {
      exceedsLimit ||= type === "max-buffer-size-exceeded";
    },
  });
  try {
    for await (const bytes of body ?? []) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      if (exceedsLimit) break;
      yield batch.splice(0);
    }
  } catch {
    connection.throwConnectionError();
  }
  if (exceedsLimit) connection.throwSizeError();
  // Some servers omit the blank line after their last event.
  parser.feed("\n\n");
  yield batch;
}
