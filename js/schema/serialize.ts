// Serializes every supported kind of schema to the JSON Schema text that the wasm loads.

import { SchemaError } from "../types/errors.ts";
import type { Path } from "../types/result.ts";
import { findNonJsonValue } from "../util/find-non-json-value.ts";
import { getLibrarySchema, type LibrarySchema } from "./library-schema.ts";
import { getStandardProps, isGeneratedJsonSchema } from "./standard-schema.ts";
import {
  hasTypeBoxCallbacks,
  isComputedDefault,
  isRegExpPattern,
  serializeTypeBoxSchema,
} from "./typebox.ts";

/** A JSON Schema, or a Standard JSON Schema object from a library such as zod, ArkType or Valibot. */
export type Schema = object | boolean;

export function serializeSchema(schema: unknown): string {
  if (!getStandardProps(schema)) return serializeJsonSchema(schema);
  return (loadLibrarySchema(schema) as LibrarySchema).json;
}

/** Returns `undefined` if `schema` is not a Standard Schema. */
export function loadLibrarySchema(schema: unknown): LibrarySchema | undefined {
  if (getStandardProps(schema) && isGeneratedJsonSchema(schema)) assertJsonSchema(schema);
  return getLibrarySchema(schema);
}

/** Serializes the `schemas` option as one JSON object that is keyed by URI. */
export function serializeDocuments(schemas: Record<string, Schema> | undefined): string {
  if (!schemas) return "{}";
  const members = Object.entries(schemas).map(
    ([uri, schema]) => `${JSON.stringify(uri)}:${serializeDocument(uri, schema)}`,
  );
  return `{${members.join(",")}}`;
}

/** Only the JSON Schema of a referenced document is applied, so a callback in it would be skipped. */
function serializeDocument(uri: string, schema: Schema): string {
  const json = serializeSchema(schema);
  const librarySchema = isLibrarySchema(schema) ? getLibrarySchema(schema) : undefined;
  if (
    librarySchema
      ? librarySchema.hasCallbacks || librarySchema.hasComputedDefaults
      : hasTypeBoxCallbacks(schema)
  ) {
    throw new SchemaError(
      `\`schemas[${JSON.stringify(uri)}]\` has a refinement, a transform or a computed default, which a \`$ref\` ` +
        "cannot run: compose the tool's `schema` with the same library, or pass plain JSON Schema",
    );
  }
  return json;
}

/**
 * Rejects values for which `JSON.stringify` would silently drop a constraint: `maximum: NaN` becomes null,
 * and a nested zod schema becomes its internal fields.
 */
function assertJsonSchema(schema: unknown, isIgnored = isComputedDefault): void {
  const issue = findNonJsonValue(schema ?? null, isLibrarySchema, isIgnored);
  if (issue?.code === "not-json") throw createNonJsonError(schema, issue.path);
}

function serializeJsonSchema(schema: unknown): string {
  let hasRegExp = false;
  assertJsonSchema(schema, (container, key) => {
    const isRegExp = isRegExpPattern(container, key);
    hasRegExp ||= isRegExp;
    return isRegExp || isComputedDefault(container, key);
  });
  try {
    return hasRegExp ? serializeTypeBoxSchema(schema) : (JSON.stringify(schema) ?? "null");
  } catch (cause) {
    throw new SchemaError(`the schema is not JSON: ${cause}`, [], { cause });
  }
}

function isLibrarySchema(value: Schema): boolean {
  return getStandardProps(value)?.version === 1 && !isGeneratedJsonSchema(value);
}

function createNonJsonError(schema: unknown, path: Path): SchemaError {
  let value = schema;
  const standardSchemaIndex = path.findIndex((key) => {
    value = (value as Record<string | number, unknown>)[key];
    return getStandardProps(value);
  });
  const isNestedSchema = standardSchemaIndex >= 0;
  const errorPath = isNestedSchema ? path.slice(0, standardSchemaIndex + 1) : path;
  const pointer = errorPath
    .map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
  let message = "not a JSON value";
  if (isNestedSchema) message = "a Standard Schema cannot be nested in a JSON Schema";
  else if (value instanceof RegExp) message += "; write the pattern as a string, without flags";
  return new SchemaError(`#${pointer}: ${message}`, errorPath);
}
