// Strict mode, tool choice and the token limit.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, streamText, tool } from "ai";
import { toolgateMiddleware } from "toolgate/ai-sdk";
import { z } from "zod";
import { createCallPart, createMockModel } from "./support.js";

const plainTool = tool({ inputSchema: z.object({ note: z.string().optional() }), execute: () => "Done." });
const strictTool = { ...plainTool, strict: true };
const tools = { "shop.pay": plainTool, "shop.find": plainTool };
const calls = [createCallPart("shop_pay", {}), createCallPart("shop_find", {})];

for (const api of [generateText, streamText]) {
  describe(api.name, () => {
    async function runStep(content, modelOptions, settings) {
      const { model, requests } = createMockModel(content, modelOptions);
      const [step] = await (await api({ model, prompt: "Hi", tools, ...settings })).steps;
      return { step, request: requests[0], executedNames: step.toolResults.map(({ toolName }) => toolName) };
    }

    test("keeps `strict: true` for Gemini", async () => {
      const { request } = await runStep(
        [],
        { provider: "google.generative-ai" },
        { tools: { plainTool, strictTool } },
      );
      assert.deepEqual(
        request.tools.map(({ strict }) => strict),
        [undefined, true],
      );
    });

    test("counts only strict tools toward Anthropic's strict limits", async () => {
      const createTools = (definition) =>
        Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`tool${index}`, definition]));
      for (const [definition, expected] of [
        [plainTool, true],
        [strictTool, false],
      ]) {
        const settings = { tools: { ...createTools(definition), strictTool } };
        const { request } = await runStep([], { provider: "anthropic.messages" }, settings);
        assert.equal(request.tools.at(-1).strict === true, expected);
      }
    });

    test("gives distinct names to tools in different modes", async () => {
      const settings = { tools: { "shop.pay": strictTool, shop_pay: { ...plainTool, strict: false } } };
      const { request } = await runStep([], { provider: "openai.chat" }, settings);
      assert.equal(request.tools[1].name, "shop_pay");
      assert.notEqual(request.tools[0].name, "shop_pay");
    });

    test("renames and enforces `allowedTools`", async () => {
      const providerOptions = {
        openai: { store: false, allowedTools: { toolNames: ["shop.find"], mode: "auto" } },
      };
      const { request, executedNames } = await runStep(
        calls,
        { provider: "openai.responses" },
        { providerOptions },
      );
      assert.deepEqual(request.providerOptions, {
        openai: { store: false, allowedTools: { toolNames: ["shop_find"], mode: "auto" } },
      });
      assert.deepEqual(executedNames, ["shop.find"]);
    });

    test("refuses a call that `toolChoice` excludes", async () => {
      const { step, executedNames } = await runStep(
        calls,
        {},
        { toolChoice: { type: "tool", toolName: "shop.find" } },
      );
      assert.deepEqual(executedNames, ["shop.find"]);
      assert.match(step.toolCalls[0].providerMetadata.toolgate.feedback, /only tools .* "shop_find"/);
    });

    test('runs no call if `toolChoice` is "none"', async () => {
      const outcomes = [];
      const options = { onEvent: ({ outcome }) => outcomes.push(outcome) };
      // The SDK reports the violation too, by throwing or in the stream.
      await runStep(calls, { options }, { toolChoice: "none", onError() {} }).catch((error) =>
        assert.equal(error.name, "AI_ToolChoiceViolationError"),
      );
      assert.deepEqual(outcomes, ["unknown-tool", "rejected", "rejected"]);
    });

    test("refuses calls as truncated if the output tokens equal `maxOutputTokens`", async () => {
      for (const [outputTokens, expected] of [
        [{ total: 50 }, "truncated"],
        [{ total: 70, reasoning: 20 }, "truncated"],
        [{ total: 49 }, undefined],
      ]) {
        const { step } = await runStep(
          [calls[0]],
          { usage: { inputTokens: {}, outputTokens } },
          { maxOutputTokens: 50 },
        );
        assert.equal(step.toolCalls[0].providerMetadata?.toolgate.reason, expected);
      }
    });
  });
}

test("an invalid option throws a TypeError that names it", () => {
  for (const name of ["idempotent", "delegatedApproval", "onEvent", "tracer"]) {
    assert.throws(() => toolgateMiddleware({ [name]: "refund" }), {
      name: "TypeError",
      message: new RegExp(name),
    });
  }
});
