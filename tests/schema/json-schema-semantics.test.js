// Required properties with defaults, decimal strings, lenient formats, and patterns from other dialects.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, toolkit } from "toolgate";

const createTool = (schema, options) => defineTool({ name: "pay", schema, ...options });
const createFieldTool = (value, options) =>
  createTool({ title: "Pay", type: "object", properties: { value }, required: ["value"] }, options);
const filterAccepted = (tool, values) => values.filter((value) => tool.parse({ value }).ok);

describe("a default does not satisfy a required property", () => {
  const properties = { payee: { type: "string", default: "Acme" }, amount: { type: "number", default: 100 } };
  const requirements = {
    required: { required: ["amount"] },
    allOf: { allOf: [{ required: ["amount"] }] },
    anyOf: { anyOf: [{ required: ["percent"] }, { required: ["amount"] }] },
    conditional: JSON.parse('{ "if": { "required": ["payee"] }, "then": { "required": ["amount"] } }'),
    dependentRequired: { dependentRequired: { payee: ["amount"] } },
  };
  for (const [keyword, requirement] of Object.entries(requirements)) {
    test(`under ${keyword}`, () => {
      const tool = createTool({ type: "object", properties, ...requirement });
      assert.equal(tool.parse({ payee: "Ada" }).reason, "invalid");
      assert.deepEqual(tool.parse({ amount: 5 }).value, { amount: 5, payee: "Acme" });
    });
  }

  test("for empty text or a null", () => {
    const tool = createTool({ type: "object", properties, required: ["payee", "amount"] });
    assert.deepEqual(
      tool.parse("{}").issues.map(({ code }) => code),
      ["required", "required"],
    );
    assert.equal(tool.parse("", { finishReason: "stop" }).ok, false);
    assert.equal(tool.parse({ payee: "Ada", amount: null }).ok, false);
  });
});

describe("a Decimal", () => {
  const number = { type: "number", exclusiveMinimum: 0, maximum: 1000 };
  const decimal = { anyOf: [number, { type: "string" }] };

  test("has its bounds applied to a string in `parse`", () => {
    const valid = ["5", "1000", "1000.00", " +.5 ", "1_000", "007", "5.", "1e2", "1.123456789012345678"];
    const invalid = [
      "5000",
      "-5",
      "0",
      "1e4",
      "5_000",
      "1000.00000000000000000001",
      "1e999",
      "abc",
      "",
      ".",
      "NaN",
      "1,5",
    ];
    assert.deepEqual(filterAccepted(createFieldTool(decimal), [...valid, ...invalid]), valid);
    assert.match(
      createFieldTool(decimal).parse({ value: "5000" }).feedback,
      /- value: expected a number .*1000, got "5000"$/,
    );
    assert.equal(createFieldTool(decimal).validate({ value: "5000" }).ok, true);
  });

  test("is bounded when it is optional, an item, a map value or the root", () => {
    const optional = { anyOf: [...decimal.anyOf, { type: "null" }] };
    assert.deepEqual(filterAccepted(createFieldTool(optional), ["5", "5000", null]), ["5", null]);
    assert.deepEqual(filterAccepted(createFieldTool({ items: decimal }), [["5"], ["5000"]]), [["5"]]);
    assert.equal(
      createFieldTool({ additionalProperties: decimal }).parse({ value: { a: "5000" } }).ok,
      false,
    );
    assert.deepEqual(
      ['"5"', '"5000"'].map((text) => createTool(decimal).parse(text).ok),
      [true, false],
    );
  });

  test("keeps its digits in every dialect", () => {
    for (const provider of ["openai", "openai-compatible", "anthropic", "gemini"]) {
      const kit = toolkit([createFieldTool(decimal)], { provider });
      for (const value of ["10.000", "1.123456789012345678"]) {
        assert.deepEqual(kit.parse("pay", JSON.stringify({ value })).value, { value }, provider);
      }
      assert.equal(kit.parse("pay", '{"value": "5000.00"}').ok, false, provider);
    }
  });

  test("refuses a word in a schema without titles, also when it is nested", () => {
    const properties = { value: { items: { $ref: "#/$defs/Line" } } };
    const tool = createTool({
      type: "object",
      properties,
      $defs: { Line: { properties: { price: decimal } } },
    });
    const values = ["5", "abc", "5,000"].map((price) => [{ price }]);
    assert.deepEqual(filterAccepted(tool, values), [[{ price: "5" }]]);
  });

  test("may be a word that the schema documents, or any word with lenient formats", () => {
    const values = ["auto", "abc", "5000"];
    for (const annotation of [{ default: "auto" }, { description: "A size, or 'auto'" }]) {
      assert.deepEqual(filterAccepted(createFieldTool({ ...decimal, ...annotation }), values), ["auto"]);
    }
    assert.deepEqual(filterAccepted(createFieldTool(decimal, { formats: "lenient" }), values), [
      "auto",
      "abc",
    ]);
  });
});

