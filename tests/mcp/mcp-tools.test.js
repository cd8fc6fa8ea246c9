// mcpTools against real clients and servers of both MCP SDK major versions.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import { ToolError, toolkit } from "toolgate";
import { mcpTools } from "toolgate/mcp";
import {
  connectClient,
  createCompletion,
  createTextResult,
  runShopScenario,
  sdkVersions,
  startMcpServer,
} from "../support/mcp-server.js";
import { startWorker } from "../support/workerd.js";

const createListedTool = (name, fields) => ({ name, inputSchema: { type: "object" }, ...fields });
const createContext = () => ({ signal: new AbortController().signal, callId: "1" });

/** Executes one call without arguments for each of `names`. */
function executeCalls(tools, names, toolkitOptions) {
  const kit = toolkit(tools, { provider: "openai-compatible", ...toolkitOptions });
  return kit.execute(createCompletion(...names.map((name) => [name, "{}"])));
}

function assertShopScenario({ toolNames, skipped, received, outcomes, toolResults }) {
  assert.deepEqual(toolNames, ["shop_pay", "lie", "decline"]);
  assert.deepEqual(skipped, ["broken"]);
  assert.deepEqual(received, [
    ["shop.pay", { cents: 30 }],
    ["decline", { cents: 5, currency: "USD" }],
    ["lie", { cents: 5 }],
  ]);
  assert.deepEqual(outcomes, ["done", "rejected", "rejected", "tool-error", "outcome-unknown"]);
  assert.equal(toolResults[0], '{"left":70}');
  assert.match(toolResults[3], /The card was declined\.$/);
}

let worker;
before(async () => {
  worker = await startWorker(`
    import { runShopScenario } from "./tests/support/mcp-server.js";
    export default { fetch: async ({ url }) => Response.json(await runShopScenario(url.at(-1))) };`);
});
after(() => worker.close());

