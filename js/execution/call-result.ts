// The result of executing one call, and constructors for the results that carry no handler output.

import { getModelMessage, type ModelMessageCode } from "../bindings/model-text.ts";
import type { ContentBlock } from "../protocols/types.ts";
import { ToolError } from "../types/errors.ts";

export type Outcome =
  | "done"
  /** The handler threw a `ToolError`, or returned an MCP result with `isError`. */
  | "tool-error"
  /** A callback or an `idempotent` handler threw or timed out. The call can safely be made again. */
  | "failed"
  /** A non-idempotent handler threw or timed out, and may have taken effect. */
  | "outcome-unknown"
  /** The call is not `ok`. */
  | "rejected"
  /** An identical call came before it, so it did not run. */
  | "duplicate"
  /** It needs approval, and `approvals` has no entry for it. */
  | "pending"
  /** Its entry in `approvals` is `false` or a reason. */
  | "denied"
  | "not-run"
  | "no-handler";

/** What the model receives for one call. */
export interface CallAnswer {
  /** The answer as text, in which media is only named. */
  content: string;
  isError: boolean;
  /** Present if the answer has an image or a document. It is sent in place of `content`. */
  blocks?: ContentBlock[];
}

export interface CallResult<Output = unknown> {
  outcome: Outcome;
  answer: CallAnswer;
  /** The handler's return value, never truncated. */
  output?: Output;
  /** What was thrown. Its message is sent to the model only if it is a `ToolError`. */
  error?: unknown;
  /** The duration of the handler in milliseconds, including retries. */
  ms?: number;
  /** Set if the call is `"pending"` because it needs approval. */
  needsApproval?: true;
}

/** Creates a result whose answer is a fixed error message, followed by `detail`. */
export function createErrorResult(outcome: Outcome, code: ModelMessageCode, detail = ""): CallResult {
  return { outcome, answer: { content: getModelMessage(code) + detail, isError: true } };
}

export function createNotRunResult(code: ModelMessageCode = "not-run"): CallResult {
  return createErrorResult("not-run", code);
}

/** Creates the result for an `error` that is hidden from the model. */
export function createFailedResult(error: unknown, isSafeToRepeat: boolean): CallResult {
  const outcome = isSafeToRepeat ? "failed" : "outcome-unknown";
  return { ...createErrorResult(outcome, outcome), error };
}

/** Creates the result for what a handler or a callback threw. */
export function createThrownResult(error: unknown, isSafeToRepeat: boolean): CallResult {
  if (!(error instanceof ToolError)) return createFailedResult(error, isSafeToRepeat);
  return { outcome: "tool-error", answer: { content: error.message, isError: true }, error };
}
