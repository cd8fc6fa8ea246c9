// The options of defineTool, and the validate method.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  anyOf,
  array,
  boolean,
  createTool,
  integer,
  nullable,
  object,
  string,
  summarizeResult,
  testTable,
} from "../support/tables.js";

const UNKNOWN_KEY = "invalid/unknown-key";
const objectA = object({ a: integer });
const objectB = object({ b: integer });
const createRowParser =
  (options) =>
  ([schema, value]) =>
    createTool(schema, options).parse(value);
const createUnchangedRow = (schema, value) => [[schema, value], value];

const declaredKeyRows = [
  createUnchangedRow({ allOf: [objectA, { $ref: "#/$defs/b" }], $defs: { b: objectB } }, { a: 1, b: 1 }),
  createUnchangedRow({ ...objectA, anyOf: [objectB, object({ c: string })] }, { a: 1, b: 1, c: "" }),
  createUnchangedRow({ ...objectA, required: ["z"] }, { z: 1 }),
  createUnchangedRow({ ...objectA, patternProperties: { "^x-": true } }, { "x-y": 1 }),
  createUnchangedRow({ ...objectA, dependentSchemas: { a: objectB } }, { a: 1, b: 1 }),
  createUnchangedRow({ ...objectA, additionalProperties: true }, { z: 1 }),
  createUnchangedRow({ ...objectA, additionalProperties: {} }, { z: 1 }),
  createUnchangedRow(object({ m: { type: "object" }, n: object({}), o: {} }), {
    m: { z: 1 },
    n: { z: 1 },
    o: { z: 1 },
  }),
  createUnchangedRow(anyOf(objectA, { type: "object" }), { a: 1, z: 1 }),
];
const forbiddenKeyRow = [
  [
    { ...objectA, additionalProperties: false },
    { a: 1, z: 1 },
  ],
  UNKNOWN_KEY,
];
const card = object({ kind: { const: "card" }, cvc: string });
const bank = object({ kind: { const: "bank" }, iban: string, instant: { ...boolean, default: false } });

testTable('`unknownKeys: "reject"` rejects undeclared keys, and is the default', createRowParser(), [
  ...declaredKeyRows,
  forbiddenKeyRow,
  [[objectA, { a: 1, z: 1 }], UNKNOWN_KEY],
  [[objectA, '{"__proto__": 1}'], UNKNOWN_KEY],
  [[array(nullable(objectA)), [{ z: 1 }]], UNKNOWN_KEY],
  [[{ additionalProperties: objectA }, { m: { z: 1 } }], UNKNOWN_KEY],
  [[{ unevaluatedProperties: objectA }, { m: { z: 1 } }], UNKNOWN_KEY],
  [[{ oneOf: [card, bank] }, { kind: "card", iban: "" }], UNKNOWN_KEY],
  [
    [
      { ...objectA, if: { required: ["a"] }, else: objectB },
      { a: 1, b: 1 },
    ],
    UNKNOWN_KEY,
  ],
  [[{ ...objectA, not: { ...object({ z: string }), required: ["z"] } }, { z: 1 }], UNKNOWN_KEY],
]);

testTable('`unknownKeys: "strip"` removes undeclared keys', createRowParser({ unknownKeys: "strip" }), [
  ...declaredKeyRows,
  forbiddenKeyRow,
  [[array(objectA), [{ a: "1", z: 1 }]], [{ a: 1 }], "string-to-number", "key-stripped"],
  [[{ oneOf: [card, bank] }, { kind: "card", iban: "" }], { kind: "card" }, "key-stripped"],
  [[anyOf(object({ a: { maximum: 5 } }), objectB), { a: 9 }], "invalid/anyOf"],
  [[objectA, { arguments: { a: 1 } }], { a: 1 }, "envelope"],
  [
    [
      { ...objectA, maxProperties: 1 },
      { a: 1, z: 1 },
    ],
    { a: 1 },
    "key-stripped",
  ],
  [[{ ...objectA, minProperties: 1 }, { z: 1 }], "invalid/minProperties"],
]);

testTable(
  '`unknownKeys: "allow"` keeps undeclared keys unless the schema forbids them',
  createRowParser({ unknownKeys: "allow" }),
  [...declaredKeyRows, forbiddenKeyRow, createUnchangedRow(objectA, { z: 1 })],
);

const defaultsToFive = { ...integer, default: 5 };

