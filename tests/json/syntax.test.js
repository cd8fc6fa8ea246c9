// Repair of syntax errors inside the JSON value.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseJson } from "toolgate";
import { assertRows, createTool, object, string, testTable } from "../support/tables.js";

const raw = String.raw;
const SYNTAX_ERROR = "syntax/syntax";
const INNER_QUOTES = "ambiguous/inner-quotes";
const MIXED_ESCAPES = "ambiguous/mixed-escapes";
const UNSAFE_NUMBER = "invalid/unsafe-number";

testTable(
  "parseJson returns the same value as JSON.parse for valid JSON",
  parseJson,
  [
    raw`{"a": "// b /* c */ # d", "e": "True None 'f' [1,]"}`,
    raw`{"a": "C:\temp\new", "b": "\u0000\u2028\/"}`,
    '{"a": "“b” ，： \u00a0\u200b <|im_end|> ..."}',
    '\r\n\t{ "a" : "b" , "" : [ "c" , "d" ] }\r\n',
    '{"a": "b\\": \\"c", "d": ","}',
    '{"a": -0, "b": 1E+2, "c": 0.1234567890123456789, "d": 1e22, "e": -9007199254740991}',
    "[\t]\t",
    "\r\t[1] \t\r",
    '{"__proto__": {"admin": true}, "constructor": 1}',
  ].map((text) => [text, JSON.parse(text)]),
);

test("`__proto__` is an own property in repaired JSON", () => {
  const { value } = parseJson("{__proto__: {admin: true},}");
  assert.deepEqual(Object.keys(value), ["__proto__"]);
  assert.equal(value.admin, undefined);
});

testTable("parseJson repairs missing and trailing commas only if the result is unambiguous", parseJson, [
  ['{"a": [1, {"b": 2,},\n],\n}', { a: [1, { b: 2 }] }, "trailing-comma"],
  ['{"a": 1 "b": "c" "d": [] "e": {}}', { a: 1, b: "c", d: [], e: {} }, "missing-comma"],
  ['{"a": "b""c": 1}', { a: "b", c: 1 }, "missing-comma"],
  ["{a: 1\r\n b: 2}", { a: 1, b: 2 }, "missing-comma", "unquoted-key"],
  ['[{"a": 1} {"a": 2}]', [{ a: 1 }, { a: 2 }], "missing-comma"],
  ['{"a": ["b"\n"c"]}', { a: ["b", "c"] }, "missing-comma"],
  ['{"a": [[1] [2]]}', { a: [[1], [2]] }, "missing-comma"],
  ['{"a"：1，"b"："c"，}', { a: 1, b: "c" }, "punctuation", "trailing-comma"],
  ['{"a": ["b" "c"]}', "ambiguous/adjacent-items"],
  ['{"a": [1\u202f000]}', "ambiguous/adjacent-items"],
  ['{"a": [New York]}', "ambiguous/adjacent-items"],
  ['{"a": [1 -2]}', SYNTAX_ERROR],
  ['{"a": 1 000}', SYNTAX_ERROR],
  ['{"a": [1,,2]}', SYNTAX_ERROR],
  ['{"a": , "b": 1}', SYNTAX_ERROR],
  ['{"a": 1, "b"}', SYNTAX_ERROR],
  ['{"a": [1}', SYNTAX_ERROR],
  ['{"a": [{"b": 1]}', SYNTAX_ERROR],
]);

