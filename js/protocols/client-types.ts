// The parts of the official clients that send a request. Each method resolves to a response or, for
// `stream: true`, to an async iterable of events. For an HTTP error it throws an error with a `status`.

/** A literal type keeps an inline message assignable to the client's own message type. */
type Role = "system" | "developer" | "user" | "assistant" | "tool" | (string & {});

/** A message in the client's format. Unknown fields are preserved. */
export interface Message {
  role: Role;
  content?: unknown;
}

/** A message, or an item without a role, such as a call. */
export type ResponsesItem = Partial<Message> & { type?: string | null | undefined };

export interface ChatRequest {
  model: string;
  messages: Message[];
  stream?: boolean | null | undefined;
}

interface Resource<Request> {
  create(request: Request, options: { signal?: AbortSignal | null | undefined }): PromiseLike<unknown>;
}

interface BaseClient {
  /** Part of the cache key. */
  readonly baseURL?: string | undefined;
  /** Read only to redact it from error messages, like `authToken`. */
  readonly apiKey?: unknown;
  readonly authToken?: unknown;
}

/** Implemented by `new OpenAI({ baseURL, apiKey })`. */
export interface ChatClient extends BaseClient {
  readonly chat: { readonly completions: Resource<ChatRequest> };
}

/** Implemented by `new OpenAI({ apiKey })`. */
export interface ResponsesClient extends BaseClient {
  readonly responses: Resource<never>;
}

/** Implemented by `new Anthropic({ apiKey })`. */
export interface AnthropicClient extends BaseClient {
  readonly messages: Resource<never>;
}

export type Client = ChatClient | ResponsesClient | AnthropicClient;