testTable("parse applies a default only if it is valid and unambiguous", createRowParser(), [
  [[object({ a: defaultsToFive, b: defaultsToFive }), { a: 0 }], { a: 0, b: 5 }],
  [[object({ a: defaultsToFive }), { a: null }], { a: 5 }, "null-dropped"],
  [[object({ a: { ...nullable(integer), default: 5 } }), { a: null }], { a: null }],
  [
    [array(object({ a: { $ref: "#/$defs/five" } }), { $defs: { five: defaultsToFive } }), [{}, {}]],
    [{ a: 5 }, { a: 5 }],
  ],
  [[object({ m: object({ a: defaultsToFive }) }), {}], {}],
  [
    [
      object({ a: { ...string, default: null }, b: { ...defaultsToFive, minimum: 6 }, c: defaultsToFive }),
      {},
    ],
    { c: 5 },
  ],
  [[object({ a: defaultsToFive }, { dependentRequired: { a: ["b"] } }), {}], {}],
  [[{ oneOf: [card, bank] }, { kind: "bank" }], { kind: "bank", instant: false }],
  [[{ oneOf: [card, bank] }, { kind: "card" }], { kind: "card" }],
  [[anyOf(object({ a: defaultsToFive }), object({ b: defaultsToFive })), {}], {}],
  [
    [{ if: object({ a: defaultsToFive }), not: { ...object({ b: defaultsToFive }), required: ["c"] } }, {}],
    {},
  ],
  [[JSON.parse('{"properties": {"__proto__": {"default": 1}}}'), {}], JSON.parse('{"__proto__": 1}')],
]);

testTable("`defaults: false` applies no defaults", createRowParser({ defaults: false }), [
  createUnchangedRow(object({ a: defaultsToFive }), {}),
]);

test("each parse result gets its own copy of a default", () => {
  const { parse } = createTool(object({ tags: { default: [] } }));
  parse("{}").value.tags.push("a");
  assert.deepEqual(parse("{}").value, { tags: [] });
});

testTable(
  "`repair: false` rejects input that needs a repair",
  createTool(object({ a: integer, b: defaultsToFive }), { repair: false }).parse,
  [
    [' {"a": 1}\n', { a: 1, b: 5 }],
    ['{"a": "1"}', "invalid/type"],
    ['{"a": null}', "invalid/type"],
    ['{"arguments": {"a": 1}}', UNKNOWN_KEY],
    ['"{}"', "invalid/type"],
    ['{"a": 1', "truncated/cut-off"],
    ...['{"a": 1,}', "```\n{}\n```", "\ufeff{}", '{"a": 1, "a": 1}'].map((text) => [text, "syntax/inexact"]),
  ],
);

testTable(
  "`formats: false` disables `format` validation",
  (formats) => createTool(object({ at: { format: "date" } }), { formats }).parse({ at: "soon" }),
  [
    [undefined, "invalid/format"],
    [false, { at: "soon" }],
  ],
);

testTable(
  "validate applies no repairs, defaults or unknown-key policy",
  createTool(object({ a: defaultsToFive })).validate,
  [
    [{ z: 1 }, { z: 1 }],
    [{ a: 2 ** 60 }, { a: 2 ** 60 }],
    [{ a: undefined }, { a: undefined }],
    [{ a: "1" }, "invalid/type"],
    [{ a: null }, "invalid/type"],
    ['{"a": 1}', "invalid/type"],
  ],
);

const cyclic = {};
cyclic.self = cyclic;

for (const method of ["parse", "validate"]) {
  testTable(`${method} rejects values that JSON.stringify would alter`, createTool({})[method], [
    ...[Number.NaN, 1 / 0, 1n, new Date(0), new Map(), () => {}, [undefined], { toJSON: () => 1 }].map(
      (nonJsonValue) => [{ z: nonJsonValue }, "invalid/not-json"],
    ),
    [cyclic, "limit/too-deep"],
    [{ z: "\ud800" }, "syntax/lone-surrogate"],
  ]);
}

test("validate rejects an object with a constrained property that JSON.stringify omits", () => {
  const { validate } = createTool(object({ amount: { type: "integer", maximum: 100 } }));
  class Payment {
    get amount() {
      return 9000;
    }
  }
  const nonEnumerable = Object.defineProperty({}, "amount", { value: 9000 });
  for (const value of [new Payment(), Object.create({ amount: 9000 }), nonEnumerable]) {
    assert.equal(summarizeResult(validate(value)), "invalid/not-json");
  }
  class Refund {
    amount = 5;
    get label() {
      return "refund";
    }
    type() {}
  }
  assert.equal(validate(new Refund()).ok, true);
});

test("parse does not mutate its input, and validate returns the same object", () => {
  const { parse, validate } = createTool(object({ a: integer, b: defaultsToFive }));
  assert.deepEqual(summarizeResult(parse(Object.freeze({ a: "1" }))), [{ a: 1, b: 5 }, "string-to-number"]);
  const value = { a: 1 };
  assert.equal(validate(value).value, value);
});
