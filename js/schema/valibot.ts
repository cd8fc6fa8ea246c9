// Inspects a Valibot schema that `toStandardJsonSchema` has wrapped.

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

/** A schema or an action. */
interface ValibotNode extends StandardNode {
  kind: "schema" | "validation" | "transformation" | "metadata";
  type: string;
  pipe?: ValibotNode[];
  entries?: Record<string, ValibotNode>;
  options?: unknown[];
  items?: ValibotNode[];
  item?: ValibotNode;
  wrapped?: ValibotNode;
  rest?: ValibotNode;
  key?: ValibotNode | string;
  value?: ValibotNode;
  getter?: LazyGetter;
  default?: unknown;
  fallback?: unknown;
  message?: unknown;
  metadata?: JsonSchemaObject;
  requirement?: unknown;
}

type LazyGetter = (input: unknown) => ValibotNode;

interface ActionContext {
  valibotAction: ValibotNode;
  jsonSchema: JsonSchemaObject;
  errors?: string[];
}

interface SchemaContext {
  valibotSchema: ValibotNode;
  jsonSchema: JsonSchemaObject;
  referenceMap: { get(schema: ValibotNode): string | undefined };
}

const CONTAINER_TYPE = /object|tuple|^(record|array|any|unknown)$/;

/** Transformations that change only the TypeScript type. */
const TYPE_ONLY_ACTIONS = new Set(["brand", "flavor", "readonly"]);

/** Validations whose JSON Schema keywords are exact. */
const EXACT_ACTION = /(length|value|values|entries|empty|integer|multiple_of)$/;

const DEFAULT_MESSAGE = /^Invalid [\w -]+: (Expected|Received) /;

export function inspectValibotSchema(convert: Convert): LibraryInspection {
  const lazySchemas = new Map<LazyGetter, ValibotNode>();
  const reader = createReader(lazySchemas);
  const root = findRootSchema(convert);
  const nodes = collectNodes([root], reader);
  const keyPolicy = createKeyPolicy(nodes, reader);
  const computedDefaults = nodes.filter((node) => typeof node.default === "function");
  // A getter may create a new schema on each call, so the converter is given the one that was inspected.
  const lazyGetters = new Map([...lazySchemas].map(([getter, schema]) => [getter, () => schema]));
  const overrides = [
    ...computedDefaults.map((node): PropertyOverride => [node, "default", undefined]),
    ...nodes.flatMap((node): PropertyOverride[] =>
      node.getter ? [[node, "getter", lazyGetters.get(node.getter)]] : [],
    ),
  ];
  const closesContainers = !keyPolicy.preservesAllKeys && !nodes.some(({ type }) => type === "intersect");

  /** States in the JSON Schema what Valibot keeps, and what it would remove without an issue. */
  function overrideSchema({ valibotSchema, jsonSchema }: SchemaContext): undefined {
    if (valibotSchema.type === "loose_object") jsonSchema.additionalProperties ??= true;
    if (!closesContainers) return;
    if (valibotSchema.type === "tuple") jsonSchema.items = false;
    if (isEmptyObject(valibotSchema) && valibotSchema !== root) jsonSchema.additionalProperties = false;
  }

  let hasOmittedAction = false;
  function overrideAction(context: ActionContext): JsonSchemaObject {
    hasOmittedAction ||= !!context.errors && !TYPE_ONLY_ACTIONS.has(context.valibotAction.type);
    return convertAction(context);
  }

  const jsonSchema = withOverrides(overrides, () => convert({ overrideAction, overrideSchema }));
  // `fallback` replaces an invalid value instead of rejecting it.
  const hasFallback = nodes.some((node) => "fallback" in node);
  return {
    jsonSchema,
    uncheckedSchemas: hasFallback ? undefined : nodes.flatMap((node) => node.metadata ?? []),
    keyPolicy,
    hasCallbacks: hasOmittedAction || nodes.some(reader.isTransform),
    hasComputedDefaults: computedDefaults.length > 0,
    hasCustomMessages: nodes.some((node) => node.message !== undefined && !node.type.includes("check")),
    isCustomIssue: (issue) => !DEFAULT_MESSAGE.test(issue.message),
  };
}

function createReader(lazySchemas: Map<LazyGetter, ValibotNode>): SchemaReader<ValibotNode> {
  const changesValue = ({ kind, type }: ValibotNode) =>
    kind === "schema" || (kind === "transformation" && !TYPE_ONLY_ACTIONS.has(type));
  const isTransform = ({ pipe, key }: ValibotNode): boolean =>
    !!pipe?.slice(1).some(changesValue) || (isValibotNode(key) && isTransform(key));
  return {
    getChildren({ pipe, getter, entries = {}, options = [], items = [], item, wrapped, rest, key, value }) {
      // A later schema in a pipe does not receive the model's value.
      if (pipe) return pipe.filter((node, index) => index === 0 || node.kind !== "schema");
      if (getter) {
        const schema = lazySchemas.get(getter) ?? getter(undefined);
        lazySchemas.set(getter, schema);
        return [schema];
      }
      return [...Object.values(entries), ...options, ...items, item, wrapped, rest, key, value].filter(
        isValibotNode,
      );
    },
    getPipedSchemas: ({ pipe = [] }) => pipe.slice(1).filter(({ kind }) => kind === "schema"),
    getDeclaredKeys: ({ entries = {} }) => Object.keys(entries),
    getBranches: ({ type, options = [] }) => (type === "union" ? options.filter(isValibotNode) : []),
    isContainer: ({ kind, type }) => kind === "schema" && CONTAINER_TYPE.test(type),
    isTransform,
    isRefinement: ({ kind, type, pipe }) =>
      pipe
        ? pipe.slice(1).some((node) => node.kind === "schema")
        : type === "raw_transform" || (kind === "validation" && !EXACT_ACTION.test(type)),
    isLenient: (node) =>
      "fallback" in node ||
      node.type === "tuple" ||
      isEmptyObject(node) ||
      (node.kind === "validation" && !node.type.includes("check")),
  };
}

function isEmptyObject({ type, entries = {} }: ValibotNode): boolean {
  return type === "object" && Object.keys(entries).length === 0;
}

function isValibotNode(value: unknown): value is ValibotNode {
  return typeof value === "object" && value !== null && "kind" in value;
}

/**
 * The wrapper does not expose its schema, and the converter's hooks run only after it has called a computed
 * default. So a placeholder definition is converted first, and its hook intercepts the lookup of the root.
 */
function findRootSchema(convert: Convert): ValibotNode {
  let root: ValibotNode | undefined;
  convert({
    definitions: { placeholder: { type: "any" } },
    overrideSchema({ referenceMap }: SchemaContext) {
      referenceMap.get = (schema) => {
        root = schema;
        return "placeholder";
      };
    },
  });
  if (!root) throw new Error("this version of @valibot/to-json-schema is not supported");
  return root;
}

/**
 * Valibot throws on an action that JSON Schema cannot express, such as `check` or `trim`. Omitting the action
 * is safe, because the schema's own `validate` also runs. A type that JSON cannot represent still throws.
 */
function convertAction({
  valibotAction: { type, requirement },
  jsonSchema,
  errors,
}: ActionContext): JsonSchemaObject {
  // These actions reject seconds, but Valibot maps them to formats that require seconds, so no value would pass.
  if (type === "iso_date_time" || type === "iso_time") {
    return { ...jsonSchema, format: undefined, pattern: (requirement as RegExp).source };
  }
  // `pattern` has no flags, so it would match different strings than the regular expression.
  return type === "regex" && errors ? { ...jsonSchema, pattern: undefined } : jsonSchema;
}
