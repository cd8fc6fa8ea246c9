// The subset of the AI SDK's language model specification that the middleware reads. Other fields pass through.

/** Any part of a prompt, a response or a stream. */
export interface Part {
  type: string;
}

/** Keyed by provider. The SDK copies a part's `providerMetadata` to its `providerOptions` in the history. */
export type ProviderData = Record<string, unknown>;

export interface FunctionTool {
  type: "function";
  name: string;
  description?: string;
  inputSchema: object;
  inputExamples?: { input: unknown }[];
  strict?: boolean;
}

export interface Message {
  role: string;
  content: string | Part[];
}

export interface CallParams {
  prompt: Message[];
  tools?: (Part & { name: string })[];
  toolChoice?: { type: string; toolName?: string };
  responseFormat?: { type: string; schema?: object; name?: string; description?: string };
  maxOutputTokens?: number;
  providerOptions?: ProviderData;
  abortSignal?: AbortSignal;
}

/** The fields that a complete response shares with the `finish` part of a stream. */
export interface Completion {
  /** A string before version 6 of the SDK. */
  finishReason: string | { unified: string; raw?: string | undefined };
  usage?: {
    inputTokens?: { total?: number | undefined };
    outputTokens?: { total?: number | undefined; reasoning?: number | undefined };
  };
  providerMetadata?: ProviderData;
}

export interface GenerateResult extends Completion {
  content: Part[];
  /** The final answer, if `content` has other text too. */
  structuredOutputText?: string;
  warnings: Part[];
}

export interface StreamResult {
  stream: ReadableStream<Part>;
}

export interface Model {
  provider: string;
  modelId: string;
}

export interface ToolPart extends Part {
  toolName: string;
  providerExecuted?: boolean;
}

export interface ResponseCall extends ToolPart {
  toolCallId: string;
  input: string;
  providerMetadata?: ProviderData;
}

export interface PromptCall extends ToolPart {
  toolCallId: string;
  /** The value that the tool's schema returned, after any transform. */
  input: unknown;
  providerOptions?: ProviderData;
}

export interface PromptResult extends Part {
  toolCallId: string;
  toolName: string;
  output: { type: string; value?: unknown };
  providerOptions?: ProviderData;
}

export interface TextPart extends Part {
  text: string;
  providerMetadata?: ProviderData | undefined;
}

export interface TextStreamPart extends Part {
  id: string;
  delta?: string;
  providerMetadata?: ProviderData | undefined;
}

interface ResponsePartByType {
  text: TextPart;
  "text-start": TextStreamPart;
  "text-delta": TextStreamPart;
  "text-end": TextStreamPart;
  "tool-call": ResponseCall;
  "tool-result": Part & { toolCallId: string };
  "tool-input-start": ToolPart;
  "stream-start": Part & { warnings: Part[] };
  finish: Part & Completion;
}

export function hasType<Type extends keyof ResponsePartByType>(
  part: Part,
  type: Type,
): part is ResponsePartByType[Type] {
  return part.type === type;
}

/** Assignable to the SDK's `LanguageModelMiddleware`. */
export interface Middleware {
  readonly specificationVersion: "v4";
  transformParams<P extends CallParams>(call: { params: P; model: Model }): Promise<P>;
  wrapGenerate<R extends GenerateResult>(call: {
    params: CallParams;
    doGenerate(): PromiseLike<R>;
  }): Promise<R>;
  wrapStream<R extends StreamResult>(call: { params: CallParams; doStream(): PromiseLike<R> }): Promise<R>;
}
