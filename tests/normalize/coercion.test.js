// Coercion of values to the type that the schema requires.

import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "toolgate";
import {
  anyOf,
  array,
  boolean,
  createFieldParser,
  createTool,
  integer,
  nullable,
  number,
  object,
  string,
  testTable,
} from "../support/tables.js";

const TYPE_ERROR = "invalid/type";
const createStringRows = (outcome, ...texts) => texts.map((text) => [JSON.stringify(text), outcome]);

testTable(
  "a string is coerced to an integer only if it is unambiguous and exact",
  createFieldParser(integer),
  [
    ['"-3"', -3, "string-to-number"],
    ['" 42 "', 42, "string-to-number"],
    ['"3.0"', 3, "string-to-number"],
    ["1e3", 1000],
    ...createStringRows(
      TYPE_ERROR,
      "1,5",
      "10,000",
      "1 000",
      "1'000",
      "1_000",
      "1.000",
      "007",
      "2.5",
      "0x10",
      "",
      "5 kg",
      "٣",
    ),
    ...createStringRows(
      TYPE_ERROR,
      "9007199254740993",
      "true",
      "null",
      "1-5",
      "5k",
      "[5]",
      "3.0000000000000000001",
    ),
    ...["2.5", "true", "null", "[5]", '{"value": 5}'].map((text) => [text, TYPE_ERROR]),
  ],
);

testTable("a string is coerced to a number only if it is unambiguous and exact", createFieldParser(number), [
  ['"19.90"', 19.9, "string-to-number"],
  ['"0.500"', 0.5, "string-to-number"],
  ['"1234.567"', 1234.567, "string-to-number"],
  ['"1e-3"', 0.001, "string-to-number"],
  ...createStringRows(
    TYPE_ERROR,
    "1.500",
    "1.999",
    "-12.345",
    "$5",
    "5%",
    "(5)",
    "1/2",
    "NaN",
    "Infinity",
    "1e400",
    "0.12345678901234567890123",
  ),
]);

testTable(
  'only the strings "true" and "false", in any case, are coerced to a boolean',
  createFieldParser(boolean),
  [
    ['"false"', false, "string-to-boolean"],
    ['"True"', true, "string-to-boolean"],
    ...createStringRows(TYPE_ERROR, "yes", "no", "0", "", "null"),
    ...["0", "1", "null"].map((text) => [text, TYPE_ERROR]),
  ],
);

testTable("a number is coerced to a string with its original digits", createFieldParser(string), [
  ["1.10", "1.10", "to-string"],
  ["1187340092718456833", "1187340092718456833", "to-string"],
  ...["true", "null", '["a"]', '{"a": 1}'].map((text) => [text, TYPE_ERROR]),
  ["+49151", TYPE_ERROR],
  [".50", TYPE_ERROR],
  ["250_000", TYPE_ERROR],
]);

testTable(
  '"None" is coerced to null, but an empty or placeholder string is not',
  createFieldParser(nullable(integer)),
  [['"None"', null, "string-to-null"], ...createStringRows(TYPE_ERROR, "", "n/a", "undefined")],
);

testTable(
  "a value is coerced to an enum member only if exactly one matches",
  createFieldParser({ enum: ["high", "Étoile", "mW", "MW", "true", "2", 3] }),
  [
    ['"HIGH"', "high", "enum-case"],
    ['"éTOILE"', "Étoile", "enum-case"],
    ['"MW"', "MW"],
    ["true", "true", "to-string"],
    ["2", "2", "to-string"],
    ['"3"', 3, "string-to-number"],
    ...createStringRows("invalid/enum", "mw", "hig", "highest", "Etoile"),
  ],
);

