import { Command } from "commander";
import { type Provider, providers } from "toolgate";
import { lintInput } from "toolgate/input";
import { ExitStatus } from "../exit-status.ts";
import { loadToolSources, type McpFlags, type ToolSource } from "../io/tool-source.ts";
import {
  addMcpOptions,
  createFormatOption,
  createProviderOption,
  formatExamples,
  INPUT_HELP,
} from "../options.ts";
import { type LocatedDiagnostic, locateDiagnostics, printDiagnostics } from "../output/diagnostics.ts";
import { formatCount, formatNumber, formatTable } from "../output/format.ts";
import { createSarifLog } from "../output/sarif.ts";
import { stdout } from "../output/terminal.ts";

const MAX_SUMMARY_CODES = 2;

interface LintFlags extends McpFlags {
  provider?: Provider;
  strict?: boolean;
  format: "text" | "json" | "sarif";
}

interface ProviderReport {
  provider: Provider;
  strict: boolean;
  toolCount: number;
  refusedToolCount: number;
  errorCount: number;
  warningCount: number;
  findings: LocatedDiagnostic[];
}

export function createLintCommand(): Command {
  const command = new Command("lint")
    .description("Report what a provider would refuse in tool definitions")
    .argument("[input...]", "the tool definitions; each input is checked as one request")
    .addOption(createProviderOption("list this provider's findings; default: a summary of all"))
    .option("--strict", "assume strict mode for the tools that do not set it")
    .addOption(createFormatOption("json", "sarif"));
  return addMcpOptions(command)
    .addHelpText("after", INPUT_HELP)
    .addHelpText(
      "after",
      formatExamples([
        "toolgate lint tools.json",
        "toolgate lint tools/*.json --provider openai --strict",
        "toolgate lint tools.json --provider gemini --format sarif > toolgate.sarif",
        'toolgate lint --mcp-command "node server.js" --provider anthropic',
      ]),
    )
    .action(runLint);
}

async function runLint(paths: string[], flags: LintFlags): Promise<void> {
  const sources = await loadToolSources(paths, flags);
  const reports = (flags.provider ? [flags.provider] : providers).map((provider) =>
    createReport(sources, provider, flags),
  );
  if (flags.format === "json") {
    stdout.printJson({ providers: reports.map(toJsonReport) });
  } else if (flags.format === "sarif") {
    stdout.printJson(
      createSarifLog(
        reports.flatMap(({ provider, findings }) => findings.map((finding) => ({ ...finding, provider }))),
      ),
    );
  } else if (flags.provider) {
    printFindings(reports[0] as ProviderReport);
  } else {
    printSummary(reports, sources);
  }
  if (reports.some(({ errorCount }) => errorCount > 0)) process.exitCode = ExitStatus.findings;
}

function createReport(sources: ToolSource[], provider: Provider, flags: LintFlags): ProviderReport {
  const { strict = false } = flags;
  const findings = sources.flatMap((source) => {
    // No definition is in the envelope of every provider, so a comparison ignores that difference.
    const relevant = lintInput(source.input, { provider, strict }).filter(
      ({ isOtherProtocol }) => flags.provider || !isOtherProtocol,
    );
    return locateDiagnostics(
      source,
      relevant.map((finding) => ({ ...finding, severity: finding.isWarning ? "warning" : "error" }) as const),
    );
  });
  const errors = findings.filter(({ isWarning }) => !isWarning);
  return {
    provider,
    strict,
    toolCount: sources.reduce((count, { input }) => count + input.tools.length, 0),
    refusedToolCount: countTools(errors),
    errorCount: errors.length,
    warningCount: findings.length - errors.length,
    findings,
  };
}

function toJsonReport({ findings, ...report }: ProviderReport): object {
  return {
    ...report,
    findings: findings.map(({ source, line, column, tool, severity, code, message, pathInSchema }) => ({
      input: source.label,
      line,
      column,
      tool: tool.label,
      path: pathInSchema,
      severity,
      code,
      message,
    })),
  };
}

function printFindings(report: ProviderReport): void {
  const { provider, strict, toolCount, refusedToolCount, errorCount, warningCount, findings } = report;
  printDiagnostics(stdout, findings);
  if (countTools(findings) > 1) {
    const rows = groupByCode(findings).map(([code, group]) => [
      code,
      formatNumber(countTools(group)),
      formatNumber(group.length),
    ]);
    stdout.print(formatTable({ Code: "left", Tools: "right", Findings: "right" }, rows), "");
  }
  const target = strict ? `${provider} (strict)` : provider;
  const tools = formatCount(toolCount, "tool");
  const headline =
    errorCount > 0
      ? stdout.style(
          ["bold", "red"],
          `✗ ${target} would refuse ${formatNumber(refusedToolCount)} of ${tools}`,
        )
      : stdout.style(["bold", "green"], `✓ ${tools} checked for ${target}`);
  stdout.print(`${headline}: ${formatCount(errorCount, "error")}, ${formatCount(warningCount, "warning")}`);
}

function printSummary(reports: ProviderReport[], sources: ToolSource[]): void {
  const rows = reports.map(({ provider, toolCount, refusedToolCount, warningCount, findings }) => {
    const codes = groupByCode(findings.filter(({ severity }) => severity === "error")).map(([code]) => code);
    const otherCount = codes.length - MAX_SUMMARY_CODES;
    return [
      `${refusedToolCount > 0 ? stdout.style("red", "✗") : stdout.style("green", "✓")} ${provider}`,
      `${formatNumber(refusedToolCount)} of ${formatNumber(toolCount)}`,
      formatNumber(warningCount),
      codes.slice(0, MAX_SUMMARY_CODES).join(", ") + (otherCount > 0 ? ` +${otherCount}` : ""),
    ];
  });
  const notes = [
    `Add --provider NAME to list the findings${reports[0]?.strict ? "" : ", or --strict to check strict mode"}.`,
  ];
  if (sources.some(({ input }) => input.hasEnvelope))
    notes.unshift("This table ignores which provider's envelope the tools are in.");
  const table = formatTable(
    { "  Provider": "left", Refused: "right", Warnings: "right", Errors: "left" },
    rows,
  );
  stdout.print(table, "", ...notes.map((note) => stdout.style("dim", note)));
}

/** The code that affects the most tools is first. */
function groupByCode(findings: LocatedDiagnostic[]): [string, LocatedDiagnostic[]][] {
  return [...Map.groupBy(findings, ({ code }) => code)].sort(
    ([, left], [, right]) => countTools(right) - countTools(left),
  );
}

function countTools(findings: LocatedDiagnostic[]): number {
  return new Set(findings.map(({ tool }) => tool)).size;
}
