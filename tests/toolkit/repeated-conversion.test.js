import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "toolgate";

const createTool = () => ({
  name: "pay",
  description: "Pays.",
  inputSchema: { type: "object", properties: { cents: { type: "integer", maximum: 100 } } },
});
const convertTool = (tool, options) => toolkit([tool], { provider: "openai", ...options }).definitions;

test("mutating one toolkit's definitions does not affect the next toolkit", () => {
  const definitions = convertTool(createTool());
  const expected = structuredClone(definitions);
  definitions[0].function.parameters.properties.cents.type = "string";
  definitions.push({});
  assert.deepEqual(convertTool(createTool()), expected);
});

test("a schema that was mutated since its last conversion is converted and validated as it is now", () => {
  const tool = createTool();
  assert.equal(toolkit([tool], { provider: "openai" }).parse("pay", { cents: 50 }).ok, true);
  tool.inputSchema.properties.cents.maximum = 10;
  const kit = toolkit([tool], { provider: "openai" });
  assert.equal(kit.definitions[0].function.parameters.properties.cents.maximum, 10);
  assert.equal(kit.parse("pay", { cents: 50 }).ok, false);
});

test("the same schema with another name, description or target gets its own definition", () => {
  const definitions = [
    convertTool(createTool()),
    convertTool({ ...createTool(), name: "refund" }),
    convertTool({ ...createTool(), description: "Refunds." }),
    convertTool(createTool(), { strict: false }),
    convertTool(createTool(), { provider: "anthropic" }),
  ];
  assert.equal(new Set(definitions.map((definition) => JSON.stringify(definition))).size, definitions.length);
});

test("a property named __proto__ stays an own property of each copy", () => {
  const inputSchema = JSON.parse('{"type":"object","properties":{"__proto__":{"type":"string"}}}');
  const getProperties = () =>
    convertTool({ name: "pay", inputSchema }, { strict: false })[0].function.parameters.properties;
  Object.values(getProperties())[0].type = "number";
  assert.deepEqual(Object.entries(getProperties()), [["__proto__", { type: "string" }]]);
});
