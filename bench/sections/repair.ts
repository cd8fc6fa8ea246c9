import { type Benchmark, containsValue, getText, runBenchmark } from "../benchmark.ts";
import { jsonrepairAndZod, toolgate, typia } from "../implementations.ts";
import { computeSpeedup, type Section } from "../section.ts";
import {
  coercedRecords,
  formatSize,
  generateCall,
  records,
  SIZES,
  sourceCode,
  type Workload,
} from "../workloads/generated.ts";
import { measureRecordedCalls } from "../workloads/recorded.ts";

const benchmark: Benchmark = {
  implementations: { toolgate, "jsonrepair + zod": jsonrepairAndZod, LlmJson: typia },
  createInput: getText,
  isCorrect: containsValue,
};

const wrapInFence = (text: string) => `\`\`\`json\n${text}\n\`\`\``;

/** Only errors that all three implementations can repair. */
const CASES: [name: string, workload: Workload, corrupt: (text: string) => string][] = [
  ["fenced records", records, wrapInFence],
  ["fenced long string", sourceCode, wrapInFence],
  ["bare keys, trailing commas", records, (text) => text.replace(/"(\w+)":/g, "$1:").replaceAll("}", ",}")],
  ["quoted numbers", coercedRecords, (text) => text.replace(/"quantity":(\d+)/g, '"quantity":"$1"')],
];

export default {
  title: "A call that needs repair, from text to value",
  unit: "µs",
  workerd: true,

  measure: ({ tools }) => [
    ...CASES.flatMap(([name, workload, corrupt]) =>
      SIZES.map((size) => {
        const call = generateCall(workload, size);
        return {
          name: `${name}, ${formatSize(size)}`,
          measurements: runBenchmark(benchmark, [{ ...call, text: corrupt(call.text) }]),
        };
      }),
    ),
    ...measureRecordedCalls(benchmark, tools, "valid", (call) => ({
      ...call,
      text: wrapInFence(call.text.replace(/}$/, ",}")),
    })),
  ],

  getTargets: (rows) => [
    {
      name: "times as fast as the faster peer",
      value: computeSpeedup(rows, "jsonrepair + zod", "LlmJson"),
      min: 2,
    },
  ],
} satisfies Section;
