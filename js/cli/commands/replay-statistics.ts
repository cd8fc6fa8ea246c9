// Counts the results of a replay in bounded memory.

import type { Issue, Repair, Result } from "toolgate";
import { formatPath } from "../output/format.ts";

/** A log chooses its model names and its paths, so their number and their length are limited. */
const MAX_KEY_COUNT = 10_000;
const MAX_KEY_LENGTH = 120;
const OTHER_KEY = "(other)";
export const UNKNOWN_MODEL = "(unknown)";

export interface CallCounts {
  calls: number;
  valid: number;
  repaired: number;
  refused: number;
}

export interface CodeCount {
  code: string;
  tool: string;
  /** Array indexes are omitted, as in `items[].name`. */
  path: string;
  calls: number;
}

export interface ReplayReport {
  total: CallCounts;
  tools: (CallCounts & { name: string })[];
  models: (CallCounts & { name: string })[];
  issues: CodeCount[];
  repairs: CodeCount[];
}

export class ReplayStatistics {
  readonly total = createCounts();
  readonly #countsByTool = new Map<string, CallCounts & { name: string }>();
  readonly #countsByModel = new Map<string, CallCounts & { name: string }>();
  readonly #issueCounts = new Map<string, CodeCount>();
  readonly #repairCounts = new Map<string, CodeCount>();

  recordCall(toolName: string, model: string | undefined, result: Result<unknown>): void {
    const tool = truncateKey(toolName || "(no name)");
    const status = result.ok ? (result.repairs.length > 0 ? "repaired" : "valid") : "refused";
    const modelCounts = getCounts(this.#countsByModel, truncateKey(model ?? UNKNOWN_MODEL));
    for (const counts of [this.total, getCounts(this.#countsByTool, tool), modelCounts]) {
      counts.calls++;
      counts[status]++;
    }
    if (status === "valid") return;
    if (result.ok) recordCodes(this.#repairCounts, tool, result.repairs);
    else recordCodes(this.#issueCounts, tool, result.issues);
  }

  createReport(): ReplayReport {
    return {
      total: this.total,
      tools: sortByCalls(this.#countsByTool),
      models: sortByCalls(this.#countsByModel),
      issues: sortByCalls(this.#issueCounts),
      repairs: sortByCalls(this.#repairCounts),
    };
  }
}

function createCounts(): CallCounts {
  return { calls: 0, valid: 0, repaired: 0, refused: 0 };
}

function getCounts(countsByName: Map<string, CallCounts & { name: string }>, key: string): CallCounts {
  const name = hasCapacity(countsByName, key) ? key : OTHER_KEY;
  return countsByName.getOrInsertComputed(name, () => ({ name, ...createCounts() }));
}

/** A call counts once for each distinct code and path. */
function recordCodes(countByKey: Map<string, CodeCount>, tool: string, items: (Issue | Repair)[]): void {
  const counts = items.map(({ code, path: segments }) => {
    const path = truncateKey(formatPath(segments, () => ""));
    const key = JSON.stringify([code, tool, path]);
    return hasCapacity(countByKey, key)
      ? countByKey.getOrInsert(key, { code, tool, path, calls: 0 })
      : countByKey.getOrInsert(code, { code, tool: OTHER_KEY, path: "", calls: 0 });
  });
  for (const count of new Set(counts)) count.calls++;
}

function hasCapacity(map: Map<string, unknown>, key: string): boolean {
  return map.size < MAX_KEY_COUNT || map.has(key);
}

/** The result is a copy: a slice would retain the whole string. */
function truncateKey(key: string): string {
  return key.length > MAX_KEY_LENGTH
    ? structuredClone(`${key.slice(0, MAX_KEY_LENGTH).toWellFormed()}…`)
    : key;
}

function sortByCalls<T extends { calls: number }>(map: Map<string, T>): T[] {
  return [...map.values()].sort((left, right) => right.calls - left.calls);
}
