import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool } from "toolgate";
import {
  clickButton,
  copyAndRead,
  getEditor,
  getEditorText,
  getHeadline,
  getRegion,
  getUnderlinedText,
  openPlayground,
  PAY_TOOL,
  pasteText,
} from "../page.js";

test("each parse preset shows the expected result and underlines", async (t) => {
  const page = await openPlayground(t);
  for (const [name, expectedHeadline, expectedUnderlines] of [
    ["Whole response", /^2 of 3 calls rejected$/, ['\\"51877\\"', '\\"broken\\"', "{"]],
    [
      "Repairable JSON",
      /^Accepted after \d+ repairs$/,
      [
        "Sure! Here's the call:",
        "```json",
        "order_id",
        "'",
        '"2"',
        "'Defective'",
        "// handle came off",
        '"37.50"',
        "True",
        ",",
      ],
    ],
    ["Invalid values", /^Rejected: invalid$/, ['"48213"', '"two"', '"broken"', '"curency"']],
    ["Truncated", /^Rejected: truncated$/, ["3"]],
    ["Syntax error", /^Rejected: syntax$/, ["*"]],
    ["Two objects", /^Rejected: ambiguous$/, ["{"]],
    ["“1,250”", /^Rejected: invalid$/, ['"1,250"']],
    ["In an envelope", /^Accepted after/, ["<tool_call>", '"arguments"', "{"]],
  ]) {
    await clickButton(page, name);
    assert.match(await getHeadline(page), expectedHeadline, name);
    assert.deepEqual(await getUnderlinedText(page, "Model output"), expectedUnderlines, name);
  }
});

test("the result matches the library's, and updates on edits and option changes", async (t) => {
  const page = await openPlayground(t);
  const text = '{"to": "Ada", "cents": 0, "memo": "x"}';
  const { feedback } = defineTool({ name: "pay", schema: PAY_TOOL.parameters }).parse(text);
  await pasteText(page, "Tool or schema", PAY_TOOL);
  await pasteText(page, "Model output", text);
  assert.equal(await copyAndRead(page, "feedback"), feedback);
  assert.match(
    await getRegion(page, "Feedback for the model").innerText(),
    new RegExp(`${feedback.length} characters`),
  );

  await page.getByRole("button", { name: /^cents expected/ }).press("Enter");
  await page.keyboard.type("250");
  assert.deepEqual(await getUnderlinedText(page, "Model output"), ['"memo"']);
  await page.getByLabel("Unknown keys").selectOption("strip");
  assert.deepEqual(JSON.parse(await copyAndRead(page, "value")), { to: "Ada", cents: 250 });
  await page.getByLabel("Finish reason").selectOption("length");
  assert.equal(await getHeadline(page), "Rejected: truncated");
  assert.match(await page.locator(".banner:visible").innerText(), /“Finish reason” is set to length/);
});

test("a call written for a converted definition is decoded", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, "Tool or schema", { type: "object", additionalProperties: { type: "integer" } });
  await page.getByLabel("Written for").selectOption("OpenAI Chat (strict)");
  await pasteText(page, "Model output", '{"value": [{"key": "a", "value": 1}, {"key": "b", "value": "x"}]}');
  assert.deepEqual(await getUnderlinedText(page, "Model output"), ['"x"']);
  await pasteText(page, "Model output", '{"value": [{"key": "a", "value": 1}]}');
  assert.deepEqual(JSON.parse(await copyAndRead(page, "value")), { a: 1 });
});

test("underlines follow the library's ranges in lenient text", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, "Tool or schema", PAY_TOOL);
  for (const [text, expected] of [
    ['{"to": "Ada", "cents": 0, "params": {"cents": 7}}', ["0", '"params"']],
    ['{"to": "a 27" monitor", "cents": 0}', ["0"]],
    ["{to: Ada, cents: -3}", ["-3"]],
    [String.raw`"{\"to\": \"Ada\", \"cents\": -4}"`, ["-4"]],
    ['{"to": "a longer draft", "cents": 100}</think>{"to": "Ada", "cents": -5}', ["-5"]],
    [`See [${"the long manual ".repeat(5)}](manual.md).\n{"to": "Ada", "cents": -6}`, ["-6"]],
  ]) {
    await pasteText(page, "Model output", text);
    assert.deepEqual(await getUnderlinedText(page, "Model output"), expected, text);
  }
});

test("without a tool only the syntax is checked, and the repair option applies", async (t) => {
  const page = await openPlayground(t);
  await getEditor(page, "Tool or schema").press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await pasteText(page, "Model output", "[1, 2,]");
  assert.equal(await getHeadline(page), "Parsed after 1 repair");
  await page.getByRole("combobox", { name: "Repairs" }).selectOption("off");
  assert.equal(await getHeadline(page), "Rejected: syntax");
});

test("a stream replay shows partial values, then the final result", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, "Tool or schema", PAY_TOOL);
  await pasteText(page, "Model output", '{"to": "Ada Lovelace", "cents": "250"}');
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await clickButton(page, "Stream");
  await page.clock.runFor(190);
  assert.equal(await getHeadline(page), "Streaming");
  assert.deepEqual(JSON.parse(await getEditorText(page, "Value")), { to: "Ada " });
  await page.clock.runFor(1000);
  assert.equal(await getHeadline(page), "Accepted after 1 repair");

  await clickButton(page, "Stream");
  await page.clock.runFor(100);
  await getEditor(page, "Model output").press("ControlOrMeta+End");
  await page.keyboard.press("Backspace");
  await page.clock.runFor(100);
  assert.equal(await getHeadline(page), "Rejected: truncated");
});
