/** Browsers report a Content Security Policy violation as a generic compile error, each with its own message. */
const CSP_VIOLATION_PATTERN = /unsafe-eval|\bCSP\b|Content.Security.Policy/i;

/** Wraps a compile `error` in one that names the fix if it is a CSP violation. Returns any other unchanged. */
export function wrapCspError(error: unknown): unknown {
  if (!CSP_VIOLATION_PATTERN.test(String(error))) return error;
  return new Error(
    "toolgate runs on WebAssembly, which this page's Content Security Policy forbids. " +
      "Add 'wasm-unsafe-eval' to its script-src.",
    { cause: error },
  );
}
