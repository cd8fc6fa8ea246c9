// What a provider would reject in an input, as it is written.

import { getProviderProfile, type ProtocolName } from "../protocols/providers.ts";
import { type Finding, lint } from "../tool/lint.ts";
import { responseFormat } from "../toolkit/response-format.ts";
import type { Provider, Target } from "../types/provider.ts";
import { createDiagnostic, createErrorDiagnostic, sortByTool } from "./diagnostics.ts";
import { ENVELOPES } from "./envelopes.ts";
import type { InputDiagnostic, InputTool, ToolInput } from "./types.ts";

export interface InputFinding extends InputDiagnostic {
  /** The provider accepts the definition, but this part does not have the intended effect. */
  isWarning: boolean;
  /** The tool is written for another protocol. This is expected when providers are compared. */
  isOtherProtocol: boolean;
}

/** Findings that do not apply to a schema that was written without a tool around it. */
const DECLARATION_CODES = ["envelope", "no-description", "strict-omitted"];
/** Mistral has built-in tools, and an unknown server may. OpenAI's Chat API has only `function` and `custom`. */
const CHAT_PROVIDERS_WITH_BUILT_INS: Provider[] = ["mistral", "generic", "openai-compatible"];

/** `strict` applies to the tools that do not set it. Default: false, as in a request. */
export function lintInput(input: ToolInput, { provider, strict = false }: Target): InputFinding[] {
  const { protocol } = getProviderProfile(provider);
  const toFinding = (diagnostic: InputDiagnostic, isWarning = false): InputFinding => {
    const { tool, code } = diagnostic;
    const isOtherProtocol = code === "envelope" && tool.protocol !== undefined && tool.protocol !== protocol;
    return { ...diagnostic, isWarning, isOtherProtocol };
  };
  const findings: InputFinding[] = [];
  const addFinding = (tool: InputTool, finding: Finding) => {
    const isRedundant = tool.error?.code === finding.code && finding.code !== "invalid-schema";
    if (isRedundant || (tool.kind !== "function" && DECLARATION_CODES.includes(finding.code))) return;
    findings.push(toFinding(createDiagnostic(tool, finding), finding.isWarning));
  };

  const functions = input.tools.filter(
    ({ kind, error }) => (kind === "function" || kind === "schema") && error?.code !== "not-a-tool",
  );
  const definitions = functions.map(
    (tool) =>
      tool.definedTool ??
      (input.hasEnvelope && tool.kind === "function"
        ? getWrittenDefinition(tool, protocol)
        : wrapTool(tool, protocol, strict)),
  );
  const toolByName = new Map(functions.map((tool) => [tool.name, tool]));
  for (const finding of lint(definitions, { provider, strict })) {
    const tool = finding.location ? functions[Number(finding.location[0])] : toolByName.get(finding.tool);
    addFinding(tool as InputTool, finding);
  }

  const invalidSchemaTools = new Set(
    findings.filter(({ code }) => code === "invalid-schema").map(({ tool }) => tool),
  );
  for (const tool of input.tools) {
    if (tool.error) {
      const isReported = tool.error.code === "invalid-schema" && invalidSchemaTools.has(tool);
      if (!isReported) findings.push(toFinding(createErrorDiagnostic(tool, tool.error)));
    } else if (tool.kind === "output-format") {
      for (const finding of lintOutputFormat(tool, provider, strict)) addFinding(tool, finding);
    } else if (tool.kind === "schema" && (input.hasEnvelope || typeof tool.path.at(-2) === "string")) {
      const message = "a list of tools has a bare JSON Schema; put it inside a tool that has a name";
      findings.push(toFinding(createDiagnostic(tool, { code: "envelope", message })));
    } else if (tool.kind === "built-in" && !isBuiltInSupported(tool, input, provider)) {
      const message = "this built-in tool belongs to another API";
      findings.push(toFinding(createDiagnostic(tool, { code: "envelope", message })));
    }
  }
  return sortByTool(findings, input.tools);
}

/** Some Chat servers have built-in tools of their own, so the functions beside one also show its protocol. */
export function isBuiltInSupported(tool: InputTool, { tools }: ToolInput, provider: Provider): boolean {
  const { protocol } = getProviderProfile(provider);
  const isAmbiguous = tool.protocol === "openai-responses";
  const sibling = isAmbiguous ? tools.find(({ kind }) => kind === "function") : undefined;
  return sibling?.protocol === "openai-chat"
    ? CHAT_PROVIDERS_WITH_BUILT_INS.includes(provider)
    : protocol === tool.protocol;
}

/** Returns one element of `tools` for each tool, so that the index in a finding identifies the tool. */
function getWrittenDefinition(tool: InputTool, protocol: ProtocolName): unknown {
  const { group, definition } = tool;
  // Any other protocol would read a namespace as a built-in tool, and skip its contents.
  const isGrouped = group && (tool.protocol === "gemini" || tool.protocol === protocol);
  return isGrouped ? { ...group.fields, [group.key]: [definition] } : definition;
}

function wrapTool(tool: InputTool, protocol: ProtocolName, defaultStrict: boolean): unknown {
  if (tool.protocol === protocol && tool.kind === "function") return tool.definition;
  const { name, description, schema, strict = defaultStrict } = tool;
  return ENVELOPES[protocol].writeDefinition({ name, description, strict }, schema);
}

/** An output format follows the rules for a tool's schema, except that its root may be less restricted. */
function lintOutputFormat(tool: InputTool, provider: Provider, defaultStrict: boolean): Finding[] {
  // Anthropic and Bedrock always constrain structured output.
  const strict = provider === "anthropic" || provider === "bedrock" || (tool.strict ?? defaultStrict);
  const definition = wrapTool({ ...tool, strict }, getProviderProfile(provider).protocol, strict);
  const allowsAnyRoot = responseFormat({ type: "string" }, { provider, strict }).schema.type === "string";
  return lint([definition], { provider, strict }).filter(
    ({ code }) => !(allowsAnyRoot && code.startsWith("root-")),
  );
}
