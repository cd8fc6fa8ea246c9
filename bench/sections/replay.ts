import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { root } from "../../scripts/shell.js";
import type { Row, Section } from "../section.ts";

const LINE_COUNTS = [100_000, 1_000_000];
/** By default V8 lets garbage accumulate before a full collection. Under the limit, only a leak can grow. */
const HEAP_FLAGS = {
  "default heap": [],
  "32 MB heap": ["--max-old-space-size=32", "--max-semi-space-size=4"],
};
const LINES_PER_CHUNK = 1000;
const PRINT_PEAK_MEMORY =
  'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

const tool = {
  name: "refund",
  inputSchema: {
    type: "object",
    properties: { order: { type: "string" }, cents: { type: "integer", minimum: 1 } },
    required: ["order", "cents"],
  },
};

/** Of every ten lines, one is repaired, one is refused for a key of its own, and three are whole responses. */
function createLine(index: number): string {
  const kind = index % 10;
  const args = {
    order: `A-${index}`,
    cents: kind === 0 ? "30" : 30,
    ...(kind === 1 && { [`key_${index}`]: 1 }),
  };
  const call = { name: tool.name, arguments: JSON.stringify(args) };
  const message = {
    role: "assistant",
    tool_calls: [{ id: `call_${index}`, type: "function", function: call }],
  };
  const record = kind < 7 ? call : { choices: [{ message, finish_reason: "tool_calls" }] };
  return `${JSON.stringify({ model: `model-${index % 3}`, ...record })}\n`;
}

function* generateLog(lineCount: number): Generator<string> {
  for (let start = 0; start < lineCount; start += LINES_PER_CHUNK) {
    yield Array.from({ length: LINES_PER_CHUNK }, (_, offset) => createLine(start + offset)).join("");
  }
}

async function measureReplay(
  toolsPath: string,
  lineCount: number,
  heap: keyof typeof HEAP_FLAGS,
): Promise<Row> {
  const args = [join(root, "dist/cli/main.js"), "replay", "-", "--tools", toolsPath, "--format", "json"];
  const start = performance.now();
  const child = spawn(process.execPath, [...HEAP_FLAGS[heap], "--import", PRINT_PEAK_MEMORY, ...args]);
  const [report, peakMemory] = await Promise.all([
    json(child.stdout),
    text(child.stderr),
    pipeline(generateLog(lineCount), child.stdin),
  ]);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const tenth = lineCount / 10;
  assert.deepEqual(Object(report).total, {
    calls: lineCount,
    valid: 8 * tenth,
    repaired: tenth,
    refused: tenth,
  });
  return {
    name: `${lineCount.toLocaleString("en")} lines, ${heap}, in ${seconds} s`,
    tags: [heap],
    measurements: { toolgate: Number(peakMemory) / 1000 },
  };
}

export default {
  title: "The peak resident memory of `toolgate replay`",
  unit: "MB",

  async measure() {
    using directory = mkdtempDisposableSync(join(tmpdir(), "toolgate-bench-"));
    const toolsPath = join(directory.path, "tools.json");
    writeFileSync(toolsPath, JSON.stringify(tool));
    const rows = [];
    for (const heap of ["default heap", "32 MB heap"] as const) {
      for (const lineCount of LINE_COUNTS) rows.push(await measureReplay(toolsPath, lineCount, heap));
    }
    return rows;
  },

  getTargets: (rows) =>
    Object.keys(HEAP_FLAGS).map((heap) => {
      const [short = Number.NaN, long = Number.NaN] = rows
        .filter(({ tags }) => tags?.includes(heap))
        .map((row) => row.measurements.toolgate);
      const max = heap === "default heap" ? undefined : 1.25;
      return { name: `times the memory for ten times the lines, ${heap}`, value: long / short, max };
    }),
} satisfies Section;
