import { type Turn, toolkit } from "toolgate";
import { containsValue } from "../benchmark.ts";
import { createTool, TOOL_NAME } from "../implementations.ts";
import { computeTimeRatio, type Section } from "../section.ts";
import { measureAsyncTask, measureTasks, measureTrials } from "../timing.ts";
import { formatSize, generateCall, records, SIZES } from "../workloads/generated.ts";
import { createChunks, createResponse } from "../workloads/responses.ts";

const tools = [createTool(records.testSchema.schema)];

async function measureSize(size: number): Promise<Record<string, number>> {
  const kit = toolkit(tools, { provider: "openai-compatible", textCalls: true });
  const call = generateCall(records, size);
  const response = createResponse(call);
  const events = createChunks(call);
  const content = `<tool_call>{"name": "${TOOL_NAME}", "arguments": ${call.text}}</tool_call>`;
  const textResponse = { choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] };
  const needsRepair = createResponse({
    ...call,
    text: call.text.replace(/"quantity":(\d+)/, '"quantity":"$1"'),
  });

  const tasks: Record<string, () => Turn> = {
    read: () => kit.read(response),
    chunks() {
      const chunks = kit.chunks();
      for (const event of events) chunks.push(event);
      return chunks.end();
    },
    "call as text": () => kit.read(textResponse),
    "one repair": () => kit.read(needsRepair),
    "one repair with its range": () => kit.read(needsRepair, { positions: true }),
  };
  for (const [name, task] of Object.entries(tasks)) {
    if (!containsValue(task().calls, { value: [{ ok: true, value: call.value }] }))
      throw new Error(`${name} returned an incorrect result`);
  }
  const execute = () => kit.execute(response);
  if (!containsValue((await execute()).calls, { value: [{ output: "done" }] }))
    throw new Error("execute did not run the handler");
  return { ...measureTasks(tasks), ...(await measureTrials({ execute: () => measureAsyncTask(execute) })) };
}

export default {
  title: "Other ways to read one call with a toolkit",
  unit: "µs",
  workerd: true,

  async measure() {
    const rows = [];
    for (const size of SIZES)
      rows.push({ name: `records, ${formatSize(size)}`, measurements: await measureSize(size) });
    return rows;
  },

  getTargets: (rows) =>
    Object.keys(rows[0]?.measurements ?? {})
      .filter((name) => name !== "read")
      .map((name) => ({
        name: `${name}, times the time of read`,
        value: computeTimeRatio(rows, name, "read"),
      })),
} satisfies Section;
