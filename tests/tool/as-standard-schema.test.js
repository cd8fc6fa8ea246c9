// A tool is a Standard Schema, so it is accepted wherever a zod schema is.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { sValidator } from "@hono/standard-validator";
import { McpServer } from "@modelcontextprotocol/server";
import { generateText, Output, tool } from "ai";
import Ajv from "ajv";
import { Hono } from "hono";
import OpenAI from "openai";
import { standardFunction, standardResponseFormat } from "openai/helpers/standard-schema";
import { defineTool } from "toolgate";
import { z } from "zod";
import { createMockChat } from "../support/chat-fetch.js";
import { connectClient, createTextResult } from "../support/mcp-server.js";

const pay = defineTool({
  name: "pay",
  schema: {
    type: "object",
    properties: { cents: { $ref: "#/$defs/cents" }, to: { type: "string" } },
    required: ["cents", "to"],
    $defs: { cents: { type: "integer", minimum: 1 } },
  },
  check: ({ to }, report) => to === "me" && report(["to"], "must be someone else"),
});
const coercibleArguments = { cents: "30", to: "Ada" };
const coercedArguments = { cents: 30, to: "Ada" };
const invalidCases = [
  [{ cents: 0, to: "Ada" }, /expected an integer/],
  [{ cents: 1, to: "me" }, /must be someone else/],
];

describe("a tool's `~standard` interface", () => {
  const { validate, jsonSchema } = pay["~standard"];

  test("validate is synchronous and does not mutate its input", () => {
    assert.deepEqual(validate(Object.freeze({ ...coercibleArguments })), { value: coercedArguments });
    assert.deepEqual(validate(invalidCases[0][0]).issues[0].path, ["cents"]);
  });

  test("validate treats a string as a value, not as JSON text", () => {
    for (const value of [JSON.stringify(coercedArguments).slice(0, -1), undefined, null, 5])
      assert.ok(validate(value).issues);
    const stringTool = defineTool({ name: "word", schema: { type: "string" } });
    assert.deepEqual(stringTool["~standard"].validate('"a"'), { value: '"a"' });
  });

  test("the draft-07 JSON Schema is equivalent to the original", () => {
    const schema = {
      type: "array",
      prefixItems: [{ $ref: "#/$defs/n", maximum: 5 }],
      items: false,
      $defs: { n: { type: "integer" } },
    };
    const draft7Schema = defineTool({ name: "t", schema })["~standard"].jsonSchema.input({
      target: "draft-07",
    });
    const validateWithAjv = new Ajv({ strict: false }).compile(draft7Schema);
    assert.deepEqual(
      [[1], [6], ["a"], [1, 2]].map((value) => validateWithAjv(value)),
      [true, false, false, false],
    );
  });

  test("jsonSchema returns a new copy on each call, and throws for an unknown `target`", () => {
    jsonSchema.input({ target: "draft-2020-12" }).required.length = 0;
    assert.deepEqual(jsonSchema.output({ target: "draft-2020-12" }).required, ["cents", "to"]);
    assert.throws(() => jsonSchema.input({ target: "draft-03" }), /draft-03/);
  });

  test("jsonSchema.output describes the output of the wrapped Standard Schema", () => {
    const schema = z.object({ n: z.string().transform(Number).pipe(z.number()) });
    const { input, output } = defineTool({ name: "t", schema })["~standard"].jsonSchema;
    const types = [input, output].map(
      (createJsonSchema) => createJsonSchema({ target: "draft-07" }).properties.n.type,
    );
    assert.deepEqual(types, ["string", "number"]);
  });
});

