// A transcript does not record the dialect of its calls. This module infers it, and converts a call to another
// dialect. It runs no user callback.

import { Stage } from "#constants";
import { convertTools } from "../bindings/convert.ts";
import { type CallIdentity, getCallIdentity } from "../execution/deduplicator.ts";
import { getProviderProfile } from "../protocols/providers.ts";
import type { ToolCall } from "../protocols/types.ts";
import { ignoreSchemaError } from "../retry/ignore-schema-error.ts";
import type { RegisteredTool } from "../tool/registry.ts";
import type { Tool } from "../tool/types.ts";
import { getToolRegistry } from "../toolkit/toolkit.ts";
import type { Toolkit } from "../toolkit/types.ts";
import type { Target } from "../types/provider.ts";
import type { Result } from "../types/result.ts";
import { isJsonObject, toText } from "../util/json-object.ts";
import { RELAY_PROVIDERS } from "./options.ts";

/** The distance of arguments that fail validation, which exceeds any number of repairs. */
const INVALID_DISTANCE = Number.MAX_SAFE_INTEGER;

/** A stored call may come from a relay with other models, and so be in any of these. */
export const ALL_DIALECTS: readonly Target[] = RELAY_PROVIDERS.flatMap((provider) =>
  [false, true].map((strict) => ({ provider, strict })),
);

const variantsByTool = new WeakMap<Tool, RegisteredTool[]>();

/** Returns the tool of `toolkit` that `call` names. */
export function findEntry({ name, namespace }: ToolCall, toolkit: Toolkit): RegisteredTool | undefined {
  const resolved = namespace === undefined ? getToolRegistry(toolkit).resolveName(name) : undefined;
  return resolved && !("ok" in resolved) ? resolved : undefined;
}

/** Returns the first of `toolkits` that reads `call` with the fewest repairs, or `undefined` if none has its tool. */
export function inferToolkit(call: ToolCall, toolkits: Iterable<Toolkit>): Toolkit | undefined {
  let best: { toolkit: Toolkit; distance: number } | undefined;
  for (const toolkit of toolkits) {
    const entry = findEntry(call, toolkit);
    if (!entry) continue;
    const result = parseWithoutCallbacks(entry, Stage.Full, call);
    const distance = result?.ok
      ? result.repairs.length + Number(entry.wireName !== call.name)
      : INVALID_DISTANCE;
    if (distance === 0) return toolkit;
    if (!best || distance < best.distance) best = { toolkit, distance };
  }
  return best?.toolkit;
}

/** Converts the name and the arguments of `call`. Arguments that cannot be decoded are unchanged. */
export function convertCall(call: ToolCall, source: Toolkit, target: Toolkit): ToolCall {
  const entry = findEntry(call, source);
  if (!entry || call.isFreeform) return call;
  const { name } = entry.tool;
  const decoded = parseWithoutCallbacks(entry, Stage.Extract, call);
  const encoded = decoded?.ok ? target.encode(name, decoded.value) : undefined;
  return { ...call, name: target.shownName(name), input: isJsonObject(encoded) ? encoded : call.input };
}

/** Returns the identity of `text` in every dialect in which the tool may accept it. */
export function listPossibleIdentities({ tool }: RegisteredTool, text: string): CallIdentity[] {
  const variants = variantsByTool.get(tool) ?? createVariants(tool);
  variantsByTool.set(tool, variants);
  return variants
    .filter(({ parser }) => ignoreSchemaError(() => parser.mayAcceptText(text)))
    .map((variant) => getCallIdentity(variant, text));
}

function createVariants(tool: Tool): RegisteredTool[] {
  const parser = tool["~parser"];
  const input = { name: tool.name, description: undefined, handle: parser.handle };
  return ALL_DIALECTS.flatMap((dialect) => {
    const provider = getProviderProfile(dialect.provider).dialect;
    const [wireTool] = convertTools([input], { ...dialect, provider }).tools;
    if (!wireTool || wireTool.error) return [];
    return { tool, wireName: wireTool.name, parser: parser.withWireSchema({ ...wireTool, provider }) };
  });
}

/** Returns `undefined` if the tool was imported with an unusable schema. */
function parseWithoutCallbacks(
  { parser }: RegisteredTool,
  stage: Stage,
  call: ToolCall,
): Result<unknown> | undefined {
  return ignoreSchemaError(() => parser.handle.parseText(stage, toText(call.input)));
}
