import { z } from "zod";
import { type Benchmark, getText, runBenchmark } from "../benchmark.ts";
import { createTool } from "../implementations.ts";
import { getSpeedupsByTag, type Section } from "../section.ts";
import { formatSize, generateCall, records, SIZES, unions, type Workload } from "../workloads/generated.ts";
import { measureRecordedCalls } from "../workloads/recorded.ts";

const benchmark: Benchmark = {
  implementations: {
    toolgate(testSchema) {
      const tool = createTool(testSchema.schema);
      return (text) => {
        const result = tool.parse(text);
        return !result.ok && result.reason === "invalid" && result.feedback;
      };
    },
    zod(testSchema) {
      const schema = testSchema.zod();
      return (text) => {
        const { error } = schema.safeParse(JSON.parse(text));
        return error && z.prettifyError(error);
      };
    },
  },
  createInput: getText,
  isCorrect: (feedback) => typeof feedback === "string" && feedback !== "",
};

const CASES: [name: string, workload: Workload, corrupt: (text: string) => string][] = [
  ["one record wrong", records, (text) => text.replace(/"quantity":\d+/, '"quantity":500')],
  ["every record wrong", records, (text) => text.replace(/"quantity":\d+/g, '"quantity":"two"')],
  ["one unknown action", unions, (text) => text.replace(/"action":"\w+"/, '"action":"drag"')],
];

export default {
  title: "An invalid call, from text to feedback",
  unit: "µs",
  workerd: true,

  measure: ({ tools }) => [
    ...CASES.flatMap(([name, workload, corrupt]) =>
      SIZES.map((size) => {
        const call = generateCall(workload, size);
        return {
          name: `${name}, ${formatSize(size)}`,
          tags: [workload.name],
          measurements: runBenchmark(benchmark, [{ ...call, text: corrupt(call.text) }]),
        };
      }),
    ),
    ...measureRecordedCalls(benchmark, tools, "invalid"),
  ],

  getTargets: (rows) => getSpeedupsByTag(rows, "toolgate", "zod", 2),
} satisfies Section;
