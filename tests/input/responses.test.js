import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "toolgate";
import { CallChecker, parseResponseInput } from "toolgate/input";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import { definitions, readInput, schema } from "./support.js";

const checker = new CallChecker(readInput(definitions.mcp));
const calls = [
  { name: "refund", arguments: { id: 1 } },
  { name: "refund", arguments: { id: "seven" } },
  { name: "refund", arguments: { id: "seven" } },
  { name: "cancel", arguments: {} },
];
const messages = [{ role: "user", content: "Refund it." }];
const REQUESTS = {
  generic: ["chat/completions", { messages }],
  "openai-responses": ["responses", { input: messages }],
  anthropic: ["messages", { messages, max_tokens: 100 }],
  gemini: ["models/m:generateContent", { contents: [{ role: "user", parts: [{ text: "Refund it." }] }] }],
};

async function fetchResponseText(provider, step, stream = false) {
  const [path, body] = REQUESTS[provider];
  const url = `http://mock.test/v1/${stream ? path.replace(":generateContent", ":streamGenerateContent?alt=sse") : path}`;
  const response = await createMockProvider([step]).fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${MOCK_API_KEY}`,
      "x-api-key": MOCK_API_KEY,
      "x-goog-api-key": MOCK_API_KEY,
      "anthropic-version": "2023-06-01",
    },
    body: JSON.stringify(provider === "gemini" ? body : { ...body, model: "m", stream }),
  });
  assert.equal(response.status, 200);
  return response.text();
}

const summarizeCalls = (turn) =>
  turn.calls.map(({ name, ok, value, feedback }) => ({ name, ok, value, feedback }));

for (const provider of Object.keys(REQUESTS)) {
  test(`${provider}: a response and its stream give the results of kit.read`, async () => {
    const text = await fetchResponseText(provider, { calls });
    const expected = summarizeCalls(
      toolkit([definitions.mcp], { provider, strict: false }).read(JSON.parse(text)),
    );
    for (const source of [text, await fetchResponseText(provider, { calls }, true)]) {
      const response = parseResponseInput(source);
      assert.deepEqual([response.provider, response.isStream], [provider, source !== text]);
      assert.deepEqual(summarizeCalls(await checker.checkResponse(response)), expected);
    }
  });

  test(`${provider}: identical calls each have their own range in the response`, async () => {
    const text = await fetchResponseText(provider, { calls });
    const turn = await checker.checkResponse(parseResponseInput(text), { positions: true });
    const ranges = turn.calls.slice(1, 3).map(({ issues }) => issues[0].range);
    for (const { start, end } of ranges) assert.match(text.slice(start, end), /^\\?"seven\\?"$/);
    assert.ok(ranges[0].end < ranges[1].start);
  });

  test(`${provider}: no call of an interrupted stream is accepted`, async () => {
    const text = await fetchResponseText(provider, { calls: calls.slice(0, 1), isInterrupted: true }, true);
    const turn = await checker.checkResponse(parseResponseInput(text));
    assert.deepEqual([turn.stop, turn.calls.some(({ ok }) => ok)], ["truncated", false]);
  });
}

test("recognizes Bedrock, Workers AI, MCP and a bare assistant message", async () => {
  const [call] = calls;
  const bodies = [
    {
      stopReason: "tool_use",
      output: {
        message: { content: [{ toolUse: { toolUseId: "t", name: "refund", input: call.arguments } }] },
      },
    },
    { success: true, result: { response: null, tool_calls: [call] } },
    { jsonrpc: "2.0", id: 1, method: "tools/call", params: call },
    { role: "assistant", tool_calls: [{ id: "c", function: { name: "refund", arguments: '{"id": 1}' } }] },
  ];
  for (const body of bodies) {
    const turn = await checker.checkResponse(parseResponseInput(JSON.stringify(body)));
    assert.deepEqual(
      turn.calls.map(({ value }) => value),
      [{ id: 1 }],
    );
  }
});

test("arguments that resemble a response are not one", () => {
  const texts = [
    '{"content": [{"type": "text"}]}',
    '{"choices": ["a"]}',
    '{"output": []}',
    '{"name": "Ada"}',
    '{"error": {"message": "x"}}',
    "data: 7",
    "{id: 1",
  ];
  for (const text of texts) assert.equal(parseResponseInput(text), undefined, text);
});

test("a stream with a corrupt event is a failure", () => {
  const event = 'data: {"choices": [{"delta": {"content": "a"}}]}\n\n';
  assert.equal(
    parseResponseInput(`${event}data: {"choices\n\n${event}`).feedback,
    "event 2 of the stream is not JSON",
  );
});

