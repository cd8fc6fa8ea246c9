// Markup has no escaping and no types, so some text has two readings. None of it may be accepted.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createToolkit, readResults, readText, renderers } from "./support.js";

const string = { type: "string" };
const createSchema = (properties, required = []) => ({ type: "object", properties, required });
const renderGlm = (text) => renderers.GLM([{ name: "set", value: { field: text } }]);
const accept = (value) => [{ name: "set", value }];

describe("parameter types", () => {
  const AMBIGUOUS = Symbol("ambiguous");
  for (const [schema, text, expected] of [
    [string, "null", "null"],
    [string, '"quoted"', '"quoted"'],
    [string, " 5 ", " 5 "],
    [{ type: "number" }, " 1.500 ", 1.5],
    [{ type: "object" }, "{'a': True}", { a: true }],
    [{ type: ["string", "null"] }, "10115", "10115"],
    [{ type: ["string", "null"] }, "null", null],
    [{ type: ["string", "null"] }, "None", AMBIGUOUS],
    [{ type: ["integer", "null"] }, "None", null],
    [{ enum: ["null", null] }, "null", AMBIGUOUS],
    [{ type: ["string", "integer"] }, "5", AMBIGUOUS],
    [{ type: ["string", "integer"] }, "007", "007"],
    [{ type: ["string", "array"] }, '["a"]', AMBIGUOUS],
    [{ type: ["string", "array"] }, "[draft]", "[draft]"],
    [{ anyOf: [{ type: "integer", maximum: 10 }, string] }, "9000", AMBIGUOUS],
    [{ anyOf: [{ type: "integer" }, { const: "auto" }] }, "5", 5],
    [{ anyOf: [{ type: "integer" }, { type: "string", format: "date" }] }, "5", 5],
    [{ allOf: [{ type: ["string", "integer"] }, string] }, "5", "5"],
    [{}, "true", AMBIGUOUS],
    [{}, "yes", "yes"],
  ]) {
    test(`${JSON.stringify(text)} for ${JSON.stringify(schema)}`, () => {
      const kit = createToolkit({ set: createSchema({ field: schema }, ["field"]) });
      const expectedResults = expected === AMBIGUOUS ? ["ambiguous"] : accept({ field: expected });
      assert.deepEqual(readResults(kit, renderGlm(text)), expectedResults);
    });
  }

  test("`null` for an optional string means absent in strict mode, and is ambiguous otherwise", () => {
    const schemas = { set: createSchema({ field: string }) };
    assert.deepEqual(readResults(createToolkit(schemas, { strict: true }), renderGlm("null")), accept({}));
    assert.deepEqual(readResults(createToolkit(schemas), renderGlm("null")), ["ambiguous"]);
  });

  test("`null` is accepted for a nullable property that the wire schema makes optional", () => {
    const schemas = { set: createSchema({ field: { type: ["string", "null"] } }, ["field"]) };
    const kit = createToolkit(schemas, { provider: "openai-compatible" });
    assert.deepEqual(readResults(kit, renderGlm("null")), accept({ field: null }));
  });

  test("the wire schema decides: a value of any type is JSON text in strict mode", () => {
    const kit = createToolkit({ set: createSchema({ field: {} }, ["field"]) }, { strict: true });
    assert.deepEqual(readResults(kit, renderGlm('{"a": 1}')), accept({ field: { a: 1 } }));
  });

  test("a union branch that does not declare the key has no effect", () => {
    const schema = {
      anyOf: [createSchema({ field: string }, ["field"]), createSchema({ other: string }, ["other"])],
    };
    assert.deepEqual(readResults(createToolkit({ set: schema }), renderGlm("5")), accept({ field: "5" }));
  });

  test("an undeclared key follows `unknownKeys`", () => {
    const readWithPolicy = (unknownKeys) =>
      readResults(createToolkit({ set: createSchema({ note: string }) }, { unknownKeys }), renderGlm("5"));
    assert.deepEqual(["reject", "strip", "allow"].map(readWithPolicy), [
      ["invalid"],
      accept({}),
      ["ambiguous"],
    ]);
  });

  test("the feedback names the parameter", () => {
    const [call] = readText(createToolkit({ set: createSchema({ field: {} }) }), renderGlm("5")).calls;
    assert.match(
      call.feedback,
      /- field: the markup does not show this value's type; make a proper tool call$/,
    );
  });
});

