// Adds source ranges to a result. It is a second pass over the text, so parsing pays nothing for it.

import { schemalessHandle, type ToolHandle } from "../bindings/tool-handle.ts";
import type { ParseOptions, Path, Result } from "../types/result.ts";
import { toText } from "../util/json-object.ts";

/**
 * Returns `result` with a `range` on each issue or repair, if `positions` is set. `handle` is the tool that
 * parsed `input`, if any did.
 */
export function addRequestedRanges<R extends Result<unknown> | Promise<Result<unknown>>>(
  result: R,
  handle: ToolHandle | undefined,
  input: unknown,
  positions: ParseOptions["positions"],
): R {
  if (!positions) return result;
  const { text, path } = positions === true ? { text: toText(input), path: undefined } : positions;
  if (positions !== true && (typeof text !== "string" || !Array.isArray(path))) {
    throw new TypeError(
      "`positions` must be a boolean, or an object with a string `text` and an array `path`",
    );
  }
  const add = (settled: Result<unknown>) => addRanges(settled, handle, text, path);
  return (result instanceof Promise ? result.then(add) : add(result)) as R;
}

/** `path` is given if `text` is a document. It leads to the arguments, or is null if `result` is the document's. */
export function addRanges<T>(
  result: Result<T>,
  handle: ToolHandle | undefined,
  text: string,
  path: Path | null | undefined,
): Result<T> {
  const subjects = result.ok ? result.repairs : result.issues;
  if (subjects.length === 0) return result;
  const query = { ok: result.ok, path, subjects: subjects.map(({ path, code }) => ({ path, code })) };
  // An oversized text is not copied to the wasm, and a schema that was not compiled may be unusable.
  const ranges =
    !path && subjects[0]?.code === "too-long"
      ? [{ start: 0, end: text.length }]
      : (handle?.isCompiled ? handle : schemalessHandle).locateSubjects(query, text);
  const located = subjects.map((subject, index) => ({ ...subject, range: ranges[index] }));
  return { ...result, [result.ok ? "repairs" : "issues"]: located };
}
