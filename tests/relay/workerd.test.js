import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startScripted } from "../../examples/scripted/server.ts";
import { startWorker } from "../support/workerd.js";
import { createPayStep, pluck } from "./support.js";

let script;
const server = await startScripted((...args) => script(...args));
const worker = await startWorker('export { default } from "./tests/relay/worker.js";', {
  bindings: { BASE_URL: server.baseURL, API_KEY: server.apiKey },
  kvNamespaces: ["CACHE"],
});
after(() => Promise.all([worker.close(), server.close()]));

async function callWorker(content, { signal, ...options } = {}) {
  const response = await worker.fetch("/", {
    method: "POST",
    signal,
    body: JSON.stringify({ method: "run", content, ...options }),
  });
  assert.equal(response.status, 200, await response.clone().text());
  return response.json();
}

/**
 * Hangs if the user message is "hang". Otherwise calls `pay` with an invalid amount, then with the amount in
 * the user message.
 */
function payScript({ messages }) {
  const { content } = messages[0];
  if (content === "hang") return { fail: "hang" };
  return {
    1: createPayStep({ amount: "some" }),
    3: createPayStep({ amount: content }),
    5: messages.at(-1).content,
  }[messages.length];
}

test("concurrent Worker requests share two concurrency slots, and each gets its own result", async () => {
  let [activeCount, maxActiveCount] = [0, 0];
  script = async (request) => {
    maxActiveCount = Math.max(maxActiveCount, ++activeCount);
    await sleep(20);
    activeCount--;
    return payScript(request);
  };
  const amounts = Array.from({ length: 12 }, (_, index) => index + 1);
  const results = await Promise.all(
    amounts.map((amount) => callWorker(String(amount), { stream: amount % 2 === 0 })),
  );
  assert.deepEqual(
    pluck(results, "text"),
    amounts.map((paid) => JSON.stringify({ paid })),
  );
  assert.equal(maxActiveCount, 2);
});

test("aborted Worker requests release their concurrency slots, whether in flight or queued", async () => {
  script = payScript;
  const results = await Promise.all([1, 2, 3, 4].map(() => callWorker("hang", { timeout: 200 })));
  assert.deepEqual(pluck(results, "reason"), Array(4).fill("aborted"));
  assert.equal((await callWorker("5")).text, '{"paid":5}');
});

test("cancelled Worker requests release their concurrency slots, whether in flight or queued", async () => {
  script = payScript;
  await Promise.all([1, 2, 3, 4, 5, 6].map(() => callWorker("hang", { cancelAfterMs: 200 })));
  assert.deepEqual(pluck(await Promise.all([callWorker("6"), callWorker("7"), callWorker("8")]), "ok"), [
    true,
    true,
    true,
  ]);
});

test("Worker requests whose clients disconnect release their concurrency slots", async () => {
  script = async (request) => sleep(300, payScript(request));
  const abortedRequests = [1, 2, 3].map(() => callWorker("1", { signal: AbortSignal.timeout(150) }));
  await Promise.all(abortedRequests.map((request) => assert.rejects(request, { name: "TimeoutError" })));
  script = payScript;
  assert.equal((await callWorker("5")).text, '{"paid":5}');
});

test("a cancelled probe does not keep the circuit open", async () => {
  script = ({ model }) => (model === "a" ? { status: 500 } : "Hello.");
  assert.equal((await callWorker("1")).model, "b");
  script = payScript;
  await sleep(5);
  await callWorker("hang", { cancelAfterMs: 100 });
  assert.equal((await callWorker("9")).model, "a");
});

test("a Workers KV namespace can be used as `cache`, and its entries expire after `cacheTtl`", async () => {
  script = (_, { index }) => `{"amount": ${index}}`;
  const [first, second] = [
    await callWorker("x", { method: "extract" }),
    await callWorker("x", { method: "extract" }),
  ];
  assert.deepEqual([first.cached, second.cached, second.value], [false, true, first.value]);
  const [{ expiration }] = await (await worker.fetch()).json();
  assert.equal(Math.round((expiration - Date.now() / 1000) / 3600), 1);
  assert.deepEqual(server.refusals, []);
});
