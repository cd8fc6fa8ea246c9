// Each command, from the packed tarball in a project outside the checkout.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { createTemporaryDirectory, packTarball, runCommand } from "../package/app.js";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import { serveFetch } from "../support/mock-provider/server.js";
import { fixturesDirectory, refundRequest, runCli, startGateway } from "./support.js";

const cwd = createTemporaryDirectory();
const installPackage = (spec) =>
  runCommand(cwd, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", spec]);
cpSync(fixturesDirectory, cwd, { recursive: true });
writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
installPackage(packTarball());

const command = [join(cwd, "node_modules/.bin/toolgate")];

const RUNS = [
  [["lint", "tools.json", "--provider", "openai"], 1],
  [["convert", "tools.json", "--provider", "gemini"], 0],
  [["parse", "--tools", "tools.json", "--tool", "refund"], 0],
  [["replay", "calls.jsonl", "--tools", "tools.json"], 0],
];

for (const [args, expectedStatus] of RUNS) {
  test(`${args[0]} prints what it does in the checkout`, async () => {
    const input = "{order: 'A', cents: 1}";
    const installed = await runCli(args, { input, command, cwd });
    assert.equal(installed.status, expectedStatus, installed.stderr);
    assert.deepEqual(installed, await runCli(args, { input }));
  });
}

test("serve repairs a call", async (t) => {
  const upstream = await serveFetch(
    t,
    createMockProvider([{ calls: [{ name: "refund", arguments: "{cents: 3}" }] }]).fetch,
  );
  const { origin } = await startGateway(t, ["--upstream", `${upstream}/v1`], { command });
  const headers = { authorization: `Bearer ${MOCK_API_KEY}`, "content-type": "application/json" };
  const response = await fetch(`${origin}/v1/chat/completions`, {
    method: "POST",
    headers,
    body: JSON.stringify(refundRequest),
  });
  const { choices } = await response.json();
  assert.deepEqual(JSON.parse(choices[0].message.tool_calls[0].function.arguments), { cents: 3 });
});

test("the command's libraries are bundled with their licences, and not installed", () => {
  const installed = readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed.toSorted(), [...Object.keys(manifest.dependencies), "toolgate"].toSorted());
  assert.match(
    readFileSync(join(cwd, "node_modules/toolgate/dist/cli/LICENSES.txt"), "utf8"),
    /^commander$/m,
  );
});

test("an MCP server can be read once the optional client is installed", async () => {
  const args = [
    "lint",
    "--mcp-command",
    `node "${join(fixturesDirectory, "mcp-server.js")}"`,
    "--provider",
    "mcp",
  ];
  assert.match(
    (await runCli(args, { command, cwd })).stderr,
    /npm install --save-dev @modelcontextprotocol\/client/,
  );
  installPackage("@modelcontextprotocol/client");
  assert.match((await runCli(args, { command, cwd })).stdout, /would refuse 1 of 3 tools/);
});
