// Inspects a zod 4 schema through `_zod`, the interface that zod provides for libraries.

import {
  type Convert,
  collectNodes,
  createKeyPolicy,
  type JsonSchemaObject,
  type LibraryInspection,
  type PropertyOverride,
  type SchemaReader,
  type StandardNode,
  withOverrides,
} from "./library.ts";

/** A schema or a check. */
export interface ZodNode extends StandardNode {
  _zod: { def: ZodDefinition; parent?: ZodNode; innerType?: ZodNode; toJSONSchema?: unknown };
  /** Absent in zod/mini. */
  meta?(): JsonSchemaObject | undefined;
}

interface ZodDefinition {
  type?: string;
  check?: string;
  checks?: ZodNode[];
  shape?: Record<string, ZodNode>;
  catchall?: ZodNode;
  keyType?: ZodNode;
  options?: ZodNode[];
  discriminator?: string;
  in?: ZodNode;
  out?: ZodNode;
  coerce?: boolean;
  pattern?: RegExp;
  transform?: (...args: unknown[]) => unknown;
  catchValue?: object;
  error?: (...args: unknown[]) => unknown;
}

interface ConversionContext {
  zodSchema: ZodNode;
  jsonSchema: JsonSchemaObject;
  path: unknown[];
}

/** The inputs for the types that `z.coerce` creates from a string. `new Date` and `BigInt` alone accept too much. */
const COERCED_INPUT_SCHEMAS: Record<string, JsonSchemaObject> = {
  date: { type: "string", format: "date-time" },
  bigint: { type: "string", pattern: "^-?[0-9]+$" },
};

const CONTAINER_TYPES = new Set<unknown>(["object", "record", "array", "tuple", "any", "unknown"]);

/** `overwrite` precedes other checks, and zod measures strings and multiples differently from JSON Schema. */
const LENIENT_CHECKS = new Set<unknown>([
  "overwrite",
  "string_format",
  "min_length",
  "length_equals",
  "multiple_of",
]);

const DEFAULT_MESSAGE = /^(Invalid|Too big|Too small|Unrecognized)\b/;

const reader: SchemaReader<ZodNode> = {
  getChildren({ _zod: internals }) {
    const { def, parent } = internals;
    if (def.type === "lazy") return [internals.innerType, parent, ...(def.checks ?? [])].filter(isZodNode);
    // The second half of a pipe does not receive the model's value, except after `z.preprocess`.
    const isInput = (key: string) => key !== "out" || def.in?._zod.def.type === "transform";
    const values = Object.keys(def)
      .filter((key) => key !== "defaultValue" && isInput(key))
      .flatMap((key) => def[key as keyof ZodDefinition] as unknown);
    return [...values, ...Object.values(def.shape ?? {}), parent].filter(isZodNode);
  },
  getPipedSchemas: ({ _zod: { def } }) => (def.out && def.in?._zod.def.type !== "transform" ? [def.out] : []),
  getDeclaredKeys: ({ _zod: { def } }) => Object.keys(def.shape ?? {}),
  getBranches: ({ _zod: { def } }) => (def.discriminator === undefined && def.options) || [],
  isContainer: ({ _zod: { def } }) => CONTAINER_TYPES.has(def.type),
  isTransform: ({ _zod: { def } }) =>
    def.type === "pipe" ||
    !!def.checks?.some((check) => check._zod.def.check === "overwrite") ||
    (!!def.keyType && collectNodes([def.keyType], reader).some(reader.isTransform)),
  isRefinement({ _zod: { def } }) {
    // A transform reports issues through its second parameter.
    if (def.type === "pipe") return (def.out?._zod.def.transform?.length ?? 2) > 1;
    if (def.check === "string_format") return !def.pattern || /[ims]/.test(def.pattern.flags);
    return def.check === "custom" || def.check === "property";
  },
  isLenient: ({ _zod: { def } }) =>
    !!def.coerce ||
    def.type === "catch" ||
    def.in?._zod.def.type === "transform" ||
    LENIENT_CHECKS.has(def.check) ||
    isEmptyObject(def),
};

