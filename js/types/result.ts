import type { IssueCode, Reason, RepairCode } from "#constants";

export type { IssueCode, Reason, RepairCode };

/** Object keys and array indexes, starting at the root. */
export type Path = (string | number)[];

/** The offsets of `text.slice(start, end)`, in UTF-16 code units. */
export interface TextRange {
  start: number;
  end: number;
}

export type Result<T> = ParseSuccess<T> | ParseFailure;

export interface ParseSuccess<T> {
  ok: true;
  value: T;
  /** Every repair that was applied. Defaults are not repairs. */
  repairs: Repair[];
}

export interface ParseFailure {
  ok: false;
  reason: Reason;
  /** The first 100 issues, with paths that follow the original schema. */
  issues: Issue[];
  /** The error message to send to the model. */
  feedback: string;
}

export interface Issue {
  path: Path;
  code: IssueCode;
  message: string;
  /** The constraint as text, such as `an integer from 1 to 100`. */
  expected?: string;
  /** The value, truncated and quoted as in `feedback`. */
  received?: string;
  /** Present if `positions` is set. */
  range?: TextRange;
}

export interface Repair {
  path: Path;
  code: RepairCode;
  /** Present if `positions` is set. */
  range?: TextRange;
}

/** The values that `check` receives. */
export interface CheckOptions<Context = unknown> {
  context?: Context | undefined;
  signal?: AbortSignal | undefined;
}

export interface ParseOptions<Context = unknown> extends CheckOptions<Context> {
  /** Any provider's finish reason. A call that reached the token limit is always rejected. */
  finishReason?: string | null | undefined;
  /**
   * Whether each issue and repair gets its `range` in the input text, or in `JSON.stringify(input)`. If the input
   * is the value at `path` in the JSON document `text`, pass those to get ranges in the document.
   */
  positions?: boolean | { text: string; path: Path } | undefined;
}
