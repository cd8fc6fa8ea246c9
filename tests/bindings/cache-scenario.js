// Seeded scenarios that share a few schema texts, and differ in their options. As a program, this prints their
// results in descending order of seed.

import { defineTool, responseFormat, toolkit } from "toolgate";
import { z } from "zod";
import { createRandom } from "../support/random.js";
import { integer, nullable, object, string } from "../support/tables.js";
import { targets } from "../support/targets.js";

export const SEEDS = Array.from({ length: 600 }, (_, index) => index + 1);

const createProperties = () => ({
  cents: { ...integer, maximum: 100 },
  due: { ...string, format: "date-time" },
  currency: { ...string, default: "EUR" },
  memo: { ...nullable(string), default: null },
});
const createZodSchema = () =>
  z.object({ cents: z.int().max(100), due: z.iso.datetime().optional(), memo: z.string().default("none") });

const SCHEMA_FACTORIES = [
  () => object(createProperties()),
  () => object({ ...createProperties(), cents: { $ref: "urn:cents" } }),
  createZodSchema,
  // The same text as the zod schema's, without its library.
  () => JSON.parse(JSON.stringify(z.toJSONSchema(createZodSchema(), { io: "input" }))),
];

// "Aa" and "BB" have the same slot in the key cache.
const INPUTS = [
  '{"cents": 5}',
  '{"cents": 50, "Aa": 1}',
  '{"cents": 500, "BB": 1}',
  '{"cents": 5, "BB": {"Aa": 1}}',
  "{cents: '5'}",
  '{"cents": 5, "due": "2030-01-31T09:30:00"}',
  '{"cents": 5, "memo": "a.md</arg_value>"}',
  { cents: 5, due: null, currency: null, memo: null },
];

/** Overwrites every scalar in `value`, as a caller that modifies a result might. */
function overwriteScalars(value) {
  for (const [key, child] of Object.entries(value)) {
    if (typeof child === "object" && child !== null) overwriteScalars(child);
    else value[key] = "overwritten";
  }
}

/** Returns the definitions and the parse results of the scenario, as JSON. */
export function runScenario(seed) {
  const random = createRandom(seed);
  const pickItem = (items) => items[random(items.length)];
  const pickOverride = (...values) => (random(3) === 0 ? pickItem(values) : undefined);
  const schema = pickItem(SCHEMA_FACTORIES)();
  const target = pickItem(targets.filter(({ provider }) => /^(openai|gemini)/.test(provider)));
  const options = {
    name: pickOverride("pay.now") ?? "pay",
    description: pickOverride("Pays.\n"),
    unknownKeys: pickOverride("strip", "allow"),
    repair: pickOverride(false),
    defaults: pickOverride(false, true),
    formats: pickOverride(false, "lenient"),
    rejectArtifacts: pickOverride(false),
    feedbackLimit: pickOverride(80),
    schemas: { "urn:cents": { ...integer, maximum: pickOverride(10) ?? 100 } },
  };

  const tool = defineTool({ ...options, schema });
  const kit = toolkit([tool], target);
  const output = responseFormat(schema, { ...options, ...target });
  const results = [
    kit.definitions,
    kit.changes,
    output.format,
    ...INPUTS.flatMap((input) => [tool.parse(input), kit.parse(tool.name, input), output.parse(input)]),
  ];
  const json = JSON.stringify(results);
  overwriteScalars(results);
  return json;
}

if (import.meta.main) {
  console.log(JSON.stringify(SEEDS.toReversed().map((seed) => [seed, runScenario(seed)])));
}
