// Records the events and the span of one request.

import { type CallEvent, createCallEvent, getResultCodes, notifyListener } from "../execution/events.ts";
import type { ObserverOptions } from "../execution/options.ts";
import { type SpanRecorder, withSpan } from "../execution/tracing.ts";
import { isNormalFinish } from "../protocols/model-response.ts";
import { readServerError } from "../protocols/server-error.ts";
import type { ModelResponse } from "../protocols/types.ts";
import type { Result } from "../types/result.ts";
import { asJsonObject, asNumber } from "../util/json-object.ts";
import type { AttemptEvent, MiddlewareEvent, SkippedEvent } from "./events.ts";
import type { Model } from "./sdk-types.ts";
import type { ValidatedCall } from "./validate-calls.ts";

export class RequestObserver {
  readonly #options: ObserverOptions<MiddlewareEvent>;
  readonly #model: Model;
  readonly #signal: AbortSignal | undefined;
  readonly #startTime = performance.now();
  #span: SpanRecorder | undefined;
  #hasRecordedAttempt = false;

  constructor(options: ObserverOptions<MiddlewareEvent>, model: Model, signal: AbortSignal | undefined) {
    this.#options = options;
    this.#model = model;
    this.#signal = signal;
  }

  /** Runs `task`, which sends the request and reads its whole response, inside a span. */
  observeRequest<T>(task: () => Promise<T>): Promise<T> {
    const { provider, modelId } = this.#model;
    const attributes = { "gen_ai.provider.name": provider.split(".")[0], "gen_ai.request.model": modelId };
    const spanOptions = { operation: "chat", target: modelId, isClient: true, attributes } as const;
    return withSpan(this.#options.tracer, spanOptions, async (span) => {
      this.#span = span;
      try {
        return await task();
      } catch (error) {
        this.#recordError(error);
        throw error;
      }
    });
  }

  recordResponse(
    response: ModelResponse,
    calls: readonly ValidatedCall[],
    output: Result<unknown> | undefined,
  ): void {
    const results = [...calls.map(({ result }) => result), ...(output ? [output] : [])];
    const { finishReason } = response;
    const { inputTokens, outputTokens } = response.usage;
    this.#span?.setAttributes({
      "gen_ai.response.finish_reasons": [finishReason.unified],
      "gen_ai.usage.input_tokens": inputTokens,
      "gen_ai.usage.output_tokens": outputTokens,
    });
    const isTruncated = finishReason.unified === "length" || finishReason.unified === "incomplete";
    const finishOutcome = isNormalFinish(finishReason.unified) ? "ok" : isTruncated ? "truncated" : "refused";
    this.#recordAttempt({
      outcome: results.find((result) => !result.ok)?.reason ?? finishOutcome,
      tools: calls.flatMap(({ toolName }) => toolName ?? []),
      usage: { inputTokens, outputTokens },
      ...getResultCodes(results),
    });
    for (const { part, result, outcome, toolName } of calls) {
      this.emitEvent(createCallEvent({ ...result, id: part.toolCallId, outcome }, toolName));
    }
  }

  emitEvent(event: AttemptEvent | CallEvent | SkippedEvent): void {
    notifyListener(this.#options.onEvent, { ...event, model: this.#model.modelId });
  }

  #recordError(error: unknown): void {
    const { data, statusCode } = asJsonObject(error);
    const status = asNumber(statusCode);
    const outcome = this.#signal?.aborted ? "aborted" : readServerError(data, status).kind;
    const usage = { inputTokens: 0, outputTokens: 0 };
    this.#recordAttempt({ outcome, status, tools: [], usage, ...getResultCodes([]) });
  }

  #recordAttempt(attempt: Omit<AttemptEvent, "type" | "ms">): void {
    // A stream may fail, or deliver a call, after its finish reason.
    if (this.#hasRecordedAttempt) return;
    this.#hasRecordedAttempt = true;
    this.#span?.setAttributes({ "toolgate.outcome": attempt.outcome });
    if (attempt.outcome !== "ok") this.#span?.setError(attempt.outcome);
    this.emitEvent({ type: "attempt", ...attempt, ms: performance.now() - this.#startTime });
  }
}
