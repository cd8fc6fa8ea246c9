// Reads one entry of a list of tools, in any envelope.

import type { ProtocolName } from "../protocols/providers.ts";
import type { Tool } from "../tool/types.ts";
import type { Path } from "../types/result.ts";
import { asJsonObject, asString, isJsonObject, type JsonObject } from "../util/json-object.ts";
import type { ExtraField, InputTool, ToolGroup } from "./types.ts";

const SCHEMA_KEYS = [
  "inputSchema",
  "input_schema",
  "parameters",
  "parametersJsonSchema",
  "parameters_json_schema",
  "schema",
];
const SCHEMA_KEYWORDS = [
  "properties",
  "items",
  "$ref",
  "$schema",
  "anyOf",
  "oneOf",
  "allOf",
  "enum",
  "const",
];
const SCHEMA_TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const DECLARATION_KEYS = ["function", "toolSpec"];
const GEMINI_LIST_KEYS = ["functionDeclarations", "function_declarations"];
const GEMINI_BUILT_IN_KEY =
  /^(google_?(search|maps)|code_?execution|url_?context|computer_?use|file_?search|retrieval|enterprise)/i;
const BEDROCK_BUILT_IN_KEYS = ["cachePoint", "systemTool"];
/** Fields whose value is an object, and that are not a schema under the wrong key. */
const METADATA_KEYS = ["annotations", "_meta", "execution", "outputSchema", "cache_control", "response"];

/** Returns the tools in `entry`. A namespace or a Gemini tool may have several. */
export function readEntry(entry: unknown, path: Path): InputTool[] {
  if (!isJsonObject(entry)) return [createInvalidEntry(entry, path)];
  if ("~parser" in entry) return [readDefinedTool(entry as unknown as Tool, path)];
  if (entry.type === "namespace" && Array.isArray(entry.tools)) {
    const { tools: _tools, ...fields } = entry;
    return readGroup(entry, path, { key: "tools", fields }, "openai-responses");
  }
  const key = GEMINI_LIST_KEYS.find((key) => entry[key]);
  if (!key) return [readTool(entry, path)];
  const { [key]: _declarations, ...builtInTools } = entry;
  return [
    ...readGroup(entry, path, { key, fields: {} }, "gemini"),
    ...Object.entries(builtInTools).map(([name, options]) => ({
      ...createBuiltIn({ [name]: options }, [...path, name], name),
      protocol: "gemini" as const,
    })),
  ];
}

export function createTool(definition: unknown, path: Path, fields: Partial<InputTool>): InputTool {
  const index = path.findLastIndex((segment) => typeof segment === "number");
  const listName = typeof path[index - 1] === "string" ? path[index - 1] : "tools";
  const label = fields.name || `${listName}[${path[index] ?? 0}]`;
  const paths = { path, declarationPath: path, schemaPath: path };
  return { kind: "function", label, name: "", definition, extraFields: [], ...paths, ...fields };
}

/** Reads the name, the description and `strict`. */
export function readMetadata({ name, description, strict }: JsonObject): Partial<InputTool> {
  return {
    name: asString(name),
    description: typeof description === "string" ? description : undefined,
    strict: typeof strict === "boolean" ? strict : undefined,
  };
}

export function isBareSchema(value: JsonObject): boolean {
  if ([...SCHEMA_KEYS, ...DECLARATION_KEYS].some((key) => key in value)) return false;
  const hasSchemaType = SCHEMA_TYPES.includes(String([value.type].flat()[0]).toLowerCase());
  return hasSchemaType || SCHEMA_KEYWORDS.some((key) => key in value);
}

export function isNamedTool(value: JsonObject): boolean {
  return "name" in value && SCHEMA_KEYS.some((key) => key in value);
}

function readGroup(entry: JsonObject, path: Path, group: ToolGroup, protocol: ProtocolName): InputTool[] {
  const list = entry[group.key];
  // Gemini accepts a list of one as that element alone.
  return [list].flat().map((item, index) => {
    const itemPath = [...path, group.key, ...(Array.isArray(list) ? [index] : [])];
    const tool = isJsonObject(item) ? readTool(item, itemPath) : createInvalidEntry(item, itemPath);
    return { ...tool, group, protocol };
  });
}

