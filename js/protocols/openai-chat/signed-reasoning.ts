// Relays carry Claude's thinking, which is signed over the history, in fields of a Chat message.

import { asObjects, asString, type JsonObject } from "../../util/json-object.ts";

/** Returns the changes that replace the signed reasoning of `message` with that of `source`. */
export function getSignedReasoningChanges(message: JsonObject, source: JsonObject): JsonObject {
  // OpenRouter keeps other models' signatures here too, and those belong to a call.
  const hasAnthropicFormat = (detail: JsonObject) => asString(detail.format).startsWith("anthropic");
  return {
    thinking_blocks: source.thinking_blocks,
    ...(asObjects(message.reasoning_details).some(hasAnthropicFormat) && {
      reasoning_details: source.reasoning_details,
    }),
  };
}
