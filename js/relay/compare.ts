import type { Message } from "../protocols/client-types.ts";
import type { WireMessage } from "../protocols/types.ts";
import type { Schema } from "../schema/serialize.ts";
import type { ToolLike } from "../toolkit/import-tool.ts";
import { validateIntegerOption } from "../util/integer-option.ts";
import { mapConcurrently } from "../util/map-concurrently.ts";
import { extract } from "./extract.ts";
import type { ExtractOptions, Model, RunOptions, Settings } from "./options.ts";
import type { Attempt, ExtractResult, FailureReason, RunResult } from "./results.ts";
import { createRoutes, type Route, selectRoutes, selectToolRoutes } from "./routes.ts";
import { run } from "./run.ts";
import type { RelayState } from "./task.ts";
import { sumMetrics } from "./usage.ts";

type WithExpectation<Options, Result> = Omit<Options, "models" | "signal"> & {
  /** Whether a result that is `ok` is also correct. */
  expect?(result: Result & { ok: true }): boolean;
};

/** The options of `extract` if it has a `schema`, and otherwise those of `run`. */
export type Case<M = Message> =
  | WithExpectation<ExtractOptions<Schema, unknown, boolean, M>, ExtractResult<unknown, M>>
  | WithExpectation<RunOptions<ToolLike, M> & { schema?: undefined }, RunResult<ToolLike, M>>;

export interface CompareOptions<M = Message> extends Settings {
  /** The relay's models by name, or other models. Default: all of the relay's. */
  models?: readonly (string | Model)[] | undefined;
  cases: readonly Case<M>[];
  /** Whether non-idempotent tools run. If not, a valid call to one ends its case as pending. Default: false. */
  sideEffects?: boolean | undefined;
  /** The maximum number of concurrent cases for each model. Default: 4. */
  concurrency?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** A row for `console.table`. */
export interface Comparison {
  model: string;
  /** The number of cases that were not aborted. */
  cases: number;
  /** The fraction of cases that were correct without a rejected response. A repaired response is not rejected. */
  firstTry: number;
  /** The fraction of cases that were correct. */
  final: number;
  /** The number of cases that failed because there was no response. */
  errors: number;
  /** Percentiles of the time that a case spent in requests. */
  medianMs: number;
  p95Ms: number;
  tokens: number;
  /** The total of all cases. `undefined` if the model has no `price`. */
  cost: number | undefined;
}

interface Trial {
  result: ExtractResult<unknown, WireMessage> | RunResult<ToolLike, WireMessage>;
  isCorrect: boolean;
}

const NO_RESPONSE_REASONS: readonly FailureReason[] = ["unavailable", "auth", "bad-request"];

export async function compare(
  relay: RelayState,
  options: CompareOptions<WireMessage>,
): Promise<Comparison[]> {
  const { models = relay.routes, cases, sideEffects = false, concurrency = 4, signal, ...settings } = options;
  if (!Array.isArray(cases) || cases.length === 0) throw new TypeError("`cases` must be a non-empty array");
  const caseConcurrency = validateIntegerOption("concurrency", concurrency);
  const resolvedModels = models.flatMap((model): readonly (string | Model)[] =>
    relay.routes.some(({ name }) => name === model) ? selectRoutes(relay.routes, [String(model)]) : [model],
  );
  // New routes have their own circuit breakers, so that a trial cannot open a circuit for production traffic.
  const provider = relay.options.provider ?? getProtocolProvider(relay.routes[0] as Route);
  const routes = createRoutes(resolvedModels, { ...relay.options, provider });
  if (cases.some((testCase) => "tools" in testCase && testCase.tools?.length)) {
    for (const route of routes) selectToolRoutes([route]);
  }

  async function runTrial(route: Route, testCase: Case<WireMessage>): Promise<Trial> {
    const isolatedRelay = { ...relay, routes: [route], cache: undefined };
    const merged = {
      ...settings,
      ...testCase,
      request: { ...settings.request, ...testCase.request },
      signal,
    };
    const result =
      merged.schema !== undefined
        ? await extract(isolatedRelay, merged)
        : await run(isolatedRelay, {
            ...merged,
            tools: sideEffects ? merged.tools : merged.tools?.map(removeNonIdempotentHandler),
          });
    return { result, isCorrect: result.ok && (testCase.expect?.(result as never) ?? true) };
  }
  return mapConcurrently(routes, routes.length, async (route) =>
    createRow(
      route.name,
      await mapConcurrently(cases, caseConcurrency, (testCase) => runTrial(route, testCase)),
    ),
  );
}

/** Returns the provider that another model needs to use the protocol of `route`. Chat Completions needs none. */
function getProtocolProvider({ protocolName, provider }: Route): Route["provider"] {
  return protocolName === "openai-chat" ? undefined : provider;
}

function removeNonIdempotentHandler(tool: ToolLike): ToolLike {
  return tool.idempotent ? tool : { ...tool, run: undefined };
}

function createRow(model: string, allTrials: Trial[]): Comparison {
  const trials = allTrials.filter(({ result }) => result.ok || result.reason !== "aborted");
  const computeFraction = (predicate: (trial: Trial) => boolean) =>
    roundNumber(trials.filter(predicate).length / trials.length, 3);
  const durations = trials
    .filter(({ result }) => result.attempts.length > 0)
    .map(({ result }) => result.attempts.reduce((total, { ms }) => total + ms, 0))
    .sort((left, right) => left - right);
  const computePercentile = (fraction: number) =>
    Math.round(durations[Math.ceil(fraction * durations.length) - 1] ?? Number.NaN);
  const { usage, cost } = sumMetrics(allTrials.map(({ result }) => result));
  return {
    model,
    cases: trials.length,
    firstTry: computeFraction(({ isCorrect, result }) => isCorrect && !result.attempts.some(isFailedAttempt)),
    final: computeFraction(({ isCorrect }) => isCorrect),
    errors: trials.filter(({ result }) => !result.ok && NO_RESPONSE_REASONS.includes(result.reason)).length,
    medianMs: computePercentile(0.5),
    p95Ms: computePercentile(0.95),
    tokens: usage.inputTokens + usage.outputTokens,
    cost: cost && roundNumber(cost, 8),
  };
}

/** A request that the server rejected, for its output mode or its dialect, was not an attempt by the model. */
const isFailedAttempt = ({ outcome }: Attempt) => outcome !== "ok" && outcome !== "bad-request";
const roundNumber = (value: number, digits: number) => Number(value.toFixed(digits));
