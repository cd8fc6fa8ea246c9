import { existsSync } from "node:fs";
import { join } from "node:path";
import { readCommandOutput, runCommand } from "../shell.js";

export function hasMicromamba() {
  return readCommandOutput("micromamba", ["--version"]) !== "";
}

/**
 * Installs `packages` from conda-forge into the environment at `prefix`, which is created if it is missing.
 * @param {string} prefix
 * @param {string[]} packages
 */
export function installCondaPackages(prefix, packages) {
  const subcommand = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const flags = ["--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge"];
  runCommand("micromamba", [subcommand, ...flags, ...packages]);
}
