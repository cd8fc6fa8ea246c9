// Events for the `onEvent` option. They hold codes and counts, never arguments, messages or keys.

import type { CallEvent, ResultCodes } from "../execution/events.ts";
import type { ServerError } from "../protocols/server-error.ts";
import type { Reason } from "../types/result.ts";

export type MiddlewareEvent = { model: string } & (AttemptEvent | CallEvent | SkippedEvent);

/** Emitted once for each request to the model. */
export interface AttemptEvent extends ResultCodes {
  type: "attempt";
  /** `"ok"`, the reason for the first refusal, or why there was no response. */
  outcome: "ok" | Reason | ServerError["kind"] | "aborted";
  /** The status of an HTTP error. */
  status?: number | undefined;
  /** The known tools that the model called. */
  tools: string[];
  ms: number;
  usage: { inputTokens: number; outputTokens: number };
}

/** Emitted for a tool that is omitted because its schema is unusable. */
export interface SkippedEvent {
  type: "skipped";
  tool: string;
}