testTable(
  "a single item or JSON text is coerced to an array, but a delimited string is not",
  createFieldParser(array(string)),
  [
    ['"New York"', ["New York"], "to-array"],
    ["7", ["7"], "to-array", "to-string"],
    ['"[]"', [], "string-to-json"],
    [`"['a', 'b',]"`, ["a", "b"], "trailing-comma", "quotes", "string-to-json"],
    ['["[\\"a\\"]"]', ['["a"]']],
    ...createStringRows(
      TYPE_ERROR,
      "a, b",
      "a\nb",
      "a|b",
      "",
      "null",
      '["a", "b',
      '["a"] ["b"]',
      '["a"] and b',
      "[urgent] fix",
      "<item>a</item><item>b</item>",
      "a@example.org b@example.org",
      "'a' 'b'",
    ),
    ...["null", "{}", "false", '["a", null]'].map((text) => [text, TYPE_ERROR]),
  ],
);

testTable(
  "inner arrays are parsed from JSON text, but scalars are not wrapped in them",
  createFieldParser(array(array(integer))),
  [
    ['["[1]", [2]]', [[1], [2]], "string-to-json"],
    ["[1, 2]", TYPE_ERROR],
    ["1", TYPE_ERROR],
  ],
);

testTable(
  "a single object is wrapped in an array, unless it already wraps an array",
  createFieldParser(array({ type: "object" })),
  [
    ['{"a": 1}', [{ a: 1 }], "to-array"],
    ['{"rows": [{"a": 1}, {"a": 2}]}', TYPE_ERROR],
  ],
);

testTable(
  "complete, unambiguous JSON text is coerced to an object",
  createFieldParser(object({ a: integer, b: string })),
  [
    [JSON.stringify('{"a": "1", "b": "[2]"}'), { a: 1, b: "[2]" }, "string-to-json", "string-to-number"],
    ...createStringRows(TYPE_ERROR, '{"a": 12', '{"a": 1, "a": 2}', '{"a": 1}{"a": 2}', "", "a=1"),
    [JSON.stringify('{"c": 1}'), "invalid/unknown-key"],
    [JSON.stringify('{"a": 9007199254740993}'), "invalid/unsafe-number"],
    ['[{"a": 1}]', TYPE_ERROR],
  ],
);

testTable(
  "a value that is valid for a union branch is not coerced",
  createFieldParser(anyOf(integer, boolean, array(integer), string)),
  [
    ['"5"', "5"],
    ['"true"', "true"],
    ['"[1]"', "[1]"],
    ['["1"]', [1], "string-to-number"],
    ["9007199254740993", "invalid/unsafe-number"],
  ],
);

testTable(
  "a value with two possible coercions in a union is rejected",
  createFieldParser(anyOf(integer, array(string))),
  [['"5"', TYPE_ERROR]],
);
testTable(
  "a union of a constant and an integer coerces to the branch that matches",
  createFieldParser(anyOf({ const: "auto" }, integer)),
  [
    ['"5"', 5, "string-to-number"],
    ['"Auto"', "auto", "enum-case"],
  ],
);

const boundedNumber = { type: "number", maximum: 1000 };
const parseWithSchema = ([schema, text]) => createFieldParser(schema)(text);

testTable(
  "a value that violates a constraint is not coerced to another type to satisfy the schema",
  parseWithSchema,
  [
    [[anyOf(boundedNumber, string), "5000"], "invalid/maximum"],
    [[{ type: ["integer", "string"], minimum: 1 }, "-5"], "invalid/minimum"],
    [[{ type: ["integer", "string"] }, "2.5"], TYPE_ERROR],
    [[{ not: { const: 0 } }, "0"], "invalid/not"],
    [[{ pattern: "^[A-Z]+$" }, '"abc"'], "invalid/pattern"],
    [[{ maxLength: 3 }, '"12345"'], "invalid/maxLength"],
    [[{ maxLength: 3 }, '"[1, 2]"'], "invalid/maxLength"],
    [[anyOf(boundedNumber, array(number)), "5000"], "invalid/maximum"],
    [[anyOf({ type: "string", format: "email" }, array(string)), '"nobody"'], "invalid/format"],
    [[anyOf(object({ a: boundedNumber }), object({ a: string })), '{"a": 5000}'], "invalid/maximum"],
  ],
);

