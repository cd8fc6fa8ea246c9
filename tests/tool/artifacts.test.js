// Generation artifacts: valid strings that contain chat template markup or a misread escape.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, parseJson, responseFormat, toolkit } from "toolgate";
import {
  array,
  assertRows,
  boolean,
  createTool,
  object,
  string,
  summarizeResult,
} from "../support/tables.js";

const raw = String.raw;
const schema = object({
  memo: string,
  title: string,
  dry_run: { ...boolean, default: false },
  files: array(string),
  stop: { enum: ["end<|eot|>"] },
});
const pay = createTool(schema, { defaults: false });
const SWALLOWED = 'Close March.</memo>\n<parameter name="dry_run">true';

/** Tests each string as the value of `memo`, in text and in object input. */
function testMemos(title, expected, memos) {
  test(title, () =>
    assertRows(
      memos.flatMap((memo) => [{ memo }, JSON.stringify({ memo })].map((input) => ({ memo, input }))),
      ({ input }) => summarizeResult(pay.parse(input)),
      ({ memo }) => expected ?? [{ memo }],
    ),
  );
}

testMemos("a string that swallowed the next parameter is rejected", "syntax/template-markup", [
  SWALLOWED,
  'Rent", "dry_run": true',
  'Rent</memo><parameter name="undeclared">1',
  'Rent</parameter>\n<parameter name="title">May</parameter>\n<parameter name="dry_run">true',
  "Rent\n</parameter>\n<parameter=dry_run>\ntrue",
  "Rent</x:parameter>\n<x:parameter name='dry_run'>true",
  'Rent</content>\n<parameter name="dry_run">true',
  'Rent\n<parameter name="dry_run">true',
  'Rent<parameter name="dry_run">true</parameter>',
  '<parameter name="dry_run">true',
  '<p>Rent</p></memo>\n<parameter name="dry_run">true',
  "Rent</memo>\n<dry_run>true</dry_run>",
  "Rent</memo> <title>May",
  "Rent</parameter><dry_run>true",
  "Rent<arg_key>dry_run</arg_key><arg_value>true",
  "Rent</arg_value>\n<arg_key>title</arg_key>\n<arg_value>May",
  'Rent</｜DSML｜parameter>\n<｜DSML｜parameter name="dry_run" string="false">true',
  'Rent<|"|>,dry_run:true',
  "Rent<escape>,dry_run:true",
  'Rent", dry_run=True',
  "Rent', 'dry_run': True",
  'See <b>this</b>.\n<parameter name="dry_run">true',
  'Rent</memo>\n<arg name="dry_run">true',
  'Rent</param>\n<param name="dry_run">true',
  "Rent]<]minimax[>[</memo>]<]minimax[>[<dry_run>true",
]);

testMemos("a string with a template token at either end is rejected", "syntax/template-markup", [
  "Rent</arg_value>",
  "Rent</parameter>",
  "Rent\n</parameter>\n",
  "Rent</memo>",
  "Rent</memo>\n</invoke>",
  "<b>Rent</b></parameter>\n</function>\n</tool_call>",
  "Rent</minimax:tool_call>",
  "Rent</｜DSML｜parameter>",
  "Rent<tool_call>",
  "Rent<|im_end|>",
  "Rent<|call|>",
  "Rent\n<|tool_call_end|>",
  "Rent<tool_call|>",
  "Rent<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
  "Rent<end_of_turn>",
  "Rent</s>",
  "Rent</think>",
  "Rent]<]minimax[>[",
  'Rent<|"|>',
  '<|"|>Rent',
  '<|"|>Rent<|"|>',
  "<escape>Rent<escape>",
  "<arg_value>Rent",
  "<|begin_of_box|>Rent<|end_of_box|>",
  "<|tool_call_argument_begin|>Rent",
  "<parameter=memo>\nRent",
]);

testMemos("a string that is or discusses markup is accepted", undefined, [
  "<|im_end|>",
  "</arg_value>",
  "The stop token is <|im_end|>",
  "<|endoftext|> separates documents",
  "Split at `</parameter>`",
  "<|image|>Describe this",
  "These are the tenants', title: unknown",
  "{'memo': 'Rent', 'dry_run': True}",
  "<|im_start|>user\nHi<|im_end|>",
  "<s>[INST] Hi [/INST] Hello</s>",
  "One story.\n<|endoftext|>",
  "<memo>Rent</memo>",
  "<memo>Rent</memo><title>May</title>",
  "<h1>Rent</h1><title>May</title>",
  "</head><title>May</title>",
  '<parameter name="title">May</parameter>',
  '  <value>1</value>\n</parameter>\n<parameter name="timeout">',
  'Write <parameter name="title"> before the title.',
  'Example:\n```\n<parameter name="title">May\n```',
  '<invoke name="pay">\n<parameter name="memo">a</parameter>\n<parameter name="title">b</parameter>\n</invoke>',
  "<tool_call>pay<arg_key>title</arg_key><arg_value>May</arg_value></tool_call>",
  '<tool_call>{"name": "pay"}</tool_call>',
  'call:pay{memo:<|"|>a<|"|>,title:<|"|>b<|"|>}',
  "std::vector<parameter>",
  "<think>Rent</think>",
  "]<]minimax[>[",
  'Rent</string>\n<string name="title">May</string>',
  'print(", title: ", title)',
  "print <| parse <|> fail",
  "Ada <ada@example.org>",
  "a < b > c",
]);

