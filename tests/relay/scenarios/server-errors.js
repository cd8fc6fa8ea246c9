// Servers that depart from their protocol, and errors that concern only one model or one caller.

import assert from "node:assert/strict";
import { MOCK_API_KEY } from "../../support/mock-provider/index.js";
import {
  amountSchema,
  createPayStep,
  createPayTool,
  messages,
  pluck,
  routeByModel,
} from "../fixtures/pay-tool.js";
import { addScenario, createSseResponse } from "./support.js";

const payStep = createPayStep({ amount: 5 });
const breaker = { failures: 1 };
const createChunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const createCallChunk = (id, text) =>
  createChunk({ tool_calls: [{ index: 0, id, function: { name: "pay", arguments: text } }] });

addScenario("a call that `tool_choice` excludes is rejected with feedback", async (setUp, protocol) => {
  for (const tool_choice of [protocol.noneChoice, protocol.createNamedChoice("look")]) {
    const { llm, getLastBodyText } = setUp([payStep, { status: 500 }]);
    const { pay, paid } = createPayTool();
    const { calls } = await llm.run({
      messages,
      tools: [pay, createPayTool({ name: "look" }).pay],
      request: { tool_choice },
    });
    assert.deepEqual([paid, calls[0].issues[0].code], [[], "tool-not-allowed"]);
    assert.match(getLastBodyText(), /This call was not run: .*may be called in this turn/);
  }
});

addScenario("text is retried if `tool_choice` requires a call, and then fails", async (setUp, protocol) => {
  const options = {
    messages,
    tools: [createPayTool().pay],
    request: { tool_choice: protocol.requiredChoice },
  };
  const recovered = await setUp(["No need.", payStep, "Paid."]).llm.run(options);
  assert.deepEqual(
    [recovered.text, pluck(recovered.attempts, "outcome")],
    ["Paid.", ["missing-call", "ok", "ok"]],
  );
  const failed = await setUp(() => "No need.").llm.run(options);
  assert.deepEqual([failed.reason, failed.attempts.length], ["tries", 3]);
});

addScenario(
  "a call that used the whole token limit is requested again with the same history",
  async (setUp, { tokenLimitField }) => {
    const { llm, getBodies } = setUp([{ ...createPayStep({}), usage: { output: 50 } }, payStep, "Paid."]);
    const { pay, paid } = createPayTool({ schema: { ...amountSchema, required: [] } });
    const result = await llm.run({ messages, tools: [pay], request: { [tokenLimitField]: 50 } });
    assert.deepEqual(
      [paid, result.attempts[0].outcome, result.calls[0].answer],
      [[5], "truncated", undefined],
    );
    assert.deepEqual(getBodies()[1], { ...getBodies()[0], [tokenLimitField]: 100 });
  },
);

addScenario("an unknown finish reason permits neither a call nor an answer", async (setUp) => {
  for (const finish of ["interrupted", "timeout", "repetition", "server_timeout", "compaction", "novel"]) {
    const { llm } = setUp(({ body }) => ({ ...(body.tools ? payStep : { text: '{"amount": 5}' }), finish }));
    const { pay, paid } = createPayTool();
    const results = [
      await llm.run({ messages, tools: [pay] }),
      await llm.run({ messages }),
      await llm.extract({ messages, schema: amountSchema }),
    ];
    for (const { reason } of results) assert.match(reason, /^(truncated|refused)$/, finish);
    assert.deepEqual([paid, results[0].messages], [[], messages]);
  }
});

addScenario(
  "a call in another namespace does not run the tool of that name",
  async (setUp) => {
    const { llm } = setUp([{ calls: [{ ...payStep.calls[0], namespace: "computer" }] }, "Sorry."]);
    const { pay, paid } = createPayTool();
    const { text, calls } = await llm.run({ messages, tools: [pay] });
    assert.deepEqual([text, paid, calls[0].issues[0].code], ["Sorry.", [], "other-namespace"]);
  },
  ["responses", "anthropic"],
);

addScenario(
  "a call before a `fallback` block does not run",
  async (setUp) => {
    const content = [
      { type: "tool_use", id: "c", name: "pay", input: { amount: 5 } },
      { type: "fallback" },
      { type: "text", text: "No." },
    ];
    const { pay, paid } = createPayTool();
    const { text } = await setUp([Response.json({ content, stop_reason: "end_turn" })]).llm.run({
      messages,
      tools: [pay],
    });
    assert.deepEqual([text, paid], ["No.", []]);
  },
  ["anthropic"],
);

addScenario("prose that mentions a call is the final answer", async (setUp) => {
  for (const text of [
    'Done. I called pay({"amount": 5}) and it succeeded.',
    'I would send {"name": "pay", "arguments": {"amount": 5}}. Please confirm.',
  ]) {
    const { pay, paid } = createPayTool();
    const result = await setUp([text]).llm.run({ messages, tools: [pay], textCalls: true });
    assert.deepEqual([result.text, paid], [text, []]);
  }
});

