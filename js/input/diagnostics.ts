import type { Path } from "../types/result.ts";
import type { InputDiagnostic, InputError, InputTool } from "./types.ts";

/** The codes whose empty path means the tool. For any other it means the root of the schema. */
const TOOL_CODE =
  /^(envelope|too-many-tools|request-budget|no-description|description-added|built-in|skipped)$|strict/;
const NAME_CODES = ["tool-name", "duplicate-name", "tool-renamed"];

/** Locates a finding or a change, whose `path` is in the tool's schema, in the input. */
export function createDiagnostic(
  tool: InputTool,
  { code, message, path = [] }: { code: string; message: string; path?: Path },
): InputDiagnostic {
  return {
    tool,
    code,
    message: removePointer(message),
    path: resolvePath(tool, code, path),
    pathInSchema: path,
  };
}

export function createErrorDiagnostic(tool: InputTool, { code, message, path }: InputError): InputDiagnostic {
  const pathInSchema = code === "invalid-schema" ? path.slice(tool.schemaPath.length) : [];
  return { tool, code, message: removePointer(message), path, pathInSchema };
}

function resolvePath(tool: InputTool, code: string, pathInSchema: Path): Path {
  if (pathInSchema[0] === "outputSchema") return [...tool.declarationPath, ...pathInSchema];
  if (NAME_CODES.includes(code)) return [...tool.declarationPath, "name"];
  return pathInSchema.length === 0 && TOOL_CODE.test(code)
    ? tool.path
    : [...tool.schemaPath, ...pathInSchema];
}

/** The message of a `SchemaError` starts with its path, which a diagnostic has as a field. */
function removePointer(message: string): string {
  return message.replace(/^#\S*: /, "");
}

/** Sorts `diagnostics` by the order of their tools. */
export function sortByTool<T extends InputDiagnostic>(diagnostics: T[], tools: readonly InputTool[]): T[] {
  const diagnosticsByTool = Map.groupBy(diagnostics, ({ tool }) => tool);
  return tools.flatMap((tool) => diagnosticsByTool.get(tool) ?? []);
}
