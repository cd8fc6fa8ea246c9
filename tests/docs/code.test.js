// Every `ts` block of the documentation compiles and every `js` block runs, each as a module of its own.
// A line `console.log(...); // => text` must print that text.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../../scripts/shell.js";
import { pages, readPage } from "../support/markdown.js";

const blocks = pages.flatMap((page) => readPage(page).blocks);
const getBlocks = (language) => blocks.filter((block) => block.language === language);

// Inside the package, so that "toolgate" resolves to it by name.
const outputDirectory = mkdtempSync(join(root, ".docs-"));
after(() => rmSync(outputDirectory, { recursive: true }));

/** Prepends blank lines, so that an error reports the line number in the page. */
function writeBlock({ page, line, language, code }) {
  const file = `${page.replace("/", "-")}-${line}.${language}`;
  writeFileSync(join(outputDirectory, file), "\n".repeat(line) + code);
  return file;
}

async function runCommand(command, ...args) {
  const options = { cwd: outputDirectory, timeout: 120_000, env: { ...process.env, FORCE_COLOR: "0" } };
  const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
    assert.fail(`${error.stdout}${error.stderr}` || error);
  });
  return stdout;
}

describe("documentation code blocks", { concurrency: 2 }, () => {
  test("every ts block compiles", async () => {
    const config = {
      extends: "../tsconfig.base.json",
      compilerOptions: { noEmit: true, moduleDetection: "force", types: ["node"] },
      files: getBlocks("ts").map(writeBlock),
    };
    writeFileSync(join(outputDirectory, "tsconfig.json"), JSON.stringify(config));
    await runCommand(join(root, "node_modules/.bin/tsc"), "--project", ".");
  });

  for (const block of getBlocks("js")) {
    test(`${block.page}:${block.line} runs`, async () => {
      const stdout = await runCommand(process.execPath, writeBlock(block));
      for (const [, expected] of block.code.matchAll(/console\.log\(.*\); \/\/ => (.*)/g)) {
        assert.ok(stdout.split("\n").includes(expected), `expected the line ${expected} in:\n${stdout}`);
      }
    });
  }
});
