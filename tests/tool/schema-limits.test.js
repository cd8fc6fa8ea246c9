// Memory and work stay bounded for worst-case schemas.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { anyOf, array, createTool, integer, number, object, string } from "../support/tables.js";
import { createArray } from "../support/targets.js";
import { createNumberedObject, nestValue, testBounded, wrapInProperty } from "./support.js";

const ref = (name) => ({ $ref: `#/$defs/${name}` });

/**
 * Returns `count` definitions, each created by `createLink` from a `$ref` to the next, followed by `last`.
 */
const createRefChain = (count, createLink, last) => ({
  ...createNumberedObject(count, (index) => createLink(ref(`n${index + 1}`))),
  [`n${count}`]: last,
});

const TOO_MUCH_WORK = "limit/too-much-work";

describe("schema size and `$ref` limits", () => {
  const createChainSchema = (count, nextRef, last) =>
    wrapInProperty(ref("n0"), { $defs: createRefChain(count, nextRef, last) });
  const createRecursiveChain = (next) => ({
    ...ref("n0"),
    $defs: createRefChain(15, (nextRef) => ({ allOf: [nextRef], minProperties: 0 }), next),
  });

  testBounded(
    "a chain of 4,000 `$ref`s",
    /exceed the nesting limit of 32/,
    createChainSchema(4000, (next) => next, string),
  );
  testBounded(
    "a chain of 4,000 objects",
    "ok",
    createChainSchema(4000, wrapInProperty, string),
    nestValue(60, (x) => ({ x }), {}),
  );
  testBounded(
    "a recursive chain, 63 deep",
    "invalid/type",
    createRecursiveChain(wrapInProperty(ref("n0"))),
    nestValue(63, (x) => ({ x }), 1),
  );
  testBounded("a schema larger than 1 MiB", /size limit of 1 MiB/, { description: "a".repeat(1 << 20) });
  testBounded("200 levels of schema", /depth limit of 160 levels/, nestValue(200, array, string));
  testBounded(
    "150 levels of schema",
    "invalid/type",
    nestValue(150, array, string),
    nestValue(60, (x) => [x], null),
  );
  testBounded(
    "2,900 properties with patterns",
    "invalid/pattern",
    object(createNumberedObject(2900, () => ({ pattern: "^a" }))),
    { n1: "b" },
  );
  testBounded(
    "20,000 properties",
    /complexity limit of 10000 subschemas/,
    object(createNumberedObject(20_000, () => string)),
  );

  testBounded(
    "7,000 properties with bounds",
    "invalid/minimum",
    object(createNumberedObject(7000, (minimum) => ({ minimum }))),
    { n1: 0 },
  );
  testBounded(
    "110,000 numbers in an enum",
    "invalid/enum",
    wrapInProperty({ enum: createArray(110_000, Number) }),
    { x: -1 },
  );

  const self = { $ref: "#" };
  const circularSchemas = [
    self,
    { allOf: [self] },
    anyOf(string, self),
    { oneOf: [self] },
    { not: self },
    { if: self },
    { dependentSchemas: { a: self } },
    { ...ref("a"), $defs: { a: ref("b"), b: ref("a") } },
  ];
  for (const schema of circularSchemas) testBounded(JSON.stringify(schema), /circular `\$ref`/, schema);

  for (const keyword of ["allOf", "anyOf", "oneOf"]) {
    const createDoublingSchema = (count) =>
      createChainSchema(count, (next) => ({ [keyword]: [next, next] }), { maxLength: 1 });
    testBounded(`${keyword} doubling 15 times`, /exceed the expansion limit/, createDoublingSchema(15));
    testBounded(
      `${keyword} doubling 11 times`,
      `invalid/${keyword === "allOf" ? "maxLength" : keyword}`,
      createDoublingSchema(11),
      { x: "ab" },
    );
  }
  testBounded(
    "an exponential `allOf` applied to 100,000 items",
    TOO_MUCH_WORK,
    wrapInProperty(array(ref("n0")), {
      $defs: createRefChain(11, (next) => ({ allOf: [next, next] }), { minimum: 0 }),
    }),
    () => ({ x: createArray(1e5, (index) => index) }),
  );
});

