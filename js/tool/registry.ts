// Indexes the tools of a toolkit by wire name, which is the name that is sent to the model.

import { convertToolNames } from "../bindings/convert.ts";
import { callWasmJson } from "../bindings/instance.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider } from "../types/provider.ts";
import type { ParseFailure } from "../types/result.ts";
import type { MaybeAsyncResult, Parser, ParserOptions } from "./parser.ts";
import { addRequestedRanges } from "./positions.ts";
import type { Tool } from "./types.ts";

export interface RegisteredTool {
  tool: Tool;
  wireName: string;
  /** Decodes arguments from the wire schema, then behaves like the tool's own parser. */
  parser: Parser;
}

export class ToolRegistry {
  readonly entries: readonly RegisteredTool[];
  readonly #entryByWireName: Map<string, RegisteredTool>;

  constructor(entries: RegisteredTool[]) {
    this.entries = entries;
    this.#entryByWireName = new Map(entries.map((entry) => [entry.wireName, entry]));
  }

  /** Looks up a tool by its original name. */
  getByName(name: string): RegisteredTool | undefined {
    return this.entries.find((entry) => entry.tool.name === name);
  }

  /** Returns a legal wire name for a past call, even if its tool is not registered: providers validate those names too. */
  getWireNameForHistory(name: string, provider: Provider): string {
    const entry = this.getByName(name) ?? this.#entryByWireName.get(name);
    return entry ? entry.wireName : (convertToolNames([name], { provider })[0] as string);
  }

  /** Resolves a `name` from model output to a tool, or returns a failure that suggests the nearest names. */
  resolveName(name: string): RegisteredTool | ParseFailure {
    const exactMatch = this.#entryByWireName.get(name);
    if (exactMatch) return exactMatch;
    const namePairs = this.entries.map((entry) => [entry.wireName, entry.tool.name]);
    const indexOrFailure = callWasmJson<number | ParseFailure>(
      JSON.stringify([String(name), namePairs]),
      (wasm, length) => wasm.resolveToolName(length),
    );
    return typeof indexOrFailure === "number"
      ? (this.entries[indexOrFailure] as RegisteredTool)
      : indexOrFailure;
  }

  parseCall(name: string, input: unknown, options?: ParserOptions): MaybeAsyncResult<unknown> {
    const resolved = this.resolveName(name);
    if ("ok" in resolved) return addRequestedRanges(resolved, undefined, input, options?.positions);
    const result = parseArguments(resolved, input, options);
    return addRequestedRanges(result, resolved.parser.handle, input, options?.positions);
  }
}

export function parseArguments(
  entry: RegisteredTool,
  input: unknown,
  options?: ParserOptions,
): MaybeAsyncResult<unknown> {
  return findSchemaFailure(entry) ?? entry.parser.parse(input, options);
}

/** An imported tool's schema is compiled on first use. A `SchemaError` then fails only this call. */
export function findSchemaFailure({ parser }: RegisteredTool): ParseFailure | undefined {
  try {
    parser.handle.compileSchema();
    return undefined;
  } catch (error) {
    if (error instanceof SchemaError) return parser.handle.createFailure("unusable-schema", error.message);
    throw error;
  }
}