function readTool(entry: JsonObject, path: Path): InputTool {
  if (isBareSchema(entry)) return readBareSchema(entry, path);
  const declarationKey = DECLARATION_KEYS.find((key) => isJsonObject(entry[key]));
  const declaration = declarationKey ? asJsonObject(entry[declarationKey]) : entry;
  const declarationPath = declarationKey ? [...path, declarationKey] : path;
  const schemaKey = SCHEMA_KEYS.find((key) => (declaration[key] ?? undefined) !== undefined);
  if (!declarationKey && !schemaKey) {
    const builtIn = readBuiltIn(entry, path);
    if (builtIn) return builtIn;
    if (!["name", "description", "type"].some((key) => key in entry)) return createInvalidEntry(entry, path);
  }

  const written = schemaKey ? declaration[schemaKey] : { type: "object", properties: {} };
  const isBedrockSchema = schemaKey === "inputSchema" && "json" in asJsonObject(written);
  const readKeys = ["type", "name", "description", "strict", schemaKey];
  const tool = createTool(entry, path, {
    ...readMetadata(declaration),
    schema: isBedrockSchema ? asJsonObject(written).json : written,
    protocol: detectProtocol(entry, declarationKey ?? schemaKey),
    extraFields: [
      ...listExtraFields(declaration, readKeys, true),
      ...(declarationKey ? listExtraFields(entry, ["type", declarationKey], false) : []),
    ],
    declarationPath,
    schemaPath: [...declarationPath, schemaKey ?? "name", ...(isBedrockSchema ? ["json"] : [])],
  });
  // A tool may omit its schema, unless another field may be that schema under the wrong key.
  const suspect = schemaKey ? undefined : tool.extraFields.find(mayBeSchema);
  if (!suspect) return tool;
  const message = `the tool has no "parameters", "inputSchema" or "input_schema", but has "${suspect.key}"`;
  return { ...tool, error: { code: "no-schema", message, path: getFieldPath(tool, suspect) } };
}

export function getFieldPath(tool: InputTool, { key, isInDeclaration }: ExtraField): Path {
  return [...(isInDeclaration ? tool.declarationPath : tool.path), key];
}

function mayBeSchema({ key, value }: ExtraField): boolean {
  return key === "arguments" || (isJsonObject(value) && !METADATA_KEYS.includes(key));
}

function listExtraFields(object: JsonObject, readKeys: unknown[], isInDeclaration: boolean): ExtraField[] {
  return Object.entries(object)
    .filter(([key, value]) => !readKeys.includes(key) && value !== undefined && value !== null)
    .map(([key, value]) => ({ key, value, isInDeclaration }));
}

/** `key` is the key of the nested declaration, or else of the schema. */
function detectProtocol({ type }: JsonObject, key: string | undefined): ProtocolName | undefined {
  if (key === "function") return "openai-chat";
  if (key === "toolSpec") return "bedrock";
  if (type === "function") return "openai-responses";
  if (key === "input_schema") return "anthropic-messages";
  return key === "inputSchema" ? "mcp" : undefined;
}

function readBuiltIn(entry: JsonObject, path: Path): InputTool | undefined {
  const { type, name, custom } = entry;
  if (typeof type === "string" && type !== "function") {
    const tool = createBuiltIn(entry, path, asString(name ?? asJsonObject(custom).name) || type);
    if (isJsonObject(custom)) return { ...tool, protocol: "openai-chat" };
    // Anthropic's types end in a version, such as `bash_20250124`.
    return { ...tool, protocol: /_\d{8}$|_toolset$/.test(type) ? "anthropic-messages" : "openai-responses" };
  }
  const [key = ""] = Object.keys(entry);
  if (BEDROCK_BUILT_IN_KEYS.includes(key)) return { ...createBuiltIn(entry, path, key), protocol: "bedrock" };
  return GEMINI_BUILT_IN_KEY.test(key)
    ? { ...createBuiltIn(entry, path, key), protocol: "gemini" }
    : undefined;
}

function createBuiltIn(entry: JsonObject, path: Path, name: string): InputTool {
  return createTool(entry, path, { kind: "built-in", name });
}

function readBareSchema(schema: JsonObject, path: Path): InputTool {
  const title = asString(schema.name ?? schema.title);
  const index = typeof path.at(-1) === "number" ? `_${path.at(-1)}` : "";
  const name = /^[a-z][\w-]{0,63}$/i.test(title) ? title : `my_tool${index}`;
  return createTool(schema, path, {
    kind: "schema",
    name,
    description: readMetadata(schema).description,
    schema,
  });
}

function readDefinedTool(definedTool: Tool, path: Path): InputTool {
  const { name, description } = definedTool;
  return createTool(definedTool, path, { name, description, definedTool });
}

function createInvalidEntry(entry: unknown, path: Path): InputTool {
  const message = "expected a tool, which has a name and a schema, or a JSON Schema";
  return createTool(entry, path, { error: { code: "not-a-tool", message, path } });
}
