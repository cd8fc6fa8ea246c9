// The provider table. A new server is a row; a new protocol is a directory.

import { type Provider, providers } from "../types/provider.ts";
import { anthropicTurns } from "./anthropic-messages/turn.ts";
import { bedrockTurns } from "./bedrock.ts";
import { geminiTurns } from "./gemini/turn.ts";
import { mcpTurns } from "./mcp.ts";
import { chatTurns } from "./openai-chat/turn.ts";
import { responsesTurns } from "./openai-responses/turn.ts";
import type { Quirks, TurnProtocol } from "./types.ts";

/** The protocols that have a `RequestProtocol` and an `HttpProtocol` too. */
export type HttpProtocolName = "openai-chat" | "openai-responses" | "anthropic-messages" | "gemini";
export type ProtocolName = HttpProtocolName | "bedrock" | "mcp";

export interface ProviderProfile {
  protocol: ProtocolName;
  /** The row of the core's table that gives the schema rules and the format of definitions. */
  dialect: Provider;
  quirks: Quirks;
}

const PROFILES: Record<Provider, ProviderProfile> = {
  openai: {
    protocol: "openai-chat",
    dialect: "openai",
    quirks: { callIdPattern: /^.{1,40}$/s, usesMaxCompletionTokens: true },
  },
  "openai-compatible": { protocol: "openai-chat", dialect: "openai-compatible", quirks: {} },
  mistral: {
    protocol: "openai-chat",
    dialect: "mistral",
    quirks: { callIdPattern: /^[a-zA-Z0-9]{9}$/, rejectsUnknownFields: true, hasCamelCaseClient: true },
  },
  deepseek: { protocol: "openai-chat", dialect: "deepseek", quirks: { requiresReasoningContent: true } },
  "workers-ai": {
    protocol: "openai-chat",
    dialect: "workers-ai",
    quirks: { requiresContent: true, hasWorkersAiFormat: true },
  },
  generic: { protocol: "openai-chat", dialect: "generic", quirks: {} },
  "llama-cpp": { protocol: "openai-chat", dialect: "llama-cpp", quirks: {} },
  vllm: { protocol: "openai-chat", dialect: "vllm", quirks: {} },
  ollama: { protocol: "openai-chat", dialect: "ollama", quirks: {} },
  "openai-responses": {
    protocol: "openai-responses",
    dialect: "openai-responses",
    quirks: { callIdPattern: /^.{1,64}$/s },
  },
  anthropic: { protocol: "anthropic-messages", dialect: "anthropic", quirks: { callIdPattern: /^[\w-]+$/ } },
  gemini: { protocol: "gemini", dialect: "gemini", quirks: { acceptsAnyToolName: true } },
  bedrock: { protocol: "bedrock", dialect: "bedrock", quirks: {} },
  mcp: { protocol: "mcp", dialect: "mcp", quirks: {} },
};

export const turnProtocols: Record<ProtocolName, TurnProtocol> = {
  "openai-chat": chatTurns,
  "openai-responses": responsesTurns,
  "anthropic-messages": anthropicTurns,
  gemini: geminiTurns,
  bedrock: bedrockTurns,
  mcp: mcpTurns,
};

export function getProviderProfile(provider: Provider): ProviderProfile {
  if (Object.hasOwn(PROFILES, provider)) return PROFILES[provider];
  throw new TypeError(`\`provider\` must be one of ${providers.join(", ")}; got ${String(provider)}`);
}

/** Returns the value of `gen_ai.provider.name`. The conventions name a compatible server after its protocol. */
export function getTelemetryName(provider: Provider): string {
  if (provider === "mistral") return "mistral_ai";
  if (provider === "gemini") return "gcp.gen_ai";
  return provider === "anthropic" || provider === "deepseek" ? provider : "openai";
}
