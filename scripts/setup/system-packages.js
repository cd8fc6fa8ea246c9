import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { logMessage, readCommandOutput, runCommand } from "../shell.js";

/**
 * Returns the path of each executable on PATH that has one of `names`.
 * @param {string[]} names
 */
export function findExecutables(names) {
  const directories = process.env.PATH?.split(delimiter) ?? [];
  return directories.flatMap((directory) => names.map((name) => join(directory, name))).filter(existsSync);
}

/**
 * Installs or upgrades the package `name`. Does nothing without apt-get, or for a user other than root.
 * @param {string} name
 */
export function installDebianPackage(name) {
  if (process.getuid?.() !== 0 || !readCommandOutput("apt-get", ["--version"])) return;
  logMessage(`installing the Debian package ${name}`);
  runCommand("apt-get", ["update", "-qq"]);
  runCommand("apt-get", ["install", "-qq", "--no-install-recommends", name]);
}
