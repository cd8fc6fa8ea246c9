// Reads from a prompt whether an earlier call was refused, by the middleware or by the tool's own schema.

import type { RawIssue } from "../bindings/tool-handle.ts";
import { getIssuePath, type StandardIssue } from "../schema/standard-schema.ts";
import { parseJson } from "../tool/parse-json.ts";
import type { CallMetadata, Refusal } from "./metadata.ts";
import type { PromptCall, PromptResult } from "./sdk-types.ts";

/** The SDK's errors are nested, and each quotes the input on one line. The innermost cause is last. */
const INVALID_INPUT_ERROR =
  /^(?:AI_InvalidToolInputError: )?Invalid input for tool .*\nError message: (?:\w*Error: )?(.*)$/s;

export function getCallMetadata(call: PromptCall): CallMetadata {
  return call.providerOptions ?? {};
}

export function getRefusal(call: PromptCall): Refusal | undefined {
  const { toolgate } = getCallMetadata(call);
  return toolgate?.ok === false ? toolgate : undefined;
}

/** Returns the issues that a tool's own schema found after the middleware accepted the call, as a refinement may. */
export function getSchemaIssues({ output }: PromptResult): RawIssue[] | undefined {
  const cause =
    output.type === "error-text" ? INVALID_INPUT_ERROR.exec(String(output.value))?.[1] : undefined;
  if (cause === undefined) return undefined;
  const issues = parseIssues(cause) ?? [{ message: cause }];
  return issues.map((issue) => ({ path: getIssuePath(issue), code: "refine", message: issue.message }));
}

function parseIssues(text: string): StandardIssue[] | undefined {
  const result = parseJson(text);
  if (!result.ok || result.repairs.length > 0 || !Array.isArray(result.value)) return undefined;
  return result.value.length > 0 && result.value.every(isIssue) ? result.value : undefined;
}

function isIssue(issue: { message?: unknown; path?: unknown } | null): issue is StandardIssue {
  const path = issue?.path ?? [];
  return typeof issue?.message === "string" && Array.isArray(path) && !path.includes(null);
}
