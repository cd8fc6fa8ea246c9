// One call to `run` or `extract`: its settings, its events, its attempts, and fallback between models.

import { getResultCodes, notifyListener } from "../execution/events.ts";
import { validateObservers } from "../execution/options.ts";
import { type Tracer, withSpan } from "../execution/tracing.ts";
import type { RequestProtocol } from "../protocols/request-protocol.ts";
import type { Result } from "../types/result.ts";
import type { Cache } from "./cache.ts";
import type { ConcurrencyLimiter } from "./concurrency-limiter.ts";
import type { RelayEvent } from "./events.ts";
import { createAbortFailure, type ModelFailure } from "./failures.ts";
import { type Limits, resolveLimits } from "./limits.ts";
import type { RelayOptions, RequestFields, TaskOptions } from "./options.ts";
import type { Attempt, Failure, FailureReason, Metrics } from "./results.ts";
import {
  orderRoutes,
  type Route,
  selectRoutes,
  validateRequestFields,
  validateSerializable,
} from "./routes.ts";
import { sumMetrics } from "./usage.ts";

/** What the tasks of one relay share. */
export interface RelayState {
  options: RelayOptions;
  /** Not empty. */
  routes: readonly Route[];
  limiter: ConcurrencyLimiter;
  cache: Cache | undefined;
}

export interface AttemptDetails extends Pick<Attempt, "outcome" | "status" | "error"> {
  text?: string;
  results?: readonly Result<unknown>[];
  /** The known tools that the model called. */
  tools?: string[];
}

const MODEL_SPECIFIC_REASONS: readonly FailureReason[] = ["unavailable", "tries", "truncated", "repeated"];

export class Task {
  readonly relay: RelayState;
  readonly protocol: RequestProtocol;
  readonly limits: Limits;
  /** In the order in which they are tried. */
  readonly routes: readonly Route[];
  readonly signal: AbortSignal;
  readonly tracer: Tracer | undefined;
  readonly #options: TaskOptions;
  readonly #attempts: Attempt[] = [];
  readonly #startTime = performance.now();

  /** Throws a `TypeError` for an invalid option. */
  constructor(relay: RelayState, options: TaskOptions & { messages: readonly unknown[] }) {
    const {
      messages,
      models,
      signal,
      priority = relay.options.priority,
      tracer = relay.options.tracer,
    } = options;
    if (!Array.isArray(messages) || messages.length === 0)
      throw new TypeError("`messages` must be a non-empty array");
    this.protocol = (relay.routes[0] as Route).protocol;
    validateSerializable("messages", messages);
    validateRequestFields(this.protocol, options.request);
    validateObservers(options);
    this.relay = relay;
    this.limits = resolveLimits(relay.options, options);
    this.routes = orderRoutes(models ? selectRoutes(relay.routes, models) : relay.routes, priority);
    // A dependent signal, because Node warns when a batch adds many listeners to one signal.
    this.signal = AbortSignal.any(signal ? [signal] : []);
    this.tracer = tracer;
    this.#options = options;
  }

  getRequestFields(route: Route): RequestFields {
    return { ...this.relay.options.request, ...this.#options.request, ...route.request };
  }

  emitEvent(event: RelayEvent): void {
    notifyListener(this.relay.options.onEvent, event);
    notifyListener(this.#options.onEvent, event);
  }

  recordAttempt(route: Route, metrics: Metrics, details: AttemptDetails): Attempt {
    const { outcome, status, error, text = "", results = [], tools = [] } = details;
    const fields = { model: route.name, outcome, status, ...metrics };
    const attempt = { ...fields, text, issues: listIssues(results), error };
    this.#attempts.push(attempt);
    this.emitEvent({
      type: "attempt",
      ...fields,
      usage: { ...metrics.usage },
      tools,
      ...getResultCodes(results),
    });
    return attempt;
  }

  /** Runs `perform` in the task's span, and adds the attempts and their totals to its result. */
  async runInSpan<Success extends { ok: true }>(perform: () => Promise<Success | Failure>) {
    return withSpan(this.tracer, { operation: "invoke_agent" }, async (span) => {
      const result = await perform();
      if (!result.ok) span.setError(result.reason);
      const attempts = this.#attempts;
      return { ...result, ...sumMetrics(attempts), ms: performance.now() - this.#startTime, attempts };
    });
  }

  /** Calls `runModel` with one candidate after another, until one succeeds or no remaining one could. */
  async runWithFallback<Candidate extends { route: Route }, Success extends { ok: true }>(
    candidates: readonly Candidate[],
    runModel: (candidate: Candidate) => Promise<Success | ModelFailure>,
  ): Promise<Success | Failure> {
    const failures: Failure[] = [];
    let [candidate, ...remaining] = candidates;
    while (candidate) {
      if (this.signal.aborted) return createAbortFailure();
      const result = await runModel(candidate);
      if (result.ok) return result;

      const { name, client } = candidate.route;
      const { serverError: _serverError, ...failure } = { ...result, message: `${name}: ${result.message}` };
      if (failure.reason === "auth") remaining = remaining.filter(({ route }) => route.client !== client);
      else if (!isModelSpecific(result)) return failure;
      failures.push(failure);
      candidate = remaining.shift();
      if (candidate)
        this.emitEvent({ type: "fallback", from: name, to: candidate.route.name, reason: failure.reason });
    }
    // An invalid answer is more informative than the outage of a later model.
    const primary = failures.findLast(({ reason }) => reason !== "unavailable") ?? failures.at(-1);
    return { ...(primary as Failure), message: failures.map(({ message }) => message).join("; ") };
  }
}

export function listIssues(results: readonly Result<unknown>[]): Attempt["issues"] {
  return results.flatMap((result) => (result.ok ? [] : result.issues));
}

function isModelSpecific({ reason, serverError }: ModelFailure): boolean {
  const kind = serverError?.kind;
  return MODEL_SPECIFIC_REASONS.includes(reason) || kind === "model-not-found" || kind === "context-length";
}
