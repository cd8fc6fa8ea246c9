// Compares Pydantic alone with Pydantic behind `parse`, configured as in the gateway.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { defineTool } from "toolgate";
import { ensurePython } from "../../../scripts/setup/python.js";
import { assertEquivalent, generateArguments, isRefusedWith } from "./support.js";

const LAX_MODE = {
  "Pydantic's lax mode converts between JSON types, where toolgate needs one lossless reading":
    isRefusedWith("type"),
};
const LENIENT_FORMAT = {
  "a lenient format accepts more than Pydantic, which then refuses the string": (value, { expected }) =>
    typeof value === "string" && !expected,
};
const UNICODE_PATTERN = {
  "a pattern with `\\w` or `\\d` is left to Pydantic for a non-ASCII string": (value, { expected }) =>
    /\P{ASCII}/u.test(JSON.stringify(value)) && !expected,
};

/** Each row is `[examples, exceptions]`, for the type of that name in validate.py. */
const rows = {
  str: [["ab", "a😀", "äöü"]],
  "word pattern": [["Müller", "a_1"], UNICODE_PATTERN],
  "POSIX pattern": [["abc1", "Z"]],
  int: [[1, 5, 10], LAX_MODE],
  float: [[0.5, 10], LAX_MODE],
  bool: [[true], LAX_MODE],
  Decimal: [
    ["10.000", "1.123456789012345678", "1000", "1e2", 5],
    {
      "a word is left to Pydantic, since `float | str` has the same schema": (value, { expected }) =>
        !expected && !Number.isFinite(Number.parseFloat(value) - value),
    },
  ],
  Literal: [["low", "high"]],
  datetime: [["2030-01-31T09:30:00", "2030-01-31 09:30Z", "2030-01-31T09:30:00.5+01:00", "2030-01-31"]],
  date: [["2030-01-31", "2028-02-29T00:00:00"], LENIENT_FORMAT],
  time: [["09:30", "09:30:00.5", "09:30:00+01:00"], { ...LAX_MODE, ...LENIENT_FORMAT }],
  timedelta: [["PT1H30S", "-P1.5D", "1 day, 01:00:00", "10:30:00"], { ...LAX_MODE, ...LENIENT_FORMAT }],
  AnyUrl: [["https://köln.de/a b", "mailto:ada@example.com"], LENIENT_FORMAT],
  UUID: [["123e4567-e89b-42d3-a456-426614174000", "123e4567e89b42d3a456426614174000"], LENIENT_FORMAT],
  "IP address": [["10.0.0.1", "2001:db8::1"], { ...LAX_MODE, ...LENIENT_FORMAT }],
  list: [[["a", "b"]]],
  set: [[["a", "b"]], { "Pydantic would discard a repeated item": isRefusedWith("uniqueItems") }],
  tuple: [[["a", "b"]]],
  dict: [[{ a: "x", b: "y" }]],
  "discriminated union": [
    [
      { kind: "card", last4: "1234" },
      { kind: "bank", account: "A", note: "n" },
    ],
  ],
};

const python = ensurePython();
const mapValues = (object, callback) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, callback(value, key)]));

function runPydantic(inputsByType) {
  const script = join(import.meta.dirname, "validate.py");
  // A fixed hash seed gives a set the same `repr` in every run.
  const env = { ...process.env, PYTHONHASHSEED: "0" };
  return JSON.parse(
    execFileSync(python, [script], { input: JSON.stringify(inputsByType), env, encoding: "utf8" }),
  );
}

const inputs = mapValues(rows, ([examples]) => generateArguments(examples));
const direct = runPydantic(inputs);
const results = mapValues(direct, ({ schema }, name) => {
  const tool = defineTool({ name: "compare", schema, formats: "lenient", defaults: false });
  return inputs[name].map((input) => tool.parse(JSON.stringify(input)));
});
const afterParse = runPydantic(mapValues(results, (list) => list.map((result) => result.value ?? null)));

for (const [name, [, exceptions]] of Object.entries(rows)) {
  test(name, () => {
    const comparisons = inputs[name].map((input, index) => ({
      input,
      result: results[name][index],
      expected: direct[name].outputs[index] ?? undefined,
      actual: afterParse[name].outputs[index] ?? undefined,
    }));
    assertEquivalent(comparisons, exceptions);
  });
}
