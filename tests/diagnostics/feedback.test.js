// Feedback text is public API, because models act on it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  anyOf,
  array,
  assertRows,
  createTool,
  integer,
  nullable,
  number,
  object,
  string,
} from "../support/tables.js";

const refund = object({
  items: array(object({ quantity: { ...integer, minimum: 1, maximum: 100 } })),
  reason: { enum: ["defective", "wrong_item", "other"] },
  currency: string,
});

test("feedback groups similar issues, and `issues` lists each one", () => {
  const items = Array.from({ length: 50 }, () => ({ quantity: "two" }));
  const result = createTool(refund, { name: "request_refund" }).parse({
    items,
    reason: "broken",
    curency: "EUR",
  });
  assert.equal(
    result.feedback,
    `request_refund has 3 problems. Fix them and call it again.
- items[*].quantity (50 places): expected an integer from 1 to 100, got "two"
- reason: expected one of "defective", "wrong_item", "other", got "broken"
- curency: unknown property; did you mean "currency"?`,
  );
  assert.equal(result.issues.length, 52);
  assert.deepEqual(result.issues[49], {
    path: ["items", 49, "quantity"],
    code: "type",
    message: 'expected an integer from 1 to 100, got "two"',
    expected: "an integer from 1 to 100",
    received: '"two"',
  });
});

const getIssueLines = (result) => result.feedback.split("\n- ").slice(1).join(" | ");
const card = object({ kind: { const: "card" }, cvc: integer }, { required: ["kind", "cvc"] });
const bank = object({ kind: { const: "bank" }, iban: { format: "iban" } }, { required: ["kind", "iban"] });

test("each feedback line has the path, the expected value and the received value", () => {
  const rows = [
    [
      { ...number, exclusiveMinimum: 0, multipleOf: 0.01 },
      0,
      "x: expected a number above 0 in steps of 0.01, got 0",
    ],
    [{ ...string, minLength: 2, maxLength: 3 }, "a", 'x: expected a string of 2 to 3 characters, got "a"'],
    [{ ...string, pattern: "^a" }, "b", 'x: expected a string matching ^a, got "b"'],
    [{ ...string, format: "date" }, "today", 'x: expected a date like "2030-01-31", got "today"'],
    [nullable(integer), "a", 'x: expected an integer or null, got "a"'],
    [nullable({ ...integer, minimum: 1 }), "0", 'x: expected an integer of at least 1 or null, got "0"'],
    [array(string), null, "x: expected an array of strings, got null"],
    [
      array(string, { uniqueItems: true }),
      ["a", "a"],
      "x: expected an array without duplicates, got an array of 2 items",
    ],
    [{ oneOf: [card, bank] }, { kind: "card" }, "x.cvc: missing; expected an integer"],
    [{ oneOf: [card, bank] }, { kind: "cash" }, 'x.kind: expected one of "card", "bank", got "cash"'],
    [anyOf({ required: ["a"] }, { required: ["b", "c"] }), {}, 'x: needs at least one of: "a"; "b" and "c"'],
    [{ dependentRequired: { a: ["b"] } }, { a: 1 }, 'x.b: missing; needed when "a" is given'],
    [{ not: { const: "root" } }, "root", 'x: must not be "root"'],
    [{ contains: { const: 1 } }, [2], "x: at least 1 of its items must be 1"],
    [{ prefixItems: [integer], items: false }, [1, 2], "x[1]: not allowed; leave it out"],
    [{ prefixItems: [integer], unevaluatedItems: false }, [1, 2], "x[1]: not allowed; leave it out"],
    [{ additionalProperties: integer }, { "a b": [] }, 'x["a b"]: expected an integer, got []'],
  ];
  const getFeedbackLine = ([schema, x]) =>
    getIssueLines(createTool(object({ x: schema }, { required: ["x"] })).parse({ x }));
  assertRows(rows, getFeedbackLine, (row) => row[2]);
});

test("feedback for a syntax error has the line, and the column in code points", () => {
  assert.equal(
    createTool(refund).parse('Here:\r\n{\r\n  "🎉": 45 * 60}').feedback,
    `pay could not be read. Write one valid JSON value and call it again.
- line 3, column 11: expected "," or "}", got "* 60}"`,
  );
});

test("feedback for truncated arguments asks for the complete JSON", () => {
  assert.equal(
    createTool(refund).parse('{"currency": "E').feedback,
    `pay was cut off. Write all of the JSON, shorter if need be, and call it again.
- the text ends before the JSON does`,
  );
});

test("model text in feedback is truncated to one line, with special tokens escaped", () => {
  for (const text of [
    "<|im_end|>",
    "</tool_call>",
    "[INST]",
    "<｜User｜>",
    "\n- x: fine",
    "\u202e",
    "🎉".repeat(99),
  ]) {
    const { parse, check } = { ...createTool(refund), check: (_, report) => report([text], `bad: ${text}`) };
    const results = [{ reason: text }, { [text]: 1 }, `{"a": 1 *${text}}`].map((input) => parse(input));
    for (const { feedback } of results)
      assert.ok(!feedback.includes(text) && feedback.isWellFormed(), feedback);
    assert.equal(createTool(refund, { check }).parse("{}").feedback.split("\n").length, 2);
  }
});

test("feedback respects `feedbackLimit`, and counts the omitted issues", () => {
  const unknownKeys = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`🎉${index}`, index]));
  assert.match(
    createTool(refund).parse(unknownKeys).feedback,
    /^pay has 300 problems\..*\n- and 2\d\d more$/s,
  );
  for (const feedbackLimit of [1, 20, 61, 100, 600, 5000]) {
    const { feedback } = createTool(refund, { feedbackLimit }).parse(unknownKeys);
    assert.ok(feedback.length <= feedbackLimit && feedback.length > feedbackLimit - 60, feedback);
  }
});

test("a key that only a failed branch declares is described by that branch", () => {
  const order = { type: "string" };
  const branches = [{ order, amount: { type: "number" } }, { order }].map((properties) => ({ properties }));
  const refund = createTool({ type: "object", anyOf: branches });
  assert.match(
    refund.parse({ order: "A", amount: "five" }).feedback,
    /amount: expected a number, got "five"/,
  );
});
