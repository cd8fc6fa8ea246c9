// The text form of a replay's report.

import { formatCount, formatNumber, formatRate, formatTable } from "../output/format.ts";
import { escapeText, stdout } from "../output/terminal.ts";
import { type CallCounts, type CodeCount, type ReplayReport, UNKNOWN_MODEL } from "./replay-statistics.ts";

export function printReplayTables(
  { tools, models, issues, repairs }: ReplayReport,
  maxRowCount: number,
): void {
  const printTable = <T>(items: T[], formatItems: (items: T[]) => string) => {
    if (items.length === 0) return;
    const hiddenCount = items.length - maxRowCount;
    const note =
      hiddenCount > 0 ? [stdout.style("dim", `and ${formatNumber(hiddenCount)} more; see --top`)] : [];
    stdout.print(formatItems(items.slice(0, maxRowCount)), ...note, "");
  };
  // A table that is truncated still has the tools with the most refused calls.
  printTable(
    tools.toSorted((left, right) => right.refused - left.refused),
    (items) => formatRateTable("Tool", items),
  );
  if (models.some(({ name }) => name !== UNKNOWN_MODEL))
    printTable(models, (items) => formatRateTable("Model", items));
  printTable(issues, (items) => formatCodeTable("Issue", items));
  printTable(repairs, (items) => formatCodeTable("Repair", items));
}

export function formatTotal({ calls, valid, repaired, refused }: CallCounts): string {
  const rates = Object.entries({ valid, repaired, refused }).map(
    ([status, count]) => `${formatRate(count / calls)} ${status}`,
  );
  return `${stdout.style("bold", formatCount(calls, "call"))}: ${rates.join(", ")}`;
}

function formatRateTable(header: string, items: ReplayReport["tools"]): string {
  const rows = items.map(({ name, calls, valid, repaired, refused }) => [
    escapeText(name),
    formatNumber(calls),
    formatRate(valid / calls),
    stdout.style(repaired > 0 ? "yellow" : "dim", formatRate(repaired / calls)),
    stdout.style(refused > 0 ? "red" : "dim", formatRate(refused / calls)),
  ]);
  return formatTable(
    { [header]: "left", Calls: "right", Valid: "right", Repaired: "right", Refused: "right" },
    rows,
  );
}

function formatCodeTable(header: string, items: CodeCount[]): string {
  const rows = items.map(({ code, calls, tool, path }) => [
    code,
    formatNumber(calls),
    escapeText(tool),
    escapeText(path),
  ]);
  return formatTable({ [header]: "left", Calls: "right", Tool: "left", Path: "left" }, rows);
}
