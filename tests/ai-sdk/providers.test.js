// toolgateMiddleware with mock models for the SDK's other providers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, jsonSchema, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { SchemaError, toolkit } from "toolgate";
import { toolgateMiddleware } from "toolgate/ai-sdk";
import { z } from "zod";
import { startWorker } from "../support/workerd.js";

const usage = { inputTokens: {}, outputTokens: {} };
const finishReason = { unified: "tool-calls" };
const schema = {
  type: "object",
  properties: { tags: { type: "object", additionalProperties: { type: "integer", minimum: 1 } } },
};
const tagTool = tool({ description: "Tags.", inputSchema: jsonSchema(schema) });
const wrapModel = (model) => wrapLanguageModel({ model, middleware: toolgateMiddleware() });

async function generateWithProvider(provider, settings, content = []) {
  const model = new MockLanguageModelV4({
    provider,
    doGenerate: { content, finishReason, usage, warnings: [] },
  });
  const result = await generateText({ model: wrapModel(model), prompt: "Hello", ...settings });
  const prompts = model.doGenerateCalls.map(({ prompt }) => prompt);
  return { result, prompts, tools: model.doGenerateCalls[0].tools };
}

const dialects = {
  "openai.chat": ["openai", (definition) => definition.function.parameters],
  "azure.responses": ["openai-responses", (definition) => definition.parameters],
  "vertex.anthropic.messages": ["anthropic", (definition) => definition.input_schema],
  "google.generative-ai": ["gemini", (definition) => definition.functionDeclarations[0].parametersJsonSchema],
  "mistral.chat": ["mistral", (definition) => definition.function.parameters],
  "deepseek.chat": ["deepseek", (definition) => definition.function.parameters],
  "amazon-bedrock": ["bedrock", (definition) => definition.toolSpec.inputSchema.json],
  gateway: ["generic", (definition) => definition.function.parameters],
};
for (const [id, [provider, getWireSchema]] of Object.entries(dialects)) {
  test(`a model with provider id ${id} receives the ${provider} dialect`, async () => {
    const { tools } = await generateWithProvider(id, {
      tools: { ping: tool({ inputSchema: z.object({}) }), tag: tagTool },
    });
    const [definition] = toolkit([{ name: "tag", inputSchema: schema }], { provider }).definitions;
    assert.deepEqual(tools[1].inputSchema, getWireSchema(definition));
    assert.deepEqual([tools[1].name, tools[1].description], ["tag", "Tags."]);
    assert.equal(tools[0].inputSchema.type, "object");
  });
}

test("a tool's `strict` overrides the default, and `inputExamples` are encoded for its wire schema", async () => {
  const toolWithExamples = { ...tagTool, inputExamples: [{ input: { tags: { a: 1 } } }] };
  const { tools } = await generateWithProvider("openai.chat", {
    tools: { strict: toolWithExamples, loose: { ...toolWithExamples, strict: false } },
  });
  assert.deepEqual([tools[0].strict, Boolean(tools[1].strict)], [true, false]);
  assert.deepEqual(tools[0].inputExamples, [{ input: { tags: [{ key: "a", value: 1 }] } }]);
  assert.deepEqual(tools[1].inputExamples, toolWithExamples.inputExamples);
});

test("provider-defined tools and provider-executed calls pass through unchanged", async () => {
  const searchTool = {
    type: "provider",
    id: "openai.search",
    args: {},
    inputSchema: z.object({ q: z.string() }),
  };
  const call = { type: "tool-call", toolCallId: "1", toolName: "search", input: '{"q":"a"}' };
  const remoteCall = { ...call, toolCallId: "2", toolName: "remote", providerExecuted: true, dynamic: true };
  const { tools, result } = await generateWithProvider(
    "openai.chat",
    { tools: { search: searchTool, tag: tagTool } },
    [call, remoteCall],
  );
  assert.deepEqual(tools[0], { type: "provider", name: "search", id: "openai.search", args: {} });
  assert.deepEqual(
    result.toolCalls.map(({ input }) => input),
    [{ q: "a" }, { q: "a" }],
  );
});

