import { anthropicHttp } from "./anthropic-messages/http.ts";
import { geminiHttp } from "./gemini/http.ts";
import type { HttpProtocol } from "./http-protocol.ts";
import { chatHttp } from "./openai-chat/http.ts";
import { responsesHttp } from "./openai-responses/http.ts";
import type { HttpProtocolName } from "./providers.ts";

export const httpProtocols: Record<HttpProtocolName, HttpProtocol> = {
  "openai-chat": chatHttp,
  "openai-responses": responsesHttp,
  "anthropic-messages": anthropicHttp,
  gemini: geminiHttp,
};

/** Matches the JSON of a request that declares a tool, in these protocols or in a similar one. */
export const TOOL_DECLARATION_PATTERN = /"(tools|functions|function_?[dD]eclarations)"\s*:\s*\[\s*\{/;

/** Matches the endpoints whose body may contain tools, but at which no model makes a call. */
export const NON_GENERATING_PATH_PATTERN =
  /(messages\/count_tokens|responses\/(input_tokens|compact)|:counttokens|upload\/v\w+\/files)$/;
