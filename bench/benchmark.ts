import { measureTasks } from "./timing.ts";
import type { Call, TestSchema } from "./workloads/call.ts";

/** Runs the untimed setup for a schema, and returns the function to time. */
export type Implementation<Input = string> = (testSchema: TestSchema) => (input: Input) => unknown;

/** Implementations of the same task, and a predicate that checks their results. */
export interface Benchmark<Input = string> {
  implementations: Record<string, Implementation<Input>>;
  /** Not timed. */
  createInput(call: Call): Input;
  isCorrect(result: unknown, call: Call): boolean;
}

/** Returns microseconds per call for each implementation. Throws on an incorrect result, whose time is not comparable. */
export function runBenchmark<Input>(
  { implementations, createInput, isCorrect }: Benchmark<Input>,
  calls: Call[],
): Record<string, number> {
  const tasks = Object.entries(implementations).map(([name, implementation]) => {
    const jobs = calls.map((call) => {
      const run = getRunner(implementation, call.testSchema);
      const input = createInput(call);
      if (!isCorrect(run(input), call))
        throw new Error(`${name} returned an incorrect result for ${call.text.slice(0, 200)}`);
      return { run, input };
    });
    const task = () => {
      let result: unknown;
      for (const { run, input } of jobs) result = run(input);
      return result;
    };
    return [name, task];
  });
  const times = Object.entries(measureTasks(Object.fromEntries(tasks)));
  return Object.fromEntries(times.map(([name, time]) => [name, time / calls.length]));
}

/** Whether every implementation handles `call` correctly. Each rejects some real schemas, usually by throwing. */
export function allImplementationsPass<Input>(
  { implementations, createInput, isCorrect }: Benchmark<Input>,
  call: Call,
): boolean {
  try {
    return Object.values(implementations).every((implementation) =>
      isCorrect(getRunner(implementation, call.testSchema)(createInput(call)), call),
    );
  } catch {
    return false;
  }
}

export function getText(call: Call): string {
  return call.text;
}

/** Whether `result` is a deep superset of `value`. Some implementations add defaults. */
export function containsValue(result: unknown, { value }: Pick<Call, "value">): boolean {
  if (typeof value !== "object" || value === null) return result === value;
  if (typeof result !== "object" || result === null) return false;
  return Object.entries(value).every(([key, item]) =>
    containsValue(Reflect.get(result, key), { value: item }),
  );
}

const runnerCache = new Map<Implementation<never>, Map<TestSchema, unknown>>();

/** Caches the setup per schema, as an application would. */
function getRunner<Input>(implementation: Implementation<Input>, testSchema: TestSchema) {
  return runnerCache
    .getOrInsertComputed(implementation, () => new Map())
    .getOrInsertComputed(testSchema, implementation) as ReturnType<Implementation<Input>>;
}
