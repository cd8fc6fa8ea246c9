import { parse } from "partial-json";
import { containsValue, getText, type Implementation, runBenchmark } from "../benchmark.ts";
import { CHUNK_LENGTH, toolgateStreaming } from "../implementations.ts";
import { computeSpeedup, type Section } from "../section.ts";
import { generateCall, records, sourceCode } from "../workloads/generated.ts";

const partialJson: Implementation = () => (text) => {
  let received = "";
  let partial: unknown;
  for (let start = 0; start < text.length; start += CHUNK_LENGTH) {
    received += text.slice(start, start + CHUNK_LENGTH);
    partial = parse(received);
  }
  return partial;
};

const benchmark = {
  implementations: { toolgate: toolgateStreaming, "partial-json": partialJson },
  createInput: getText,
  isCorrect: containsValue,
};

export default {
  title: `Streaming 100 KB in chunks of ${CHUNK_LENGTH}, reading the value after each`,
  unit: "µs",
  workerd: true,

  measure: () =>
    [records, sourceCode].map((workload) => ({
      name: workload.name,
      measurements: runBenchmark(benchmark, [generateCall(workload, 100_000)]),
    })),

  getTargets: (rows) => [
    { name: "times as fast as partial-json", value: computeSpeedup(rows, "partial-json"), min: 100 },
  ],
} satisfies Section;
