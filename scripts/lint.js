import { ensureDependencies } from "./setup/dependencies.js";
import { ensureWasmToolchain, WASM_CARGO_FLAGS } from "./setup/wasm-toolchain.js";
import { runCommand } from "./shell.js";

const DENY_WARNINGS = ["--", "--deny", "warnings"];

await ensureDependencies();

runCommand("biome", ["check", "--error-on-warnings"]);
runCommand("node", ["scripts/lint/layers.js"]);
// The build type-checks js/. This checks the remaining code against the built package.
runCommand("tsc", ["--project", "."]);
runCommand("cargo", ["fmt", "--check"]);
runCommand("cargo", ["clippy", "--all-targets", ...DENY_WARNINGS]);
// src/bindings compiles only for wasm32, and clippy needs the standard library of its own compiler version.
runCommand("cargo", ["clippy", ...WASM_CARGO_FLAGS, ...DENY_WARNINGS], ensureWasmToolchain().rustEnv);
