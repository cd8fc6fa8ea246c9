// The options and help text that several commands share.

import { type Command, InvalidArgumentError, Option } from "commander";
import { type Provider, providers, type ValidationOptions } from "toolgate";
import { stdout } from "./output/terminal.ts";

export const INPUT_HELP = `
INPUT is a file or "-": a JSON Schema, a tool or a list of tools in any
provider's format, a request, or an MCP listing, as JSON or JSON Lines. It may
also be a JavaScript or TypeScript module that exports tools, which is run.`;

export interface ValidationFlags
  extends Pick<ValidationOptions, "unknownKeys" | "repair" | "rejectArtifacts" | "feedbackLimit"> {
  formats?: "strict" | "lenient" | false;
  textCalls?: boolean;
}

export function formatExamples(commandLines: string[]): string {
  return `\n${stdout.style("bold", "Examples:")}\n${commandLines.map((line) => `  ${line}`).join("\n")}`;
}

export function createProviderOption(description: string, choices: readonly Provider[] = providers): Option {
  return new Option("-p, --provider <name>", description).choices(choices);
}

export function createFormatOption(...otherFormats: string[]): Option {
  return new Option("-f, --format <format>", "the output format")
    .choices(["text", ...otherFormats])
    .default("text");
}

export function addMcpOptions(command: Command): Command {
  return command
    .optionsGroup("MCP server, in place of INPUT:")
    .option("--mcp-command <command>", "a shell command that starts a stdio server")
    .option("--mcp-url <url>", "the URL of a Streamable HTTP server")
    .option("--mcp-header <header>", '"Name: value" to send to --mcp-url; repeatable', appendValue);
}

export function addValidationOptions(command: Command): Command {
  return command
    .optionsGroup("Validation:")
    .addOption(
      new Option(
        "--unknown-keys <policy>",
        "for a key that the schema does not declare; default: reject",
      ).choices(["reject", "strip", "allow"]),
    )
    .option("--no-repair", "accept only valid JSON of the exact types")
    .addOption(
      new Option("--formats <mode>", "how to assert formats; default: strict, and lenient for serve").choices(
        ["strict", "lenient"],
      ),
    )
    .option("--no-formats", "do not assert formats such as date and email")
    .option("--no-reject-artifacts", "accept strings that contain chat template markup")
    .option("--text-calls", "accept calls that the model wrote as text")
    .option(
      "--feedback-limit <length>",
      "the maximum length of feedback; default: 600",
      createIntegerParser(1),
    );
}

export function getValidationOptions(
  flags: ValidationFlags,
): ValidationOptions & Pick<ValidationFlags, "textCalls"> {
  const { unknownKeys, repair, formats, rejectArtifacts, feedbackLimit, textCalls } = flags;
  return {
    unknownKeys,
    repair,
    formats: formats === "strict" || formats,
    rejectArtifacts,
    feedbackLimit,
    textCalls,
  };
}

export function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function createIntegerParser(min: number, max = 2 ** 31 - 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
  };
}
