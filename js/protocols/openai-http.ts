// What Chat Completions and Responses have in common over HTTP.

import { asObjects, type JsonObject } from "../util/json-object.ts";
import type { ErrorDescription } from "./http-protocol.ts";

/** The types of the tools that the client runs, and of those that only search. */
const RETRYABLE_TOOL_TYPE = /^(function|builtin_function|custom|namespace)$|search/i;

export const openAiHttp = {
  credentialQueryParameters: [],
  versionHeaders: ["openai-beta"],
  clientHeaders: [],
  hasVersionInBaseUrl: true,
  createAuthHeaders: (apiKey: string, clientHeaders?: Headers) => ({
    authorization: `Bearer ${apiKey}`,
    // Azure's client sends this header, and its deployment paths require it.
    ...(clientHeaders?.has("api-key") && { "api-key": apiKey }),
  }),
  normalizeRequest: (body: JsonObject) => body,
  writeError: ({ message, code, param, details }: ErrorDescription) => ({
    error: { message, type: "toolgate_error", param: param ?? null, code, ...details },
  }),
};

/** A tool of an unknown type may be run by the server, and may have side effects. */
export function hasRemoteTools({ tools }: JsonObject): boolean {
  return asObjects(tools).some(({ type }) => typeof type === "string" && !RETRYABLE_TOOL_TYPE.test(type));
}
