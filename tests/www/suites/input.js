import assert from "node:assert/strict";
import { test } from "node:test";
import {
  clickButton,
  getEditor,
  getEditorText,
  getHeadline,
  getRegion,
  getUnderlinedText,
  openPlayground,
  openTab,
  PAY_TOOL,
  pasteText,
  waitUntilReady,
} from "../page.js";

const TOOL_EDITOR = "Tool or schema";
const CALL_TEXT = '{\n  "to": "Zoë 💶\uFFFD",\n  "cents": 0\n}';

async function dropFiles(page, name, ...files) {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const bytes of files) transfer.items.add(new File([Uint8Array.from(bytes)], "saved.json"));
      return transfer;
    },
    files.map((bytes) => [...bytes]),
  );
  await getEditor(page, name).dispatchEvent("drop", { dataTransfer });
}

test("a tool is extracted from each supported envelope", async (t) => {
  const page = await openPlayground(t);
  const { parameters, ...metadata } = PAY_TOOL;
  await pasteText(page, "Model output", CALL_TEXT);
  for (const pasted of [
    parameters,
    { type: "function", function: PAY_TOOL },
    { model: "m", messages: [], tools: [{ type: "web_search" }, { type: "function", ...PAY_TOOL }] },
    { jsonrpc: "2.0", id: 1, result: { tools: [{ ...metadata, inputSchema: parameters }] } },
    [{ ...metadata, input_schema: parameters }],
    { tools: [{ functionDeclarations: [PAY_TOOL] }] },
    { toolConfig: { tools: [{ toolSpec: { ...metadata, inputSchema: { json: parameters } } }] } },
    { response_format: { type: "json_schema", json_schema: { name: "pay", schema: parameters } } },
    `DEBUG request: ${JSON.stringify({ ...PAY_TOOL, strict: true })
      .replaceAll('"', "'")
      .replace("true", "True")}`,
  ]) {
    await pasteText(page, TOOL_EDITOR, pasted);
    assert.deepEqual(await getUnderlinedText(page, "Model output"), ["0"], JSON.stringify(pasted));
  }
  await clickButton(page, "Format");
  assert.equal(
    await getEditorText(page, TOOL_EDITOR),
    JSON.stringify({ ...PAY_TOOL, strict: true }, null, 2),
  );

  await pasteText(page, TOOL_EDITOR, [{ name: "other", parameters: { type: "object" } }, PAY_TOOL]);
  assert.equal(await getHeadline(page), "Accepted as written");
  await page.getByRole("combobox", { name: "Tool" }).selectOption("pay");
  assert.equal(await getHeadline(page), "Rejected: invalid");
});

test("an invalid tool is underlined, and no call is accepted", async (t) => {
  const page = await openPlayground(t);
  for (const [text, expectedUnderline, message] of [
    ['{"type": "object",\n "properties": @}', "@", /line 2, column 16/],
    ['{"properties": {"a": {"$ref": "#/nowhere"}}}', '"$ref"', /nowhere/],
    ['{"to": "Ada"}', undefined, /no tool was found/],
    ['{"name": "pay", "arguments": {"to": "Ada"}}', '"arguments"', /has no "parameters"/],
    ['{"name": "pay", "paramters": {"type": "object"}}', '"paramters"', /has no "parameters"/],
  ]) {
    await pasteText(page, TOOL_EDITOR, text);
    assert.equal(await getHeadline(page), "The tool is invalid", text);
    assert.deepEqual(
      await getUnderlinedText(page, TOOL_EDITOR),
      expectedUnderline ? [expectedUnderline] : [],
    );
    assert.match(await getRegion(page, "Tools").locator(".source-issues").innerText(), message);
  }
});

test("arguments for an invalid tool are not checked against another tool", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, TOOL_EDITOR, [
    { name: "pay", parameters: { $ref: "#/nowhere" } },
    { name: "open", parameters: { type: "object" } },
  ]);
  assert.equal(await getHeadline(page), "The tool is invalid");
  await page.getByRole("combobox", { name: "Tool" }).selectOption("open");
  assert.equal(await getHeadline(page), "Accepted as written");
});

test("files decode from UTF-8 and UTF-16, and a rejected file leaves the text unchanged", async (t) => {
  const page = await openPlayground(t);
  const windowsText = `\uFEFF${CALL_TEXT.replaceAll("\n", "\r\n")}`;
  const chooser = page.waitForEvent("filechooser");
  await clickButton(getRegion(page, "Tools"), "Open");
  await (await chooser).setFiles({
    name: "pay.json",
    mimeType: "application/json",
    buffer: Buffer.from(`\uFEFF${JSON.stringify(PAY_TOOL)}`),
  });
  await getEditor(page, TOOL_EDITOR).getByText("Pay someone.").waitFor();

  for (const bytes of [
    Buffer.from(windowsText),
    Buffer.from(windowsText, "utf16le"),
    Buffer.from(windowsText, "utf16le").swap16(),
  ]) {
    await pasteText(page, "Model output", "{}");
    await dropFiles(page, "Model output", bytes);
    await getEditor(page, "Model output").getByText("cents").waitFor();
    assert.equal(await getEditorText(page, "Model output"), CALL_TEXT);
    assert.deepEqual(await getUnderlinedText(page, "Model output"), ["0"]);
  }
  for (const [files, message] of [
    [[Buffer.from('{"to": "Zoë"}', "latin1")], "Save it as UTF-8"],
    [[Buffer.from("{}", "utf16le")], "Save it as UTF-8"],
    [[Buffer.from("")], "it is empty"],
    [[Buffer.from("{}"), Buffer.from("{}")], "one file at a time"],
  ]) {
    await dropFiles(page, "Model output", ...files);
    await page.getByRole("alert").getByText(message).waitFor();
    assert.equal(await getEditorText(page, "Model output"), CALL_TEXT);
  }
  await dropFiles(page, "Model output", Buffer.from("{}"));
  await page.locator(".alert").waitFor({ state: "detached" });
});

