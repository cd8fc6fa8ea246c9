// Memory and work stay bounded for worst-case arguments.

import { describe } from "node:test";
import { array, integer, object, string } from "../support/tables.js";
import { createArray } from "../support/targets.js";
import { createNumberedObject, nestValue, testBounded, wrapInProperty } from "./support.js";

const anyObject = { type: "object" };

describe("argument size limits", () => {
  const createStringInput = (bytes) => () => `{"x":"${"a".repeat(bytes - 8)}"}`;
  const createArrayInput = (count, item) => () => `{"x":[${createArray(count, () => item)}]}`;
  const createNestedInput = (depth) => `{"x":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

  testBounded("4 MiB", "ok", wrapInProperty(string), createStringInput(4 << 20));
  testBounded(
    "4 MiB plus one byte",
    "limit/too-long",
    wrapInProperty(string),
    createStringInput((4 << 20) + 1),
  );
  testBounded("40 MB of multibyte characters", "limit/too-long", anyObject, () => "語".repeat(14e6));
  testBounded(
    "newlines that are 4 MiB when escaped",
    "ok",
    wrapInProperty(string),
    () => `{"x":"${"\n".repeat(2e6)}"}`,
  );
  testBounded(
    "4 MiB of control characters that are 24 MiB when escaped",
    "limit/too-long",
    anyObject,
    () => `{"x":"${"\x01".repeat(4e6)}"}`,
  );
  testBounded("4 MiB encoded three times", "ok", anyObject, () =>
    nestValue(2, JSON.stringify, createStringInput(4e6)()),
  );
  testBounded("200,000 values", "ok", anyObject, createArrayInput(199_998, "{}"));
  testBounded("200,001 values", "limit/too-many-values", anyObject, createArrayInput(199_999, "{}"));
  testBounded("200,000 coercions", "ok", wrapInProperty(array(integer)), createArrayInput(199_998, '"1"'));
  testBounded(
    "66,000 JSON-encoded strings",
    "ok",
    wrapInProperty(array(array(integer))),
    createArrayInput(66_000, '"[1]"'),
  );
  testBounded("4 MB of records to coerce", "ok", array(object({ a: integer, b: string })), () =>
    createArray(66_000, () => ({ a: "1", b: "line\n".repeat(7) })),
  );
  testBounded("200,000 keys", "ok", anyObject, () => createNumberedObject(199_999, () => 0));
  testBounded("one key 200,000 times", "ok", anyObject, () => `{${createArray(199_999, () => '"x":1')}}`);
  testBounded(
    "200,000 keys to strip",
    "ok",
    wrapInProperty(string),
    () => createNumberedObject(199_999, () => 0),
    {
      unknownKeys: "strip",
    },
  );
  testBounded("64 levels of nesting", "ok", anyObject, createNestedInput(64));
  testBounded("65 levels of nesting", "limit/too-deep", anyObject, createNestedInput(65));
  testBounded("100,000 levels of nesting", "limit/too-deep", anyObject, createNestedInput(100_000));
  testBounded(
    "a number of a million digits",
    "invalid/unsafe-number",
    anyObject,
    () => `{"x":${"9".repeat(1e6)}}`,
  );
  testBounded(
    "defaults that exceed the size limit",
    "limit/too-long",
    wrapInProperty(array(object({ note: { default: "a".repeat(1000) } }))),
    createArrayInput(100_000, "{}"),
  );
});

describe("locating JSON among 100,000 repetitions of", () => {
  const outcomeByToken = {
    "{": "syntax/outside",
    "[": "limit/too-deep",
    "}": "syntax/outside",
    '{"a":': "limit/too-deep",
    "{a} ": "ok",
    "[? ": "ok",
    "{}": "ok",
    "[# ": "truncated/cut-off",
    "[#a": "ok",
    "[/*": "truncated/cut-off",
    '{\\"': "syntax/syntax",
    "```json\n": "ok",
    "<": "ok",
    "<a": "ok",
    "<think>": "truncated/cut-off",
    "</think>": "ok",
    "<think></think>": "ok",
    "'": "ok",
    '"': "ok",
    "pay(": "ok",
    "\u200b": "ok",
  };
  for (const [token, expected] of Object.entries(outcomeByToken)) {
    testBounded(JSON.stringify(token), expected, anyObject, () => `${token.repeat(100_000)}\n{"x": 1}`);
  }
  testBounded("inner quotes", "ok", anyObject, () => `{"x": "${'a "b" '.repeat(100_000)}"}`);
  testBounded("comments", "ok", anyObject, () => `{${"/* a */".repeat(100_000)}"x": 1}`);
  testBounded("tags in a string", "ok", anyObject, () => ({ x: `a${"</x></s>".repeat(400_000)} b` }));
  testBounded("tokens that end a string", "syntax/template-markup", anyObject, () => ({
    x: `a${"<|end|>".repeat(400_000)}`,
  }));
  testBounded("form feeds", "ok", anyObject, () => ({ x: "\fa".repeat(1_000_000) }));
  testBounded(
    "open tags",
    "ok",
    anyObject,
    () => `${"<p>".repeat(400_000)}{"x": 1}${"</br>".repeat(400_000)}`,
  );
  testBounded(
    "sentences after the JSON",
    "ok",
    anyObject,
    () => `{"x": 1}\n${"It is 1: so. ".repeat(200_000)}`,
  );
  testBounded("colons after the JSON", "ok", anyObject, () => `{"x": 1}\nA${":".repeat(1_000_000)}`);
  testBounded(
    "list numbers after the JSON",
    "ok",
    anyObject,
    () => `{"x": "a"}\nA ${"1.".repeat(1_000_000)}`,
  );
  testBounded("unquoted words", "ok", anyObject, () => `{"x": ${"a ".repeat(100_000)}}`);
});

describe("large issue counts", () => {
  testBounded("100,000 invalid items", "invalid/type", wrapInProperty(array(integer)), () => ({
    x: createArray(1e5, () => "two"),
  }));
  testBounded(
    "200,000 unknown keys",
    "invalid/unknown-key",
    object(createNumberedObject(2000, () => string)),
    () => Object.fromEntries(createArray(199_999, (index) => [`m${index}`, 0])),
  );
  testBounded(
    "100,000 invalid items under a 3 MB key",
    "invalid/type",
    { additionalProperties: array(integer) },
    () => ({
      ["k".repeat(3e6)]: createArray(1e5, () => "two"),
    }),
  );
  testBounded(
    "5,000 missing keys in each of 100,000 objects",
    "invalid/required",
    wrapInProperty(array({ required: Object.keys(createNumberedObject(5000, String)) })),
    () => ({
      x: createArray(1e5, () => ({})),
    }),
  );
});