for (const sdkVersion of Object.keys(sdkVersions)) {
  describe(`MCP SDK ${sdkVersion}`, () => {
    async function listServerTools(t, handlers, options) {
      const client = await startMcpServer(sdkVersion, {
        list: () => ({ tools: [createListedTool("a")] }),
        ...handlers,
      });
      t.after(() => client.close());
      return mcpTools(client, options);
    }

    test("mcpTools lists and calls tools through a toolkit", async () =>
      assertShopScenario(await runShopScenario(sdkVersion)));

    test("mcpTools lists and calls tools in workerd", async () =>
      assertShopScenario(await (await worker.fetch(`/${sdkVersion}`)).json()));

    test("mcpTools rejects when the page count exceeds `maxPages`", async (t) => {
      let pageCount = 0;
      const list = () => ({ tools: [createListedTool(`t${++pageCount}`)], nextCursor: String(pageCount) });
      await assert.rejects(listServerTools(t, { list }), /pages/i);
      assert.ok(pageCount <= 100);
    });

    test("mcpTools rejects when the tool count exceeds `maxTools`", async (t) => {
      const list = () => ({ tools: [createListedTool("a"), createListedTool("b")] });
      await assert.rejects(listServerTools(t, { list }, { maxTools: 1 }), /more than 1 tools \(maxTools\)/);
      assert.equal((await listServerTools(t, { list }, { maxTools: 2, maxPages: 1 })).length, 2);
    });

    test("`prefix` changes the tool name but is not sent to the server", async (t) => {
      const [tool] = await listServerTools(
        t,
        { call: ({ name }) => createTextResult(`I am ${name}`) },
        { prefix: "shop_" },
      );
      assert.equal(tool.name, "shop_a");
      assert.equal(await tool.run({}, createContext()), "I am a");
    });

    test("annotations make a tool `idempotent` only with `trustHints`", async (t) => {
      const hints = [{ readOnlyHint: true }, { idempotentHint: true }, {}];
      const list = () => ({
        tools: hints.map((annotations, index) => createListedTool(`t${index}`, { annotations })),
      });
      const getIdempotentFlags = async (options) =>
        (await listServerTools(t, { list }, options)).map((tool) => tool.idempotent);
      assert.deepEqual(await getIdempotentFlags(), [false, false, false]);
      assert.deepEqual(await getIdempotentFlags({ trustHints: true }), [true, true, false]);
    });

    test("a read after a write runs again if the server annotates it, without retries", async (t) => {
      let content = "old";
      const receivedNames = [];
      const annotations = { readOnlyHint: true };
      const tools = await listServerTools(t, {
        list: () => ({
          tools: [
            createListedTool("read", { annotations }),
            createListedTool("write"),
            createListedTool("fail", { annotations }),
          ],
        }),
        call({ name }) {
          receivedNames.push(name);
          if (name === "fail") throw new Error("busy");
          if (name === "write") content = "new";
          return createTextResult(content);
        },
      });
      const names = ["read", "write", "read", "fail"];
      const { calls } = await executeCalls(tools, names);
      assert.deepEqual([calls[0].output, calls[2].output, receivedNames], ["old", "new", names]);
    });

    test("a result with an image keeps its blocks, and `output` receives the raw result", async (t) => {
      const content = [
        { type: "text", text: "Here:" },
        { type: "resource", resource: { uri: "shop://terms", text: "No refunds." } },
        { type: "resource_link", name: "map", uri: "shop://map" },
        { type: "audio", data: "AAAA", mimeType: "audio/wav" },
      ];
      const image = { type: "image", data: "AAAA", mimeType: "image/png" };
      const text = "Here:\nNo refunds.\n[resource_link shop://map]\n[audio audio/wav]";
      const [textTool] = await listServerTools(t, { call: () => ({ content }) });
      assert.equal(await textTool.run({}, createContext()), text);

      const call = () => ({ content: [...content, image] });
      const [{ answer }] = (await executeCalls(await listServerTools(t, { call }), ["a"])).calls;
      assert.deepEqual(
        [answer.content, answer.blocks.at(-1)],
        [`${text}\n[image (image/png) is not shown]`, image],
      );
      const [rawOutputTool] = await listServerTools(t, { call }, { output: (result) => result.content });
      assert.deepEqual(await rawOutputTool.run({}, createContext()), [...content, image]);
    });

    test("a handler that throws after its side effect is not run again", async (t) => {
      let paymentCount = 0;
      const server = new sdkVersions[sdkVersion].McpServer({ name: "shop", version: "1.0.0" });
      server.registerTool("pay", {}, () => {
        paymentCount++;
        throw new Error("The receipt could not be sent.");
      });
      const client = await connectClient(sdkVersion, server);
      t.after(() => client.close());
      const tools = await mcpTools(client);
      const { calls, executedCalls } = await executeCalls(tools, ["pay"]);
      assert.deepEqual(
        [calls[0].outcome, calls[0].answer.content],
        ["tool-error", "The receipt could not be sent."],
      );
      const kit = toolkit(tools, { provider: "openai" });
      const [repeat] = (await kit.execute(createCompletion(["pay", "{}"]), { executedCalls })).calls;
      assert.deepEqual([repeat.outcome, repeat.answer.isError, paymentCount], ["duplicate", true, 1]);
    });

    test("`isError` is mapped to Anthropic's `is_error`", async (t) => {
      const tools = await listServerTools(t, { call: () => ({ ...createTextResult("No."), isError: true }) });
      const response = {
        role: "assistant",
        content: [{ type: "tool_use", id: "1", name: "a", input: {} }],
        stop_reason: "tool_use",
      };
      const { calls, messages } = await toolkit(tools, { provider: "anthropic" }).execute(response);
      assert.equal(messages.at(-1).content[0].is_error, true);
      assert.ok(calls[0].error instanceof ToolError);
      assert.equal(calls[0].error.cause.isError, true);
    });

    test('a call that exceeds `timeout` is cancelled on the server and has outcome "outcome-unknown"', async (t) => {
      const cancelled = Promise.withResolvers();
      const call = (_, signal) =>
        once(signal, "abort")
          .then(cancelled.resolve)
          .then(() => createTextResult("late"));
      const kit = toolkit(await listServerTools(t, { call }), { provider: "openai-compatible" });
      const { calls } = await kit.execute(createCompletion(["a", "{}"]), { timeout: 200 });
      assert.equal(calls[0].outcome, "outcome-unknown");
      await cancelled.promise;
    });

    test('a tool with `taskSupport: "required"` is not called', async (t) => {
      const list = () => ({ tools: [createListedTool("a", { execution: { taskSupport: "required" } })] });
      const kit = toolkit(await listServerTools(t, { list }), { provider: "openai-compatible" });
      assert.equal((await kit.execute(createCompletion(["a", "{}"]))).calls[0].outcome, "no-handler");
    });

    const listWithOutputSchema = (t, propertySchema, options) => {
      const outputSchema = { type: "object", properties: { to: propertySchema } };
      const list = () => ({ tools: [createListedTool("a", { outputSchema })] });
      return listServerTools(
        t,
        { list, call: () => ({ content: [], structuredContent: { to: "nobody" } }) },
        options,
      );
    };
    const getStructuredContent = (result) => result.structuredContent;

    test("a result is not validated if the `outputSchema` is unusable", async (t) => {
      for (const output of [undefined, getStructuredContent]) {
        const [call] = (
          await executeCalls(await listWithOutputSchema(t, { $ref: "#/nowhere" }, { output }), ["a"])
        ).calls;
        assert.deepEqual([call.outcome, call.output], ["done", { to: "nobody" }]);
      }
    });

    test('a result that violates the `outputSchema` has outcome "outcome-unknown"', async (t) => {
      for (const output of [undefined, getStructuredContent]) {
        const [call] = (
          await executeCalls(await listWithOutputSchema(t, { type: "integer" }, { output }), ["a"])
        ).calls;
        assert.equal(call.outcome, "outcome-unknown");
        assert.match(call.error.message, /\/to: expected an integer, got "nobody"$/);
      }
    });

    test("the toolkit's `formats` option applies to a result", async (t) => {
      const tools = await listWithOutputSchema(t, { type: "string", format: "email" });
      assert.equal((await executeCalls(tools, ["a"])).calls[0].outcome, "outcome-unknown");
      assert.equal((await executeCalls(tools, ["a"], { formats: false })).calls[0].outcome, "done");
    });

    test('mcpTools follows a cursor of ""', async (t) => {
      const pages = {
        first: { tools: [createListedTool("a")], nextCursor: "" },
        "": { tools: [createListedTool("b")], nextCursor: "last" },
        last: { tools: [createListedTool("c")] },
      };
      const tools = await listServerTools(t, { list: (cursor = "first") => pages[cursor] });
      assert.deepEqual(
        tools.map(({ name }) => name),
        ["a", "b", "c"],
      );
    });
  });
}

