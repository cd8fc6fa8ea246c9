// Numbers, paths and tables.

import { renderTable } from "console-table-printer";
import type { Path } from "toolgate";
import { stdout } from "./terminal.ts";

const COLUMN_EDGES = { left: "", mid: "", right: "", other: "" };
const BORDERLESS_STYLE = {
  headerTop: COLUMN_EDGES,
  headerBottom: COLUMN_EDGES,
  tableBottom: COLUMN_EDGES,
  vertical: "",
};

export const formatNumber = new Intl.NumberFormat("en").format;

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Only an exact 0 or 1 is written as 0.0% or 100.0%. */
export function formatRate(rate: number): string {
  if (rate > 0 && rate < 0.001) return "<0.1%";
  return rate > 0.999 && rate < 1 ? ">99.9%" : `${(rate * 100).toFixed(1)}%`;
}

/** Returns a path such as `items[0].name`, which is not escaped. */
export function formatPath(path: Path, formatIndex: (index: number) => string = String): string {
  const segments = path.map((segment) => {
    if (typeof segment === "number") return `[${formatIndex(segment)}]`;
    return /^[\p{L}\p{N}_$-]+$/u.test(segment) ? `.${segment}` : `[${JSON.stringify(segment)}]`;
  });
  return segments.join("").replace(/^\./, "");
}

/** `alignments` has a header for each column. Cells must be escaped. */
export function formatTable(alignments: Record<string, "left" | "right">, rows: string[][]): string {
  const columns = Object.entries(alignments).map(([header, alignment], index) => ({
    name: String(index),
    title: stdout.style("bold", header),
    alignment,
  }));
  const table = renderTable(
    rows.map((row) => ({ ...row })),
    { columns, style: BORDERLESS_STYLE, shouldDisableColors: true },
  );
  return table
    .split("\n")
    .map((line) => line.slice(1).trimEnd())
    .filter(Boolean)
    .join("\n");
}
