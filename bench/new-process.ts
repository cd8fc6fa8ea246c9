import { execFileSync } from "node:child_process";
import { root } from "../scripts/shell.js";

/** Runs `body` as an async function in a new Node process, and returns its result, which must be JSON. */
export function evaluateInNewProcess<T>(body: string): T {
  const source = `console.log(JSON.stringify(await (async () => {${body}})()));`;
  const args = ["--input-type=module", "--eval", source];
  return JSON.parse(execFileSync(process.execPath, args, { cwd: root, encoding: "utf8" }));
}
