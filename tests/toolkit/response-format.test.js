import assert from "node:assert/strict";
import { test } from "node:test";
import { lint, providers, responseFormat } from "toolgate";
import { createProperties, requiredObject, wrapDefinition } from "../support/targets.js";

const string = { type: "string", description: "Words." };

test("responseFormat returns each provider's request format", () => {
  const createNamedSchema = (schema, strict) => ({
    name: "invoice",
    description: "One invoice.",
    schema,
    strict,
  });
  const createChatFormat = (strict) => (schema) => ({
    type: "json_schema",
    json_schema: createNamedSchema(schema, strict),
  });
  const expectedFormats = {
    openai: createChatFormat(true),
    "openai-responses": (schema) => ({ type: "json_schema", ...createNamedSchema(schema, true) }),
    "openai-compatible": createChatFormat(false),
    anthropic: (schema) => ({ type: "json_schema", schema }),
    gemini: (schema) => ({ responseMimeType: "application/json", responseJsonSchema: schema }),
    mistral: createChatFormat(false),
    generic: createChatFormat(false),
    "llama-cpp": createChatFormat(false),
    vllm: createChatFormat(false),
    ollama: createChatFormat(false),
    deepseek: () => ({ type: "json_object" }),
    bedrock: (schema) => ({
      type: "json_schema",
      structure: {
        jsonSchema: { name: "invoice", description: "One invoice.", schema: JSON.stringify(schema) },
      },
    }),
    "workers-ai": (schema) => ({ type: "json_schema", json_schema: schema }),
    mcp: (schema) => schema,
  };
  for (const provider of providers) {
    const output = responseFormat(requiredObject({ a: string }), {
      provider,
      name: "invoice",
      description: "One invoice.",
    });
    assert.deepEqual(output.schema.properties, { a: string });
    assert.deepEqual(output.format, expectedFormats[provider](output.schema), provider);
  }
});

test("responseFormat converts the schema and decodes the output like tool arguments", () => {
  const rowsSchema = { type: "array", items: requiredObject({ a: string, b: string }, { required: ["a"] }) };
  const output = responseFormat(rowsSchema, { provider: "openai", name: "my rows" });
  assert.equal(output.format.json_schema.name, "my_rows");
  assert.ok(output.changes.some((change) => change.code === "root-wrapped"));
  assert.deepEqual(output.parse('{"value":[{"a":"x","b":null}]}').value, [{ a: "x" }]);
  assert.equal(
    output.parse('{"value":[{"b":null}]}').feedback,
    "The answer has 1 problem. Fix it and answer again.\n- value[0].a: missing; expected a string",
  );
});

test("for Anthropic, which is always strict, an over-budget subschema is encoded as JSON text", () => {
  const schema = requiredObject({
    id: string,
    details: requiredObject(createProperties(25, string), { required: [] }),
  });
  const output = responseFormat(schema, { provider: "anthropic" });
  assert.deepEqual(
    lint([wrapDefinition("anthropic", output.schema)], { provider: "anthropic", strict: true }),
    [],
  );
  assert.deepEqual(output.changes.find((change) => change.code === "json-text").path, [
    "properties",
    "details",
  ]);
  assert.deepEqual(output.parse({ id: "x", details: '{"p24":"y"}' }).value, {
    id: "x",
    details: { p24: "y" },
  });
});
