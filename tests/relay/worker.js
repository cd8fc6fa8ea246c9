// One relay at module scope, shared by every request.

import { env } from "cloudflare:workers";
import OpenAI from "openai";
import { defineTool } from "toolgate";
import { relay } from "toolgate/relay";

const schema = { type: "object", properties: { amount: { type: "integer" } }, required: ["amount"] };
const pay = defineTool({ name: "pay", schema, run: ({ amount }) => ({ paid: amount }) });
const client = new OpenAI({ baseURL: env.BASE_URL, apiKey: env.API_KEY, maxRetries: 0 });
const llm = relay({
  client,
  models: ["a", "b"],
  concurrency: 2,
  cache: env.CACHE,
  cacheTtl: 3600,
  breaker: { failures: 1, cooldown: 1 },
});

export default {
  async fetch(request) {
    if (request.method === "GET") return Response.json((await env.CACHE.list()).keys);
    const { method, content, timeout, cancelAfterMs, ...options } = await request.json();
    const signal = timeout && AbortSignal.timeout(timeout);
    const methodOptions = method === "extract" ? { schema } : { tools: [pay] };
    const result = llm[method]({
      messages: [{ role: "user", content }],
      signal,
      ...methodOptions,
      ...options,
    });
    if (!cancelAfterMs) return Response.json(await result);
    // Returning a response cancels the request's pending I/O, as a client disconnect does.
    await scheduler.wait(cancelAfterMs);
    return Response.json({});
  },
};
