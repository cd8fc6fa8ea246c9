// Request field types, which each provider's official client accepts without a cast.

import type { Provider } from "./provider.ts";

export interface ObjectSchema {
  type: "object";
  properties?: Record<string, object>;
  required?: string[];
  [keyword: string]: unknown;
}

interface NameAndDescription {
  name: string;
  description?: string;
}

export interface ChatDefinition {
  type: "function";
  function: NameAndDescription & { parameters: ObjectSchema; strict?: boolean };
}

interface DefinitionByProvider {
  "openai-responses": NameAndDescription & { type: "function"; parameters: ObjectSchema; strict: boolean };
  anthropic: NameAndDescription & { input_schema: ObjectSchema; strict?: boolean };
  gemini: { functionDeclarations: (NameAndDescription & { parametersJsonSchema?: ObjectSchema })[] };
  bedrock: { toolSpec: NameAndDescription & { inputSchema: { json: ObjectSchema }; strict?: boolean } };
  mcp: NameAndDescription & { inputSchema: ObjectSchema };
}

/** One element of a request's `tools`. */
export type Definition<P extends Provider> = P extends keyof DefinitionByProvider
  ? DefinitionByProvider[P]
  : ChatDefinition;

type NamedSchema = NameAndDescription & { schema: ObjectSchema; strict: boolean };

interface FormatByProvider {
  /** `text.format` */
  "openai-responses": NamedSchema & { type: "json_schema" };
  /** `output_config.format` */
  anthropic: { type: "json_schema"; schema: ObjectSchema };
  /** Fields of `generationConfig` */
  gemini: { responseMimeType: "application/json"; responseJsonSchema: ObjectSchema };
  /** `response_format`; the schema is sent in the prompt */
  deepseek: { type: "json_object" };
  /** `outputConfig.textFormat` */
  bedrock: { type: "json_schema"; structure: { jsonSchema: NameAndDescription & { schema: string } } };
  /** `response_format` */
  "workers-ai": { type: "json_schema"; json_schema: ObjectSchema };
  /** `response_format`; the root of the schema need not be an object */
  generic: {
    type: "json_schema";
    json_schema: Omit<NamedSchema, "schema"> & { schema: Record<string, unknown> };
  };
  /** `outputSchema` */
  mcp: ObjectSchema;
}

/** The request field that enables structured output. For Chat Completions it is `response_format`. */
export type Format<P extends Provider> = P extends keyof FormatByProvider
  ? FormatByProvider[P]
  : { type: "json_schema"; json_schema: NamedSchema };
