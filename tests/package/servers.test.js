import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { startWorker } from "../support/workerd.js";
import {
  assertReadmeExampleOutput,
  assertScenarioResult,
  BASE64_WASM_HEADER,
  createApp,
  createTemporaryDirectory,
  packTarball,
  runCommand,
} from "./app.js";

const app = createApp(packTarball());

test("the README's first example prints its documented output", () => assertReadmeExampleOutput(app));

test("runs in Node with import", () => {
  assertScenarioResult(runCommand(app, ["node", "print.js"]));
});

test("runs in Node with require", () => {
  assertScenarioResult(runCommand(app, ["node", "print.cjs"]));
});

test("Node without a bundler loads the .wasm file, not its base64 copy", () => {
  const copy = createTemporaryDirectory();
  cpSync(app, copy, { recursive: true, filter: (path) => basename(path) !== "base64.js" });
  assertScenarioResult(runCommand(copy, ["node", "print.js"]));
});

const BUNDLE_COMMANDS = {
  esbuild: "esbuild print.js --bundle --platform=node --outfile=out/print.cjs",
  "esbuild with custom conditions":
    "esbuild print.js --bundle --platform=node --conditions=custom --outfile=out/print.cjs",
  Bun: "bun build print.js --target=node --format=cjs --outfile=out/print.cjs",
};

for (const [bundler, command] of Object.entries(BUNDLE_COMMANDS)) {
  test(`runs in Node, bundled into one CommonJS file by ${bundler}`, () => {
    runCommand(app, command.split(" "));
    const directory = createTemporaryDirectory();
    cpSync(join(app, "out/print.cjs"), join(directory, "print.cjs"));
    // A bundle may contain an absolute path into `app`, which is absent where it is deployed.
    const readPermission = ["--permission", `--allow-fs-read=${directory}`];
    assertScenarioResult(runCommand(directory, ["node", ...readPermission, "print.cjs"]));
  });
}

test("runs in Deno with no permissions", () => {
  assertScenarioResult(runCommand(app, ["deno", "run", "print.js"], { DENO_NO_UPDATE_CHECK: "1" }));
});

test("runs in Bun", () => {
  assertScenarioResult(runCommand(app, ["bun", "print.js"]));
});

test("runs in workerd, bundled by wrangler, with tools at module scope", async (t) => {
  const outdir = join(app, "out/worker");
  runCommand(app, ["wrangler", "deploy", "--dry-run", "--outdir", outdir], {
    WRANGLER_SEND_METRICS: "false",
    // Printing the banner checks the registry for a newer wrangler.
    WRANGLER_HIDE_BANNER: "true",
  });
  const readModule = (type, path) => ({ type, path, contents: readFileSync(join(outdir, path)) });
  const script = readModule("ESModule", "worker.js");
  const wasm = readModule(
    "CompiledWasm",
    readdirSync(outdir).find((name) => name.endsWith(".wasm")),
  );
  assert.ok(
    !script.contents.includes(BASE64_WASM_HEADER),
    "the Worker script also contains the wasm as base64",
  );

  const worker = await startWorker([script, wasm]);
  t.after(worker.close);
  assertScenarioResult(await (await worker.fetch()).text());
});
