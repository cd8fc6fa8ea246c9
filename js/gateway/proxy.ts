// Forwards a request to a path that no protocol validates. Its size is not limited.

import { NON_GENERATING_PATH_PATTERN, TOOL_DECLARATION_PATTERN } from "../protocols/http-protocols.ts";
import { type Bytes, concatenateBytes } from "./body.ts";
import { GatewayError } from "./errors.ts";
import type { GatewaySettings } from "./options.ts";
import { isPassthroughPath, type Route } from "./route.ts";
import type { UpstreamConnection } from "./upstream.ts";

const UPLOAD_CONTENT_TYPE = /^(multipart|image|audio|video)\/|octet-stream|pdf|jsonl|ndjson/i;
/** A JSON body up to this size is scanned before any of it is sent. A longer one is scanned while it is sent. */
const MAX_BUFFERED_BYTES = 1024 * 1024;
/** How many characters of a chunk are scanned again with the next, for a match that spans both. */
const OVERLAP_LENGTH = 256;

/** Refuses a JSON body that declares tools, since their calls would reach the client unvalidated. */
export async function proxyOtherPath(
  { body, headers }: Request,
  route: Route,
  connection: UpstreamConnection,
  settings: GatewaySettings,
): Promise<Response> {
  const isExempt =
    UPLOAD_CONTENT_TYPE.test(headers.get("content-type") ?? "") ||
    NON_GENERATING_PATH_PATTERN.test(route.path) ||
    isPassthroughPath(route, settings);
  if (!body || isExempt) return connection.proxyRequest(body);

  const scanner = new ToolScanner();
  const chunks = body.pipeThrough(
    new TransformStream<Bytes, Bytes>({
      transform: (chunk, controller) => controller.enqueue(scanner.scanChunk(chunk)),
    }),
  );
  const reader = chunks.getReader();
  const bufferedChunks: Bytes[] = [];
  while (scanner.isJson !== false && scanner.byteCount <= MAX_BUFFERED_BYTES) {
    const { done, value } = await reader.read();
    if (done) return connection.proxyRequest(concatenateBytes(bufferedChunks));
    bufferedChunks.push(value);
  }
  const resumedBody = new ReadableStream<Bytes>({
    start: (controller) => controller.enqueue(concatenateBytes(bufferedChunks)),
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  // The scanner's error aborts the upload, which `fetch` reports as a failed connection.
  return connection.proxyRequest(resumedBody).catch((error) => Promise.reject(scanner.error ?? error));
}

class ToolScanner {
  byteCount = 0;
  /** Undefined until the first character that is not whitespace. */
  isJson: boolean | undefined;
  error: GatewayError | undefined;
  readonly #decoder = new TextDecoder();
  #overlap = "";

  /** Returns `chunk`, or throws if the body so far declares a tool. */
  scanChunk(chunk: Bytes): Bytes {
    this.byteCount += chunk.byteLength;
    if (this.isJson === false) return chunk;
    const text = this.#overlap + this.#decoder.decode(chunk, { stream: true });
    if (text.trim() !== "") this.isJson ??= text.trimStart().startsWith("{");
    if (this.isJson && TOOL_DECLARATION_PATTERN.test(text)) {
      const message =
        "The request declares tools, and the gateway cannot validate responses on its path. " +
        "To forward it unvalidated, list the path in `passthrough`.";
      this.error = new GatewayError("unsupported_path", message);
      throw this.error;
    }
    this.#overlap = text.trimEnd().slice(-OVERLAP_LENGTH);
    return chunk;
  }
}