describe("union evaluation cost", () => {
  const self = { $ref: "#" };
  const twoBranchUnion = anyOf(
    wrapInProperty(self, { required: ["x"] }),
    wrapInProperty(self, { minProperties: 1 }),
    integer,
  );
  for (const [leaf, expected] of [
    [1, "ok"],
    ["one", "invalid/type"],
  ]) {
    testBounded(
      `two recursive branches around ${JSON.stringify(leaf)}, 18 deep`,
      expected,
      twoBranchUnion,
      nestValue(18, (x) => ({ x }), leaf),
    );
    testBounded(
      `two recursive branches around ${JSON.stringify(leaf)}, 60 deep`,
      expected,
      twoBranchUnion,
      nestValue(60, (x) => ({ x }), leaf),
    );
  }
  const threeBranchUnion = { oneOf: [self, self, self] };
  for (const depth of [8, 60]) {
    testBounded(
      `six equal recursive branches to coerce, ${depth} deep`,
      "invalid/type",
      wrapInProperty({ oneOf: [threeBranchUnion, threeBranchUnion, string] }, { required: ["x"] }),
      nestValue(depth, (x) => ({ x }), null),
    );
  }
  const wrapUnevaluated = (inner) => ({
    anyOf: [inner, wrapInProperty(string)],
    unevaluatedProperties: false,
  });
  testBounded(
    "unevaluatedProperties 20 deep",
    /exceed the expansion limit/,
    nestValue(20, wrapUnevaluated, wrapInProperty(integer)),
  );
  testBounded(
    "unevaluatedProperties 6 deep",
    "invalid/unknown-key",
    nestValue(6, wrapUnevaluated, wrapInProperty(integer)),
    {
      y: 1,
    },
  );
  testBounded(
    "unevaluatedProperties through recursion",
    "ok",
    {
      anyOf: [wrapInProperty(self), wrapInProperty(self, { minProperties: 0 })],
      unevaluatedProperties: false,
    },
    nestValue(60, (x) => ({ x }), {}),
  );
  testBounded(
    "2,000 discriminated branches",
    "invalid/type",
    wrapInProperty(
      array({ oneOf: createArray(2000, (index) => object({ kind: { const: `k${index}` }, n: integer })) }),
    ),
    { x: createArray(100, (index) => ({ kind: `k${index}`, n: "one" })) },
  );

  test("a filter tree 20 levels deep reports only its one invalid leaf", () => {
    const createGroup = (key) => object({ [key]: array(self) }, { required: [key] });
    const leaf = object({ field: string, op: { enum: ["eq", "lt"] } }, { required: ["field", "op"] });
    const validLeaf = { field: "a", op: "eq" };
    const filter = nestValue(10, (inner) => ({ and: [validLeaf, { or: [inner, validLeaf] }] }), {
      field: "a",
      op: "like",
    });
    const { issues } = createTool(anyOf(createGroup("and"), createGroup("or"), leaf)).parse(filter);
    assert.deepEqual(
      issues.map(({ path, message }) => [path, message]),
      [
        [
          [...createArray(10, () => ["and", 1, "or", 0]).flat(), "op"],
          'expected one of "eq", "lt", got "like"',
        ],
      ],
    );
  });
});

describe("`pattern` evaluation cost", () => {
  const createPatternSchema = (pattern) => wrapInProperty({ type: "string", pattern });
  const createRepeatedInput = (count, suffix = "") => ({ x: "a".repeat(count) + suffix });
  const PATTERN_LIMIT_MESSAGE = /memory limit for compiled patterns/;
  const createWordsPattern = (count) => `^\\p{L}{1,${count}}( \\p{L}{1,${count}})*$`;

  testBounded(
    "nested quantifiers",
    "invalid/pattern",
    createPatternSchema("^(a+)+$"),
    createRepeatedInput(100_000, "!"),
  );
  testBounded(
    "nested quantifiers with a backreference",
    "invalid/pattern",
    createPatternSchema("^(a+)+\\1$"),
    createRepeatedInput(40, "!"),
  );
  testBounded(
    "nested quantifiers with a backreference, on 10,000 strings",
    TOO_MUCH_WORK,
    wrapInProperty(array({ not: { pattern: "^(a+)+\\1$" } })),
    {
      x: createArray(10_000, (index) => `${"a".repeat(30)}${index}`),
    },
  );
  testBounded(
    "a match that exceeds the backtracking limit does not satisfy `not`",
    "invalid/not",
    wrapInProperty({ not: { pattern: "^(a+)+\\1b|!" } }),
    createRepeatedInput(40, "!"),
  );
  testBounded(
    "a lookahead at every offset",
    TOO_MUCH_WORK,
    createPatternSchema("(?=.*x)a"),
    createRepeatedInput(50_000),
  );
  testBounded(
    "a lookbehind on ordinary text",
    "ok",
    createPatternSchema("^[a-z]+(?<!b)$"),
    createRepeatedInput(10_000),
  );
  testBounded(
    "1,000 simultaneously active NFA states",
    TOO_MUCH_WORK,
    createPatternSchema("[ab]*a[ab]{1000}c"),
    createRepeatedInput(100_000),
  );
  testBounded(
    "a simple pattern on 4 MB",
    "ok",
    createPatternSchema("^[a-z]+(-[a-z]+)*$"),
    createRepeatedInput(4e6),
  );
  testBounded(
    "a Unicode class repeated 1,000 times",
    "ok",
    createPatternSchema("^\\p{L}{1,1000}$"),
    createRepeatedInput(1000),
  );
  testBounded(
    "nested bounded repetition of a Unicode class",
    "ok",
    createPatternSchema(createWordsPattern(50)),
    createRepeatedInput(20, " é"),
  );
  testBounded(
    "30 patterns with nested bounded repetition of a Unicode class",
    PATTERN_LIMIT_MESSAGE,
    object(createNumberedObject(30, (index) => ({ pattern: createWordsPattern(50 + index) }))),
  );
  testBounded(
    "900 small patterns",
    "ok",
    object(createNumberedObject(900, (index) => ({ pattern: `^\\w+${index}.\\d*$` }))),
    createNumberedObject(900, (index) => `a${index}é`),
  );
  testBounded("a repetition count of one million", PATTERN_LIMIT_MESSAGE, createPatternSchema("a{1000000}"));
  testBounded(
    "three nested repetition counts of 1,000",
    PATTERN_LIMIT_MESSAGE,
    createPatternSchema("((a{1000}){1000}){1000}"),
  );
  testBounded(
    "10,000 nested groups",
    /group nesting limit/,
    createPatternSchema(`${"(".repeat(1e4)}${")".repeat(1e4)}`),
  );
  testBounded('a 1 MB value with format "regex"', TOO_MUCH_WORK, wrapInProperty({ format: "regex" }), {
    x: "(".repeat(1e6),
  });
});

