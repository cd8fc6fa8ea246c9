// The response that a client receives may differ from the one that the server stored. The gateway keeps no
// state, so it records each difference in a `call_id`, and reconciles the request in which that id returns.

import { getModelMessage } from "../../bindings/model-text.ts";
import {
  asJsonObject,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
  updateFields,
} from "../../util/json-object.ts";
import { readText } from "../model-response.ts";

const SEPARATOR = "__tg_";
/** The length of a duplicate's output item, without the result that it repeats. */
const DUPLICATE_OUTPUT_OVERHEAD = 256;

/** The character that precedes each kind of value in an id. */
const PREFIXES = {
  /** The stored response that contains the call, if the client received another id. */
  responseId: "r",
  /** A streamed reasoning item whose call was rejected. The server refuses it without that call. */
  orphanId: "o",
  /** A stored call that is identical to this one, and was not delivered. The server expects its output. */
  duplicateId: "d",
  /** The tool's name, if the call was read from text. The stored response has no such call. */
  textCallName: "t",
} as const;

type AnnotationKind = keyof typeof PREFIXES;

export function annotateCallId(callId: string, kind: AnnotationKind, values: readonly string[]): string {
  return callId + values.map((value) => SEPARATOR + PREFIXES[kind] + value).join("");
}

function readAnnotations(item: unknown, kind: AnnotationKind): string[] {
  const annotations = asString(asJsonObject(item).call_id).split(SEPARATOR).slice(1);
  return annotations.filter((text) => text.startsWith(PREFIXES[kind])).map((text) => text.slice(1));
}

function isAnnotated(item: unknown): item is JsonObject {
  return isJsonObject(item) && asString(item.call_id).includes(SEPARATOR);
}

/** Returns an upper bound on the length of the outputs that are added for the duplicates that `item` lists. */
function measureDuplicateOutputs(item: JsonObject): number {
  return (
    readAnnotations(item, "duplicateId").length * (DUPLICATE_OUTPUT_OVERHEAD + toText(item.output).length)
  );
}

/** Returns `request` as it must be to continue from what the server stored. It is not copied if it has no annotation. */
export function resolveCallAnnotations(request: JsonObject, maxAddedLength: number): JsonObject | undefined {
  const { input } = request;
  if (!Array.isArray(input) || !input.some(isAnnotated)) return request;

  const annotatedItems = input.filter(isAnnotated);
  // The client writes the ids, and each duplicate in one copies an output.
  const addedLength = annotatedItems.reduce((total, item) => total + measureDuplicateOutputs(item), 0);
  if (addedLength > maxAddedLength) return undefined;

  const orphanIds = new Set<unknown>(annotatedItems.flatMap((item) => readAnnotations(item, "orphanId")));
  const replayedCallIds = new Set(
    annotatedItems.filter((item) => item.type === "function_call").map((item) => item.call_id),
  );
  // The other outputs answer calls that only the server has.
  const storedCallOutputs = new Set(annotatedItems.filter((item) => !replayedCallIds.has(item.call_id)));
  const continuesStoredState = Boolean(request.previous_response_id || request.conversation);

  const resolveItem = (item: unknown): unknown[] => {
    if (orphanIds.has(asJsonObject(item).id)) return [];
    if (!isAnnotated(item)) return [item];
    const resolved = { ...item, call_id: asString(item.call_id).split(SEPARATOR)[0] };
    if (!continuesStoredState || !storedCallOutputs.has(item)) return [resolved];

    const [toolName] = readAnnotations(item, "textCallName");
    const output = readText(item.output);
    if (toolName) return [{ role: "user", content: `${getModelMessage("result-of")}${toolName}: ${output}` }];
    const duplicateOutputs = readAnnotations(item, "duplicateId").map((call_id) => ({
      type: "function_call_output",
      call_id,
      output: getModelMessage("duplicate") + output,
    }));
    return [resolved, ...duplicateOutputs];
  };
  const [responseId] = [...storedCallOutputs].flatMap((item) => readAnnotations(item, "responseId"));
  return updateFields(request, {
    input: input.flatMap(resolveItem),
    previous_response_id: request.previous_response_id && (responseId ?? request.previous_response_id),
  });
}
