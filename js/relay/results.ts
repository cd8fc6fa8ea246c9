import type { CallAnswer, Outcome } from "../execution/call-result.ts";
import type { ExecutedCallLog } from "../execution/deduplicator.ts";
import type { ExecutedCall } from "../execution/types.ts";
import type { Message } from "../protocols/client-types.ts";
import type { RetryFailureReason } from "../retry/policy.ts";
import type { ToolLike } from "../toolkit/import-tool.ts";
import type { AsTool, ToolArgs } from "../toolkit/types.ts";
import type { Issue, Reason, Repair } from "../types/result.ts";

export interface Metrics {
  ms: number;
  /** `outputTokens` includes reasoning. */
  usage: { inputTokens: number; outputTokens: number };
  /** `undefined` if a model without a `price` used tokens. */
  cost: number | undefined;
}

/** `"ok"`, the reason why the response was rejected, or the reason why there was none. */
export type AttemptOutcome =
  | "ok"
  | Reason
  /** The server could not parse what the model generated. */
  | "malformed"
  /** The tool choice requires a call, and the model answered in text. */
  | "missing-call"
  | "unavailable"
  | "auth"
  | "bad-request"
  | "callback"
  | "aborted";

/** One request to a model, including the client's own retries. */
export interface Attempt extends Metrics {
  model: string;
  outcome: AttemptOutcome;
  /** The status of an HTTP error. */
  status?: number | undefined;
  /** The model's text, without its calls. */
  text: string;
  issues: Issue[];
  /** The error message, if there was no response. */
  error?: string | undefined;
}

/** The fields of every result, successful or not. */
export interface TaskReport<M = Message> extends Metrics {
  /** The input messages, followed by those that the relay added. */
  messages: M[];
  attempts: Attempt[];
}

export type FailureReason =
  | RetryFailureReason
  /** The model was still calling tools after `maxTurns`. */
  | "turns"
  /** A handler threw or timed out, and may have taken effect. */
  | "outcome-unknown"
  /** No model responded. */
  | "unavailable"
  | "auth"
  | "bad-request"
  /** `prepare`, `check`, `needsApproval` or a refinement threw or timed out. */
  | "callback"
  | "aborted";

export interface Failure {
  ok: false;
  reason: FailureReason;
  /** For logs. It contains no API key, and no arguments unless a provider's error quotes them. */
  message: string;
  /** The status of an HTTP error. */
  status?: number | undefined;
  /** What the user's code threw, for `"callback"` and `"outcome-unknown"`. */
  error?: unknown;
}

/** A call without a handler is `"pending"`. */
export type CallOutcome = Exclude<Outcome, "no-handler">;

type ToCallRecord<Call> = Call extends unknown
  ? Omit<Call, "answer" | "outcome"> & {
      outcome: CallOutcome;
      /** What the model received. `undefined` if the call is pending, or its turn was discarded. */
      answer?: CallAnswer | undefined;
      /** The model that made the call. For a call that `approvals` resumed, the run's first model. */
      model: string;
      /** Set if the call is pending because it may repeat a call in the input messages. */
      mayBeDuplicate?: true;
    }
  : never;

/** A call and its outcome. Once `ok` is known to be true, `name` narrows `value` and `output`. */
export type CallRecord<T = ToolLike> = ToCallRecord<ExecutedCall<AsTool<T>>>;

/** A valid call that needs approval, or whose tool has no `run`. */
export type PendingCall<T> =
  AsTool<T> extends infer Tool
    ? Tool extends { name: infer Name }
      ? { id: string; name: Name; value: ToolArgs<Tool>; needsApproval?: true; mayBeDuplicate?: true }
      : never
    : never;

export interface RunSuccess<T> {
  ok: true;
  stop: "end" | "pending";
  text: string;
  /** Empty unless `stop` is `"pending"`. */
  pending: PendingCall<T>[];
  /** The model that wrote the last turn. */
  model: string;
}

export type RunResult<T = never, M = Message> = (RunSuccess<T> | Failure) &
  TaskReport<M> & {
    calls: CallRecord<T>[];
    /** The calls that may have taken effect. Store it with `messages`, and pass both to resume. */
    executedCalls: ExecutedCallLog;
  };

export interface ExtractSuccess<T> {
  ok: true;
  value: T;
  repairs: Repair[];
  model: string;
  cached: boolean;
}

export type ExtractResult<T = unknown, M = Message> = (ExtractSuccess<T> | Failure) & TaskReport<M>;

export interface Progress<T = unknown, M = Message> {
  /** The index of the item that has finished. */
  index: number;
  result: ExtractResult<T, M>;
  /** The number of finished items, including those that failed. */
  done: number;
  failed: number;
  total: number;
}

export interface BatchResult<T = unknown, M = Message> extends Metrics {
  /** Whether every item succeeded. */
  ok: boolean;
  /** One for each item, in order. */
  results: ExtractResult<T, M>[];
}
