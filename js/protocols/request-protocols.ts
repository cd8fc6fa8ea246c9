import { anthropicRequests } from "./anthropic-messages/request.ts";
import { geminiRequests } from "./gemini/request.ts";
import { chatRequests } from "./openai-chat/request.ts";
import { responsesRequests } from "./openai-responses/request.ts";
import type { HttpProtocolName } from "./providers.ts";
import type { RequestProtocol } from "./request-protocol.ts";

export const requestProtocols: Record<HttpProtocolName, RequestProtocol> = {
  "openai-chat": chatRequests,
  "openai-responses": responsesRequests,
  "anthropic-messages": anthropicRequests,
  gemini: geminiRequests,
};
