// Builds may run concurrently with each other and with tests, so every output is written atomically.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { root } from "../shell.js";

export const distDirectory = join(root, "dist");

/**
 * Runs `buildStep` unless the stamp file records a successful run on inputs with the same content.
 * @param {string} stampPath A file stored with the outputs, so that deleting them deletes it too.
 * @param {string[]} inputs Files and directories.
 * @param {(temporaryDirectory: string) => void | Promise<void>} buildStep Receives an empty directory.
 */
export async function runIfChanged(stampPath, inputs, buildStep) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap((input) => listFiles(resolve(root, input)))) {
    hash.update(`${relative(root, file)}\0`).update(fs.readFileSync(file));
  }
  const digest = hash.digest("hex");
  if (fs.existsSync(stampPath) && fs.readFileSync(stampPath, "utf8") === digest) return;

  // A failed step may have replaced some outputs, which the old stamp would mark as up to date.
  fs.rmSync(stampPath, { force: true });
  const temporaryDirectory = fs.mkdtempDisposableSync(join(tmpdir(), "toolgate-build-"));
  // A failed command calls `process.exit`, which skips `using` and `finally`.
  process.once("exit", () => temporaryDirectory.remove());
  await buildStep(temporaryDirectory.path);
  writeFileAtomic(stampPath, digest);
}

/**
 * Returns the files at or under `path`, sorted, without hidden files.
 * @param {string} path
 * @returns {string[]}
 */
export function listFiles(path) {
  if (!fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = fs.readdirSync(path).filter((name) => !name.startsWith("."));
  return names.sort().flatMap((name) => listFiles(join(path, name)));
}

/**
 * @param {string} source
 * @param {string} destination
 */
export function copyDirectory(source, destination) {
  for (const file of listFiles(source)) {
    writeFileAtomic(join(destination, relative(source, file)), fs.readFileSync(file));
  }
}

/**
 * @param {string} path
 * @param {string | Uint8Array} content
 */
export function writeFileAtomic(path, content) {
  const temporaryPath = join(dirname(path), `.${basename(path)}.${process.pid}`);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(temporaryPath, content);
  fs.renameSync(temporaryPath, path);
}
