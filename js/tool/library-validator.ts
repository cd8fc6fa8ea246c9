// Runs a schema library's validator after the wasm. The library decides on the constraints that it checks
// itself. The wasm enforces them only after a failure, to coerce the value further or to explain the failure.

import { type IssueCode, Stage } from "#constants";
import { type RawIssue, ToolHandle } from "../bindings/tool-handle.ts";
import type { LibrarySchema } from "../schema/library-schema.ts";
import { getIssuePath, type StandardIssue, type StandardResult } from "../schema/standard-schema.ts";
import type { Issue, ParseFailure, ParseSuccess, Result } from "../types/result.ts";
import { findNonJsonValue } from "../util/find-non-json-value.ts";
import { isPromiseLike } from "../util/promise.ts";
import { findDiscardedPaths, findPathsDiscardedByBranch } from "./discarded-paths.ts";
import { type MaybeAsyncResult, setSyncFailure } from "./sync-result.ts";
import type { ArgumentSource, SuccessHandler, Validator } from "./validator.ts";

/** The codes for which the JSON Schema may reject a string that the library accepts. */
const APPROXIMATE_CODES = new Set<IssueCode>(["format", "pattern", "minLength", "maxLength", "anyOf"]);

export class LibraryValidator implements Validator {
  readonly #schema: LibrarySchema;
  readonly #plainHandle: ToolHandle;
  /** Enforces the whole JSON Schema, and leaves defaults to the library. */
  readonly #enforcingHandle: ToolHandle;
  /** Skips the constraints that the library checks. */
  readonly #delegatingHandle: ToolHandle;
  /** Like `#delegatingHandle`, but fills in the constant defaults. */
  readonly #defaultingHandle: ToolHandle;
  readonly #mustBeKept: ((segment: string | number) => boolean) | undefined;

  constructor(schema: LibrarySchema, plainHandle: ToolHandle) {
    const { config, source } = plainHandle;
    const { branchPolicy, preservesAllKeys, branchKeys } = schema.keyPolicy;
    const createHandle = (uncheckedSchema: string | undefined, fillsDefaults = !schema.appliesDefaults) =>
      new ToolHandle({ ...config, library: { branchPolicy, fillsDefaults, uncheckedSchema } }, source);
    this.#schema = schema;
    this.#plainHandle = plainHandle;
    this.#enforcingHandle = createHandle(undefined);
    this.#delegatingHandle = schema.uncheckedJson
      ? createHandle(schema.uncheckedJson)
      : this.#enforcingHandle;
    this.#defaultingHandle = createHandle(schema.uncheckedJson, true);
    if (preservesAllKeys && config.unknownKeys !== "allow") this.#mustBeKept = () => true;
    else if (branchKeys.size > 0) this.#mustBeKept = (key) => typeof key === "string" && branchKeys.has(key);
  }

