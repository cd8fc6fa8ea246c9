import assert from "node:assert/strict";
import { test } from "node:test";
import { relay } from "toolgate/relay";
import {
  createPayStep,
  createPayTool,
  messages,
  pluck,
  routeByModel,
  startMockServer,
  startTestRelay,
} from "./support.js";

const unavailableStep = { status: 503 };
const createPricedModel = (name, price, quality) => ({
  name,
  quality,
  price: { input: price, output: price },
});

test("`priority` determines the model order", async (t) => {
  const models = [
    "unknown",
    createPricedModel("best", 9, 3),
    createPricedModel("cheap", 1, 1),
    createPricedModel("fair", 2, 2),
  ];
  const { llm } = await startTestRelay(t, () => unavailableStep, { models });
  const getModelOrder = async (options) =>
    pluck((await llm.run({ messages, ...options })).attempts, "model").join(" ");
  assert.equal(await getModelOrder(), "unknown best cheap fair");
  assert.equal(await getModelOrder({ priority: "cost" }), "cheap fair best unknown");
  assert.equal(await getModelOrder({ priority: "quality" }), "best fair cheap unknown");
  assert.equal(await getModelOrder({ priority: "balanced" }), "fair best cheap unknown");
  assert.equal(await getModelOrder({ models: ["fair", "best"] }), "fair best");
});

test("`weight` splits the traffic, and the unselected models are fallbacks", async (t) => {
  const models = [
    { name: "stable", weight: 9 },
    { name: "off", weight: 0 },
    { name: "canary", weight: 1 },
    "spare",
  ];
  const { llm } = await startTestRelay(t, () => unavailableStep, { models });
  for (const [randomValue, expectedOrder] of [
    [0, "stable off canary spare"],
    [0.89, "stable off canary spare"],
    [0.9, "canary stable off spare"],
  ]) {
    t.mock.method(Math, "random", () => randomValue, { times: 1 });
    assert.equal(pluck((await llm.run({ messages })).attempts, "model").join(" "), expectedOrder);
  }
});

test("a model's `client` and `request` override those of the relay", async (t) => {
  const [first, second] = [await startMockServer(t, [unavailableStep]), await startMockServer(t, ["Hello."])];
  const models = ["a", { name: "b", client: second.client, request: { seed: 3 } }];
  const llm = relay({ client: first.client, models, request: { temperature: 1, top_p: 1, seed: 1 } });
  await llm.run({ messages, request: { top_p: 0.5, seed: 2 } });
  assert.deepEqual(first.requests, [{ model: "a", messages, temperature: 1, top_p: 0.5, seed: 2 }]);
  assert.deepEqual(second.requests, [{ model: "b", messages, temperature: 1, top_p: 0.5, seed: 3 }]);
});

test("a model that repeats an invalid call is replaced by the fallback for the rest of the run", async (t) => {
  const script = routeByModel({
    a: createPayStep({ amount: 0 }),
    b: [createPayStep({ amount: 5 }), "Paid."],
  });
  const { llm, requests, getEvents } = await startTestRelay(t, script, { models: ["a", "b"] });
  assert.equal((await llm.run({ messages, tools: [createPayTool().pay] })).text, "Paid.");
  assert.deepEqual(pluck(requests, "model"), ["a", "a", "b", "b"]);
  assert.deepEqual(getEvents("fallback"), [{ type: "fallback", from: "a", to: "b", reason: "repeated" }]);
});

test("a model with `tools: false` is skipped for tool runs, and run throws if no other model remains", async (t) => {
  const { llm, requests } = await startTestRelay(t, () => "Hello.", {
    models: [{ name: "plain", tools: false }, "able"],
  });
  const tools = [createPayTool().pay];
  await assert.rejects(llm.run({ messages, tools, models: ["plain"] }), /`tools` is false for "plain"/);
  await llm.run({ messages, tools });
  await llm.run({ messages });
  assert.deepEqual(pluck(requests, "model"), ["able", "plain"]);
});

/** Model `a` follows `steps.a`, model `b` always succeeds, and only `advanceClock` changes `Date.now()`. */
async function startBreakerRelay(t) {
  let now = Date.now();
  t.mock.method(Date, "now", () => now);
  const steps = { a: unavailableStep, b: "Hello." };
  const { llm, getEvents } = await startTestRelay(t, routeByModel(steps), { models: ["a", "b"] });
  const getAttemptedModels = async (options) =>
    pluck((await llm.run({ messages, ...options })).attempts, "model").join("");
  const advanceClock = (ms) => {
    now += ms;
  };
  return {
    llm,
    steps,
    getAttemptedModels,
    advanceClock,
    getBreakerStates: () => pluck(getEvents("breaker"), "state"),
  };
}

test("five failures open the circuit, a failed probe keeps it open, and a successful probe closes it", async (t) => {
  const { llm, steps, getAttemptedModels, advanceClock, getBreakerStates } = await startBreakerRelay(t);
  for (let failureCount = 0; failureCount < 5; failureCount++) assert.equal(await getAttemptedModels(), "ab");
  assert.equal(await getAttemptedModels(), "b");
  assert.equal((await llm.run({ messages, models: ["a"] })).message, "a: the circuit is open");

  advanceClock(30_000);
  assert.deepEqual([await getAttemptedModels(), await getAttemptedModels()], ["ab", "b"]);
  steps.a = "Back.";
  advanceClock(30_000);
  assert.deepEqual(
    [await getAttemptedModels(), await getAttemptedModels(), getBreakerStates()],
    ["a", "a", ["open", "closed"]],
  );
});

test("five failures that span more than a minute do not open the circuit", async (t) => {
  const { getAttemptedModels, advanceClock, getBreakerStates } = await startBreakerRelay(t);
  for (let failureCount = 0; failureCount < 8; failureCount++) {
    assert.equal(await getAttemptedModels(), "ab");
    advanceClock(15_000);
  }
  assert.deepEqual(getBreakerStates(), []);
});

test("requests do not wait for a probe, and a hanging probe is followed by another after the cooldown", async (t) => {
  const { steps, getAttemptedModels, advanceClock } = await startBreakerRelay(t);
  for (let failureCount = 0; failureCount < 5; failureCount++) await getAttemptedModels();
  steps.a = { fail: "hang" };
  advanceClock(30_000);
  const controller = new AbortController();
  const probe = getAttemptedModels({ signal: controller.signal });
  assert.equal(await getAttemptedModels(), "b");
  steps.a = "Back.";
  advanceClock(30_000);
  assert.equal(await getAttemptedModels(), "a");
  controller.abort();
  await probe;
});
