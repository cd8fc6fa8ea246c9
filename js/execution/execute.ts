// `toolkit.execute`: reads a response, executes its calls, and writes the messages that reply to it.

import { CallDeduplicator, mergeCallLogs } from "./deduplicator.ts";
import { executeTurn, type TurnSettings } from "./execute-turn.ts";
import { type ExecuteOptions, resolveExecuteOptions, validateApprovals } from "./options.ts";
import type { ParsedCall, TurnReader } from "./turn-reader.ts";
import type { Call, ExecutedCall, Execution, Turn } from "./types.ts";

interface ExecutionState {
  turn: Turn;
  request: unknown;
  calls: readonly ExecutedCall[];
  isResumed: boolean;
}

const stateByExecution = new WeakMap<object, ExecutionState>();
/** The calls of non-idempotent tools that are being executed, or whose handler has run. */
const lockedCalls = new WeakSet<Call>();
/** The responses of which one call has run while another is pending. */
const partlyExecutedResponses = new WeakSet<object>();

/** `input` is a response, a turn from `read`, or an earlier execution, of which only the pending calls are executed. */
export async function execute(
  reader: TurnReader,
  input: unknown,
  options: ExecuteOptions = {},
): Promise<Execution> {
  const previous = stateByExecution.get(input as object);
  const { request, approvals, executedCalls } = options;
  const settings = resolveExecuteOptions(options);
  if (approvals && !executedCalls && partlyExecutedResponses.has(input as object)) {
    throw new TypeError("calls of this response have already run; pass its execution or its `executedCalls`");
  }
  const deduplicator = new CallDeduplicator({
    executedCalls: previous
      ? mergeCallLogs((input as Execution).executedCalls, executedCalls)
      : executedCalls,
  });
  const parsedTurn = await reader.readForExecution(previous?.turn ?? input, {
    ...settings,
    // A resume may repeat the options of the first `execute`, which has already applied `request`.
    request: request === previous?.request ? undefined : request,
  });
  const { turn } = parsedTurn;
  const openCalls = parsedTurn.calls.filter(
    (_, index) => !previous || previous.calls[index]?.outcome === "pending",
  );
  validateApprovals(
    approvals,
    openCalls.map(({ call }) => call.id),
  );
  if (previous) {
    if (previous.isResumed) throw new TypeError("this execution was already resumed; pass the latest one");
    previous.isResumed = true;
  }

  const newCalls = await executeOnce(turn, openCalls, { ...settings, deduplicator, approvals });
  const newCallById = new Map(newCalls.map((call) => [call.id, call]));
  const calls = previous?.calls.map((call) => newCallById.get(call.id) ?? call) ?? newCalls;
  if (calls.some(hasRun) && calls.some(({ outcome }) => outcome === "pending")) {
    partlyExecutedResponses.add(parsedTurn.body as object);
  }
  const messages = reader.reply(
    turn,
    calls.map(({ answer }) => answer),
  );
  const execution = { ...turn, calls: [...calls], messages, executedCalls: deduplicator.toJSON() };
  stateByExecution.set(execution, { turn, request: previous?.request ?? request, calls, isResumed: false });
  return execution;
}

/** Like `executeTurn`, but rejects if another `execute` of `turn` has run one of `calls` or may yet run it. */
async function executeOnce(turn: Turn, calls: ParsedCall[], settings: TurnSettings): Promise<ExecutedCall[]> {
  const selectedCalls = new Set(turn.calls);
  const callsToLock = calls
    .filter(({ call, entry }) => call.ok && !entry?.tool.idempotent && selectedCalls.has(call))
    .map(({ call }) => call);
  const lockedCall = callsToLock.find((call) => lockedCalls.has(call));
  if (lockedCall) throw new TypeError(`call "${lockedCall.id}" of this turn was already executed`);
  for (const call of callsToLock) lockedCalls.add(call);

  const results = await executeTurn({ turn, calls }, settings);
  // A duplicate stays locked, because the next `execute` may not know the call that it repeats.
  const finalIds = new Set(
    results.filter((call) => hasRun(call) || call.outcome === "duplicate").map(({ id }) => id),
  );
  for (const call of callsToLock) if (!finalIds.has(call.id)) lockedCalls.delete(call);
  return results;
}

function hasRun({ ms }: ExecutedCall): boolean {
  return ms !== undefined;
}
