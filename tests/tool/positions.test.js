// The source ranges of issues and repairs, and of paths in a document.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseJson, parseJsonDocument, responseFormat, toolkit } from "toolgate";
import { z } from "zod";
import { array, assertRows, boolean, createTool, integer, object, string } from "../support/tables.js";

const raw = String.raw;
const positions = true;
const paySchema = object(
  { amount: integer, memo: string, dryRun: boolean, tags: array(integer), fee: object({ cents: integer }) },
  { required: ["amount"] },
);
const pay = createTool(paySchema);

/** Returns "code: marked text" for each issue or repair. */
function getMarks(result, text) {
  const subjects = result.ok ? result.repairs : result.issues;
  return subjects.map(({ code, range }) => `${code}: ${text.slice(range.start, range.end)}`);
}

function testMarks(title, parse, rows) {
  test(title, () =>
    assertRows(
      rows,
      ([text]) => getMarks(parse(text, { positions }), text),
      ([, ...marks]) => marks,
    ),
  );
}

testMarks("a value issue has the range of its value, key or object", pay.parse, [
  ['{"amount": "ten"}', 'type: "ten"'],
  ['{"memo": "🎉 é", "amount": [1, 2]}', "type: [1, 2]"],
  ['{"amount": 1, "tags": [1, true, 3]}', "type: true"],
  ['{"amount": 1, "fee": {"cents": 1, "zzz": 2}}', 'unknown-key: "zzz"'],
  ['Sure: {"memo": "a"}', 'required: {"memo": "a"}'],
  [`{memo: '27" wide', amount: ten}`, "type: ten"],
  ['{"amount": 1, "memo": "a</arg_value>"}', 'template-markup: "a</arg_value>"'],
  ['Maybe {"amount": "x"}</think>\n```json\n{"amount": "y"}\n```', 'type: "y"'],
  ['See [the docs](https://example.org/a).\n{"amount": false}', "type: false"],
]);

testMarks("ranges pass through envelopes, escapes and coercion", pay.parse, [
  ['{"name": "pay", "arguments": {"amount": "x"}}', 'type: "x"'],
  ['[{"params": {"amount": "x"}}]', 'type: "x"'],
  [raw`"{\"memo\": \"\u00e9\ud83c\udf89\\n\", \"amount\": \"x\"}"`, raw`type: \"x\"`],
  [raw`{"arguments": "{\"amount\": true}"}`, "type: true"],
  [JSON.stringify(JSON.stringify('{"memo": "é", "amount": true}')), "type: true"],
  [raw`{\"memo\": \"a\", \"amount\": \"x\"}`, raw`type: \"x\"`],
  [raw`{"amount": 1, "fee": "{\"cents\": false}"}`, "type: false"],
  ['{"amount": 1, "tags": {"item": [1, true]}}', "type: true"],
  ['{"amount": 1, "dry_run": 7}', "type: 7"],
  [JSON.stringify(`{"memo": "${"é\\n".repeat(1000)}", "amount": true}`), "type: true"],
]);

testMarks("a syntax issue has the range of its token", pay.parse, [
  ['{"memo": "🎉", "amount": NaN}', "syntax: NaN"],
  [raw`"{\"amount\": 4 * 5}"`, "syntax: *"],
  [raw`{\"amount\": 4 * 5}`, "syntax: *"],
  [`{"amount": 1, 'amount': 2}`, "duplicate-key: 'amount'"],
  ['{"amount": 12 \n', "cut-off: 2"],
  ['{"amount": 1},', "cut-off: ,"],
  ["No JSON.", "no-json: No JSON."],
  ['{"amount": 1, "memo": "\ud83c"}', "lone-surrogate: \ud83c"],
  ['<function=refund>{"amount": 1}</function>', "other-tool: refund"],
  ['dry_run: {"amount": 1}', "mentioned: dry_run"],
  ['{"amount": 1}\nWait, make it 2.', "correction: Wait, make it 2."],
  ['{"amount": 1, "memo": user.name}', "placeholder: user.name"],
]);

testMarks("a repair has the range of its value or of its first occurrence", pay.parse, [
  [
    '```json\n{amount: "1", memo: "a",}\n```',
    "fence: ```json",
    "trailing-comma: ,",
    "unquoted-key: amount",
    'string-to-number: "1"',
  ],
  [
    '<think>a</think>Here it is: {"amount": +1 /* b */}',
    "think-block: <think>a</think>",
    "prose: Here it is:",
    "comment: /* b */",
    "number-form: +1",
  ],
  ['{"args": {"amount": 1, "amount": 1}}', 'envelope: "args"', 'duplicate-key: "amount"'],
  ['{"amount": 1, "dry_run": true, "memo": null}', "null-dropped: null", 'key-case: "dry_run"'],
  ['{"amount": 1, "tags": "[1, 2,]"}', "trailing-comma: ,", 'string-to-json: "[1, 2,]"'],
  ['{"amount": 1, "tags": "7"}', 'to-array: "7"', 'string-to-number: "7"'],
]);

