/** Also matches a promise from another realm, such as a test runner's sandbox, which fails `instanceof Promise`. */
export function isPromiseLike(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}

/** Prevents an unhandled rejection from a promise that will never be awaited. */
export function suppressRejection(promise: PromiseLike<unknown>): void {
  promise.then(undefined, () => {});
}
