// Writes the messages with which a failed turn is retried, and the error for one that is not.

import { getModelMessage } from "../bindings/model-text.ts";
import { writeAssistantTurn, writeMalformedFeedback, writeResults } from "../execution/write-messages.ts";
import type { HttpProtocol } from "../protocols/http-protocol.ts";
import type { Quirks, WireMessage } from "../protocols/types.ts";
import type { RetryCause } from "../retry/policy.ts";
import type { Reason } from "../types/result.ts";
import { GatewayError } from "./errors.ts";
import type { RequestSchemas } from "./request-schemas.ts";
import { getResults, isPlainText, type ValidatedTurn } from "./validate-turn.ts";

const DESCRIPTION_BY_CAUSE: Record<RetryCause, string> = {
  invalid: "was invalid",
  "missing-call": "was required by the tool choice, but missing",
  malformed: "was rejected by the upstream as malformed",
  length: "reached the token limit",
  incomplete: "did not finish",
  refusal: "was withheld by the provider",
  error: "was ended by an upstream error",
};

export function writeFeedback(
  protocol: HttpProtocol,
  { body, response, calls, output, isCallMissing }: ValidatedTurn,
  { functionSets }: RequestSchemas,
  quirks: Quirks,
): WireMessage[] {
  if (response.finishReason.unified === "malformed") {
    return writeMalformedFeedback(protocol, response, functionSets.get(undefined)?.registry);
  }
  const assistantTurn = writeAssistantTurn(protocol, body, calls, { quirks });
  if (isCallMissing)
    return [...assistantTurn, ...protocol.writeUserMessages([getModelMessage("call-required")])];
  if (output && !output.ok) return [...assistantTurn, ...protocol.writeUserMessages([output.feedback])];
  const results = calls.map(({ call }) => ({
    content: call.ok ? getModelMessage("call-again") : call.feedback,
    isError: true,
  }));
  return [...assistantTurn, ...writeResults(protocol, calls, results)];
}

export interface TurnFailure {
  turn: ValidatedTurn;
  cause: RetryCause;
  attemptCount: number;
  usage: unknown;
  /** A sentence that says why there is no further attempt, unless `tries` is the reason. */
  explanation?: string | undefined;
}

export function createTurnError({
  turn,
  cause,
  attemptCount,
  usage,
  explanation,
}: TurnFailure): GatewayError {
  const [code, subject] = turn.output
    ? (["invalid_output", "output"] as const)
    : (["invalid_tool_call", "tool call"] as const);
  const failure = getResults(turn).find((result) => !result.ok);
  const { raw } = turn.response.finishReason;
  const finishReason =
    cause === "incomplete" && raw ? ` (finish reason ${JSON.stringify(raw.slice(0, 64))})` : "";
  const sentences = [
    `The model's ${subject} ${DESCRIPTION_BY_CAUSE[cause]}${finishReason} at attempt ${attemptCount}.`,
    explanation,
    cause === "invalid" && failure && `Feedback:\n${failure.feedback}`,
  ];
  const details = { reason: getFailureReason(turn), usage };
  return new GatewayError(code, sentences.filter(Boolean).join(" "), { details });
}

/** Returns `undefined` if `turn` is valid. */
export function getFailureReason(turn: ValidatedTurn): Reason | undefined {
  const finishKind = turn.response.finishReason.unified;
  if (finishKind === "malformed") return "syntax";
  if (turn.isCallMissing) return "invalid";
  const results = getResults(turn);
  if (results.length > 0 || isPlainText(turn)) return results.find((result) => !result.ok)?.reason;
  return finishKind === "refusal" || finishKind === "error" ? "refused" : "truncated";
}
