// Collects the tools that a JavaScript or TypeScript module exports.

import { Console } from "node:console";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { ParseFailure } from "toolgate";
import { readToolInput, type ToolInput } from "toolgate/input";
import { serializeSchema } from "../../schema/serialize.ts";
import { getStandardProps } from "../../schema/standard-schema.ts";
import { hasTypeBoxCallbacks } from "../../schema/typebox.ts";
import { isJsonObject, type JsonObject } from "../../util/json-object.ts";
import { getErrorMessage, UsageError } from "../exit-status.ts";

const TOOL_KEYS = [
  "~parser",
  "function",
  "toolSpec",
  "functionDeclarations",
  "parameters",
  "input_schema",
  "inputSchema",
];
/** Enough for `export default { tools: [...] }`. */
const MAX_EXPORT_DEPTH = 3;

export function isModulePath(path: string): boolean {
  return /\.[cm]?[jt]s$/i.test(path);
}

export async function importTools(path: string): Promise<ToolInput | ParseFailure> {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file or directory`);
  // What the module logs must not become part of the command's output.
  globalThis.console = new Console(process.stderr);
  try {
    const exports = await import(pathToFileURL(path).href);
    const nameByTool = new Map(findTools({ ...exports }, undefined, 0));
    if (nameByTool.size === 0)
      throw new Error("the module exports no tool, list or record of tools, or toolkit");
    const tools = await Array.fromAsync(nameByTool, ([tool, key]) => normalizeTool(tool, key));
    const input = readToolInput(tools.map(toDefinition));
    if (input.ok) addLibrarySchemas(input, tools);
    return input;
  } catch (error) {
    throw new UsageError(`${path}: ${getErrorMessage(error)}`);
  }
}

/** JSON Schema cannot express a refinement, so calls are parsed with the library's schema. */
function addLibrarySchemas({ tools }: ToolInput, exportedTools: unknown[]): void {
  for (const tool of tools) {
    const schema = tool.schemaPath.reduce<unknown>((parent, key) => Object(parent)[key], exportedTools);
    if (!tool.definedTool && (getStandardProps(schema) || hasTypeBoxCallbacks(schema)))
      tool.librarySchema = schema;
  }
}

/** Returns each tool with its key, which is the name of an AI SDK tool. */
function findTools(value: unknown, key: string | undefined, depth: number): [unknown, string | undefined][] {
  if (Array.isArray(value)) return value.some(isTool) ? value.map((tool) => [tool, undefined]) : [];
  if (depth > 0 && isTool(value)) return [[value, key]];
  if (!isJsonObject(value) || depth >= MAX_EXPORT_DEPTH || "~standard" in value) return [];
  const isToolkit = "definitions" in value && Array.isArray(value.tools);
  if (isToolkit) return findTools(value.tools, undefined, depth);
  // The keys of a JSON Schema's `properties` may be those of a tool.
  if ("properties" in value) return [];
  return Object.entries(value).flatMap(([childKey, child]) => findTools(child, childKey, depth + 1));
}

/** A schema may be a function: ArkType's are, and so is a lazy one of the AI SDK. */
function isTool(value: unknown): boolean {
  if (!isJsonObject(value)) return false;
  const keys = "name" in value ? [...TOOL_KEYS, "schema"] : TOOL_KEYS;
  return keys.some((key) => ["object", "function"].includes(typeof value[key]));
}

/** Gives an AI SDK tool its name, and a schema that `defineTool` accepts. */
async function normalizeTool(tool: unknown, key: string | undefined): Promise<unknown> {
  if (!isJsonObject(tool) || "~parser" in tool) return tool;
  const hasName = ["name", "function", "toolSpec", "functionDeclarations"].some((field) => field in tool);
  return { ...(!hasName && { name: key }), ...tool, inputSchema: await unwrapSdkSchema(tool.inputSchema) };
}

/** Unwraps the result of the AI SDK's `jsonSchema`, `zodSchema` or `lazySchema`, and keeps its `validate`. */
async function unwrapSdkSchema(schema: unknown): Promise<unknown> {
  if (getStandardProps(schema)) return schema;
  if (typeof schema === "function") return unwrapSdkSchema(schema());
  if (!isJsonObject(schema) || !("jsonSchema" in schema)) return schema;
  const jsonSchema = await schema.jsonSchema;
  const { validate: validateWithSdk } = schema;
  if (typeof validateWithSdk !== "function") return jsonSchema;
  const validate = async (input: unknown) => {
    const { success, value, error } = await validateWithSdk(input);
    return success ? { value } : { issues: error?.issues ?? [{ message: getErrorMessage(error) }] };
  };
  return { "~standard": { version: 1, vendor: "ai", validate, jsonSchema: { input: () => jsonSchema } } };
}

/** Returns a tool from `defineTool` unchanged, and any other as the JSON that would be sent. */
function toDefinition(tool: unknown): unknown {
  if (!isJsonObject(tool) || "~parser" in tool) return tool;
  return JSON.parse(JSON.stringify(tool, replaceLibrarySchema));
}

function replaceLibrarySchema(this: JsonObject, key: string, value: unknown): unknown {
  // `value` is the result of `toJSON`, if the schema has that method.
  return getStandardProps(this[key]) ? JSON.parse(serializeSchema(this[key])) : value;
}
