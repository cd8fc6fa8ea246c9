// The connection to the upstream for one client request: which headers are forwarded in each direction.

import type { HttpProtocol } from "../protocols/http-protocol.ts";
import { redactApiKey } from "../protocols/redact-api-key.ts";
import { decodeText, readBody } from "./body.ts";
import { GatewayError } from "./errors.ts";
import type { GatewaySettings } from "./options.ts";
import { redactStream } from "./redact-stream.ts";

/** They describe one connection or a body's encoding, and `fetch` sets its own. */
const HOP_BY_HOP_HEADERS =
  /^(connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|host|proxy-.*|content-length|accept-encoding)$/;
/** Addressed to the gateway's own origin, or added by a proxy in front of it. `cf-aig-*` is for AI Gateway. */
const GATEWAY_REQUEST_HEADERS =
  /^(cookie|origin|referer|forwarded|via|true-client-ip|x-real-ip|x-forwarded-.*|sec-.*|cf-(?!aig-).*)$/;
/** With `apiKey`, only these are forwarded, since `authorize` may read its secret from any other header. */
const FORWARDED_HEADER_ALLOWLIST = /^(accept|content-type|content-encoding|user-agent)$/;
/** They would apply to the gateway's origin, or describe a body that `fetch` has decoded. */
const UPSTREAM_RESPONSE_HEADERS =
  /^(set-cookie|alt-svc|strict-transport-security|access-control-.*|content-encoding|x-toolgate-.*)$/;

const REDIRECT_STATUSES = [300, 301, 302, 303, 305, 307, 308];

type HeaderList = [name: string, value: string][];

export class UpstreamConnection {
  readonly #settings: GatewaySettings;
  readonly #url: string;
  readonly #request: Request;
  readonly #abortController = new AbortController();
  readonly #signal: AbortSignal;
  /** `apiKey`, and its spelling by a JSON encoder that escapes slashes. */
  readonly #keySpellings: string[];
  #headers: HeaderList;

  constructor(
    request: Request,
    signal: AbortSignal,
    url: URL,
    protocol: HttpProtocol,
    settings: GatewaySettings,
  ) {
    this.#settings = settings;
    this.#url = url.href;
    this.#request = request;
    this.#signal = AbortSignal.any([signal, this.#abortController.signal]);
    const { apiKey } = settings;
    this.#keySpellings = apiKey ? [...new Set([apiKey, apiKey.replaceAll("/", "\\/")])] : [];
    const headers = getEndToEndHeaders(request.headers);
    const isAllowed = (name: string) =>
      FORWARDED_HEADER_ALLOWLIST.test(name) || protocol.versionHeaders.includes(name);
    this.#headers = apiKey
      ? [
          ...headers.filter(([name]) => isAllowed(name)),
          ...Object.entries(protocol.createAuthHeaders(apiKey, request.headers)),
        ]
      : headers.filter(([name]) => !GATEWAY_REQUEST_HEADERS.test(name));
  }

  abortRequest(): void {
    this.#abortController.abort();
  }

  /** A `body` that is a stream must be the client's own, unchanged. */
  async sendRequest(body: BodyInit | null): Promise<Response> {
    const { fetch: sendUpstream = fetch } = this.#settings;
    // Some servers refuse an upload of unknown length.
    const contentLength = body instanceof ReadableStream && this.#request.headers.get("content-length");
    const headers: HeaderList = contentLength
      ? [...this.#headers, ["content-length", contentLength]]
      : this.#headers;
    // Under the first request's key, a retry would be refused, or would receive the first response again.
    this.#headers = this.#headers.filter(([name]) => !name.endsWith("idempotency-key"));

    const { method } = this.#request;
    const init = { method, headers, body, duplex: "half", signal: this.#signal, redirect: "manual" } as const;
    const response = await sendUpstream(this.#url, init).catch(() => this.throwConnectionError());
    if (REDIRECT_STATUSES.includes(response.status) || response.type === "opaqueredirect") {
      await response.body?.cancel();
      // A client that followed it would bypass the gateway, with its API key.
      throw new GatewayError(
        "upstream_redirect",
        "The upstream responded with a redirect, which is not followed.",
      );
    }
    return response;
  }

  /** Sends `body`, and returns the upstream's response as the client's without buffering it. */
  async proxyRequest(body: BodyInit | null): Promise<Response> {
    const response = await this.sendRequest(body);
    return this.createResponse(
      response,
      response.body && this.#keySpellings.reduce(redactStream, response.body),
    );
  }

  async readText(response: Response): Promise<string> {
    const bytes = await readBody(response, this.#settings.maxBodyBytes).catch(() =>
      this.throwConnectionError(),
    );
    return bytes ? decodeText(bytes) : this.throwSizeError();
  }

  /** Returns a response with the upstream's status and headers. */
  createResponse({ status, headers }: Response, body: BodyInit | null): Response {
    const forwarded = getEndToEndHeaders(headers).filter(([name]) => !UPSTREAM_RESPONSE_HEADERS.test(name));
    return new Response(body, {
      status,
      headers: forwarded.map(([name, value]) => [name, this.redactText(value)]),
    });
  }

  redactText(text: string): string {
    return this.#keySpellings.reduce(redactApiKey, text);
  }

  /** The cause is omitted, since it may quote a URL or a header. */
  throwConnectionError(): never {
    this.#signal.throwIfAborted();
    throw new GatewayError("upstream_unreachable", "The connection to the upstream failed or ended early.");
  }

  throwSizeError(): never {
    const message = `The upstream's response exceeds \`maxBodyBytes\`, which is ${this.#settings.maxBodyBytes}.`;
    throw new GatewayError("upstream_too_large", message);
  }
}

function getEndToEndHeaders(headers: Headers): HeaderList {
  const connectionHeaders = (headers.get("connection") ?? "").toLowerCase().split(/\s*,\s*/);
  return [...headers].filter(([name]) => !HOP_BY_HOP_HEADERS.test(name) && !connectionHeaders.includes(name));
}
