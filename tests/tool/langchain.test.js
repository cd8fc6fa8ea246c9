// LangChain's `tool` does not enforce a Standard Schema. The recipe is tested in docs/integrations.md.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DynamicStructuredTool, tool } from "@langchain/core/tools";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { defineTool } from "toolgate";

const schema = { type: "object", properties: { cents: { type: "integer" } }, required: ["cents"] };
const refund = defineTool({ name: "refund", schema });
const MISUSE_MESSAGE = /the tool "refund" was read as a JSON Schema/;

test("passing a tool as LangChain's `schema` throws before its handler can run", async () => {
  assert.throws(() => tool(assert.fail, { name: "refund", schema: refund }), MISUSE_MESSAGE);
  const constructed = new DynamicStructuredTool({ name: "refund", schema: refund, func: assert.fail });
  await assert.rejects(constructed.invoke({ cents: "many" }), MISUSE_MESSAGE);
});

test("LangChain sends the tool's schema to the model if it is given an object with its `~standard`", () => {
  const wrapped = tool(assert.fail, {
    name: "refund",
    schema: { type: "object", "~standard": refund["~standard"] },
  });
  const { type, properties, required } = convertToOpenAITool(wrapped).function.parameters;
  assert.deepEqual({ type, properties, required }, schema);
});
