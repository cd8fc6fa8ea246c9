// Every combination of provider and `strict`, and helpers that wrap and unwrap tool definitions.

import { lint, providers, toolkit } from "toolgate";

const PROVIDERS_WITHOUT_STRICT = ["gemini", "workers-ai", "mcp", "llama-cpp", "vllm", "ollama"];

export const targets = providers.flatMap((provider) =>
  (PROVIDERS_WITHOUT_STRICT.includes(provider) ? [false] : [false, true]).map((strict) => ({
    provider,
    strict,
  })),
);

export const formatTarget = ({ provider, strict }) => (strict ? `${provider}, strict` : provider);

/** Returns the lint findings that are not warnings. */
export const getLintErrors = (definitions, target) =>
  lint(definitions, target).filter((finding) => !finding.isWarning);

/** Wraps `schema` in the provider's definition envelope, without conversion. */
export function wrapDefinition(provider, schema, fields = {}) {
  const commonFields = { name: "t", description: "A tool.", ...fields };
  switch (provider) {
    case "openai-responses":
      return { type: "function", ...commonFields, parameters: schema };
    case "anthropic":
      return { ...commonFields, input_schema: schema };
    case "gemini":
      return { functionDeclarations: [{ ...commonFields, parametersJsonSchema: schema }] };
    case "gemini-parameters":
      return { functionDeclarations: [{ ...commonFields, parameters: schema }] };
    case "bedrock":
      return { toolSpec: { ...commonFields, inputSchema: { json: schema } } };
    case "mcp":
      return { ...commonFields, inputSchema: schema };
    default:
      return { type: "function", function: { ...commonFields, parameters: schema } };
  }
}

/** Returns `{ name, description, strict, schema }` for each tool in a request's `tools`. */
export function unwrapDefinitions(definitions) {
  return definitions
    .flatMap(
      (definition) =>
        definition.functionDeclarations ?? definition.function ?? definition.toolSpec ?? definition,
    )
    .map(({ parameters, parametersJsonSchema, input_schema, inputSchema, ...fields }) => ({
      ...fields,
      schema: parameters ?? parametersJsonSchema ?? input_schema ?? inputSchema.json ?? inputSchema,
    }));
}

/** Returns a toolkit with one tool named `t`, and that tool's wire schema. */
export function convertSchema(schema, options) {
  const kit = toolkit([{ name: "t", description: "A tool.", inputSchema: schema }], options);
  if (kit.skipped.length > 0) throw kit.skipped[0].error;
  return { kit, wireSchema: unwrapDefinitions(kit.definitions)[0].schema };
}

/** An object schema in which every property is required, unless `keywords` overrides `required`. */
export function requiredObject(properties, keywords = {}) {
  return { type: "object", properties, required: Object.keys(properties), ...keywords };
}

/** Returns an array of `count` items, each created by `createItem(index)`. */
export const createArray = (count, createItem) =>
  Array.from({ length: count }, (_, index) => createItem(index));

/** Returns `count` properties named `p0`, `p1` and so on, all with the same `schema`. */
export const createProperties = (count, schema) =>
  Object.fromEntries(createArray(count, (index) => [`p${index}`, schema]));
