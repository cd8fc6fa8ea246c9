import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { readJsonLines, skip } from "../support/corpus.js";
import { createToolkit, readResults, readText } from "./support.js";

describe("text-calls.jsonl", { skip }, () => {
  for (const { id, tools, content, expect } of readJsonLines("text-calls.jsonl")) {
    const schemas = Object.fromEntries(tools.map(({ name, schema }) => [name, schema]));

    test(id, () => {
      const expectedResults = expect.calls ?? (expect.text ? [] : [expect.reject]);
      // Each of these has a different wire schema.
      for (const options of [{}, { strict: true }, { provider: "openai-compatible" }]) {
        assert.deepEqual(readResults(createToolkit(schemas, options), content), expectedResults);
      }

      const { calls } = readText(createToolkit(schemas, { textCalls: false }), content);
      assert.equal(calls.length, expectedResults.length);
      for (const call of calls) assert.match(call.feedback, /make a proper tool call/);
    });
  }
});
