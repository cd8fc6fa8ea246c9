// Prints results in a human-readable format.

import { styleText } from "node:util";
import type { ToolLike } from "toolgate";
import type { CallRecord, ExtractResult, RunResult } from "toolgate/relay";

type Color = Parameters<typeof styleText>[0];

export function printField(label: string, text: string, color: Color = "dim"): void {
  console.log(`  ${styleText(color, label.padEnd(10))}${text.replaceAll("\n", `\n${" ".repeat(12)}`)}`);
}

export function printCall(call: CallRecord): void {
  console.log();
  printField("model", `${call.name} ${call.arguments}`, "cyan");
  if (!call.ok) {
    printField("refused", `${call.reason}, so nothing ran`, "red");
    printField("feedback", call.feedback);
    return;
  }
  const repairs = call.repairs.map(({ code, path }) => (path.length ? `${code} at ${path.join(".")}` : code));
  if (repairs.length > 0) printField("repaired", repairs.join(", "), "yellow");
  printField("accepted", JSON.stringify(call.value), "green");
  printField(call.outcome, call.answer?.content ?? "waiting for approval", "green");
}

/** A failure also sets the exit code. */
export function printResult(result: RunResult<ToolLike> | ExtractResult): void {
  if ("calls" in result) result.calls.forEach(printCall);
  console.log();
  if (!result.ok) {
    printField("failed", `${result.reason}: ${result.message}`, "red");
    process.exitCode = 1;
  } else if ("value" in result) {
    printField("value", JSON.stringify(result.value, null, 2), "green");
  } else if (result.stop === "end") {
    printField("model", result.text, "cyan");
  }
  const { attempts, usage } = result;
  printField("in all", `requests: ${attempts.length}, tokens: ${usage.inputTokens + usage.outputTokens}`);
}
