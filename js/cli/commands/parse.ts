import { Command } from "commander";
import type { Issue, Result } from "toolgate";
import { type CallChecker, type CheckedResponse, parseResponseInput } from "toolgate/input";
import { ExitStatus, UsageError } from "../exit-status.ts";
import { getFileLabel, readTextFile, STDIN_PATH } from "../io/files.ts";
import { formatExamples } from "../options.ts";
import { formatCodeFrame } from "../output/code-frame.ts";
import { formatCount, formatPath } from "../output/format.ts";
import { escapeLines, escapeText, formatJson, stderr, stdout } from "../output/terminal.ts";
import { addCheckerOptions, type CheckerFlags, loadCallChecker } from "./checker-options.ts";

interface ParseFlags extends CheckerFlags {
  tool?: string;
  finishReason?: string;
}

export function createParseCommand(): Command {
  const command = new Command("parse")
    .description("Repair and validate arguments, or each call of a response")
    .argument("[file]", "arguments, a response, or a captured SSE stream", STDIN_PATH)
    .option("--tool <name>", "the tool that the arguments are for, or whose calls to show")
    .option("--finish-reason <reason>", "the finish reason that came with the arguments");
  return addCheckerOptions(command)
    .addHelpText(
      "after",
      formatExamples([
        `echo "{order: 'A-17'}" | toolgate parse --tools tools.json --tool refund`,
        "toolgate parse --tools request.json response.json",
      ]),
    )
    .action(runParse);
}

async function runParse(path: string, flags: ParseFlags): Promise<void> {
  const checker = await loadCallChecker(flags);
  const text = await readTextFile(path);
  const response = parseResponseInput(text);
  if (response && !response.ok) throw new UsageError(`${getFileLabel(path)}: ${response.feedback}`);
  if (response && flags.finishReason)
    throw new UsageError("--finish-reason applies to arguments, but the input is a response");
  const isAccepted = response
    ? reportResponse(await checker.checkResponse(response, { positions: true }), text, flags)
    : await reportArguments(checker, text, flags);
  if (!isAccepted) process.exitCode = ExitStatus.findings;
}

async function reportArguments(
  checker: CallChecker,
  text: string,
  { tool, finishReason, format }: ParseFlags,
): Promise<boolean> {
  const { toolNames } = checker;
  if (tool === undefined && checker.isNameRequired) {
    const names = toolNames.slice(0, 8).join(", ") + (toolNames.length > 8 ? ", …" : "");
    throw new UsageError(`--tool is required, since there are several tools: ${names}`);
  }
  const result = await checker.parseArguments(tool, text, { finishReason, positions: true });
  if (!result.ok && result.reason === "unknown-tool") throw new UsageError(`--tool: ${result.feedback}`);
  if (format === "json") stdout.printJson(result);
  else stdout.print(...formatResult(tool ?? toolNames[0] ?? "output", result, text));
  return result.ok;
}

/** `tool` selects the calls to print. The summary and the result cover every call. */
function reportResponse(turn: CheckedResponse, text: string, { tool, format }: ParseFlags): boolean {
  const calls = turn.calls.filter(({ name }) => tool === undefined || name === tool);
  const results = turn.output ? [turn.output] : turn.calls;
  if (format === "json") {
    stdout.printJson({ ...turn, calls });
  } else {
    for (const call of turn.output ? results : calls) {
      const title = call.id ? `${call.name} (${call.id})` : call.name;
      stdout.print(...formatResult(title, call, call.isLocatedInSource ? text : call.arguments), "");
    }
    stdout.print(formatTurnSummary(turn, results));
  }
  // Arguments that resemble a response, such as `{"tool_calls": []}`, must not pass unchecked.
  if (tool !== undefined && calls.length === 0 && !turn.output) {
    stderr.printWarning(`--tool: the input was read as a response, and has no call to "${tool}"`);
    return false;
  }
  return results.every(({ ok }) => ok) && turn.stop !== "truncated" && turn.stop !== "refused";
}

function formatTurnSummary({ stop, error, output }: CheckedResponse, results: Result<unknown>[]): string {
  const refusedCount = results.filter(({ ok }) => !ok).length;
  const counts =
    results.length === 0
      ? "No tool calls"
      : `${formatCount(results.length, output ? "output" : "call")}: ${results.length - refusedCount} accepted, ${refusedCount} refused`;
  if (error !== undefined) return `${counts}. The response is an error: ${escapeText(error)}`;
  return stop === "truncated" || stop === "refused" ? `${counts}. The response was ${stop}.` : counts;
}

/** The ranges in `result` index `text`. */
function formatResult(title: string, result: Result<unknown>, text: string): string[] {
  if (result.ok) {
    const { repairs, value } = result;
    const status = repairs.length > 0 ? `valid after ${formatCount(repairs.length, "repair")}` : "valid";
    return [
      `${stdout.style(["bold", "green"], `✓ ${escapeText(title)}`)}: ${status}`,
      ...repairs.map((repair) =>
        `  ${stdout.style("yellow", repair.code)}  ${escapeText(formatPath(repair.path))}`.trimEnd(),
      ),
      indentLines(formatJson(value), 2),
    ];
  }
  // The feedback for an unknown tool is its only issue, which has no location.
  const issues = result.reason === "unknown-tool" ? [] : result.issues;
  return [
    `${stdout.style(["bold", "red"], `✗ ${escapeText(title)}`)}: ${result.reason}`,
    ...issues.flatMap((issue) => [
      `  ${stdout.style("red", issue.code)}  ${formatSubject(issue)}${escapeText(issue.message)}`,
      ...(issue.range ? formatCodeFrame(text, issue.range, stdout) : []),
    ]),
    `  ${stdout.style("cyan", "feedback for the model")}`,
    indentLines(escapeLines(result.feedback), 4),
  ];
}

function formatSubject({ path }: Issue): string {
  return path.length > 0 ? `${escapeText(formatPath(path))}: ` : "";
}

function indentLines(text: string, width: number): string {
  return text.replace(/^/gm, " ".repeat(width));
}
