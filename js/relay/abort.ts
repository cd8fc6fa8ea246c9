/** Settles like `task`, but rejects as soon as `signal` aborts, even if `task` ignores it. */
export function rejectOnAbort<T>(task: T | PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    Promise.resolve(task)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", onAbort));
  });
}

/**
 * Calls `task` with a signal that aborts when `parent` does, and when `task` settles. That closes an unfinished
 * stream, and keeps the listeners that a client never removes off `parent`.
 */
export async function withScopedSignal<T>(
  parent: AbortSignal,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const onAbort = () => controller.abort(parent.reason);
  if (parent.aborted) onAbort();
  parent.addEventListener("abort", onAbort);
  try {
    return await task(controller.signal);
  } finally {
    parent.removeEventListener("abort", onAbort);
    controller.abort(null);
  }
}
