import assert from "node:assert/strict";
import { bundleWorker, startWorker } from "../../tests/support/workerd.js";
import { computeSpeedup, type Section } from "../section.ts";
import { measureTrials } from "../timing.ts";
import { generateCall, records } from "../workloads/generated.ts";

const ROUNDS = 7;
const MODULE_SCOPE = "tools at module scope";
const PER_REQUEST = "schema arriving in the request";

const { testSchema, text, value } = generateCall(records, 100);

/** Each source defines `compile(schema)`, which returns a function from text to value. */
const LIBRARIES = {
  toolgate: `
    import { defineTool } from "toolgate";
    function compile(schema) {
      const tool = defineTool({ name: "subject", description: "Is measured.", schema });
      return (text) => tool.parse(text).value;
    }`,
  cfworker: `
    import { Validator } from "@cfworker/json-schema";
    function compile(schema) {
      const validator = new Validator(schema);
      return (text) => {
        const value = JSON.parse(text);
        return validator.is(value) && value;
      };
    }`,
  "JSON.parse": "const compile = () => JSON.parse;",
};

const SCENARIOS = {
  [MODULE_SCOPE]: `
    const parse = compile(${JSON.stringify(testSchema.schema)});
    const handle = ({ text }) => parse(text);`,
  [PER_REQUEST]: "const handle = ({ schema, text }) => compile(schema)(text);",
};

const HANDLER = `
  export default {
    fetch: async (request) => Response.json(request.method === "POST" && handle(await request.json())),
  };`;

async function measureFirstRequest(modules: Awaited<ReturnType<typeof bundleWorker>>): Promise<number> {
  const worker = await startWorker(modules);
  try {
    // Opens the connection and warms up miniflare's proxy without calling the library.
    await (await worker.fetch()).text();
    const body = JSON.stringify({ schema: testSchema.schema, text });
    const start = performance.now();
    const result = await (await worker.fetch("/", { method: "POST", body })).json();
    const elapsed = performance.now() - start;
    assert.deepEqual(result, value);
    return elapsed;
  } finally {
    await worker.close();
  }
}

export default {
  title: "The first request to a new workerd, as its client sees it",
  unit: "ms",

  async measure() {
    const rows = [];
    for (const [name, scenario] of Object.entries(SCENARIOS)) {
      const trials: Record<string, () => Promise<number>> = {};
      for (const [library, source] of Object.entries(LIBRARIES)) {
        const modules = await bundleWorker(source + scenario + HANDLER);
        trials[library] = () => measureFirstRequest(modules);
      }
      rows.push({ name, measurements: await measureTrials(trials, ROUNDS) });
    }
    return rows;
  },

  getTargets(rows) {
    const moduleScopeRows = rows.filter((row) => row.name === MODULE_SCOPE);
    const perRequestRow = rows.find((row) => row.name === PER_REQUEST);
    return [
      {
        name: `times cfworker's time, ${MODULE_SCOPE}`,
        value: 1 / computeSpeedup(moduleScopeRows, "cfworker"),
        max: 1.25,
      },
      { name: `ms, ${PER_REQUEST}`, value: perRequestRow?.measurements.toolgate ?? Number.NaN, max: 8 },
    ];
  },
} satisfies Section;
