import assert from "node:assert/strict";
import { test } from "node:test";
import { relay } from "toolgate/relay";
import { z } from "zod";
import {
  createPayStep,
  createPayTool,
  messages,
  neverResolve,
  pluck,
  amountSchema as schema,
  startMockServer,
  startTestRelay,
} from "./support.js";

const respondWithRequestNumber = (_, { index }) => `{"amount": ${index + 1}}`;

test("extract caches only when `cache` is enabled, and run never caches", async (t) => {
  const { llm, client, requests } = await startTestRelay(t, ({ tools, messages }) => {
    if (!tools) return '{"amount": 5}';
    return messages.length === 1 ? createPayStep({ amount: 5 }) : "Paid.";
  });
  const cachingRelay = relay({ client, models: ["m"], cache: true });
  const { pay, paid } = createPayTool();
  for (const _ of [1, 2]) {
    await llm.extract({ messages, schema });
    await cachingRelay.extract({ messages, schema, cache: false });
    await cachingRelay.run({ messages, tools: [pay] });
  }
  assert.deepEqual([requests.length, paid], [8, [5, 5]]);
});

test("a cache hit has zero cost, and returns a copy with the schema's transforms applied", async (t) => {
  const { llm, getEvents } = await startTestRelay(t, respondWithRequestNumber, { cache: true });
  const schema = z.object({ amount: z.int().transform(BigInt) });
  const first = await llm.extract({ messages, schema });
  first.value.amount = 99n;
  const { value, cached, cost, attempts, messages: transcript } = await llm.extract({ messages, schema });
  assert.deepEqual([value, cached, cost, attempts], [{ amount: 1n }, true, 0, []]);
  assert.deepEqual(transcript, first.messages);
  assert.deepEqual(pluck(getEvents("cache"), "outcome"), ["miss", "hit"]);
});

test("a cache entry that fails validation is replaced, and a failed result is not cached", async (t) => {
  const cache = new Map();
  const { llm, getEvents } = await startTestRelay(t, respondWithRequestNumber, { cache, tries: 1 });
  const createOptionsAbove = (threshold) => ({
    messages,
    schema,
    check: ({ amount }, report) => amount > threshold || report([], "low"),
  });
  assert.deepEqual([(await llm.extract(createOptionsAbove(1))).ok, cache.size], [false, 0]);
  assert.equal((await llm.extract(createOptionsAbove(1))).value.amount, 2);
  assert.equal((await llm.extract(createOptionsAbove(2))).value.amount, 3);
  cache.set([...cache.keys()][0], '{"amount": 3');
  assert.equal((await llm.extract(createOptionsAbove(2))).value.amount, 4);
  assert.deepEqual(pluck(getEvents("cache"), "outcome"), ["miss", "miss", "stale", "stale"]);
});

test("the cache key covers the endpoint, model, messages, schema and sampling parameters", async (t) => {
  const cache = new Map();
  const [firstServer, secondServer] = [
    await startMockServer(t, respondWithRequestNumber),
    await startMockServer(t, respondWithRequestNumber),
  ];
  const extractVariant = ({ client = firstServer.client, model = "m", ...options }) =>
    relay({ client, models: [model], cache }).extract({ messages, schema, ...options });
  const variants = [
    {},
    { client: secondServer.client },
    { model: "other" },
    { messages: [{ role: "system", content: "In cents." }, ...messages] },
    { schema: { ...schema, maxProperties: 5 } },
    { description: "In cents." },
    { request: { temperature: 1, seed: 1 } },
    { request: { temperature: 1, seed: 2 } },
  ];
  for (const variant of variants) assert.equal((await extractVariant(variant)).cached, false);
  for (const variant of variants) assert.equal((await extractVariant(variant)).cached, true);
  assert.equal((await extractVariant({ request: { seed: 1, temperature: 1 } })).cached, true);
  for (const key of cache.keys()) assert.match(key, /^toolgate:extract:1:[0-9a-f]{64}$/);
});

test("the in-memory cache keeps the 512 most recently used entries", async () => {
  const create = async () => ({
    choices: [{ message: { content: '{"amount": 5}' }, finish_reason: "stop" }],
  });
  const llm = relay({ client: { chat: { completions: { create } } }, models: ["m"], cache: true });
  const getCachedFlags = async (...items) =>
    pluck((await llm.extractMany({ items, schema, concurrency: 1 })).results, "cached");
  await getCachedFlags(...Array.from({ length: 512 }, (_, index) => String(index)));
  assert.deepEqual(await getCachedFlags("0", "new", "0", "2", "1"), [true, false, true, true, false]);
});

test("extract ignores cache store errors, and `signal` aborts a hanging store", async (t) => {
  const failingStore = { get: () => assert.fail(), set: async () => assert.fail() };
  const { llm, client, getEvents } = await startTestRelay(t, respondWithRequestNumber, {
    cache: failingStore,
  });
  assert.deepEqual((await llm.extract({ messages, schema })).value, { amount: 1 });
  assert.deepEqual(pluck(getEvents("cache"), "outcome"), ["error", "error"]);

  const hangingCacheRelay = relay({ client, models: ["m"], cache: { get: neverResolve, set: neverResolve } });
  assert.equal(
    (await hangingCacheRelay.extract({ messages, schema, signal: AbortSignal.timeout(20) })).reason,
    "aborted",
  );
});

test("an in-memory entry expires after `cacheTtl` seconds", async (t) => {
  const { llm } = await startTestRelay(t, respondWithRequestNumber, { cache: true, cacheTtl: 60 });
  t.mock.timers.enable({ apis: ["Date"] });
  const amounts = [];
  for (const elapsedMs of [0, 59_999, 1]) {
    t.mock.timers.tick(elapsedMs);
    amounts.push((await llm.extract({ messages, schema })).value.amount);
  }
  assert.deepEqual(amounts, [1, 1, 2]);
});
