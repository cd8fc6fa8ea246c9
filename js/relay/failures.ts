// Converts errors to failures whose messages are safe to log.

import { getResultCodes } from "../execution/events.ts";
import type { Client } from "../protocols/client-types.ts";
import { redactApiKey } from "../protocols/redact-api-key.ts";
import { REASON_BY_ERROR_KIND, readServerError, type ServerError } from "../protocols/server-error.ts";
import type { RetryFailureReason } from "../retry/policy.ts";
import type { Result } from "../types/result.ts";
import type { Failure } from "./results.ts";

const MAX_MESSAGE_LENGTH = 500;
const MAX_CAUSE_DEPTH = 3;

/** The failure of one model. */
export interface ModelFailure extends Failure {
  /** Set if a request failed. */
  serverError?: ServerError | undefined;
}

const RETRY_FAILURE_MESSAGES: Record<RetryFailureReason, string> = {
  tries: "no valid output within `tries` attempts",
  truncated: "the output of the last attempt was truncated",
  repeated: "the model repeated an output that had failed",
  refused: "the model refused to answer",
};

/** Classifies what a client threw. The official clients keep the server's error body in `error`. */
export function readClientError(thrown: unknown): ServerError {
  const { error: body, code, status } = Object(thrown);
  if (!body) return readServerError({ message: describeError(thrown), code }, status);
  const error = readServerError(body, status);
  return status ? { ...error, message: `${status} ${error.message}` } : error;
}

/** "Connection error." is of little use without its causes. */
function describeError(thrown: unknown, depth = 0): string {
  const { message = thrown, cause } = Object(thrown);
  return cause && depth < MAX_CAUSE_DEPTH
    ? `${message} (${describeError(cause, depth + 1)})`
    : String(message);
}

/** The error may reach a log through a failure, and a model through feedback. */
export function redactCredentials(error: ServerError, { apiKey, authToken }: Client): ServerError {
  return { ...error, message: [apiKey, authToken].reduce<string>(redactApiKey, error.message) };
}

export function createRequestFailure(serverError: ServerError) {
  const { kind, status } = serverError;
  const line = serverError.message.replace(/\s+/g, " ");
  const message =
    line.length > MAX_MESSAGE_LENGTH ? `${line.slice(0, MAX_MESSAGE_LENGTH).toWellFormed()}…` : line;
  return {
    ok: false,
    reason: REASON_BY_ERROR_KIND[kind],
    message,
    ...(status && { status }),
    serverError,
  } as const;
}

/** `lastResults` are the parse results of the model's last response. */
export function createRetryFailure(
  reason: RetryFailureReason,
  lastResults: readonly Result<unknown>[],
): Failure {
  const codes = reason === "tries" || reason === "repeated" ? getResultCodes(lastResults).issues : [];
  const detail = codes.length > 0 ? ` (issues: ${codes.join(", ")}; see \`attempts\`)` : "";
  return { ok: false, reason, message: RETRY_FAILURE_MESSAGES[reason] + detail };
}

export function createAbortFailure(): Failure & { reason: "aborted" } {
  return { ok: false, reason: "aborted", message: "`signal` was aborted" };
}

export function createCallbackFailure(error: unknown): Failure & { reason: "callback" } {
  return {
    ok: false,
    reason: "callback",
    message: "a validation callback threw or timed out; see `error`",
    error,
  };
}
