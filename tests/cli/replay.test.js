import assert from "node:assert/strict";
import { test } from "node:test";
import { runCli } from "./support.js";

const runReplay = (...args) => runCli(["replay", "calls.jsonl", "--tools", "tools.json", ...args]);

async function replayInput(input, tools = "tools.json") {
  const { stdout, stderr } = await runCli(["replay", "-", "--tools", tools, "--format", "json"], { input });
  return { ...JSON.parse(stdout), stderr };
}

const formatCalls = (calls) => calls.map((call) => JSON.stringify(call)).join("\n");

test("prints rates by tool and by model, and the commonest codes", async () => {
  assert.deepEqual(await runReplay(), {
    status: 0,
    stderr: "",
    stdout: `Tool           Calls   Valid  Repaired  Refused
refund             3   33.3%     33.3%    33.3%
orders.search      1  100.0%      0.0%     0.0%

Model  Calls  Valid  Repaired  Refused
small      2  50.0%     50.0%     0.0%
large      2  50.0%      0.0%    50.0%

Issue    Calls  Tool    Path
minimum      1  refund  cents

Repair            Calls  Tool    Path
string-to-number      1  refund  cents

4 calls: 50.0% valid, 25.0% repaired, 25.0% refused
`,
  });
});

test("--max-refused fails only above the rate", async () => {
  for (const [rate, expectedStatus] of [
    ["25%", 0],
    ["0.25", 0],
    ["24.9%", 1],
    ["0", 1],
  ]) {
    assert.equal((await runReplay("--max-refused", rate)).status, expectedStatus, rate);
  }
});

test("a bad line is counted and reported by its number, without its content", async () => {
  const valid = JSON.stringify({ name: "refund", arguments: { order: "a\u2028b", cents: 1 } });
  const input = Buffer.concat([
    Buffer.from(`\ufeff${valid}\r\n\r\nsecret\n{"name": "refund", "params": {}}\n`),
    Buffer.from('"é"\n', "latin1"),
    Buffer.alloc(33 * 1024 * 1024, "x"),
    Buffer.from(`\n${valid}`),
  ]);
  const { lines, total, stderr } = await replayInput(input);
  assert.deepEqual([lines.total, lines.unreadable, total.valid], [6, 4, 2]);
  assert.deepEqual(stderr.trimEnd().split("\n"), [
    "warning: <stdin>:3: the line is not JSON",
    "warning: <stdin>:4: expected { name, arguments } or a provider's response",
    "warning: <stdin>:5: the text is not UTF-8; save it with that encoding",
    "warning: <stdin>:6: the text is over the limit of 32 MiB",
  ]);
});

test("the number of distinct models and paths is bounded, and no call is lost", async () => {
  const calls = Array.from({ length: 10_050 }, (_, index) => ({
    name: "refund",
    model: `m${index}`,
    arguments: { order: "A", cents: 1, [`key_${index}`]: 1 },
  }));
  const { models, issues } = await replayInput(formatCalls(calls));
  for (const rows of [models, issues]) assert.deepEqual([rows.length, rows[0].calls], [10_001, 50]);
});

test("awaits a module's refinements, and calls neither `check` nor `run`", async () => {
  const calls = [12, 13].map((cents) => ({ name: "refund", arguments: { cents } }));
  const { total, issues } = await replayInput(formatCalls(calls), "tools.ts");
  assert.deepEqual(total, { calls: 2, valid: 1, repaired: 0, refused: 1 });
  assert.equal(issues[0].code, "refine");
});

test("a call's finish reason applies under each provider's key", async () => {
  const call = { name: "refund", arguments: { order: "A", cents: 1 } };
  const reasons = [
    {},
    { finish_reason: "length" },
    { stop_reason: "max_tokens" },
    { finishReason: "MAX_TOKENS" },
    { stopReason: "max_tokens" },
    { done_reason: "length" },
    { finishReason: { unified: "length" } },
  ];
  const { total } = await replayInput(formatCalls(reasons.map((reason) => ({ ...call, ...reason }))));
  assert.deepEqual(total, { calls: 7, valid: 1, repaired: 0, refused: 6 });
});

test("the status and the namespace of a Responses item apply", async () => {
  const item = { type: "function_call", call_id: "c", name: "refund", arguments: '{"order":"A","cents":1}' };
  const fields = [{ status: "completed" }, { status: "incomplete" }, { namespace: "crm" }];
  const { total } = await replayInput(formatCalls(fields.map((field) => ({ ...item, ...field }))));
  assert.deepEqual(total, { calls: 3, valid: 1, repaired: 0, refused: 2 });
});

test("a response without a model is counted under that of its log record", async () => {
  const content = [{ toolUse: { toolUseId: "t", name: "refund", input: {} } }];
  const { models } = await replayInput({ model: "small", response: { output: { message: { content } } } });
  assert.equal(models[0].name, "small");
});

test("a module's refinements apply for each kind of schema and envelope", async () => {
  const names = Object.keys(await import("./fixtures/library-schemas.js"));
  const calls = names.flatMap((name) => [1, 2].map((count) => ({ name, arguments: { count } })));
  const { tools, stderr } = await replayInput(formatCalls(calls), "library-schemas.js");
  assert.equal(stderr, "");
  assert.deepEqual(
    tools,
    names.map((name) => ({ name, calls: 2, valid: 1, repaired: 0, refused: 1 })),
  );
});
