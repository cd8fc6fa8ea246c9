// The agent loop.

import { getModelMessage } from "../bindings/model-text.ts";
import { type ParsedTurn, parseForExecution } from "../execution/turn-reader.ts";
import { writeMalformedFeedback } from "../execution/write-messages.ts";
import { isNormalFinish } from "../protocols/model-response.ts";
import type { WireMessage } from "../protocols/types.ts";
import type { Attempt as RetryAttempt } from "../retry/policy.ts";
import type { ToolLike } from "../toolkit/import-tool.ts";
import { getToolRegistry, getTurnReader } from "../toolkit/toolkit.ts";
import type { Toolkit } from "../toolkit/types.ts";
import type { Result } from "../types/result.ts";
import type { JsonObject } from "../util/json-object.ts";
import {
  createAbortFailure,
  createCallbackFailure,
  createRetryFailure,
  type ModelFailure,
} from "./failures.ts";
import { createSessions, type ModelSession, type RequestVariant } from "./model-session.ts";
import type { RunOptions } from "./options.ts";
import type { AttemptOutcome, CallRecord, Failure, RunResult, RunSuccess } from "./results.ts";
import { disambiguatePendingCalls } from "./resume.ts";
import { type Route, selectToolRoutes, supportsTools } from "./routes.ts";
import type { Exchange } from "./send-request.ts";
import { StreamReceiver } from "./stream-receiver.ts";
import { listIssues, type RelayState, Task } from "./task.ts";
import { ToolRunner, toResultContent } from "./tool-runner.ts";
import { ToolkitSet } from "./toolkits.ts";
import { type Participant, Transcript } from "./transcript.ts";

type Options = RunOptions<ToolLike, WireMessage>;
type FinalResult = RunSuccess<ToolLike> | ModelFailure;

/** A response after its calls have been executed and it has been appended to the transcript. */
interface CompletedTurn {
  outcome: AttemptOutcome;
  calls: CallRecord[];
  isCallMissing: boolean;
}

export async function run(relay: RelayState, options: Options): Promise<RunResult<ToolLike, WireMessage>> {
  return new AgentLoop(new Task(relay, options), options).runLoop();
}

class AgentLoop {
  readonly #task: Task;
  readonly #routes: readonly Route[];
  readonly #toolkits: ToolkitSet;
  readonly #toolRunner: ToolRunner;
  readonly #transcript: Transcript;
  readonly #receiver: StreamReceiver | undefined;
  #turnCount = 0;

  constructor(task: Task, options: Options) {
    const { messages, tools = [], textCalls = false, stream, onStream } = options;
    if (!Array.isArray(tools)) throw new TypeError("`tools` must be an array");
    const dialects = task.relay.routes
      .filter(supportsTools)
      .flatMap((route) => route.dialectSelector.dialects);
    this.#task = task;
    this.#routes = tools.length > 0 ? selectToolRoutes(task.routes) : task.routes;
    this.#toolkits = new ToolkitSet(tools, dialects, textCalls);
    this.#toolRunner = new ToolRunner(task, options, this.#toolkits);
    this.#transcript = new Transcript(messages, this.#toolkits);
    this.#receiver = stream ? new StreamReceiver(task.limits, onStream) : undefined;
  }

