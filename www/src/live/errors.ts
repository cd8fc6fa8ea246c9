// User-facing descriptions of failed requests and runs. The library's own messages are written for logs.

import type { FailureReason } from "toolgate/slim/relay";
import { getErrorMessage } from "../format.ts";
import { type Exchange, REQUEST_TIMEOUT_SECONDS } from "./clients.ts";

const MAX_MESSAGE_LENGTH = 500;
/** A shorter key is a placeholder, such as "none", which may occur in any text. */
const MIN_KEY_LENGTH = 8;
const HTML_TAG = /<(?:!doctype|html|head|body|title|h1)\b/i;

const FAILURE_DESCRIPTIONS: Partial<Record<FailureReason, string>> = {
  tries: "No attempt produced a valid call.",
  turns: "No attempt produced a valid call.",
  repeated: "The model repeated a call that had been rejected.",
  truncated: "The output was still truncated at the last attempt.",
  refused: "The model refused to answer, or the provider withheld its output.",
  unavailable: "No model returned a completion.",
  auth: "The relay rejected the API key.",
  "bad-request": "The relay rejected the request.",
  aborted: "You stopped the run.",
};

export function describeFailure(reason: FailureReason, exchanges: readonly Exchange[]): string {
  if (reason === "unavailable" && exchanges.length > 0 && exchanges.every(isNetworkError)) {
    return "The relay could not be reached. Check its URL, and that it allows this page’s origin (CORS).";
  }
  const description = FAILURE_DESCRIPTIONS[reason] ?? "The run failed.";
  const lastMessage = getErrorMessage(exchanges.at(-1)?.error);
  return reason === "bad-request" && /max_(?:completion_)?tokens/.test(lastMessage)
    ? `${description} Try another “Token limit parameter”.`
    : description;
}

/** `providerMessage` is the error in a response that had status 200. */
export function describeRequestError(
  exchange: Exchange,
  providerMessage: string | undefined,
  apiKey: string,
): string {
  const { error, response, hasTimedOut } = exchange;
  if (hasTimedOut) return `The request timed out after ${REQUEST_TIMEOUT_SECONDS} seconds.`;
  if (isNetworkError(exchange)) return "The connection failed, or the browser blocked the response.";
  const message =
    providerMessage ??
    (error ? getErrorMessage(error) : `The response is not a chat completion: ${JSON.stringify(response)}`);
  if (HTML_TAG.test(message)) return "The server responded with an HTML page instead of JSON.";
  const redacted = apiKey.length >= MIN_KEY_LENGTH ? message.replaceAll(apiKey, "[redacted]") : message;
  return redacted.length > MAX_MESSAGE_LENGTH
    ? `${redacted.slice(0, MAX_MESSAGE_LENGTH).toWellFormed()}…`
    : redacted;
}

/** `fetch` rejects with a `TypeError` if there is no readable response, and the SDK wraps that error. */
function isNetworkError({ error }: Exchange): boolean {
  return error instanceof Error && error.cause instanceof TypeError;
}
