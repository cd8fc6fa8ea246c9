import type { Provider } from "toolgate/slim";

interface ProviderInfo {
  name: string;
  /** The provider's API that this entry describes. */
  api: string;
  hasStrict: boolean;
  /** Displayed with lint findings when they do not imply a certain rejection. */
  caveat?: string;
}

export const PROVIDERS: Record<Provider, ProviderInfo> = {
  openai: { name: "OpenAI", api: "Chat", hasStrict: true },
  "openai-responses": { name: "OpenAI", api: "Responses", hasStrict: true },
  anthropic: { name: "Anthropic", api: "Messages", hasStrict: true },
  mistral: { name: "Mistral", api: "Chat", hasStrict: true },
  deepseek: { name: "DeepSeek", api: "Chat", hasStrict: true },
  bedrock: { name: "Bedrock", api: "Converse", hasStrict: true },
  "openai-compatible": {
    name: "Relay",
    api: "any model",
    hasStrict: true,
    caveat:
      "An OpenAI-compatible relay may have any model behind it, so this lists what any of them rejects.",
  },
  generic: { name: "Other server", api: "Chat", hasStrict: true },
  gemini: { name: "Gemini", api: "generateContent", hasStrict: false },
  "workers-ai": { name: "Workers AI", api: "Cloudflare", hasStrict: false },
  "llama-cpp": { name: "llama.cpp", api: "Chat", hasStrict: false },
  vllm: { name: "vLLM", api: "Chat", hasStrict: false },
  ollama: { name: "Ollama", api: "Chat", hasStrict: false },
  mcp: { name: "MCP", api: "tools/list", hasStrict: false },
};

export function formatTargetName({ provider, strict }: { provider: Provider; strict: boolean }): string {
  const { name, api, hasStrict } = PROVIDERS[provider];
  return `${name}${name === "OpenAI" ? ` ${api}` : ""}${strict && hasStrict ? " (strict)" : ""}`;
}
