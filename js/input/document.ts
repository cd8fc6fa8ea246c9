// Reads a file's text as one JSON document, or as JSON Lines.

import { type JsonDocument, type JsonLocation, parseJsonDocument } from "../tool/json-document.ts";
import type { Issue, ParseFailure, Path, TextRange } from "../types/result.ts";

interface Line {
  text: string;
  offset: number;
  lineNumber: number;
}

/** Like `parseJsonDocument`, but JSON Lines are read as an array that has one item for each non-blank line. */
export function parseInputDocument(text: string): JsonDocument | ParseFailure {
  if (!isJsonLines(text)) return parseJsonDocument(text);
  const rows: { line: Line; document: JsonDocument }[] = [];
  for (const line of splitLines(text)) {
    const document = parseJsonDocument(line.text);
    if (!document.ok) return shiftFailure(document, line, rows.length);
    rows.push({ line, document });
  }

  function locate(paths: readonly Path[]): JsonLocation[] {
    const locations: JsonLocation[] = [];
    const requestsByRow = Map.groupBy(paths.entries(), ([, path]) => rows[Number(path[0])] ?? rows[0]);
    for (const [row, requests] of requestsByRow) {
      const found = row?.document.locate(requests.map(([, path]) => path.slice(1))) ?? [];
      for (const [foundIndex, [index]] of requests.entries()) {
        locations[index] = shiftLocation(found[foundIndex] as JsonLocation, row?.line as Line);
      }
    }
    return locations;
  }
  return {
    ok: true,
    value: rows.map(({ document }) => document.value),
    repairs: rows.flatMap(({ line, document }, index) => shiftDiagnostics(document.repairs, line, index)),
    locate,
  };
}

/** Whether the first line is a complete object, and another object starts on a later line. */
function isJsonLines(text: string): boolean {
  const [first, second] = splitLines(text).take(2);
  if (!first || !second?.text.trimStart().startsWith("{") || !first.text.trimEnd().endsWith("}"))
    return false;
  const document = parseJsonDocument(first.text);
  return document.ok && document.repairs.length === 0;
}

function* splitLines(text: string): Generator<Line> {
  let [offset, lineNumber] = [0, 1];
  for (const line of text.split("\n")) {
    if (line.trim() !== "") yield { text: line, offset, lineNumber };
    offset += line.length + 1;
    lineNumber++;
  }
}

function shiftFailure(failure: ParseFailure, line: Line, index: number): ParseFailure {
  const shiftMessage = (message: string) =>
    message.replace("line 1, column", `line ${line.lineNumber}, column`);
  const issues = failure.issues.map((issue) => ({ ...issue, message: shiftMessage(issue.message) }));
  return {
    ...failure,
    issues: shiftDiagnostics(issues, line, index),
    feedback: shiftMessage(failure.feedback),
  };
}

function shiftDiagnostics<T extends Pick<Issue, "path" | "range">>(
  items: T[],
  line: Line,
  index: number,
): T[] {
  return items.map((item) => ({
    ...item,
    path: [index, ...item.path],
    range: item.range && shiftRange(item.range, line),
  }));
}

function shiftLocation({ range, keyRange, ...location }: JsonLocation, line: Line): JsonLocation {
  return {
    ...location,
    line: line.lineNumber,
    range: shiftRange(range, line),
    ...(keyRange && { keyRange: shiftRange(keyRange, line) }),
  };
}

function shiftRange({ start, end }: TextRange, { offset }: Line): TextRange {
  return { start: start + offset, end: end + offset };
}
