import { Command } from "commander";
import type { Provider } from "toolgate";
import { convertInput, type InputConversion, type InputDiagnostic } from "toolgate/input";
import { ExitStatus, UsageError } from "../exit-status.ts";
import { loadToolSource, type McpFlags, type ToolSource } from "../io/tool-source.ts";
import { addMcpOptions, createProviderOption, formatExamples, INPUT_HELP } from "../options.ts";
import { locateDiagnostics, printDiagnostics } from "../output/diagnostics.ts";
import { formatCount, formatNumber } from "../output/format.ts";
import { escapeText, stderr, stdout } from "../output/terminal.ts";

interface ConvertFlags extends McpFlags {
  provider: Provider;
  strict?: boolean;
  responseFormat?: boolean;
  quiet?: boolean;
}

export function createConvertCommand(): Command {
  const command = new Command("convert")
    .description("Print tool definitions in a form that a provider accepts")
    .argument("[input]", "the tool definitions")
    .addOption(createProviderOption("the provider to convert for").makeOptionMandatory())
    .option("--strict", "use strict mode; default: only if a tool sets it")
    .option("--no-strict", "do not use strict mode")
    .option("--response-format", "convert a request's output format, or a bare schema as one")
    .option("-q, --quiet", "do not list the changes");
  return addMcpOptions(command)
    .addHelpText("after", INPUT_HELP)
    .addHelpText(
      "after",
      formatExamples([
        "toolgate convert tools.json --provider openai --strict > openai.json",
        "toolgate convert schema.json --provider anthropic --response-format",
        "toolgate convert --mcp-url http://127.0.0.1:3000/mcp --provider gemini",
      ]),
    )
    .action(runConvert);
}

async function runConvert(path: string | undefined, flags: ConvertFlags): Promise<void> {
  const source = selectTools(await loadToolSource(path, flags), flags);
  const conversion = convertInput(source.input, flags);
  const { skipped, omittedFields, error } = conversion;
  const field = conversion.tools ?? conversion.outputFormat;
  if (!field || skipped.length > 0) process.exitCode = ExitStatus.findings;
  if (error) return stderr.printError(error);

  if (field) stdout.printJson(field.value);
  const changes = flags.quiet ? [] : conversion.changes;
  printDiagnostics(
    stderr,
    locateDiagnostics(source, [
      ...changes.map((change) => ({ ...change, severity: "changed" }) as const),
      ...skipped.map((skip) => ({ ...skip, severity: "skipped" }) as const),
    ]),
  );
  for (const [message, group] of Map.groupBy(omittedFields, ({ message }) => message)) {
    stderr.printWarning(`${formatToolNames(group)}: ${message}`);
  }
  if (!flags.quiet) stderr.print(formatSummary(source, conversion, flags.provider));
}

/** Standard output is the value of one request field: the tools, or else the output format. */
function selectTools(source: ToolSource, { responseFormat }: ConvertFlags): ToolSource {
  const { label, input } = source;
  const { formats = [], functions = [] } = Object.groupBy(input.tools, ({ kind }) =>
    kind === "output-format" || (responseFormat && kind === "schema") ? "formats" : "functions",
  );
  if (responseFormat && formats.length === 0)
    throw new UsageError(`${label}: the input has no output format, and is not a bare schema`);
  if (responseFormat || functions.length === 0) {
    return {
      ...source,
      input: { ...input, tools: formats.map((format) => ({ ...format, kind: "output-format" })) },
    };
  }
  if (formats.length > 0)
    stderr.printWarning(`${label}: the output format is left out; convert it with --response-format`);
  return { ...source, input: { ...input, tools: functions } };
}

function formatToolNames(diagnostics: InputDiagnostic[]): string {
  return diagnostics.length > 3
    ? formatCount(diagnostics.length, "tool")
    : diagnostics.map(({ tool }) => tool.label).join(", ");
}

function formatSummary(
  { input }: ToolSource,
  { tools, outputFormat, changes, skipped }: InputConversion,
  provider: Provider,
): string {
  const field = tools ?? outputFormat;
  if (!field) return stderr.style(["bold", "red"], "✗ Nothing was converted");
  const total = formatCount(input.tools.length, tools ? "tool" : "output format");
  const headline =
    skipped.length > 0
      ? stderr.style(
          ["bold", "red"],
          `✗ Converted ${formatNumber(input.tools.length - skipped.length)} of ${total}`,
        )
      : stderr.style(["bold", "green"], `✓ Converted ${total}`);
  return `${headline} for ${provider}'s \`${escapeText(field.name)}\`, with ${formatCount(changes.length, "change")}`;
}
