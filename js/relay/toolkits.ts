// A run's tools, converted for each dialect on demand. Conversion would be most of a run's CPU time, so the
// toolkits are reused by later runs.

import { ignoreSchemaError } from "../retry/ignore-schema-error.ts";
import { isDefinedTool, type ToolLike } from "../toolkit/import-tool.ts";
import { toolkit } from "../toolkit/toolkit.ts";
import type { Toolkit } from "../toolkit/types.ts";
import type { Target } from "../types/provider.ts";

interface CacheEntry {
  tools: readonly ToolLike[];
  toolkitByOptions: Map<string, Toolkit>;
}

/** Keyed by the first tool, so that an entry is garbage-collected with it. */
const entryByFirstTool = new WeakMap<ToolLike, CacheEntry>();

export class ToolkitSet {
  readonly #entry: CacheEntry;
  readonly #dialects: readonly Target[];
  readonly #textCalls: boolean;

  /** `dialects` are those of the relay's models. Their order must be the same in every isolate. */
  constructor(tools: readonly ToolLike[], dialects: readonly Target[], textCalls: boolean) {
    this.#entry = getCacheEntry(tools);
    this.#dialects = dialects;
    this.#textCalls = textCalls;
  }

  /** Throws a `SchemaError` if a tool cannot be converted for `dialect`. */
  getToolkit(dialect: Target): Toolkit {
    const { tools, toolkitByOptions } = this.#entry;
    const options = { ...dialect, textCalls: this.#textCalls };
    const key = JSON.stringify(options);
    const converted = toolkitByOptions.get(key) ?? (toolkit(tools, options) as Toolkit);
    toolkitByOptions.set(key, converted);
    return converted;
  }

  /** Yields the toolkit of each of `dialects` for which the tools can be converted. */
  *listToolkits(dialects = this.#dialects): Generator<Toolkit> {
    for (const dialect of dialects) {
      const converted = ignoreSchemaError(() => this.getToolkit(dialect));
      if (converted) yield converted;
    }
  }
}

function getCacheEntry(tools: readonly ToolLike[]): CacheEntry {
  const [firstTool] = tools;
  const cached = firstTool && entryByFirstTool.get(firstTool);
  if (cached?.tools.length === tools.length && tools.every((tool, index) => tool === cached.tools[index]))
    return cached;
  const entry = { tools: [...tools], toolkitByOptions: new Map() };
  // An imported tool is the caller's own object, and may be modified between runs.
  if (firstTool && tools.every(isDefinedTool)) entryByFirstTool.set(firstTool, entry);
  return entry;
}
