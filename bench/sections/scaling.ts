import { containsValue } from "../benchmark.ts";
import { toolgate, toolgateStreaming } from "../implementations.ts";
import type { Section } from "../section.ts";
import { measureTasks } from "../timing.ts";
import { generateCall, records, sourceCode, unions } from "../workloads/generated.ts";

const MODES = { parse: toolgate, stream: toolgateStreaming };

export default {
  title: "Ten times the input",
  unit: "µs",
  workerd: true,

  measure: () =>
    Object.entries(MODES).flatMap(([mode, implementation]) =>
      [records, unions, sourceCode].map((workload) => {
        const run = implementation(workload.testSchema);
        const createTask = (size: number) => {
          const call = generateCall(workload, size);
          if (!containsValue(run(call.text), call))
            throw new Error(`${mode} returned an incorrect result for ${workload.name}`);
          return () => run(call.text);
        };
        const measurements = measureTasks({
          "10 KB": createTask(10_000),
          "100 KB": createTask(100_000),
          "1 MB": createTask(1_000_000),
        });
        return { name: `${mode}, ${workload.name}`, tags: [mode], measurements };
      }),
    ),

  getTargets: (rows) =>
    Object.keys(MODES).map((mode) => {
      const ratios = rows
        .filter((row) => row.tags?.includes(mode))
        .flatMap(({ measurements }) => {
          const [small = 0, medium = 0, large = 0] = Object.values(measurements);
          return [medium / small, large / medium];
        });
      const value = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
      return { name: `times the time, ${mode}`, value, max: 12 };
    }),
} satisfies Section;
