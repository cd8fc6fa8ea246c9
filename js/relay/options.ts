import type { ExecutedCallLog } from "../execution/deduplicator.ts";
import type { Approvals } from "../execution/options.ts";
import type { Tracer } from "../execution/tracing.ts";
import type { Client, Message } from "../protocols/client-types.ts";
import type { ParserCallbacks, ValidationOptions } from "../tool/options.ts";
import { chatProviders } from "../types/provider.ts";
import type { RelayEvent, StreamEvent } from "./events.ts";
import type { Progress } from "./results.ts";

export const RELAY_PROVIDERS = [...chatProviders, "openai-responses", "anthropic"] as const;
export type RelayProvider = (typeof RELAY_PROVIDERS)[number];

/** Additional fields of each request, in the client's format, such as `temperature`. */
export type RequestFields = Record<string, unknown>;

/** In fallback order. In the last two modes the schema is in the prompt. */
export const JSON_MODES = ["json_schema", "json_object", "text"] as const;
export type JsonMode = (typeof JSON_MODES)[number];

export interface Model<P extends RelayProvider = RelayProvider> {
  /** The model's name in a request. */
  name: string;
  /** Default: the relay's. */
  client?: Client | undefined;
  /** The protocol and the schema dialect. Default: the relay's. */
  provider?: P | undefined;
  /** Default: true only for OpenAI. */
  strict?: boolean | undefined;
  /** Per million tokens, in any one currency. */
  price?: { input: number; output: number } | undefined;
  /** Higher is better. */
  quality?: number | undefined;
  /** One of the weighted models is picked to go first, with a probability in proportion to its weight. */
  weight?: number | undefined;
  /** Whether the model supports tools. Default: true. */
  tools?: boolean | undefined;
  /** The first mode of `extract`. Default: `"json_schema"`, if the provider supports it. */
  format?: JsonMode | undefined;
  /** Whether a stream that ends without a finish reason is complete. Default: false. */
  allowMissingFinishReason?: boolean | undefined;
  /** These fields override the relay's and the call's. */
  request?: RequestFields | undefined;
}

export type Priority = "cost" | "balanced" | "quality";

/** Implemented by `Map` and by a Workers KV namespace. */
export type CacheStore = { get(key: string): unknown } & (
  | { set(key: string, value: string): unknown }
  | { put(key: string, value: string, options?: { expirationTtl?: number }): unknown }
);

export interface BreakerOptions {
  /** The number of outages that opens the circuit. Default: 5. */
  failures?: number | undefined;
  /** The milliseconds within which outages are counted. Default: 60,000. */
  window?: number | undefined;
  /** The milliseconds between probes while the circuit is open. Default: 30,000. */
  cooldown?: number | undefined;
}

/** Options of the relay that a call may override. */
export interface Settings {
  /** The order in which models are tried. Default: as listed. */
  priority?: Priority | undefined;
  /** The maximum number of attempts by one model at one call or answer. Default: 3. */
  tries?: number | undefined;
  /** The maximum number of responses in one `run`. Default: 10. */
  maxTurns?: number | undefined;
  /** The maximum number of calls that run in one turn. Default: 8. */
  maxCalls?: number | undefined;
  /** The maximum number of concurrent handlers. Default: 3 if they are `idempotent`, and otherwise 1. */
  toolConcurrency?: number | undefined;
  /** Milliseconds for each handler and each async callback. Default: 30,000. */
  toolTimeout?: number | undefined;
  /** How many times an `idempotent` handler is retried after it fails. Default: 2. */
  toolRetries?: number | undefined;
  /** The number of characters after which the text of a tool result is truncated. Default: 200,000. */
  maxResultLength?: number | undefined;
  /** The milliseconds for which a stream may be idle. Default: 120,000. */
  streamTimeout?: number | undefined;
  /** The maximum number of characters in a streamed response. Default: 32 Mi. */
  maxStreamLength?: number | undefined;
  /** A call's fields are merged over the relay's. */
  request?: RequestFields | undefined;
  /** For logs and metrics. A call's listener is called in addition to the relay's. */
  onEvent?: ((event: RelayEvent) => void) | undefined;
  /** An OpenTelemetry tracer. */
  tracer?: Tracer | undefined;
}

export interface RelayOptions<P extends RelayProvider = RelayProvider> extends Settings {
  /** Required unless every model has its own. */
  client?: Client | undefined;
  /** The default for every model. Without one, the protocol is Chat Completions and the dialect is negotiated. */
  provider?: P | undefined;
  /** All of them must use one protocol. */
  models: readonly (string | Model<P>)[];
  breaker?: BreakerOptions | undefined;
  /** The maximum number of requests in flight. Default: 64. */
  concurrency?: number | undefined;
  /** For `extract`. `true` keeps 512 results in memory. Default: false. */
  cache?: boolean | CacheStore | undefined;
  /** The seconds after which a cache entry expires, at least 60. Default: never. */
  cacheTtl?: number | undefined;
}

export interface TaskOptions extends Settings {
  /** A subset of the relay's models, by name. */
  models?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface RunOptions<T, M = Message> extends TaskOptions {
  messages: readonly M[];
  tools?: readonly T[] | undefined;
  /** Passed to each tool's `check`, `needsApproval` and `run`. */
  context?: unknown;
  /** To resume: the decision for each pending call that needs approval, by id. */
  approvals?: Approvals | undefined;
  /** To resume: the result of each pending call that you ran yourself, by id. */
  answers?: Record<string, unknown> | undefined;
  /** From an earlier result. A call that repeats one of them does not run. Default: read from `messages`. */
  executedCalls?: ExecutedCallLog | undefined;
  /** The names of non-idempotent tools that may be called with the same arguments in a later turn. */
  repeatable?: readonly string[] | undefined;
  /** Whether to execute calls that the model wrote as plain text. Default: false. */
  textCalls?: boolean | undefined;
  stream?: boolean | undefined;
  /** With `stream`, receives text and arguments as they arrive. */
  onStream?: ((event: StreamEvent) => void) | undefined;
}

/** Describes the value that `extract` returns. */
export interface OutputOptions<S, T, Defaults extends boolean = true, Context = unknown>
  extends ValidationOptions<Defaults>,
    ParserCallbacks<T, Context> {
  schema: S;
  /** Default: `"answer"`. */
  name?: string | undefined;
  description?: string | undefined;
  /** Passed to `check`. */
  context?: Context;
  /** If `false`, the relay's cache is neither read nor written. */
  cache?: boolean | undefined;
}

export interface ExtractOptions<S, T, Defaults extends boolean = true, M = Message, Context = unknown>
  extends TaskOptions,
    OutputOptions<S, T, Defaults, Context> {
  messages: readonly M[];
}

export interface BatchOptions<S, T, Defaults extends boolean = true, M = Message, Context = unknown>
  extends TaskOptions,
    OutputOptions<S, T, Defaults, Context> {
  /** Prepended to every item, such as a system prompt. */
  messages?: readonly M[] | undefined;
  /** Each is the text of a user message, or an array of messages. */
  items: readonly (string | readonly M[])[];
  /** The maximum number of items in progress. Default: the relay's `concurrency`, which applies too. */
  concurrency?: number | undefined;
  /** Called when an item has finished. */
  onProgress?: ((progress: Progress<T, M | Message>) => void) | undefined;
}
