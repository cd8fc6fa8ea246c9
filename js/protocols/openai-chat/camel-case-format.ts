import { asJsonObject } from "../../util/json-object.ts";

/**
 * Adds the spelling of `response_format` that Mistral's client reads; it drops `json_schema`. The property is
 * not enumerable, because the server rejects it in a request that is serialized directly.
 */
export function addCamelCaseFormat<Format>(format: Format): Format {
  const { schema, ...fields } = asJsonObject(asJsonObject(format).json_schema);
  return Object.defineProperty(format, "jsonSchema", { value: { ...fields, schemaDefinition: schema } });
}