const applicatorSchema = {
  $defs: { count: { type: "integer", minimum: 1 } },
  ...object({
    ref: { $ref: "#/$defs/count" },
    both: { allOf: [object({ a: integer }), object({ b: boolean })] },
    pair: { type: "array", prefixItems: [integer, string] },
    map: { type: "object", patternProperties: { "^n": number }, additionalProperties: boolean },
    rest: { type: "object", unevaluatedProperties: integer },
    tagged: {
      oneOf: [
        object({ kind: { const: "card" }, id: integer }),
        object({ kind: { const: "bank" }, id: string }),
      ],
    },
    guarded: object({ a: integer }, { if: object({ a: { minimum: 10 } }), else: object({ b: boolean }) }),
    next: { $ref: "#" },
  }),
};
const TO_NUMBER = "string-to-number";
const TO_BOOLEAN = "string-to-boolean";

testTable("coercion applies through every applicator keyword", createTool(applicatorSchema).parse, [
  [{ next: { next: { ref: "2" } } }, { next: { next: { ref: 2 } } }, TO_NUMBER],
  [{ both: { a: "1", b: "true" } }, { both: { a: 1, b: true } }, TO_NUMBER, TO_BOOLEAN],
  [{ pair: ["1", 2] }, { pair: [1, "2"] }, TO_NUMBER, "to-string"],
  [{ map: { n1: "1", z: "true" } }, { map: { n1: 1, z: true } }, TO_NUMBER, TO_BOOLEAN],
  [{ rest: { a: "1" } }, { rest: { a: 1 } }, TO_NUMBER],
  [{ tagged: { kind: "card", id: "7" } }, { tagged: { kind: "card", id: 7 } }, TO_NUMBER],
  [{ tagged: { kind: "BANK", id: 7 } }, { tagged: { kind: "bank", id: "7" } }, "enum-case", "to-string"],
  [{ guarded: { a: "1", b: "true" } }, { guarded: { a: 1, b: true } }, TO_NUMBER, TO_BOOLEAN],
  [{ ref: "0" }, TYPE_ERROR],
]);

testTable(
  "null is dropped only from an optional, non-nullable property",
  createTool(
    object({ a: integer, b: nullable(string), c: {}, d: array(object({ e: string })) }, { required: ["a"] }),
  ).parse,
  [
    [{ a: 1, b: null, c: null, d: null }, { a: 1, b: null, c: null }, "null-dropped"],
    [{ a: 1, d: [{ e: null }] }, { a: 1, d: [{}] }, "null-dropped"],
    [{ a: null }, TYPE_ERROR],
    [{ a: 1, d: [null] }, TYPE_ERROR],
    [{ a: 1, z: null }, "invalid/unknown-key"],
  ],
);

testTable(
  "a number in object input is not coerced to a string if it may have lost digits",
  createTool(object({ id: string })).parse,
  [
    [{ id: 42 }, { id: "42" }, "to-string"],
    [{ id: 1.1 }, TYPE_ERROR],
    [{ id: 2 ** 60 }, TYPE_ERROR],
  ],
);

test("each repair has the `path` of the repaired value", () => {
  const { parse } = createTool(object({ items: array(object({ count: integer })) }));
  assert.deepEqual(parse('{items: [{"count": 1}, {"count": "2"}]}').repairs, [
    { path: [], code: "unquoted-key" },
    { path: ["items", 1, "count"], code: "string-to-number" },
  ]);
});

const parseEnumMember = ([member, written]) => createFieldParser({ enum: [member] })(JSON.stringify(written));

testTable("letter case is not corrected in a symbol, where it may be significant", parseEnumMember, [
  ...[
    ["1m", "1M"],
    ["m", "M"],
    ["GBP", "GBp"],
    ["GBp", "GBP"],
    ["MB", "Mb"],
    ["mW", "MW"],
    ["mg", "Mg"],
    ["MBps", "Mbps"],
  ].map((pair) => [pair, "invalid/enum"]),
  ...[
    ["EUR", "eur"],
    ["US", "us"],
    ["on", "On"],
    ["iOS", "ios"],
    ["GitHub", "GITHUB"],
    ["Plan A", "plan a"],
    ["en-US", "en-us"],
  ].map((pair) => [pair, pair[0], "enum-case"]),
]);

