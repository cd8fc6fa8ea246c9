import {
  ensure,
  ensureValidName,
  parseObject,
  readBearerToken,
  splitText,
  writeOpenAiError,
} from "./shared.js";

const FINISH_REASONS = { refusal: "content_filter" };

export const openAiChat = {
  path: /\/chat\/completions$/,
  readApiKey: readBearerToken,
  writeError: writeOpenAiError,

  validateRequest({ body: { messages, tools, tool_choice } }, { requiresAlternatingRoles }) {
    ensure(messages?.length > 0, "`messages` must not be empty");
    ensure(
      tools?.length > 0 || (!tools && !tool_choice),
      "`tools` must not be empty, and `tool_choice` requires it",
    );
    for (const tool of tools ?? []) if (tool.type === "function") ensureValidName(tool.function.name);

    const usedIds = new Set();
    const unansweredIds = new Set();
    for (const [index, message] of messages.entries()) {
      if (message.role === "tool") {
        ensure(unansweredIds.delete(message.tool_call_id), `no call has the id ${message.tool_call_id}`);
        continue;
      }
      ensure(unansweredIds.size === 0, `no result for ${[...unansweredIds]}`);
      if (requiresAlternatingRoles) {
        ensure(message.role !== messages[index - 1]?.role, "roles must alternate");
        ensure(message.role !== "system" || index === 0, "a system message must be first");
      }
      if (message.role !== "assistant") continue;
      ensure(!("parsed" in message), "unknown field `parsed`");
      ensure(message.tool_calls?.length !== 0, "`tool_calls` must not be empty");
      ensure(message.content || message.tool_calls, "an assistant message needs `content` or `tool_calls`");
      for (const { id, function: called } of message.tool_calls ?? []) {
        ensure(id && !usedIds.has(id), `the call id ${id} is missing or repeated`);
        usedIds.add(id);
        unansweredIds.add(id);
        if (!called) continue;
        ensureValidName(called.name);
        ensure(!("parsed_arguments" in called), "unknown field `parsed_arguments`");
        ensure(
          typeof called.arguments === "string" && parseObject(called.arguments),
          "`arguments` must be a JSON object",
        );
      }
    }
    ensure(unansweredIds.size === 0, `no result for ${[...unansweredIds]}`);
  },

  writeResponse({ index, text, thinking, calls, finish, usage }, { model }) {
    const tool_calls = calls.map(({ id, name, argumentsText }) => ({
      id,
      type: "function",
      function: { name, arguments: argumentsText },
    }));
    const message = {
      role: "assistant",
      content: text ?? null,
      ...(thinking && { reasoning_content: thinking }),
      ...(calls.length > 0 && { tool_calls }),
    };
    const finish_reason =
      finish === "stop" && calls.length > 0 ? "tool_calls" : (FINISH_REASONS[finish] ?? finish);
    return {
      id: `chatcmpl-${index}`,
      object: "chat.completion",
      created: 1,
      model,
      choices: [{ index: 0, message, finish_reason }],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
      },
    };
  },

  writeEvents({ choices: [{ message, finish_reason }], usage, ...fields }, { isInterrupted }, { body }) {
    const envelope = { ...fields, object: "chat.completion.chunk" };
    const createChunk = (delta, finish_reason = null) => ({
      ...envelope,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const deltas = [
      { role: "assistant", content: null },
      ...splitText(message.reasoning_content).map((reasoning_content) => ({ reasoning_content })),
      ...splitText(message.content ?? "").map((content) => ({ content })),
      ...(message.tool_calls ?? []).flatMap(({ function: { name, arguments: text }, ...call }, index) => [
        { tool_calls: [{ index, ...call, function: { name, arguments: "" } }] },
        ...splitText(text).map((fragment) => ({
          tool_calls: [{ index, function: { arguments: fragment } }],
        })),
      ]),
    ];
    const chunks = deltas.map((delta) => createChunk(delta));
    if (isInterrupted) return chunks;
    const usageChunks = body.stream_options?.include_usage ? [{ ...envelope, choices: [], usage }] : [];
    return [...chunks, createChunk({}, finish_reason), ...usageChunks, "[DONE]"];
  },
};
