import { statSync } from "node:fs";
import { Command, InvalidArgumentError } from "commander";
import { type CallChecker, detectResponse } from "toolgate/input";
import { isResponsesCall, readFinishReason } from "../../input/log-record.ts";
import { asJsonObject, asString, tryParseJson } from "../../util/json-object.ts";
import { ExitStatus, getErrorMessage, UsageError } from "../exit-status.ts";
import { getFileLabel, readLines, STDIN_PATH } from "../io/files.ts";
import { createIntegerParser, formatExamples } from "../options.ts";
import { formatCount, formatNumber, formatRate } from "../output/format.ts";
import { stderr, stdout } from "../output/terminal.ts";
import { addCheckerOptions, type CheckerFlags, loadCallChecker } from "./checker-options.ts";
import { formatTotal, printReplayTables } from "./replay-report.ts";
import { ReplayStatistics } from "./replay-statistics.ts";

const PROGRESS_INTERVAL_MS = 100;
/** On a terminal, more would push the report off the screen. */
const MAX_TERMINAL_WARNINGS = 10;
/** The names of the arguments in the calls of OpenAI and MCP, of Anthropic, and of Gemini. */
const ARGUMENT_KEYS = ["arguments", "input", "args"];

interface ReplayFlags extends CheckerFlags {
  maxRefused?: number;
  top: number;
}

export function createReplayCommand(): Command {
  const command = new Command("replay")
    .description("Measure how many logged calls are valid, repaired or refused")
    .argument(
      "<log>",
      'JSON Lines, or "-": each line is a provider\'s response, or { name, arguments } with an optional model and finish_reason',
    )
    .option("--max-refused <rate>", "exit with 1 above this rate, such as 2% or 0.02", parseRate)
    .option("--top <count>", "the rows in each table", createIntegerParser(1), 10);
  return addCheckerOptions(command)
    .addHelpText(
      "after",
      formatExamples([
        "toolgate replay calls.jsonl --tools tools.json",
        "zcat calls.jsonl.gz | toolgate replay - --tools tools.ts --max-refused 2%",
      ]),
    )
    .action(runReplay);
}

async function runReplay(path: string, flags: ReplayFlags): Promise<void> {
  const statistics = new ReplayStatistics();
  const lines = await replayLog(path, await loadCallChecker(flags), statistics);
  const report = statistics.createReport();
  const { calls, refused } = report.total;
  if (calls === 0) {
    const hint = lines.unreadable > 0 ? "; expected JSON Lines, with one object on each line" : "";
    throw new UsageError(`${getFileLabel(path)}: the log has no tool calls${hint}`);
  }
  const { maxRefused = 1 } = flags;
  const isOverLimit = refused / calls > maxRefused;
  if (isOverLimit) process.exitCode = ExitStatus.findings;
  if (flags.format === "json") return stdout.printJson({ lines, ...report });

  printReplayTables(report, flags.top);
  stdout.print(formatTotal(report.total));
  if (lines.withoutCalls > 0) stdout.print(`${formatCount(lines.withoutCalls, "response")} without a call`);
  if (lines.unreadable > 0)
    stdout.print(stdout.style("yellow", `${formatCount(lines.unreadable, "unreadable line")} skipped`));
  if (isOverLimit) {
    const limit = `${Number((maxRefused * 100).toPrecision(12))}%`;
    stdout.print(
      stdout.style(
        ["bold", "red"],
        `✗ ${formatCount(refused, "refused call")} (${formatRate(refused / calls)}): over the limit of ${limit}`,
      ),
    );
  }
}

async function replayLog(path: string, checker: CallChecker, statistics: ReplayStatistics) {
  const counts = { total: 0, unreadable: 0, withoutCalls: 0 };
  const showProgress = createProgressReporter(path);
  let lineNumber = 0;
  for await (const { lines, byteLength } of readLines(path)) {
    for (const line of lines) {
      lineNumber++;
      if (typeof line === "string" && line.trim() === "") continue;
      counts.total++;
      try {
        if (line instanceof Error) throw line;
        if ((await replayLine(line, checker, statistics)) === 0) counts.withoutCalls++;
      } catch (error) {
        const isShown = ++counts.unreadable <= MAX_TERMINAL_WARNINGS || !stderr.isTerminal;
        if (isShown) stderr.printWarning(`${getFileLabel(path)}:${lineNumber}: ${getErrorMessage(error)}`);
      }
    }
    showProgress(byteLength, counts.total);
  }
  stderr.clearProgress();
  if (stderr.isTerminal && counts.unreadable > MAX_TERMINAL_WARNINGS) {
    stderr.printWarning(
      `${formatNumber(counts.unreadable - MAX_TERMINAL_WARNINGS)} more; redirect standard error to list them all`,
    );
  }
  return counts;
}

/** Returns the number of calls in `line`. Throws if it is neither a call nor a response. */
async function replayLine(line: string, checker: CallChecker, statistics: ReplayStatistics): Promise<number> {
  // The message of a `SyntaxError` would quote the line, which may contain personal data.
  const value = tryParseJson(line);
  if (value === undefined) throw new Error("the line is not JSON");
  const record = asJsonObject(value);
  const model = asString(record.model) || undefined;
  const call = asJsonObject(record.function ?? record);
  const argumentKey = ARGUMENT_KEYS.find((key) => key in call);
  if (typeof call.name === "string" && argumentKey && !isResponsesCall(record)) {
    const finishReason = readFinishReason(record);
    const result = await checker.parseArguments(call.name, call[argumentKey] ?? undefined, { finishReason });
    statistics.recordCall(checker.resolveToolName(call.name), model, result);
    return 1;
  }
  const response = detectResponse(value);
  if (!response) throw new Error("expected { name, arguments } or a provider's response");
  const { calls, output } = await checker.checkResponse(response);
  const results = output ? [output] : calls;
  for (const result of results) statistics.recordCall(result.name, response.model ?? model, result);
  return results.length;
}

function createProgressReporter(path: string): (chunkLength: number, lineCount: number) => void {
  const fileLength = path === STDIN_PATH ? 0 : statSync(path, { throwIfNoEntry: false })?.size;
  let byteCount = 0;
  let lastUpdateTime = performance.now();
  return (chunkLength, lineCount) => {
    byteCount += chunkLength;
    if (performance.now() - lastUpdateTime < PROGRESS_INTERVAL_MS) return;
    lastUpdateTime = performance.now();
    const percentage = fileLength ? ` (${Math.floor((byteCount / fileLength) * 100)}%)` : "";
    stderr.showProgress(`Replayed ${formatCount(lineCount, "line")}${percentage}`);
  };
}

function parseRate(text: string): number {
  const [, digits, percentSign] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  const rate = Number(`${digits}e${percentSign ? -2 : 0}`);
  if (rate <= 1) return rate;
  throw new InvalidArgumentError("Expected a percentage such as 2%, or a fraction from 0 to 1.");
}
