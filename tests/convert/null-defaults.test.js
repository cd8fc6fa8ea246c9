// Null and an omitted property stay distinct for Pydantic's `Optional[float] = None`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { convertSchema, formatTarget, requiredObject, targets } from "../support/targets.js";

const price = { anyOf: [{ type: "number" }, { type: "null" }], default: null };
const schema = requiredObject({ id: { type: "string" }, price, "unit price": price }, { required: ["id"] });
const OPENAI_STRICT = { provider: "openai" };

for (const target of targets) {
  test(`${formatTarget(target)}: null, a value and omission each round-trip, also in a stream`, () => {
    const { kit } = convertSchema(schema, target);
    for (const value of [{ id: "a" }, { id: "a", price: null }, { id: "a", price: 2, "unit price": null }]) {
      const text = JSON.stringify(kit.encode("t", value));
      const stream = kit.stream("t");
      for (const character of text) stream.push(character);
      assert.deepEqual(stream.partial, value, text);
      assert.deepEqual(kit.parse("t", text), { ok: true, value, repairs: [] }, text);
    }
  });
}

test("one list names the properties that are null", () => {
  const { kit, wireSchema } = convertSchema(schema, OPENAI_STRICT);
  assert.deepEqual(wireSchema.properties.price, { type: ["number", "null"] });
  assert.deepEqual(wireSchema.properties.properties_to_clear.items.enum, ["price", "unit price"]);
  assert.deepEqual(kit.encode("t", { id: "a", price: null }), {
    id: "a",
    price: null,
    "unit price": null,
    properties_to_clear: ["price"],
  });
});

test("arguments without the list, as in a stored transcript, clear nothing", () => {
  const { kit } = convertSchema(schema, OPENAI_STRICT);
  assert.deepEqual(kit.parse("t", '{"id": "a", "price": null, "unit price": 2}').value, {
    id: "a",
    "unit price": 2,
  });
});

test("the list is rejected if it is malformed, or names a property that is required, unknown or has a value", () => {
  const { kit } = convertSchema(schema, OPENAI_STRICT);
  for (const names of [["price"], ["id"], ["cost"], [1], "unit price"]) {
    const result = kit.parse("t", JSON.stringify({ id: "a", price: 2, properties_to_clear: names }));
    assert.match(result.feedback, /properties_to_clear: list only optional properties/);
  }
});

test("there is no list if defaults are filled in", () => {
  const { kit, wireSchema } = convertSchema(schema, { ...OPENAI_STRICT, defaults: true });
  assert.deepEqual(Object.keys(wireSchema.properties), ["id", "price", "unit price"]);
  assert.deepEqual(kit.parse("t", '{"id": "a", "price": null}').value, {
    id: "a",
    price: null,
    "unit price": null,
  });
});
