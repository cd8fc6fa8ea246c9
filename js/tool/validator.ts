// Applies a schema to arguments: in the wasm, and then through the callbacks of the schema's library.

import { Stage } from "#constants";
import type { RawIssue, ToolHandle } from "../bindings/tool-handle.ts";
import { getIssuePath } from "../schema/standard-schema.ts";
import type { TypeBoxValidator } from "../schema/typebox.ts";
import type { ParseSuccess, Result } from "../types/result.ts";
import type { MaybeAsyncResult } from "./sync-result.ts";

/** The arguments of one call, which more than one handle may have to read. */
export interface ArgumentSource {
  /** The stage for a value that `decode` returns. */
  stage: typeof Stage.Normalize | typeof Stage.ValidateOnly;
  normalize(handle: ToolHandle): Result<unknown>;
  /** Returns the arguments in the form of the original schema, without coercion or validation. */
  decode(): Result<unknown>;
}

/** `input` is the value that the library received. */
export type SuccessHandler<T> = (success: ParseSuccess<unknown>, input: unknown) => MaybeAsyncResult<T>;

export interface Validator {
  validate<T>(source: ArgumentSource, onSuccess: SuccessHandler<T>): MaybeAsyncResult<T>;
  /** Coerces the complete `text` and fills in constant defaults. Runs no callback. */
  normalizeText(text: string): Result<unknown>;
}

export function createJsonSchemaValidator(handle: ToolHandle, runTypeBox?: TypeBoxValidator): Validator {
  return {
    validate(source, onSuccess) {
      const input = source.normalize(handle);
      if (!input.ok) return input;
      if (!runTypeBox) return onSuccess(input, input.value);
      const result = runTypeBox(input.value);
      if (!result.issues) return onSuccess({ ...input, value: result.value }, input.value);
      const issues = result.issues.map(
        (issue): RawIssue => ({ path: getIssuePath(issue), code: "refine", message: issue.message }),
      );
      return handle.formatValueIssues(issues, input.value);
    },
    normalizeText: (text) => handle.parseText(Stage.Full, text, "stop"),
  };
}
