// Gemini's server reads protobuf JSON: a field may be in snake case, and a list of one may be that element alone.

import { isJsonObject, type JsonObject } from "../../util/json-object.ts";

/** The messages that the adapter reads. Anything else, schemas and arguments included, is left unchanged. */
const MESSAGE_FIELDS = new Set([
  "systemInstruction",
  "toolConfig",
  "functionCallingConfig",
  "generationConfig",
  "functionCall",
  "functionResponse",
  "text",
]);
const LIST_FIELDS = new Set([
  "contents",
  "parts",
  "tools",
  "functionDeclarations",
  "responseFormat",
  "allowedFunctionNames",
]);

export function normalizeRequest(message: JsonObject): JsonObject {
  const entries = Object.entries(message).map(([key, value]) => {
    const name = toCamelCase(key);
    const normalizeItem = (item: unknown) => (isJsonObject(item) ? normalizeRequest(item) : item);
    if (MESSAGE_FIELDS.has(name)) return [name, normalizeItem(value)];
    if (!LIST_FIELDS.has(name) || value === null) return [name, value];
    // `responseFormat` is a list on Vertex and an object on the Gemini API.
    if (name === "responseFormat" && !Array.isArray(value)) return [name, normalizeItem(value)];
    return [name, [value].flat().map(normalizeItem)];
  });
  return Object.fromEntries(entries);
}

export function toCamelCase(key: string): string {
  return key.includes("_")
    ? key.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase())
    : key;
}
