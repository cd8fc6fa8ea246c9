import { PROVIDERS, type Provider } from "#constants";

export { PROVIDERS as providers, type Provider };

/** The providers that use the Chat Completions protocol. */
export const chatProviders = [
  "openai-compatible",
  "openai",
  "mistral",
  "deepseek",
  "workers-ai",
  "generic",
  "llama-cpp",
  "vllm",
  "ollama",
] as const;

export type ChatProvider = (typeof chatProviders)[number];

/** The provider and mode that schemas are converted for. */
export interface Target<P extends Provider = Provider> {
  provider: P;
  /** Whether the provider constrains the model's output to the schema. Default: true only for OpenAI. */
  strict?: boolean | undefined;
}
