// The options of `outputSchema`, images and documents, and truncation.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, ToolError, toolkit } from "toolgate";
import { createPayToolkit, paySchema } from "../support/provider-formats.js";
import { createDistinctCalls, createThrower, executeOneCall } from "./support.js";

const TRUNCATION_NOTICE = "[The rest of this result is omitted: it is too long.]";
const data = Buffer.alloc(161_000, 7).toString("base64");
const image = { type: "image", data, mimeType: "image/png" };
const createText = (text) => ({ type: "text", text });
const getAnswer = async (output, options) => (await executeOneCall({ run: () => output }, options)).answer;

describe("`outputSchema` options", () => {
  const outputSchema = { type: "object", properties: { to: { type: "string", format: "email" } } };
  const executeImported = async (tool, options) => {
    const tools = [{ name: "pay", inputSchema: paySchema, run: () => ({ to: "nobody" }), ...tool }];
    return (await toolkit(tools, { provider: "openai", ...options }).execute(createDistinctCalls(1)))
      .calls[0];
  };

  test("`formats` applies to the output", async () => {
    for (const [formats, expectedOutcome] of [
      [undefined, "outcome-unknown"],
      [false, "done"],
    ]) {
      const run = () => ({ to: "nobody" });
      assert.equal((await executeOneCall({ outputSchema, run, formats })).outcome, expectedOutcome);
      assert.equal((await executeImported({ outputSchema }, { formats })).outcome, expectedOutcome);
    }
  });

  test("`schemas` applies to the output", async () => {
    const options = { outputSchema: { $ref: "urn:receipt" }, schemas: { "urn:receipt": { type: "string" } } };
    assert.equal((await executeOneCall(options)).outcome, "done");
    assert.equal((await executeOneCall({ ...options, run: () => 1 })).outcome, "outcome-unknown");
  });

  test("the output of an imported tool is not validated if its schema is unusable", async () => {
    const { outcome, output } = await executeImported({ outputSchema: { $ref: "#/nowhere" } });
    assert.deepEqual([outcome, output], ["done", { to: "nobody" }]);
  });
});

describe("rich results", () => {
  const output = { content: [createText("The receipt:"), image] };

  test("an image is a native block for Anthropic", async () => {
    const { kit } = createPayToolkit({ provider: "anthropic", run: () => output });
    const content = [{ type: "tool_use", id: "a", name: "pay", input: { amount: 1 } }];
    const { calls, messages } = await kit.execute({ role: "assistant", stop_reason: "tool_use", content });
    assert.equal(calls[0].output, output);
    assert.deepEqual(messages[1].content[0].content, [
      createText("The receipt:"),
      { type: "image", source: { type: "base64", media_type: "image/png", data } },
    ]);
  });

  test("an image is named for Chat Completions", async () => {
    const { messages } = await createPayToolkit({ run: () => output }).kit.execute(createDistinctCalls(1));
    assert.equal(messages[1].content, "The receipt:\n[image (image/png) is not shown]");
  });

  test("a binary resource is a document", async () => {
    const resource = { uri: "shop://receipt.pdf", mimeType: "application/pdf", blob: data };
    const { blocks } = await getAnswer({ content: [{ type: "resource", resource }] });
    assert.deepEqual(blocks, [{ type: "document", data, mimeType: "application/pdf", name: resource.uri }]);
  });

  test("base64 is never sent as text", async () => {
    for (const [result, content] of [
      [{ content: [{ type: "audio", data, mimeType: "audio/wav" }] }, "[audio audio/wav]"],
      [{ content: [{ type: "resource", resource: { uri: "shop://a", blob: data } }] }, "[resource shop://a]"],
      [{ content: [{ ...image, data: `data:image/png;base64,${data}` }] }, "[image image/png]"],
      [[image], '["[image image/png]"]'],
      [{ content: [image], id: 1 }, '{"content":["[image image/png]"],"id":1}'],
    ]) {
      assert.deepEqual(await getAnswer(result), { content, isError: false });
    }
  });

  test("`structuredContent` is sent once", async () => {
    const structuredContent = { left: 1 };
    for (const [content, expected] of [
      [[], '{"left":1}'],
      [[createText('{ "left": 1 }')], '{ "left": 1 }'],
      [[createText("Paid.")], '{"left":1}\nPaid.'],
    ]) {
      assert.equal((await getAnswer({ content, structuredContent })).content, expected);
    }
  });

  test("data that only resembles an MCP result is sent whole", async () => {
    for (const result of [{ content: [] }, { content: [{ type: "paragraph", children: ["Hello"] }] }]) {
      assert.equal((await getAnswer(result)).content, JSON.stringify(result));
    }
  });
});

describe("`maxResultLength`", () => {
  test("is 200,000 by default, and does not affect `output`", async () => {
    const text = "a".repeat(200_000);
    assert.equal((await getAnswer(text)).content, text);
    const { answer, output } = await executeOneCall({ run: () => `${text}b` });
    assert.deepEqual([answer.content, output], [`${text}\n${TRUNCATION_NOTICE}`, `${text}b`]);
  });

  test("applies to the total text of the blocks, and not to media", async () => {
    const content = [createText("abc"), createText("def"), image, createText("ghi")];
    const { blocks } = await getAnswer({ content }, { maxResultLength: 4 });
    assert.deepEqual(blocks, [createText("abc"), createText("d"), image, createText(TRUNCATION_NOTICE)]);
  });

  test("applies to the message of a ToolError", async () => {
    const { answer } = await executeOneCall(
      { run: createThrower(new ToolError("abcdef")) },
      { maxResultLength: 2 },
    );
    assert.deepEqual(answer, { content: `ab\n${TRUNCATION_NOTICE}`, isError: true });
  });

  test("result text is well-formed Unicode", async () => {
    assert.equal((await getAnswer("a😀", { maxResultLength: 2 })).content, `a\n${TRUNCATION_NOTICE}`);
    assert.equal((await getAnswer("a\ud83d")).content, "a\ufffd");
  });
});

test("an image whose base64 has an invalid length or padding is only named", async () => {
  for (const data of ["abcde", "ab=c", "===="]) {
    const run = () => ({ content: [{ type: "image", mimeType: "image/png", data }] });
    const kit = toolkit([defineTool({ name: "draw", schema: { type: "object" }, run })], {
      provider: "bedrock",
    });
    const content = [{ toolUse: { toolUseId: "a", name: "draw", input: {} } }];
    const { messages } = await kit.execute({ stopReason: "tool_use", output: { message: { content } } });
    assert.deepEqual(messages[1].content[0].toolResult.content, [{ text: "[image image/png]" }]);
  }
});