  validate<T>(source: ArgumentSource, onSuccess: SuccessHandler<T>): MaybeAsyncResult<T> {
    const delegated = source.normalize(this.#delegatingHandle);
    if (!delegated.ok && delegated.reason !== "invalid") return delegated;
    let enforced = this.#delegatingHandle === this.#enforcingHandle ? delegated : undefined;
    const getEnforced = () => (enforced ??= source.normalize(this.#enforcingHandle));

    const validateInput = (input: ParseSuccess<unknown>): MaybeAsyncResult<T> =>
      this.#runLibrary(input.value, getEnforced, (result) => {
        if (!result.issues) {
          return (
            this.#rejectDiscarded(source, input.value, result.value) ??
            onSuccess({ ok: true, value: result.value, repairs: input.repairs }, input.value)
          );
        }
        const retry = getEnforced();
        // "5" for `email | number` is coerced only if the format is enforced.
        if (retry.ok && JSON.stringify(retry.repairs) !== JSON.stringify(input.repairs))
          return validateInput(retry);
        const issues = result.issues.map((issue) => this.#toRawIssue(issue));
        return retry.ok
          ? this.#enforcingHandle.formatValueIssues(issues, input.value)
          : this.#enforcingHandle.explainIssues(issues, input.value, source.stage);
      });

    if (delegated.ok) return validateInput(delegated);
    const retry = getEnforced();
    return retry.ok ? validateInput(retry) : this.#refineFailure(source, delegated, retry);
  }

  normalizeText(text: string): Result<unknown> {
    const result = this.#plainHandle.parseText(Stage.Full, text, "stop");
    return result.ok ? result : this.#defaultingHandle.parseText(Stage.Full, text, "stop");
  }

  /** A refinement may throw on a value that violates an earlier constraint. That is the model's error. */
  #runLibrary<T>(
    value: unknown,
    getEnforced: () => Result<unknown>,
    onResult: (result: StandardResult<unknown>) => MaybeAsyncResult<T>,
  ): MaybeAsyncResult<T> {
    const handleError = (error: unknown): ParseFailure => {
      const enforced = getEnforced();
      if (enforced.ok) throw error;
      return enforced;
    };
    let result: ReturnType<LibrarySchema["validate"]>;
    try {
      result = this.#schema.validate(value);
    } catch (error) {
      return handleError(error);
    }
    if (!isPromiseLike(result)) return onResult(result);
    // zod also returns a promise when a synchronous refinement throws.
    return setSyncFailure(Promise.resolve(result).then(onResult, handleError), getEnforced);
  }

  #rejectDiscarded({ stage }: ArgumentSource, input: unknown, output: unknown): ParseFailure | undefined {
    if (stage === Stage.ValidateOnly) return undefined;
    let paths = this.#mustBeKept ? findDiscardedPaths(input, output, this.#mustBeKept) : [];
    for (const union of this.#schema.keyPolicy.inexactUnions) {
      if (paths.length === 0) paths = findPathsDiscardedByBranch(input, union);
    }
    if (paths.length === 0) return undefined;
    return this.#enforcingHandle.formatValueIssues(
      paths.map((path) => ({ path, code: "discarded" })),
      input,
    );
  }

  /**
   * For a call that fails whatever the library says: adds its custom messages to `enforced`, and removes the
   * issues that it does not confirm.
   */
  #refineFailure(
    source: ArgumentSource,
    delegated: ParseFailure,
    enforced: ParseFailure,
  ): MaybeAsyncResult<never> {
    const getPathKey = ({ path }: Pick<Issue, "path">) => JSON.stringify(path);
    const isDoubtful = (issue: Issue) =>
      APPROXIMATE_CODES.has(issue.code) &&
      !delegated.issues.some((other) => getPathKey(other) === getPathKey(issue));
    const mayHaveMessage = ({ code }: Issue) => this.#schema.hasCustomMessages && code !== "unknown-key";
    const needsLibrary =
      enforced.reason === "invalid" &&
      enforced.issues.some((issue) => mayHaveMessage(issue) || isDoubtful(issue));
    const decoded = needsLibrary ? source.decode() : undefined;
    if (!decoded?.ok || findNonJsonValue(decoded.value)) return enforced;
    return this.#runLibrary(
      decoded.value,
      () => enforced,
      ({ issues = [] }) => {
        // The library's other issues may be about values that would have been coerced.
        const failedPaths = new Set(enforced.issues.map(getPathKey));
        const confirmed = issues
          .map((issue) => this.#toRawIssue(issue))
          .filter((issue) => failedPaths.has(getPathKey(issue)));
        return this.#enforcingHandle.explainIssues(
          [...delegated.issues, ...confirmed],
          decoded.value,
          source.stage,
        );
      },
    );
  }

  #toRawIssue(issue: StandardIssue): RawIssue {
    const isCustom = this.#schema.isCustomIssue(issue);
    return { path: getIssuePath(issue), code: "refine", message: issue.message, isCustom };
  }
}
