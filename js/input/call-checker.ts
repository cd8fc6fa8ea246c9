// Parses arguments and responses of any protocol against the tools of an input. No `run` or `check` is called.

import { resolveCalls } from "../execution/parse-calls.ts";
import { createParsedCall, TurnReader } from "../execution/turn-reader.ts";
import type { Call, Turn } from "../execution/types.ts";
import { getParserFinishReason } from "../protocols/model-response.ts";
import type { ModelResponse } from "../protocols/types.ts";
import type { ValidationOptions } from "../tool/options.ts";
import type { MaybeAsyncResult } from "../tool/parser.ts";
import { addRequestedRanges } from "../tool/positions.ts";
import { type RegisteredTool, ToolRegistry } from "../tool/registry.ts";
import { getToolRegistry, toolkit } from "../toolkit/toolkit.ts";
import type { Provider } from "../types/provider.ts";
import type { ParseFailure, ParseOptions } from "../types/result.ts";
import { asString, toText } from "../util/json-object.ts";
import { ArgumentLocator } from "./argument-locator.ts";
import { resolveStrict } from "./convert-input.ts";
import type { DetectedResponse } from "./detect-response.ts";
import { toDefinedTool } from "./read-tools.ts";
import type { InputTool, ToolInput } from "./types.ts";

export interface CallCheckerOptions extends ValidationOptions {
  /** Set it if the model received the schemas as converted for this provider. Default: as they are written. */
  provider?: Provider | undefined;
  strict?: boolean | undefined;
  /** Whether a call that the model wrote as text may be accepted. Default: false. */
  textCalls?: boolean | undefined;
}

export type CheckedCall = Call & {
  /** Whether ranges index the response's text. If not, they index `arguments`. */
  isLocatedInSource: boolean;
};

export interface CheckedResponse extends Omit<Turn, "calls"> {
  calls: CheckedCall[];
  /** The answer of a response without calls, if the input has an output format or is a bare schema. */
  output?: CheckedCall | undefined;
}

export class CallChecker {
  /** Whether `parseArguments` needs a name. A broken tool counts, since the arguments may be for it. */
  readonly isNameRequired: boolean;
  readonly #registry: ToolRegistry;
  readonly #registryByNamespace: Map<string | undefined, ToolRegistry>;
  readonly #outputTool: RegisteredTool | undefined;
  readonly #acceptsAnyName: boolean;
  readonly #acceptsTextCalls: boolean;
  readonly #readerByProvider = new Map<Provider, TurnReader>();

  /** Throws a `SchemaError` if `options.provider` cannot accept the tools in one request. */
  constructor(input: ToolInput, options: CallCheckerOptions = {}) {
    const { provider, strict, textCalls, ...validationOptions } = options;
    const usable = input.tools.filter(({ kind, error }) => kind !== "built-in" && !error);
    const functions = usable.filter(({ kind }) => kind !== "output-format");
    const isBareSchema = input.tools.length === 1 && functions[0]?.kind === "schema";
    const createRegistry = (group: InputTool[]) => {
      const tools = group.map((tool) => toDefinedTool(tool, validationOptions));
      const entries = provider
        ? getToolRegistry(toolkit(tools, { provider, strict: resolveStrict(group, strict) })).entries
        : tools.map(registerUnconverted);
      return new (isBareSchema ? AnyNameRegistry : ToolRegistry)([...entries]);
    };
    const groups = Map.groupBy(functions, ({ group }) => asString(group?.fields.name) || undefined);
    this.#registryByNamespace = new Map(
      groups.entries().map(([namespace, group]) => [namespace, createRegistry(group)]),
    );
    this.#registry = this.#registryByNamespace.get(undefined) ?? new ToolRegistry([]);

