import { type ContextOption, validateObservers } from "../execution/options.ts";
import type { Message, ResponsesItem } from "../protocols/client-types.ts";
import type { Message as ReplyMessage } from "../protocols/message-types.ts";
import type { Schema } from "../schema/serialize.ts";
import type { ToolContext } from "../tool/types.ts";
import type { ToolLike } from "../toolkit/import-tool.ts";
import type { Infer } from "../types/infer.ts";
import type { ChatProvider } from "../types/provider.ts";
import { validateIntegerOption } from "../util/integer-option.ts";
import { extractMany } from "./batch.ts";
import { createCache } from "./cache.ts";
import { type CompareOptions, type Comparison, compare } from "./compare.ts";
import { ConcurrencyLimiter } from "./concurrency-limiter.ts";
import { extract } from "./extract.ts";
import { resolveLimits } from "./limits.ts";
import type { BatchOptions, ExtractOptions, RelayOptions, RelayProvider, RunOptions } from "./options.ts";
import type { BatchResult, ExtractResult, RunResult } from "./results.ts";
import { createRoutes, orderRoutes, type Route, validateRequestFields, validateWeights } from "./routes.ts";
import { run } from "./run.ts";
import type { RelayState } from "./task.ts";

type InputMessage<P> = P extends "openai-responses" ? ResponsesItem : Message;

/** The input's type, or that of a message that the relay adds. The provider's client accepts both. */
type OutputMessage<P extends RelayProvider, M> = M | ReplyMessage<P> | { role: "assistant"; content: string };

/** A failure of a model or a server is a result. Only an invalid option or schema throws. */
export interface Relay<P extends RelayProvider = ChatProvider> {
  /** Sends the request, executes the valid calls and returns feedback for the others, until the model answers in text. */
  run<const T extends ToolLike = never, M extends InputMessage<P> = InputMessage<P>>(
    options: RunOptions<T, M> & ContextOption<ToolContext<T>>,
  ): Promise<RunResult<T, OutputMessage<P, M>>>;
  /** Requests structured output, with feedback, until it is complete, matches the schema and passes `check`. */
  extract<
    const S extends Schema,
    Defaults extends boolean = true,
    M extends InputMessage<P> = InputMessage<P>,
    Context = unknown,
  >(
    options: ExtractOptions<S, Infer<S, Defaults>, Defaults, M, Context>,
  ): Promise<ExtractResult<Infer<S, Defaults>, OutputMessage<P, M>>>;
  /** Calls `extract` for each item. An item that fails does not stop the others. */
  extractMany<
    const S extends Schema,
    Defaults extends boolean = true,
    M extends InputMessage<P> = InputMessage<P>,
    Context = unknown,
  >(
    options: BatchOptions<S, Infer<S, Defaults>, Defaults, M, Context>,
  ): Promise<BatchResult<Infer<S, Defaults>, OutputMessage<P, M>>>;
  /** Runs every case on every model, with no fallback and no cache. */
  compare(options: CompareOptions<InputMessage<P>>): Promise<Comparison[]>;
}

/**
 * Creates an agent loop for a Chat Completions, Responses or Anthropic client. Reuse it: it holds the circuit
 * breakers, the concurrency limit and the cache. Creating it does no I/O, so it can be at a Worker's module scope.
 *
 * ```ts
 * const llm = relay({ client: new OpenAI({ baseURL, apiKey }), models: ["small", "large"] });
 * const result = await llm.run({ messages, tools: [refund] });
 * ```
 */
export function relay<P extends RelayProvider = ChatProvider>(
  options: RelayOptions<P>,
): Relay<P extends ChatProvider ? ChatProvider : P> {
  const state: RelayState = {
    options: { ...options },
    routes: createRoutes(options.models, options),
    limiter: new ConcurrencyLimiter(validateIntegerOption("concurrency", options.concurrency ?? 64)),
    cache: createCache(options),
  };
  // An option that would make every call throw is reported now.
  validateWeights(state.routes);
  validateRequestFields((state.routes[0] as Route).protocol, options.request);
  validateObservers(options);
  resolveLimits(options);
  orderRoutes(state.routes, options.priority);

  return {
    run: (callOptions) => run(state, callOptions as never) as Promise<never>,
    extract: (callOptions) => extract(state, callOptions as never) as Promise<never>,
    extractMany: (callOptions) => extractMany(state, callOptions as never) as Promise<never>,
    compare: (callOptions) => compare(state, callOptions as never),
  };
}
