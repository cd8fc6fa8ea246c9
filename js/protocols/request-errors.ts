// Identifies the part of a request that a server has rejected.

import type { ServerError } from "./server-error.ts";

type RequestError = Omit<ServerError, "failedGeneration">;

const OUTPUT_FORMAT_MESSAGE =
  /(response|output|text).?format|output.?config|json.?(object|mode)|structured.output|schema|grammar/i;
const REASONING_MESSAGE = /signature|thinking|reasoning|encrypted|item with id/i;

/** Whether the server does not support the requested output mode, or the schema in it. */
export function isOutputFormatError({ kind, status, message }: RequestError): boolean {
  return (kind === "bad-request" || status === 501) && OUTPUT_FORMAT_MESSAGE.test(message);
}

/** Whether the server may accept the history without the reasoning in it, which is bound to the model that wrote it. */
export function isReasoningError({ kind, message }: RequestError): boolean {
  return (kind === "bad-request" || kind === "model-not-found") && REASONING_MESSAGE.test(message);
}
