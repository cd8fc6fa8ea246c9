import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { ensureWasmToolchain, WASM_CARGO_FLAGS, WASM_TARGET } from "../setup/wasm-toolchain.js";
import { fail, logMessage, root, runCommand, runCommandAsync } from "../shell.js";
import { copyDirectory, runIfChanged } from "./files.js";
import { pruneUncalledFunctions } from "./prune.js";

const WASM_OPT_FLAGS = [
  // Inlining makes the instantiations of a generic function differ, and the gzipped wasm 10% larger.
  "--no-inline=*",
  "-O2",
  // SIMD, and the features that rustc enables by default for wasm32.
  "--enable-simd",
  "--enable-bulk-memory",
  "--enable-multivalue",
  "--enable-mutable-globals",
  "--enable-nontrapping-float-to-int",
  "--enable-reference-types",
  "--enable-sign-ext",
];

const RELEASE_RUSTFLAGS = [
  // v0 symbols include type arguments, which `pruneUncalledFunctions` matches on.
  "-Csymbol-mangling-version=v0",
  // Panic messages would otherwise contain paths of the build machine.
  `--remap-path-prefix=${join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src")}=`,
];

const PROFILE_FLAGS = {
  quick: ["--profile=quick"],
  release: ["--release", `--config=target.${WASM_TARGET}.rustflags=${JSON.stringify(RELEASE_RUSTFLAGS)}`],
};

const BINDGEN_FLAGS = [
  "--quiet",
  "--locked",
  "--manifest-path=scripts/bindgen/Cargo.toml",
  "--target-dir=.toolchain/bindgen",
];

const INPUTS = [
  "src",
  "Cargo.toml",
  "Cargo.lock",
  ".cargo/config.toml",
  "scripts/bindgen/main.rs",
  ...["rust.js", "prune.js", "prunable-types.txt", "wasm-binary.js"].map((name) => `scripts/build/${name}`),
];

/**
 * Compiles the crate, and returns the directory that contains the wasm and wasm-bindgen's glue. It is
 * inside cargo's target directory, so checkouts that share CARGO_TARGET_DIR share the finished module.
 */
export async function compileRust() {
  const profile = process.env.TOOLGATE_PROFILE || "release";
  if (profile !== "release" && profile !== "quick") {
    fail(`TOOLGATE_PROFILE must be "release" or "quick", got "${profile}"`);
  }
  const targetDirectory = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const outputDirectory = join(targetDirectory, "bindgen", profile);

  await runIfChanged(join(outputDirectory, ".stamp"), INPUTS, async (temporaryDirectory) => {
    const { rustEnv, wasmOptEnv } = ensureWasmToolchain();
    logMessage(`compiling the Rust core (${profile})`);
    const cargoFlags = [...WASM_CARGO_FLAGS, ...PROFILE_FLAGS[profile], `--target-dir=${targetDirectory}`];
    await Promise.all([
      // Cargo applies `lto` only if the crate is not also built as an rlib.
      runCommandAsync("cargo", ["rustc", "--quiet", "--crate-type=cdylib", ...cargoFlags], rustEnv),
      runCommandAsync("cargo", ["build", ...BINDGEN_FLAGS], rustEnv),
    ]);

    const linkedWasmPath = join(targetDirectory, WASM_TARGET, profile, "toolgate.wasm");
    runCommand("cargo", ["run", ...BINDGEN_FLAGS, "--", linkedWasmPath, temporaryDirectory], rustEnv);
    if (profile === "release") optimizeWasm(join(temporaryDirectory, "toolgate_bg.wasm"), wasmOptEnv);
    copyDirectory(temporaryDirectory, outputDirectory);
  });
  return outputDirectory;
}

/**
 * @param {string} path
 * @param {import("../shell.js").Environment} env
 */
function optimizeWasm(path, env) {
  writeFileSync(path, pruneUncalledFunctions(readFileSync(path)));
  // This also removes the functions that only the emptied functions called.
  runCommand("wasm-opt", [...WASM_OPT_FLAGS, path, "--output", path], env);
}
