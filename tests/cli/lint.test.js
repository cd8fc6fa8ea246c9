import assert from "node:assert/strict";
import { test } from "node:test";
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { defineTool, lint, providers } from "toolgate";
import { getCorpusPath, readJsonLines, skip } from "../support/corpus.js";
import { serveFetch } from "../support/mock-provider/server.js";
import listing from "./fixtures/tools.json" with { type: "json" };
import { refundRequest, runCli } from "./support.js";

async function getReport(args, options) {
  const { stdout, stderr } = await runCli(["lint", ...args, "--format", "json"], options);
  assert.notEqual(stdout, "", stderr);
  return JSON.parse(stdout).providers[0];
}

const summarizeFindings = ({ findings }) =>
  findings.map(({ input, tool, code }) => `${input} ${tool} ${code}`);

test("lists findings by tool, with their file and line", async () => {
  assert.deepEqual(await runCli(["lint", "tools.json", "--provider", "openai"]), {
    status: 1,
    stderr: "",
    stdout: `orders.search
  tools.json:19:7   error  a tool's name must be 1 to 64 ASCII letters, digits or any of "_-"  tool-name
  tools.json:23:25  error  properties.tags: an array must have items  no-items

✗ openai would refuse 1 of 2 tools: 2 errors, 0 warnings
`,
  });
});

test("a warning does not fail the run", async () => {
  const input = { type: "object", properties: { a: { type: "string", maxLenght: 3 } } };
  const { status, stdout } = await runCli(["lint", "-", "--provider", "mcp"], { input });
  assert.equal(status, 0);
  assert.match(stdout, /warning .*"maxLength".*0 errors, 1 warning\n$/s);
});

test("the summary has every provider, and ignores the envelope that --provider checks", async () => {
  const { status, stdout } = await runCli(["lint", "-"], { input: refundRequest });
  assert.deepEqual(
    Array.from(stdout.matchAll(/^[✓✗] (\S+)/gm), ([, name]) => name),
    providers,
  );
  assert.match(stdout, /✓ anthropic +0 of 1/);
  assert.equal(status, stdout.includes("✗") ? 1 : 0);
  assert.deepEqual(summarizeFindings(await getReport(["-", "-p", "anthropic"], { input: refundRequest })), [
    "<stdin> refund envelope",
  ]);
});

test("each input is its own request", async () => {
  const report = await getReport(["tools.json", "-", "-p", "mcp"], { input: listing });
  assert.deepEqual([report.toolCount, report.findings], [4, []]);
});

test("reports the library's findings for GitHub's 64 tools, each on its line", { skip }, async () => {
  const tools = readJsonLines("tools/mcp-github.jsonl");
  const definitions = tools.map(({ name, description, schema }) => ({
    type: "function",
    function: { name, description, parameters: schema },
  }));
  const expected = lint(definitions, { provider: "openai", strict: true });
  const report = await getReport([getCorpusPath("tools/mcp-github.jsonl"), "-p", "openai", "--strict"]);
  assert.equal(report.toolCount, 64);
  assert.equal(report.refusedToolCount, new Set(expected.map(({ tool }) => tool)).size);
  assert.deepEqual(
    report.findings.map(({ line, path, code }) => [tools[line - 1].name, path, code]),
    expected.map(({ tool, path, code }) => [tool, path, code]),
  );
});

test("SARIF is valid against its published schema", async () => {
  const validator = defineTool({ name: "sarif", schema: sarifSchema, unknownKeys: "allow" });
  for (const args of [
    ["tools.json", "-", "--strict"],
    ["tools.json", "-p", "mcp"],
  ]) {
    const log = JSON.parse((await runCli(["lint", ...args, "-f", "sarif"], { input: listing })).stdout);
    assert.deepEqual(validator.validate(log).issues, undefined);
    assert.equal(validator.validate({ ...log, runs: [{ results: [] }] }).ok, false);
  }
});

test("SARIF has one result for a finding that providers share", async () => {
  const [{ results }] = JSON.parse((await runCli(["lint", "tools.json", "-f", "sarif"])).stdout).runs;
  const [result, ...others] = results.filter(({ ruleId }) => ruleId === "no-items");
  assert.deepEqual(others, []);
  assert.ok(result.properties.providers.length > 1);
  assert.deepEqual(result.locations[0].physicalLocation, {
    artifactLocation: { uri: "tools.json" },
    region: { startLine: 23, startColumn: 25 },
  });
});

test("reads every page of an MCP server over stdio, and reports its nameless tool", async () => {
  const report = await getReport(["--mcp-command", "node mcp-server.js", "-p", "openai"]);
  assert.deepEqual(summarizeFindings(report), [
    "mcp:shop orders.search tool-name",
    "mcp:shop orders.search no-items",
    "mcp:shop tools[2] tool-name",
  ]);
});

test("reads an MCP server over HTTP, with a header", async (t) => {
  const handler = createMcpHandler(() => {
    const server = new Server({ name: "shop", version: "1.0.0" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => listing);
    return server;
  });
  const origin = await serveFetch(t, (request) =>
    request.headers.get("authorization") === "Bearer secret"
      ? handler.fetch(request)
      : new Response(null, { status: 401 }),
  );
  const args = ["--mcp-url", `${origin}/mcp`, "-p", "mcp"];
  assert.equal((await getReport([...args, "--mcp-header", "Authorization: Bearer secret"])).toolCount, 2);
  assert.equal((await runCli(["lint", ...args])).status, 2);
});
