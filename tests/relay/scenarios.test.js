import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startWorker } from "../support/workerd.js";
import { scenarios } from "./scenarios/index.js";

const WORKER_SOURCE = `
import { scenarios } from "./tests/relay/scenarios/index.js";
export default {
  async fetch(request) {
    const runScenario = scenarios.get(await request.text());
    return new Response(await runScenario().then(() => "passed", (error) => error.stack));
  },
};`;

describe("in Node", () => {
  for (const [name, runScenario] of scenarios) test(name, runScenario);
});

describe("in workerd", () => {
  let worker;
  before(async () => {
    // The flag provides `node:assert`.
    worker = await startWorker(WORKER_SOURCE, { compatibilityFlags: ["nodejs_compat"] });
  });
  after(() => worker?.close());

  for (const name of scenarios.keys()) {
    test(name, async () => {
      const response = await worker.fetch("/", { method: "POST", body: name });
      assert.equal(await response.text(), "passed");
    });
  }
});