describe("mcpTools pagination, which MCP SDK 1 leaves to the caller", () => {
  const createPagingClient = (nextCursor) => ({
    listTools: async () => ({ tools: [createListedTool("a")], nextCursor }),
  });

  test("rejects a repeated cursor", () =>
    assert.rejects(mcpTools(createPagingClient("again")), /repeated a `nextCursor`/));

  test('stops if the server responds to the cursor "" with the first page', async () =>
    assert.equal((await mcpTools(createPagingClient(""), { maxPages: 1 })).length, 1));

  test('stops if the server rejects the cursor "" as invalid, and rejects for any other error', async () => {
    const createClient = (code) => ({
      listTools: async (params) =>
        params ? Promise.reject({ code }) : { tools: [createListedTool("a")], nextCursor: "" },
    });
    assert.equal((await mcpTools(createClient(-32602))).length, 1);
    await assert.rejects(mcpTools(createClient(-32603)), { code: -32603 });
  });
});

test("structured content that resembles an MCP result is sent whole", async (t) => {
  const structuredContent = { content: [{ type: "text", text: "a", isBold: true }], isError: true };
  const client = await startMcpServer(2, {
    list: () => ({
      tools: [{ name: "read", inputSchema: { type: "object" }, outputSchema: { type: "object" } }],
    }),
    call: () => ({ content: [], structuredContent }),
  });
  t.after(() => client.close());
  const kit = toolkit(await mcpTools(client), { provider: "openai" });
  const [{ outcome, answer }] = (await kit.execute(createCompletion(["read", "{}"]))).calls;
  assert.deepEqual(
    [outcome, answer],
    ["done", { content: JSON.stringify(structuredContent), isError: false }],
  );
});