test("a bare schema applies to a call of any name, and to structured output", async () => {
  const schemaChecker = new CallChecker(readInput(schema));
  const checkStep = async (step) =>
    schemaChecker.checkResponse(parseResponseInput(await fetchResponseText("generic", step)));
  const turn = await checkStep({ calls: [{ name: "anything", arguments: { id: 1 } }] });
  assert.deepEqual(
    turn.calls.map(({ name, ok }) => [name, ok]),
    [["anything", true]],
  );
  assert.deepEqual((await checkStep('{"id": 2}')).output.value, { id: 2 });
  assert.equal((await checkStep({ text: '{"id": 2}', finish: "length" })).output.reason, "truncated");
});

test("a call in a namespace is checked against that namespace's tool", async () => {
  const namespace = { type: "namespace", name: "billing", tools: [definitions["openai-responses"]] };
  const text = await fetchResponseText("openai-responses", {
    calls: [
      { ...calls[0], namespace: "billing" },
      { ...calls[0], namespace: "shipping" },
    ],
  });
  const turn = await new CallChecker(readInput([namespace])).checkResponse(parseResponseInput(text));
  assert.deepEqual(
    turn.calls.map(({ ok }) => ok),
    [true, false],
  );
});

const toolCalls = [{ id: "c", type: "function", function: { name: "refund", arguments: '{"id": 1}' } }];
const message = { role: "assistant", tool_calls: toolCalls };
const responsesItem = { type: "function_call", call_id: "c", ...toolCalls[0].function };
const completion = { choices: [{ message, finish_reason: "tool_calls" }] };

test("a response is found in a log record, and a part of one is read as a response", async () => {
  const [call] = calls;
  const fetchResponse = async (provider) => JSON.parse(await fetchResponseText(provider, { calls: [call] }));
  const stream = await fetchResponseText("generic", { calls: [call] }, true);
  const values = [
    [completion],
    JSON.stringify(completion),
    stream,
    completion.choices[0],
    toolCalls,
    responsesItem,
    { custom_id: "1", response: { status_code: 200, body: completion } },
    { custom_id: "1", result: { type: "succeeded", message: await fetchResponse("anthropic") } },
    { key: "1", response: await fetchResponse("gemini") },
    { type: "response.completed", response: await fetchResponse("openai-responses") },
    { message: { ...message, tool_calls: [{ function: call }] }, done: true, done_reason: "stop" },
  ];
  const head = "HTTP/1.1 200 OK\r\nserver: mock\r\n\r\n";
  for (const text of [...values.map((value) => JSON.stringify(value)), head + stream]) {
    const turn = await checker.checkResponse(parseResponseInput(text), { positions: true });
    assert.deepEqual(
      turn.calls.map(({ value }) => value),
      [{ id: 1 }],
      text,
    );
  }
});

test("no call in a part of an incomplete response is accepted", async () => {
  const values = [
    { message, finish_reason: "length" },
    { message, done: true, done_reason: "length" },
    { message, done: false },
    { message, stop_reason: "max_tokens" },
    { ...message, finish_reason: "length" },
    { tool_calls: toolCalls, finish_reason: "length" },
    { tool_calls: [toolCalls[0].function], finish_reason: "length" },
    { ...responsesItem, status: "incomplete" },
    { ...responsesItem, finish_reason: "length" },
    { choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...toolCalls[0] }] } }] },
  ];
  for (const value of values) {
    const turn = await checker.checkResponse(parseResponseInput(JSON.stringify(value)));
    assert.deepEqual(
      turn.calls.map(({ reason }) => reason),
      ["truncated"],
    );
  }
});

test("several responses are a failure, and not arguments", async () => {
  const line = JSON.stringify(completion);
  const stream = await fetchResponseText("generic", { calls }, true);
  for (const text of [`${line}\n${line}`, `[${line}, ${line}]`, stream + stream]) {
    assert.match(parseResponseInput(text).feedback, /^expected one response/);
  }
});

test("a long run of SSE comments is not a stream", () => {
  assert.equal(parseResponseInput(": ".repeat(2000)), undefined);
});

test("arguments without a name are not checked against the tool beside a broken one", () => {
  const broken = { name: "pay", inputSchema: { $ref: "#/missing" } };
  const inputs = [
    [broken, definitions.mcp],
    { tools: [broken], response_format: { type: "json_schema", json_schema: { name: "answer", schema } } },
  ];
  for (const input of inputs) {
    assert.throws(
      () => new CallChecker(readInput(input)).parseArguments(undefined, { id: 1 }),
      /`name` is required/,
    );
  }
});
