import type { CallEvent as ExecutionCallEvent, ResultCodes } from "../execution/events.ts";
import type { AttemptOutcome, FailureReason, Metrics } from "./results.ts";

/** An event holds codes and counts, never arguments, paths, messages or keys. */
export type RelayEvent = AttemptEvent | CallEvent | FallbackEvent | BreakerEvent | CacheEvent | SkippedEvent;

/** Emitted for each request to a model, before any tool's `check` or handler runs. */
export interface AttemptEvent extends Metrics, ResultCodes {
  type: "attempt";
  model: string;
  outcome: AttemptOutcome;
  /** The status of an HTTP error. */
  status?: number | undefined;
  /** The known tools that the model called. */
  tools: string[];
}

export interface CallEvent extends ExecutionCallEvent {
  model: string;
}

export interface FallbackEvent {
  type: "fallback";
  from: string;
  to: string;
  reason: FailureReason;
}

export interface BreakerEvent {
  type: "breaker";
  model: string;
  state: "open" | "closed";
}

export interface CacheEvent {
  type: "cache";
  model: string;
  /** `"stale"`: the entry failed validation. `"error"`: the store threw, and the error was ignored. */
  outcome: "hit" | "miss" | "stale" | "error";
}

/** An imported tool was not sent to the model, because its schema is unusable. */
export interface SkippedEvent {
  type: "skipped";
  model: string;
  tool: string;
}

/** The model's output as it arrives, for display. Nothing in it has been validated. */
export type StreamEvent =
  | { type: "text"; text: string }
  /** `partial` is one object for each call, patched in place. */
  | { type: "partial"; index: number; id: string; tool: string; partial: unknown }
  /** The current response failed or was rejected, so its events are void. */
  | { type: "discard" };
