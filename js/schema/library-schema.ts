// Converts a Standard Schema to JSON Schema text, and determines what its library checks.

import { SchemaError } from "../types/errors.ts";
import { type ArkNode, inspectArkTypeSchema } from "./arktype.ts";
import { type Convert, type LibraryInspection, NO_KEY_POLICY } from "./library.ts";
import { getStandardProps, isGeneratedJsonSchema, type StandardProps } from "./standard-schema.ts";
import { inspectValibotSchema } from "./valibot.ts";
import { inspectGeneratedZodSchema, inspectZodSchema, type ZodNode } from "./zod.ts";

export interface LibrarySchema extends Omit<LibraryInspection, "jsonSchema" | "uncheckedSchemas"> {
  json: string;
  /** The JSON of a schema with the constraints that the library does not check. `undefined` for all of them. */
  uncheckedJson: string | undefined;
  /** Whether the library applies every `default` in `json` that should be applied. */
  appliesDefaults: boolean;
  validate: StandardProps["validate"];
}

/** Standard Schemas are immutable, and converting one takes much longer than compiling the result. */
const librarySchemaCache = new WeakMap<object, LibrarySchema>();

/** By target, then by `validate`, which all the JSON Schemas that one schema has generated share. */
const generatedSchemaCaches = {
  "draft-07": new WeakMap<object, LibraryInspection>(),
  "draft-2020-12": new WeakMap<object, LibraryInspection>(),
};

/** Returns `undefined` if `schema` is not a Standard Schema. */
export function getLibrarySchema(schema: unknown): LibrarySchema | undefined {
  const standardProps = getStandardProps(schema);
  if (!standardProps) return undefined;
  const cached = librarySchemaCache.get(schema as object);
  if (cached) return cached;
  const { vendor, jsonSchema, validate } = standardProps;
  if (!jsonSchema || !validate) {
    throw new SchemaError(
      `this ${vendor} schema does not implement Standard JSON Schema. ` +
        "Use zod 4 rather than zod 3 or zod/mini, or wrap a Valibot schema in toStandardJsonSchema().",
    );
  }
  try {
    if (isGeneratedJsonSchema(schema))
      return loadGeneratedSchema(schema as object, standardProps as StandardProps);
    const convert: Convert = (libraryOptions) =>
      jsonSchema.input({ target: "draft-2020-12", libraryOptions });
    const librarySchema = createLibrarySchema(inspectSchema(schema as object, vendor, convert), validate);
    librarySchemaCache.set(schema as object, librarySchema);
    return librarySchema;
  } catch (cause) {
    throw new SchemaError(`${vendor} cannot convert this schema to JSON Schema: ${cause}`, [], { cause });
  }
}

function inspectSchema(schema: object, vendor: string | undefined, convert: Convert): LibraryInspection {
  if (vendor === "zod" && "_zod" in schema) return inspectZodSchema([schema as ZodNode], convert);
  if (vendor === "arktype" && "references" in schema) return inspectArkTypeSchema(schema as ArkNode, convert);
  if (vendor === "valibot") return inspectValibotSchema(convert);
  return {
    jsonSchema: convert(),
    uncheckedSchemas: undefined,
    keyPolicy: { ...NO_KEY_POLICY, branchPolicy: vendor === "toolgate" ? "any" : "first" },
    hasCallbacks: true,
    hasComputedDefaults: false,
    hasCustomMessages: false,
    isCustomIssue: () => true,
  };
}

function createLibrarySchema(
  { jsonSchema, uncheckedSchemas, ...inspection }: LibraryInspection,
  validate: StandardProps["validate"],
): LibrarySchema {
  return {
    ...inspection,
    json: JSON.stringify(jsonSchema),
    uncheckedJson: uncheckedSchemas && JSON.stringify({ anyOf: [...new Set([true, ...uncheckedSchemas])] }),
    appliesDefaults: true,
    validate,
  };
}

/**
 * Loads the result of `z.toJSONSchema`. If its constraints or defaults have been edited, zod does not know
 * them, so they are all applied before zod runs.
 */
function loadGeneratedSchema(schema: object, { vendor, jsonSchema, validate }: StandardProps): LibrarySchema {
  const target = String(Reflect.get(schema, "$schema")).includes("draft-07") ? "draft-07" : "draft-2020-12";
  const convert: Convert = (libraryOptions) => jsonSchema.input({ target, libraryOptions });
  const cache = generatedSchemaCaches[target];
  const inspection =
    cache.get(validate) ??
    (vendor === "zod" ? inspectGeneratedZodSchema(convert) : inspectSchema(schema, vendor, convert));
  cache.set(validate, inspection);
  const original = createLibrarySchema(inspection, validate);
  const copy = JSON.parse(JSON.stringify(schema));
  if (inspection.hasComputedDefaults) deleteExtraDefaults(copy, inspection.jsonSchema);
  const isEdited = serializeForComparison(copy) !== serializeForComparison(inspection.jsonSchema);
  return {
    ...original,
    ...(isEdited && { uncheckedJson: undefined, appliesDefaults: false }),
    json: JSON.stringify(copy),
  };
}

/** Omits the keywords that SDKs add, which are enforced either way. */
function serializeForComparison(schema: unknown): string {
  return JSON.stringify(schema, (key, value) =>
    (key === "additionalProperties" && value === false) ||
    (key === "required" && Array.isArray(value)) ||
    key === "$schema"
      ? undefined
      : value,
  );
}

/** Deletes each `default` in `value` that `reference` does not have at the same path. */
function deleteExtraDefaults(value: unknown, reference: unknown): void {
  if (typeof value !== "object" || typeof reference !== "object" || !value || !reference) return;
  if (!("default" in reference)) Reflect.deleteProperty(value, "default");
  for (const [key, child] of Object.entries(value)) deleteExtraDefaults(child, Reflect.get(reference, key));
}
