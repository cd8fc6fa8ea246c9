#!/usr/bin/env node
// The `toolgate` executable.

import { Command, CommanderError } from "commander";
import { SchemaError } from "toolgate";
import manifest from "toolgate/package.json" with { type: "json" };
import { createConvertCommand } from "./commands/convert.ts";
import { createLintCommand } from "./commands/lint.ts";
import { createParseCommand } from "./commands/parse.ts";
import { createReplayCommand } from "./commands/replay.ts";
import { createServeCommand } from "./commands/serve.ts";
import { ExitStatus, UsageError } from "./exit-status.ts";
import { formatExamples } from "./options.ts";
import { escapeLines, stderr, stdout } from "./output/terminal.ts";

const program = new Command("toolgate")
  .description("Check a language model's tool definitions and tool calls.")
  .version(manifest.version)
  .configureHelp({
    minWidthToWrap: 30,
    styleTitle: (title) => stdout.style("bold", title),
    styleOptionText: (text) => stdout.style("cyan", text),
    styleSubcommandText: (text) => stdout.style("cyan", text),
  })
  .configureOutput({ outputError: (text, write) => write(escapeLines(text)) })
  .showHelpAfterError("(add --help for usage)")
  .exitOverride()
  .addHelpText(
    "after",
    formatExamples([
      "toolgate lint tools.json --provider openai --strict",
      "toolgate convert tools.json --provider anthropic",
      "toolgate parse --tools tools.json response.json",
      "toolgate replay calls.jsonl --tools tools.json",
      "toolgate serve --upstream http://127.0.0.1:8080/v1",
    ]),
  )
  .addHelpText("after", "\nExit status: 0 when clean, 1 for findings, 2 for bad usage or unreadable input.");

for (const createCommand of [
  createLintCommand,
  createConvertCommand,
  createParseCommand,
  createReplayCommand,
  createServeCommand,
]) {
  program.addCommand(createCommand().copyInheritedSettings(program));
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportError(error);
}
// An imported module may have left a timer or a connection open.
await Promise.all([stdout.flush(), stderr.flush()]);
process.exit();

function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitStatus.clean : ExitStatus.usage;
  const isExpected = error instanceof UsageError || error instanceof SchemaError;
  stderr.printError(isExpected ? error.message : String((error as Error).stack ?? error));
  return ExitStatus.usage;
}
