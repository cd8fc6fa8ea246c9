// Maps how an SDK response ended to the protocol-independent form.

import { assignUniqueIds } from "../protocols/call-ids.ts";
import { createModelResponse, createUsage } from "../protocols/model-response.ts";
import { applyTokenLimit } from "../protocols/read-response.ts";
import type { ModelResponse } from "../protocols/types.ts";
import { asJsonObject } from "../util/json-object.ts";
import type { Completion, ResponseCall } from "./sdk-types.ts";

export function readCompletion(
  { finishReason, usage }: Completion,
  calls: readonly ResponseCall[],
  tokenLimit: number | undefined,
): ModelResponse {
  const response = createModelResponse(selectFinishReason(finishReason));
  const { total = 0, reasoning = 0 } = usage?.outputTokens ?? {};
  response.usage = createUsage(usage?.inputTokens?.total, total, reasoning);
  response.toolCalls = calls.map(({ toolCallId, toolName, input }) => ({
    id: toolCallId,
    name: toolName,
    input,
  }));
  assignUniqueIds(response.toolCalls, response);
  applyTokenLimit(response, tokenLimit);
  return response;
}

/** Prefers the provider's own reason, because the SDK reports some unknown ones as a normal finish. */
function selectFinishReason(finishReason: Completion["finishReason"]): string {
  const { unified, raw } =
    typeof finishReason === "string" ? { unified: finishReason, raw: undefined } : asJsonObject(finishReason);
  if (typeof unified !== "string" || unified === "interrupted") return "error";
  // `requires_action` is the normal status of a call in Google's Interactions API.
  const prefersRaw = ["stop", "tool-calls", "other"].includes(unified) && raw !== "requires_action";
  return String((prefersRaw && raw) || unified);
}
