// Decides which calls of a turn run, runs them, and creates a result for every call.

import type { RegisteredTool } from "../tool/registry.ts";
import type { Tool } from "../tool/types.ts";
import type { ParseFailure } from "../types/result.ts";
import { mapConcurrently } from "../util/map-concurrently.ts";
import {
  type CallResult,
  createErrorResult,
  createNotRunResult,
  createThrownResult,
  type Outcome,
} from "./call-result.ts";
import { limitAnswer } from "./content.ts";
import {
  addFinalValue,
  type CallDeduplicator,
  type CallIdentity,
  getCallIdentity,
  getIdentityKeys,
} from "./deduplicator.ts";
import { createCallEvent, notifyListener } from "./events.ts";
import type { Approvals, ExecuteSettings } from "./options.ts";
import { runHandler } from "./run-handler.ts";
import { runWithTimeout } from "./timeout.ts";
import { withSpan } from "./tracing.ts";
import { createCallbackFailure, type ParsedCall, type ParsedTurn } from "./turn-reader.ts";
import type { Call, ExecutedCall } from "./types.ts";

export interface TurnSettings extends ExecuteSettings {
  deduplicator: CallDeduplicator;
  approvals?: Approvals | undefined;
  /**
   * Whether the caller can answer a call later. If so, a call without a handler is `"pending"`. If not, neither
   * that call nor one that needs approval is run.
   */
  canDefer?: ((call: ParsedCall) => boolean) | undefined;
  /** Whether `concurrency` applies only to consecutive calls of idempotent tools. */
  serializesSideEffects?: boolean | undefined;
}

type ValidCall = Call & { ok: true };

interface ScheduledCall extends ParsedCall {
  /** Undefined for a call that is not deduplicated. */
  identity: CallIdentity | undefined;
}

/** A result, with the failure that replaces the call's parse result if `check` refused it or threw. */
type CheckedResult = CallResult & { failure?: ParseFailure };

const ERROR_OUTCOMES: readonly Outcome[] = ["tool-error", "failed", "outcome-unknown", "rejected"];

/** Returns one element for each of `parsedTurn.calls`, in order. Never rejects. */
export function executeTurn(
  parsedTurn: Pick<ParsedTurn, "turn" | "calls">,
  settings: TurnSettings,
): Promise<ExecutedCall[]> {
  return new TurnExecutor(parsedTurn.turn.calls, settings).executeCalls(parsedTurn.calls);
}

class TurnExecutor {
  readonly #settings: TurnSettings;
  /** The user may have removed calls from `turn.calls`, so that they do not run. */
  readonly #selectedCalls: ReadonlySet<Call>;
  /** The identities of the pending and denied calls. An identical call runs only if it is itself approved. */
  readonly #withheldKeys = new Set<string>();
  /** The calls that count toward `maxCalls`. */
  #callCount = 0;
  #hasUnknownOutcome = false;

  constructor(selectedCalls: readonly Call[], settings: TurnSettings) {
    this.#selectedCalls = new Set(selectedCalls);
    this.#settings = settings;
  }

