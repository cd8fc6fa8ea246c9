// Reads the error bodies of all servers. They differ by server more than by protocol.

import {
  asArray,
  asJsonObject,
  asNumber,
  asString,
  isJsonObject,
  toText,
  tryParseJson,
} from "../util/json-object.ts";

export type ServerErrorKind =
  /** The server could not parse or validate what the model generated. The server itself is healthy. */
  | "malformed"
  /** Moderation blocked the input or the output. */
  | "refusal"
  | "auth"
  | "model-not-found"
  | "context-length"
  | "bad-request"
  | "unavailable";

export interface ServerError {
  kind: ServerErrorKind;
  /** It may quote the API key and the model's output. */
  message: string;
  status: number | undefined;
  /** The output that a `"malformed"` error is about, if the server returned it. */
  failedGeneration: string | undefined;
}

/** The public reason for a request that failed. A `"malformed"` error is normally a failed attempt instead. */
export const REASON_BY_ERROR_KIND = {
  malformed: "unavailable",
  refusal: "refused",
  auth: "auth",
  "model-not-found": "bad-request",
  "context-length": "bad-request",
  "bad-request": "bad-request",
  unavailable: "unavailable",
} as const satisfies Record<ServerErrorKind, string>;

const MALFORMED_CODES = ["tool_use_failed", "json_validate_failed", "output_parse_failed"];
/** Ollama and llama.cpp, under status 500. */
const MALFORMED_MESSAGE = /error parsing tool call|failed to parse tool call/i;
const OLLAMA_GENERATION = /raw='(.*)', err=/s;
const REFUSAL_CODES = ["content_filter", "content_policy_violation", "moderation_blocked"];
const CONTEXT_LENGTH_MESSAGE =
  /context[ _](length|window|size)|prompt is too long|input token count.{0,40}exceeds/i;
const RETRYABLE_STATUSES = [408, 409, 429];

/** Returns the error in a response body. Gemini's may be in a list, and Cloudflare's always is. */
export function findErrorObject(body: unknown): unknown {
  const { error, errors } = asJsonObject(Array.isArray(body) ? body[0] : body);
  return error || asArray(errors)[0];
}

/** `body` is an error body, or the error object inside one. `httpStatus` is ignored unless it is an error's. */
export function readServerError(body: unknown, httpStatus?: number): ServerError {
  const found = findErrorObject(body) ?? body;
  const error = isJsonObject(found) ? found : { message: found };
  const metadata = asJsonObject(error.metadata);
  // OpenRouter's own message is only "Provider returned error".
  const cause = toText(metadata.raw);
  const message = toText(error.message ?? error) + (cause && `: ${cause}`);
  const status = [httpStatus, error.status, error.code].map(asNumber).find(isErrorStatus);
  const upstreamError = asJsonObject(findErrorObject(tryParseJson(cause)));
  const code = asString(upstreamError.code) || asString(error.code);

  if (MALFORMED_CODES.includes(code) || MALFORMED_MESSAGE.test(message)) {
    const generation = error.failed_generation ?? upstreamError.failed_generation;
    const failedGeneration = toText(generation) || OLLAMA_GENERATION.exec(message)?.[1];
    return { kind: "malformed", message, status, failedGeneration };
  }
  const isFlagged = Array.isArray(metadata.reasons) || metadata.flagged_input !== undefined;
  const kind = isFlagged ? "refusal" : classifyError(code, message, status);
  return { kind, message, status, failedGeneration: undefined };
}

function classifyError(code: string, message: string, status: number | undefined): ServerErrorKind {
  if (REFUSAL_CODES.includes(code)) return "refusal";
  if (code === "model_not_found" || status === 404) return "model-not-found";
  if (code === "insufficient_quota" || status === 401 || status === 402 || status === 403) return "auth";
  if (status !== undefined && RETRYABLE_STATUSES.includes(status)) return "unavailable";
  if (code === "context_length_exceeded" || CONTEXT_LENGTH_MESSAGE.test(message)) return "context-length";
  return status === undefined || status >= 500 ? "unavailable" : "bad-request";
}

function isErrorStatus(status: number | undefined): boolean {
  return status !== undefined && status >= 400 && status <= 599;
}
