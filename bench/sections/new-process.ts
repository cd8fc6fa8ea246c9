import assert from "node:assert/strict";
import { evaluateInNewProcess } from "../new-process.ts";
import { computeTimeRatio, type Section } from "../section.ts";
import { measureTrials } from "../timing.ts";
import { generateCall, records } from "../workloads/generated.ts";

const { testSchema, text, value } = generateCall(records, 100);

/** Times `program`, which computes `value` from `schema` and `text`. Excludes Node's startup. */
function measureInNewProcess(program: string): number {
  const report = evaluateInNewProcess<{ elapsed: number; value: unknown }>(`
    const { schema, text } = ${JSON.stringify({ schema: testSchema.schema, text })};
    const start = performance.now();
    ${program}
    return { elapsed: performance.now() - start, value };`);
  assert.deepEqual(report.value, value);
  return report.elapsed;
}

const TRIALS = {
  toolgate: () =>
    measureInNewProcess(`
      const { defineTool } = await import("toolgate");
      const { value } = defineTool({ name: "subject", description: "Is measured.", schema }).parse(text);`),
  zod: () =>
    measureInNewProcess(`
      const { z } = await import("zod");
      z.config({ jitless: true });
      const value = z.fromJSONSchema(schema).parse(JSON.parse(text));`),
  cfworker: () =>
    measureInNewProcess(`
      const { Validator } = await import("@cfworker/json-schema");
      const parsed = JSON.parse(text);
      const value = new Validator(schema).is(parsed) && parsed;`),
  ajv: () =>
    measureInNewProcess(`
      const { Ajv } = await import("ajv");
      const parsed = JSON.parse(text);
      const value = new Ajv().compile(schema)(parsed) && parsed;`),
};

export default {
  title: "A new Node process",
  unit: "ms",
  measure: async () => [
    { name: "import, define and first parse", measurements: await measureTrials(TRIALS) },
  ],
  getTargets: (rows) => [
    { name: "times zod's time", value: computeTimeRatio(rows, "toolgate", "zod"), max: 1 },
  ],
} satisfies Section;