testTable(
  "an unquoted word is rejected if the schema gives it another meaning",
  createTool(object({ refund: { enum: ["None", "in_progress"] }, memo: string, account: string })).parse,
  [
    ['{"refund": None}', "ambiguous/ambiguous-null"],
    [JSON.stringify('{"refund": None}'), "ambiguous/ambiguous-null"],
    ['{"memo": None}', {}, "literal", "null-dropped"],
    ['{"refund": null}', {}, "null-dropped"],
    ['{"refund": in_progress}', { refund: "in_progress" }, "unquoted-value"],
    ['{"memo": account}', "syntax/placeholder"],
  ],
);

testTable("an `item` wrapper is removed unless it may be an item", parseWithSchema, [
  [[array(string), '{"item": ["a", "b"]}'], ["a", "b"], "item-wrapper"],
  [[array(integer), '{"item": "1"}'], [1], "item-wrapper", TO_NUMBER],
  [[array(object({ a: integer })), '{"item": {"a": 1}}'], [{ a: 1 }], "item-wrapper"],
  [[array({ type: "object" }), '{"item": [{"a": 1}]}'], [{ a: 1 }], "item-wrapper"],
  [
    [array(array(integer)), '{"item": [{"item": [1]}, {"item": 2}]}'],
    [[1], [2]],
    ...Array(3).fill("item-wrapper"),
  ],
  [[array(object({ item: string })), '{"item": "a"}'], [{ item: "a" }], "to-array"],
  [[array({ type: "object" }), '{"item": {"a": 1}}'], TYPE_ERROR],
  [[array(string), '{"item": "a, b"}'], TYPE_ERROR],
  [[array(string), '{"item": ["a"], "count": 1}'], TYPE_ERROR],
]);

const fileSchema = object({
  filePath: string,
  dryRun: boolean,
  edits: array(object({ old_text: string, count: integer })),
});
const parseWithOptions = ([schema, value, options]) => createTool(schema, options).parse(value);

testTable("a key in another naming convention is renamed only if one property matches", parseWithOptions, [
  [
    [fileSchema, { file_path: "a", "Dry-Run": "true" }],
    { filePath: "a", dryRun: true },
    "key-case",
    "key-case",
    TO_BOOLEAN,
  ],
  [
    [fileSchema, { Edits: '[{"oldText": "a"}]' }],
    { edits: [{ old_text: "a" }] },
    "key-case",
    "string-to-json",
    "key-case",
  ],
  [
    [fileSchema, { dry_run: true, z: 1 }, { unknownKeys: "strip" }],
    { dryRun: true },
    "key-case",
    "key-stripped",
  ],
  [[{ ...fileSchema, additionalProperties: false }, { dry_run: true }], { dryRun: true }, "key-case"],
  [[object({ dryRun: { default: false } }), { dry_run: true }], { dryRun: true }, "key-case"],
  [[fileSchema, { dry_run: true }, { unknownKeys: "allow" }], { dry_run: true }],
  [
    [{ ...fileSchema, required: ["dryRun"] }, { dry_run: true }, { unknownKeys: "allow" }],
    { dryRun: true },
    "key-case",
  ],
  [[fileSchema, { dry_run: true }, { repair: false }], "invalid/unknown-key"],
  [[fileSchema, { file_path: "a", filePath: "b" }], "invalid/unknown-key"],
  [[fileSchema, { file_path: "a", FilePath: "b" }], "invalid/unknown-key"],
  [[object({ userId: string, userID: string }), { user_id: "a" }], "invalid/unknown-key"],
]);

const encodedKit = toolkit([createTool(object({ anyValue: {}, anyValues: array({}), userId: string }))], {
  provider: "openai",
});

testTable(
  "a repaired key or wrapper never leaves a value undecoded",
  (input) => encodedKit.parse("pay", input),
  [
    [{ any_value: '{"a": 1}' }, "invalid/shape"],
    [{ anyValues: { item: ['{"a": 1}'] } }, "invalid/shape"],
    [{ user_id: "a" }, { userId: "a" }, "key-case"],
  ],
);
