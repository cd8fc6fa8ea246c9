import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root } from "../../scripts/shell.js";

export const fixturesDirectory = join(import.meta.dirname, "fixtures");
export const builtCommand = [process.execPath, join(root, "dist/cli/main.js")];

/** Runs the command in the fixtures directory. `input` is its standard input: a string, bytes or a JSON value. */
export function runCli(args, { input = "", command = builtCommand, cwd = fixturesDirectory, env } = {}) {
  const [file, ...fileArgs] = command;
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Number.POSITIVE_INFINITY };
  return new Promise((resolve) => {
    const child = execFile(file, [...fileArgs, ...args], options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    // The command may exit without reading its input.
    child.stdin
      .on("error", () => {})
      .end(typeof input === "string" || Buffer.isBuffer(input) ? input : JSON.stringify(input));
  });
}

/** Starts `serve` on a free port. It is killed when the test `t` ends. */
export async function startGateway(t, args, { command = builtCommand, env } = {}) {
  const [file, ...fileArgs] = command;
  const child = spawn(file, [...fileArgs, "serve", "--port", "0", ...args], {
    env: { ...process.env, ...env },
  });
  t.after(() => child.kill("SIGKILL"));
  const logLines = createInterface(child.stderr)[Symbol.asyncIterator]();
  const exited = once(child, "exit");
  const { value: firstLine } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const readLogLine = async () => (await logLines.next()).value;
  if (!firstLine) throw new Error(`serve did not start: ${await readLogLine()}`);
  return { origin: /http:[^,]+/.exec(firstLine)[0], child, exited, readLogLine };
}

export const refundRequest = {
  model: "small",
  messages: [{ role: "user", content: "Refund 30 cents." }],
  tools: [
    {
      type: "function",
      function: {
        name: "refund",
        description: "Refunds an amount.",
        parameters: {
          type: "object",
          properties: { cents: { type: "integer", minimum: 1 } },
          required: ["cents"],
        },
      },
    },
  ],
};