testTable("parseJson repairs nonstandard quotes and unquoted keys", parseJson, [
  [`{'a': "it's", "b": 'say "hi"'}`, { a: "it's", b: 'say "hi"' }, "quotes"],
  [raw`{'a': '', 'b': 'c\nd\\'}`, { a: "", b: "c\nd\\" }, "quotes"],
  ["{'a': 'O'Brien's'}", { a: "O'Brien's" }, "quotes", "inner-quotes"],
  ["{‘a’: ‘it’s’}", { a: "it’s" }, "quotes", "inner-quotes"],
  ["{”a”: ”b”, “c“: “d“}", { a: "b", c: "d" }, "quotes"],
  ["{“a”: “他说“好”，走吧”}", { a: "他说“好”，走吧" }, "quotes", "inner-quotes"],
  ['{a:[<|"|>b "c", d<|"|>]}', { a: ['b "c", d'] }, "quotes", "unquoted-key"],
  ["{$a: 1, b-c: 2, _d2: 3, 城市: 4}", { $a: 1, "b-c": 2, _d2: 3, 城市: 4 }, "unquoted-key"],
  ['{a: "b: c, d: e"}', { a: "b: c, d: e" }, "unquoted-key"],
  ["{“a”: [“b, “c”]}", INNER_QUOTES],
  ["{“a”: “b, c: “d”}", INNER_QUOTES],
  [`{'a': 'b", 'c': 'd'}`, INNER_QUOTES],
  ['{"a": 1, first name: 2}', SYNTAX_ERROR],
]);

testTable("parseJson repairs unescaped quotes in a string only if the result is unambiguous", parseJson, [
  ['{"a": "the "b" and "c" keys"}', { a: 'the "b" and "c" keys' }, "inner-quotes"],
  ['{"a": "say "hi"", "b": 1}', { a: 'say "hi"', b: 1 }, "inner-quotes"],
  ['{"a": ""Hi" she said"}', { a: '"Hi" she said' }, "inner-quotes"],
  ['{"a": "He said "no", and left"}', { a: 'He said "no", and left' }, "inner-quotes"],
  ['{"a": "print("hi")"}', { a: 'print("hi")' }, "inner-quotes"],
  ['{"a": "<a href="/b">c</a>"}', { a: '<a href="/b">c</a>' }, "inner-quotes"],
  ['{"a": "27" monitor", "b": "15.6""}', { a: '27" monitor', b: '15.6"' }, "inner-quotes"],
  ['{"a": "370400440532013000""}', INNER_QUOTES],
  ['{"a": ["27" monitor", "b"]}', { a: ['27" monitor', "b"] }, "inner-quotes"],
  ['{"a": ["INV-101" INV-102", "INV-103"]}', INNER_QUOTES],
  ['{"a": ["101" 102", "103"]}', INNER_QUOTES],
  ['{"a": ["room 1" lobby"]}', INNER_QUOTES],
  ['{"a": "b"", "c": 1}', INNER_QUOTES],
  ['{"a": "b, "c": "d"}', INNER_QUOTES],
  ['{"a": "b\n  "c": "d"\n}', INNER_QUOTES],
  ['{"a": "b" c: "d"}', INNER_QUOTES],
  ['{"a": "b, c: "d", e: "f"}', INNER_QUOTES],
  ['{"a": ["b, "c", "d"]}', INNER_QUOTES],
  ['{"a": "b" + "c"}', INNER_QUOTES],
  ['{"a": "12" + "34"}', INNER_QUOTES],
  ['{"a": "yes" or "no"}', INNER_QUOTES],
  ['{"a": "b" if c else "d"}', INNER_QUOTES],
  ['{"a": "-" * 80, "b": "c"}', INNER_QUOTES],
  ['{"a": "b" (the default), "c": "d"}', INNER_QUOTES],
  ['{"a": "{"b": 1}"}', INNER_QUOTES],
  ['{"a": "b", c", "d": 1}', SYNTAX_ERROR],
  ['{"a": """b"""}', INNER_QUOTES],
]);