testMarks("parseJson reports ranges", parseJson, [
  ["[1, True]", "literal: True"],
  ['{"a": [1, 9007199254740993]}', "unsafe-number: 9007199254740993"],
]);

test("a result has no ranges unless `positions` is set", () => {
  assert.deepEqual(pay.parse('{"amount": "1"}').repairs, [{ path: ["amount"], code: "string-to-number" }]);
  assert.equal("range" in pay.parse("{").issues[0], false);
});

test("issues from `check` and from an async refinement have ranges", async () => {
  const text = '{"amount": 5}';
  const checked = createTool(paySchema, { check: (_, report) => report(["amount"], "too much") });
  assert.deepEqual(getMarks(checked.parse(text, { positions }), text), ["check: 5"]);
  const refined = createTool(z.object({ amount: z.number().refine(async () => false) }));
  assert.deepEqual(getMarks(await refined.parseAsync(text, { positions }), text), ["refine: 5"]);
});

test("a failure that has no location has the range of the whole text", () => {
  const kit = toolkit([pay], { provider: "openai" });
  assert.deepEqual(kit.parse("refund", "{}", { positions }).issues[0].range, { start: 0, end: 2 });
  const oversized = " ".repeat(5 << 20);
  assert.deepEqual(pay.parse(oversized, { positions }).issues[0].range, { start: 0, end: oversized.length });
});

const convertedSchema = object({
  prices: { type: "object", additionalProperties: integer },
  extra: {},
});
const convertedKit = toolkit([createTool(convertedSchema)], { provider: "openai" });

testMarks(
  "ranges pass through the wire schema",
  (text, options) => convertedKit.parse("pay", text, options),
  [
    ['{"prices": [{"key": "a", "value": 1}, {"key": "b", "value": "x"}], "extra": null}', 'type: "x"'],
    ['{"prices": {"a": 1, "b": "x"}}', 'type: "x"'],
    [raw`{"extra": "{\"a\": 4 * 5}"}`, "syntax: *"],
  ],
);

testMarks(
  "ranges pass through a wrapped root",
  responseFormat(array(integer), { provider: "openai" }).parse,
  [['{"value": [1, true]}', "type: true"]],
);

test("`kit.read` reports ranges in each call's `arguments`", () => {
  const content = [
    { type: "tool_use", id: "a", name: "pay", input: { memo: "🎉", amount: "x" } },
    { type: "tool_use", id: "b", name: "pay", input: { amount: "2" } },
  ];
  const kit = toolkit([pay], { provider: "anthropic" });
  const { calls } = kit.read({ role: "assistant", content, stop_reason: "tool_use" }, { positions });
  assert.deepEqual(
    calls.map((call) => getMarks(call, call.arguments)),
    [['type: "x"'], ['string-to-number: "2"']],
  );
});

test("`positions` with a document reports ranges in that document", () => {
  const calls = [{ input: '```json\n{"memo": "é", "amount": "x"}\n```' }, { input: { amount: "y" } }];
  const text = JSON.stringify({ title: "🎉", calls }, null, 2);
  const marks = calls.map(({ input }, index) =>
    getMarks(pay.parse(input, { positions: { text, path: ["calls", index, "input"] } }), text),
  );
  assert.deepEqual(marks, [[raw`type: \"x\"`], ['type: "y"']]);
  assert.throws(() => pay.parse("{", { positions: { text } }), /`positions` must be/);
});

test("parseJsonDocument keeps the digits of large integers", () => {
  const text = '{"id":1234567890123456789,"limits":[-9007199254740993,1e400,1e+22,0.5]}';
  assert.equal(JSON.stringify(parseJsonDocument(text).value), text);
});

test("parseJsonDocument locates paths, or their nearest ancestors", () => {
  const text = '{\r\n  "🎉": 1, // note\r\n  "tools": [\r\n    {"name": "pay"}\r\n  ]\r\n}';
  const document = parseJsonDocument(text);
  const slice = (range) => range && text.slice(range.start, range.end);
  const locations = document.locate([["tools", 0, "name"], ["🎉"], ["tools", 0, "title"]]);
  assert.deepEqual(
    locations.map(({ range, keyRange, ...rest }) => [slice(range), slice(keyRange), rest]),
    [
      ['"pay"', '"name"', { line: 4, column: 6, isExact: true }],
      ["1", '"🎉"', { line: 2, column: 3, isExact: true }],
      ['{"name": "pay"}', undefined, { line: 4, column: 5, isExact: false }],
    ],
  );
  assert.deepEqual(getMarks(document, text), ["comment: // note"]);
});

test("parseJsonDocument reports syntax errors and its own limits", () => {
  assert.deepEqual(getMarks(parseJsonDocument('{"a": 1 2}'), '{"a": 1 2}'), ["syntax: 2"]);
  const nest = (depth) => "[".repeat(depth) + "]".repeat(depth);
  assert.equal(parseJsonDocument(nest(256)).ok, true);
  assert.match(parseJsonDocument(nest(257)).issues[0].message, /256 levels/);
});
