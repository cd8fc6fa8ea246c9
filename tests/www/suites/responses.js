import assert from "node:assert/strict";
import { test } from "node:test";
import { providers, toolkit } from "toolgate";
import { createMockProvider } from "../../support/mock-provider/index.js";
import {
  copyAndRead,
  getEditorText,
  getHeadline,
  getRows,
  getUnderlinedText,
  openPlayground,
  PAY_TOOL,
  pasteText,
} from "../page.js";

const TOOLS = [{ name: "lookup", parameters: { type: "object" } }, PAY_TOOL];
const createPayCall = (cents) => ({ name: "pay", arguments: { to: "Ada", cents } });
const CALLS = [
  createPayCall(-7),
  createPayCall("12"),
  { name: "missing", arguments: {} },
  ...Array.from({ length: 7 }, (_, index) => createPayCall(index + 1)),
];

const messages = [{ role: "user", content: "Pay Ada." }];
const REQUESTS = {
  openai: ["/v1/chat/completions", { messages }],
  "openai-responses": ["/v1/responses", { input: messages }],
  anthropic: ["/v1/messages", { messages, max_tokens: 1000 }],
  gemini: [
    "/v1beta/models/m:generateContent",
    { contents: [{ role: "user", parts: [{ text: "Pay Ada." }] }] },
  ],
};

/** Returns the body that `provider` sends for `step`. The providers that are not named use Chat Completions. */
async function createResponseText(provider, step, stream = false) {
  if (provider === "mcp")
    return JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: step.calls[0] });
  if (provider === "bedrock") {
    const content = step.calls.map(({ name, arguments: input }, index) => ({
      toolUse: { toolUseId: `${index}`, name, input },
    }));
    return JSON.stringify({ stopReason: "tool_use", output: { message: { role: "assistant", content } } });
  }
  const [path, body] = REQUESTS[provider] ?? REQUESTS.openai;
  const { fetch, apiKey } = createMockProvider([step]);
  const response = await fetch(
    `http://127.0.0.1${stream ? path.replace(/:generateContent$/, ":streamGenerateContent?alt=sse") : path}`,
    {
      method: "POST",
      headers: {
        authorization: `Bearer ${apiKey}`,
        "x-api-key": apiKey,
        "x-goog-api-key": apiKey,
        "anthropic-version": "2023-06-01",
      },
      body: JSON.stringify({ model: "m", ...body, stream }),
    },
  );
  assert.equal(response.status, 200);
  return response.text();
}

function readCalls(provider, text, options) {
  return toolkit(TOOLS, { provider, strict: false, ...options }).read(JSON.parse(text)).calls;
}

function toRow({ name, ok, reason, repairs }) {
  if (!ok) return [name, `Rejected: ${reason}`];
  const { length } = repairs;
  return [
    name,
    length > 0 ? `Accepted after ${length} repair${length > 1 ? "s" : ""}` : "Accepted as written",
  ];
}

async function openWithTools(t, tools = TOOLS) {
  const page = await openPlayground(t);
  await pasteText(page, "Tool or schema", tools);
  return page;
}

test("for every provider's response, each call has the result of kit.read", async (t) => {
  const page = await openWithTools(t);
  for (const provider of providers) {
    const text = await createResponseText(provider, { calls: CALLS });
    const calls = readCalls(provider, text);
    assert.equal(calls.length, provider === "mcp" ? 1 : CALLS.length);
    await pasteText(page, "Model output", text);
    assert.deepEqual(await getRows(page), calls.map(toRow), provider);
    assert.equal(await page.locator(".feedback").textContent(), calls[0].feedback, provider);
    assert.equal((await getUnderlinedText(page, "Model output"))[0], "-7", provider);
  }
});

test("a captured stream has the results of the same response, with underlines in the arguments", async (t) => {
  const page = await openWithTools(t);
  for (const provider of Object.keys(REQUESTS)) {
    const calls = readCalls(provider, await createResponseText(provider, { calls: CALLS }));
    await pasteText(page, "Model output", await createResponseText(provider, { calls: CALLS }, true));
    assert.deepEqual(await getRows(page), calls.map(toRow), provider);
    assert.deepEqual(await getUnderlinedText(page, "Arguments"), ["-7"], provider);
  }
  const crlfCall = { name: "pay", arguments: '{\r\n"to": "Ada",\r\n"cents": -8\r\n}' };
  await pasteText(page, "Model output", await createResponseText("openai", { calls: [crlfCall] }, true));
  assert.deepEqual(await getUnderlinedText(page, "Arguments"), ["-8"]);
  await pasteText(
    page,
    "Model output",
    await createResponseText("openai", { calls: [createPayCall(1)], isInterrupted: true }, true),
  );
  assert.deepEqual(await getRows(page), [["pay", "Rejected: truncated"]]);
});

test("expanding a call keeps the response in the editor, and its finish reason does not apply to the next input", async (t) => {
  const page = await openWithTools(t, PAY_TOOL);
  const calls = [createPayCall(1), createPayCall(2)];
  const text = await createResponseText("anthropic", { calls });
  await pasteText(page, "Model output", text);
  assert.equal(await getHeadline(page), "2 calls accepted");
  await page.locator("summary").last().click();
  await page.getByRole("textbox", { name: "Value" }).getByText("2").waitFor();
  assert.deepEqual(JSON.parse(await copyAndRead(page, "value")), calls[1].arguments);
  assert.equal(await getEditorText(page, "Model output"), text);

  await pasteText(page, "Model output", await createResponseText("openai", { calls, finish: "length" }));
  assert.equal(await getHeadline(page), "2 calls rejected");
  await pasteText(page, "Model output", calls[0].arguments);
  assert.equal(await getHeadline(page), "Accepted as written");
});

test("a call written as text has the result of kit.read, with and without textCalls", async (t) => {
  const page = await openWithTools(t);
  const text = await createResponseText("openai", {
    text: `<tool_call>${JSON.stringify(createPayCall(5))}</tool_call>`,
  });
  await pasteText(page, "Model output", text);
  for (const textCalls of [false, true]) {
    await page.getByLabel("Calls written as text").selectOption(textCalls ? "accept" : "reject");
    const calls = readCalls("openai", text, { textCalls });
    assert.deepEqual(
      calls.map(({ ok }) => ok),
      [textCalls],
    );
    assert.deepEqual(await getRows(page), calls.map(toRow));
  }
});

test("a bare schema applies to a call of any name, and to structured output", async (t) => {
  const page = await openWithTools(t, PAY_TOOL.parameters);
  const calls = [createPayCall(1), { ...createPayCall(0), name: "transfer" }];
  await pasteText(page, "Model output", await createResponseText("openai", { calls }));
  assert.deepEqual(await getRows(page), [
    ["pay", "Accepted as written"],
    ["transfer", "Rejected: invalid"],
  ]);
  await pasteText(page, "Model output", await createResponseText("openai", { text: '{"to": "Ada"}' }));
  assert.equal(await getHeadline(page), "1 output rejected");
});

test("a response without calls is neither accepted nor validated as arguments", async (t) => {
  const page = await openWithTools(t);
  await pasteText(page, "Model output", await createResponseText("openai", { text: "Hello." }));
  assert.equal(await getHeadline(page), "No tool calls");
  await pasteText(page, "Model output", { error: { message: "Overloaded", type: "server_error" } });
  assert.equal(await getHeadline(page), "The response is an error");
});
