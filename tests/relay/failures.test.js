import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { relay } from "toolgate/relay";
import {
  amountSchema,
  createPayStep,
  createPayTool,
  messages,
  neverResolve,
  pluck,
  routeByModel,
  startMockServer,
  startTestRelay,
} from "./support.js";

const errorPage = "<html><body><h1>Bad Gateway</h1></body></html>";

const UPSTREAM_FAILURES = [
  ["a 429", { status: 429, error: "Slow down." }, /429 Slow down/],
  ["a 500", { status: 500, error: "Oops." }, /500 Oops/],
  ["a hang", { fail: "hang" }, /timed out/],
  ["a hang in the body", { text: "Hello.", fail: "hang", after: 0.5 }, /timed out|idle/],
  ["a dropped connection", { fail: "drop" }, /Connection error/],
  [
    "a connection dropped in the body",
    { ...createPayStep({ amount: 9 }), fail: "drop", after: 0.9 },
    /terminated/,
  ],
  [
    "a body that ends early",
    { ...createPayStep({ amount: 9 }), fail: "end", after: 0.6 },
    /JSON|without a finish reason/,
  ],
  ["an HTML error page", { status: 502, body: errorPage }, /502 .*Bad Gateway/],
  ["an HTML page with status 200", { body: errorPage }, /check `baseURL`/],
  ["an empty response", { text: "" }, /the response is empty/],
  [
    'a response with `finish_reason` "error"',
    { ...createPayStep({ amount: 9 }), finish: "error" },
    /finish reason "error"/,
  ],
  ["empty choices", { body: { choices: [] } }, /no message|no stream events/],
  [
    "an error with status 200",
    { body: { error: { message: "Upstream down.", code: 503 } } },
    /Upstream down|no stream events/,
  ],
];

for (const stream of [false, true]) {
  for (const [description, step, message] of UPSTREAM_FAILURES) {
    test(`${description}${stream ? " in a stream" : ""} fails with "unavailable", or falls back to the next model`, async (t) => {
      const script = routeByModel({ a: step, b: [createPayStep({ amount: 5 }), "Paid."] });
      const isHang = step.fail === "hang";
      const { client } = await startMockServer(t, script);
      const primaryModel = { name: "a", client: isHang ? client.withOptions({ timeout: 100 }) : client };
      const llm = relay({ client, models: [primaryModel, "b"] });
      const { pay, paid } = createPayTool();

      const streamTimeout = isHang ? 100 : undefined;
      const withoutFallback = await llm.run({ messages, tools: [pay], stream, streamTimeout, models: ["a"] });
      assert.deepEqual(
        [withoutFallback.ok, withoutFallback.reason, withoutFallback.messages],
        [false, "unavailable", messages],
      );
      assert.match(withoutFallback.message, message);
      if (isHang && stream) return;

      const withFallback = await llm.run({ messages, tools: [pay], stream });
      assert.deepEqual([withFallback.text, withFallback.model, paid], ["Paid.", "b", [5]]);
    });
  }
}

test("the client's `maxRetries` recovers from a 429 and a 500 without re-executing a handler", async (t) => {
  const headers = { "retry-after-ms": "1" };
  const script = [createPayStep({ amount: 5 }), { status: 429, headers }, { status: 500, headers }, "Paid."];
  const { llm } = await startTestRelay(t, script, { client: { maxRetries: 2 } });
  const { pay, paid } = createPayTool();
  const result = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([result.text, result.attempts.length, paid], ["Paid.", 2, [5]]);
});

test('status 401 fails with "auth" without a retry, and the API key is redacted', async (t) => {
  const client = { apiKey: "sk-wrong-key", maxRetries: 2, refusals: 1 };
  const { llm, events } = await startTestRelay(t, [], { client, models: ["a", "b"] });
  const result = await llm.run({ messages });
  assert.deepEqual([result.reason, result.status], ["auth", 401]);
  assert.equal(result.message, "a: 401 Incorrect API key provided: [redacted].");
  assert.doesNotMatch(JSON.stringify([result, events]), /sk-wrong/);
});

test('status 400 fails with "bad-request" without a fallback, and does not open the circuit', async (t) => {
  const step = { status: 400, error: "Unknown field 'temprature'." };
  const { llm, requests } = await startTestRelay(t, () => step, {
    provider: "openai-compatible",
    models: ["a", "b"],
    breaker: { failures: 1 },
  });
  for (const result of [await llm.run({ messages }), await llm.extract({ messages, schema: amountSchema })]) {
    assert.deepEqual([result.reason, result.message], ["bad-request", "a: 400 Unknown field 'temprature'."]);
  }
  assert.deepEqual(pluck(requests, "model"), ["a", "a"]);
});

test("a long error page is truncated in `message`", async (t) => {
  const { llm } = await startTestRelay(t, [{ status: 502, body: errorPage.repeat(1000) }]);
  assert.ok((await llm.run({ messages })).message.length < 600);
});

