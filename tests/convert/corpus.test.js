// Converts every tool in the corpus, for every provider and `strict` mode.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import { toStrictJsonSchema } from "openai/lib/transform";
import { defineTool, toolkit } from "toolgate";
import { readTools, skip } from "../support/corpus.js";
import {
  convertSchema,
  createArray,
  formatTarget,
  getLintErrors,
  targets,
  unwrapDefinitions,
} from "../support/targets.js";

const tools = readTools().map(({ id, description, schema }) => ({
  name: id,
  description,
  inputSchema: schema,
}));

/** Splits the corpus into requests of `size` tools. */
const createRequests = (size) =>
  createArray(Math.ceil(tools.length / size), (index) => tools.slice(index * size, (index + 1) * size));

for (const target of targets) {
  test(`${formatTarget(target)}: every corpus schema converts, and lint reports no error`, { skip }, () => {
    // Where a request has a shared budget, each tool is converted alone; otherwise most would lose `strict`.
    const isBudgeted = target.strict && ["anthropic", "bedrock"].includes(target.provider);
    for (const request of createRequests(isBudgeted ? 1 : 128)) {
      const kit = toolkit(request, target);
      assert.deepEqual(kit.skipped, []);
      assert.equal(unwrapDefinitions(kit.definitions).length, request.length);
      assert.deepEqual(getLintErrors(kit.definitions, target), []);
    }
  });
}

test("the openai package's toStrictJsonSchema leaves every strict wire schema unchanged", { skip }, () => {
  for (const request of createRequests(128)) {
    for (const { name, strict, schema } of unwrapDefinitions(
      toolkit(request, { provider: "openai" }).definitions,
    )) {
      assert.equal(strict, true, name);
      assert.deepEqual(toStrictJsonSchema(structuredClone(schema)), schema, name);
    }
  }
});

test("conversion output does not depend on the order of conversions", { skip }, () => {
  const serializeDefinitions = (requests) =>
    requests.map((request) => JSON.stringify(toolkit(request, { provider: "openai" }).definitions));
  assert.deepEqual(
    serializeDefinitions(createRequests(128).reverse()).reverse(),
    serializeDefinitions(createRequests(128)),
  );
});

test("corpus arguments round-trip through encode and parse, and an independent validator accepts the wire value", {
  skip,
}, () => {
  const restrictiveTargets = targets.filter(
    ({ provider, strict }) =>
      strict || ["gemini", "openai-compatible", "llama-cpp", "vllm", "ollama"].includes(provider),
  );
  let roundTripCount = 0;
  for (const [index, { id, schema, valid }] of readTools().entries()) {
    if (valid.length === 0) continue;
    const [tool, target] = [
      defineTool({ name: "t", schema, defaults: false }),
      restrictiveTargets[index % restrictiveTargets.length],
    ];
    const { kit, wireSchema } = convertSchema(schema, target);
    // `format` is removed because validators disagree on it. It is still enforced against the original
    // schema.
    const schemaWithoutFormats = JSON.stringify(wireSchema).replaceAll(/"format":"[\w-]+"/g, '"$comment":""');
    const validator = new Validator(JSON.parse(schemaWithoutFormats), { defaultDraft: "2020-12" });
    for (const value of valid.filter(
      (candidate) => tool.parse(JSON.stringify(candidate)).repairs?.length === 0,
    )) {
      const wireValue = kit.encode("t", value);
      assert.deepEqual(validator.validate(wireValue).errors, [], `${id} for ${formatTarget(target)}`);
      const decoded = kit.parse("t", JSON.stringify(wireValue));
      assert.deepEqual(decoded.value, value, `${id} for ${formatTarget(target)}`);
      roundTripCount++;
    }
  }
  assert.ok(roundTripCount > 500, `only ${roundTripCount} round trips`);
});