testTable(
  "parseJson repairs control characters and invalid escapes, and rejects ambiguous escapes",
  parseJson,
  [
    ['{"a": "b\tc\r\n\u001b"}', { a: "b\tc\r\n\u001b" }, "control-character"],
    [raw`{"a": "\d+\.\d{2} \(x\)"}`, { a: raw`\d+\.\d{2} \(x\)` }, "invalid-escape"],
    ['{"a": "C:\\users\\x"}', { a: "C:\\users\\x" }, "invalid-escape"],
    [raw`{"a": "it\'s\n"}`, { a: "it's\n" }, "invalid-escape"],
    [raw`{"a": "\d", "b": "\n"}`, { a: raw`\d`, b: "\n" }, "invalid-escape"],
    [
      raw`{"a": "\d+", "b": "line one\nline two"}`,
      { a: raw`\d+`, b: "line one\nline two" },
      "invalid-escape",
    ],
    [raw`{"a": "src\lib", "b": "src\tests"}`, MIXED_ESCAPES],
    [raw`{"a": ["E:\new files"], "b": "E:\Old"}`, MIXED_ESCAPES],
    [raw`{"a": "\frac{1}{\pi}"}`, MIXED_ESCAPES],
    [raw`{"a": "\bword\s"}`, MIXED_ESCAPES],
    [raw`{"a": "\\server\Share"}`, MIXED_ESCAPES],
    [raw`{"a": "C:\Data\", "b": 1}`, MIXED_ESCAPES],
    [raw`{"a": "caf\xe9"}`, MIXED_ESCAPES],
    [raw`{"a": "\u{1F389}"}`, MIXED_ESCAPES],
    ['{"a": "\\033[0m"}', MIXED_ESCAPES],
    ['{"a": "caf\\u00e"}', MIXED_ESCAPES],
    ['{"a": "b\\\nc"}', MIXED_ESCAPES],
  ],
);

testTable("parseJson preserves surrogate pairs and rejects lone surrogates", parseJson, [
  [raw`{a: "\uD83C\uDF89🎉"}`, { a: "🎉🎉" }, "unquoted-key"],
  ['{a: "\ufffd"}', { a: "\ufffd" }, "unquoted-key"],
  [raw`{"a": "\ud83c"}`, "syntax/lone-surrogate"],
  [raw`{"a": "\udf89\ud83c"}`, "syntax/lone-surrogate"],
  ['{"a": "\ud83c"}', "syntax/lone-surrogate"],
  ['{"\udf89": 1,}', "syntax/lone-surrogate"],
]);

testTable(
  "parseJson skips comments and Unicode whitespace, and rejects comments that mark omitted content",
  parseJson,
  [
    ['{/* b, } */ "a" /**/ : 1 /* c */}', { a: 1 }, "comment"],
    ['{"a": "b" // it\'s "c"\n, # d\n"e": 1// f\n}', { a: "b", e: 1 }, "comment"],
    ['{"a": "b"/* c */, "d": [1, // e\n2, // f\n]}', { a: "b", d: [1, 2] }, "comment", "trailing-comma"],
    ['{"a": "b"// c\n}', { a: "b" }, "comment"],
    ['\ufeff{\u200b"a"\u3000:\u00a0"b"\u2028}', { a: "b" }, "whitespace"],
    [raw`{\r\n\t"a": "b"\n}\n`, { a: "b" }, "whitespace"],
    ['{"a": [1, 2 /* ... */]}', "syntax/elision"],
    ['{"a": [1, // and so on\n]}', "syntax/elision"],
    ['{"a": 1 // others omitted for brevity\n}', "syntax/elision"],
    ['{"a": 1, // b\r"c": 2,\n"d": 3}', { a: 1, c: 2, d: 3 }, "comment"],
    ['{"a": Issue # 5\n}', SYNTAX_ERROR],
    ['{"a": b//c\n}', SYNTAX_ERROR],
    ['{"a": 1, ...}', SYNTAX_ERROR],
    ['{"a": #ff0000, "b": 1}', SYNTAX_ERROR],
    ['{"a": [#ff0000,\n1]}', SYNTAX_ERROR],
    ['{"a": 12\u200b50}', SYNTAX_ERROR],
    ['{"a": 7 // 2}', "truncated/cut-off"],
  ],
);