describe("value boundaries", () => {
  const kit = createToolkit({ set: createSchema({ field: string, dry_run: { type: "boolean" } }) });
  const wrapQwen = (parameters) => `<function=set>\n${parameters}\n</function>`;

  for (const [description, text, expected] of [
    [
      "a missing end tag",
      wrapQwen("<parameter=field>\na\n<parameter=dry_run>\ntrue\n</parameter>"),
      ["ambiguous"],
    ],
    ["an end tag in a value", wrapQwen("<parameter=field>\na</parameter>b\n</parameter>"), ["syntax"]],
    ["the end of the call in a value", renderGlm("a</arg_value></tool_call>b"), ["ambiguous"]],
    ["text between parameters", wrapQwen("dry_run: true\n<parameter=field>\na\n</parameter>"), ["syntax"]],
    ["a repeated key", renderGlm("a</arg_value><arg_key>field</arg_key><arg_value>b"), ["ambiguous"]],
    ["newlines around an inline value", renderGlm("\na\n"), ["ambiguous"]],
    ["an indented value", wrapQwen("  <parameter=field>\n    a\n  </parameter>"), ["ambiguous"]],
    [
      "newlines around a boolean",
      wrapQwen("<parameter=dry_run>\n true\n </parameter>"),
      accept({ dry_run: true }),
    ],
    ["a second start tag", renderGlm("a<arg_value>b"), ["ambiguous"]],
    ["a damaged DSML tag", "Setting it.<｜DSML｜toolcalls>", ["syntax"]],
    ["a truncated DSML tag", 'Setting it.<｜DSML｜invoke name="se', ["truncated"]],
    ["a final newline", renderGlm("a\n"), accept({ field: "a\n" })],
    [
      "newlines in addition to the layout",
      wrapQwen("<parameter=field>\n\na\n\n</parameter>"),
      accept({ field: "\na\n" }),
    ],
    ["CRLF layout", wrapQwen("<parameter=field>\r\na\r\n</parameter>"), accept({ field: "a" })],
    ["a Gemma backslash", '<|tool_call>call:set{field:<|"|>C:\\new<|"|>}', accept({ field: "C:\\new" })],
    ["a Gemma quote token in a string", '<|tool_call>call:set{field:<|"|>a<|"|>b<|"|>c<|"|>}', ["syntax"]],
    ["a Python variable", "[set(field=[memo])]", ["syntax"]],
    ["adjacent Python strings", '[set(field="a" "b")]', ["syntax"]],
    ["a positional Python argument", '[set("a")]', ["syntax"]],
    ["parameters without their call", "<parameter=field>\na\n</parameter>\n</function>", ["syntax"]],
  ]) {
    test(description, () => assert.deepEqual(readResults(kit, text), expected));
  }
});

describe("limits", () => {
  const kit = createToolkit({ set: createSchema({ field: string }) });

  for (const [description, text] of [
    ["length", renderGlm("a".repeat(4 * 1024 * 1024))],
    ["escaped length", renderGlm("\0".repeat(1024 * 1024))],
    ["Gemma depth", `<|tool_call>call:set{field:${"[".repeat(100_000)}`],
    ["call count", renderGlm("a").repeat(33)],
    ["element depth", `]<]minimax[>[<invoke name="set">${"]<]minimax[>[<field>".repeat(100_000)}`],
    ["JSON depth", `<function=set>${'{"field":'.repeat(100_000)}`],
    ["delimiter count", "<tool_call>".repeat(100_000)],
  ]) {
    test(description, () => assert.deepEqual(readResults(kit, text), ["limit"]));
  }
});

describe("an unquoted word in an envelope", () => {
  const kit = createToolkit({ set: createSchema({ to: string, mode: { enum: ["None", null] } }) });
  const envelopes = [
    '<tool_call>{"name": "set", "arguments": @}</tool_call>',
    '<tool_call>{"type": "function", "function": {"name": "set", "arguments": @}}</tool_call>',
    '[TOOL_CALLS][{"name": "set", "arguments": {"to": "a"}}, {"name": "set", "arguments": @}]',
    '{"tool_calls": [{"name": "set", "arguments": @}]}',
  ];
  for (const envelope of envelopes) {
    test(`is checked as in a real call: ${envelope}`, () => {
      const readLastCall = (json) => readText(kit, envelope.replace("@", json)).calls.at(-1);
      assert.equal(readLastCall('{"to": user.account_id}').issues[0].code, "placeholder");
      assert.equal(readLastCall('{"mode": None}').issues[0].code, "ambiguous-null");
      const { value, repairs } = readLastCall('{"to": Ada}');
      assert.deepEqual(
        [value, repairs.map(({ code }) => code)],
        [{ to: "Ada" }, ["from-text", "unquoted-value"]],
      );
    });
  }
});

test("a call is refused if the message starts with a tag that is still open", () => {
  const kit = createToolkit({ set: createSchema({ field: string }) });
  assert.deepEqual(readResults(kit, `<reflection>\nMaybe this:\n${renderGlm("a")}`), ["syntax"]);
  assert.deepEqual(readResults(kit, `<plan>Set it.</plan>\n${renderGlm("a")}`), accept({ field: "a" }));
});
