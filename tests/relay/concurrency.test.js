import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  createPayStep,
  createPayTool,
  messages,
  pluck,
  amountSchema as schema,
  startTestRelay,
} from "./support.js";

test("at most 64 requests are in flight across calls, and a shared `signal` causes no listener warning", async (t) => {
  const limitReached = Promise.withResolvers();
  let [activeCount, maxActiveCount] = [0, 0];
  const { llm } = await startTestRelay(t, async () => {
    maxActiveCount = Math.max(maxActiveCount, ++activeCount);
    if (activeCount === 64) sleep(50).then(limitReached.resolve);
    await limitReached.promise;
    activeCount--;
    return '{"amount": 5}';
  });
  const emitWarning = t.mock.method(process, "emitWarning");
  const batch = { items: Array(70).fill("x"), schema, signal: new AbortController().signal };
  const results = await Promise.all([llm.extractMany(batch), llm.extractMany(batch), llm.run({ messages })]);
  assert.deepEqual(
    [pluck(results, "ok"), maxActiveCount, emitWarning.mock.callCount()],
    [[true, true, true], 64, 0],
  );
});

test("an aborted call is removed from the queue, and the others are sent in FIFO order", async (t) => {
  const release = Promise.withResolvers();
  const { llm, requests } = await startTestRelay(t, () => release.promise, { concurrency: 1 });
  const runPrompt = (content, signal) => llm.run({ messages: [{ role: "user", content }], signal });
  const calls = [runPrompt("a"), runPrompt("b", AbortSignal.timeout(20)), runPrompt("c"), runPrompt("d")];
  assert.equal((await calls[1]).reason, "aborted");
  release.resolve("Hello.");
  await Promise.all(calls);
  assert.equal(requests.map(({ messages }) => messages[0].content).join(""), "acd");
});

test("a running handler holds no concurrency slot, so it can call the relay", async (t) => {
  const { llm } = await startTestRelay(t, [createPayStep({ amount: 5 }), "Inner.", "Outer."], {
    concurrency: 1,
  });
  const { pay } = createPayTool({ run: async () => (await llm.run({ messages })).text });
  const { text, calls } = await llm.run({ messages, tools: [pay] });
  assert.deepEqual([text, calls[0].output], ["Outer.", "Inner."]);
});

test("queued requests are not sent to a model whose circuit opened while they waited", async (t) => {
  const { llm, requests } = await startTestRelay(t, () => ({ status: 500 }), { concurrency: 1 });
  await Promise.all(Array.from({ length: 20 }, () => llm.run({ messages })));
  assert.equal(requests.length, 5);
});
