import assert from "node:assert/strict";
import { test } from "node:test";
import { createCompletion } from "../support/mcp-server.js";
import { runCli } from "./support.js";

const runParse = (input, ...args) => runCli(["parse", "--tools", "tools.json", ...args], { input });

test("prints the value and its repairs", async () => {
  const { status, stdout } = await runParse('{"order": "A", "cents": "30"}', "--tool", "refund");
  assert.equal(status, 0);
  assert.equal(
    stdout,
    '✓ refund: valid after 1 repair\n  string-to-number  cents\n  {\n    "order": "A",\n    "cents": 30\n  }\n',
  );
});

test("marks an issue under its text, after wide characters, and prints the feedback", async () => {
  const { status, stdout } = await runParse('{\n"order": "日本", "cents": -5}', "--tool", "refund");
  assert.equal(status, 1);
  assert.ok(stdout.includes(`   2 │ "order": "日本", "cents": -5}\n     │ ${" ".repeat(26)}^^\n`), stdout);
  assert.match(stdout, /feedback for the model\n {4}refund has 1 problem/);
});

test("shortens a long line around the mark", async () => {
  const { stdout } = await runParse(
    { note: "x".repeat(5000), cents: -5, order: "y".repeat(5000) },
    "--tool",
    "refund",
  );
  const [, excerpt, carets] = /^( +1 │ ….*…)\n(.*)/m.exec(stdout);
  assert.ok(excerpt.length <= 100);
  assert.equal(excerpt.indexOf("-5"), carets.indexOf("^^"));
});

test("applies the validation options and the finish reason", async () => {
  const getResult = async (input, ...args) =>
    JSON.parse((await runParse(input, "--tool", "refund", "-f", "json", ...args)).stdout);
  assert.equal((await getResult({ order: "A", cents: "3" }, "--no-repair")).ok, false);
  assert.equal((await getResult({ order: "A", cents: 3 }, "--finish-reason", "length")).reason, "truncated");
});

test("reports each call of a response", async () => {
  const response = createCompletion(
    ["refund", '{"order": "A", "cents": 1}'],
    ["refund", "{}"],
    ["cancel", "{}"],
  );
  const { status, stdout } = await runParse(response);
  assert.equal(status, 1);
  assert.deepEqual(stdout.match(/^\S.*/gm), [
    "✓ refund (call_0): valid",
    "✗ refund (call_1): invalid",
    "✗ cancel (call_2): unknown-tool",
    "3 calls: 1 accepted, 2 refused",
  ]);
});

test("a response without calls is clean unless it is truncated or an error", async () => {
  const createAnswer = (finish_reason) => ({ choices: [{ finish_reason, message: { content: "Done." } }] });
  assert.equal((await runParse(createAnswer("stop"))).status, 0);
  assert.equal((await runParse(createAnswer("length"))).status, 1);
  assert.match(
    (await runParse({ error: { message: "Overloaded", type: "api_error" } })).stdout,
    /is an error: Overloaded/,
  );
});

test("with --provider, decodes a call from that provider's wire schema", async () => {
  const response = createCompletion(["orders_search", '{"tags": null}']);
  const { calls } = JSON.parse((await runParse(response, "-p", "openai", "--strict", "-f", "json")).stdout);
  assert.deepEqual(
    calls.map(({ name, value, repairs }) => [name, value, repairs]),
    [["orders.search", {}, []]],
  );
});

test("the exit status and the summary cover the calls that --tool hides", async () => {
  const response = createCompletion(["refund", "{}"]);
  for (const name of ["orders.search", "refnud"]) {
    const { status, stdout } = await runParse(response, "--tool", name);
    assert.deepEqual([status, stdout], [1, "1 call: 0 accepted, 1 refused\n"]);
  }
});

test("a response without a call to --tool is a finding", async () => {
  const { status, stderr } = await runParse({ order: 5, tool_calls: [] }, "--tool", "refund");
  assert.equal(status, 1);
  assert.match(stderr, /has no call to "refund"/);
});

test("--formats selects how a format is asserted", async () => {
  const getStatus = async (time, ...args) =>
    (await runCli(["parse", "--tools", "date-time.json", ...args], { input: { time } })).status;
  const statuses = await Promise.all([
    getStatus("2026-01-02T03:04:05"),
    getStatus("2026-01-02T03:04:05", "--formats", "strict"),
    getStatus("2026-01-02T03:04:05", "--formats", "lenient"),
    getStatus("soon", "--formats", "lenient"),
    getStatus("soon", "--no-formats"),
  ]);
  assert.deepEqual(statuses, [1, 1, 0, 1, 0]);
});

test("a module's transform applies, and may return a bigint", async () => {
  const input = { cents: "1234567890123456789" };
  const { stdout } = await runCli(["parse", "--tools", "transform.js"], { input });
  assert.match(stdout, /"cents": 1234567890123456789\n/);
});
