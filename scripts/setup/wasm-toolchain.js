// The tools that build the wasm. Those installed from conda-forge are on the PATH of the wasm build's
// commands only, so native builds always use the default Rust.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fail, logMessage, prependToPath, readCommandOutput, root } from "../shell.js";
import { hasMicromamba, installCondaPackages } from "./conda.js";

/**
 * @import { Environment } from "../shell.js"
 * @typedef {object} Tool
 * @property {string} name
 * @property {(env: Environment) => boolean} isAvailable
 * @property {string[]} condaPackages
 * @property {string} installHint
 */

export const WASM_TARGET = "wasm32-unknown-unknown";

/** conda-forge's newest Rust with the wasm32 target is older than `rust-version` in Cargo.toml. */
export const WASM_CARGO_FLAGS = ["--lib", `--target=${WASM_TARGET}`, "--ignore-rust-version"];

const PREFIX = join(root, ".toolchain/conda");

/** @type {Tool} */
const RUST = {
  name: "Rust with the wasm32 target",
  isAvailable: (env) =>
    hasMinimumVersion("rustc", [1, 96], env) &&
    existsSync(readCommandOutput("rustc", ["--print=target-libdir", `--target=${WASM_TARGET}`], env)),
  condaPackages: ["rust=1.96.0", `rust-std-${WASM_TARGET}=1.96.0`],
  installHint: `rustup update && rustup target add ${WASM_TARGET}`,
};

/** @type {Tool} */
const WASM_OPT = {
  name: "wasm-opt 121 or later",
  isAvailable: (env) => hasMinimumVersion("wasm-opt", [121, 0], env),
  condaPackages: ["binaryen>=121"],
  installHint: "install your system's binaryen package",
};

/** Returns the environment to run each tool in. A tool that is not on PATH is installed from conda-forge. */
export function ensureWasmToolchain() {
  const missingTools = [RUST, WASM_OPT].filter((tool) => !findEnvironment(tool));
  if (missingTools.length > 0) installTools(missingTools);
  return { rustEnv: requireEnvironment(RUST), wasmOptEnv: requireEnvironment(WASM_OPT) };
}

/** @param {Tool[]} tools */
function installTools(tools) {
  if (!hasMicromamba()) {
    const hints = tools.map(({ name, installHint }) => `\n  - ${name}: ${installHint}`).join("");
    fail(`build tools are missing. Install micromamba, which downloads them into .toolchain/, or:${hints}`);
  }
  logMessage(`installing into .toolchain/: ${tools.map((tool) => tool.name).join("; ")}`);
  const packages = tools.flatMap((tool) => tool.condaPackages);
  installCondaPackages(PREFIX, packages);
}

/** @param {Tool} tool */
function findEnvironment(tool) {
  return [process.env, { ...process.env, PATH: prependToPath(join(PREFIX, "bin")) }].find(tool.isAvailable);
}

/** @param {Tool} tool */
function requireEnvironment(tool) {
  return findEnvironment(tool) ?? fail(`${tool.name} is installed in ${PREFIX}, but does not run`);
}

/**
 * @param {string} command
 * @param {[major: number, minor: number]} minimum
 * @param {Environment} env
 */
function hasMinimumVersion(command, [minimumMajor, minimumMinor], env) {
  const [major = -1, minor = 0] =
    readCommandOutput(command, ["--version"], env).match(/\d+/g)?.map(Number) ?? [];
  return major > minimumMajor || (major === minimumMajor && minor >= minimumMinor);
}
