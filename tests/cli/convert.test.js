import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { toolkit } from "toolgate";
import listing from "./fixtures/tools.json" with { type: "json" };
import { builtCommand, refundRequest, runCli } from "./support.js";

test("prints a toolkit's definitions, and lists changes and omitted fields on standard error", async () => {
  const { status, stdout, stderr } = await runCli(["convert", "tools.json", "-p", "openai", "--strict"]);
  assert.equal(status, 0);
  assert.deepEqual(
    JSON.parse(stdout),
    toolkit(listing.tools, { provider: "openai", strict: true }).definitions,
  );
  assert.match(stderr, /tools.json:19:7 +changed .*"orders_search"/);
  assert.match(stderr, /warning: refund: "annotations" is left out/);
  assert.equal((await runCli(["lint", "-", "-p", "openai"], { input: stdout })).status, 0);
});

test("a skipped tool is reported even with --quiet, and the exit status is 1", async () => {
  const input = [listing.tools[0], { inputSchema: {} }];
  const { status, stdout, stderr } = await runCli(["convert", "-", "-p", "mcp", "--quiet"], { input });
  assert.deepEqual([status, JSON.parse(stdout)], [1, [listing.tools[0]]]);
  assert.match(stderr, /^tools\[1\]\n.*skipped {2}the tool has no name/);
});

test("prints nothing for more tools than the provider accepts", async () => {
  const input = Array.from({ length: 129 }, (_, index) => ({ name: `t${index}` }));
  const { status, stdout, stderr } = await runCli(["convert", "-", "-p", "openai"], { input });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /128/);
});

test("a request's output format is reported, and converted with --response-format", async () => {
  const { parameters: schema } = refundRequest.tools[0].function;
  const input = {
    ...refundRequest,
    response_format: { type: "json_schema", json_schema: { name: "total", schema } },
  };
  const args = ["convert", "-", "-p", "openai-responses"];
  assert.match((await runCli(args, { input })).stderr, /the output format is left out/);
  assert.equal(JSON.parse((await runCli([...args, "--response-format"], { input })).stdout).name, "total");
});

test("converts each tool that a TypeScript module exports once, without the module's own output", async () => {
  const { status, stdout } = await runCli(["convert", "tools.ts", "-p", "anthropic"]);
  assert.equal(status, 0);
  assert.deepEqual(
    JSON.parse(stdout).map(({ name, input_schema }) => [name, input_schema.required]),
    [
      ["refund", ["cents"]],
      ["search", ["query"]],
    ],
  );
});

test("output that cannot be written is an error", { skip: !existsSync("/dev/full") }, async () => {
  const command = ["sh", "-c", '"$@" > /dev/full', "sh", ...builtCommand];
  const { status, stderr } = await runCli(["convert", "tools.json", "--provider", "openai"], { command });
  assert.equal(status, 2);
  assert.match(stderr, /^error: cannot write the output: ENOSPC/m);
});
