// jsonSchemaValidator, which replaces the MCP SDK's default validator.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { jsonSchemaValidator } from "toolgate/mcp";
import { z } from "zod";
import { connectClient, createTextResult } from "../support/mcp-server.js";
import { createFiftyItemRefund, refundSchema, validRefund } from "../support/refund-tool.js";

describe("jsonSchemaValidator", () => {
  const validateInput = (schema, input) => jsonSchemaValidator.getValidator(schema)(input);

  test("validates without coercion, defaults or mutation", () => {
    const schema = Object.freeze({
      properties: { n: { type: "integer", default: 1 }, to: { format: "email" } },
    });
    const data = { other: true };
    assert.deepEqual(validateInput(schema, data), {
      valid: true,
      data: { other: true },
      errorMessage: undefined,
    });
    assert.equal(validateInput(schema, data).data, data);
    assert.equal(validateInput(schema, { to: "nobody" }).valid, false);
    for (const input of [undefined, { n: Number.NaN }, { n: "1" }])
      assert.equal(validateInput(schema, input).valid, false);
  });

  test("accepts integers above Number.MAX_SAFE_INTEGER", () => {
    assert.equal(validateInput({ items: { type: "integer" } }, [2 ** 60, 1e30]).valid, true);
  });

  test("reports an invalid schema as a validation failure instead of throwing", () => {
    assert.match(validateInput({ $ref: "#/nowhere" }, {}).errorMessage, /^the schema is unusable: .*nowhere/);
  });

  test("validates a server's tool input with a short error message", async (t) => {
    const server = new McpServer({ name: "shop", version: "1.0.0" });
    const inputSchema = fromJsonSchema(z.toJSONSchema(refundSchema), jsonSchemaValidator);
    server.registerTool("refund", { inputSchema }, ({ total }) => createTextResult(`${total} refunded`));
    const client = await connectClient(2, server);
    t.after(() => client.close());

    assert.equal(
      (await client.callTool({ name: "refund", arguments: validRefund })).content[0].text,
      "125000 refunded",
    );
    const { isError, content } = await client.callTool({
      name: "refund",
      arguments: createFiftyItemRefund("2"),
    });
    assert.equal(isError, true);
    assert.match(
      content[0].text,
      /^[^[]*items\[\*\]\.quantity \(50 places\): expected an integer from 1 to 100, got "2"$/,
    );
  });
});
