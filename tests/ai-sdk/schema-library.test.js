// A schema library has the last word on what it checks itself.

import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, jsonSchema } from "ai";
import { defineTool } from "toolgate";
import { z } from "zod";
import { runConversation } from "./support.js";

const schema = z.object({ url: z.url(), code: z.string().regex(/^abc$/i), count: z.int() });

async function getExecutedInputs(inputSchema, args) {
  return (await runConversation(generateText, [{ calls: [["refund", args]] }], { inputSchema }))
    .executedInputs;
}

const inputSchemas = {
  "a zod schema": schema,
  "a tool from defineTool": defineTool({ name: "refund", schema }),
  "a generated JSON Schema that the SDK does not validate": jsonSchema(z.toJSONSchema(schema)),
};
for (const [description, inputSchema] of Object.entries(inputSchemas)) {
  test(`${description} accepts and refuses what zod does`, async () => {
    const args = { url: "https://example.com/Köln", code: "ABC", count: 1 };
    assert.deepEqual(await getExecutedInputs(inputSchema, { ...args, count: "1" }), [args]);
    assert.deepEqual(await getExecutedInputs(inputSchema, { ...args, code: "abd" }), []);
  });
}

test("a call is refused if a zod union would discard one of its keys", async () => {
  const order = z.string();
  const inputSchema = z.object({
    refund: z.union([z.object({ order }), z.object({ order, amount: z.number() })]),
  });
  assert.deepEqual(await getExecutedInputs(inputSchema, { refund: { order: "A", amount: 5 } }), []);
  assert.deepEqual(await getExecutedInputs(inputSchema, { refund: { order: "A" } }), [
    { refund: { order: "A" } },
  ]);
  const transformed = inputSchema.shape.refund.transform((refund) => [refund]);
  assert.deepEqual(await getExecutedInputs(transformed, { order: "A", amount: 5 }), []);
  assert.deepEqual(await getExecutedInputs(transformed, { order: "A" }), [[{ order: "A" }]]);
});
