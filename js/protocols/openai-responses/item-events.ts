// The stream events of a complete output item, without `output_index` and `sequence_number`.

import { asObjects, type JsonObject } from "../../util/json-object.ts";

export function writeItemEvents(item: JsonObject): JsonObject[] {
  const { initialFields, events } = splitItem(item);
  const status = item.status === undefined ? {} : { status: "in_progress" };
  return [
    { type: "response.output_item.added", item: { ...item, ...status, ...initialFields } },
    ...events.map((event) => ({ ...event, item_id: item.id })),
    { type: "response.output_item.done", item },
  ];
}

/** Returns the events that add the final `text` to an open message `part`, and complete it. */
export function writePartEnding(part: JsonObject, text: unknown, content_index: number): JsonObject[] {
  const [prefix, doneFields] =
    part.type === "refusal"
      ? ["response.refusal", { refusal: part.refusal }]
      : ["response.output_text", { text: part.text, logprobs: [] }];
  return [
    ...(text ? [{ type: `${prefix}.delta`, content_index, delta: text, logprobs: [] }] : []),
    { type: `${prefix}.done`, content_index, ...doneFields },
    { type: "response.content_part.done", content_index, part },
  ];
}

export function writePartEvents(part: JsonObject, content_index: number): JsonObject[] {
  const key = part.type === "refusal" ? "refusal" : "text";
  return [
    { type: "response.content_part.added", content_index, part: { ...part, [key]: "" } },
    ...writePartEnding(part, part[key], content_index),
  ];
}

function writeSummaryEvents(part: JsonObject, summary_index: number): JsonObject[] {
  return [
    { type: "response.reasoning_summary_part.added", summary_index, part: { ...part, text: "" } },
    { type: "response.reasoning_summary_text.delta", summary_index, delta: part.text },
    { type: "response.reasoning_summary_text.done", summary_index, text: part.text },
    { type: "response.reasoning_summary_part.done", summary_index, part },
  ];
}

/** Returns the fields with which `item` is added, and the events that complete it. */
function splitItem(item: JsonObject): { initialFields: JsonObject; events: JsonObject[] } {
  switch (item.type) {
    case "message":
      return { initialFields: { content: [] }, events: asObjects(item.content).flatMap(writePartEvents) };
    case "reasoning":
      return { initialFields: { summary: [] }, events: asObjects(item.summary).flatMap(writeSummaryEvents) };
    case "function_call":
      return {
        initialFields: { arguments: "" },
        events: [
          { type: "response.function_call_arguments.delta", delta: item.arguments },
          { type: "response.function_call_arguments.done", name: item.name, arguments: item.arguments },
        ],
      };
    default:
      return { initialFields: {}, events: [] };
  }
}
