// Checks toolgate's published types against the real types of the SDKs that it mirrors.

import { sValidator } from "@hono/standard-validator";
import { Client } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { Server as ServerV1 } from "@modelcontextprotocol/sdk/server/index.js";
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type LanguageModelMiddleware, tool } from "ai";
import { type } from "arktype";
import { Hono } from "hono";
import { standardFunction, standardResponseFormat } from "openai/helpers/standard-schema";
import { defineTool, type Tool, toolkit } from "toolgate";
import { toolgateMiddleware } from "toolgate/ai-sdk";
import { jsonSchemaValidator, mcpTools } from "toolgate/mcp";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";
import { type Expectation, expectType } from "./expect.ts";

declare function expectTypeOf<T>(value: T): Expectation<T>;

// The AI SDK
toolgateMiddleware({ provider: "anthropic", strict: true }) satisfies LanguageModelMiddleware;
// @ts-expect-error
toolgateMiddleware({ provider: "nobody" });

// MCP
const info = { name: "app", version: "1.0.0" };
new ServerV1(info, { jsonSchemaValidator });
const server = new McpServer(info, { jsonSchemaValidator });
fromJsonSchema({ type: "object" }, jsonSchemaValidator);
toolkit(await mcpTools(new ClientV1(info, { jsonSchemaValidator })), { provider: "openai" });
toolkit(await mcpTools(new Client(info, { jsonSchemaValidator })), { provider: "openai" });
// @ts-expect-error
mcpTools(server);

// A tool as a Standard Schema
const pay = defineTool({
  name: "pay",
  schema: {
    type: "object",
    properties: { cents: { type: "integer" }, currency: { enum: ["EUR", "USD"], default: "EUR" } },
    required: ["cents"],
  },
});
type Payment = { cents: number; currency: "EUR" | "USD" };

pay satisfies StandardSchemaV1 & StandardJSONSchemaV1;
expectType<StandardSchemaV1.InferOutput<typeof pay>>().is<Payment>();
expectType<StandardSchemaV1.InferInput<typeof pay>>().is<{ cents: number; currency?: "EUR" | "USD" }>();

tool({ inputSchema: pay, execute: (args) => expectTypeOf(args).is<Payment>() });
standardFunction({ name: pay.name, parameters: pay, function: (args) => expectTypeOf(args).is<Payment>() });
expectTypeOf(standardResponseFormat(pay, "payment").$parseRaw("")).is<Payment>();
server.registerTool("pay", { inputSchema: pay }, (args) => {
  expectTypeOf(args).is<Payment>();
  return { content: [] };
});
new Hono().post("/", sValidator("json", pay), (c) => {
  expectTypeOf(c.req.valid("json")).is<Payment>();
  return c.body(null);
});

// Schema libraries: a tool's input type is before transforms, and `run` receives the type after them.
type MeasureTool = Tool<"measure", { text: number }, { text: string }>;
const name = "measure";
const length = (text: string) => text.length;

expectTypeOf(
  defineTool({ name, schema: z.object({ text: z.string().transform(length) }) }),
).is<MeasureTool>();
expectTypeOf(defineTool({ name, schema: type({ text: type("string").pipe(length) }) })).is<MeasureTool>();
expectTypeOf(
  defineTool({ name, schema: Type.Object({ text: Type.Decode(Type.String(), length) }) }),
).is<MeasureTool>();
expectTypeOf(
  defineTool({
    name,
    schema: toStandardJsonSchema(v.object({ text: v.pipe(v.string(), v.transform(length)) })),
  }),
).is<MeasureTool>();

defineTool({
  name,
  schema: z.object({
    text: z
      .string()
      .refine(async () => true)
      .transform(length),
  }),
  check: (args) => expectTypeOf(args).is<{ text: number }>(),
  run: (args) => expectTypeOf(args).is<{ text: number }>(),
});
