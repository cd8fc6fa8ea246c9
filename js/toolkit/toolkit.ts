import { convertTools, type SchemaChange } from "../bindings/convert.ts";
import { execute } from "../execution/execute.ts";
import type { ExecuteOptions } from "../execution/options.ts";
import { TurnReader } from "../execution/turn-reader.ts";
import { getProviderProfile } from "../protocols/providers.ts";
import { createCallStream } from "../tool/call-stream.ts";
import { requireSyncResult } from "../tool/parser.ts";
import { type RegisteredTool, ToolRegistry } from "../tool/registry.ts";
import type { Tool } from "../tool/types.ts";
import type { Definition } from "../types/definitions.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider } from "../types/provider.ts";
import type { Result } from "../types/result.ts";
import { createChunks } from "./chunks.ts";
import { getMetadata, importTool, isDefinedTool, type ToolLike, unwrapDefinition } from "./import-tool.ts";
import type { Toolkit, ToolkitOptions } from "./types.ts";

const readerByToolkit = new WeakMap<object, TurnReader>();

/**
 * Converts `tools` for one provider, and parses that provider's responses.
 *
 * ```ts
 * const kit = toolkit([refund], { provider: "openai" });
 * const response = await client.chat.completions.create({ model, messages, tools: kit.definitions });
 * messages.push(...(await kit.execute(response)).messages);
 * ```
 */
export function toolkit<const T extends ToolLike, P extends Provider>(
  tools: readonly T[],
  options: ToolkitOptions<P>,
): Toolkit<P, T> {
  const { provider, strict } = options;
  const { dialect } = getProviderProfile(provider);
  const skipped: Toolkit["skipped"] = [];
  const candidateTools = tools.flatMap((tool) => {
    try {
      return isDefinedTool(tool) ? tool : importTool(tool, options);
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      skipped.push({ name: unwrapDefinition(tool).name, error });
      return [];
    }
  });
  const inputs = candidateTools.map((tool) => ({ ...getMetadata(tool), handle: tool["~parser"].handle }));
  const conversion = convertTools<Definition<P>[]>(inputs, { provider: dialect, strict });

  const entries: RegisteredTool[] = [];
  for (const [index, wireTool] of conversion.tools.entries()) {
    const tool = candidateTools[index] as Tool;
    if (wireTool.error) {
      const error = new SchemaError(wireTool.error.message, wireTool.error.path);
      // Only an imported tool is skipped. An error in a tool from `defineTool` is a programming error.
      if (tools.includes(tool as T)) throw error;
      skipped.push({ name: tool.name, error });
    } else {
      const parser = tool["~parser"].withWireSchema({ ...wireTool, provider: dialect });
      entries.push({ tool, wireName: wireTool.name, parser });
    }
  }
  const registry = new ToolRegistry(entries);
  const reader = new TurnReader(provider, registry, options.textCalls === true);
  let changes: SchemaChange[] | undefined;

  const kit: Toolkit<P> = {
    provider,
    definitions: conversion.payload,
    get changes() {
      changes ??= convertTools(inputs, { provider: dialect, strict, includeChanges: true }).changes;
      return changes;
    },
    skipped,
    tools: entries.map((entry) => entry.tool),
    parse: (name, input, options) =>
      requireSyncResult(registry.parseCall(name, input, options)) as Result<never>,
    parseAsync: async (name, input, options) => registry.parseCall(name, input, options) as Result<never>,
    stream(name) {
      const resolved = registry.resolveName(name);
      const handle = "ok" in resolved ? undefined : resolved.parser.handle;
      return createCallStream(handle, (text, options) => registry.parseCall(name, text, options)) as never;
    },
    read: (response, options) => reader.read(response, options).turn as never,
    readAsync: async (response, options) => (await reader.readAsync(response, options)).turn as never,
    reply: (turn, answers) => reader.reply(turn, answers) as never,
    execute: (input, options?: ExecuteOptions) => execute(reader, input, options) as never,
    chunks: (options) => createChunks(reader, options) as never,
    shownName: (name) => registry.getByName(name)?.wireName ?? name,
    encode(name, args) {
      const entry = registry.getByName(name);
      return entry ? entry.parser.handle.encodeArguments(args) : args;
    },
  };
  readerByToolkit.set(kit, reader);
  return kit as unknown as Toolkit<P, T>;
}

/** Gives the relay and the gateway access to a toolkit's reader, which is not public API. */
export function getTurnReader(kit: Pick<Toolkit, "provider">): TurnReader {
  return readerByToolkit.get(kit) as TurnReader;
}

export function getToolRegistry(kit: Pick<Toolkit, "provider">): ToolRegistry {
  return getTurnReader(kit).registry;
}
