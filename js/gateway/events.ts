// Events for the `onEvent` option. They hold codes and counts, never arguments, paths, messages or keys.

import type { CallEvent, ResultCodes } from "../execution/events.ts";
import type { Reason } from "../types/result.ts";

export type GatewayEvent = GatewayAttemptEvent | GatewayCallEvent;

/** Emitted once for each upstream request whose response is validated. */
export interface GatewayAttemptEvent extends ResultCodes {
  type: "attempt";
  model: string;
  /** `"ok"`, why the response was rejected, or why there was none. */
  outcome: "ok" | Reason | "malformed" | "missing-call" | "unavailable" | "auth" | "bad-request" | "aborted";
  /** The status of an HTTP error. */
  status?: number | undefined;
  /** The declared tools that the model called. */
  tools: string[];
  ms: number;
  usage: { inputTokens: number; outputTokens: number };
}

/** Emitted once for each call. One that is delivered is `"pending"`, since the client runs it. */
export interface GatewayCallEvent extends CallEvent {
  model: string;
}
