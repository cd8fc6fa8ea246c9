import assert from "node:assert/strict";
import { test } from "node:test";
import { lint, providers, toolkit } from "toolgate";
import { readJsonLines, skip } from "../../support/corpus.js";
import {
  clickButton,
  copyAndRead,
  getHeadline,
  getRegion,
  getRows,
  getUnderlinedText,
  isInView,
  openPlayground,
  openTab,
  PAY_TOOL,
  pasteText,
} from "../page.js";

const getTargetRadio = (page, name) => page.getByRole("radio", { name });
const getRadioLabels = (page) =>
  page.getByRole("radio").evaluateAll((radios) => radios.map((radio) => radio.ariaLabel));

test("the grid shows lint results per provider, and the definition matches the library's", async (t) => {
  const page = await openPlayground(t);
  const tool = { ...PAY_TOOL, parameters: { ...PAY_TOOL.parameters, required: ["to"] } };
  await openTab(page, "Convert a tool");
  await pasteText(page, "Tool or schema", tool);
  assert.equal(await page.locator(".tile").count(), providers.length);

  await getTargetRadio(page, "OpenAI Chat (strict): 2 errors").check();
  assert.equal(await getHeadline(page), "OpenAI Chat (strict) would reject the original");
  assert.deepEqual(await getUnderlinedText(page, "Tool or schema"), ['"parameters"', '"cents"']);
  const kit = toolkit([tool], { provider: "openai" });
  assert.deepEqual(JSON.parse(await copyAndRead(page, "definition")), kit.definitions);
  const changes = await getRegion(page, "Changes made by conversion")
    .locator(".message > span")
    .allTextContents();
  assert.deepEqual(
    changes,
    kit.changes.map((change) => change.message),
  );

  await getTargetRadio(page, "Anthropic: accepted").check();
  assert.equal(await getHeadline(page), "Anthropic accepts the schema");
  assert.deepEqual(await getUnderlinedText(page, "Tool or schema"), []);
});

test("a portable schema passes lint for every non-strict target", async (t) => {
  const page = await openPlayground(t);
  const to = { type: "string", description: "Who gets it." };
  const parameters = { type: "object", properties: { to }, required: ["to"] };
  await openTab(page, "Convert a tool");
  await pasteText(page, "Tool or schema", { ...PAY_TOOL, parameters });
  const rejectingLabels = (await getRadioLabels(page)).filter((label) => !/\(strict\)|accepted/.test(label));
  assert.deepEqual(rejectingLabels, []);

  await page.getByRole("radio", { name: /^MCP/ }).check();
  await pasteText(page, "Tool or schema", [PAY_TOOL, { name: "broken", parameters: { $ref: "#/nowhere" } }]);
  assert.equal(await getHeadline(page), "MCP would reject 1 of 2 tools");
});

test("each convert preset fails lint before conversion and passes after it", async (t) => {
  const page = await openPlayground(t);
  await openTab(page, "Convert a tool");
  for (const name of ["Optional fields", "Pydantic model", "MCP listing", "Union at the root"]) {
    await clickButton(page, name);
    assert.match(await getHeadline(page), /would reject/, name);
    await pasteText(page, "Tool or schema", await copyAndRead(page, "definition"));
    assert.match(await getHeadline(page), /accepts the (?:original|schema)/, name);
  }
});

const createChatTool = (fields) => ({ type: "function", function: { ...PAY_TOOL, ...fields } });

async function openConvertTab(t, targetName, options) {
  const page = await openPlayground(t, options);
  await openTab(page, "Convert a tool");
  await getTargetRadio(page, targetName).check();
  return page;
}

