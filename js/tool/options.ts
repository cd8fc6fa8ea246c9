import type { UnknownKeys } from "#constants";
import type { Schema } from "../schema/serialize.ts";

/** Controls how arguments are repaired, coerced and validated. */
export interface ValidationOptions<Defaults extends boolean = boolean> {
  /** Applies to an object that has `properties` and no constraint on additional ones. Default: `"reject"`. */
  unknownKeys?: UnknownKeys | undefined;
  /** If `false`, syntax repair and coercion are disabled: only valid JSON of the exact types is accepted. */
  repair?: boolean | undefined;
  /** Whether a valid `default` is applied. Default: true for `defineTool`, false for imported tools. */
  defaults?: Defaults | undefined;
  /** Whether known formats, including `iban`, are asserted. `"lenient"` also accepts what Pydantic accepts. Default: true. */
  formats?: boolean | "lenient" | undefined;
  /** Whether a valid string with chat template markup or a misread escape is rejected. Default: true. */
  rejectArtifacts?: boolean | undefined;
  /** Schemas by URI, for references to other documents. Nothing is ever fetched. */
  schemas?: Record<string, Schema> | undefined;
  /** The maximum length of `feedback`, in characters. Default: 600. */
  feedbackLimit?: number | undefined;
}

export type ReportIssue = (path: readonly (string | number)[], message: string) => void;

export interface CheckContext<Context = unknown> {
  /** The caller's `context` option. */
  context: Context;
  /** Aborted when the caller cancels or the timeout expires. */
  signal: AbortSignal;
}

export interface ParserCallbacks<T, Context = unknown> {
  /** Preprocesses the model's arguments before coercion. It must return the new value synchronously. */
  prepare?(raw: unknown): unknown;
  /** Checks business rules on a value that matches the schema. It may return a promise. */
  check?(value: T, report: ReportIssue, checkContext: CheckContext<Context>): unknown;
}