testTable("parseJson rejects a comment that contains or stands for content", parseJson, [
  ...[
    '{"a": [1, 2, // Weitere folgen\n]}',
    '{"a": [1, 2 /* plus 50 */]}',
    '{"a": [\n1, // one\n2, // two\n// the rest\n]}',
    '{"a": [/* ids */]}',
    '{"a": [1, /* 48 more */ 50]}',
    '{"a": [1, /* 省略 */ 50]}',
    '{"a": [1,\n// weitere Einträge\n50]}',
    '{"a": 1,\n// priority: high\n"c": 3}',
    '{"a": 1, // currency: USD\n"c": 3}',
    '{"a": 1, /* other fields */}',
    '{"a": 1\n// the rest is unchanged\n}',
    '{"a": 1, // note "b": 2,\n"c": 3}',
    "{'a': 1, # 'b': True\n'c': 3}",
    '{"a": 1, /* dry_run: true */ "c": 3}',
    '{"a": [1, // first 2,\n3]}',
    '["a", /* b, c */ "d"]',
    '["a", /* "b" */ "d"]',
    '["a",\n// "b", "c"\n"d"]',
    '{"a": [1, // 2, 3\n4]}',
    '{"a": 1, // amount: 5\n"c": 3}',
    '{"a": 1, # dry_run=true\n"c": 3}',
  ].map((text) => [text, "syntax/elision"]),
  ['{"a": "Pipe 2" # 40 steel",\n"b": 1}', INNER_QUOTES],
  ['{"a": "see" // this"\n}', INNER_QUOTES],
  ['[/* the payer */ "a", /* the owner */ "b"]', ["a", "b"], "comment"],
  ['["#f00", // red, bright\n"#00f"]', ["#f00", "#00f"], "comment"],
  ['{"a": 1 // unit: cents\n}', { a: 1 }, "comment"],
  ['{"a": 27, // a 27" screen\n"b": 1}', { a: 27, b: 1 }, "comment"],
  ['{"a": [\n// fruit\n"fig",\n// nuts\n"pecan"\n]}', { a: ["fig", "pecan"] }, "comment"],
]);

testTable("parseJson repairs a missing colon, a numeric key and a tuple only if unambiguous", parseJson, [
  [
    '{"a" "b", "c" 1, "d" [true], "e" {"f" null}}',
    { a: "b", c: 1, d: [true], e: { f: null } },
    "missing-colon",
  ],
  ['{a "b"}', "syntax/no-json"],
  ['{"a": 1, b "c"}', SYNTAX_ERROR],
  ['{"a" -5}', SYNTAX_ERROR],
  ['{"a" nullable}', SYNTAX_ERROR],
  ['{"a: "1", "b": 2}', SYNTAX_ERROR],
  ['{"a": 1, "b" "c": 2}', SYNTAX_ERROR],
  ['{12: "a", -1: "b"}', { 12: "a", "-1": "b" }, "numeric-key"],
  ["{1:10,2:20}", { 1: 10, 2: 20 }, "numeric-key"],
  ['{"a": 1, 2: 3}', { a: 1, 2: 3 }, "numeric-key"],
  ['{"a": 9,10:30}', SYNTAX_ERROR],
  ['{"a": 1, 007: 2}', SYNTAX_ERROR],
  ['{"a": (1, "b"), "c": [(2,), (), ((3, 4), 5)]}', { a: [1, "b"], c: [[2], [], [[3, 4], 5]] }, "tuple"],
  ['{"a": (5)}', SYNTAX_ERROR],
  ['{"a": (1,000)}', SYNTAX_ERROR],
  ['{"a": (1, 2]}', SYNTAX_ERROR],
  ['{"a": [1, 2)}', SYNTAX_ERROR],
  ['{"a": ("b"\n"c", "d")}', SYNTAX_ERROR],
]);

const parsePropertyValue = (text) => {
  const result = parseJson(`{"a": ${text}}`);
  return result.ok ? { ...result, value: result.value.a } : result;
};

