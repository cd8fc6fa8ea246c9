// Writes a declaration in a protocol's envelope without converting it.

import type { ProtocolName } from "../protocols/providers.ts";
import type { JsonObject } from "../util/json-object.ts";

interface Envelope {
  /** The key under which the declaration is nested. */
  declarationKey?: string;
  writeDefinition(fields: JsonObject, schema: unknown): JsonObject;
  toolsField: string;
  outputFormatField: string;
}

export const ENVELOPES: Record<ProtocolName, Envelope> = {
  "openai-chat": {
    declarationKey: "function",
    writeDefinition: (fields, parameters) => ({ type: "function", function: { ...fields, parameters } }),
    toolsField: "tools",
    outputFormatField: "response_format",
  },
  "openai-responses": {
    writeDefinition: (fields, parameters) => ({ type: "function", ...fields, parameters }),
    toolsField: "tools",
    outputFormatField: "text.format",
  },
  "anthropic-messages": {
    writeDefinition: (fields, input_schema) => ({ ...fields, input_schema }),
    toolsField: "tools",
    outputFormatField: "output_config.format",
  },
  gemini: {
    writeDefinition: ({ strict: _strict, ...fields }, parametersJsonSchema) => ({
      functionDeclarations: [{ ...fields, parametersJsonSchema }],
    }),
    toolsField: "tools",
    outputFormatField: "generationConfig",
  },
  bedrock: {
    declarationKey: "toolSpec",
    writeDefinition: (fields, json) => ({ toolSpec: { ...fields, inputSchema: { json } } }),
    toolsField: "toolConfig.tools",
    outputFormatField: "outputConfig.textFormat",
  },
  mcp: {
    writeDefinition: (fields, inputSchema) => ({ ...fields, inputSchema }),
    toolsField: "tools",
    outputFormatField: "outputSchema",
  },
};
