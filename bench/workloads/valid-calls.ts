import { type Benchmark, runBenchmark } from "../benchmark.ts";
import type { Row } from "../section.ts";
import { formatSize, generateCall, prose, records, SIZES, sourceCode, type Workload } from "./generated.ts";
import { measureRecordedCalls, type RecordedTool } from "./recorded.ts";

/** Returns a row for each size of records and of `otherWorkloads`, for long strings, and for real calls. */
export function measureValidCalls<Input>(
  benchmark: Benchmark<Input>,
  tools: RecordedTool[],
  otherWorkloads: Workload[] = [],
): Row[] {
  const measureSizes = (workload: Workload, sizes: number[], tag: string) =>
    sizes.map((size) => ({
      name: `${workload.name}, ${formatSize(size)}`,
      tags: [tag],
      measurements: runBenchmark(benchmark, [generateCall(workload, size)]),
    }));
  return [
    ...[records, ...otherWorkloads].flatMap((workload) => measureSizes(workload, SIZES, workload.name)),
    ...[sourceCode, prose].flatMap((workload) => measureSizes(workload, SIZES.slice(1), "long strings")),
    ...measureRecordedCalls(benchmark, tools, "valid"),
  ];
}
