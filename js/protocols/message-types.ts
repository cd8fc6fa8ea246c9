// The types of replayed messages and tool results. Each provider's own client accepts them without a cast.

import type { Provider } from "../types/provider.ts";

/** The part of a response's type at `Path`, or `Fallback` if the type has no such path. */
type TypeAtPath<T, Path, Fallback> = unknown extends T
  ? Fallback
  : Path extends [infer Segment, ...infer Rest]
    ? Segment extends keyof NonNullable<T>
      ? TypeAtPath<NonNullable<T>[Segment], Rest, Fallback>
      : Fallback
    : NonNullable<T>;

export type ChatCall = { id: string; type: "function"; function: { name: string; arguments: string } };

export interface ChatAssistant {
  role: "assistant";
  content: string | null;
  tool_calls?: ChatCall[];
}

/** An assembled Chat completion. Other fields of the chunks, such as `usage` and reasoning, are kept. */
export interface Completion extends Record<string, unknown> {
  object: "chat.completion";
  choices: [{ index: 0; message: ChatAssistant; finish_reason: string }];
}

type ResponsesItem = { type: "function_call"; call_id: string; name: string; arguments: string };
/** Every item is replayed, but the client's types do not accept some rare kinds as input, so only these are declared. */
type CommonItem = { type: "message" | "reasoning" | "function_call" };
type TextBlock = { type: "text"; text: string };
type AnthropicBlock = TextBlock | { type: "tool_use"; id: string; name: string; input: unknown };
type GeminiPart = {
  text?: string;
  functionCall?: { id?: string; name?: string; args?: Record<string, unknown> };
};

interface StreamedResponses {
  "openai-responses": { status: string; output: ResponsesItem[] };
  anthropic: { stop_reason: string | null; content: AnthropicBlock[] };
  gemini: { candidates: { content: { role: "model"; parts: GeminiPart[] }; finishReason?: string }[] };
}

/** The response that `kit.chunks()` assembles. */
export type StreamedResponse<P extends Provider> = P extends keyof StreamedResponses
  ? StreamedResponses[P] & Record<string, unknown>
  : Completion;

/** Mistral's client spells its fields in camel case. */
type ChatCallIdField<Response> = "toolCalls" extends keyof TypeAtPath<
  Response,
  ["choices", number, "message"],
  ChatAssistant
>
  ? { toolCallId: string }
  : { tool_call_id: string };

/** The answer to a call that was written as text. */
type UserText = { role: "user"; content: string };

interface MessageByProvider<Response> {
  "openai-responses":
    | Extract<TypeAtPath<Response, ["output", number], ResponsesItem>, CommonItem>
    | { type: "function_call_output"; call_id: string; output: string }
    | UserText;
  anthropic:
    | { role: "assistant"; content: TypeAtPath<Response, ["content"], AnthropicBlock[]> }
    | {
        role: "user";
        content: (
          | TextBlock
          | { type: "tool_result"; tool_use_id: string; content: string; is_error?: true }
        )[];
      };
  gemini:
    | TypeAtPath<Response, ["candidates", number, "content"], { role: "model"; parts: GeminiPart[] }>
    | {
        role: "user";
        parts: {
          text?: string;
          functionResponse?: { id?: string; name: string; response: { output: string } | { error: string } };
        }[];
      };
  bedrock:
    | TypeAtPath<Response, ["output", "message"], { role: "assistant"; content: object[] }>
    | {
        role: "user";
        content: (
          | { text: string }
          | { toolResult: { toolUseId: string; content: { text: string }[]; status?: "error" } }
        )[];
      };
  /** The result of the request. */
  mcp: { content: TextBlock[]; isError?: true };
}

/** One member of a request's `messages`, `input` or `contents`. The assistant's has the type that it came with. */
export type Message<P extends Provider, Response = unknown> = P extends keyof MessageByProvider<Response>
  ? MessageByProvider<Response>[P]
  :
      | TypeAtPath<Response, ["choices", number, "message"], ChatAssistant>
      | ({ role: "tool"; content: string } & ChatCallIdField<Response>)
      | UserText;
