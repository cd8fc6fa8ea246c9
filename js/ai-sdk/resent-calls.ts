// Feedback on one call may make the model resend its whole step, including the calls that have already run.

import type { CallAnswer } from "../execution/call-result.ts";
import { CallDeduplicator, type CallIdentity, getCallIdentity } from "../execution/deduplicator.ts";
import { findNonJsonValue } from "../util/find-non-json-value.ts";
import { encodeArguments } from "./convert-tools.ts";
import { getCallMetadata, getRefusal, getSchemaIssues } from "./read-history.ts";
import type { Message, PromptCall, PromptResult } from "./sdk-types.ts";
import type { RequestToolSet } from "./tool-set.ts";

interface StepCall {
  call: PromptCall;
  state: "executed" | "invalid" | "duplicate" | "denied";
}

/**
 * Returns a deduplicator that has recorded the calls that ran beside a refused one. They are evicted after a user
 * message, or after a step without a refusal once every refused tool has been called again.
 */
export function restoreDeduplicator(
  prompt: readonly Message[],
  toolSet: RequestToolSet,
  repeatable: readonly string[] | undefined,
): CallDeduplicator {
  let deduplicator = new CallDeduplicator({ repeatable });
  const uncorrectedTools = new Set<string>();
  for (const step of readSteps(prompt, toolSet)) {
    for (const { call } of step.filter(({ state }) => state !== "duplicate"))
      uncorrectedTools.delete(call.toolName);
    for (const { call, state } of step) {
      if (state === "invalid") uncorrectedTools.add(call.toolName);
    }
    const hasRefusal = step.some(({ state }) => state === "invalid" || state === "duplicate");
    if (!hasRefusal && uncorrectedTools.size === 0) {
      deduplicator = new CallDeduplicator({ repeatable });
      continue;
    }
    for (const { call } of step.filter(({ state }) => state === "executed")) {
      deduplicator.recordCall(
        hasRefusal ? restoreIdentities(call, toolSet) : [],
        createResultReference(call),
      );
    }
  }
  return deduplicator;
}

/** The model has the result in its history, or will have it in the next step, so a duplicate only refers to it. */
export function createResultReference({ toolCallId }: { toolCallId: string }): CallAnswer {
  return { content: `the result of ${toolCallId}.`, isError: false };
}

/** Returns the function calls of each step since the last user message. */
function readSteps(prompt: readonly Message[], toolSet: RequestToolSet): StepCall[][] {
  const steps: StepCall[][] = [];
  const stepCallById = new Map<string, StepCall>();
  for (const { content } of prompt.slice(prompt.findLastIndex(({ role }) => role === "user") + 1)) {
    if (typeof content === "string") continue;
    const step: StepCall[] = [];
    for (const part of content) {
      if (part.type === "tool-call" && toolSet.isFunctionCall(part as PromptCall)) {
        const stepCall = createStepCall(part as PromptCall);
        step.push(stepCall);
        stepCallById.set(stepCall.call.toolCallId, stepCall);
      } else if (part.type === "tool-result") {
        const result = part as PromptResult;
        const stepCall = stepCallById.get(result.toolCallId);
        if (stepCall?.state === "executed") stepCall.state = getResultState(result);
      }
    }
    if (step.length > 0) steps.push(step);
  }
  return steps;
}

function createStepCall(call: PromptCall): StepCall {
  const refusal = getRefusal(call);
  if (!refusal) return { call, state: "executed" };
  return { call, state: refusal.reason === "duplicate" ? "duplicate" : "invalid" };
}

/** A handler that threw may have taken effect. */
function getResultState(result: PromptResult): StepCall["state"] {
  if (result.output.type === "execution-denied") return "denied";
  return getSchemaIssues(result) ? "invalid" : "executed";
}

function restoreIdentities(call: PromptCall, { registry }: RequestToolSet): CallIdentity[] {
  const { toolgateIdentity } = getCallMetadata(call);
  if (toolgateIdentity) return [{ tool: call.toolName, arguments: toolgateIdentity.arguments }];
  // Without the metadata, this is exact unless the schema has a transform.
  const entry = registry.getByName(call.toolName);
  if (!entry || findNonJsonValue(call.input)) return [];
  return [getCallIdentity(entry, JSON.stringify(encodeArguments(entry, call.input)))];
}
