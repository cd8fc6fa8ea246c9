// The schema dialect of a model whose provider is not named.

import assert from "node:assert/strict";
import { defineTool } from "toolgate";
import { z } from "zod";
import { messages, pluck } from "../fixtures/pay-tool.js";
import { addScenario } from "./support.js";

const schema = z.object({ stars: z.int().min(1).max(5), votes: z.record(z.string(), z.int()) });
const value = { stars: 4, votes: { ann: 1 } };
const narrowValue = { stars: 4, votes: [{ key: "ann", value: 1 }] };
const rate = defineTool({ name: "rate", schema });
const unnamed = { provider: undefined };
const hasConstraints = (body) => JSON.stringify([body.tools, body.response_format]).includes('"maximum":5');
const addChatScenario = (name, perform) => addScenario(name, perform, ["chat"]);

function createAnswerStep(body) {
  const answer = hasConstraints(body) ? value : narrowValue;
  return body.tools ? { calls: [{ name: "rate", arguments: answer }] } : JSON.stringify(answer);
}

const METHODS = {
  run: async (llm, options) => (await llm.run({ messages, tools: [rate], ...options })).pending?.[0].value,
  extract: async (llm, options) => (await llm.extract({ messages, schema, ...options })).value,
};

for (const [method, requestValue] of Object.entries(METHODS)) {
  addChatScenario(`${method} sends a schema with its constraints`, async (setUp) => {
    for (const provider of [undefined, "llama-cpp", "vllm", ...(method === "extract" ? ["ollama"] : [])]) {
      // Ollama drops the constraints of a tool, so its dialect describes them instead.
      const { llm, getBodies } = setUp(({ body }) => createAnswerStep(body), { provider });
      assert.deepEqual([await requestValue(llm), getBodies().map(hasConstraints)], [value, [true]], provider);
    }
  });

  addChatScenario(
    `${method} falls back to the narrow dialect, and caches that for the model`,
    async (setUp) => {
      for (const error of [
        { status: 400, message: "Invalid argument." },
        { status: 500, message: "invalid JSON schema in format" },
      ]) {
        const script = ({ body, model }) =>
          model === "a" && hasConstraints(body) ? error : createAnswerStep(body);
        const { llm, getBodies } = setUp(script, {
          ...unnamed,
          models: ["a", "b"],
          tries: 1,
          breaker: { failures: 1 },
        });
        for (const name of ["a", "a", "b"])
          assert.deepEqual(await requestValue(llm, { models: [name] }), value);
        assert.deepEqual(getBodies().map(hasConstraints), [true, false, false, true]);
      }
    },
  );

  addChatScenario(`${method} does not cache the narrow dialect if that is rejected too`, async (setUp) => {
    const script = ({ body }) =>
      body.seed ? { status: 400, message: "Unknown field." } : createAnswerStep(body);
    const { llm, getBodies } = setUp(script, unnamed);
    assert.deepEqual(
      [await requestValue(llm, { request: { seed: 1 } }), await requestValue(llm)],
      [undefined, value],
    );
    assert.deepEqual(getBodies().map(hasConstraints), [true, false, true]);
  });
}

addChatScenario("an entry that was cached in the narrow dialect is found by a new relay", async (setUp) => {
  const script = ({ body }) => (hasConstraints(body) ? { status: 400 } : createAnswerStep(body));
  const { llm, createRelay, getEvents } = setUp(script, { ...unnamed, cache: new Map() });
  assert.deepEqual([await METHODS.extract(llm), await METHODS.extract(createRelay())], [value, value]);
  assert.deepEqual(pluck(getEvents("cache"), "outcome"), ["miss", "hit"]);
});

addChatScenario("a bad request without a schema is not sent again", async (setUp) => {
  const { llm, requests } = setUp(() => ({ status: 400 }), unnamed);
  assert.deepEqual([(await llm.run({ messages })).reason, requests.length], ["bad-request", 1]);
});
