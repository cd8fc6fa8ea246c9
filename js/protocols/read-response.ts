// The rules for reading a response that are the same in every protocol.

import { asJsonObject, isJsonObject } from "../util/json-object.ts";
import { assignUniqueIds } from "./call-ids.ts";
import { createModelResponse, mergeFinishReason } from "./model-response.ts";
import { findErrorObject, readServerError, type ServerError } from "./server-error.ts";
import type { ModelResponse, ReadContext, TurnProtocol } from "./types.ts";

/** Reads a complete response or an error body. Throws a `TypeError` for anything else. */
export function readResponse(protocol: TurnProtocol, body: unknown, context: ReadContext): ModelResponse {
  if (body instanceof Promise) throw new TypeError("expected a response, got a promise: await it");
  const response = isJsonObject(body) ? protocol.parseResponse(body, context) : undefined;
  if (!response) {
    // The error bodies of Bedrock and Mistral have no envelope.
    const { message, object } = asJsonObject(body);
    const isError = findErrorObject(body) || typeof message === "string" || object === "error";
    if (!isError) throw new TypeError(`expected ${protocol.responseDescription}`);
    return createErrorResponse(readServerError(body));
  }
  if (findErrorObject(body)) response.error = readServerError(body);
  if (response.error) applyError(response, response.error);
  // Text in place of a required call must be retried as a missing call, whereas truncated text may be delivered.
  const lacksRequiredCall =
    response.toolCalls.length === 0 && context.constraints?.toolChoice.mode === "required";
  if (!lacksRequiredCall) applyTokenLimit(response, context.constraints?.tokenLimit);
  assignUniqueIds(response.toolCalls, body as object);
  return response;
}

/** Returns the turn that `error` stands for. Its `text` is empty even if the server quoted the model. */
export function createErrorResponse(error: ServerError): ModelResponse {
  const response = createModelResponse(undefined);
  response.error = error;
  applyError(response, error);
  return response;
}

function applyError(response: ModelResponse, { kind }: ServerError): void {
  mergeFinishReason(response, kind === "malformed" || kind === "refusal" ? kind : "error");
}

/**
 * vLLM reports `tool_calls` for a call that the token limit truncated, with whatever arguments it could parse.
 * llama.cpp's Responses API reports `completed` for any truncated output, text included.
 * A count above the limit shows that the server counts in another way, so only an equal one is evidence.
 */
export function applyTokenLimit(response: ModelResponse, limit: number | undefined): void {
  if (!limit) return;
  const { outputTokens, reasoningTokens } = response.usage;
  if (outputTokens === limit || outputTokens - reasoningTokens === limit)
    mergeFinishReason(response, "length");
}
