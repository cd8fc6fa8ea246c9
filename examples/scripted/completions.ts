// Converts a scripted response to a Chat completion, or to stream chunks.

import type { ChatRequest } from "./validation.ts";

export interface ScriptedResponse {
  text?: string;
  /** String `arguments` are sent verbatim; other values are serialized. */
  calls?: { name: string; arguments: unknown; id?: string }[];
  refusal?: string;
  /** Default: `"tool_calls"` or `"stop"`. */
  finish?: string;
  /** Default: one token per four characters. */
  usage?: { prompt_tokens: number; completion_tokens: number };
  /** Additional message fields, such as `reasoning_content`. */
  extra?: Record<string, unknown>;
}

type Completion = ReturnType<typeof createCompletion>;

const estimateTokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
const splitIntoDeltas = (text: string | null) => text?.match(/.{1,8}/gsu) ?? [];

/** `responseIndex` makes ids unique across responses. */
export function createCompletion(scripted: ScriptedResponse, request: ChatRequest, responseIndex: number) {
  const calls = scripted.calls?.map(({ name, arguments: args, id }, index) => ({
    id: id ?? `call_${responseIndex}_${index}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const message = {
    role: "assistant",
    content: scripted.text ?? null,
    refusal: scripted.refusal ?? null,
    tool_calls: calls,
    ...scripted.extra,
  };
  const usage = scripted.usage ?? {
    prompt_tokens: estimateTokens(request.messages),
    completion_tokens: estimateTokens(message),
  };
  return {
    id: `scripted-${responseIndex}`,
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model: request.model,
    system_fingerprint: "scripted",
    choices: [
      { index: 0, message, finish_reason: scripted.finish ?? (calls ? "tool_calls" : "stop") },
    ] as const,
    usage: { ...usage, total_tokens: usage.prompt_tokens + usage.completion_tokens },
  };
}

export function createChunks({ choices, usage, ...metadata }: Completion, request: ChatRequest): object[] {
  const [{ message, finish_reason }] = choices;
  const { content, refusal, tool_calls: calls = [], ...firstDelta } = message;
  const deltas = [
    firstDelta,
    ...splitIntoDeltas(content).map((content) => ({ content })),
    ...splitIntoDeltas(refusal).map((refusal) => ({ refusal })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ index, ...call, function: { ...call.function, arguments: "" } }] },
      ...splitIntoDeltas(call.function.arguments).map((delta) => ({
        tool_calls: [{ index, function: { arguments: delta } }],
      })),
    ]),
  ];
  const bodies = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(request.stream_options?.include_usage ? [{ choices: [], usage }] : []),
  ];
  return bodies.map((body) => ({ ...metadata, object: "chat.completion.chunk", ...body }));
}
