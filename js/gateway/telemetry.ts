// Emits the events and records the spans of a request's attempts.

import { createCallEvent, getResultCodes, notifyListener } from "../execution/events.ts";
import { withSpan } from "../execution/tracing.ts";
import { getTelemetryName } from "../protocols/providers.ts";
import { REASON_BY_ERROR_KIND, type ServerErrorKind } from "../protocols/server-error.ts";
import type { Provider } from "../types/provider.ts";
import { GatewayError } from "./errors.ts";
import type { GatewayAttemptEvent } from "./events.ts";
import { getFailureReason } from "./feedback.ts";
import type { GatewaySettings } from "./options.ts";
import type { UpstreamError } from "./read-upstream.ts";
import { getResults, type ValidatedTurn } from "./validate-turn.ts";

type AttemptSummary = Omit<GatewayAttemptEvent, "type" | "model" | "ms">;

/** Runs `sendAttempt` inside a span, and emits its `attempt` event. */
export function observeAttempt<Attempt extends UpstreamError | { type: "turn"; turn: ValidatedTurn }>(
  { tracer, onEvent, upstream }: GatewaySettings,
  { provider, model }: { provider: Provider; model: string },
  sendAttempt: () => Promise<Attempt>,
): Promise<Attempt> {
  const startTime = performance.now();
  const attributes = {
    "gen_ai.provider.name": getTelemetryName(provider),
    "gen_ai.request.model": model,
    "server.address": upstream.hostname,
  };
  return withSpan(tracer, { operation: "chat", target: model, isClient: true, attributes }, async (span) => {
    function recordSummary(summary: AttemptSummary): void {
      span.setAttributes({
        "gen_ai.usage.input_tokens": summary.usage.inputTokens,
        "gen_ai.usage.output_tokens": summary.usage.outputTokens,
      });
      if (summary.outcome !== "ok") span.setError(summary.outcome);
      notifyListener(onEvent, { type: "attempt", model, ...summary, ms: performance.now() - startTime });
    }

    const attempt = await sendAttempt().catch((error) => {
      const kind = error instanceof GatewayError && (error.status < 500 ? "bad-request" : "unavailable");
      recordSummary(summarizeError(kind || "aborted"));
      throw error;
    });
    recordSummary(
      attempt.type === "turn"
        ? summarizeTurn(attempt.turn)
        : summarizeError(attempt.error.kind, attempt.error.status),
    );
    return attempt;
  });
}

export function emitCallEvents(
  { onEvent }: GatewaySettings,
  model: string,
  { calls, duplicates }: ValidatedTurn,
  isDelivered: boolean,
): void {
  for (const parsed of onEvent ? calls : []) {
    const { call, entry } = parsed;
    const deliveredOutcome = duplicates.has(parsed) ? "duplicate" : "pending";
    const outcome = call.ok ? (isDelivered ? deliveredOutcome : "not-run") : "rejected";
    notifyListener(onEvent, { ...createCallEvent({ ...call, outcome }, entry?.tool.name), model });
  }
}

function getOutcome(turn: ValidatedTurn): AttemptSummary["outcome"] {
  const { finishReason, error } = turn.response;
  if (finishReason.unified === "malformed") return "malformed";
  if (turn.isCallMissing) return "missing-call";
  return getFailureReason(turn) ?? (error ? REASON_BY_ERROR_KIND[error.kind] : "ok");
}

function summarizeTurn(turn: ValidatedTurn): AttemptSummary {
  const { usage } = turn.response;
  return {
    outcome: getOutcome(turn),
    tools: turn.calls.flatMap(({ entry }) => entry?.tool.name ?? []),
    ...getResultCodes(getResults(turn)),
    usage: { inputTokens: usage.inputTokens, outputTokens: usage.outputTokens },
  };
}

function summarizeError(kind: ServerErrorKind | "aborted", status?: number): AttemptSummary {
  const outcome = kind === "aborted" ? kind : REASON_BY_ERROR_KIND[kind];
  return { outcome, status, tools: [], repairs: [], issues: [], usage: { inputTokens: 0, outputTokens: 0 } };
}
