// What a Responses request leaves on the server, and what its response repeats.

import { type JsonObject, updateFields } from "../../util/json-object.ts";

/** The fields of a request that the gateway changes, and that its response repeats. */
const ECHOED_FIELDS = [
  "tools",
  "tool_choice",
  "text",
  "instructions",
  "max_output_tokens",
  "previous_response_id",
];

export function getServerState({ conversation, store }: JsonObject): "none" | "chained" | "appended" {
  if (conversation) return "appended";
  return store === false ? "none" : "chained";
}

/** Returns `response` with the values of the client's own `request`. */
export function restoreEchoedFields(response: JsonObject, request: JsonObject): JsonObject {
  const keys = ECHOED_FIELDS.filter((key) => key in response && key in request);
  return updateFields(response, Object.fromEntries(keys.map((key) => [key, request[key]])));
}
