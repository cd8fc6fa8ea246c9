import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { logMessage, prependToPath, root, runCommandAsync } from "../shell.js";

/** Installs the npm packages unless node_modules matches the lock file, and adds their commands to PATH. */
export async function ensureDependencies() {
  process.env.PATH = prependToPath("node_modules/.bin");
  /** @type {Record<string, { version: string, optional?: boolean }>} */
  const lockedPackages = readJson("package-lock.json").packages;
  const isUpToDate = Object.entries(lockedPackages).every(
    ([path, { version, optional }]) => path === "" || optional || getInstalledVersion(path) === version,
  );
  if (isUpToDate) return;

  logMessage("installing npm packages");
  // A plain `npm ci` would run this package's own `prepare` script, which is the whole build.
  await runCommandAsync("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
  const { allowScripts } = readJson("package.json");
  await runCommandAsync("npm", [
    "rebuild",
    ...Object.keys(allowScripts).filter((name) => allowScripts[name]),
  ]);
}

/** @param {string} packageDirectory */
function getInstalledVersion(packageDirectory) {
  const manifestPath = join(packageDirectory, "package.json");
  return existsSync(join(root, manifestPath)) ? readJson(manifestPath).version : undefined;
}

/** @param {string} path */
function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}
