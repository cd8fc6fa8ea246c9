import assert from "node:assert/strict";
import { test } from "node:test";
import { z } from "zod";
import { messages, pluck, routeByModel, amountSchema as schema, startTestRelay } from "./support.js";

const getFormatTypes = (requests) => requests.map((request) => request.response_format?.type);
const countSchemaMessages = ({ messages }) =>
  messages.filter(({ content }) => content.includes('"properties"')).length;

test("extract checks for truncation, then validates the schema, then calls `check`", async (t) => {
  const script = [
    { text: '{"amount": 12}', finish: "length" },
    '{"amount": "x"}',
    '{"amount": 13}',
    "{amount: 12}",
  ];
  const { llm, requests } = await startTestRelay(t, script, { request: { max_tokens: 10 }, tries: 4 });
  const checkedAmounts = [];
  const check = ({ amount }, report) => {
    checkedAmounts.push(amount);
    if (amount % 2) report(["amount"], "must be even");
  };
  const result = await llm.extract({ messages, schema, check });

  assert.deepEqual([result.value, result.cached, checkedAmounts], [{ amount: 12 }, false, [13, 12]]);
  assert.deepEqual(pluck(result.attempts, "outcome"), ["truncated", "invalid", "invalid", "ok"]);
  assert.deepEqual(pluck(requests, "max_tokens"), [10, 20, 20, 20]);
  assert.match(requests[2].messages.at(-1).content, /amount: expected an integer/);
  assert.match(JSON.stringify(requests[3].messages), /amount: must be even/);
  for (const { messages: sentMessages } of requests.slice(0, 3))
    assert.deepEqual(sentMessages, result.messages.slice(0, sentMessages.length));
});

test("extract sends a strict schema that the server accepts, and decodes the output", async (t) => {
  const wireOutput = '{"stock": [{"key": "mug", "value": 2}], "note": null}';
  const { llm, requests } = await startTestRelay(t, [wireOutput], {
    models: [{ name: "m", provider: "openai" }],
  });
  const schema = z.object({ stock: z.record(z.string(), z.int()), note: z.string().optional() });
  assert.deepEqual((await llm.extract({ messages, schema })).value, { stock: { mug: 2 } });
  assert.equal(requests[0].response_format.json_schema.strict, true);
});

test("extract falls back to a simpler `response_format` on status 400, without consuming `tries`", async (t) => {
  const script = ({ response_format: format }) =>
    format ? { status: 400, error: `response_format '${format.type}' is not supported.` } : '{"amount": 5}';
  const { llm, requests } = await startTestRelay(t, script, { provider: "openai-compatible" });
  assert.deepEqual((await llm.extract({ messages, schema, tries: 1 })).value, { amount: 5 });
  assert.deepEqual(getFormatTypes(requests), ["json_schema", "json_object", undefined]);
  assert.deepEqual(requests.map(countSchemaMessages), [0, 1, 1]);
});

test("extract puts the schema in the prompt if the server ignores `json_schema`", async (t) => {
  const { llm, requests } = await startTestRelay(t, (request) =>
    countSchemaMessages(request) ? '{"amount": 5}' : "Five euros.",
  );
  assert.deepEqual((await llm.extract({ messages, schema, tries: 9 })).value, { amount: 5 });
  assert.deepEqual(getFormatTypes(requests), ["json_schema", "json_schema", "json_object"]);
});

test("a model's `format` or `provider` selects the initial `response_format`", async (t) => {
  const models = [
    { name: "a", provider: "deepseek" },
    { name: "b", format: "text" },
  ];
  const { llm, requests } = await startTestRelay(t, () => '{"amount": 5}', { models });
  for (const { name } of models) await llm.extract({ messages, schema, models: [name] });
  assert.deepEqual(
    [getFormatTypes(requests), requests.map(countSchemaMessages)],
    [
      ["json_object", undefined],
      [1, 1],
    ],
  );
});

test("extract fails with the attempts of every model when all models fail", async (t) => {
  const script = routeByModel({ a: ["", '{"amount": 0}', '{"amount": -1}'], b: { status: 500 } });
  const { llm, requests } = await startTestRelay(t, script, { models: ["a", "b"] });
  const result = await llm.extract({ messages, schema });
  assert.deepEqual([result.ok, result.reason], [false, "tries"]);
  assert.match(
    result.message,
    /^a: no valid output within `tries` attempts \(issues: minimum; see `attempts`\); b: 500/,
  );
  assert.deepEqual(pluck(result.attempts, "text"), ["", '{"amount": 0}', '{"amount": -1}', ""]);
  assert.deepEqual(result.attempts[2].issues[0].path, ["amount"]);
  assert.deepEqual(getFormatTypes(requests), ["json_schema", "json_schema", "json_object", "json_schema"]);
  assert.deepEqual(requests[3].messages, messages);
});

for (const step of [{ refusal: "I cannot." }, { text: '{"amount": 5}', finish: "content_filter" }]) {
  test(`extract fails with "refused" for ${JSON.stringify(step)}`, async (t) => {
    const { llm, requests } = await startTestRelay(t, [step], { models: ["a", "b"] });
    assert.deepEqual([(await llm.extract({ messages, schema })).reason, requests.length], ["refused", 1]);
  });
}

test("extractMany returns one result per item, in order, and calls `onProgress`", async (t) => {
  const script = ({ messages }) =>
    messages[1].content === "down" ? { status: 500 } : `{"amount": ${messages[1].content}}`;
  const { llm } = await startTestRelay(t, script, {
    models: [{ name: "m", price: { input: 1, output: 1 } }],
  });
  const progress = [];
  const batch = await llm.extractMany({
    messages: [{ role: "system", content: "Extract." }],
    items: ["1", "down", [{ role: "user", content: "3" }], "4"],
    schema,
    check: ({ amount }) => assert.notEqual(amount, 4),
    onProgress: (event) => progress.push(event),
  });
  assert.deepEqual(
    batch.results.map((result) => result.value?.amount ?? result.reason),
    [1, "unavailable", 3, "callback"],
  );
  assert.deepEqual([batch.ok, pluck(progress, "done")], [false, [1, 2, 3, 4]]);
  assert.deepEqual([progress[3].failed, progress[3].total], [2, 4]);
  for (const { index, result } of progress) assert.equal(result, batch.results[index]);
  assert.equal(Math.round(batch.cost * 1e6), batch.usage.inputTokens + batch.usage.outputTokens);
});

test("an aborted extractMany keeps the completed results", async (t) => {
  const { llm, requests } = await startTestRelay(t, () => '{"amount": 5}');
  const controller = new AbortController();
  const { results } = await llm.extractMany({
    items: ["a", "b", "c"],
    schema,
    concurrency: 1,
    signal: controller.signal,
    onProgress: () => controller.abort(),
  });
  assert.deepEqual([pluck(results, "reason"), requests.length], [[undefined, "aborted", "aborted"], 1]);
});
