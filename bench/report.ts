// Prints results as Markdown tables, for docs/performance.md.

import type { Runtime, SectionResult, Target } from "./section.ts";

/** A section's results, in Node and then, if it was measured there, in workerd. */
export interface SectionReport {
  title: string;
  unit: string;
  results: Map<Runtime, SectionResult>;
}

const numberFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function printMeasurements({ title, unit, results }: SectionReport): void {
  const rowLists = Array.from(results.values(), (result) => result.rows);
  const [rows = []] = rowLists;
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row.measurements)))];
  const formatCell = (rowIndex: number, column: string) =>
    rowLists
      .flatMap((list) => list[rowIndex]?.measurements[column] ?? [])
      .map(numberFormat.format)
      .join(" / ");
  console.log(`\n## ${title}\n`);
  printTable(
    [`${unit}, ${[...results.keys()].join(" / ")}`, ...columns],
    rows.map(({ name }, index) => [name, ...columns.map((column) => formatCell(index, column))]),
  );
}

export function printTargets(reports: SectionReport[]): void {
  const lines = reports.flatMap(({ title, results }) => {
    const [nodeTargets, workerdTargets] = Array.from(results.values(), (result) => result.targets);
    return (nodeTargets ?? []).map((target, index) => {
      const workerdTarget = workerdTargets?.[index];
      const thresholds = new Set([target, workerdTarget ?? target].map(formatThreshold));
      const cells = [formatValue(target), workerdTarget ? formatValue(workerdTarget) : ""];
      return [index === 0 ? title : "", target.name, ...cells, [...thresholds].join(" / ")];
    });
  });
  console.log("\n## Summary\n");
  printTable(["Work", "Measure", "Node", "workerd", "Target"], lines);
}

function formatValue({ value, min = -Infinity, max = Infinity }: Target): string {
  return `${numberFormat.format(value)}${value >= min && value <= max ? "" : " (missed)"}`;
}

function formatThreshold({ min, max }: Target): string {
  if (min !== undefined) return `≥ ${min}`;
  return max === undefined ? "" : `≤ ${max}`;
}

function printTable(header: string[], lines: string[][]): void {
  const widths = header.map((_, column) =>
    Math.max(...[header, ...lines].map((line) => line[column]?.length ?? 0)),
  );
  for (const line of [header, widths.map((width) => "-".repeat(width)), ...lines])
    console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`);
}
