import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.js";

const FENCE = /^( *)(`{3,})(\w*).*\n([\s\S]*?)^\1\2 *$/gm;

/** The README and every page of docs/, as paths relative to the project root. */
export const pages = globSync(["README.md", "docs/*.md"], { cwd: root }).sort();

/**
 * Returns the fenced code blocks of `page`, each with the line number of its opening fence, and the
 * remaining prose.
 * @param {string} page
 */
export function readPage(page) {
  const text = readFileSync(join(root, page), "utf8");
  const blocks = Array.from(text.matchAll(FENCE), ({ 3: language, 4: code, index }) => {
    return { page, line: text.slice(0, index).split("\n").length, language, code };
  });
  return { blocks, prose: text.replace(FENCE, "") };
}
