// Reads a response into a turn, and writes the messages that reply to it.

import { type FinishKind, getModelMessage } from "../bindings/model-text.ts";
import { getProviderProfile, turnProtocols } from "../protocols/providers.ts";
import { readResponse } from "../protocols/read-response.ts";
import type { ModelResponse, Quirks, ReadContext, TurnProtocol, WireMessage } from "../protocols/types.ts";
import { requireSyncResult } from "../tool/parser.ts";
import { addRequestedRanges } from "../tool/positions.ts";
import type { ToolRegistry } from "../tool/registry.ts";
import { ToolError } from "../types/errors.ts";
import type { Provider } from "../types/provider.ts";
import type { ParseFailure, Result } from "../types/result.ts";
import { isJsonObject } from "../util/json-object.ts";
import { PrivateFieldMap } from "../util/private-field-map.ts";
import { isCallMissing, resolveCalls, type UnparsedCall } from "./parse-calls.ts";
import { awaitWithTimeout } from "./timeout.ts";
import type { Answer, Call, ReadOptions, Stop, Turn } from "./types.ts";
import { type ResultContent, writeAssistantTurn, writeResults } from "./write-messages.ts";

/** A call, with what is needed to run and answer it. */
export interface ParsedCall extends Pick<UnparsedCall, "source" | "isText" | "entry"> {
  call: Call;
  /** Set if `prepare` or a refinement threw or timed out. */
  thrown?: { error: unknown } | undefined;
}

/** A response whose calls have been resolved to tools. */
export interface UnparsedTurn {
  body: unknown;
  context: ReadContext;
  response: ModelResponse;
  calls: UnparsedCall[];
}

/** A public `Turn` and its internal state. */
export interface ParsedTurn extends Omit<UnparsedTurn, "calls"> {
  turn: Turn;
  calls: ParsedCall[];
  /** The tool choice requires a call, and the model answered in text. */
  isCallMissing: boolean;
}

const FOREIGN_TURN_MESSAGE =
  "`turn` must be the object returned by this toolkit's `read()` or `readAsync()`; copies are not accepted";

const STOP_BY_FINISH_KIND: Record<FinishKind, Stop | undefined> = {
  absent: undefined,
  stop: undefined,
  incomplete: "truncated",
  length: "truncated",
  malformed: "refused",
  error: "refused",
  refusal: "refused",
};

export class TurnReader {
  readonly provider: Provider;
  readonly protocol: TurnProtocol;
  readonly quirks: Quirks;
  readonly registry: ToolRegistry;
  readonly #acceptsTextCalls: boolean;
  readonly #getRegistry = (namespace: string | undefined) =>
    namespace === undefined ? this.registry : undefined;
  /** Separate from the turns, so that a response that resembles one cannot have a call run without validation. */
  readonly #parsedTurns = new PrivateFieldMap<ParsedTurn>();

  constructor(provider: Provider, registry: ToolRegistry, acceptsTextCalls: boolean) {
    const { protocol, quirks } = getProviderProfile(provider);
    this.provider = provider;
    this.protocol = turnProtocols[protocol];
    this.quirks = quirks;
    this.registry = registry;
    this.#acceptsTextCalls = acceptsTextCalls;
  }

  read(body: unknown, options?: ReadOptions): ParsedTurn {
    const unparsed = this.resolveTurn(body, options);
    const calls = unparsed.calls.map((call) =>
      createParsedCall(call, requireSyncResult(call.parse(options)), options?.positions),
    );
    return this.createTurn(unparsed, calls);
  }

  async readAsync(body: unknown, options?: ReadOptions): Promise<ParsedTurn> {
    const unparsed = this.resolveTurn(body, options);
    const calls = unparsed.calls.map(async (call) =>
      createParsedCall(call, await call.parse(options), options?.positions),
    );
    return this.createTurn(unparsed, await Promise.all(calls));
  }

  /** Like `readAsync`, but accepts a turn too, and parses with `parseForExecution`. */
  async readForExecution(
    bodyOrTurn: unknown,
    options: ReadOptions & { timeout: number },
  ): Promise<ParsedTurn> {
    if (Array.isArray((bodyOrTurn as Turn | undefined)?.calls)) {
      // Ignoring it would run the calls that the request excludes.
      if (options.request)
        throw new TypeError("`request` has no effect on a turn; pass it to `read()` or `chunks()`");
      return this.getParsedTurn(bodyOrTurn as Turn);
    }
    const unparsed = this.resolveTurn(bodyOrTurn, options);
    const calls = unparsed.calls.map((call) => parseForExecution(call, options));
    return this.createTurn(unparsed, await Promise.all(calls));
  }

