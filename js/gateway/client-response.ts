// The one response that the client receives for all attempts. It is a stream if an upstream response is one.

import type { HttpProtocol } from "../protocols/http-protocol.ts";
import type { StreamWriter } from "../protocols/stream-writer.ts";
import type { JsonObject } from "../util/json-object.ts";
import { createMalformedError, GatewayError } from "./errors.ts";
import { parseErrorBody, type UpstreamError } from "./read-upstream.ts";
import type { StreamedTextFilter } from "./text-filter.ts";
import type { UpstreamConnection } from "./upstream.ts";

/** Reported in the response headers, or in the last event of a stream. */
export interface ExchangeSummary {
  attempts: number;
  /** Repair codes, which never contain the model's text. */
  repairs: string[];
}

export interface Delivery {
  body: JsonObject;
  /** The upstream response that `body` came from. */
  source: Response;
  hasCalls: boolean;
  /** The arguments or the structured output in `body`. */
  validatedTexts: string[];
}

interface ClientStream {
  output: WritableStreamDefaultWriter<string>;
  writer: StreamWriter;
  textFilter: StreamedTextFilter;
  /** The upstream response whose events are forwarded as they arrive. */
  liveSource: Response | undefined;
}

export class ClientResponse {
  readonly #deferred = Promise.withResolvers<Response>();
  readonly #protocol: HttpProtocol;
  readonly #connection: UpstreamConnection;
  #stream: ClientStream | undefined;

  constructor(protocol: HttpProtocol, connection: UpstreamConnection) {
    this.#protocol = protocol;
    this.#connection = connection;
  }

  get promise(): Promise<Response> {
    return this.#deferred.promise;
  }

  get isStream(): boolean {
    return this.#stream !== undefined;
  }

  /** Responds with the status and headers of `source`. Its events are forwarded only if `isLive`. */
  openStream(source: Response, request: JsonObject, textFilter: StreamedTextFilter, isLive: boolean): void {
    const { readable, writable } = new TextEncoderStream();
    const output = writable.getWriter();
    // It rejects if the client cancels the body.
    output.closed.catch(() => this.#connection.abortRequest());
    const writer = this.#protocol.streamFormat.createWriter({ request, textFilter });
    this.#stream = { output, writer, textFilter, liveSource: isLive ? source : undefined };
    this.#deferred.resolve(this.#connection.createResponse(source, readable));
  }

  /** Resolves when the client is ready for more, so the upstream is read only as fast as the client reads. */
  async forwardEvents(source: Response, events: readonly JsonObject[]): Promise<void> {
    const { output, writer, liveSource } = this.#stream as ClientStream;
    const forwarded = source === liveSource ? events.flatMap((event) => writer.forwardEvent(event)) : [];
    const text = this.#connection.redactText(this.#formatEvents(forwarded));
    await output.write(text || this.#protocol.streamFormat.keepAlive);
  }

  /** Returns false, and sends nothing, if the stream so far prevents the client from continuing after `delivery`. */
  sendTurn({ body, source, hasCalls, validatedTexts }: Delivery, summary: ExchangeSummary): boolean {
    // A model that writes the key has read it in the request. Redaction must not change a value after validation.
    const isKeyInValue = validatedTexts.some((text) => this.#connection.redactText(text) !== text);
    const redactText = (text: string) => (isKeyInValue ? text : this.#connection.redactText(text));
    if (!this.#stream) {
      this.#sendBuffered(this.#connection.createResponse(source, redactText(JSON.stringify(body))), summary);
      return true;
    }
    const { writer, textFilter, liveSource } = this.#stream;
    const isRetry = source !== liveSource;
    // The client has already read why the calls are made. A retry's text beside them is about the feedback.
    const omitsRetryText = hasCalls && textFilter.forwardedLength > 0;
    const omittedTextLength = isRetry ? (omitsRetryText ? Infinity : 0) : textFilter.forwardedLength;
    const events = writer.writeEnding(body, { isRetry, omittedTextLength, extension: { toolgate: summary } });
    if (!events) return false;
    const { terminator } = this.#protocol.streamFormat;
    this.#closeStream(redactText(this.#formatEvents(events)) + (terminator ? `data: ${terminator}\n\n` : ""));
    return true;
  }

  sendUpstreamError({ text }: UpstreamError, source: Response, summary: ExchangeSummary): void {
    const redactedText = this.#connection.redactText(text);
    if (!this.#stream) {
      this.#sendBuffered(this.#connection.createResponse(source, redactedText || null), summary);
      return;
    }
    const body = parseErrorBody(redactedText);
    if (!body) throw createMalformedError(`to a retry has status ${source.status}, and no error object`);
    this.#closeStream(this.#formatEvents([this.#stream.writer.writeError(body)]));
  }

  /** Any `error` but a `GatewayError`, such as an abort, rejects the response or its body, as in `fetch`. */
  sendError(error: unknown, summary: ExchangeSummary): void {
    if (!(error instanceof GatewayError)) {
      this.#deferred.reject(error);
      this.#stream?.output.abort(error).catch(ignoreCancellation);
    } else if (this.#stream) {
      this.#closeStream(
        this.#formatEvents([this.#stream.writer.writeError(this.#protocol.writeError(error))]),
      );
    } else {
      this.#sendBuffered(error.toResponse(this.#protocol), summary);
    }
  }

  #sendBuffered(response: Response, { attempts, repairs }: ExchangeSummary): void {
    response.headers.set("x-toolgate-attempts", String(attempts));
    response.headers.set("x-toolgate-repairs", repairs.join(", ") || "none");
    this.#deferred.resolve(response);
  }

  #closeStream(finalText: string): void {
    const { output } = this.#stream as ClientStream;
    Promise.all([output.write(finalText), output.close()]).catch(ignoreCancellation);
  }

  #formatEvents(events: readonly JsonObject[]): string {
    const { hasEventNames } = this.#protocol.streamFormat;
    // A line break in an upstream's `type` would start another event.
    const formatName = ({ type }: JsonObject) => `event: ${String(type).replace(/[\r\n]/g, "")}\n`;
    return events
      .map((event) => `${hasEventNames ? formatName(event) : ""}data: ${JSON.stringify(event)}\n\n`)
      .join("");
  }
}

/** A write fails only if the client has cancelled the body, so the error cannot be reported to it. */
function ignoreCancellation(): void {}
