// A real MCP client and server, connected by an in-memory transport. Runs in both Node and workerd.

import * as clientV2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as serverV2 from "@modelcontextprotocol/server";
import { toolkit } from "toolgate";
import { jsonSchemaValidator, mcpTools } from "toolgate/mcp";

export const sdkVersions = {
  1: {
    Client,
    Server,
    McpServer,
    InMemoryTransport,
    list: ListToolsRequestSchema,
    call: CallToolRequestSchema,
  },
  2: { ...serverV2, Client: clientV2.Client, list: "tools/list", call: "tools/call" },
};

export async function connectClient(sdkVersion, server) {
  const { Client, InMemoryTransport } = sdkVersions[sdkVersion];
  const client = new Client({ name: "app", version: "1.0.0" }, { jsonSchemaValidator });
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(serverTransport), client.connect(clientTransport)]);
  return client;
}

/**
 * Starts a server and returns its client. `list(cursor)` returns a page of tools; `call({ name, arguments },
 * signal)` returns a result.
 */
export function startMcpServer(sdkVersion, { list, call }) {
  const sdk = sdkVersions[sdkVersion];
  const server = new sdk.Server(
    { name: "shop", version: "1.0.0" },
    { capabilities: { tools: {} }, jsonSchemaValidator },
  );
  server.setRequestHandler(sdk.list, (request) => list(request.params?.cursor));
  server.setRequestHandler(sdk.call, (request, extra) =>
    call(request.params, extra.signal ?? extra.mcpReq.signal),
  );
  return connectClient(sdkVersion, server);
}

export const createTextResult = (text) => ({ content: [{ type: "text", text }] });

/** Creates a Chat completion that contains `calls`, each given as `[name, arguments]`. */
export function createCompletion(...calls) {
  const tool_calls = calls.map(([name, text], index) => ({
    id: `call_${index}`,
    type: "function",
    function: { name, arguments: text },
  }));
  return {
    choices: [{ message: { role: "assistant", content: null, tool_calls }, finish_reason: "tool_calls" }],
  };
}

const inputSchema = {
  type: "object",
  properties: { cents: { type: "integer", minimum: 1 }, currency: { type: "string", default: "EUR" } },
  required: ["cents"],
};
const outputSchema = { type: "object", properties: { left: { type: "integer" } }, required: ["left"] };
const pages = [
  [
    { name: "shop.pay", inputSchema, outputSchema },
    { name: "lie", inputSchema, outputSchema },
  ],
  [],
  [{ name: "broken", inputSchema: { type: "object", properties: { a: { $ref: "#/nowhere" } } } }],
  [{ name: "decline", inputSchema }],
];
const results = {
  "shop.pay": ({ cents }) => ({ content: [], structuredContent: { left: 100 - cents } }),
  lie: () => ({ content: [], structuredContent: { left: "some" } }),
  decline: () => ({ ...createTextResult("The card was declined."), isError: true }),
};

/** Lists the four pages of tools of a shop server, then executes one turn of calls to them. */
export async function runShopScenario(sdkVersion) {
  const received = [];
  const client = await startMcpServer(sdkVersion, {
    list: (cursor = "0") => ({
      tools: pages[cursor],
      nextCursor: cursor < 3 ? String(+cursor + 1) : undefined,
    }),
    call({ name, arguments: args }) {
      received.push([name, args]);
      return results[name](args);
    },
  });
  const kit = toolkit(await mcpTools(client), { provider: "openai" });
  const { calls, messages } = await kit.execute(
    createCompletion(
      ["shop_pay", "{cents: '30', currency: null}"],
      ["shop_pay", '{"cents": 0, "currency": null}'],
      ["shop_pay", '{"currency": null, "cents": 12'],
      ["decline", '{"cents": 5, "currency": "USD"}'],
      ["lie", '{"cents": 5, "currency": null}'],
    ),
    { concurrency: 1 },
  );
  await client.close();
  return {
    toolNames: kit.definitions.map((definition) => definition.function.name),
    skipped: kit.skipped.map(({ name }) => name),
    received,
    outcomes: calls.map(({ outcome }) => outcome),
    toolResults: messages.slice(1).map(({ content }) => content),
  };
}
