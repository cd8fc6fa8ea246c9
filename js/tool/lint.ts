import type { FindingCode } from "#constants";
import { callWasmJson } from "../bindings/instance.ts";
import { serializeSchema } from "../schema/serialize.ts";
import type { Target } from "../types/provider.ts";
import type { Path } from "../types/result.ts";
import type { Tool } from "./types.ts";

/** Something in a tool definition that the provider would reject, or that has no effect. */
export interface Finding {
  tool: string;
  /** The location in the tool's schema. Empty if the finding applies to the whole tool. */
  path: Path;
  code: FindingCode;
  message: string;
  /** Present if the provider accepts the definition, but this part does not have the intended effect. */
  isWarning?: true;
  /** The tool's path in `definitions`, such as `[3]`. Present if its name is missing or not unique. */
  location?: Path;
}

/**
 * Reports what the provider would reject in hand-written `definitions`: the `tools` field of a request, in
 * that provider's format. `strict` is the default for definitions that do not set it. A tool from
 * `defineTool` is converted before it is sent, so it gets only warnings and findings about the whole request.
 *
 * ```ts
 * for (const { tool, path, message } of lint(tools, { provider: "anthropic" })) console.warn(tool, path, message);
 * ```
 */
export function lint(definitions: readonly unknown[], { provider, strict }: Target): Finding[] {
  if (!Array.isArray(definitions)) {
    throw new TypeError("lint: `definitions` must be an array, the value of a request's `tools`");
  }
  return callWasmJson(serializeSchema(definitions.map(unwrapDefinedTool)), (wasm, length) =>
    wasm.lintDefinitions({ provider, strict }, length),
  );
}

/** Replaces a tool from `defineTool` with its name and its JSON Schema as written. */
function unwrapDefinedTool(definition: unknown): unknown {
  const { name, "~parser": parser } = Object(definition) as Partial<Tool>;
  if (!parser) return definition;
  const [schema = "{}"] = parser.handle.source.split("\n");
  return { name, "~schema": JSON.parse(schema) };
}
