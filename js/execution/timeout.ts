// Bounds the time that user code may take.

import { ToolError } from "../types/errors.ts";
import { MAX_TIMER_DELAY_MS } from "../util/integer-option.ts";
import { suppressRejection } from "../util/promise.ts";

/** Calls `task`, and rejects after `timeout` milliseconds or when `callerSignal` aborts, even if `task` continues. */
export function runWithTimeout<T>(
  timeout: number,
  callerSignal: AbortSignal | undefined,
  task: (signal: AbortSignal) => T,
): Promise<Awaited<T>> {
  const controller = new AbortController();
  const signal = callerSignal ? AbortSignal.any([callerSignal, controller.signal]) : controller.signal;
  const expire = () => controller.abort(new DOMException(`no result within ${timeout} ms`, "TimeoutError"));
  const timer = timeout > MAX_TIMER_DELAY_MS ? undefined : setTimeout(expire, timeout);
  let onAbort: () => void;
  return new Promise<Awaited<T>>((resolve, reject) => {
    onAbort = () => reject(wrapAbortReason(signal.reason));
    if (signal.aborted) return onAbort();
    // Registered before the task's own listener, so that a `ToolError` that it throws on abort is ignored.
    signal.addEventListener("abort", onAbort);
    Promise.resolve(task(signal)).then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", onAbort);
  });
}

/** Like `runWithTimeout`, for work that has already started. A `value` that is not a promise needs no timer. */
export function awaitWithTimeout<T>(
  timeout: number,
  signal: AbortSignal | undefined,
  value: T | Promise<T>,
): T | Promise<T> {
  if (!(value instanceof Promise)) return value;
  suppressRejection(value);
  return runWithTimeout(timeout, signal, () => value);
}

/** Only a handler can assert that it did nothing, so an abort reason must not be a `ToolError`. */
function wrapAbortReason(reason: unknown): unknown {
  return reason instanceof ToolError ? new Error(reason.message, { cause: reason }) : reason;
}
