// The options with which `parse` and `replay` load tools and validate calls.

import type { Command } from "commander";
import type { Provider } from "toolgate";
import { CallChecker } from "toolgate/input";
import { UsageError } from "../exit-status.ts";
import { loadToolSource, type McpFlags } from "../io/tool-source.ts";
import {
  addMcpOptions,
  addValidationOptions,
  createFormatOption,
  createProviderOption,
  getValidationOptions,
  INPUT_HELP,
  type ValidationFlags,
} from "../options.ts";
import { stderr } from "../output/terminal.ts";

export interface CheckerFlags extends McpFlags, ValidationFlags {
  tools?: string;
  provider?: Provider;
  strict?: boolean;
  format: "text" | "json";
}

export function addCheckerOptions(command: Command): Command {
  command
    .option("-t, --tools <input>", "the tool definitions")
    .addOption(
      createProviderOption("set it if the model received the schemas as converted for this provider"),
    )
    .option("--strict", "with --provider: they were converted in strict mode")
    .addOption(createFormatOption("json"));
  return addMcpOptions(addValidationOptions(command)).addHelpText("after", INPUT_HELP);
}

export async function loadCallChecker(flags: CheckerFlags): Promise<CallChecker> {
  const { tools, provider, strict } = flags;
  if (strict && !provider) throw new UsageError("--strict requires --provider");
  const { label, input } = await loadToolSource(tools, flags, "--tools");
  for (const tool of input.tools) {
    if (tool.error) stderr.printWarning(`${label}: ${tool.label} is skipped: ${tool.error.message}`);
  }
  if (input.tools.every(({ kind, error }) => error || kind === "built-in")) {
    throw new UsageError(`${label}: no tool has a usable schema`);
  }
  return new CallChecker(input, { ...getValidationOptions(flags), provider, strict });
}
