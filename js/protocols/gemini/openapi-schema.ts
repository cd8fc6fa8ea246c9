// `parameters` and `responseSchema` are protobuf messages, whose JSON differs from that of an OpenAPI schema.

import { isJsonObject, type JsonObject, mapObjects } from "../../util/json-object.ts";
import { toCamelCase } from "./normalize-request.ts";

/** Protobuf JSON writes a 64-bit integer as a string. */
const COUNT_FIELD = /^(min|max)(Items|Length|Properties)$/;
const NUMBER_TEXT = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/** Returns `message` with camel-case keywords, and with its counts and numeric enum members as numbers. */
export function decodeSchemaMessage(message: unknown): unknown {
  if (!isJsonObject(message)) return message;
  const isNumeric = /^(integer|number)$/i.test(String(message.type));
  const decodeField = (key: string, value: unknown): unknown => {
    if (COUNT_FIELD.test(key)) return decodeNumber(value);
    if (key === "enum" && isNumeric && Array.isArray(value)) return value.map(decodeNumber);
    if (key === "items" || key === "additionalProperties") return decodeSchemaMessage(value);
    if (key === "anyOf") return mapObjects(value, (branch) => decodeSchemaMessage(branch) as JsonObject);
    if (key !== "properties" || !isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, schema]) => [name, decodeSchemaMessage(schema)]),
    );
  };
  return Object.fromEntries(
    Object.entries(message).map(([key, value]) => [toCamelCase(key), decodeField(toCamelCase(key), value)]),
  );
}

function decodeNumber(value: unknown): unknown {
  return typeof value === "string" && NUMBER_TEXT.test(value) ? Number(value) : value;
}
