// For a simple schema, the validator itself detects unknown keys. Any other schema takes a second pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRandom } from "../support/random.js";
import { anyOf, array, createTool, integer, nullable, object, string } from "../support/tables.js";

const KEYS = ["a", "b", "c"];
const random = createRandom(1);
const pickItem = (items) => items[random(items.length)];
const createMembers = (createMember) =>
  Object.fromEntries(KEYS.filter(() => random(5) < 3).map((key) => [key, createMember(key)]));

function createSchema(depth) {
  const createChild = () => createSchema(depth - 1);
  if (depth === 0) return pickItem([integer, { ...integer, default: 7 }, string, {}, { $ref: "#" }]);
  return pickItem([
    () => object(createMembers(createChild)),
    () => object(createMembers(createChild), { required: [pickItem(KEYS)] }),
    () =>
      object(createMembers(createChild), { additionalProperties: pickItem([false, true, createChild()]) }),
    () => array(createChild()),
    () => nullable(createChild()),
    () => anyOf(integer, createChild()),
  ])();
}

/** Returns a value that mostly follows `schema`. */
function createValue(schema = {}) {
  if (schema.anyOf) return createValue(pickItem(schema.anyOf));
  if (schema.items) return [createValue(schema.items)];
  if (schema.properties) return createMembers((key) => createValue(schema.properties[key]));
  return schema.type === "null" ? null : pickItem([1, 1, "1", {}, { a: 1 }]);
}

for (const unknownKeys of ["reject", "strip", "allow"]) {
  test(`with \`unknownKeys: "${unknownKeys}"\`, one pass and two passes give the same result`, () => {
    let acceptedCount = 0;
    for (let schemaIndex = 0; schemaIndex < 200; schemaIndex++) {
      const schema = object({ value: createSchema(1 + (schemaIndex % 3)), unused: {} });
      const complexSchema = object({ ...schema.properties, unused: { not: {} } });
      const tools = [schema, complexSchema].map((each) => createTool(each, { unknownKeys }));
      for (let valueIndex = 0; valueIndex < 20; valueIndex++) {
        const args = { value: createValue(schema.properties.value) };
        const [actual, expected] = tools.map((tool) => [tool.parse(args), tool.validate(args)]);
        assert.deepEqual(actual, expected, JSON.stringify({ schema, args }));
        if (actual[0].ok) acceptedCount++;
      }
    }
    assert.ok(acceptedCount > 500, `only ${acceptedCount} values were accepted`);
  });
}