describe("`enum`, `uniqueItems` and `multipleOf` cost", () => {
  const createEnumArraySchema = (count, createItem) =>
    wrapInProperty(array({ enum: createArray(count, createItem) }));
  const uniqueItemsSchema = wrapInProperty({ uniqueItems: true });

  testBounded(
    "an enum of 10,000 strings",
    "invalid/enum",
    createEnumArraySchema(10_000, (index) => `s${index}`),
    { x: createArray(1000, () => "t1") },
  );
  testBounded(
    "an enum of 8,000 objects",
    "ok",
    createEnumArraySchema(8000, (id) => ({ id })),
    { x: createArray(100, () => ({ id: 7999 })) },
  );
  testBounded(
    "an enum of 8,000 objects applied to 90,000 items",
    TOO_MUCH_WORK,
    createEnumArraySchema(8000, (id) => ({ id })),
    () => ({
      x: createArray(90_000, () => ({ id: 7999 })),
    }),
  );
  testBounded("uniqueItems on 100,000 numbers", "ok", uniqueItemsSchema, () => ({
    x: createArray(100_000, (index) => index),
  }));
  testBounded("uniqueItems on 99,000 objects", "invalid/uniqueItems", uniqueItemsSchema, () => ({
    x: createArray(99_000, (index) => ({ id: index % 98_999 })),
  }));
  testBounded(
    "multipleOf 0.01 on 100,000 numbers",
    "ok",
    wrapInProperty(array({ ...number, multipleOf: 0.01 })),
    () => ({
      x: createArray(100_000, (index) => index / 100),
    }),
  );
});

describe("multiplicative costs", () => {
  const repeatInAllOf = (count, schema) => ({ allOf: createArray(count, () => schema) });
  const longKey = "k".repeat(100_000);
  const REFERENCE_LIMIT_MESSAGE = /resolving references exceeds the work budget/;

  testBounded("a long base URI", REFERENCE_LIMIT_MESSAGE, {
    $id: `https://example.org/${longKey}/`,
    $ref: "b1",
    $defs: createNumberedObject(3000, (index) => ({ $id: `b${index}` })),
  });
  testBounded("20,000 dynamic anchors", REFERENCE_LIMIT_MESSAGE, {
    $ref: "b",
    $defs: {
      b: {
        $id: "b",
        ...wrapInProperty(string),
        $defs: createNumberedObject(20_000, (index) => ({ $dynamicAnchor: `a${index}` })),
      },
    },
  });
  testBounded(
    "a long key above 3,000 subschemas",
    "ok",
    object({ [longKey]: object(createNumberedObject(3000, () => ({ minimum: 1 }))) }),
  );
  testBounded("3,000 `allOf` branches with the same `$ref`", /subschemas/, {
    ...repeatInAllOf(3000, ref("a")),
    $defs: { a: string },
  });
  testBounded("1,400 `allOf` branches with the same `$ref`", "invalid/type", {
    ...repeatInAllOf(1400, ref("a")),
    $defs: { a: string },
  });
  testBounded("a format 1,000 times", TOO_MUCH_WORK, array(repeatInAllOf(1000, { format: "email" })), () =>
    createArray(1e5, () => "a@b.c"),
  );
  testBounded("uniqueItems 2,000 times", TOO_MUCH_WORK, repeatInAllOf(2000, { uniqueItems: true }), () =>
    createArray(12, (index) => longKey + index),
  );
  testBounded(
    "case-insensitive matching of long enum members",
    "invalid/enum",
    array({ enum: createArray(400, (index) => "é".repeat(1000) + index) }),
    () => createArray(1000, () => "É".repeat(1000)),
  );
  testBounded(
    "300 patterns with many states",
    "ok",
    { allOf: createArray(300, (index) => ({ pattern: `[ab]*a[ab]{12}c|${index}|b$` })) },
    () =>
      JSON.stringify(
        `${createArray(400, (index) => index.toString(2))
          .join("")
          .replaceAll("0", "a")
          .replaceAll("1", "b")}b`,
      ),
  );
});
