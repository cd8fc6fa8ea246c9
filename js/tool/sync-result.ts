// Results that are promises only if a callback is async, and their use in synchronous methods.

import { SchemaError } from "../types/errors.ts";
import type { Result } from "../types/result.ts";
import { suppressRejection } from "../util/promise.ts";

/** A promise only if `check` or a refinement is async. */
export type MaybeAsyncResult<T> = Result<T> | Promise<Result<T>>;

/** The results that are promises because of `check`, as opposed to a refinement. */
const asyncCheckResults = new WeakSet<Promise<unknown>>();

const syncResultGetters = new WeakMap<Promise<unknown>, () => Result<unknown>>();

export function markAsyncCheck<T>(result: Promise<T>): Promise<T> {
  asyncCheckResults.add(result);
  return result;
}

/** If `getResult` returns a failure, a synchronous method returns it instead of throwing on `result`. */
export function setSyncFailure<T>(result: Promise<T>, getResult: () => Result<unknown>): Promise<T> {
  syncResultGetters.set(result, getResult);
  return result;
}

/** Throws if `result` is a promise, so that a synchronous call never skips an async rule. */
export function requireSyncResult<T>(result: MaybeAsyncResult<T>): Result<T> {
  if (!(result instanceof Promise)) return result;
  suppressRejection(result);
  const syncResult = syncResultGetters.get(result)?.();
  if (syncResult && !syncResult.ok) return syncResult;
  const remedy = "use parseAsync, readAsync or execute";
  throw asyncCheckResults.has(result)
    ? new TypeError(`\`check\` returned a Promise: ${remedy}`)
    : new SchemaError(`the schema has an async refinement: ${remedy}`);
}