describe('`formats: "lenient"`', () => {
  /** Each row is `[keywords, strings that only "lenient" accepts, strings that it refuses]`. */
  const rows = [
    [
      { format: "date-time" },
      ["2030-01-31T09:30:00", "2030-01-31 09:30", "2030-01-31"],
      ["tomorrow", "2030-02-30T09:30"],
    ],
    [{ format: "date" }, ["2030-01-31T00:00:00"], ["31.01.2030", "2030-01-31T09:30:00"]],
    [{ format: "time" }, ["09:30:00", "09:30"], ["9:30 am", "25:00"]],
    [{ format: "duration" }, ["PT1H30S", "-P1.5D", "1 day, 01:00:00"], ["an hour", "P"]],
    [{ format: "uri" }, ["https://köln.de/a b"], ["example.com"]],
    [{ format: "uuid" }, ["12345678123456781234567812345678"], ["1234"]],
    [{ format: "email" }, ["jürgen@müller.de", "Ada <ada@example.com>"], ["ada"]],
    [{ format: "iban" }, [], ["DE00370400440532013000"]],
    [{ pattern: "^\\w+$" }, ["Müller"], ["a b"]],
    [{ pattern: "^[a-z]+$" }, [], ["müller"]],
  ];
  for (const [keywords, accepted, refused] of rows) {
    test(JSON.stringify(keywords), () => {
      const schema = { type: "string", ...keywords };
      assert.deepEqual(
        filterAccepted(createFieldTool(schema, { formats: "lenient" }), [...accepted, ...refused]),
        accepted,
      );
      assert.deepEqual(filterAccepted(createFieldTool(schema), [...accepted, ...refused]), []);
    });
  }

  test("is the only string that `formats` accepts", () => {
    assert.throws(() => createFieldTool({}, { formats: "strict" }), {
      name: "TypeError",
      message: /`formats`/,
    });
  });
});

describe("a pattern", () => {
  test("may use POSIX classes", () => {
    const tool = createFieldTool({
      type: "string",
      pattern: "^[[:alpha:]][[:digit:][:punct:]-]+[^[:space:]]$",
    });
    assert.deepEqual(filterAccepted(tool, ["a1[-!x", "11x", "a1 ", "a]x"]), ["a1[-!x", "a]x"]);
  });

  test("with leading lookaheads matches the same strings as in JavaScript", () => {
    const patterns = [
      "^(?!\\s*$).+",
      "^(?=.*\\d)(?!.*\\.\\.)[a-z\\d.]+$",
      "^(?!a|b)(?:c|\\d)",
      "^(?!a)b|a",
      "^(?!a(?!b))",
      "^a(?!b)",
      "^(?<!a)a",
    ];
    const strings = ["", " ", "a", "ab", "b", "c", "a1", "a..1", "1.a", "\n", "ba"];
    for (const pattern of patterns) {
      const expected = strings.filter((text) => new RegExp(pattern, "u").test(text));
      assert.deepEqual(
        filterAccepted(createFieldTool({ pattern }), [...strings, 5]),
        [...expected, 5],
        pattern,
      );
    }
  });

  test("with leading lookaheads is matched up to the size limit", () => {
    const tool = createFieldTool({ type: "string", pattern: "^(?!\\s*$).+" });
    const blank = " ".repeat(4 * 1024 * 1024 - 32);
    assert.equal(tool.parse({ value: `${blank}a` }).ok, true);
    assert.equal(tool.parse({ value: blank }).issues[0].code, "pattern");
  });
});

test("`required: {}` is an empty list", () => {
  const kit = toolkit([{ name: "pay", inputSchema: { type: "object", properties: [], required: {} } }], {
    provider: "openai",
  });
  assert.deepEqual(kit.parse("pay", "{}").value, {});
});