test("every tool of a real listing is reachable, and the filter narrows the list", { skip }, async (t) => {
  const tools = readJsonLines("tools/mcp-github.jsonl").map(({ name, description, schema }) => ({
    name,
    description,
    inputSchema: schema,
  }));
  const definitions = tools.map(({ inputSchema, ...metadata }) =>
    createChatTool({ ...metadata, parameters: inputSchema, strict: true }),
  );
  const errors = lint(definitions, { provider: "openai" }).filter(({ isWarning }) => !isWarning);
  const expectedRows = Array.from(
    Map.groupBy(errors, ({ tool }) => tool),
    ([name, { length }]) => [name, `${length} error${length > 1 ? "s" : ""}`],
  );
  const page = await openConvertTab(t, /^OpenAI Chat \(strict/);
  await pasteText(page, "Tool or schema", tools.map((tool) => JSON.stringify(tool)).join("\n"));
  assert.equal(await getHeadline(page), `OpenAI Chat (strict) would reject all ${tools.length} tools`);
  assert.deepEqual(await getRows(page), expectedRows);
  assert.ok(await isInView(page.getByRole("button", { name: "Copy the definition" })));

  const { tool, message } = errors.at(-1);
  await page.getByRole("searchbox").fill(tool);
  assert.deepEqual(await getRows(page), [expectedRows.at(-1)]);
  assert.ok((await getRegion(page, "Errors in the original").innerText()).includes(message));
});

test("findings beyond the first page are reachable", async (t) => {
  const page = await openConvertTab(t, /^OpenAI Chat \(strict/);
  const properties = Object.fromEntries(
    Array.from({ length: 130 }, (_, index) => [`p${index}`, { type: "string" }]),
  );
  await pasteText(page, "Tool or schema", {
    type: "object",
    properties,
    required: [],
    additionalProperties: false,
  });
  const errors = getRegion(page, "Errors in the original");
  await clickButton(errors, "Show more (30 remaining)");
  assert.equal(await errors.locator(".diagnostic").count(), 130);
  assert.match(await page.locator(":focus").innerText(), /p100/);
});

test("input that would get a 400 is never reported as accepted", async (t) => {
  const page = await openConvertTab(t, /^OpenAI Chat:/);
  const { parameters, ...metadata } = PAY_TOOL;
  for (const [tools, expected] of [
    [[createChatTool()], "accepts the original"],
    [
      [
        createChatTool({
          strict: true,
          parameters: { ...parameters, required: ["to"], additionalProperties: false },
        }),
      ],
      "would reject the original",
    ],
    [[{ ...metadata, input_schema: parameters }], "would reject the envelope"],
    [[createChatTool(), createChatTool()], "would reject 1 of 2 tools"],
    [[createChatTool(), createChatTool({ name: undefined })], "would reject 1 of 2 tools"],
    [
      [createChatTool({ parameters: { type: "object", properties: { to: { $ref: "#/nowhere" } } } })],
      "would reject the original",
    ],
  ]) {
    await pasteText(page, "Tool or schema", { model: "m", tools });
    assert.equal(await getHeadline(page), `OpenAI Chat ${expected}`, JSON.stringify(tools));
  }
});

test("the copied definition keeps the supported fields, and lists the omitted ones", async (t) => {
  const page = await openConvertTab(t, /^OpenAI Responses:/);
  const getNotice = () => getRegion(page, "Converted definition").locator(".notice").innerText();
  const parameters = { type: "object", properties: { id: { enum: [JSON.rawJSON("1234567890123456789")] } } };
  const broken = { type: "function", name: "broken", parameters: { $ref: "#/nowhere" } };
  await pasteText(page, "Tool or schema", [
    { type: "web_search" },
    { type: "function", ...PAY_TOOL, parameters },
    broken,
  ]);
  const copied = await copyAndRead(page, "definition");
  assert.deepEqual(
    JSON.parse(copied).map(({ name, type }) => name ?? type),
    ["web_search", "pay"],
  );
  assert.match(copied, /1234567890123456789/);
  assert.match(await getNotice(), /^Omitted: 1 tool \(broken\)/);

  const annotations = { destructiveHint: true };
  await pasteText(page, "Tool or schema", { name: "pay", inputSchema: PAY_TOOL.parameters, annotations });
  assert.match(await getNotice(), /^Omitted: 1 field/);
  await getTargetRadio(page, /^MCP/).check();
  assert.deepEqual(JSON.parse(await copyAndRead(page, "definition"))[0].annotations, annotations);

  await getTargetRadio(page, /^OpenAI Chat:/).check();
  const request = {
    response_format: { type: "json_schema", json_schema: { name: "pay", schema: PAY_TOOL.parameters } },
  };
  await pasteText(page, "Tool or schema", request);
  const { response_format: format, ...otherFields } = JSON.parse(await copyAndRead(page, "definition"));
  assert.deepEqual([format.type, format.json_schema.name, otherFields], ["json_schema", "pay", {}]);
});

test("129 tools fill the grid, and Copy is disabled while there is no definition", async (t) => {
  const page = await openConvertTab(t, /^OpenAI Chat:/);
  const copyButton = page.getByRole("button", { name: "Copy the definition" });
  await pasteText(
    page,
    "Tool or schema",
    Array.from({ length: 129 }, (_, index) => ({ ...PAY_TOOL, name: `pay_${index}` })),
  );
  assert.equal(await getHeadline(page), "OpenAI Chat would reject a request with 129 tools");
  assert.match(await getRegion(page, "Converted definition").innerText(), /not converted.*128/);
  assert.ok(await copyButton.isDisabled());
  await getTargetRadio(page, "MCP: accepted").check();
  assert.equal(JSON.parse(await copyAndRead(page, "definition")).length, 129);
  await pasteText(page, "Tool or schema", "{");
  assert.ok(await copyButton.isDisabled());
});
