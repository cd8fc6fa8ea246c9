import { callWasmJson } from "../bindings/instance.ts";
import type { Schema } from "../schema/serialize.ts";
import {
  getStandardProps,
  type JsonSchemaOptions,
  type StandardProps,
  type StandardResult,
} from "../schema/standard-schema.ts";
import type { Infer, InferInput } from "../types/infer.ts";
import type { Result } from "../types/result.ts";
import { createCallStream } from "./call-stream.ts";
import { createOutputParserGetter } from "./output-parser.ts";
import { Parser, requireSyncResult } from "./parser.ts";
import type { Tool, ToolOptions } from "./types.ts";

/**
 * Maps each generated JSON Schema to its tool. An SDK passes only the JSON Schema to its middleware, which
 * looks up the tool's options here.
 * @internal
 */
export const toolByJsonSchema = /* @__PURE__ */ new WeakMap<object, { tool: Tool; hasPrepare: boolean }>();

/**
 * Creates a tool and compiles its schema. Throws a `SchemaError` if the schema is invalid or unsupported.
 *
 * ```ts
 * const greet = defineTool({ name: "greet", schema: { type: "object", properties: { name: { type: "string" } } } });
 * greet.parse("{name: 'Ada'}"); // { ok: true, value: { name: "Ada" }, repairs: [...] }
 * ```
 */
export function defineTool<
  const Name extends string,
  const S extends Schema,
  Defaults extends boolean = true,
  Output = unknown,
  Context = unknown,
>(
  options: ToolOptions<Name, S, Defaults, Output, Context>,
): Tool<Name, Infer<S, Defaults>, InferInput<S>, Output, Context> {
  const tool = defineLazyTool(options);
  tool["~parser"].handle.compileSchema();
  return tool;
}

/** Like `defineTool`, but the schema is compiled on first use. */
export function defineLazyTool<Name extends string, S, Defaults extends boolean, Output, Context>(
  options: ToolOptions<Name, S, Defaults, Output, Context>,
): Tool<Name, Infer<S, Defaults>, InferInput<S>, Output, Context> {
  const { name, description, run, idempotent, repeatable, needsApproval = false, outputSchema } = options;
  if (!isToolName(name)) throw new TypeError(INVALID_NAME_MESSAGE);
  if (typeof needsApproval !== "boolean" && typeof needsApproval !== "function") {
    throw new TypeError(`\`needsApproval\` must be a boolean or a function, got ${typeof needsApproval}`);
  }
  const parser = Parser.fromSchema(name, options.schema, options);
  const tool: Tool<Name, Infer<S, Defaults>, InferInput<S>, Output, Context> = {
    name,
    description,
    run,
    idempotent: idempotent === true,
    repeatable: idempotent === true || repeatable === true,
    needsApproval,
    outputSchema,
    parse: (input, options) => requireSyncResult(parser.parseWithPositions(input, options)),
    parseAsync: async (input, options) => parser.parseWithPositions(input, options),
    validate: (value, options) => parser.validate(value, options),
    stream: () => createCallStream(parser.handle, parser.parseWithPositions.bind(parser)),
    "~standard": createStandardProps(parser, options.schema, (jsonSchema) =>
      toolByJsonSchema.set(jsonSchema, { tool, hasPrepare: !!options.prepare }),
    ),
    "~parser": parser,
    "~getOutputParser": createOutputParserGetter(options),
  };
  return Object.defineProperty(tool, "$ref", { get: rejectUseAsJsonSchema });
}

/**
 * A library without Standard Schema support, such as LangChain's `tool`, reads a tool as a JSON Schema that has
 * no constraints, and so accepts any arguments. Every JSON Schema reader looks up `$ref`.
 */
function rejectUseAsJsonSchema(this: Tool): never {
  throw new TypeError(
    `the tool "${this.name}" was read as a JSON Schema, which would validate nothing: ` +
      "call its `parseAsync` in the handler, as docs/integrations.md shows",
  );
}

export const INVALID_NAME_MESSAGE = "a tool's `name` must be a non-empty string";

export function isToolName(name: unknown): boolean {
  return typeof name === "string" && name !== "";
}

function createStandardProps<Input, Args>(
  parser: Parser<Args>,
  schema: unknown,
  onJsonSchema: (jsonSchema: object) => void,
): StandardProps<Input, Args> {
  const toStandardResult = (result: Result<Args>): StandardResult<Args> =>
    result.ok ? { value: result.value } : { issues: result.issues };
  const generateJsonSchema = ({ target }: JsonSchemaOptions) => {
    const jsonSchema = callWasmJson<Record<string, unknown>>(parser.handle.source, (wasm, length) =>
      wasm.bundleSchema(length, target),
    );
    onJsonSchema(jsonSchema);
    return jsonSchema;
  };
  return {
    version: 1,
    vendor: "toolgate",
    validate(value) {
      const result = parser.normalizeValue(value);
      return result instanceof Promise ? result.then(toStandardResult) : toStandardResult(result);
    },
    jsonSchema: {
      input: generateJsonSchema,
      // Only the schema library can describe the output of its transforms.
      output: getStandardProps(schema)?.jsonSchema?.output ?? generateJsonSchema,
    },
  };
}
