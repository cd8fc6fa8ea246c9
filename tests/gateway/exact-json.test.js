import assert from "node:assert/strict";
import { test } from "node:test";
import { parseExactJson } from "../../js/util/exact-json.ts";

const KEYS = ['"a"', '"a"', '"b"', '"1"', '"0"', '""', '"\\u0061"', '"__proto__"', '"a\\"b"'];
const SCALARS = [
  ...["1", "1.0", "-0", "2.50", "1e400", "1E-7", "12345678901234567891", "true", "null"],
  ...['""', '"1.0"', '"\\\\"', '"\\" 3.0, \\"a\\": 1.0"', '"\\ud83d\\ude00é"', '"]}"'],
];

test("seeded random JSON is serialized with the same number literals as by a reviver", () => {
  let state = 1;
  const pickItem = (items) => {
    state = (state * 48_271) % 2_147_483_647;
    return items[state % items.length];
  };
  const createList = (createItem) =>
    Array.from({ length: pickItem([0, 1, 2, 3]) }, createItem).join(pickItem([",", " ,\n"]));
  const createText = (depth) =>
    pickItem([
      () => pickItem(SCALARS),
      ...(depth === 0
        ? []
        : [
            () => `[${createList(() => createText(depth - 1))}]`,
            () => `{ ${createList(() => `${pickItem(KEYS)}: ${createText(depth - 1)}`)}}`,
          ]),
    ])();
  const keepLiteral = (_key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);

  for (let count = 0; count < 20_000; count++) {
    const text = createText(4);
    assert.equal(JSON.stringify(parseExactJson(text)), JSON.stringify(JSON.parse(text, keepLiteral)), text);
  }
});

test("text that is not JSON, or is more than 256 levels deep, has no value", () => {
  const createNestedText = (depth) => "[".repeat(depth) + "]".repeat(depth);
  assert.ok(parseExactJson(createNestedText(256)));
  for (const text of ["", "{a:1}", createNestedText(257), `{"1":0,"0":${createNestedText(100_000)}}`]) {
    assert.equal(parseExactJson(text), undefined);
  }
});
