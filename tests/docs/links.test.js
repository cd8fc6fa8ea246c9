import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.js";
import { pages, readPage } from "../support/markdown.js";

/** The targets of inline links, images and link definitions that have no scheme. */
function getRelativeLinks(page) {
  const prose = readPage(page).prose.replace(/`[^`\n]*`/g, "");
  const links = prose.matchAll(/(?:\]\(|^\[[^\]]+\]: +)([^\s)]+)/gm);
  return Array.from(links, (link) => link[1]).filter((link) => !URL.canParse(link));
}

/** The anchors that GitHub gives a page's headings. */
function getAnchors(page) {
  return Array.from(readPage(page).prose.matchAll(/^#+ +(.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function isResolvable(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), decodeURIComponent(path)) : page;
  if (!existsSync(join(root, target))) return false;
  return !anchor || !target.endsWith(".md") || getAnchors(target).includes(anchor);
}

for (const page of pages) {
  test(`the links of ${page} resolve`, () => {
    const broken = getRelativeLinks(page).filter((link) => !isResolvable(page, link));
    assert.deepEqual(broken, []);
  });
}
