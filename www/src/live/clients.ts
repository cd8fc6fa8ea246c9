// The retry loop's two chat clients, and a recording wrapper for either.

import type { ChatClient, ChatRequest } from "toolgate/slim/relay";
import type { Reply } from "../state/state.ts";

/** Simulated latency, long enough for the user to see each attempt arrive. */
const RESPONSE_DELAY_MS = 450;

export const REQUEST_TIMEOUT_SECONDS = 60;

/** A mock client that returns the replies in `script` in order, ignoring the request. */
export function createScriptedClient(script: readonly Reply[], toolName: string): ChatClient {
  let requestCount = 0;
  async function create(): Promise<unknown> {
    const { kind, text } = script[requestCount++] ?? {
      kind: "text",
      text: "The script has no more replies.",
    };
    await new Promise((resolve) => setTimeout(resolve, RESPONSE_DELAY_MS));
    if (kind === "outage") throw Object.assign(new Error("503 Service Unavailable"), { status: 503 });
    const call = {
      id: `call_${requestCount}`,
      type: "function",
      function: { name: toolName, arguments: text },
    };
    const message =
      kind === "text"
        ? { role: "assistant", content: text }
        : { role: "assistant", content: null, tool_calls: [call] };
    const finish_reason = { call: "tool_calls", cut: "length", text: "stop" }[kind];
    return { object: "chat.completion", choices: [{ index: 0, message, finish_reason }] };
  }
  return { chat: { completions: { create } } };
}

const LOOPBACK_HOSTNAME = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Sent by the SDK by default. A relay's CORS policy would have to allow each one. */
const TELEMETRY_HEADERS = [
  "Arch",
  "Lang",
  "OS",
  "Package-Version",
  "Retry-Count",
  "Runtime",
  "Runtime-Version",
  "Timeout",
].map((name) => `X-Stainless-${name}`);

/** Lazily imports the SDK. Throws a user-facing error if `baseUrl` or `apiKey` is invalid. */
export async function createRelayClient(baseUrl: string, apiKey: string): Promise<ChatClient> {
  const url = URL.parse(baseUrl);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new Error(
      "Enter the relay’s base URL, such as https://relay.example/v1, with no password or query in it.",
    );
  }
  if (apiKey && url.protocol === "http:" && !LOOPBACK_HOSTNAME.test(url.hostname)) {
    throw new Error("Over http the API key would be sent unencrypted. Use an https URL.");
  }
  if (!/^[!-~]*$/.test(apiKey))
    throw new Error("The API key contains a space or a non-ASCII character. Copy it again.");

  const { OpenAI } = await import("openai");
  const omittedHeaders = apiKey ? TELEMETRY_HEADERS : [...TELEMETRY_HEADERS, "Authorization"];
  return new OpenAI({
    baseURL: url.origin + url.pathname.replace(/\/chat\/completions\/?$/, ""),
    apiKey: apiKey || "no-key-was-given",
    dangerouslyAllowBrowser: true,
    // SDK retries would not appear on the timeline.
    maxRetries: 0,
    defaultHeaders: Object.fromEntries(omittedHeaders.map((name) => [name, null])),
  });
}

export interface Exchange {
  request: ChatRequest;
  /** Undefined while the request is pending, and if it fails. */
  response?: unknown;
  /** What the client threw. */
  error?: unknown;
  hasTimedOut?: boolean;
}

/** Also enforces the timeout. Unlike the SDK's, it includes the time to read the body. */
export function createRecordingClient(
  client: ChatClient,
  onRequest: (exchange: Exchange) => void,
): ChatClient {
  const create: ChatClient["chat"]["completions"]["create"] = async (request, options) => {
    const exchange: Exchange = { request: structuredClone(request) };
    onRequest(exchange);
    const timeoutSignal = AbortSignal.timeout(REQUEST_TIMEOUT_SECONDS * 1000);
    const signal = AbortSignal.any([timeoutSignal, options?.signal ?? []].flat());
    try {
      exchange.response = await client.chat.completions.create(request, { signal });
      return exchange.response;
    } catch (error) {
      Object.assign(exchange, { error, hasTimedOut: timeoutSignal.aborted });
      throw error;
    }
  };
  return { baseURL: client.baseURL, apiKey: client.apiKey, chat: { completions: { create } } };
}
