// Finds the tools in a schema, a tool, a list, a request or an MCP listing.

import { defineLazyTool } from "../tool/define-tool.ts";
import type { ValidationOptions } from "../tool/options.ts";
import type { Tool } from "../tool/types.ts";
import { SchemaError } from "../types/errors.ts";
import type { ParseFailure, Path } from "../types/result.ts";
import { isContainer, isJsonObject, type JsonObject } from "../util/json-object.ts";
import { parseInputDocument } from "./document.ts";
import { isBareSchema, isNamedTool, readEntry } from "./read-entry.ts";
import { readOutputFormat } from "./read-output-format.ts";
import type { InputError, InputTool, ToolInput } from "./types.ts";

const LIST_KEYS = ["tools", "functions"];
/** The keys that lead to a list of tools: in JSON-RPC, a batch line, Bedrock, Gemini's client, and a request. */
const CONTAINER_KEYS = ["result", "body", "toolConfig", "config", ...LIST_KEYS];
const REQUEST_KEYS = ["model", "modelId", "messages", "input", "contents"];
const MAX_CONTAINER_DEPTH = 4;

const NO_TOOL_MESSAGE =
  "no tool was found: expected a JSON Schema, a tool, a list of tools, a request or an MCP listing";

/** Reads JSON or JSON Lines. It fails only if `text` has a syntax error, or contains no tool. */
export function parseToolInput(text: string): ToolInput | ParseFailure {
  const document = parseInputDocument(text);
  if (!document.ok) return document;
  const input = readToolInput(document.value);
  return input.ok ? { ...input, repairs: document.repairs, locate: document.locate } : input;
}

/** Like `parseToolInput`, for a value. It may contain tools from `defineTool`. */
export function readToolInput(value: unknown): ToolInput | ParseFailure {
  const tools = findTools(value, []);
  if (tools.every((tool) => tool.error?.code === "not-a-tool")) return createInputFailure(NO_TOOL_MESSAGE);
  const names = new Set<string>();
  for (const tool of tools) {
    if (tool.kind === "built-in") continue;
    const qualifiedName = JSON.stringify([tool.kind === "output-format", tool.group?.fields.name, tool.name]);
    tool.error ??= findError(tool, names.has(qualifiedName));
    names.add(qualifiedName);
  }
  const hasEnvelope =
    (isJsonObject(value) && "tools" in value && REQUEST_KEYS.some((key) => key in value)) ||
    tools.some(({ kind, protocol }) => kind === "function" && protocol !== undefined && protocol !== "mcp");
  return { ok: true, tools, hasEnvelope, repairs: [] };
}

export function createInputFailure(message: string): ParseFailure {
  return { ok: false, reason: "invalid", issues: [{ path: [], code: "type", message }], feedback: message };
}

/** Returns the tool that parses the calls of `tool`. As for any imported tool, defaults are off. */
export function toDefinedTool(tool: InputTool, options: ValidationOptions = {}): Tool {
  const { name, description, definedTool } = tool;
  const schema = tool.librarySchema ?? tool.schema;
  return (
    definedTool ??
    defineLazyTool({ ...options, defaults: options.defaults ?? false, name, description, schema })
  );
}

function findTools(value: unknown, path: Path): InputTool[] {
  if (Array.isArray(value)) {
    // The items of the root may be the pages of a listing.
    const readItem = path.length === 0 ? findTools : readEntry;
    return value.flatMap((item, index) => readItem(item, [...path, index]));
  }
  if (!isJsonObject(value) || !mayContainTools(value) || path.length > MAX_CONTAINER_DEPTH) {
    return readEntry(value, path);
  }
  const tools = CONTAINER_KEYS.flatMap((key) => {
    if (!isContainer(value[key])) return [];
    const found = findTools(value[key], [...path, key]);
    // The value of any other key is not itself a tool, and need not contain one.
    return LIST_KEYS.includes(key) ? found : found.filter((tool) => tool.path.length > path.length + 1);
  });
  const outputFormat = readOutputFormat(value, path);
  if (outputFormat) tools.push(outputFormat);
  const isRequestOrListing =
    !("name" in value) && [...REQUEST_KEYS, ...LIST_KEYS].some((key) => key in value);
  return tools.length > 0 || isRequestOrListing ? tools : readEntry(value, path);
}

function mayContainTools(value: JsonObject): boolean {
  if (value.type === "json_schema") return true;
  return !("~parser" in value) && value.type !== "namespace" && !isBareSchema(value) && !isNamedTool(value);
}

function findError(tool: InputTool, isDuplicate: boolean): InputError | undefined {
  const path = [...tool.declarationPath, "name"];
  if (tool.name === "") return { code: "tool-name", message: "the tool has no name", path };
  if (isDuplicate) return { code: "duplicate-name", message: "an earlier tool has the same name", path };
  try {
    toDefinedTool(tool)["~parser"].handle.compileSchema();
    return undefined;
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    return { code: "invalid-schema", message: error.message, path: [...tool.schemaPath, ...error.path] };
  }
}
