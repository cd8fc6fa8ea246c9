import { type ObserverOptions, validateObservers } from "../execution/options.ts";
import type { ValidationOptions } from "../tool/options.ts";
import type { Provider } from "../types/provider.ts";
import type { MiddlewareEvent } from "./events.ts";

/** The validation options do not apply to a schema from `defineTool`, which keeps its own. */
export interface MiddlewareOptions extends ValidationOptions, ObserverOptions<MiddlewareEvent> {
  /** Default: detected from the model, or else `"generic"`. */
  provider?: Provider | undefined;
  /** For tools that do not set `strict` themselves. On by default for OpenAI only. */
  strict?: boolean | undefined;
  /** The names of tools that are never deduplicated. */
  idempotent?: readonly string[] | undefined;
  /** The names of tools from `defineTool` whose `needsApproval` you have also configured in the SDK. */
  delegatedApproval?: readonly string[] | undefined;
  /** If `false`, structured output passes through, so that it streams incrementally. Default: true. */
  structuredOutput?: boolean | undefined;
}

export function validateOptions(options: MiddlewareOptions): void {
  validateObservers(options);
  for (const name of ["idempotent", "delegatedApproval"] as const) {
    if (!Array.isArray(options[name] ?? []))
      throw new TypeError(`\`${name}\` must be an array of tool names`);
  }
}
