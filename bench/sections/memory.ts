import { toolkit } from "toolgate";
import { gateway } from "toolgate/gateway";
import { getInstance, handleWasmError } from "../../dist/bindings/instance.js";
import { createTool, TOOL_NAME, toolgateStreaming } from "../implementations.ts";
import type { Section } from "../section.ts";
import { generateCall, prose, records, sourceCode } from "../workloads/generated.ts";
import { createResponse } from "../workloads/responses.ts";

/** Just under the limits of 4 MiB of text and 200,000 values. */
const LONG_STRING_BYTES = 4_000_000;
const RECORDS_BYTES = 2_800_000;
const NUMBER_COUNT = 199_000;

const HISTORY_CALL_BYTES = 1_000_000;
const HISTORY_CALL_COUNT = 20;

const largeRecords = generateCall(records, RECORDS_BYTES);
const { schema } = records.testSchema;
const wrapInFence = (text: string) => `\`\`\`json\n${text}\n\`\`\``;

async function sendHistory(): Promise<boolean> {
  const response = createResponse(generateCall(records, HISTORY_CALL_BYTES));
  const exchange = [response.choices[0].message, { role: "tool", tool_call_id: "call_1", content: "done" }];
  const body = JSON.stringify({
    model: "m",
    tools: [{ type: "function", function: { name: TOOL_NAME, parameters: schema } }],
    messages: Array.from({ length: HISTORY_CALL_COUNT }, () => exchange).flat(),
  });
  const upstream = "https://upstream.test/v1";
  const send = gateway({
    upstream,
    provider: "openai",
    fetch: async () => Response.json(createResponse(generateCall(records, 100))),
  });
  const headers = { authorization: "Bearer key", "content-type": "application/json" };
  return (await send(`${upstream}/chat/completions`, { method: "POST", headers, body })).ok;
}

/** Each returns whether it had the expected result. */
const CASES: Record<string, () => unknown> = {
  "one small call": () => createTool(schema).parse(generateCall(records, 100).text).ok,
  "2.8 MB of records": () => createTool(schema).parse(largeRecords.text).ok,
  "the same through `kit.read`": () =>
    toolkit([createTool(schema)], { provider: "openai" }).read(createResponse(largeRecords)).calls[0]?.ok,
  "the same, streamed": () => toolgateStreaming(records.testSchema)(largeRecords.text),
  "the same, one repair in each record": () =>
    createTool(schema).parse(largeRecords.text.replace(/"quantity":(\d+)/g, '"quantity":"$1"')).ok,
  "the same, one issue in each record": () => {
    const result = createTool(schema).parse(largeRecords.text.replace(/"quantity":\d+/g, '"quantity":500'));
    return !result.ok && result.reason === "invalid";
  },
  "199,000 quoted numbers in 3.8 MB, fenced": () => {
    const text = JSON.stringify({ values: Array(NUMBER_COUNT).fill("1234567890.12345") });
    const values = { type: "array", items: { type: "number" } };
    return createTool({ type: "object", properties: { values } }).parse(wrapInFence(text)).ok;
  },
  ...Object.fromEntries(
    [sourceCode, prose].map((workload) => [
      `4 MB ${workload.name}, fenced`,
      () =>
        createTool(workload.testSchema.schema).parse(
          wrapInFence(generateCall(workload, LONG_STRING_BYTES).text),
        ).ok,
    ]),
  ),
  "20 MB of history through the gateway": sendHistory,
};

export default {
  title: "Wasm memory after one call on a new instance",
  unit: "MB",

  async measure() {
    const rows = [];
    for (const [name, run] of Object.entries(CASES)) {
      // Memory never shrinks, so the instance is discarded as it is after a trap.
      handleWasmError(new Error());
      if (!(await run())) throw new Error(`${name}: incorrect result`);
      rows.push({ name, measurements: { toolgate: getInstance().wasm.memory.buffer.byteLength / 1e6 } });
    }
    return rows;
  },

  getTargets: (rows) => [
    { name: "MB at most", value: Math.max(...rows.map((row) => Number(row.measurements.toolgate))), max: 48 },
  ],
} satisfies Section;