    const format = isBareSchema ? functions[0] : usable.find(({ kind }) => kind === "output-format");
    this.#outputTool = format && registerUnconverted(toDefinedTool(format, validationOptions));
    const declared = input.tools.filter(({ kind }) => kind === "function" || kind === "schema");
    this.isNameRequired = declared.length > 1 || declared.length > functions.length;
    this.#acceptsAnyName = isBareSchema;
    this.#acceptsTextCalls = textCalls === true;
  }

  /** The names of the tools that can be called. */
  get toolNames(): string[] {
    return this.#listEntries().map(({ tool }) => tool.name);
  }

  /** Returns the original name of the tool that a model's `name` refers to, or else `name`. */
  resolveToolName(name: string): string {
    const resolved = this.#resolveName(name);
    return "ok" in resolved || this.#acceptsAnyName ? name : resolved.tool.name;
  }

  /** Without `name`, `input` is for the only tool, or else for the output format. */
  parseArguments(
    name: string | undefined,
    input: unknown,
    options?: ParseOptions,
  ): MaybeAsyncResult<unknown> {
    const resolved = name === undefined ? this.#getDefaultTool() : this.#resolveName(name);
    if ("ok" in resolved) return addRequestedRanges(resolved, undefined, input, options?.positions);
    return resolved.parser.parseWithPositions(input, { ...options, skipCheck: true });
  }

  /** Returns what `kit.read` does. With `positions`, each issue and repair has a range. */
  async checkResponse(
    { provider, body, source }: DetectedResponse,
    { positions = false } = {},
  ): Promise<CheckedResponse> {
    const reader = this.#getReader(provider);
    const unparsed = reader.resolveTurn(body);
    const { response } = unparsed;
    const scope = {
      getRegistry: (namespace: string | undefined) =>
        namespace === undefined ? this.#registry : this.#registryByNamespace.get(namespace),
      toolChoice: undefined,
      acceptsTextCalls: this.#acceptsTextCalls,
    };
    // A toolkit's reader has no namespaces.
    const hasNamespaces = response.toolCalls.some(({ namespace }) => namespace !== undefined);
    const locator = positions && source ? new ArgumentLocator(source) : undefined;
    const parsedCalls = [];
    const calls: CheckedCall[] = [];
    for (const call of hasNamespaces ? resolveCalls(response, scope, body) : unparsed.calls) {
      const result = await call.parse({ skipCheck: true });
      const location = locator?.findArguments(call);
      const located = addRequestedRanges(
        result,
        call.entry?.parser.handle,
        call.arguments,
        location ?? positions,
      );
      const parsed = createParsedCall(call, located);
      const name = this.#acceptsAnyName ? call.source.name : parsed.call.name;
      parsedCalls.push(parsed);
      calls.push({ ...parsed.call, name, isLocatedInSource: location !== undefined });
    }
    const { turn } = reader.createTurn(unparsed, parsedCalls);
    if (calls.length > 0 || !this.#outputTool || turn.error !== undefined) return { ...turn, calls };
    return { ...turn, calls, output: await checkOutput(this.#outputTool, response, positions) };
  }

  #listEntries(): RegisteredTool[] {
    return [...this.#registryByNamespace.values()].flatMap(({ entries }) => entries);
  }

  #getDefaultTool(): RegisteredTool {
    const [first = this.#outputTool] = this.#listEntries();
    if (first && !this.isNameRequired) return first;
    throw new TypeError("`name` is required unless the input has exactly one tool");
  }

  /** A name without a namespace may also refer to a tool in one, or to the output format. */
  #resolveName(name: string): RegisteredTool | ParseFailure {
    const resolved = this.#registry.resolveName(name);
    if (!("ok" in resolved)) return resolved;
    return [...this.#listEntries(), this.#outputTool].find((entry) => entry?.tool.name === name) ?? resolved;
  }

  #getReader(provider: Provider): TurnReader {
    const reader =
      this.#readerByProvider.get(provider) ??
      new TurnReader(provider, this.#registry, this.#acceptsTextCalls);
    this.#readerByProvider.set(provider, reader);
    return reader;
  }
}

async function checkOutput(
  { tool, parser }: RegisteredTool,
  response: ModelResponse,
  positions: boolean,
): Promise<CheckedCall> {
  const text = toText(response.output);
  const finishReason = getParserFinishReason(response);
  const result = await parser.parseWithPositions(text, { finishReason, positions });
  return { id: "", name: tool.name, arguments: text, ...result, isLocatedInSource: false };
}

/** A bare schema has no name of its own, so it applies to a call of any name. */
class AnyNameRegistry extends ToolRegistry {
  override resolveName(): RegisteredTool {
    return this.entries[0] as RegisteredTool;
  }
}

function registerUnconverted(tool: RegisteredTool["tool"]): RegisteredTool {
  return { tool, wireName: tool.name, parser: tool["~parser"] };
}
