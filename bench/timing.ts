const ESTIMATE_MS = 25;
/** Engines optimize a function, in JavaScript or wasm, only after many runs. A task is warm after either limit. */
const WARM_UP_RUNS = 20_000;
const MAX_WARM_UP_MS = 300;
const ROUNDS = 9;
/** The time budget per task. A slow task gets fewer samples, which are long and so have low variance. */
const BUDGET_MS = 250;

/** Stores results to prevent dead-code elimination. */
export let sink: unknown;

/** Returns microseconds per run of each task. Tasks are interleaved, so machine noise affects them equally. */
export function measureTasks(tasks: Record<string, () => unknown>): Record<string, number> {
  const entries = Object.entries(tasks).map(([name, task]) => {
    const estimateMs = measureSample(task, 1, ESTIMATE_MS);
    if (estimateMs < ESTIMATE_MS) measureSample(task, 1, Math.min(WARM_UP_RUNS * estimateMs, MAX_WARM_UP_MS));
    return {
      name,
      task,
      // Batches of about 0.1 ms amortize the cost of reading the clock.
      batchSize: Math.ceil(0.1 / estimateMs),
      // Long enough for several runs, so that each sample includes its share of garbage collection.
      durationMs: Math.min(6 + 20 * estimateMs, 25),
      rounds: Math.floor(BUDGET_MS / estimateMs),
      // If no run fits the budget, the estimate is the only sample.
      samples: estimateMs > BUDGET_MS ? [estimateMs] : [],
    };
  });

  for (let round = 0; round < ROUNDS; round++) {
    // Rotate the order, so that no task always pays for collecting the same task's garbage.
    const firstIndex = round % entries.length;
    for (const { task, batchSize, durationMs, rounds, samples } of [
      ...entries.slice(firstIndex),
      ...entries.slice(0, firstIndex),
    ]) {
      if (round < rounds) samples.push(measureSample(task, batchSize, durationMs));
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, 1000 * getLowerQuartile(samples)]));
}

/** Like `measureTasks`, for slow or asynchronous trials that return their own duration, such as a process start. */
export async function measureTrials(
  trials: Record<string, () => number | Promise<number>>,
  rounds = ROUNDS,
): Promise<Record<string, number>> {
  const entries = Object.entries(trials).map(([name, trial]) => ({ name, trial, samples: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { trial, samples } of entries) samples.push(await trial());
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, getLowerQuartile(samples)]));
}

/** Returns microseconds per run of `task`, as one trial for `measureTrials`. */
export async function measureAsyncTask(task: () => Promise<unknown>): Promise<number> {
  const start = waitForClockTick();
  let runCount = 0;
  let elapsed = 0;
  for (; elapsed < ESTIMATE_MS; elapsed = performance.now() - start, runCount++) sink = await task();
  return (1000 * elapsed) / runCount;
}

/** Returns milliseconds per run. */
function measureSample(task: () => unknown, batchSize: number, durationMs: number): number {
  const start = waitForClockTick();
  let runCount = 0;
  let elapsed = 0;
  while (elapsed < durationMs) {
    for (let run = 0; run < batchSize; run++) sink = task();
    runCount += batchSize;
    elapsed = performance.now() - start;
  }
  return elapsed / runCount;
}

/** Returns the time at the next tick. A sample starts on one, because workerd's clock has 1 ms resolution. */
function waitForClockTick(): number {
  const before = performance.now();
  let now = before;
  while (now === before) now = performance.now();
  return now;
}

/** Noise only adds time, which favours a low quantile, but the minimum would exclude garbage collection. */
function getLowerQuartile(samples: number[]): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 4)] ?? Number.NaN;
}
