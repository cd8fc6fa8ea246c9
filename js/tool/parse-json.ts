import { Stage } from "#constants";
import { schemalessHandle } from "../bindings/tool-handle.ts";
import type { ParseOptions, Result } from "../types/result.ts";
import { addRequestedRanges } from "./positions.ts";

/** Locates the JSON in a model's `text` and repairs its syntax, without a schema. */
export function parseJson(text: string, options?: ParseOptions): Result<unknown> {
  if (typeof text !== "string")
    throw new TypeError(`parseJson: \`text\` must be a string, got ${typeof text}`);
  const result = schemalessHandle.parseText(Stage.Full, text, options?.finishReason);
  return addRequestedRanges(result, schemalessHandle, text, options?.positions);
}
