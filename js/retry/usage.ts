import { isJsonObject } from "../util/json-object.ts";

/** Recursively sums the counters of two `usage` objects. Either may be absent, and neither is mutated. */
export function addUsage<Usage>(total: Usage, increment: Usage): Usage {
  if (typeof total === "number" && typeof increment === "number") return (total + increment) as Usage;
  if (!isJsonObject(total) || !isJsonObject(increment)) return increment ?? total;
  const keys = Object.keys({ ...total, ...increment });
  return Object.fromEntries(keys.map((key) => [key, addUsage(total[key], increment[key])])) as Usage;
}
