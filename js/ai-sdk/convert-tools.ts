// Converts the function tools of a request for a provider.

import { convertToolNames, convertTools } from "../bindings/convert.ts";
import { defineLazyTool, toolByJsonSchema } from "../tool/define-tool.ts";
import type { RegisteredTool } from "../tool/registry.ts";
import type { Tool } from "../tool/types.ts";
import type { Definition, ObjectSchema } from "../types/definitions.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider } from "../types/provider.ts";
import { InputParser } from "./input-parser.ts";
import type { MiddlewareOptions } from "./options.ts";
import type { FunctionTool } from "./sdk-types.ts";

export interface ConvertedTool {
  entry: RegisteredTool;
  wireTool: FunctionTool;
}

/** The fields of a definition, without the provider's envelope. */
interface DefinitionFields {
  description?: string;
  schema?: ObjectSchema;
  strict?: boolean;
}

/** Returns the conversion of each of `functionTools`, by its original name. */
export function convertFunctionTools(
  functionTools: readonly FunctionTool[],
  provider: Provider,
  options: MiddlewareOptions,
): Map<string, ConvertedTool | SchemaError> {
  const names = functionTools.map(({ name }) => name);
  const wireNames = convertToolNames(names, { provider, strict: false });
  const inputs = functionTools.map((source, index) => {
    const tool = createTool(source, options);
    const parser = InputParser.fromJsonSchema(source.name, source.inputSchema, options);
    const name = wireNames[index] as string;
    return { source, tool, parser, name, description: tool.description, handle: parser.handle };
  });

  const conversions = new Map<string, ConvertedTool | SchemaError>();
  // Each mode is converted separately, so that only strict tools count toward a provider's strict limits.
  for (const [strict, group] of Map.groupBy(inputs, ({ source }) => source.strict ?? options.strict)) {
    const { tools, payload } = convertTools<Definition<Provider>[]>(group, { provider, strict });
    const definitions = payload.flatMap(unwrapDefinition).values();
    for (const [index, { source, tool, parser }] of group.entries()) {
      const converted = tools[index] as (typeof tools)[number];
      if (converted.error) {
        conversions.set(source.name, new SchemaError(converted.error.message, converted.error.path));
        continue;
      }
      const entry = {
        tool,
        wireName: converted.name,
        parser: parser.withWireSchema({ ...converted, provider }),
      };
      const fields = definitions.next().value as DefinitionFields;
      // A Gemini declaration has no such field; the SDK derives the function calling mode from it.
      const wireTool = createWireTool(source, entry, provider === "gemini" ? { ...fields, strict } : fields);
      conversions.set(source.name, { entry, wireTool });
    }
  }
  return conversions;
}

function createTool({ name, description, inputSchema }: FunctionTool, options: MiddlewareOptions): Tool {
  const tool = toolByJsonSchema.get(inputSchema)?.tool ?? defineLazyTool({ name, schema: {} });
  // A middleware can neither request approval nor see whether the SDK will.
  if (tool.needsApproval && !options.delegatedApproval?.includes(name)) {
    throw new TypeError(
      `the tool "${name}" has \`needsApproval\`, which the AI SDK ignores in an \`inputSchema\`: ` +
        "configure the SDK's `toolApproval` for it, then list it in the middleware's `delegatedApproval`",
    );
  }
  return { ...tool, name, description: description ?? tool.description };
}

function createWireTool(source: FunctionTool, entry: RegisteredTool, fields: DefinitionFields): FunctionTool {
  const { description, strict, schema: inputSchema = { type: "object", properties: {} } } = fields;
  const inputExamples = source.inputExamples?.map(({ input }) => ({ input: encodeArguments(entry, input) }));
  // `strict` stays undefined unless the definition has it, because some providers warn of any value.
  const wireTool = { ...source, name: entry.wireName, description, inputSchema, strict };
  return inputExamples ? { ...wireTool, inputExamples } : wireTool;
}

/** The SDK's provider adds the envelope itself. */
function unwrapDefinition(definition: Definition<Provider>): DefinitionFields | DefinitionFields[] {
  if ("functionDeclarations" in definition) {
    return definition.functionDeclarations.map((fields) => ({
      ...fields,
      schema: fields.parametersJsonSchema,
    }));
  }
  if ("toolSpec" in definition)
    return { ...definition.toolSpec, schema: definition.toolSpec.inputSchema.json };
  if ("function" in definition) return { ...definition.function, schema: definition.function.parameters };
  if ("parameters" in definition) return { ...definition, schema: definition.parameters };
  return {
    ...definition,
    schema: "input_schema" in definition ? definition.input_schema : definition.inputSchema,
  };
}

/** A schema that does not compile has had no accepted call, and must not fail the whole request. */
export function encodeArguments({ parser }: RegisteredTool, args: unknown): unknown {
  try {
    return parser.handle.encodeArguments(args);
  } catch (error) {
    if (error instanceof SchemaError) return args;
    throw error;
  }
}
