import { cpSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/shell.js";
import {
  assertReadmeExampleOutput,
  assertScenarioResult,
  createApp,
  createTemporaryDirectory,
  runCommand,
} from "./app.js";

/** Commits the working tree to a new repository, so that uncommitted changes are tested too. */
function commitWorkingTree() {
  const repository = createTemporaryDirectory();
  const names = runCommand(root, [
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ]).split("\0");
  for (const name of names.filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, name), join(repository, name));
  }
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  runCommand(repository, ["git", "init"]);
  runCommand(repository, ["git", "add", "."]);
  runCommand(repository, ["git", ...author, "commit", "--no-gpg-sign", "--message=Snapshot"]);
  return repository;
}

test("an install from a git URL builds the package", () => {
  // The build in npm's clone reuses the wasm that was compiled from the same sources.
  const CARGO_TARGET_DIR = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const app = createApp(`git+${pathToFileURL(commitWorkingTree())}`, { CARGO_TARGET_DIR });

  assertScenarioResult(runCommand(app, ["node", "print.js"]));
  assertReadmeExampleOutput(app);
});
