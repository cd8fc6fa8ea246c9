// Decides which calls of a step the SDK may run.

import { type CallDeduplicator, getCallIdentity } from "../execution/deduplicator.ts";
import { resolveCalls, type UnparsedCall } from "../execution/parse-calls.ts";
import type { ModelResponse } from "../protocols/types.ts";
import type { Result } from "../types/result.ts";
import { type CallMetadata, createUnparsableText, type Refusal } from "./metadata.ts";
import { createResultReference } from "./resent-calls.ts";
import type { ResponseCall } from "./sdk-types.ts";
import type { RequestToolSet } from "./tool-set.ts";

export interface ValidatedCall {
  /** The call for the SDK. */
  part: ResponseCall;
  /** `undefined` if no tool has the name that the model wrote. */
  toolName: string | undefined;
  result: Result<unknown>;
  /** `"pending"` means that the SDK may run the call. */
  outcome: "pending" | "rejected" | "duplicate";
}

/** `parts` correspond to `response.toolCalls`. */
export async function validateCalls(
  parts: readonly ResponseCall[],
  response: ModelResponse,
  { registry, toolChoice }: RequestToolSet,
  deduplicator: CallDeduplicator,
): Promise<ValidatedCall[]> {
  const scope = { getRegistry: () => registry, toolChoice, acceptsTextCalls: false };
  const calls = resolveCalls(response, scope, response);
  const results = await Promise.all(calls.map((call) => call.parse()));

  return parts.map((originalPart, index): ValidatedCall => {
    const { entry, source } = calls[index] as UnparsedCall;
    const part = { ...originalPart, toolCallId: source.id };
    const result = results[index] as Result<unknown>;
    const toolName = entry?.tool.name;

    function createCall(
      outcome: ValidatedCall["outcome"],
      input: string,
      metadata: CallMetadata,
    ): ValidatedCall {
      const replacement = { ...part, toolName: toolName ?? part.toolName, input };
      if (Object.keys(metadata).length > 0)
        replacement.providerMetadata = { ...part.providerMetadata, ...metadata };
      return { part: replacement, toolName, result, outcome };
    }

    function refuseCall(reason: Refusal["reason"], feedback: string): ValidatedCall {
      const toolgate: Refusal = { ok: false, reason, feedback, arguments: part.input };
      return createCall(reason === "duplicate" ? reason : "rejected", createUnparsableText(toolgate), {
        toolgate,
      });
    }

    if (!result.ok) return refuseCall(result.reason, result.feedback);
    const identity =
      entry && !deduplicator.isRepeatable(entry.tool) ? getCallIdentity(entry, part.input) : undefined;
    const duplicate = identity && deduplicator.answerDuplicate(identity);
    if (duplicate) return refuseCall("duplicate", duplicate.answer.content);
    deduplicator.recordCall(identity ? [identity] : [], createResultReference(part));

    const metadata: CallMetadata = {};
    if (result.repairs.length > 0) metadata.toolgate = { ok: true, repairs: result.repairs };
    // The tool's own schema may yet refuse any other call of the step.
    if (identity && parts.length > 1) metadata.toolgateIdentity = { arguments: identity.arguments };
    return createCall("pending", JSON.stringify(result.value), metadata);
  });
}
