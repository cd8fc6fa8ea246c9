import { repairObjectText } from "../bindings/model-text.ts";
import { isJsonObject, tryParseJson } from "../util/json-object.ts";

/**
 * Returns `input` as an object or as the valid JSON of one, or `undefined` if it contains no object. Most servers
 * parse the arguments in a history, and reject the request otherwise. The result is only sent to the model.
 */
export function toReplayableArguments(input: unknown): unknown {
  if (typeof input !== "string") return isJsonObject(input) ? input : undefined;
  return isJsonObject(tryParseJson(input)) ? input : repairObjectText(input);
}