const decodeLiteral = (literal) => JSON.parse(`"${literal}"`);

testMemos(
  "a valid escape that was meant as a backslash is rejected",
  "ambiguous/control-escape",
  [
    raw`$\frac{1}{2}$`,
    raw`\frac12`,
    raw`x + 2\beta`,
    raw`\begin{matrix}`,
    raw`\forall x`,
    raw`$a \times b$`,
    raw`\theta = 1`,
    raw`5 \text{ cm}`,
    raw`$x \neq y$`,
    raw`\nabla f`,
    raw`a \rightarrow b`,
    raw`\bword\b`,
    raw`\b\\d+\b`,
    raw`D:\backup\fonts`,
    raw`copy E:\files to the server`,
    raw`C:\\Program Files\foo`,
    raw`.\build`,
    raw`src\bin`,
    raw`docs\faq.md`,
    raw`%APPDATA%\fonts`,
    raw`C:\temp\new`,
    raw`copy C:\temp\new.txt to the server`,
    raw`E:\reports\notes.txt`,
  ].map(decodeLiteral),
);

testMemos(
  "a control character that was meant as one is accepted",
  undefined,
  [
    raw`page one\fPage two`,
    raw`the first page\fand the next`,
    raw`one\n\f\ntwo`,
    raw`N\bNA\bAM\bME\bE _\bfile`,
    raw`10%\b\b\b20%`,
    raw`typo\b\b\b\bword`,
    raw`abc\b`,
    raw`|\b/\b-\b\\`,
    raw`A:\nyes\nno`,
    raw`Q:\twhy`,
    raw`C:\nNone of these`,
    raw`Files on C:\nreadme.txt\nnotes.txt`,
    raw`C:\\a.txt\nC:\\b.txt`,
    raw`name\tage\nana\t7`,
    raw`buildscript {\n\text{\n}}`,
    raw`x = $1\nu = 2`,
    raw`Rent is $5.\ne.g. $6 with fees`,
    raw`$\\frac{1}{2} \\times \\beta$`,
  ].map(decodeLiteral),
);

test("artifacts are found in items, keys and JSON text, with their paths", () => {
  const getPath = (input, tool = pay) => tool.parse(input).issues?.[0].path;
  assert.deepEqual(getPath({ files: ["a", 'b<|"|>'] }), ["files", 1]);
  assert.deepEqual(getPath({ files: JSON.stringify(["a", 'b<|"|>']) }), ["files", 1]);
  assert.deepEqual(getPath({ '<|"|>a<|"|>': 1 }, createTool({ type: "object" })), ['<|"|>a<|"|>']);
  assert.deepEqual(getPath(raw`{"memo": "a\u003c|im_end|>"}`), ["memo"]);
});

test("a default does not hide a swallowed parameter, and an enum member is never an artifact", () => {
  assert.equal(createTool(schema).parse({ memo: 'Rent\n<parameter name="dry_run">true' }).ok, false);
  assert.equal(pay.parse({ stop: "end<|eot|>" }).ok, true);
});

test("the feedback says what to write instead", () => {
  const getLine = (memo) => pay.parse({ memo }).feedback.split("\n- ")[1];
  assert.deepEqual([SWALLOWED, "a</arg_value>", "\frac{1}{2}"].map(getLine), [
    'memo: the string runs into markup for "dry_run"; end it before the markup, and send "dry_run" as its own property',
    raw`memo: the string starts or ends with the template token "\u003c/arg_value>"; send it without the token`,
    raw`memo: \f was read as a control character; write every literal backslash as \\`,
  ]);
});

test("`validate`, `parseJson`, a handler's output and `prepare` are exempt", async () => {
  const value = { memo: SWALLOWED };
  assert.equal(pay.validate(value).ok, true);
  assert.deepEqual(parseJson(JSON.stringify(value)).value, value);
  const cleaning = createTool(schema, { prepare: ({ memo }) => ({ memo: memo.split("<")[0] }) });
  assert.equal(cleaning.parse(value).value.memo, "Close March.");

  const echo = defineTool({ name: "echo", schema: object({}), outputSchema: schema, run: () => value });
  const content = [{ type: "tool_use", id: "a", name: "echo", input: {} }];
  const kit = toolkit([echo], { provider: "anthropic" });
  const { calls } = await kit.execute({ role: "assistant", content, stop_reason: "tool_use" });
  assert.equal(calls[0].outcome, "done");
});

test("`rejectArtifacts: false` accepts artifacts wherever parse options apply", () => {
  const value = { memo: SWALLOWED };
  for (const rejectArtifacts of [undefined, false]) {
    const options = { provider: "anthropic", rejectArtifacts };
    const results = [
      createTool(schema, options).parse(value).ok,
      !createTool(schema, options)["~standard"].validate(value).issues,
      toolkit([{ name: "pay", input_schema: schema }], options).parse("pay", value).ok,
      responseFormat(schema, options).parse(value).ok,
    ];
    assert.deepEqual(results, Array(4).fill(rejectArtifacts === false));
  }
});

testMemos("JSON members in a string are accepted if its quotes pair up or no property is lost", undefined, [
  '{"title": "Rent", "dry_run": true}',
  'Rent", "undeclared": true',
]);
