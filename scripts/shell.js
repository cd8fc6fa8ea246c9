import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { delimiter, resolve } from "node:path";

/** @typedef {NodeJS.ProcessEnv} Environment */

/** The repository root, which is the working directory of every command. */
export const root = resolve(import.meta.dirname, "..");

/**
 * Writes to stderr, so that stdout contains only the output of the requested command.
 * @param {string} message
 */
export function logMessage(message) {
  console.error(`toolgate: ${message}`);
}

/**
 * Logs `message` and exits with status 1.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  logMessage(message);
  process.exit(1);
}

/**
 * Runs a command and returns its exit status.
 * @param {string} command
 * @param {string[]} args
 * @param {Environment} [env]
 */
export function tryCommand(command, args, env) {
  const { error, status } = spawnSync(command, args, { cwd: root, stdio: "inherit", env });
  if (error) fail(`could not run ${command}: ${error.message}`);
  return status ?? 1;
}

/**
 * Runs a command. If it fails, this process exits with the same status.
 * @param {string} command
 * @param {string[]} args
 * @param {Environment} [env]
 */
export function runCommand(command, args, env) {
  const status = tryCommand(command, args, env);
  if (status !== 0) process.exit(status);
}

/**
 * Like `runCommand`, for commands that run concurrently. The command is killed if this process exits first.
 * @param {string} command
 * @param {string[]} args
 * @param {Environment} [env]
 */
export async function runCommandAsync(command, args, env) {
  const child = spawn(command, args, { cwd: root, stdio: "inherit", env });
  process.once("exit", () => child.kill());
  const [status] = await once(child, "exit").catch((error) =>
    fail(`could not run ${command}: ${error.message}`),
  );
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * Returns a command's stdout, or the empty string if the command is missing or fails.
 * @param {string} command
 * @param {string[]} args
 * @param {Environment} [env]
 */
export function readCommandOutput(command, args, env) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8", env });
  return status === 0 ? stdout.trim() : "";
}

/**
 * Returns the value of PATH with `directory` first.
 * @param {string} directory
 */
export function prependToPath(directory) {
  return `${resolve(root, directory)}${delimiter}${process.env.PATH}`;
}
