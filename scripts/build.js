// Builds dist/. Each step is skipped when its inputs have not changed.
//
//   --js-only                 keep the existing wasm, and never run the Rust compiler
//   TOOLGATE_PROFILE=quick    a larger, slower wasm that builds in a fraction of the time

import { parseArgs } from "node:util";
import { compileRust } from "./build/rust.js";
import { ensureDependencies } from "./setup/dependencies.js";

const { values: options } = parseArgs({ options: { "js-only": { type: "boolean" } } });

const [, wasmDirectory] = await Promise.all([
  ensureDependencies(),
  options["js-only"] ? undefined : compileRust(),
]);

// These modules import esbuild, so they can be loaded only after `ensureDependencies`.
const { embedWasm } = await import("./build/embed.js");
const { compileTypeScript } = await import("./build/typescript.js");

if (wasmDirectory) await embedWasm(wasmDirectory);
await compileTypeScript();
