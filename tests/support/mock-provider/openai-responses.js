import {
  computeSignature,
  ensure,
  ensureKnownFields,
  ensureValidName,
  parseObject,
  readBearerToken,
  splitText,
  writeOpenAiError,
} from "./shared.js";

const INCOMPLETE_REASONS = { length: "max_output_tokens", refusal: "content_filter" };
const CALL_FIELDS = ["type", "id", "call_id", "name", "namespace", "arguments", "status"];

/** Returns the stored items that precede the request, followed by its own. */
function getContext({ input = [], previous_response_id: previousId }, { storedResponses }) {
  ensure(!previousId || storedResponses.has(previousId), `no stored response has the id ${previousId}`);
  const items = typeof input === "string" ? [{ role: "user", content: input }] : input;
  return [...(storedResponses.get(previousId) ?? []), ...items];
}

export const openAiResponses = {
  path: /\/responses$/,
  hasEventNames: true,
  readApiKey: readBearerToken,
  writeError: writeOpenAiError,

  validateRequest({ body }, state) {
    const items = getContext(body, state);
    ensure(items.length > 0, "`input` must not be empty");
    for (const tool of body.tools ?? []) if (tool.type === "function") ensureValidName(tool.name);
    const itemIds = items.flatMap((item) => item.id ?? []);
    ensure(new Set(itemIds).size === itemIds.length, "duplicate item id");

    const storedCount = state.storedResponses.get(body.previous_response_id)?.length ?? 0;
    const usedIds = new Set();
    const unansweredIds = new Set();
    for (const [index, item] of items.entries()) {
      if (item.type === "function_call") {
        ensure(
          item.call_id && !usedIds.has(item.call_id),
          `the call id ${item.call_id} is missing or repeated`,
        );
        usedIds.add(item.call_id);
        unansweredIds.add(item.call_id);
        if (index < storedCount) continue;
        ensureKnownFields(item, CALL_FIELDS, "a function call");
        ensureValidName(item.name);
        ensure(
          typeof item.arguments === "string" && parseObject(item.arguments),
          "`arguments` must be a JSON object",
        );
      } else if (item.type === "function_call_output") {
        ensure(unansweredIds.delete(item.call_id), `no call has the id ${item.call_id}`);
      } else if (item.type === "reasoning" && index >= storedCount) {
        const next = items[index + 1];
        ensure(
          next?.type === "function_call" || next?.role === "assistant",
          "reasoning lacks its following item",
        );
        ensure(
          item.encrypted_content === computeSignature([body.model, item.id]),
          "invalid `encrypted_content`",
        );
      } else if (Array.isArray(item.content)) {
        ensure(!item.content.some((part) => "parsed" in part), "unknown field `parsed`");
      }
    }
    ensure(unansweredIds.size === 0, `no output for ${[...unansweredIds]}`);
  },

  writeResponse({ index, text, thinking, calls, finish, usage }, { body, model }, state) {
    const reasoning = {
      type: "reasoning",
      id: `rs_${index}`,
      summary: [{ type: "summary_text", text: thinking }],
      encrypted_content: computeSignature([model, `rs_${index}`]),
    };
    const content = [{ type: "output_text", text, annotations: [] }];
    const output = [
      ...(thinking ? [reasoning] : []),
      ...(text
        ? [{ type: "message", id: `msg_${index}`, role: "assistant", status: "completed", content }]
        : []),
      ...calls.map(({ id, name, namespace, argumentsText }, callIndex) => ({
        type: "function_call",
        id: `fc_${index}_${callIndex}`,
        call_id: id,
        name,
        ...(namespace && { namespace }),
        arguments: argumentsText,
        status: "completed",
      })),
    ];
    const id = `resp_${index}`;
    if (body.store !== false) state.storedResponses.set(id, [...getContext(body, state), ...output]);
    return {
      id,
      object: "response",
      created_at: 1,
      model,
      status: finish === "stop" ? "completed" : "incomplete",
      incomplete_details: finish === "stop" ? null : { reason: INCOMPLETE_REASONS[finish] ?? finish },
      error: null,
      previous_response_id: body.previous_response_id ?? null,
      tools: body.tools ?? [],
      tool_choice: body.tool_choice ?? "auto",
      output,
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: 0 },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: usage.input + usage.output,
      },
    };
  },

  writeEvents(response, { isInterrupted }) {
    const initial = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
    const events = [
      { type: "response.created", response: initial },
      { type: "response.in_progress", response: initial },
      ...response.output.flatMap(writeItemEvents),
      ...(isInterrupted ? [] : [{ type: `response.${response.status}`, response }]),
    ];
    return events.map((event, sequence_number) => ({ ...event, sequence_number }));
  },
};

function writeItemEvents(item, output_index) {
  const location = { output_index, item_id: item.id };
  const wrapEvents = (initialFields, events) => [
    { type: "response.output_item.added", output_index, item: { ...item, ...initialFields } },
    ...events.map((event) => ({ ...location, ...event })),
    { type: "response.output_item.done", output_index, item },
  ];
  if (item.type === "reasoning") return wrapEvents({ summary: [], encrypted_content: null }, []);
  if (item.type === "function_call") {
    return wrapEvents({ status: "in_progress", arguments: "" }, [
      ...splitText(item.arguments).map((delta) => ({
        type: "response.function_call_arguments.delta",
        delta,
      })),
      { type: "response.function_call_arguments.done", name: item.name, arguments: item.arguments },
    ]);
  }
  const [part] = item.content;
  const partEvents = [
    { type: "response.content_part.added", part: { ...part, text: "" } },
    ...splitText(part.text).map((delta) => ({ type: "response.output_text.delta", delta, logprobs: [] })),
    { type: "response.output_text.done", text: part.text, logprobs: [] },
    { type: "response.content_part.done", part },
  ];
  return wrapEvents(
    { status: "in_progress", content: [] },
    partEvents.map((event) => ({ ...event, content_index: 0 })),
  );
}
