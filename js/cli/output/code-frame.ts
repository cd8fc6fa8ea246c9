// Marks a range in its line of text.

import { wcswidth } from "simple-wcswidth";
import type { TextRange } from "toolgate";
import { getTextPosition } from "./position.ts";
import { escapeText, type OutputStream } from "./terminal.ts";

const MIN_EXCERPT_LENGTH = 24;

/** Returns the first line of `range`, shortened to fit `stream`, and a line of carets under it. */
export function formatCodeFrame(text: string, { start, end }: TextRange, stream: OutputStream): string[] {
  const { line, column } = getTextPosition(text, start);
  const gutter = `${String(line).padStart(4)} │ `;
  const maxLength = Math.max(MIN_EXCERPT_LENGTH, stream.columnCount - gutter.length - 4);
  const [rest = ""] = text.slice(start, start + maxLength + 1).split(/[\r\n]/, 1);
  const markedLength = Math.min(end - start, rest.length, Math.floor(maxLength / 2));
  const prefixLength = Math.min(
    column - 1,
    maxLength - Math.min(rest.length, markedLength + Math.floor(maxLength / 4)),
  );
  const restLength = maxLength - prefixLength;

  const prefix =
    (prefixLength < column - 1 ? "…" : "") + escapeExcerpt(text.slice(start - prefixLength, start));
  const marked = escapeExcerpt(rest.slice(0, markedLength));
  const suffix = escapeExcerpt(rest.slice(markedLength, restLength)) + (rest.length > restLength ? "…" : "");
  const carets = "^".repeat(Math.max(1, wcswidth(marked)));
  return [
    stream.style("dim", gutter) + prefix + stream.style("red", marked) + suffix,
    stream.style("dim", "│ ".padStart(gutter.length)) +
      " ".repeat(wcswidth(prefix)) +
      stream.style("red", carets),
  ];
}

function escapeExcerpt(text: string): string {
  return escapeText(text.replaceAll("\t", "  ").toWellFormed());
}
