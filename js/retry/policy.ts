// The retry state machine: decides after each turn whether to accept it, request another, or fail. It does no I/O.

import type { FinishKind } from "../bindings/model-text.ts";
import type { ServerError } from "../protocols/server-error.ts";
import type { ModelResponse } from "../protocols/types.ts";
import type { Reason } from "../types/result.ts";

export type AttemptedCall = { name: string; arguments: string } & (
  | { ok: true }
  | { ok: false; reason: Reason }
);

export interface Attempt {
  response: Pick<ModelResponse, "finishReason" | "usage">;
  /** The parsed calls. Structured output counts as one call with any fixed name. */
  calls: readonly AttemptedCall[];
  /** The tool choice requires a call, and the model answered in text. */
  isCallMissing?: boolean | undefined;
  /** The token limit of the request, if it had one. */
  tokenLimit?: number | undefined;
}

export type RetryCause = "invalid" | "missing-call" | Exclude<FinishKind, "absent" | "stop">;

/** `"truncated"` replaces `"tries"` if the last attempt did not finish. */
export type RetryFailureReason = "tries" | "truncated" | "repeated" | "refused";

export type RetryAction =
  | { type: "accept" }
  /** Append the turn and the feedback for `cause` to the history, then send the request again. */
  | { type: "send-feedback"; cause: "invalid" | "missing-call" | "malformed" }
  /** Send the request again with the same history. Nothing in the turn was accepted. */
  | { type: "resend"; cause: "length" | "incomplete" }
  | RetryFailure;

export interface RetryFailure {
  type: "fail";
  reason: RetryFailureReason;
  cause: RetryCause;
}

export interface RetryOptions {
  /** Includes the first attempt. Default: 3. */
  maxAttempts?: number | undefined;
  /** Whether failures are counted for each tool, which suits a loop that has another bound. Default: false. */
  perTool?: boolean | undefined;
}

/** The failure-counter key for errors that are not attributed to a tool. */
const TURN_KEY = "";
/** No server's default token limit is lower, so a shorter output was truncated by something else. */
const MIN_DEFAULT_TOKEN_LIMIT = 256;

/** The state of one model's attempts at one task. */
export class RetryPolicy {
  readonly #maxAttempts: number;
  readonly #perTool: boolean;
  readonly #failureCounts = new Map<string, number>();
  readonly #rejectedOutputs = new Set<string>();
  #tokenLimit: number | undefined;

  constructor({ maxAttempts = 3, perTool = false }: RetryOptions = {}) {
    this.#maxAttempts = maxAttempts;
    this.#perTool = perTool;
  }

  /** The token limit for every further request, or `undefined` if the caller's own still applies. */
  get tokenLimit(): number | undefined {
    return this.#tokenLimit;
  }

  /** Call this once for each turn, in order. After the failure `"repeated"`, attempts remain and may be used. */
  decideNextAction(attempt: Attempt): RetryAction {
    const finishKind = attempt.response.finishReason.unified;
    if (finishKind === "refusal" || finishKind === "error")
      return { type: "fail", reason: "refused", cause: finishKind };

    const invalidCalls = attempt.calls.filter((call) => !call.ok);
    const isUnfinished = finishKind === "length" || finishKind === "incomplete";
    const isTurnFailure = isUnfinished || finishKind === "malformed" || attempt.isCallMissing;
    const failedKeys = new Set(
      isTurnFailure ? [TURN_KEY] : invalidCalls.map((call) => this.#getCounterKey(call)),
    );
    const hasAttemptsLeft = this.#countFailures(failedKeys, attempt.calls);
    if (failedKeys.size === 0) return { type: "accept" };

    if (isUnfinished) {
      if (!hasAttemptsLeft) return { type: "fail", reason: "truncated", cause: finishKind };
      if (finishKind === "length") this.#raiseTokenLimit(attempt);
      return { type: "resend", cause: finishKind };
    }
    const cause =
      finishKind === "malformed" ? finishKind : attempt.isCallMissing ? "missing-call" : "invalid";
    // The server reported a normal finish, but the text ends early. Two such calls may be equal and still succeed later.
    const hasTruncatedCall = invalidCalls.some((call) => call.reason === "truncated");
    if (!hasAttemptsLeft) return { type: "fail", reason: hasTruncatedCall ? "truncated" : "tries", cause };
    if (hasTruncatedCall) this.#raiseTokenLimit(attempt);
    else if (cause === "invalid" && this.#recordRejections(invalidCalls))
      return { type: "fail", reason: "repeated", cause };
    return { type: "send-feedback", cause };
  }

  /** Returns a failure if `error` rejects the raised token limit, which is not the caller's mistake. */
  checkRequestError({ kind, message }: Pick<ServerError, "kind" | "message">): RetryFailure | undefined {
    const isAboutTokens = kind === "context-length" || (kind === "bad-request" && /token/i.test(message));
    if (this.#tokenLimit === undefined || !isAboutTokens) return undefined;
    return { type: "fail", reason: "truncated", cause: "length" };
  }

  #getCounterKey(call: AttemptedCall): string {
    return this.#perTool && (call.ok || call.reason !== "unknown-tool") ? call.name : TURN_KEY;
  }

  /** Increments the counters of `failedKeys` and resets those that succeeded. Returns whether attempts remain. */
  #countFailures(failedKeys: ReadonlySet<string>, calls: readonly AttemptedCall[]): boolean {
    for (const key of [
      TURN_KEY,
      ...calls.filter((call) => call.ok).map((call) => this.#getCounterKey(call)),
    ]) {
      if (!failedKeys.has(key)) this.#failureCounts.delete(key);
    }
    let hasAttemptsLeft = true;
    for (const key of failedKeys) {
      const failureCount = (this.#failureCounts.get(key) ?? 0) + 1;
      this.#failureCounts.set(key, failureCount);
      hasAttemptsLeft &&= failureCount < this.#maxAttempts;
    }
    return hasAttemptsLeft;
  }

  /** Returns whether one of `calls` was rejected in an earlier turn. */
  #recordRejections(calls: readonly AttemptedCall[]): boolean {
    const outputs = calls.map((call) => `${call.name}\n${call.arguments}`);
    const isRepeated = outputs.some((output) => this.#rejectedOutputs.has(output));
    for (const output of outputs) this.#rejectedOutputs.add(output);
    return isRepeated;
  }

  /** A request without a limit reached the server's default, which the usage reveals. */
  #raiseTokenLimit({ tokenLimit = this.#tokenLimit, response: { usage } }: Attempt): void {
    const serverLimit = usage.outputTokens >= MIN_DEFAULT_TOKEN_LIMIT ? usage.outputTokens : undefined;
    const reachedLimit = tokenLimit !== undefined && tokenLimit > 0 ? tokenLimit : serverLimit;
    if (reachedLimit !== undefined) this.#tokenLimit = 2 * reachedLimit;
  }
}
