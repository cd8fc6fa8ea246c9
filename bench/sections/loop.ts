import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import OpenAI from "openai";
import { defineTool } from "toolgate";
import { relay } from "toolgate/relay";
import { type ChatRequest, type Step, startScripted } from "../../examples/scripted/server.ts";
import type { Row, Section } from "../section.ts";

const LOOP_COUNT = 14_000;
const STAGE_COUNT = 7;
const CONCURRENCY = 64;
const IBAN = "DE89370400440532013000";

const createTransferStep = (args: unknown) => ({ calls: [{ name: "transfer", arguments: args }] });

/** Every fifth loop's first response is one of these, in rotation. */
const INVALID_STEPS: ((id: number) => Step)[] = [
  (id) => createTransferStep({ id, iban: IBAN.replace("532", "523"), cents: 1250 }),
  (id) => createTransferStep({ id, iban: IBAN, cents: "a lot" }),
  (id) => ({ ...createTransferStep(`{"id": ${id}, "iban": "${IBAN}", "cents": 12`), finish: "length" }),
  (id) => createTransferStep({ id, iban: IBAN }),
];

/** A truncated response is requested again with the same messages, so those do not show that it is a retry. */
const startedIds = new Uint8Array(LOOP_COUNT);

function selectStep({ messages }: ChatRequest): Step {
  const id = Number(messages[0]?.content);
  if (messages.at(-1)?.content === "sent") return "Done.";
  const createInvalidStep = !startedIds[id] && id % 5 === 0 && INVALID_STEPS[(id / 5) % INVALID_STEPS.length];
  startedIds[id] = 1;
  return createInvalidStep ? createInvalidStep(id) : createTransferStep({ id, iban: IBAN, cents: 1250 });
}

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

/** Returns megabytes of heap and external memory, which includes the wasm's, after garbage collection. */
function measureRetainedMemory(): number {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

/** Returns the duration of one stage's loops in milliseconds. */
async function measureStage(stage: number, runLoop: (id: number) => Promise<void>): Promise<number> {
  const size = LOOP_COUNT / STAGE_COUNT;
  const ids = Array.from({ length: size }, (_, index) => stage * size + index).values();
  const runWorker = async () => {
    for (const id of ids) await runLoop(id);
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: CONCURRENCY }, runWorker));
  return performance.now() - start;
}

const metrics = { wrongRunCount: 0, invalidRunCount: 0, memoryGrowth: 0 };

export default {
  title: "14,000 loops through the openai client and a scripted server, one first answer in five bad",
  unit: "ms",

  async measure() {
    startedIds.fill(0);
    const runCounts = new Uint8Array(LOOP_COUNT);
    const tool = defineTool({
      name: "transfer",
      schema: {
        type: "object",
        properties: {
          id: { type: "integer" },
          iban: { type: "string", format: "iban" },
          cents: { type: "integer", minimum: 1 },
        },
        required: ["id", "iban", "cents"],
      },
      run({ id, iban, cents }) {
        runCounts[id] = (runCounts[id] ?? 0) + 1;
        if (iban !== IBAN || cents !== 1250) metrics.invalidRunCount++;
        return "sent";
      },
    });
    const { baseURL, apiKey, close } = await startScripted(selectStep, { record: false });
    const llm = relay({ client: new OpenAI({ baseURL, apiKey }), models: ["scripted"] });
    const runLoop = async (id: number) => {
      const result = await llm.run({ messages: [{ role: "user", content: String(id) }], tools: [tool] });
      if (!result.ok) throw new Error(result.message);
    };

    let totalMs = 0;
    const memorySamples: number[] = [];
    try {
      for (let stage = 0; stage < STAGE_COUNT; stage++) {
        totalMs += await measureStage(stage, runLoop);
        memorySamples.push(measureRetainedMemory());
      }
    } finally {
      await close();
    }
    metrics.wrongRunCount = runCounts.filter((count) => count !== 1).length;
    metrics.memoryGrowth = Number(memorySamples.at(-1)) / Number(memorySamples[0]);
    return [{ name: "all loops, the server's work included", measurements: { toolgate: totalMs } }];
  },

  getTargets: ([row]: Row[]) => [
    { name: "seconds in all", value: Number(row?.measurements.toolgate) / 1000, max: 60 },
    { name: "handlers not run exactly once", value: metrics.wrongRunCount, max: 0 },
    { name: "handlers run on invalid arguments", value: metrics.invalidRunCount, max: 0 },
    { name: "memory after 14,000 loops over that after 2,000", value: metrics.memoryGrowth, max: 1.1 },
  ],
} satisfies Section;
