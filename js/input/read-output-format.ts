// Finds the structured output schema of a request.

import type { ProtocolName } from "../protocols/providers.ts";
import type { Path } from "../types/result.ts";
import { asJsonObject, type JsonObject, tryParseJson } from "../util/json-object.ts";
import { createTool, readMetadata } from "./read-entry.ts";
import type { InputTool } from "./types.ts";

const GEMINI_SCHEMA_PATHS = ["generationConfig", "generation_config", "config"].flatMap((config) =>
  ["responseJsonSchema", "responseSchema", "response_json_schema", "response_schema"].map((key) => [
    config,
    key,
  ]),
);

/** The first path that exists applies. The name and `strict` are beside the schema. */
const SCHEMA_PATHS: [ProtocolName, string[]][] = [
  ["openai-chat", ["response_format", "json_schema", "schema"]],
  // Workers AI
  ["openai-chat", ["response_format", "json_schema"]],
  ["openai-chat", ["json_schema", "schema"]],
  ["openai-responses", ["text", "format", "schema"]],
  ["anthropic-messages", ["output_config", "format", "schema"]],
  ["anthropic-messages", ["output_format", "schema"]],
  ["bedrock", ["outputConfig", "textFormat", "structure", "jsonSchema", "schema"]],
  ...GEMINI_SCHEMA_PATHS.map((path): [ProtocolName, string[]] => ["gemini", path]),
];

/** `request` may also be the value of its output format field alone. */
export function readOutputFormat(request: JsonObject, requestPath: Path): InputTool | undefined {
  const paths =
    request.type === "json_schema" ? [...SCHEMA_PATHS, [undefined, ["schema"]] as const] : SCHEMA_PATHS;
  for (const [protocol, keys] of paths) {
    const declaration = keys.slice(0, -1).reduce((object, key) => asJsonObject(object[key]), request);
    const written = declaration[keys.at(-1) as string];
    if (written === undefined || written === null) continue;
    const metadata = readMetadata(declaration);
    return createTool(declaration, [...requestPath, ...keys.slice(0, -1)], {
      ...metadata,
      kind: "output-format",
      name: metadata.name || "answer",
      // Bedrock's schema is a string of JSON.
      schema: typeof written === "string" ? (tryParseJson(written) ?? written) : written,
      schemaPath: [...requestPath, ...keys],
      protocol,
    });
  }
  return undefined;
}
