// Converts tool schemas for a provider in one FFI call, without compiling a validator.

import type { ChangeCode } from "#constants";
import type { ConversionOptions } from "#glue";
import type { Path } from "../types/result.ts";
import { BoundedCache } from "../util/bounded-cache.ts";
import { cloneJson } from "../util/clone-data.ts";
import { callWasm } from "./instance.ts";
import { ToolHandle } from "./tool-handle.ts";

/** One difference between the original schema and the wire schema, which is sent to the model. */
export interface SchemaChange {
  tool: string;
  /** The location in the original schema. */
  path: Path;
  code: ChangeCode;
  message: string;
}

export interface ConversionInput {
  name: string;
  description: string | undefined;
  handle: ToolHandle;
}

/** The JSON that `convertSchemas` writes. */
export interface ConversionResult<Payload> {
  payload: Payload;
  /** For structured output, the wire schema without its envelope. */
  schema?: Record<string, unknown>;
  tools: (
    | { name: string; strict: boolean; error?: undefined }
    | { error: { message: string; path: Path } }
  )[];
  changes: SchemaChange[];
}

const MAX_CACHE_ENTRIES = 256;
const MAX_CACHE_CHARACTERS = 2_000_000;

/** Servers convert the same tools for each request. Each caller receives its own copy of a result. */
const resultCache = /* @__PURE__ */ new BoundedCache<unknown>(MAX_CACHE_ENTRIES, MAX_CACHE_CHARACTERS);

/** `reviver` is passed to `JSON.parse`. Its results are not cached. */
export function convertTools<Payload>(
  inputs: readonly ConversionInput[],
  options: ConversionOptions,
  reviver?: (key: string, value: unknown) => unknown,
): ConversionResult<Payload> {
  const records = inputs.map(({ name, description, handle }) => {
    const { unknownKeys, defaults = true } = handle.config;
    return `${JSON.stringify([name, description, unknownKeys === "allow", defaults])}\n${handle.source}`;
  });
  const convertRecords = () =>
    callWasm((instance) => {
      instance.wasm.convertSchemas(options, instance.writeInput(records.join("\n")));
      return instance.wasm.getOutput();
    });
  if (reviver) return JSON.parse(convertRecords(), reviver);

  const key = [JSON.stringify(options), ...records].join("\n");
  const result = resultCache.getOrCompute(key, () => {
    const json = convertRecords();
    return { value: JSON.parse(json), size: key.length + json.length };
  });
  return cloneJson(result as ConversionResult<Payload>);
}

/** Returns a legal, distinct wire name for each of `names`. A name that cannot be converted is unchanged. */
export function convertToolNames(names: readonly string[], options: ConversionOptions): string[] {
  const handle = new ToolHandle({}, "{}\n{}");
  const placeholders = names.map((name) => ({ name, description: undefined, handle }));
  const { tools } = convertTools(placeholders, options);
  return names.map((name, index) => {
    const converted = tools[index];
    return converted && !converted.error ? converted.name : name;
  });
}