testTable(
  "parseJson repairs unquoted values, and rejects expressions and malformed numbers",
  parsePropertyValue,
  [
    ["[None, TRUE, False]", [null, true, false], "literal"],
    ["[250_000, -1_234_567.5]", [250000, -1234567.5], "digit-separator"],
    ...[
      "user.account_id",
      "order.total",
      "account_id",
      "accountId",
      "YOUR_API_KEY",
      "TODO",
      "string",
      "a",
    ].map((word) => [word, "syntax/placeholder"]),
    ["[+5, .5, -.5]", [5, 0.5, -0.5], "number-form"],
    ...[
      "open",
      "New York",
      "in-progress",
      "acct_123",
      "report.pdf",
      "iPhone",
      "a@example.org",
      "https://example.org/a",
      "src/a.rs",
      "Nonetheless",
    ]
      .concat("2030-01-31T09:30:00Z", "09:30", "10.0.0.1", "123e4567-e89b-12d3-a456-426614174000")
      .map((word) => [word, word, "unquoted-value"]),
    ...[
      "NaN",
      "-Infinity",
      "undefined",
      "tru",
      "nul",
      "007",
      "0x1F",
      "1_00",
      "2030_01_31",
      "1__000",
      "0_100",
      "1e",
      "1/2",
      "5-3",
      "2 + 2",
    ]
      .concat(
        "$5",
        "5%",
        "5kg",
        "1,5",
        "+4915112345678",
        "now()",
        "a + b",
        "{{total}}",
        "true or false",
        "...",
      )
      .map((word) => [word, SYNTAX_ERROR]),
  ],
);

testTable("parseJson rejects numbers that a double cannot represent", parsePropertyValue, [
  ["9007199254740992", UNSAFE_NUMBER],
  ["-9007199254740993", UNSAFE_NUMBER],
  ["9007199254740993.0", UNSAFE_NUMBER],
  ["9.007199254740993e15", UNSAFE_NUMBER],
  ["0.99999999999999999999", UNSAFE_NUMBER],
  ["1e400", UNSAFE_NUMBER],
  ["1e-400", UNSAFE_NUMBER],
  ["[{b: 18446744073709551616,}]", UNSAFE_NUMBER],
]);

testTable("parseJson accepts a duplicate key only if its values are equal", parseJson, [
  ['{"a": {"b": 1, "c": 2}, "a": {"c": 2.0, "b": 1}}', { a: { b: 1, c: 2 } }, "duplicate-key"],
  ['[{"a": 1}, {"a": 2, "A": 3}]', [{ a: 1 }, { a: 2, A: 3 }]],
  ...[
    raw`{"a": 1, "\u0061": 2}`,
    '{"a": 1, "a": "1"}',
    '{"a": null, "a": 1}',
    '{"a": 1, "a": 1, "a": 2}',
    "{b: [{a: 1, 'a': 2}]}",
    '{"a": 9007199254740992, "a": 9007199254740993}',
    `{${Array.from({ length: 100 }, (_, index) => `"k${index % 99}": ${index}`)}}`,
  ].map((text) => [text, "ambiguous/duplicate-key"]),
]);

test('parse reports "truncated" for every proper prefix of a call, in every supported syntax', () => {
  const { parse } = createTool(object({ memo: string }), { unknownKeys: "allow" });
  const calls = [
    raw`{"memo": "a \"}\" {} \u00e9\ud83c\udf89 ]", "b": [-1.5e3, true, null, {"c": {}}], "d": 1250}`,
    "{'memo': 'it\\'s }', 'b': [None, False], 'c': {'d': 12},}",
    '{memo: New York, // a }\n b: +5, /* } */ c: 2030-01-31, d: <|"|>e<|"|>}',
    "{“memo”：“a”，“b”：[1，2]}",
    '{"memo": "say "hi" twice" "b": 1}',
    '{"memo" "a", "b" true, "c": {1: (2, "d"), 30: 250_000}}',
    '{{"memo": {{"a": 1}}}}',
    raw`{\"memo\": \"a}\", \"b\": {\"c\": 1}, \"d\": 2}`,
    JSON.stringify('{"memo": "a", "b": {"c": 1}}'),
    '{"name": "pay", "arguments": {"memo": "a"}}',
    '[{"memo": "a"}]',
  ];
  const truncatedCalls = calls.flatMap((call) =>
    Array.from({ length: call.length - 1 }, (_, index) => call.slice(0, index + 1)),
  );
  const preambles = ["", "```json\n", "<think>{}</think>\n<tool_call>"];
  assertRows(
    preambles.flatMap((preamble) => truncatedCalls.map((truncatedCall) => preamble + truncatedCall)),
    (text) => parse(text, { finishReason: "stop" }).reason,
    () => "truncated",
  );
});
