import type { Provider } from "../types/provider.ts";
import type { Model } from "./sdk-types.ts";

/** These match the `provider` of the SDK's models, such as `openai.chat` or `vertex.anthropic.messages`. */
const PROVIDER_PATTERNS: [RegExp, Provider][] = [
  [/^(openai|azure)\.responses/, "openai-responses"],
  [/^(openai|azure)\./, "openai"],
  [/(^|\.)anthropic(\.|$)/, "anthropic"],
  [/^google\./, "gemini"],
  [/^mistral\./, "mistral"],
  [/^deepseek\./, "deepseek"],
  [/^amazon-bedrock/, "bedrock"],
  [/^workersai\./, "workers-ai"],
];

export function detectProvider(model: Model): Provider | undefined {
  return PROVIDER_PATTERNS.find(([pattern]) => pattern.test(model.provider))?.[1];
}
