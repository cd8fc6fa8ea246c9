// Events for the `onEvent` option. They hold codes and counts, never arguments, paths, messages or keys.

import type { Result } from "../types/result.ts";
import type { Outcome } from "./call-result.ts";

export interface ResultCodes {
  /** The distinct repair codes. */
  repairs: string[];
  /** The distinct issue codes. */
  issues: string[];
}

/** Emitted once for each tool call, when its outcome is known. */
export interface CallEvent extends ResultCodes {
  type: "call";
  callId: string;
  /** `undefined` if no tool has the name that the model wrote. */
  tool: string | undefined;
  outcome: Outcome;
  /** The duration of the handler in milliseconds, or 0 if it did not run. */
  ms: number;
}

export function createCallEvent(
  call: Result<unknown> & { id: string; outcome: Outcome; ms?: number | undefined },
  tool: string | undefined,
): CallEvent {
  const { id, outcome, ms = 0 } = call;
  return { type: "call", callId: id, tool, outcome, ms, ...getResultCodes([call]) };
}

export function getResultCodes(results: readonly Result<unknown>[]): ResultCodes {
  const getDistinctCodes = (items: { code: string }[]) => [...new Set(items.map(({ code }) => code))];
  return {
    repairs: getDistinctCodes(results.flatMap((result) => (result.ok ? result.repairs : []))),
    issues: getDistinctCodes(results.flatMap((result) => (result.ok ? [] : result.issues))),
  };
}

export function notifyListener<Event>(listener: ((event: Event) => unknown) | undefined, event: Event): void {
  if (listener) callObserver(() => listener(event));
}

/** Calls `observer` synchronously. An error is only logged, so that the caller keeps the record of which tools ran. */
export function callObserver(observer: () => unknown): void {
  const callAsync = async () => observer();
  callAsync().catch((error) => console.error("toolgate: a listener or a tracer threw", error));
}
