// Public corpora are read in place from ../shared/data, beside the checkout, and never copied into it.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.js";

/** @param {...string} segments */
export function getCorpusPath(...segments) {
  return join(root, "../shared/data", ...segments);
}

/** The node:test `skip` option for tests that need the corpora: `test(name, { skip }, ...)`. */
export const skip = existsSync(getCorpusPath()) ? false : "../shared/data does not exist";

/**
 * Returns the records of a JSON Lines file, or an empty array if the corpora are missing.
 * @param {string} path
 */
export function readJsonLines(path) {
  if (skip) return [];
  const lines = readFileSync(getCorpusPath(path), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Returns every tool in the corpus, as `{ id, source, name, description, schema, valid, invalid }`. */
export function readTools() {
  if (skip) return [];
  const files = readdirSync(getCorpusPath("tools")).filter((name) => name.endsWith(".jsonl"));
  return files.sort().flatMap((name) => readJsonLines(join("tools", name)));
}
