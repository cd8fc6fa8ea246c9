// The tool calls of one run: executes them, deduplicates them across turns, and records their outcomes.

import { addFinalValue, type ExecutedCallLog, getCallIdentity } from "../execution/deduplicator.ts";
import { executeTurn } from "../execution/execute-turn.ts";
import type { Approvals, ExecuteSettings } from "../execution/options.ts";
import { getToolNames } from "../execution/parse-calls.ts";
import { type ParsedCall, type ParsedTurn, parseForExecution } from "../execution/turn-reader.ts";
import { type ResultContent, writeResults } from "../execution/write-messages.ts";
import type { ToolCall, WireMessage } from "../protocols/types.ts";
import type { ToolLike } from "../toolkit/import-tool.ts";
import { getToolRegistry } from "../toolkit/toolkit.ts";
import type { Toolkit } from "../toolkit/types.ts";
import { ALL_DIALECTS } from "./call-dialect.ts";
import type { RunOptions } from "./options.ts";
import type { CallRecord } from "./results.ts";
import {
  recordStoredCall,
  resolvePendingCalls,
  resolveStoredCall,
  restoreExecutedCalls,
  validateApprovedTools,
} from "./resume.ts";
import { RunDeduplicator } from "./run-deduplicator.ts";
import { readStoredHistory } from "./stored-history.ts";
import type { Task } from "./task.ts";
import type { ToolkitSet } from "./toolkits.ts";

export class ToolRunner {
  readonly calls: CallRecord[] = [];
  readonly settings: ExecuteSettings;
  /** Whether the model has made a valid call since the last user message. */
  hasValidCall = false;
  readonly #task: Task;
  readonly #options: RunOptions<ToolLike, WireMessage>;
  readonly #toolkits: ToolkitSet;
  readonly #deduplicator: RunDeduplicator;

  constructor(task: Task, options: RunOptions<ToolLike, WireMessage>, toolkits: ToolkitSet) {
    const { context, executedCalls, repeatable = [] } = options;
    if (!Array.isArray(repeatable)) throw new TypeError("`repeatable` must be an array of tool names");
    const { limits, signal, tracer } = task;
    this.settings = {
      timeout: limits.toolTimeout,
      concurrency: limits.toolConcurrency,
      retries: limits.toolRetries,
      maxCalls: limits.maxCalls,
      maxResultLength: limits.maxResultLength,
      signal,
      context,
      tracer,
    };
    this.#task = task;
    this.#options = options;
    this.#toolkits = toolkits;
    this.#deduplicator = new RunDeduplicator({ executedCalls });
  }

  getExecutedCalls(): ExecutedCallLog {
    return this.#deduplicator.toJSON();
  }

  /**
   * Restores the state from the input messages, and resolves their pending calls. Returns the messages with those
   * calls' results. Throws a `TypeError` for invalid `answers` or `approvals`, before any user callback runs.
   */
  async resumeRun(toolkit: Toolkit, model: string): Promise<WireMessage[]> {
    const { protocol, limits } = this.#task;
    const { messages, executedCalls, approvals } = this.#options;
    const history = readStoredHistory(protocol, messages, () =>
      [...this.#toolkits.listToolkits(ALL_DIALECTS)].map(getToolRegistry).flatMap(getToolNames),
    );
    const { answered, decided } = resolvePendingCalls(
      history.pendingCalls,
      this.#options,
      limits.maxResultLength,
    );

    const resolveCall = (call: ToolCall) => resolveStoredCall(call, this.#toolkits, toolkit);
    const decidedCalls = decided.map(resolveCall);
    validateApprovedTools(decidedCalls, approvals);

    const hasExecutedCalls = executedCalls !== undefined;
    this.hasValidCall =
      restoreExecutedCalls(this.#deduplicator, history.answeredCalls, this.#toolkits, hasExecutedCalls) ||
      history.pendingCalls.length > 0;
    for (const answeredCall of answered) {
      const parsed = await parseForExecution(resolveCall(answeredCall.call), this.settings);
      recordStoredCall(this.#deduplicator, answeredCall, parsed);
    }
    this.#evictRepeatableTools();

    const calls = await Promise.all(decidedCalls.map((call) => parseForExecution(call, this.settings)));
    const turn = { stop: "tool-calls" as const, text: "", calls: calls.map(({ call }) => call) };
    const records = await this.executeCalls({ turn, calls }, model, approvals);
    const answeredSources = answered.map(({ call }) => ({ source: call, isText: false, entry: undefined }));
    return writeResults(
      protocol,
      [...answeredSources, ...calls],
      [...answered, ...records].map(toResultContent),
    );
  }

  /** Returns one record for each call of `turn`, in order. */
  async executeCalls(
    { turn, calls }: Pick<ParsedTurn, "turn" | "calls">,
    model: string,
    approvals?: Approvals,
  ): Promise<CallRecord[]> {
    const guardedCalls = calls.map((call) => this.#guardPossibleDuplicate(call));
    const executed = await executeTurn(
      { turn, calls: guardedCalls },
      {
        ...this.settings,
        deduplicator: this.#deduplicator,
        approvals,
        // A call that was written as text has no id by which it could be resumed.
        canDefer: ({ isText }: ParsedCall) => !isText,
        serializesSideEffects:
          (this.#options.toolConcurrency ?? this.#task.relay.options.toolConcurrency) === undefined,
        onEvent: (event) => this.#task.emitEvent({ ...event, model }),
      },
    );
    this.#evictRepeatableTools();
    const records = executed.map((call, index) => {
      if (call.outcome !== "pending") return { ...call, model } as CallRecord;
      const mayBeDuplicate = guardedCalls[index] !== calls[index];
      return { ...call, model, answer: undefined, ...(mayBeDuplicate && { mayBeDuplicate }) } as CallRecord;
    });
    for (const record of records) this.calls.push(record);
    this.hasValidCall ||= records.some((record) => record.ok);
    return records;
  }

  /** Only the caller can tell whether a call repeats one that the transcript shows in part, so it needs approval. */
  #guardPossibleDuplicate(parsed: ParsedCall): ParsedCall {
    const { call, entry } = parsed;
    if (!call.ok || !entry || this.#deduplicator.isRepeatable(entry.tool)) return parsed;
    const identity = addFinalValue(getCallIdentity(entry, call.arguments), call.value);
    if (!this.#deduplicator.mayBeDuplicate(identity)) return parsed;
    return { ...parsed, entry: { ...entry, tool: { ...entry.tool, needsApproval: true } } };
  }

  /** The tools in the option `repeatable` are deduplicated only within a turn. */
  #evictRepeatableTools(): void {
    if (this.#options.repeatable) this.#deduplicator.evictTools(this.#options.repeatable);
  }
}

/** Returns `undefined` for a pending call, which stays unanswered. */
export function toResultContent({ answer }: Pick<CallRecord, "answer">): ResultContent | undefined {
  return answer && { content: answer.blocks ?? answer.content, isError: answer.isError };
}
