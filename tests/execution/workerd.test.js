import assert from "node:assert/strict";
import { test } from "node:test";
import { createCall, createChatCompletion, paySchema } from "../support/provider-formats.js";
import { startWorker } from "../support/workerd.js";

test("execute runs, times out and deduplicates handlers in workerd", async (t) => {
  const worker = await startWorker(`
    import { defineTool, toolkit } from "toolgate";
    const run = ({ amount }) => (amount === 1 ? "Paid." : new Promise(() => {}));
    const pay = defineTool({ name: "pay", schema: ${JSON.stringify(paySchema)}, run });
    const kit = toolkit([pay], { provider: "openai" });
    export default {
      async fetch(request) {
        const { calls } = await kit.execute(await request.json(), { signal: request.signal, timeout: 20 });
        return Response.json(calls.map((call) => call.outcome));
      },
    };
  `);
  t.after(worker.close);
  const body = JSON.stringify(createChatCompletion([1, 1, 2].map((amount) => createCall("", { amount }))));
  const response = await worker.fetch("/", { method: "POST", body });
  assert.deepEqual(await response.json(), ["done", "duplicate", "outcome-unknown"]);
});
