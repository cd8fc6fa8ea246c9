// The docs list exactly the codes that are generated from Rust.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CHANGE_CODES, FINDING_CODES, ISSUE_CODES, REASONS, REPAIR_CODES } from "#constants";

/** Returns the codes in one column of each table in a section: the column that is headed Code, Codes or Reason. */
function readDocumentedCodes(page, heading) {
  const markdown = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const section = markdown.split("\n## ").find((text) => text.startsWith(`${heading}\n`));
  return section.match(/(^\|.*\n)+/gm).flatMap((table) => {
    const [header, , ...rows] = table
      .trim()
      .split("\n")
      .map((row) => row.split("|"));
    const columnIndex = header.findIndex((cell) => /^ (Codes?|Reason) $/.test(cell));
    return rows.flatMap((row) => Array.from(row[columnIndex].matchAll(/`([\w-]+)`/g), ([, code]) => code));
  });
}

for (const [page, heading, codes] of [
  ["repairs.md", "Repairs", REPAIR_CODES],
  ["repairs.md", "Reasons", REASONS],
  ["repairs.md", "Issues", ISSUE_CODES],
  ["providers.md", "Changes", CHANGE_CODES],
  ["providers.md", "Lint", FINDING_CODES],
]) {
  test(`"${heading}" in docs/${page} lists every code and no other`, () => {
    assert.deepEqual(new Set(readDocumentedCodes(page, heading)), new Set(codes));
  });
}