test("the history keeps the provider's metadata and omits toolgate's", async () => {
  const providerMetadata = { google: { thoughtSignature: "abc" } };
  const content = [
    { type: "tool-call", toolCallId: "1", toolName: "tag", input: "{tags: 1", providerMetadata },
  ];
  const { prompts } = await generateWithProvider(
    "google.generative-ai",
    { tools: { tag: tagTool }, stopWhen: stepCountIs(2) },
    content,
  );
  assert.deepEqual(prompts[1][1].content[0].providerOptions, providerMetadata);
});

test("`tools` stays undefined in a request without tools", async () => {
  assert.equal((await generateWithProvider("openai.chat", {})).tools, undefined);
});

test("a `toolChoice` that names a tool with an invalid schema throws a SchemaError", async () => {
  const tools = { broken: tool({ inputSchema: jsonSchema({ $ref: "#/nowhere" }) }) };
  await assert.rejects(
    generateWithProvider("openai.chat", { tools, toolChoice: { type: "tool", toolName: "broken" } }),
    SchemaError,
  );
});

test("text and tool input parts are streamed while a call is buffered", async () => {
  const { readable, writable } = new TransformStream();
  const model = new MockLanguageModelV4({ doStream: { stream: readable } });
  const writer = writable.getWriter();
  for (const part of [
    { type: "tool-input-start", id: "1", toolName: "shop_tag" },
    { type: "tool-input-end", id: "1" },
    { type: "tool-call", toolCallId: "1", toolName: "shop_tag", input: "{}" },
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta: "Tagging" },
  ]) {
    writer.write(part);
  }

  const streamParts = [];
  for await (const part of streamText({
    model: wrapModel(model),
    tools: { "shop.tag": tagTool },
    prompt: "Hi",
  }).fullStream) {
    if (part.toolName || part.text) streamParts.push(`${part.type} ${part.toolName ?? part.text}`);
    if (part.type === "text-delta")
      writer.write({ type: "finish", finishReason, usage }).then(() => writer.close());
  }
  assert.deepEqual(streamParts, ["tool-input-start shop.tag", "text-delta Tagging", "tool-call shop.tag"]);
});

test("toolgateMiddleware runs in workerd", async (t) => {
  const worker = await startWorker(`
    import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
    import { stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
    import { toolgateMiddleware } from "toolgate/ai-sdk";
    import { getToolResults, createMockChat } from "./tests/support/chat-fetch.js";
    import { createFiftyItemRefund, refundSchema } from "./tests/support/refund-tool.js";

    const middleware = toolgateMiddleware();
    export default {
      async fetch() {
        const chat = createMockChat(...["two", "2"].map((n) => ({ calls: [["refund", createFiftyItemRefund(n)]] })));
        const model = createOpenAICompatible({ name: "scripted", baseURL: "http://chat.test", fetch: chat.fetch })("m");
        await streamText({
          model: wrapLanguageModel({ model, middleware }),
          tools: { refund: tool({ inputSchema: refundSchema, execute: ({ items }) => items[49].quantity + 1 }) },
          prompt: "Refund my order.",
          stopWhen: stepCountIs(5),
        }).steps;
        return Response.json(getToolResults(chat.requests.at(-1)));
      },
    };`);
  t.after(worker.close);
  const [feedback, output] = await (await worker.fetch()).json();
  assert.match(feedback, /^refund has 1 problem/);
  assert.equal(output, "3");
});

test("an unrecognized provider receives a tool's constraints as keywords", async () => {
  const inputSchema = z.object({ stars: z.int().min(1).max(5) });
  const { tools } = await generateWithProvider("local.chat", { tools: { rate: tool({ inputSchema }) } });
  const { minimum, maximum } = tools[0].inputSchema.properties.stars;
  assert.deepEqual([minimum, maximum], [1, 5]);
});