test("HTML in pasted input is rendered as text", async (t) => {
  const page = await openPlayground(t);
  const markup = "<b id=pasted>bold</b>";
  const parameters = { type: "object", properties: { [markup]: { enum: [markup] } } };
  await pasteText(page, TOOL_EDITOR, [{ name: markup, description: markup, parameters }, PAY_TOOL]);
  await pasteText(page, "Model output", { [markup]: "<i id=pasted>" });
  for (const tab of ["Check a call", "Convert a tool"]) {
    await openTab(page, tab);
    assert.ok(
      (await page.getByRole("tabpanel").locator(".diagnostics").first().innerText()).includes(markup),
    );
    assert.equal(await page.locator("#pasted").count(), 0);
  }
});

test("Format keeps the digits of every number", async (t) => {
  const page = await openPlayground(t);
  for (const [text, numbers] of [
    [
      '{"enum": [1234567890123456789, 1.0, 0.1234567890123456789012]}',
      ["1234567890123456789", "1.0", "0.1234567890123456789012"],
    ],
    [
      "{'enum': [1234567890123456789, 0.1234567890123456789012, 1e-400]}",
      ["1234567890123456789", "0.1234567890123456789012", "1e-400"],
    ],
  ]) {
    await pasteText(page, TOOL_EDITOR, text);
    await clickButton(page, "Format");
    assert.equal(
      await getEditorText(page, TOOL_EDITOR),
      `{\n  "enum": [\n    ${numbers.join(",\n    ")}\n  ]\n}`,
    );
  }
});

test("Format keeps the digits of a number in JSON Lines", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, TOOL_EDITOR, '{"const": 1.50}\n{"const": 0.1234567890123456789012}');
  await clickButton(page, "Format");
  assert.equal(
    (await getEditorText(page, TOOL_EDITOR)).replaceAll(/\s/g, ""),
    '[{"const":1.50},{"const":0.1234567890123456789012}]',
  );
});

test("Format is disabled while it would remove a comment", async (t) => {
  const page = await openPlayground(t);
  const formatButton = page.getByRole("button", { name: "Format", exact: true });
  await pasteText(page, TOOL_EDITOR, '{"type": "object" // in cents\n}');
  assert.equal(await formatButton.isDisabled(), true);
  await pasteText(page, TOOL_EDITOR, '{"type": "object", "description": "// in cents"}');
  assert.equal(await formatButton.isDisabled(), false);
});

test("of a 1.25 MB line and its value, only the visible part is ever rendered", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, TOOL_EDITOR, { type: "object" });
  const peak = await page.evaluateHandle(() => {
    const peak = { length: 0 };
    new MutationObserver(() => {
      peak.length = Math.max(peak.length, document.body.textContent.length);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
    return peak;
  });
  for (const value of [Array(45_000).fill({ sku: "MUG-01", count: 2 }), "lorem ipsum ".repeat(105_000)]) {
    await pasteText(page, "Model output", { value });
    assert.equal(await getHeadline(page), "Accepted as written");
  }
  const { length } = await peak.jsonValue();
  assert.ok(length < 200_000, `${length} characters were rendered`);
});

test("undo after a reload keeps the restored text", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, TOOL_EDITOR, PAY_TOOL);
  await pasteText(page, "Model output", CALL_TEXT);
  await page.reload();
  await waitUntilReady(page);
  for (const [name, expected] of [
    [TOOL_EDITOR, JSON.stringify(PAY_TOOL)],
    ["Model output", CALL_TEXT],
  ]) {
    await getEditor(page, name).press("ControlOrMeta+z");
    assert.equal(await getEditorText(page, name), expected);
  }
});

test("full storage shows an alert until a save succeeds, and a reload does not restore an older draft", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, "Model output", '{"older": 1}');
  await page.evaluate(() => {
    for (let length = 2 ** 23; length >= 1; length /= 2) {
      try {
        sessionStorage.setItem(`filler${length}`, "x".repeat(length));
      } catch {}
    }
  });
  const largerOutput = { newer: "x".repeat(500) };
  await pasteText(page, "Model output", largerOutput);
  assert.match(await page.getByRole("alert").innerText(), /a reload will discard your text/);
  await pasteText(page, "Model output", '{"older": 2}');
  assert.equal(await page.locator(".alert").count(), 0);
  await pasteText(page, "Model output", largerOutput);
  await page.reload();
  await waitUntilReady(page);
  assert.doesNotMatch(await getEditorText(page, "Model output"), /older/);
});

test("undo restores user text that a preset replaced", async (t) => {
  const page = await openPlayground(t);
  await pasteText(page, "Model output", CALL_TEXT);
  await clickButton(page, "Truncated");
  await clickButton(page, "Repairable JSON");
  await clickButton(page, "Undo");
  assert.equal(await getEditorText(page, "Model output"), CALL_TEXT);
});
