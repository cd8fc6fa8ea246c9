import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pages, readPage } from "../support/markdown.js";
import { BASE64_WASM_HEADER, createApp, packTarball, runCommand } from "./app.js";

const tarball = packTarball();
const app = createApp(tarball);
const packageDirectory = join(app, "node_modules/toolgate");
const files = readdirSync(packageDirectory, { recursive: true });
const findScriptsContaining = (text) =>
  files.filter(
    (name) => /^dist\/.*\.js$/.test(name) && readFileSync(join(packageDirectory, name)).includes(text),
  );

test("publint reports no issues", () => {
  runCommand(app, ["publint", "--strict", tarball]);
});

test("attw finds the types of every entry", () => {
  runCommand(app, [
    "attw",
    tarball,
    "--profile=esm-only",
    "--no-definitely-typed",
    "--exclude-entrypoints=toolgate.wasm",
  ]);
});

test("a strict project gets inferred types, and no errors from the declarations", () => {
  runCommand(app, ["tsc", "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"]);
});

test("the wasm ships once as a file and once as base64", () => {
  assert.deepEqual(
    files.filter((name) => name.endsWith(".wasm")),
    ["dist/wasm/toolgate.wasm"],
  );
  assert.deepEqual(findScriptsContaining(BASE64_WASM_HEADER), ["dist/wasm/base64.js"]);
});

test("only Node's loader locates a file by its own URL, which bundlers break", () => {
  assert.deepEqual(findScriptsContaining("import.meta"), ["dist/loaders/node.js"]);
});

test("the tarball contains no stamp files or temporary files", () => {
  assert.deepEqual(
    files.filter((name) => /(^|\/)\./.test(name)),
    [],
  );
});

test("the tarball contains the manual and every file that it links to", () => {
  const linkedPaths = pages.flatMap((page) =>
    Array.from(readPage(page).prose.matchAll(/\]\(([\w./-]+)[#)]/g), ([, link]) => join(page, "..", link)),
  );
  assert.ok(linkedPaths.includes("docs/api.md"));
  assert.deepEqual(
    [...pages, ...linkedPaths].filter((path) => !existsSync(join(packageDirectory, path))),
    [],
  );
});
