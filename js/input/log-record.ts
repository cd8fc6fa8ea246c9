// Reads a call or a message that was logged without its response.

import { type JsonObject, toText } from "../util/json-object.ts";

/** The keys of Chat Completions, Messages, Gemini, Bedrock and Ollama. */
const FINISH_REASON_KEYS = ["finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason"];

/** Returns the finish reason that a log has recorded beside a call or a message. */
export function readFinishReason(record: JsonObject): string | undefined {
  const key = FINISH_REASON_KEYS.find((key) => record[key]);
  return key && toText(record[key]);
}

/** Whether `value` is an item of a Responses `output`, whose `status` and `namespace` affect its result. */
export function isResponsesCall(value: JsonObject): boolean {
  return value.type === "function_call" && "call_id" in value;
}