  async executeCalls(parsedCalls: readonly ParsedCall[]): Promise<ExecutedCall[]> {
    const { concurrency, signal } = this.#settings;
    const batchResults: ExecutedCall[][] = [];
    for (const batch of this.#splitIntoBatches(parsedCalls)) {
      batchResults.push(await mapConcurrently(batch, concurrency, (call) => this.#executeInSpan(call)));
    }
    // A pending call asks the caller to continue the turn, which must not happen after either of these.
    const isHalted = this.#hasUnknownOutcome || signal?.aborted;
    return batchResults.flat().map((call, index) => {
      if (call.outcome !== "pending") return call;
      const parsedCall = parsedCalls[index] as ParsedCall;
      return this.#emitEvent(isHalted ? { ...parsedCall.call, ...createNotRunResult() } : call, parsedCall);
    });
  }

  /** The calls of a batch may run concurrently. A possible duplicate starts a batch, as it depends on all earlier calls. */
  #splitIntoBatches(parsedCalls: readonly ParsedCall[]): ScheduledCall[][] {
    const { deduplicator, serializesSideEffects } = this.#settings;
    const batches: ScheduledCall[][] = [];
    const seenKeys = new Set<string>();
    let wasExclusive = false;
    for (const parsedCall of parsedCalls) {
      const identity = this.#getIdentity(parsedCall);
      const keys = getIdentityKeys(identity);
      const isRepeat = keys.some((key) => seenKeys.has(key) || deduplicator.hasKey(key));
      const isExclusive = serializesSideEffects === true && parsedCall.entry?.tool.idempotent === false;
      if (batches.length === 0 || isRepeat || isExclusive || wasExclusive) batches.push([]);
      batches.at(-1)?.push({ ...parsedCall, identity });
      for (const key of keys) seenKeys.add(key);
      wasExclusive = isExclusive;
    }
    return batches;
  }

  #getIdentity({ call, entry }: ParsedCall): CallIdentity | undefined {
    // A rule may refuse a repeat because the first call took effect. Its feedback would invite a variant of the call.
    const isComparable = call.ok || call.reason === "invalid";
    if (!entry || !isComparable || this.#settings.deduplicator.isRepeatable(entry.tool)) return undefined;
    const identity = getCallIdentity(entry, call.arguments);
    return call.ok ? addFinalValue(identity, call.value) : identity;
  }

  #executeInSpan(scheduled: ScheduledCall): Promise<ExecutedCall> {
    const { call, entry } = scheduled;
    const attributes = {
      "gen_ai.tool.name": entry?.tool.name,
      "gen_ai.tool.call.id": call.id,
      "gen_ai.tool.type": "function",
    };
    const spanOptions = { operation: "execute_tool", target: entry?.tool.name, attributes } as const;
    return withSpan(this.#settings.tracer, spanOptions, async (span) => {
      const { failure, ...result } = await this.#executeCall(scheduled);
      span.setAttributes({ "toolgate.outcome": result.outcome });
      if (ERROR_OUTCOMES.includes(result.outcome)) span.setError(result.outcome);
      const { id, name, arguments: text } = call;
      const executed = { ...(failure ? { id, name, arguments: text, ...failure } : call), ...result };
      // The outcome of a pending call is final only at the end of the turn.
      return result.outcome === "pending" ? executed : this.#emitEvent(executed, scheduled);
    });
  }

  #emitEvent(call: ExecutedCall, { entry }: ParsedCall): ExecutedCall {
    const { onEvent } = this.#settings;
    if (onEvent) notifyListener(onEvent, createCallEvent(call, entry?.tool.name));
    return call;
  }

  async #executeCall(scheduled: ScheduledCall): Promise<CheckedResult> {
    const { call, entry, thrown, identity } = scheduled;
    const { deduplicator, approvals = {}, maxCalls } = this.#settings;
    if (call.ok && !this.#selectedCalls.has(call)) return createNotRunResult();
    const duplicateResult = identity && deduplicator.answerDuplicate(identity);
    if (duplicateResult) return duplicateResult;
    const decision = Object.hasOwn(approvals, call.id) ? approvals[call.id] : undefined;
    if (decision !== undefined && decision !== true) {
      this.#withholdCall(scheduled);
      return createErrorResult("denied", "denied", decision ? ` ${decision.toWellFormed()}` : "");
    }
    if (thrown) return this.#createCallbackResult(thrown.error);
    if (!call.ok) return createRejectedResult(call);
    if (decision !== true && getIdentityKeys(identity).some((key) => this.#withheldKeys.has(key))) {
      return createErrorResult("duplicate", "not-run");
    }

    // A valid call always has a tool.
    const { tool } = entry as RegisteredTool;
    if (this.#isHalted(tool)) return createNotRunResult();
    if (this.#callCount >= maxCalls) return createNotRunResult("too-many-calls");
    this.#callCount++;

    let needsApproval: boolean;
    try {
      const failure = await this.#runCheck(call, entry as RegisteredTool);
      if (failure) {
        this.#callCount--;
        return { ...createRejectedResult(failure), failure };
      }
      needsApproval = decision !== true && (await this.#evaluateNeedsApproval(call, tool));
    } catch (error) {
      return { ...this.#createCallbackResult(error), failure: createCallbackFailure(error) };
    }
    if (this.#isHalted(tool)) return createNotRunResult();
    if (needsApproval || !tool.run) return this.#deferCall(scheduled, needsApproval);
    return this.#runAndRecord(call, tool, identity);
  }

  /** Later side effects may depend on one whose outcome is unknown. */
  #isHalted(tool: Tool): boolean {
    return this.#settings.signal?.aborted === true || (this.#hasUnknownOutcome && !tool.idempotent);
  }

  async #runCheck(call: ValidCall, { parser }: RegisteredTool): Promise<ParseFailure | undefined> {
    if (!parser.hasCheck) return undefined;
    const { timeout, signal: callerSignal, context } = this.#settings;
    const result = await runWithTimeout(timeout, callerSignal, (signal) =>
      parser.runCheck(call, call.arguments, { context, signal }),
    );
    return result.ok ? undefined : result;
  }

  async #evaluateNeedsApproval(call: ValidCall, { name, needsApproval = false }: Tool): Promise<boolean> {
    if (typeof needsApproval === "boolean") return needsApproval;
    const { timeout, signal: callerSignal, context } = this.#settings;
    const result = await runWithTimeout(timeout, callerSignal, (signal) =>
      needsApproval(call.value, { context, signal }),
    );
    // A missing `return` must not approve the call.
    if (typeof result === "boolean") return result;
    throw new TypeError(`\`needsApproval\` of ${name} must return a boolean, got ${typeof result}`);
  }

  #createCallbackResult(error: unknown): CallResult {
    if (this.#settings.signal?.aborted) return { ...createNotRunResult(), error };
    return this.#limitResult(createThrownResult(error, true));
  }

  #deferCall(scheduled: ScheduledCall, needsApproval: boolean): CallResult {
    const { canDefer } = this.#settings;
    if (canDefer && !canDefer(scheduled)) return createNotRunResult();
    if (!canDefer && !needsApproval) {
      this.#callCount--;
      return createErrorResult("no-handler", "no-handler");
    }
    this.#withholdCall(scheduled);
    if (!needsApproval) return createErrorResult("pending", "no-handler");
    return { ...createErrorResult("pending", "needs-approval"), needsApproval };
  }

  #withholdCall({ identity }: ScheduledCall): void {
    for (const key of getIdentityKeys(identity)) this.#withheldKeys.add(key);
  }

  async #runAndRecord(call: ValidCall, tool: Tool, identity: CallIdentity | undefined): Promise<CallResult> {
    const run = await runHandler(tool, call.value, call.id, this.#settings);
    const result = this.#limitResult(run.result);
    if (run.mayHaveTakenEffect) {
      this.#settings.deduplicator.recordCall(identity ? [identity] : [], result.answer);
    }
    if (result.outcome === "outcome-unknown") this.#hasUnknownOutcome = true;
    return result;
  }

  /** A fixed message is never truncated, because a resumed run recognizes it by its text. */
  #limitResult(result: CallResult): CallResult {
    if (result.outcome !== "done" && result.outcome !== "tool-error") return result;
    return { ...result, answer: limitAnswer(result.answer, this.#settings.maxResultLength) };
  }
}

function createRejectedResult({ feedback }: ParseFailure): CallResult {
  return { outcome: "rejected", answer: { content: feedback, isError: true } };
}
