import { notifyListener } from "../execution/events.ts";
import type { WireMessage } from "../protocols/types.ts";
import type { Schema } from "../schema/serialize.ts";
import { validateIntegerOption } from "../util/integer-option.ts";
import { mapConcurrently } from "../util/map-concurrently.ts";
import { createOutputConverter, extract } from "./extract.ts";
import type { BatchOptions } from "./options.ts";
import type { BatchResult } from "./results.ts";
import { type Route, validateSerializable } from "./routes.ts";
import type { RelayState } from "./task.ts";
import { sumMetrics } from "./usage.ts";

export async function extractMany(
  relay: RelayState,
  options: BatchOptions<Schema, unknown, boolean, WireMessage>,
): Promise<BatchResult<unknown, WireMessage>> {
  const { items, messages = [], concurrency = relay.limiter.capacity, onProgress } = options;
  const isItem = (item: unknown) => typeof item === "string" || (Array.isArray(item) && item.length > 0);
  if (!Array.isArray(items) || !Array.from(items).every(isItem)) {
    throw new TypeError("`items` must be an array of strings, or of non-empty arrays of messages");
  }
  // An item that threw later would discard the results of the others.
  for (const [index, item] of items.entries()) validateSerializable(`items[${index}]`, item);
  const startTime = performance.now();
  const { protocol } = relay.routes[0] as Route;
  const getOutput = createOutputConverter(options);
  const counts = { done: 0, failed: 0, total: items.length };

  const results = await mapConcurrently(
    items,
    validateIntegerOption("concurrency", concurrency),
    async (item, index) => {
      const itemMessages = typeof item === "string" ? protocol.writeUserMessages([item]) : item;
      const result = await extract(
        relay,
        { ...options, messages: [...messages, ...itemMessages] },
        getOutput,
      );
      counts.done++;
      if (!result.ok) counts.failed++;
      notifyListener(onProgress, { index, result, ...counts });
      return result;
    },
  );
  return { ok: counts.failed === 0, results, ...sumMetrics(results), ms: performance.now() - startTime };
}
