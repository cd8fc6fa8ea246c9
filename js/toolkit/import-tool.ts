// Creates tools from MCP and provider tool definitions.

import { defineLazyTool, INVALID_NAME_MESSAGE, isToolName } from "../tool/define-tool.ts";
import type { ValidationOptions } from "../tool/options.ts";
import { ignoreUnusableSchema } from "../tool/output-parser.ts";
import type { HandlerOptions, Tool } from "../tool/types.ts";
import { SchemaError } from "../types/errors.ts";

interface FunctionDefinition {
  name: string;
  description?: string | null | undefined;
  /** MCP */
  inputSchema?: unknown;
  /** Anthropic */
  input_schema?: unknown;
  /** OpenAI */
  parameters?: unknown;
}

/** A tool definition in MCP's or a provider's format, with an optional handler. */
export type ImportedTool = (
  | FunctionDefinition
  | { type?: string | undefined; function: FunctionDefinition }
) &
  HandlerOptions;

export type ToolLike = Tool | ImportedTool;

/** Whether `tool` was created by `defineTool`. */
export function isDefinedTool(tool: ToolLike): tool is Tool {
  return "~parser" in tool;
}

export function unwrapDefinition(tool: ToolLike): FunctionDefinition {
  return "function" in tool ? tool.function : tool;
}

export function getMetadata({ name, description }: FunctionDefinition): {
  name: string;
  description: string | undefined;
} {
  return { name, description: typeof description === "string" ? description : undefined };
}

export function importTool(tool: ImportedTool, options: ValidationOptions): Tool {
  const definition = unwrapDefinition(tool);
  if (!isToolName(definition.name)) throw new SchemaError(INVALID_NAME_MESSAGE);
  if ("schema" in definition) throw new TypeError(`pass "${definition.name}" through defineTool first`);
  const { unknownKeys, repair, defaults = false, formats, schemas, rejectArtifacts, feedbackLimit } = options;
  const { run, idempotent, repeatable, needsApproval, outputSchema } = tool;
  const imported = defineLazyTool({
    ...getMetadata(definition),
    schema: definition.inputSchema ??
      definition.input_schema ??
      definition.parameters ?? { type: "object", properties: {} },
    ...{ unknownKeys, repair, defaults, formats, schemas, rejectArtifacts, feedbackLimit },
    ...{ run, idempotent, repeatable, needsApproval, outputSchema },
  });
  return Object.assign(imported, { "~getOutputParser": ignoreUnusableSchema(imported["~getOutputParser"]) });
}
