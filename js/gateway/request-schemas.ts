// Converts the tools and the output schema of a request for one dialect, and keeps the result in an LRU cache.

import {
  type HttpProtocol,
  listTools,
  type SchemaDeclaration,
  type ToolDeclaration,
} from "../protocols/http-protocol.ts";
import type { ToolName } from "../protocols/types.ts";
import type { ToolRegistry } from "../tool/registry.ts";
import { type ResponseFormat, responseFormat } from "../toolkit/response-format.ts";
import { getToolRegistry, toolkit } from "../toolkit/toolkit.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider, Target } from "../types/provider.ts";
import { BoundedCache } from "../util/bounded-cache.ts";
import { createSchemaError, createToolSchemaError, GatewayError } from "./errors.ts";
import type { GatewaySettings } from "./options.ts";

const MAX_CACHE_ENTRIES = 256;
/** The total length of the cache keys. An entry's memory is a small multiple of its key's. */
const MAX_CACHE_CHARACTERS = 2_000_000;

type FunctionDeclaration = ToolDeclaration & { isFunction: true };

export interface Declarations {
  tools: ToolDeclaration[];
  outputFormat: SchemaDeclaration | undefined;
}

/** The functions of one namespace. */
export interface FunctionSet {
  registry: ToolRegistry;
  /** By original name. */
  wireDeclarations: Map<string, SchemaDeclaration>;
}

export interface RequestSchemas {
  provider: Provider;
  /** By namespace. There is always an entry for `undefined`, the top level. */
  functionSets: Map<string | undefined, FunctionSet>;
  /** The tools that have no schema in the request, so that their calls cannot be validated. */
  opaqueTools: ToolName[];
  output: ResponseFormat | undefined;
}

export class RequestSchemaCache {
  readonly #settings: GatewaySettings;
  readonly #entries = new BoundedCache<RequestSchemas>(MAX_CACHE_ENTRIES, MAX_CACHE_CHARACTERS);

  constructor(settings: GatewaySettings) {
    this.#settings = settings;
    // This throws for an invalid parse option, and moves the slow first compilation out of the first request.
    const schema = { type: "object", properties: { text: { type: "string" } } };
    responseFormat(schema, getConversionOptions(settings, { provider: "openai" }, [])).parse("{}");
  }

  getSchemas(protocol: HttpProtocol, declarations: Declarations, target: Target): RequestSchemas {
    const key = JSON.stringify([target, declarations]);
    return this.#entries.getOrCompute(key, () => ({
      value: compileRequestSchemas(protocol, declarations, target, this.#settings),
      size: key.length,
    }));
  }
}

/** Whether `tool` is declared without a schema. A function of the same name takes precedence over `"*"`. */
export function isOpaqueTool({ opaqueTools, functionSets }: RequestSchemas, tool: ToolName): boolean {
  return opaqueTools.some(({ name, namespace }) => {
    if (namespace !== tool.namespace) return false;
    const registry = functionSets.get(namespace)?.registry;
    return name === "*" ? !registry || "ok" in registry.resolveName(tool.name) : name === tool.name;
  });
}

/** Returns text that is equal for two dialects if the server would receive the same schemas in both. */
export function serializeWireSchemas({ functionSets, output }: RequestSchemas): string {
  const declarations = [...functionSets.values()].flatMap((set) => [...set.wireDeclarations.values()]);
  return JSON.stringify([declarations.map(({ schema }) => schema), output?.schema]);
}

function compileRequestSchemas(
  protocol: HttpProtocol,
  { tools, outputFormat }: Declarations,
  target: Target,
  settings: GatewaySettings,
): RequestSchemas {
  // A request may declare one tool in several places.
  const distinctTools = [...new Map(tools.map((tool) => [JSON.stringify(tool), tool])).values()];
  const functions = distinctTools.filter((tool) => tool.isFunction);
  const options = getConversionOptions(settings, target, functions);
  const functionSets: RequestSchemas["functionSets"] = new Map();
  for (const [namespace, members] of [
    [undefined, []] as const,
    ...Map.groupBy(functions, (tool) => tool.namespace),
  ]) {
    functionSets.set(namespace, compileFunctionSet(protocol, members, options));
  }

  const opaqueTools = distinctTools.filter((tool) => !tool.isFunction);
  for (const { name, namespace } of opaqueTools) {
    const resolved = name === "*" ? undefined : functionSets.get(namespace)?.registry.resolveName(name);
    if (resolved && !("ok" in resolved)) {
      const message = `\`tools\`: the name ${JSON.stringify(name)} of a non-function tool conflicts with a function tool.`;
      throw new GatewayError("invalid_request", message, { param: "tools" });
    }
  }
  const output =
    outputFormat && compileOutput(outputFormat, getConversionOptions(settings, target, [outputFormat]));
  return { provider: target.provider, functionSets, opaqueTools, output };
}

type ConversionOptions = ReturnType<typeof getConversionOptions>;

function getConversionOptions(settings: GatewaySettings, target: Target, declarations: SchemaDeclaration[]) {
  // The client has a validator of its own, which may accept more than a format's specification does.
  const { unknownKeys, repair, formats = "lenient", rejectArtifacts, feedbackLimit } = settings;
  const strict = settings.strict ?? (declarations.some((declaration) => declaration.strict) || target.strict);
  // A default that was filled in would turn a partial update into an overwrite.
  return {
    provider: target.provider,
    strict,
    unknownKeys,
    repair,
    formats,
    rejectArtifacts,
    feedbackLimit,
    defaults: false,
  };
}

function compileFunctionSet(
  protocol: HttpProtocol,
  functions: readonly FunctionDeclaration[],
  options: ConversionOptions,
): FunctionSet {
  if (functions.some(({ name }) => name === "")) {
    throw new GatewayError("invalid_request", "`tools` has a function without a name.", { param: "tools" });
  }
  const definitions = functions.map(({ name, description, schema }) => ({
    name,
    description,
    parameters: schema,
  }));
  const kit = mapSchemaError("`tools`", () => toolkit(definitions, options));
  const [skipped] = kit.skipped;
  if (skipped) throw createToolSchemaError(skipped.name, skipped.error.message);

  const wireTools = listTools(protocol, protocol.setTools({}, kit.definitions)) as FunctionDeclaration[];
  const wireDeclarations = new Map(
    wireTools.map((wireTool, index) => [functions[index]?.name ?? "", wireTool]),
  );
  return { registry: getToolRegistry(kit), wireDeclarations };
}

function compileOutput(
  { name, description, schema }: SchemaDeclaration,
  options: ConversionOptions,
): ResponseFormat {
  if (schema === undefined) throw new GatewayError("invalid_request", "The response format has no schema.");
  return mapSchemaError("the response format", () =>
    responseFormat(schema as object, { ...options, name: name || undefined, description }),
  );
}

function mapSchemaError<T>(subject: string, convert: () => T): T {
  try {
    return convert();
  } catch (error) {
    throw error instanceof SchemaError ? createSchemaError(subject, error.message) : error;
  }
}
