// The options of `execute`: their types, defaults and validation.

import { isJsonObject } from "../util/json-object.ts";
import type { ExecutedCallLog } from "./deduplicator.ts";
import type { CallEvent } from "./events.ts";
import type { Tracer } from "./tracing.ts";
import type { ReadOptions } from "./types.ts";

/** Decisions by call id. `true` approves a call; `false` or a reason for the model denies it. */
export type Approvals = Readonly<Record<string, boolean | string>>;

/** Makes `context` required if a tool declares its type. */
export type ContextOption<Context> = undefined extends Context ? { context?: Context } : { context: Context };

export interface ObserverOptions<Event> {
  /** Receives events, which never hold arguments. An error that it throws is only logged. */
  onEvent?: ((event: Event) => unknown) | undefined;
  /** An OpenTelemetry tracer. */
  tracer?: Tracer | undefined;
}

interface Limits {
  /** Milliseconds for each run of a handler and for each async callback, or `Infinity`. Default: 30,000. */
  timeout: number;
  /** The maximum number of concurrent calls. Default: 1, so they run in call order. */
  concurrency: number;
  /** The maximum number of calls that run in one turn. Default: 32. */
  maxCalls: number;
  /** How many times an `idempotent` handler is retried after it throws or times out. Default: 2. */
  retries: number;
  /** The number of characters after which the text of a result is truncated. Default: 200,000. */
  maxResultLength: number;
}

type OptionalLimits = { [Name in keyof Limits]?: Limits[Name] | undefined };

export interface ExecuteOptions<Context = unknown>
  extends ReadOptions<Context>,
    OptionalLimits,
    ObserverOptions<CallEvent> {
  /** Stops waiting and starts no more handlers. `execute` still resolves, with an outcome for each call. */
  signal?: AbortSignal | undefined;
  approvals?: Approvals | undefined;
  /** From an earlier result. A call that repeats one of them does not run. */
  executedCalls?: ExecutedCallLog | undefined;
}

export interface ExecuteSettings extends Limits, ObserverOptions<CallEvent> {
  signal: AbortSignal | undefined;
  context: unknown;
}

const MINIMUM_LIMITS: Limits = { timeout: 1, concurrency: 1, maxCalls: 0, retries: 0, maxResultLength: 1 };

/** Applies the defaults. Throws a `TypeError` for an invalid option. */
export function resolveExecuteOptions(options: ExecuteOptions): ExecuteSettings {
  const {
    timeout = 30_000,
    concurrency = 1,
    maxCalls = 32,
    retries = 2,
    maxResultLength = 200_000,
  } = options;
  const limits: Limits = { timeout, concurrency, maxCalls, retries, maxResultLength };
  for (const [name, value] of Object.entries(limits)) {
    const minimum = MINIMUM_LIMITS[name as keyof Limits];
    if (typeof value !== "number" || !(value >= minimum)) {
      throw new TypeError(`\`${name}\` must be a number of at least ${minimum}, got ${String(value)}`);
    }
  }
  const { signal, context, onEvent, tracer } = options;
  if (signal && !(signal instanceof AbortSignal)) throw new TypeError("`signal` must be an AbortSignal");
  validateObservers(options);
  return { ...limits, signal, context, onEvent, tracer };
}

export function validateObservers({ onEvent, tracer }: ObserverOptions<never>): void {
  if (onEvent !== undefined && typeof onEvent !== "function") {
    throw new TypeError(`\`onEvent\` must be a function, got ${typeof onEvent}`);
  }
  if (tracer !== undefined && typeof tracer?.startActiveSpan !== "function") {
    throw new TypeError("`tracer` must be an OpenTelemetry tracer, with a `startActiveSpan` method");
  }
}

/** Throws unless every key of `approvals` is one of `callIds`, and every value is a boolean or a string. */
export function validateApprovals(approvals: Approvals | undefined, callIds: readonly string[]): void {
  if (approvals === undefined) return;
  if (!isJsonObject(approvals)) throw new TypeError("`approvals` must be an object that is keyed by call id");
  const knownIds = new Set(callIds);
  for (const [id, decision] of Object.entries(approvals)) {
    if (!knownIds.has(id)) {
      throw new TypeError(
        `\`approvals\` key "${id}" matches no call that can be approved; expected one of: ${callIds.join(", ")}`,
      );
    }
    if (typeof decision !== "boolean" && typeof decision !== "string") {
      throw new TypeError(`\`approvals["${id}"]\` must be a boolean or a string, got ${typeof decision}`);
    }
  }
}
