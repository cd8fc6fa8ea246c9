// The wasm's byte count varies with the compiler and its compressed size with the compressor, so this
// guards what determines the size instead: the crates and features that are linked in.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const TREE_ARGUMENTS = ["--target=wasm32-unknown-unknown", "--edges=normal,no-proc-macro", "--prefix=none"];

test("the wasm links only the crates and features in linked-crates.txt", () => {
  const tree = execFileSync("cargo", ["tree", "--locked", ...TREE_ARGUMENTS, "--format={p}|{f}"], {
    cwd: import.meta.dirname,
    encoding: "utf8",
  });
  const linked = tree.matchAll(/^(\S+) .*\|(\S*)/gm).map(([, name, features]) => `${name} [${features}]`);
  const expected = readFileSync(new URL("linked-crates.txt", import.meta.url), "utf8");
  assert.deepEqual([...new Set(linked)].sort(), expected.trim().split("\n"));
});