  async runLoop(): Promise<RunResult<ToolLike, WireMessage>> {
    const [task, routes, toolRunner] = [this.#task, this.#routes, this.#toolRunner];
    const sessions = createSessions(task, routes, { perTool: true });
    // A tool that cannot be converted for a fallback model must throw before any handler has run.
    const [toolkit] = sessions.map(({ dialect }) => this.#toolkits.getToolkit(dialect));
    const result = await task.runInSpan(async () => {
      this.#transcript.appendMessages(
        await toolRunner.resumeRun(toolkit as Toolkit, (routes[0] as Route).name),
      );
      const failure =
        findUnknownOutcome(toolRunner.calls, task.signal) ?? findCallbackFailure(toolRunner.calls);
      return failure ?? task.runWithFallback(sessions, (session) => this.#runModel(session));
    });
    const { messages } = this.#transcript;
    return { ...result, messages, calls: toolRunner.calls, executedCalls: toolRunner.getExecutedCalls() };
  }

  /** Continues the conversation with one model until it ends or the model fails. */
  async #runModel(session: ModelSession): Promise<FinalResult> {
    const [task, { route }] = [this.#task, session];
    const getToolkit = () => this.#toolkits.getToolkit(session.dialect);
    for (const { name } of getToolkit().skipped)
      task.emitEvent({ type: "skipped", model: route.name, tool: name });
    const receiver = this.#receiver;
    let previousCalls: CallRecord[] = [];

    while (this.#turnCount < task.limits.maxTurns) {
      const exchange = await session.sendRequest(
        (variant) => this.#createRequest(route, variant),
        receiver && ((stream, signal) => receiver.readStream(stream, route, getToolkit(), signal)),
      );
      if (!exchange.ok) {
        receiver?.finishResponse({ isAccepted: false });
        return exchange;
      }
      this.#turnCount++;
      const { response, request } = exchange;
      const author = { route, toolkit: getToolkit() };
      const { outcome, calls, isCallMissing } = await this.#processResponse(exchange, author);
      if (outcome === "unavailable") return { ok: false, reason: outcome, message: "the response is empty" };

      const isFinalAnswer = outcome === "ok" && calls.length === 0;
      const pending = listPendingCalls(calls);
      if (isFinalAnswer || pending.length > 0) {
        return {
          ok: true,
          stop: isFinalAnswer ? "end" : "pending",
          text: response.text,
          pending,
          model: route.name,
        };
      }
      const failure = findUnknownOutcome(calls, task.signal) ?? findCallbackFailure(calls);
      if (failure) return failure;
      if (task.signal.aborted) return createAbortFailure();

      const { tokenLimit } = route.protocol.readConstraints(request);
      const action = session.policy.decideNextAction({
        response,
        calls: calls.map(toAttemptedCall),
        isCallMissing,
        tokenLimit,
      });
      if (action.type === "fail") return createRetryFailure(action.reason, calls);
      if (action.type === "resend") continue;
      if (action.type === "send-feedback" && action.cause !== "invalid") {
        const feedback =
          action.cause === "malformed"
            ? writeMalformedFeedback(route.protocol, response, getToolRegistry(author.toolkit))
            : route.protocol.writeUserMessages([getModelMessage("call-required")]);
        this.#transcript.appendMessages(feedback, author);
      } else if (isStalled(previousCalls, calls)) {
        return createRetryFailure("repeated", calls);
      }
      previousCalls = calls;
    }
    return {
      ok: false,
      reason: "turns",
      message: `no final answer within \`maxTurns\` (${this.#turnCount})`,
    };
  }

  #createRequest(route: Route, { dialect, isInputForeign }: RequestVariant): JsonObject {
    const { protocol, quirks } = route;
    const toolkit = this.#toolkits.getToolkit(dialect);
    const messages = this.#transcript.convertMessages({ route, toolkit }, isInputForeign);
    let request = protocol.createRequest(this.#task.getRequestFields(route), route.name, messages);
    // If the tool choice kept forcing a call, the model could never give its final answer.
    if (this.#toolRunner.hasValidCall) request = protocol.relaxToolChoice(request);
    request = protocol.mapToolChoice(request, ({ name }) => toolkit.shownName(name));
    request = protocol.setTools(request, toolkit.definitions);
    return this.#receiver ? protocol.enableStreaming(request, quirks) : request;
  }

  /** Records the attempt and executes its calls. Only a turn that finished normally is added to the transcript. */
  async #processResponse(
    { request, body, response, metrics }: Exchange,
    author: Participant,
  ): Promise<CompletedTurn> {
    const [task, toolRunner, { route, toolkit }] = [this.#task, this.#toolRunner, author];
    const { text, finishReason, error } = response;
    if (finishReason.unified === "malformed") {
      task.recordAttempt(route, metrics, {
        outcome: "malformed",
        status: error?.status,
        text: error?.failedGeneration ?? text,
      });
      this.#receiver?.finishResponse({ isAccepted: false });
      return { outcome: "malformed", calls: [], isCallMissing: false };
    }

    const reader = getTurnReader(toolkit);
    const unparsed = reader.resolveTurn(body, { request });
    const parsedCalls = await Promise.all(
      unparsed.calls.map((call) => parseForExecution(call, toolRunner.settings)),
    );
    const parsed = reader.createTurn(unparsed, parsedCalls);
    const outcome = classifyTurn(parsed, toolRunner.hasValidCall);
    const tools = parsed.calls.flatMap(({ entry }) => entry?.tool.name ?? []);
    const attempt = task.recordAttempt(route, metrics, { outcome, text, results: parsed.turn.calls, tools });
    const isStored = isNormalFinish(finishReason.unified) && outcome !== "unavailable";
    this.#receiver?.finishResponse({ isAccepted: isStored && !parsed.isCallMissing });

    const calls = await toolRunner.executeCalls(parsed, route.name);
    if (isStored) this.#storeTurn(parsed, calls, author);
    else for (const call of calls) call.answer = undefined;
    // `check` has run only now, immediately before each handler.
    attempt.issues = listIssues(calls);
    if (outcome === "ok") attempt.outcome = findRejectionReason(calls) ?? outcome;
    return { outcome, calls, isCallMissing: parsed.isCallMissing };
  }

  #storeTurn(parsed: ParsedTurn, calls: readonly CallRecord[], author: Participant): void {
    const { route, toolkit } = author;
    const messages = getTurnReader(toolkit).writeMessages(parsed, calls.map(toResultContent));
    const awaitingApproval = parsed.calls.filter((_, index) => calls[index]?.needsApproval);
    this.#transcript.appendMessages(
      awaitingApproval.length > 0
        ? disambiguatePendingCalls(route.protocol, messages, awaitingApproval, toolkit, this.#toolkits)
        : messages,
      author,
    );
  }
}

function classifyTurn({ turn, isCallMissing }: ParsedTurn, hasValidCall: boolean): AttemptOutcome {
  const { stop, text, calls } = turn;
  if (stop === "truncated" || stop === "refused") return stop;
  // A model may have nothing to add after its tools have run. Before that, an empty response is a server error.
  if (stop === "end" && text.trim() === "" && !hasValidCall) return "unavailable";
  return isCallMissing ? "missing-call" : (findRejectionReason(calls) ?? "ok");
}

function findRejectionReason(results: readonly Result<unknown>[]): AttemptOutcome | undefined {
  return results.find((result) => !result.ok)?.reason;
}

/** A duplicate is not a failed attempt, even if a rule now rejects its arguments. */
function toAttemptedCall(call: CallRecord): RetryAttempt["calls"][number] {
  return call.outcome === "duplicate" ? { name: call.name, arguments: call.arguments, ok: true } : call;
}

function listPendingCalls(calls: readonly CallRecord[]): RunSuccess<ToolLike>["pending"] {
  return calls.flatMap((call) => {
    if (!call.ok || call.outcome !== "pending") return [];
    const { id, name, value, needsApproval, mayBeDuplicate } = call;
    return {
      id,
      name,
      value,
      ...(needsApproval && { needsApproval }),
      ...(mayBeDuplicate && { mayBeDuplicate }),
    };
  });
}

function findUnknownOutcome(calls: readonly CallRecord[], signal: AbortSignal): Failure | undefined {
  const call = calls.find(({ outcome }) => outcome === "outcome-unknown");
  if (!call) return undefined;
  const message = `the handler of ${call.name} did not complete, and may have taken effect`;
  return { ok: false, reason: signal.aborted ? "aborted" : "outcome-unknown", message, error: call.error };
}

/** A call that failed in its handler is still `ok`. */
function findCallbackFailure(calls: readonly CallRecord[]): Failure | undefined {
  const call = calls.find(({ outcome, ok }) => outcome === "failed" && !ok);
  return call && createCallbackFailure(call.error);
}

/** Whether two consecutive turns made the same calls and received the same answers, and no call succeeded. */
function isStalled(previousCalls: readonly CallRecord[], calls: readonly CallRecord[]): boolean {
  const serializeTurn = (turn: readonly CallRecord[]) =>
    JSON.stringify(turn.map((call) => [call.name, call.arguments, call.answer]));
  // Two truncated calls may be equal and still succeed with a higher token limit.
  const canProgress = (call: CallRecord) =>
    call.outcome === "done" || (!call.ok && call.reason === "truncated");
  return !calls.some(canProgress) && serializeTurn(previousCalls) === serializeTurn(calls);
}