describe("the AI SDK accepts a tool", () => {
  const createModel = ({ fetch }) =>
    createOpenAICompatible({
      name: "scripted",
      baseURL: "http://chat.test",
      fetch,
      supportsStructuredOutputs: true,
    })("model");

  test("as `inputSchema`", async () => {
    const chat = createMockChat({
      calls: [coercibleArguments, ...invalidCases.map(([args]) => args)].map((args) => ["pay", args]),
    });
    const tools = { pay: tool({ inputSchema: pay, execute: (args) => args }) };
    const { toolResults, toolCalls } = await generateText({
      model: createModel(chat),
      tools,
      prompt: "Pay.",
    });
    assert.deepEqual(chat.requests[0].tools[0].function.parameters.required, ["cents", "to"]);
    assert.deepEqual(
      toolResults.map(({ output }) => output),
      [coercedArguments],
    );
    for (const [index, [, message]] of invalidCases.entries())
      assert.match(toolCalls[index + 1].error.message, message);
  });

  test("as the schema of Output.object", async () => {
    const model = createModel(createMockChat({ text: JSON.stringify(coercibleArguments) }));
    assert.deepEqual(
      (await generateText({ model, output: Output.object({ schema: pay }), prompt: "Pay." })).output,
      coercedArguments,
    );
  });
});

describe("the openai helpers accept a tool", () => {
  const parseCompletion = (turn, request) => {
    const client = new OpenAI({
      apiKey: "none",
      baseURL: "http://chat.test",
      fetch: createMockChat(turn).fetch,
    });
    return client.chat.completions.parse({ model: "model", messages: [], ...request });
  };

  test("as the `parameters` of standardFunction", async () => {
    const tools = [standardFunction({ name: pay.name, parameters: pay })];
    const { choices } = await parseCompletion({ calls: [["pay", coercibleArguments]] }, { tools });
    assert.deepEqual(choices[0].message.tool_calls[0].function.parsed_arguments, coercedArguments);
    for (const [args, message] of invalidCases)
      await assert.rejects(parseCompletion({ calls: [["pay", args]] }, { tools }), message);
  });

  test("as the schema of standardResponseFormat", async () => {
    const { choices } = await parseCompletion(
      { text: JSON.stringify(coercibleArguments) },
      { response_format: standardResponseFormat(pay, "payment") },
    );
    assert.deepEqual(choices[0].message.parsed, coercedArguments);
  });
});

test("an MCP server accepts a tool as `inputSchema` and `outputSchema`", async (t) => {
  const server = new McpServer({ name: "bank", version: "1.0.0" });
  server.registerTool("pay", { inputSchema: pay, outputSchema: pay }, (args) => ({
    ...createTextResult("Paid."),
    structuredContent: args,
  }));
  const client = await connectClient(2, server);
  t.after(() => client.close());

  assert.deepEqual((await client.listTools()).tools[0].inputSchema.required, ["cents", "to"]);
  assert.deepEqual(
    (await client.callTool({ name: "pay", arguments: coercibleArguments })).structuredContent,
    coercedArguments,
  );
  for (const [args, message] of invalidCases) {
    const { isError, content } = await client.callTool({ name: "pay", arguments: args });
    assert.equal(isError, true);
    assert.match(content[0].text, message);
  }
});

describe("Hono's sValidator accepts a tool", () => {
  const app = new Hono();
  for (const target of ["json", "query", "form"]) {
    app.post(`/${target}`, sValidator(target, pay), (context) => context.json(context.req.valid(target)));
  }
  const headers = { "content-type": "application/json" };
  const senders = {
    json: (args) => app.request("/json", { method: "POST", headers, body: JSON.stringify(args) }),
    query: (args) => app.request(`/query?${new URLSearchParams(args)}`, { method: "POST" }),
    form: (args) => app.request("/form", { method: "POST", body: new URLSearchParams(args) }),
  };
  for (const [target, send] of Object.entries(senders)) {
    test(`for the ${target} target`, async () => {
      assert.deepEqual(await (await send(coercibleArguments)).json(), coercedArguments);
      for (const [args, message] of invalidCases) {
        const response = await send(args);
        assert.equal(response.status, 400);
        assert.match(await response.text(), message);
      }
    });
  }
});
