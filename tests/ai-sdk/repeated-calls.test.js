// A call that a provider delivers more than once under its id is one call.

import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, streamText, tool } from "ai";
import { z } from "zod";
import { createCallPart, createMockModel } from "./support.js";

for (const api of [generateText, streamText]) {
  test(`${api.name} does not run a copy of a call that has no arguments`, async () => {
    const { model } = createMockModel([createCallPart("refund", { cents: 1 }), createCallPart("refund", {})]);
    const inputs = [];
    const inputSchema = z.object({ cents: z.int().optional() });
    const tools = { refund: tool({ inputSchema, execute: (input) => inputs.push(input) }) };
    await (await api({ model, tools, prompt: "Refund my order." })).steps;
    assert.deepEqual(inputs, [{ cents: 1 }]);
  });
}