addScenario(
  "a repeated chunk is one call, and two objects under one id are ambiguous",
  async (setUp) => {
    for (const [chunks, expected] of [
      [[createCallChunk("c", '{"amount":5}'), createCallChunk("c", '{"amount":5}')], ["done"]],
      [[createCallChunk("c", '{"amount"'), createCallChunk("d", ":5}")], ["done"]],
      [[createCallChunk("c", '{"amount":5}'), createCallChunk("c", '{"amount":7}')], ["ambiguous"]],
    ]) {
      const { llm } = setUp([
        createSseResponse([...chunks, createChunk({}, "tool_calls"), "[DONE]"]),
        "Done.",
      ]);
      const { calls } = await llm.run({ messages, tools: [createPayTool().pay], stream: true });
      assert.deepEqual(
        calls.map((call) => call.reason ?? call.outcome),
        expected,
      );
    }
  },
  ["chat"],
);

addScenario(
  "a call in a second choice runs, and reasoning tokens outside `completion_tokens` are counted",
  async (setUp) => {
    const call = { id: "c", type: "function", function: { name: "pay", arguments: '{"amount":5}' } };
    const choices = [
      { index: 0, message: { role: "assistant", content: "Paying." }, finish_reason: "stop" },
      { index: 1, message: { role: "assistant", tool_calls: [call] }, finish_reason: "tool_calls" },
    ];
    const usage = { prompt_tokens: 10, completion_tokens: 20, total_tokens: 1010 };
    const truncated = { choices: [{ ...choices[0], finish_reason: "length" }], usage };
    const { llm, getBodies } = setUp([Response.json(truncated), Response.json({ choices }), "Paid."], {
      models: [{ name: "a", price: { input: 0, output: 1000 } }],
    });
    const { pay, paid } = createPayTool();
    const { attempts } = await llm.run({ messages, tools: [pay] });
    assert.deepEqual([paid, attempts[0].cost, getBodies()[1].max_tokens], [[5], 1, 2000]);
  },
  ["chat"],
);

const FAILED_CALL = '<tool_call>{"name": "pay", "arguments": {"amount": 0}}</tool_call>';
for (const [server, status, error] of [
  [
    "Groq",
    400,
    { code: "tool_use_failed", message: "Failed to call a function.", failed_generation: FAILED_CALL },
  ],
  ["Ollama", 500, { message: `error parsing tool call: raw='${FAILED_CALL}', err=invalid` }],
]) {
  addScenario(
    `a call that ${server} rejects is a failed attempt with feedback, and not an outage`,
    async (setUp) => {
      const step = { status, body: { error } };
      const { llm, getBodies, getEvents } = setUp([step, payStep, "Paid.", step, step, step], { breaker });
      const { pay, paid } = createPayTool();
      const result = await llm.run({ messages, tools: [pay] });
      assert.deepEqual([paid, pluck(result.attempts, "outcome")], [[5], ["malformed", "ok", "ok"]]);
      assert.match(
        getBodies()[1].messages.at(-1).content,
        /could not be parsed.*amount: expected an integer/s,
      );
      assert.deepEqual(
        [(await llm.run({ messages, tools: [pay] })).reason, getEvents("breaker")],
        ["tries", []],
      );
    },
    ["chat"],
  );
}

addScenario(
  "extract sends feedback for output that the server rejects, and never accepts it",
  async (setUp) => {
    const createStep = (failed_generation) => ({
      status: 400,
      body: { error: { code: "json_validate_failed", message: "Invalid.", failed_generation } },
    });
    const { llm, getBodies } = setUp([
      createStep('{"amount": 0}'),
      createStep('{"amount": 7}'),
      '{"amount": 5}',
    ]);
    assert.deepEqual((await llm.extract({ messages, schema: amountSchema })).value, { amount: 5 });
    assert.match(getBodies()[1].messages.at(-1).content, /amount: expected an integer/);
  },
  ["chat"],
);

addScenario("a request that cannot be serialized is a TypeError, and not an outage", async (setUp) => {
  const { llm, createRelay } = setUp(["Hello."], { breaker });
  const item = [{ role: "user", content: 1n }];
  const createExpectation = (name) => ({
    name: "TypeError",
    message: new RegExp(`^\`${name}\` must be JSON-serializable`),
  });
  await assert.rejects(llm.run({ messages: item }), createExpectation("messages"));
  await assert.rejects(
    llm.extract({ messages, schema: amountSchema, request: { seed: 1n } }),
    createExpectation("request"),
  );
  await assert.rejects(
    llm.extractMany({ items: ["a", item], schema: amountSchema }),
    createExpectation("items\\[1\\]"),
  );
  assert.throws(
    () => createRelay({ models: [{ name: "a", request: { seed: 1n } }] }),
    createExpectation("request"),
  );
  assert.equal((await llm.run({ messages })).text, "Hello.");
});

