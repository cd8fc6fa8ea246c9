// Structured output, retried with feedback until it is valid.

import { runWithTimeout } from "../execution/timeout.ts";
import { writeMalformedFeedback } from "../execution/write-messages.ts";
import { sanitizeHistory } from "../protocols/history.ts";
import { getParserFinishReason } from "../protocols/model-response.ts";
import { isOutputFormatError } from "../protocols/request-errors.ts";
import type { WireMessage } from "../protocols/types.ts";
import { ignoreSchemaError } from "../retry/ignore-schema-error.ts";
import { type Schema, serializeSchema } from "../schema/serialize.ts";
import { type ResponseFormat, responseFormat } from "../toolkit/response-format.ts";
import type { Target } from "../types/provider.ts";
import type { ParseSuccess, Result } from "../types/result.ts";
import { type JsonObject, toText } from "../util/json-object.ts";
import { rejectOnAbort } from "./abort.ts";
import { type Cache, computeCacheKey } from "./cache.ts";
import type { CacheEvent } from "./events.ts";
import {
  createAbortFailure,
  createCallbackFailure,
  createRetryFailure,
  type ModelFailure,
} from "./failures.ts";
import { createSessions, type ModelSession, type RequestVariant } from "./model-session.ts";
import type { ExtractOptions, OutputOptions } from "./options.ts";
import { OutputPrompt } from "./output-prompt.ts";
import type { ExtractResult, ExtractSuccess } from "./results.ts";
import type { Route } from "./routes.ts";
import { type RelayState, Task } from "./task.ts";

type Options = ExtractOptions<Schema, unknown, boolean, WireMessage>;
type FinalResult = ExtractSuccess<unknown> | ModelFailure;
type CallbackFailure = ReturnType<typeof createAbortFailure | typeof createCallbackFailure>;
export type OutputConverter = (dialect: Target) => ResponseFormat;

/** Returns a function that converts the schema, once for each dialect. */
export function createOutputConverter(options: OutputOptions<Schema, unknown, boolean>): OutputConverter {
  const outputByDialect = new Map<string, ResponseFormat>();
  return (dialect) => {
    const key = JSON.stringify(dialect);
    const output = outputByDialect.get(key) ?? responseFormat(options.schema, { ...options, ...dialect });
    outputByDialect.set(key, output);
    return output;
  };
}

export async function extract(
  relay: RelayState,
  options: Options,
  getOutput = createOutputConverter(options),
): Promise<ExtractResult<unknown, WireMessage>> {
  const task = new Task(relay, options);
  const cache = options.cache === false ? undefined : relay.cache;
  const sessions = createSessions(task, task.routes, { perTool: false });
  // A schema that cannot be converted for a fallback model must throw now, not in the middle of a batch.
  for (const { dialect } of sessions) getOutput(dialect);

  let extraction: Extraction | undefined;
  const result = await task.runInSpan(() =>
    task.runWithFallback(sessions, (session) => {
      // Each model starts from the input messages: another model's errors, in another dialect, would mislead it.
      extraction = new Extraction(task, session, options, getOutput);
      return cache ? extraction.extractWithCache(cache) : extraction.requestValue();
    }),
  );
  return { ...result, messages: extraction?.messages ?? [...options.messages] };
}

/** Runs the structured-output retry loop for one model. */
class Extraction {
  readonly #task: Task;
  readonly #route: Route;
  readonly #options: Options;
  readonly #getOutput: OutputConverter;
  readonly #session: ModelSession;
  #prompt: OutputPrompt;
  #acceptedText = "";

  constructor(task: Task, session: ModelSession, options: Options, getOutput: OutputConverter) {
    this.#task = task;
    this.#route = session.route;
    this.#options = options;
    this.#getOutput = getOutput;
    this.#session = session;
    this.#prompt = this.#createPrompt(this.#session.dialect);
  }

  get messages(): WireMessage[] {
    return this.#prompt.messages;
  }