  /** The first step of reading. It runs no user callback. */
  resolveTurn(body: unknown, options?: ReadOptions): UnparsedTurn {
    const context = createReadContext(this.protocol, this.quirks, options);
    const response = readResponse(this.protocol, body, context);
    const scope = {
      getRegistry: this.#getRegistry,
      toolChoice: context.constraints?.toolChoice,
      acceptsTextCalls: this.#acceptsTextCalls,
    };
    // An MCP result is a tool's output, never a model's.
    const hasNoCalls = this.provider === "mcp" && response.toolCalls.length === 0;
    return {
      body,
      context,
      response,
      calls: hasNoCalls ? [] : resolveCalls(response, scope, body as object),
    };
  }

  /** The last step of reading. `calls` are the results of parsing the calls of `unparsed`. */
  createTurn({ body, context, response }: UnparsedTurn, calls: ParsedCall[]): ParsedTurn {
    const stop =
      STOP_BY_FINISH_KIND[response.finishReason.unified] ?? (calls.length > 0 ? "tool-calls" : "end");
    const turn: Turn = { stop, text: response.text, calls: calls.map(({ call }) => call) };
    if (response.error) turn.error = response.error.message;
    const isMissing = isCallMissing(response, calls.length, context.constraints?.toolChoice);
    const parsed = { body, context, response, turn, calls, isCallMissing: isMissing };
    this.#parsedTurns.set(turn, parsed);
    return parsed;
  }

  getParsedTurn(turn: Turn): ParsedTurn {
    const parsed = this.#parsedTurns.get(turn);
    if (!parsed) throw new TypeError(FOREIGN_TURN_MESSAGE);
    return parsed;
  }

  /** Validates the user's `answers`, then calls `writeMessages`. */
  reply(turn: Turn, answers: readonly Answer[]): WireMessage[] {
    const parsed = this.getParsedTurn(turn);
    if (answers?.length !== parsed.calls.length) {
      throw new TypeError(
        `expected ${parsed.calls.length} answers, one for each call, got ${answers?.length}`,
      );
    }
    const results = parsed.calls.map((_, index) => {
      const { content, blocks, isError } = answers[index] ?? {};
      if (typeof content !== "string") throw new TypeError(`answers[${index}].content must be a string`);
      return { content: blocks ?? content, isError: Boolean(isError) };
    });
    return this.writeMessages(parsed, results);
  }

  /** Returns the assistant's turn, then the results. A call whose result is `undefined` stays unanswered. */
  writeMessages(
    { body, context, calls }: ParsedTurn,
    results: readonly (ResultContent | undefined)[],
  ): WireMessage[] {
    return [
      ...writeAssistantTurn(this.protocol, body, calls, context),
      ...writeResults(this.protocol, calls, results),
    ];
  }
}

function createReadContext(
  protocol: TurnProtocol,
  quirks: Quirks,
  options: ReadOptions | undefined,
): ReadContext {
  const request = options?.request;
  if (request === undefined) return { quirks, constraints: undefined };
  if (!isJsonObject(request))
    throw new TypeError("`request` must be the object that was sent to the provider");
  return { quirks, constraints: protocol.readConstraints(request) };
}

/** Leaves `check` to `executeTurn`. Never rejects: a callback that throws or exceeds `timeout` fails the call. */
export async function parseForExecution(
  call: UnparsedCall,
  { timeout, signal }: { timeout: number; signal?: AbortSignal | undefined },
): Promise<ParsedCall> {
  try {
    return createParsedCall(call, await awaitWithTimeout(timeout, signal, call.parse({ skipCheck: true })));
  } catch (error) {
    return { ...createParsedCall(call, createCallbackFailure(error)), thrown: { error } };
  }
}

export function createParsedCall(
  unparsed: UnparsedCall,
  parseResult: Result<unknown>,
  positions?: boolean,
): ParsedCall {
  const { source, isText, entry, arguments: text } = unparsed;
  const result = addRequestedRanges(parseResult, entry?.parser.handle, text, positions);
  const { id } = source;
  const name = entry?.tool.name ?? source.name;
  // Spreading `result` would be a large part of the time of `read`.
  const call = result.ok
    ? { id, name, arguments: text, ok: result.ok, value: result.value, repairs: result.repairs }
    : { id, name, arguments: text, ...result };
  return { source, isText, entry, call };
}

export function createCallbackFailure(error: unknown): ParseFailure {
  const message = error instanceof ToolError ? error.message : getModelMessage("failed");
  return { ok: false, reason: "invalid", issues: [{ path: [], code: "threw", message }], feedback: message };
}