addScenario(
  "a token limit that the client refuses to send is not an outage",
  async (setUp) => {
    const { llm, getEvents } = setUp([{ text: "I", finish: "length" }], { breaker });
    const refused = await llm.run({ messages, request: { max_tokens: 100_000 } });
    const raised = await llm.run({ messages, request: { max_tokens: 20_000 } });
    assert.deepEqual([refused.reason, raised.reason, getEvents("breaker")], ["bad-request", "truncated", []]);
  },
  ["anthropic"],
);

addScenario("a Worker that reaches its subrequest limit does not open the circuit", async (setUp) => {
  const { createClient, createRelay, getEvents } = setUp([], { breaker });
  const client = createClient({ fetch: () => Promise.reject(new Error("Too many subrequests.")) });
  assert.deepEqual(
    [(await createRelay({ client }).run({ messages })).reason, getEvents("breaker")],
    ["unavailable", []],
  );
});

addScenario("an unknown model or an exceeded context length falls back to the next model", async (setUp) => {
  for (const step of [
    { status: 404, message: "No such model." },
    { status: 400, message: "prompt is too long" },
  ]) {
    const { llm, getEvents } = setUp(routeByModel({ a: step, b: '{"amount": 5}' }), {
      models: ["a", "b"],
      breaker,
    });
    const results = [await llm.run({ messages }), await llm.extract({ messages, schema: amountSchema })];
    assert.deepEqual([pluck(results, "model"), getEvents("breaker")], [["b", "b"], []]);
  }
});

addScenario("status 401 falls back to the next model that has another client", async (setUp) => {
  const { createClient, createRelay, requests } = setUp(["Hello."]);
  const client = createClient({ apiKey: "sk-wrong-0123456789" });
  const result = await createRelay({ models: [{ name: "a", client }, { name: "b", client }, "c"] }).run({
    messages,
  });
  assert.deepEqual([result.model, pluck(requests, "model")], ["c", ["a", "c"]]);
  assert.doesNotMatch(JSON.stringify(result), /sk-wrong/);
});

addScenario("the API key is redacted from an error under status 200, and from feedback", async (setUp) => {
  const malformed = { status: 500, message: `error parsing tool call for ${MOCK_API_KEY}` };
  const { llm } = setUp([malformed, Response.json({ error: { message: `No credit for ${MOCK_API_KEY}.` } })]);
  const result = await llm.run({ messages });
  assert.equal(result.message, "a: No credit for [redacted].");
  assert.doesNotMatch(JSON.stringify(result), new RegExp(MOCK_API_KEY));
});

addScenario(
  "OpenRouter's nested cause selects a simpler output mode, and its moderation error is a refusal",
  async (setUp) => {
    const createStep = (status, metadata) => ({
      status,
      body: { error: { code: status, message: "Provider returned error", metadata } },
    });
    const script = [
      createStep(400, { raw: "json_schema is not supported" }),
      '{"amount": 5}',
      createStep(403, { reasons: ["violence"] }),
    ];
    const { llm, getBodies } = setUp(script, { models: ["a", "b"] });
    assert.equal((await llm.extract({ messages, schema: amountSchema })).ok, true);
    assert.equal(getBodies()[1].response_format.type, "json_object");
    assert.equal((await llm.run({ messages })).reason, "refused");
  },
  ["chat"],
);

addScenario("a stream is stopped at `maxStreamLength`, which applies equally to a retry", async (setUp) => {
  const createStep = (amount, length) => createPayStep({ amount, note: "x".repeat(length) });
  const { llm } = setUp([createStep(0, 700), createStep(5, 700), createStep(7, 2000)], {
    maxStreamLength: 1500,
  });
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay], stream: true });
  assert.deepEqual([result.reason, paid], ["unavailable", [5]]);
  assert.match(result.message, /exceeds the limit of 1500 characters/);
});

addScenario(
  "a stream that never ends is stopped at the default limit, and its request is aborted",
  async (setUp) => {
    let requestSignal;
    async function* create(_request, { signal }) {
      requestSignal = signal;
      for (const chunk = createChunk({ content: "x".repeat(2 ** 20) }); ; ) yield chunk;
    }
    const llm = setUp([]).createRelay({ client: { chat: { completions: { create } } } });
    assert.match(
      (await llm.run({ messages, stream: true })).message,
      /exceeds the limit of 33554432 characters/,
    );
    assert.equal(requestSignal.aborted, true);
  },
  ["chat"],
);

addScenario(
  "a stream without a finish reason fails with its cause, unless the model allows it",
  async (setUp) => {
    const { llm, createRelay } = setUp(
      [payStep, payStep, { text: "Paid." }].map((step) => ({ ...step, isInterrupted: true })),
    );
    const { pay, paid } = createPayTool();
    const options = { messages, tools: [pay], stream: true };
    const { message, attempts } = await llm.run(options);
    assert.match(message, /ended without a finish reason.*`allowMissingFinishReason`/);
    assert.deepEqual([attempts.length, paid], [1, []]);
    const { text } = await createRelay({ models: [{ name: "a", allowMissingFinishReason: true }] }).run(
      options,
    );
    assert.deepEqual([text, paid], ["Paid.", [5]]);
  },
);