  async requestValue(): Promise<FinalResult> {
    const [task, route, session, prompt] = [this.#task, this.#route, this.#session, this.#prompt];
    for (let remainingAttempts = task.limits.tries; ; ) {
      const exchange = await session.sendRequest((variant) => this.#createRequest(variant));
      const output = this.#getOutput(session.dialect);
      if (!exchange.ok) {
        const { serverError } = exchange;
        if (serverError && isOutputFormatError(serverError) && prompt.downgradeMode(output)) continue;
        return exchange;
      }
      remainingAttempts--;

      const { request, response, metrics } = exchange;
      const isMalformed = response.finishReason.unified === "malformed";
      // Output that the server rejected is parsed only for the feedback, and is never accepted.
      const generated = isMalformed ? (response.error?.failedGeneration ?? response.output) : response.output;
      const text = toText(generated);
      const result = await this.#parseOutput(
        output,
        generated,
        isMalformed ? "stop" : getParserFinishReason(response),
      );
      if ("message" in result) {
        task.recordAttempt(route, metrics, { outcome: result.reason, text, error: result.message });
        return result;
      }
      const outcome = isMalformed ? "malformed" : result.ok ? "ok" : result.reason;
      task.recordAttempt(route, metrics, {
        outcome,
        status: response.error?.status,
        text,
        results: [result],
      });
      if (result.ok && !isMalformed) return this.#acceptValue(text, result, false);

      const { tokenLimit } = route.protocol.readConstraints(request);
      const action = session.policy.decideNextAction({
        response,
        tokenLimit,
        calls: [{ name: "", arguments: text, ...result }],
      });
      if (action.type === "resend") continue;
      if (!isMalformed) prompt.appendAssistantText(text);
      // A server may ignore the schema in a request, so a model does not fail before it has had the schema in its prompt.
      const isSchemaInPrompt = prompt.mode !== "json_schema";
      const isRepeated = action.type === "fail" && action.reason === "repeated";
      if (action.type === "fail" && (isSchemaInPrompt || !isRepeated))
        return createRetryFailure(action.reason, [result]);

      const feedback = result.ok || (isMalformed && text === "") ? undefined : result.feedback;
      if (isMalformed)
        prompt.messages.push(...writeMalformedFeedback(route.protocol, response, undefined, feedback));
      else if (feedback) prompt.appendUserText(feedback);
      if (!isSchemaInPrompt && outcome !== "truncated" && (isRepeated || remainingAttempts === 1))
        prompt.setMode("json_object", output);
    }
  }

  /** Like `requestValue`, unless the cache has an entry that is still valid, in any of the model's dialects. */
  async extractWithCache(cache: Cache): Promise<FinalResult> {
    let missOutcome: CacheEvent["outcome"] = "miss";
    for (const dialect of this.#route.dialectSelector.dialects) {
      if (!ignoreSchemaError(() => this.#getOutput(dialect))) continue;
      const key = await this.#computeKey(dialect);
      const lookup = await this.#accessStore(() => cache.get(key));
      if (!lookup) {
        missOutcome = "error";
        break;
      }
      if (typeof lookup.value !== "string") continue;
      const result = await this.#parseOutput(this.#getOutput(dialect), lookup.value, "stop");
      if ("message" in result) return result;
      missOutcome = "stale";
      if (!result.ok) continue;
      this.#emitCacheEvent("hit");
      this.#prompt = this.#createPrompt(dialect);
      return this.#acceptValue(lookup.value, result, true);
    }
    this.#emitCacheEvent(missOutcome);

    const result = await this.requestValue();
    if (!result.ok) return result;
    const key = await this.#computeKey(this.#session.dialect);
    if (!(await this.#accessStore(() => cache.set(key, this.#acceptedText)))) this.#emitCacheEvent("error");
    return result;
  }

  #createPrompt(dialect: Target): OutputPrompt {
    return new OutputPrompt(this.#route, this.#options.messages, this.#getOutput(dialect));
  }

  #createRequest({ dialect, isInputForeign }: RequestVariant): JsonObject {
    const { name: model, protocol, quirks } = this.#route;
    const isForeign = (index: number) => isInputForeign && index < this.#options.messages.length;
    const messages = sanitizeHistory(protocol, this.messages, { quirks, model, isForeign });
    const request = protocol.createRequest(this.#task.getRequestFields(this.#route), model, messages);
    return protocol.setOutputMode(
      protocol.setTools(request, []),
      this.#prompt.getOutputMode(this.#getOutput(dialect)),
    );
  }

  async #parseOutput(
    output: ResponseFormat,
    input: unknown,
    finishReason: string | undefined,
  ): Promise<Result<unknown> | CallbackFailure> {
    const { limits, signal: taskSignal } = this.#task;
    const { context } = this.#options;
    try {
      return await runWithTimeout(limits.toolTimeout, taskSignal, (signal) =>
        output.parseAsync(input, { finishReason, context, signal }),
      );
    } catch (error) {
      return taskSignal.aborted ? createAbortFailure() : createCallbackFailure(error);
    }
  }

  #acceptValue(text: string, { value, repairs }: ParseSuccess<unknown>, cached: boolean): FinalResult {
    this.#acceptedText = text;
    this.#prompt.appendAssistantText(text);
    return { ok: true, value, repairs, model: this.#route.name, cached };
  }

  /** The components and their order are a stored format. */
  #computeKey(dialect: Target): Promise<string> {
    const { client, name } = this.#route;
    const output = this.#getOutput(dialect)["~getCacheKeyFormat"]();
    const { messages, mode } = new OutputPrompt(this.#route, this.#options.messages, output);
    const fields = Object.entries(this.#task.getRequestFields(this.#route)).sort(([left], [right]) =>
      left < right ? -1 : 1,
    );
    const request = [messages, serializeSchema(this.#options.schema), output.format, mode, fields];
    return computeCacheKey([client.baseURL, name, dialect.provider, dialect.strict, request]);
  }

  /** Returns `undefined` if the store throws or the task is aborted. */
  async #accessStore(operation: () => unknown): Promise<{ value: unknown } | undefined> {
    try {
      return { value: await rejectOnAbort(operation(), this.#task.signal) };
    } catch {
      return undefined;
    }
  }

  #emitCacheEvent(outcome: CacheEvent["outcome"]): void {
    if (!this.#task.signal.aborted) this.#task.emitEvent({ type: "cache", model: this.#route.name, outcome });
  }
}
