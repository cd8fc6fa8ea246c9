// Loading of schemas from other drafts, languages and libraries.

import assert from "node:assert/strict";
import { test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { Type } from "typebox";
import * as v from "valibot";
import { z } from "zod";
import {
  assertRows,
  createTool,
  integer,
  object,
  string,
  summarizeResult,
  testTable,
} from "../support/tables.js";

/** Defines one test. Each row is `[schema, validValues, invalidValues]`. */
function testValidation(title, rows) {
  const partitionByValidity = ([schema, ...values]) => {
    const { validate } = createTool(schema);
    return [true, false].map((isValid) => values.flat().filter((value) => validate(value).ok === isValid));
  };
  test(title, () => assertRows(rows, partitionByValidity, (row) => row.slice(1)));
}

testValidation("`type` accepts type names from other languages", [
  [{ type: "dict" }, [{}], [[]]],
  [{ type: "HashMap" }, [{}], ["a"]],
  [{ type: "float" }, [1.5, 1], ["1"]],
  [{ type: "long" }, [1], [1.5]],
  [{ type: "String" }, ["a"], [1]],
  [{ type: "OBJECT", properties: { a: { type: "BOOLEAN" } } }, [{ a: true }], [{ a: 1 }]],
  [{ type: "tuple" }, [[]], [{}]],
  [{ type: "any" }, [1, null, {}], []],
  [{ type: ["str", null] }, ["a", null], [1]],
]);

testValidation("OpenAPI and older-draft keywords are supported", [
  [{ type: "string", nullable: true }, ["a", null], [1]],
  [{ type: "string", nullable: false }, ["a"], [null]],
  [{ enum: ["a"], nullable: true }, ["a", null], ["b"]],
  [{ allOf: [{ $ref: "#/definitions/a" }], nullable: true, definitions: { a: string } }, ["a", null], [1]],
  [{ $ref: "#/components/schemas/A", components: { schemas: { A: integer } } }, [1], ["1"]],
  [{ minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false }, [0.1, 5], [0, 6]],
  [object({ a: { ...string, required: true }, b: { required: false } }), [{ a: "" }], [{}, { b: 1 }]],
  [{ items: [integer, string], additionalItems: false }, [[1, "a"]], [["a"], [1, "a", 2]]],
  [{ dependencies: { a: ["b"], c: { required: ["d"] } } }, [{ a: 1, b: 1 }], [{ a: 1 }, { c: 1 }]],
  [{ $schema: "http://json-schema.org/draft-04/schema#", const: 1 }, [1], [2]],
  [{ $schema: "https://example.org/ours", id: "Order", $id: "An order", ...integer }, [1], ["1"]],
  [{ type: "object", properties: [], required: null, description: 7 }, [{}], [1]],
  [object({ type: string, required: string, $ref: string, nullable: string }), [{ $ref: "" }], [{ type: 1 }]],
]);

const createPatternRow = (pattern, valid, invalid) => [{ pattern }, valid, invalid];

testValidation("`pattern` accepts JavaScript and Python regular expression syntax", [
  createPatternRow("^[\\w-.]+$", ["a-b.c"], ["a,b", "é"]),
  createPatternRow("^[a-z\\d-_]+$", ["a-1_"], ["A"]),
  createPatternRow("^{.*}$", ["{a}"], ["a"]),
  createPatternRow("^\\101$", ["A"], ["101"]),
  createPatternRow("\\Aa\\Z", ["a"], ["a\n", "ba"]),
  createPatternRow("^(?P<n>a|b)(?P=n)$", ["aa"], ["ab"]),
  createPatternRow("^a{,3}$", ["", "aaa"], ["aaaa"]),
  createPatternRow("^a(?#note)b$", ["ab"], ["a"]),
  createPatternRow("^\\<a\\>\\_\\@\\ \\-$", ["<a>_@ -"], ["a"]),
  createPatternRow("(?i)^ab$", ["AB"], ["AC"]),
  createPatternRow("^[^]$", ["\n"], [""]),
  createPatternRow("^[]a]$", ["]", "a"], ["b"]),
  createPatternRow("^[[a&&~~]+$", ["[a&~"], ["b"]),
  createPatternRow("^[+--]$", [",", "-"], ["."]),
  createPatternRow("^\\d+$", ["12"], ["١٢", "12\n"]),
  createPatternRow("^.$", ["🎉"], ["\n", "\r"]),
  createPatternRow("^\\ud83c\\udf89\\u{1F389}\\x41$", ["🎉🎉A"], ["A"]),
  createPatternRow("^[\\u0000-\\uFFFF]$", ["é"], [""]),
  createPatternRow("^[^\\uD800-\\uDFFF]+$", ["é"], [""]),
  createPatternRow("^\\U0001F389$", ["🎉"], ["U0001F389"]),
  createPatternRow("^(?=.*\\d)(?!.*x).{4,}$", ["abc1"], ["abcd", "abx1"]),
  createPatternRow("\\bcat\\b", ["a cat"], ["cats"]),
  createPatternRow("^\\p{Lu}\\p{Script=Greek}$", ["Éα"], ["éα"]),
]);

testValidation("known `format`s are validated, and unknown ones are ignored", [
  [
    { format: "iban" },
    ["DE89370400440532013000", "GB82WEST12345698765432", "NO9386011117947"],
    [
      "DE89370400440532013001",
      "DE89 3704 0044 0532 0130 00",
      "de89370400440532013000",
      "DE5137040044053201300",
      "DEé",
    ],
  ],
  [{ format: "date" }, ["2028-02-29"], ["2027-02-29", "1/2/2027"]],
  [{ format: "date-time" }, ["2027-01-31T09:30:00+01:00"], ["2027-01-31T09:30:00"]],
  [{ $schema: "http://json-schema.org/draft-07/schema#", format: "uuid" }, [crypto.randomUUID()], ["1"]],
  [{ format: "our-own" }, ["a"], []],
]);

testValidation("`multipleOf: 0.01` uses decimal arithmetic", [
  [{ multipleOf: 0.01 }, [0.07, 19.99, 1.1, 4.35, 123456789.12], [0.001, 0.1 + 0.2]],
]);

const pydanticSchema = {
  $defs: { Unit: { enum: ["kg", "lb"], title: "Unit", type: "string" } },
  properties: {
    unit: { $ref: "#/$defs/Unit", default: "kg" },
    note: { anyOf: [{ type: "string" }, { type: "null" }], default: null, title: "Note" },
    weight: { exclusiveMinimum: 0, title: "Weight", type: "number" },
  },
  required: ["weight"],
  title: "Parcel",
  type: "object",
};

testTable(
  "a schema generated by Pydantic supports coercion, defaults and constraints",
  createTool(pydanticSchema).parse,
  [
    ['{"weight": "2"}', { weight: 2, unit: "kg", note: null }, "string-to-number"],
    ['{"weight": 0}', "invalid/exclusiveMinimum"],
  ],
);

testTable(
  "defineTool accepts a schema from each supported library",
  (schema) => createTool(schema).parse('{"n": "2"}'),
  [
    ...[
      z.object({ n: z.int() }),
      z.toJSONSchema(z.object({ n: z.int() }), { target: "openapi-3.0" }),
      type({ n: "number.integer" }),
      toStandardJsonSchema(v.object({ n: v.number() })),
      Type.Object({ n: Type.Integer() }),
      createTool(object({ n: integer })),
      Object.freeze(object(Object.freeze({ n: Object.freeze({ type: "int", title: undefined }) }))),
    ].map((schema) => [schema, { n: 2 }, "string-to-number"]),
  ],
);

test("an external `$ref` resolves from `schemas`, by key or by `$id`", () => {
  const schemas = {
    "money.json": z.int().min(1),
    other: { $id: "https://example.org/a", $defs: { b: string } },
  };
  const schema = object({ a: { $ref: "money.json" }, b: { $ref: "https://example.org/a#/$defs/b" } });
  const { parse } = createTool(schema, { schemas });
  assert.deepEqual(parse({ a: "1", b: 2 }).value, { a: 1, b: "2" });
  assert.equal(summarizeResult(parse({ a: 0 })), "invalid/minimum");
});

test("mutating a schema after defineTool does not affect the tool", () => {
  const schema = object({ a: { type: "integer" } });
  const { validate } = createTool(schema);
  schema.properties.a.type = "string";
  assert.deepEqual([validate({ a: 1 }).ok, createTool(schema).validate({ a: 1 }).ok], [true, false]);
});