test("no request is sent if `signal` is already aborted", async (t) => {
  const { llm, requests } = await startTestRelay(t, []);
  const signal = AbortSignal.abort();
  assert.equal((await llm.run({ messages, signal })).reason, "aborted");
  assert.equal((await llm.extract({ messages, schema: amountSchema, signal })).reason, "aborted");
  assert.deepEqual(requests, []);
});

test("`signal` aborts a request and closes its connection, without counting as a breaker failure", async (t) => {
  const controller = new AbortController();
  const closed = Promise.withResolvers();
  const script = (_, { signal }) => {
    signal.onabort = closed.resolve;
    controller.abort();
    return { fail: "hang" };
  };
  const { llm, events } = await startTestRelay(t, script, { models: ["a", "b"], breaker: { failures: 1 } });
  assert.equal((await llm.run({ messages, signal: controller.signal })).reason, "aborted");
  await closed.promise;
  assert.deepEqual(pluck(events, "outcome"), ["aborted"]);
});

test("`signal` ends the wait for a client or a handler that ignores it", async (t) => {
  const [clientController, handlerController] = [new AbortController(), new AbortController()];
  const createSignalIgnorer = (controller) => () => {
    controller.abort();
    return neverResolve();
  };
  const hangingRelay = relay({
    client: { chat: { completions: { create: createSignalIgnorer(clientController) } } },
    models: ["m"],
  });
  assert.equal((await hangingRelay.run({ messages, signal: clientController.signal })).reason, "aborted");

  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 }, { amount: 7 })], {
    toolConcurrency: 1,
  });
  const { pay } = createPayTool({ run: createSignalIgnorer(handlerController) });
  const result = await llm.run({ messages, tools: [pay], signal: handlerController.signal });
  assert.equal(result.reason, "aborted");
  assert.match(result.message, /pay .* may have taken effect/);
  assert.deepEqual(pluck(result.calls, "outcome"), ["outcome-unknown", "not-run"]);
});

test("run removes its abort listeners from `signal`", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 }), "Paid."]);
  const { signal } = new AbortController();
  await llm.run({ messages, tools: [createPayTool().pay], signal, stream: true });
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("an invalid option throws an error that names the option", async (t) => {
  const { client, llm, requests } = await startTestRelay(t, []);
  for (const [options, message] of [
    [{ models: [] }, /`models` must be a non-empty array/],
    [{ models: "m" }, /`models` must be a non-empty array/],
    [{ models: [undefined] }, /must be a non-empty name/],
    [{ client: undefined }, /model "m": `client` must be/],
    [{ models: [{ name: "m", provider: "gemini" }] }, /`provider` must be one of .*got gemini/],
    [{ provider: "anthropic" }, /must be a client for the protocol anthropic-messages/],
    [{ models: [{ name: "m", price: 3 }] }, /`price` must be { input, output }/],
    [{ models: [{ name: "m", format: "json" }] }, /`format` must be one of json_schema/],
    [{ models: ["a", { name: "b", weight: 5 }] }, /at least two `models`; only "b" has one/],
    [{ priority: "speed" }, /`priority` must be one of/],
    [{ tries: 0 }, /`tries` must be an integer of at least 1, got 0/],
    [{ concurrency: "8" }, /`concurrency` must be an integer/],
    [{ breaker: { failures: Number.NaN } }, /`breaker.failures`/],
    [{ cache: {} }, /`cache` must be true, or have/],
    [{ request: { stream: true } }, /`request.stream` is reserved/],
    [{ cache: true, cacheTtl: 59 }, /`cacheTtl` must be an integer of at least 60/],
    [{ cache: new Map(), cacheTtl: 60 }, /`cacheTtl` requires/],
    [{ tracer: {} }, /`tracer` must be/],
  ]) {
    assert.throws(() => relay({ client, models: ["m"], ...options }), { name: "TypeError", message });
  }
  await assert.rejects(llm.run({ messages: "Hello" }), /`messages` must be a non-empty array/);
  await assert.rejects(llm.run({ messages, tools: { pay: {} } }), /`tools` must be an array/);
  await assert.rejects(llm.run({ messages, models: ["x"] }), /unknown name "x"; expected one of "m"/);
  await assert.rejects(llm.extract({ messages, schema: { type: "objekt" } }), { name: "SchemaError" });
  await assert.rejects(llm.extract({ messages }), /schema/);
  await assert.rejects(llm.extractMany({ items: ["a", 1], schema: amountSchema }), /`items` must be/);
  assert.deepEqual(requests, []);
});

test("the relay falls back to the next model if a higher `max_tokens` is rejected", async (t) => {
  const script = ({ model, max_tokens }) => {
    if (model === "b") return '{"amount": 5}';
    return max_tokens > 50
      ? { status: 400, error: "max_tokens is too large." }
      : { text: "{", finish: "length" };
  };
  const { llm, getEvents } = await startTestRelay(t, script, {
    models: ["a", "b"],
    request: { max_tokens: 50 },
  });
  const results = [await llm.run({ messages }), await llm.extract({ messages, schema: amountSchema })];
  assert.deepEqual(pluck(results, "model"), ["b", "b"]);
  assert.deepEqual(pluck(getEvents("fallback"), "reason"), ["truncated", "truncated"]);
});
