// A model that resends a whole step after feedback on one of its calls.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";
import { createCallPart, createMockModel, runConversation } from "./support.js";

const inputSchema = z.object({
  euros: z
    .int()
    .min(1)
    .refine((euros) => euros !== 13, "is blocked"),
});
const [INVALID, BLOCKED] = [0, 13];
const userMessage = { role: "user", content: "Refund my orders." };

/** Each step is a list of amounts, or of `[name, arguments]`. */
function createTurns(steps) {
  return steps.map((step) => ({
    calls: step.map((euros) => (Array.isArray(euros) ? euros : ["refund", { euros }])),
  }));
}

for (const api of [generateText, streamText]) {
  describe(api.name, () => {
    async function runSteps(steps, setup) {
      const run = await runConversation(api, createTurns(steps), { inputSchema, ...setup });
      return { ...run, amounts: run.executedInputs.map(({ euros }) => euros) };
    }

    const cases = {
      "runs once if its step is resent": ["1 0 | 1 2", [1, 2]],
      "runs once if a refinement refused the other call": ["1 13 | 1 2", [1, 2]],
      "runs once if its step is resent repeatedly": ["1 0 | 0 | 1 2 | 1 2", [1, 2]],
      "runs once if another tool is called before the resend": ["1 0 | lookup | 1 2", [1, 2]],
      "runs once if the other call named no tool": ["1 unknown | 1 2", [1, 2]],
      "runs once if a lookup follows a call that named no tool": ["1 unknown | lookup | 1 2", [1, 2]],
      "runs again if its step had no refusal": ["1 2 | 1 2", [1, 2, 1, 2]],
      "runs again after the refused call was corrected": ["1 0 | 2 | 1", [1, 2, 1]],
    };
    for (const [description, [script, expected]] of Object.entries(cases)) {
      test(`a valid call ${description}`, async () => {
        const steps = script
          .split(" | ")
          .map((step) => step.split(" ").map((word) => (/\d/.test(word) ? Number(word) : [word, {}])));
        const amounts = [];
        const tools = {
          refund: tool({ inputSchema, execute: ({ euros }) => amounts.push(euros) }),
          lookup: tool({ inputSchema: z.object({}), execute: () => "found" }),
        };
        await runSteps(steps, { tools });
        assert.deepEqual(amounts, expected);
      });
    }

    test("a resent call is compared before transforms, and no metadata reaches the provider", async () => {
      const transformed = inputSchema.transform(({ euros }) => ({ euros: euros * 100, key: Math.random() }));
      const { amounts, toolResults } = await runSteps(
        [
          [1, INVALID],
          ["1", 100],
        ],
        { inputSchema: transformed },
      );
      assert.deepEqual(amounts, [100, 10_000]);
      assert.match(toolResults[2], /^This call repeats an earlier one .* call_1_0\.$/);

      const { model, requests } = createMockModel(
        [1, INVALID].map((euros) => createCallPart("refund", { euros }, `id${euros}`)),
      );
      const tools = { refund: tool({ inputSchema, execute: () => "Paid." }) };
      await (await api({ model, tools, prompt: "Hi", stopWhen: stepCountIs(2) })).steps;
      assert.doesNotMatch(JSON.stringify(requests[1].prompt), /toolgate/);
    });

    test("a resent call does not run after its handler threw", async () => {
      const amounts = [];
      const execute = ({ euros }) => Promise.reject(new Error(`timeout ${amounts.push(euros)}`));
      await runSteps([[1, INVALID], [1]], { toolOptions: { execute } });
      assert.deepEqual(amounts, [1]);
    });

    test("a resent call to an `idempotent` tool runs again", async () => {
      const { amounts } = await runSteps([[1, INVALID], [1]], { options: { idempotent: ["refund"] } });
      assert.deepEqual(amounts, [1, 1]);
    });

    test("a stored history prevents the repeat, with or without metadata, until the next user message", async () => {
      const { result } = await runSteps([[1, BLOCKED]], { stopWhen: stepCountIs(1) });
      const stored = JSON.stringify(await result.responseMessages);
      for (const reviver of [undefined, (key, value) => (key === "providerOptions" ? undefined : value)]) {
        const messages = [userMessage, ...JSON.parse(stored, reviver)];
        assert.deepEqual((await runSteps([[1, 2]], { messages })).amounts, [2]);
        assert.deepEqual(
          (await runSteps([[1, 2]], { messages: [...messages, userMessage] })).amounts,
          [1, 2],
        );
      }
    });

    test("a resent call runs once if it shares its id with the refused call", async () => {
      const amounts = [];
      const { model } = createMockModel([INVALID, 1].map((euros) => createCallPart("refund", { euros })));
      const tools = { refund: tool({ inputSchema, execute: ({ euros }) => amounts.push(euros) }) };
      const steps = await (await api({ model, tools, prompt: "Hi", stopWhen: stepCountIs(3) })).steps;
      assert.deepEqual([steps.length, amounts], [3, [1]]);
    });

    test("a duplicate does not refer to a result that another call has made stale", async () => {
      const { amounts, toolResults } = await runSteps([[1, 2, 1]]);
      assert.deepEqual(amounts, [1, 2]);
      assert.match(toolResults[2], /may be out of date/);
    });
  });
}