export function inspectZodSchema(
  roots: ZodNode[],
  convert: Convert,
  isLenient = reader.isLenient,
): LibraryInspection {
  const nodes = collectNodes(roots, reader);
  const keyPolicy = createKeyPolicy(nodes, { ...reader, isLenient });
  const computedDefaults = nodes.flatMap(hideComputedDefault);
  const errorMaps = nodes.flatMap(({ _zod: { def } }) => (def.check !== "custom" && def.error) || []);
  const closesEmptyObjects =
    !keyPolicy.preservesAllKeys && !nodes.some((node) => node._zod.def.type === "intersection");
  const uncheckedSchemas: unknown[] = [];

  function unrepresentable({ zodSchema: { _zod } }: ConversionContext) {
    const inputSchema = _zod.def.coerce ? COERCED_INPUT_SCHEMAS[_zod.def.type ?? ""] : undefined;
    uncheckedSchemas.push(inputSchema ?? true);
    return inputSchema ?? "throw";
  }

  function override({ zodSchema, jsonSchema, path }: ConversionContext) {
    const { def, toJSONSchema } = zodSchema._zod;
    // `catch` replaces an invalid value instead of rejecting it.
    const isUnchecked = def.type === "catch" || toJSONSchema || !zodSchema.meta;
    uncheckedSchemas.push(isUnchecked ? jsonSchema : (zodSchema.meta?.() ?? true));
    // Below the root, `properties: {}` would denote a free-form object, but zod removes all of its keys.
    if (isEmptyObject(def) && closesEmptyObjects && path.length > 0)
      jsonSchema.additionalProperties ??= false;
  }

  return {
    jsonSchema: withOverrides(computedDefaults, () => convert({ unrepresentable, override })),
    uncheckedSchemas,
    keyPolicy,
    hasComputedDefaults: computedDefaults.length > 0,
    hasCallbacks: nodes.some(
      (node) => reader.isTransform(node) || reader.isRefinement(node) || node._zod.def.coerce,
    ),
    hasCustomMessages: errorMaps.length > 0,
    isCustomIssue: (issue) =>
      (issue as { code?: string }).code === "custom" ||
      !DEFAULT_MESSAGE.test(issue.message) ||
      // zod wraps a constant message in a function with three unused parameters.
      errorMaps.some((errorMap) => errorMap.length === 3 && errorMap() === issue.message),
  };
}

/** Inspects the schema that `z.toJSONSchema` was called on, which only its converter exposes. */
export function inspectGeneratedZodSchema(convert: Convert): LibraryInspection {
  const nodes: ZodNode[] = [];
  convert({ unrepresentable: "any", override: ({ zodSchema }: ConversionContext) => nodes.push(zodSchema) });
  // The generated schema may close any object, or may have been edited, so any node may be lenient.
  return inspectZodSchema(
    nodes,
    (options) => convert({ ...options, unrepresentable: "any" }),
    () => true,
  );
}

function isEmptyObject({ shape, catchall }: ZodDefinition): boolean {
  return !!shape && !catchall && Object.keys(shape).length === 0;
}

function isZodNode(value: unknown): value is ZodNode {
  return typeof value === "object" && value !== null && "_zod" in value;
}

/** zod marks the getter of a computed default, and the function of a constant `catch` value. */
function hideComputedDefault({ _zod: { def } }: ZodNode): PropertyOverride[] {
  if (def.catchValue && !("~constantCatch" in def.catchValue)) return [[def, "catchValue", () => undefined]];
  const getter = Object.getOwnPropertyDescriptor(def, "defaultValue")?.get;
  return getter && "~defaultFn" in getter ? [[def, "defaultValue", undefined]] : [];
}
