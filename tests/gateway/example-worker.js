import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { unstable_readConfig as readConfig } from "wrangler";
import { root } from "../../scripts/shell.js";
import { startWorker } from "../support/workerd.js";

const execFileAsync = promisify(execFile);

/** Starts examples/worker from the bundle that `wrangler deploy` would upload. */
export async function startExampleWorker(upstream) {
  const cwd = mkdtempSync(join(tmpdir(), "toolgate-worker-"));
  after(() => rmSync(cwd, { recursive: true }));
  for (const file of ["package.json", "wrangler.jsonc", "worker.js"]) {
    cpSync(join(root, "examples/worker", file), join(cwd, file));
  }
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/toolgate"));
  const offlineEnv = { WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true", XDG_CONFIG_HOME: cwd };
  await execFileAsync(join(root, "node_modules/.bin/wrangler"), ["deploy", "--dry-run", "--outdir", "out"], {
    cwd,
    env: { ...process.env, ...offlineEnv },
  });
  const readModule = (type, path) => ({ type, path, contents: readFileSync(join(cwd, "out", path)) });
  const wasmFileName = readdirSync(join(cwd, "out")).find((name) => name.endsWith(".wasm"));
  const config = readConfig({ config: join(cwd, "wrangler.jsonc") });
  return startWorker([readModule("ESModule", "worker.js"), readModule("CompiledWasm", wasmFileName)], {
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    bindings: { ...config.vars, UPSTREAM: upstream },
  });
}
