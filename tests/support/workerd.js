import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { root } from "../../scripts/shell.js";

/** @typedef {{ type: "ESModule" | "CompiledWasm", path: string, contents: string | Uint8Array }} Module */

/**
 * Bundles a Worker as wrangler does: with the same export conditions, and each .wasm file as its own module.
 * @param {string} source The Worker's code. Its imports are resolved from the project root.
 * @returns {Promise<Module[]>}
 */
export async function bundleWorker(source) {
  /** @type {Module[]} */
  const wasmModules = [];
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir: root },
    bundle: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
    keepNames: true,
    write: false,
    plugins: [
      {
        name: "compiled-wasm",
        setup: (bundler) =>
          bundler.onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
            const contents = readFileSync(join(resolveDir, path));
            wasmModules.push({ type: "CompiledWasm", path: basename(path), contents });
            return { path: `./${basename(path)}`, external: true };
          }),
      },
    ],
  });
  const contents = outputFiles.map((file) => file.text).join("");
  return [{ type: "ESModule", path: "worker.js", contents }, ...wasmModules];
}

/**
 * Starts a Worker in workerd, offline. Resolves after its module scope has been evaluated.
 * @param {string | Module[]} worker Source to bundle, or modules with the entry first.
 * @param {object} [options] Additional Miniflare 4 options, such as `bindings` or `outboundService`.
 */
export async function startWorker(worker, options) {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: typeof worker === "string" ? await bundleWorker(worker) : worker,
      compatibilityDate: "2026-07-01",
      cf: false,
      telemetry: { enabled: false },
      ...options,
    }),
  );
  const close = () => miniflare.dispose();
  const url = await miniflare.ready.catch(async (error) => {
    await close();
    throw error;
  });
  return {
    url,
    /** @type {(path?: string, init?: RequestInit) => Promise<Response>} */
    fetch: (path = "/", init) => fetch(new URL(path, url), init),
    close,
  };
}
