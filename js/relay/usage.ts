import type { Usage } from "../protocols/types.ts";
import type { Model } from "./options.ts";
import type { Metrics } from "./results.ts";

export function createMetrics(
  { price }: Pick<Model, "price">,
  ms: number,
  { inputTokens, outputTokens }: Usage,
): Metrics {
  const usage = { inputTokens, outputTokens };
  if (!price) return { ms, usage, cost: inputTokens + outputTokens > 0 ? undefined : 0 };
  return { ms, usage, cost: (inputTokens * price.input + outputTokens * price.output) / 1e6 };
}

/** Durations are not summed, because they may overlap. */
export function sumMetrics(parts: readonly Metrics[]): Omit<Metrics, "ms"> {
  const sumField = (getValue: (part: Metrics) => number) =>
    parts.reduce((total, part) => total + getValue(part), 0);
  return {
    usage: {
      inputTokens: sumField(({ usage }) => usage.inputTokens),
      outputTokens: sumField(({ usage }) => usage.outputTokens),
    },
    cost: parts.some(({ cost }) => cost === undefined) ? undefined : sumField(({ cost = 0 }) => cost),
  };
}
