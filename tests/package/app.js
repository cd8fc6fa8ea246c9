// A user's project: a copy of app/, outside the checkout, with the package installed by npm.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { root } from "../../scripts/shell.js";
import { readPage } from "../support/markdown.js";

/** The first bytes of every wasm module, in base64. */
export const BASE64_WASM_HEADER = btoa("\0asm\x01\0");

/** Runs a command, asserts that it succeeds, and returns its stdout. */
export function runCommand(cwd, [command, ...args], env) {
  const child = spawnSync(command, args, { cwd, encoding: "utf8", env: { ...process.env, ...env } });
  assert.ifError(child.error);
  assert.equal(child.status, 0, `${command} ${args.join(" ")} failed:\n${child.stdout}${child.stderr}`);
  return child.stdout;
}

export function createTemporaryDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "toolgate-test-")));
  after(() => rmSync(directory, { recursive: true }));
  return directory;
}

/** Packs the current dist/ without rebuilding it, and returns the path of the tarball. */
export function packTarball() {
  const directory = createTemporaryDirectory();
  const name = runCommand(root, [
    "npm",
    "pack",
    "--silent",
    "--ignore-scripts",
    "--pack-destination",
    directory,
  ]);
  return join(directory, name.trim());
}

export function createApp(packageSpec, env) {
  const app = createTemporaryDirectory();
  cpSync(join(import.meta.dirname, "app"), app, { recursive: true });
  runCommand(app, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", packageSpec], env);
  return app;
}

/** Runs the README's first example in `app`. Its output must match its comments. */
export function assertReadmeExampleOutput(app) {
  const [{ code }] = readPage("README.md").blocks;
  const expected = Array.from(code.matchAll(/(?:^\/\/|\/\/ =>) (.*)/gm), (match) => match[1]);
  const printed = runCommand(app, ["node", "--input-type=module", "--eval", code], { FORCE_COLOR: "0" });
  assert.deepEqual(printed.trimEnd().split("\n"), expected);
}

/** Checks the JSON output of app/scenario.js. */
export function assertScenarioResult(json) {
  const { definitions, fenced, mistyped, invalid } = JSON.parse(json);

  const [{ function: definition }] = definitions;
  assert.equal(definition.name, "request_refund");
  assert.equal(definition.strict, true);
  assert.deepEqual(definition.parameters.required.toSorted(), ["note", "order", "quantity"]);

  assert.deepEqual(fenced.value, { order: "Ä-17", quantity: 2 });
  assert.notDeepEqual(fenced.repairs, []);
  assert.deepEqual(mistyped.value, { order: "A-17", quantity: 2 });

  assert.equal(invalid.reason, "invalid");
  assert.match(invalid.feedback, /quantity: expected an integer.*"two"/);
}
