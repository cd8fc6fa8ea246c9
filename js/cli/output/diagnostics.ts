// Prints findings and changes, grouped by tool.

import { type InspectColor, stripVTControlCharacters } from "node:util";
import type { InputDiagnostic } from "toolgate/input";
import type { ToolSource } from "../io/tool-source.ts";
import { formatPath } from "./format.ts";
import { formatLocation, type TextPosition } from "./position.ts";
import { escapeText, type OutputStream } from "./terminal.ts";

const SEVERITY_COLORS = { error: "red", warning: "yellow", skipped: "red", changed: "cyan" } satisfies Record<
  string,
  InspectColor
>;

export interface LocatedDiagnostic extends InputDiagnostic, Partial<TextPosition> {
  source: ToolSource;
  severity: keyof typeof SEVERITY_COLORS;
}

/** Adds the line and the column to each diagnostic, if `source` is text. */
export function locateDiagnostics<T extends InputDiagnostic & Pick<LocatedDiagnostic, "severity">>(
  source: ToolSource,
  diagnostics: T[],
): (T & LocatedDiagnostic)[] {
  const locations = diagnostics.length > 0 ? source.input.locate?.(diagnostics.map(({ path }) => path)) : [];
  return diagnostics.map((diagnostic, index) => {
    const { line, column } = locations?.[index] ?? {};
    return { ...diagnostic, source, line, column };
  });
}

export function printDiagnostics(stream: OutputStream, diagnostics: LocatedDiagnostic[]): void {
  const groups = Array.from(
    Map.groupBy(diagnostics, ({ tool }) => tool),
    ([{ label }, group]) => ({
      label,
      rows: formatRows(stream, group),
    }),
  );
  const isTooWide = (row: Row) => stripVTControlCharacters(formatOneLine(row)).length > stream.columnCount;
  const formatRow =
    stream.isTerminal && groups.some(({ rows }) => rows.some(isTooWide)) ? formatTwoLines : formatOneLine;
  for (const { label, rows } of groups) {
    stream.print(stream.style("bold", escapeText(label)), rows.map(formatRow).join("\n"), "");
  }
}

/** Each part is escaped and styled. */
interface Row {
  prefix: string;
  subject: string;
  message: string;
  code: string;
}

function formatRows(stream: OutputStream, diagnostics: LocatedDiagnostic[]): Row[] {
  const sorted = diagnostics
    .toSorted(
      (left, right) => (left.line ?? 0) - (right.line ?? 0) || (left.column ?? 0) - (right.column ?? 0),
    )
    .map((diagnostic) => ({
      ...diagnostic,
      location: escapeText(formatLocation(diagnostic.source.label, diagnostic)),
    }));
  const padColumn = (key: "location" | "severity") => {
    const width = sorted.reduce((width, row) => Math.max(width, row[key].length), 0);
    return sorted.map((row) => row[key].padEnd(width));
  };
  const [locations, severities] = [padColumn("location"), padColumn("severity")];
  return sorted.map(({ severity, pathInSchema, message, code }, index) => ({
    prefix: `${stream.style("dim", `${locations[index]}`)}  ${stream.style(SEVERITY_COLORS[severity], `${severities[index]}`)}`,
    subject: escapeText(formatPath(pathInSchema)),
    message: escapeText(message),
    code: stream.style("dim", code),
  }));
}

function formatOneLine({ prefix, subject, message, code }: Row): string {
  return `  ${prefix}  ${subject && `${subject}: `}${message}  ${code}`;
}

function formatTwoLines({ prefix, subject, message, code }: Row): string {
  return `  ${prefix}  ${subject && `${subject}  `}${code}\n    ${message}`;
}
