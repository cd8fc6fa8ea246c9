import {
  computeSignature,
  ensure,
  ensureKnownFields,
  ensureValidName,
  isObject,
  parseObject,
  readBearerToken,
  splitText,
} from "./shared.js";

const STOP_REASONS = { stop: "end_turn", length: "max_tokens" };
const CALL_FIELDS = ["type", "id", "name", "input", "toolset_name", "caller", "cache_control"];

const toBlocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

/** Thinking is bound to its model, the system prompt, the tools and all earlier messages. */
function signThinking(thinking, { model, system, tools, messages }, messageIndex) {
  const earlier = messages
    .slice(0, messageIndex)
    .flatMap(({ role, content }) => toBlocks(content).map((block) => [role, block]));
  return computeSignature([thinking, model, system, tools, earlier]);
}

export const anthropicMessages = {
  path: /\/messages$/,
  hasEventNames: true,
  readApiKey: (headers) => headers.get("x-api-key") ?? readBearerToken(headers),
  writeError: (status, message) => ({
    type: "error",
    error: { type: status >= 500 ? "api_error" : "invalid_request_error", message },
    request_id: "req_1",
  }),

  validateRequest({ body, headers }) {
    ensure(headers.has("anthropic-version"), "`anthropic-version` is required");
    ensure(body.max_tokens > 0, "`max_tokens` is required");
    ensure(body.messages?.[0]?.role === "user", "the first message must be the user's");
    for (const tool of body.tools ?? []) if (tool.input_schema) ensureValidName(tool.name);

    const usedIds = new Set();
    const unansweredIds = new Set();
    for (const [messageIndex, { role, content }] of body.messages.entries()) {
      ensure(toBlocks(content).length > 0, "`content` must not be empty");
      if (role === "assistant") ensure(unansweredIds.size === 0, `no result for ${[...unansweredIds]}`);
      for (const block of toBlocks(content)) {
        if (block.type === "tool_result") {
          ensure(unansweredIds.delete(block.tool_use_id), `no call has the id ${block.tool_use_id}`);
          continue;
        }
        if (role === "user")
          ensure(unansweredIds.size === 0, `results for ${[...unansweredIds]} must come first`);
        if (block.type === "text") ensure(block.text.trim() !== "", "a text block must not be blank");
        if (block.type === "thinking") {
          ensure(block.signature === signThinking(block.thinking, body, messageIndex), "invalid `signature`");
        }
        if (block.type !== "tool_use") continue;
        ensureKnownFields(block, CALL_FIELDS, "a `tool_use` block");
        ensureValidName(block.name);
        ensure(
          /^[\w-]+$/.test(block.id ?? "") && !usedIds.has(block.id),
          `the call id ${block.id} is invalid or repeated`,
        );
        ensure(isObject(block.input), "`input` must be an object");
        usedIds.add(block.id);
        unansweredIds.add(block.id);
      }
    }
    ensure(unansweredIds.size === 0, `no result for ${[...unansweredIds]}`);
  },

  writeResponse: ({ index, text, thinking, calls, finish, usage }, { body, model }) => ({
    id: `msg_${index}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(thinking
        ? [{ type: "thinking", thinking, signature: signThinking(thinking, body, body.messages.length) }]
        : []),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(({ id, name, namespace, argumentsText }) => ({
        type: "tool_use",
        id,
        name,
        ...(namespace && { toolset_name: namespace }),
        input: parseObject(argumentsText) ?? {},
      })),
    ],
    stop_reason: finish === "stop" && calls.length > 0 ? "tool_use" : (STOP_REASONS[finish] ?? finish),
    stop_sequence: null,
    usage: { input_tokens: usage.input, output_tokens: usage.output },
  }),

  writeEvents(message, { calls, isInterrupted }) {
    const { content, stop_reason, usage } = message;
    const firstCallIndex = content.length - calls.length;
    const initial = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    const blockEvents = content.flatMap((block, index) => {
      const [initialFields, deltas] = splitBlock(block, calls[index - firstCallIndex]);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...initialFields } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    const finalEvents = [
      {
        type: "message_delta",
        delta: { stop_reason, stop_sequence: null },
        usage: { output_tokens: usage.output_tokens },
      },
      { type: "message_stop" },
    ];
    return [
      { type: "message_start", message: initial },
      { type: "ping" },
      ...blockEvents,
      ...(isInterrupted ? [] : finalEvents),
    ];
  },
};

function splitBlock({ type, text, thinking, signature }, call) {
  if (type === "text") return [{ text: "" }, splitText(text).map((text) => ({ type: "text_delta", text }))];
  if (type === "tool_use") {
    return [
      { input: {} },
      splitText(call.argumentsText).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ];
  }
  const deltas = splitText(thinking).map((thinking) => ({ type: "thinking_delta", thinking }));
  return [{ thinking: "", signature: "" }, [...deltas, { type: "signature_delta", signature }]];
}
