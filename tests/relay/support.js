import assert from "node:assert/strict";
import OpenAI from "openai";
import { relay } from "toolgate/relay";
import { startScripted } from "../../examples/scripted/server.ts";

export * from "./fixtures/pay-tool.js";

/**
 * Starts a scripted server and creates a real client for it. The test fails unless the server rejects
 * exactly `refusals` requests.
 */
export async function startMockServer(t, script, { refusals = 0, ...options } = {}) {
  const server = await startScripted(script);
  t.after(async () => {
    await server.close();
    assert.equal(server.refusals.length, refusals, server.refusals.join("\n"));
  });
  const { baseURL, apiKey } = server;
  return { ...server, client: new OpenAI({ baseURL, apiKey, maxRetries: 0, logLevel: "off", ...options }) };
}

/** Like `startMockServer`, and also creates a relay for the server. `client` holds the client's options. */
export async function startTestRelay(t, script, { client: clientOptions, ...options } = {}) {
  const server = await startMockServer(t, script, clientOptions);
  const events = [];
  const llm = relay({
    client: server.client,
    models: ["m"],
    onEvent: (event) => events.push(event),
    ...options,
  });
  return { ...server, llm, events, getEvents: (type) => events.filter((event) => event.type === type) };
}
