// A support agent whose larger refunds wait for approval. Your backend calls it, with the bearer token SERVICE_TOKEN.

import { env } from "cloudflare:workers";
import OpenAI from "openai";
import { relay } from "toolgate/relay";
import { z } from "zod";
import { tools } from "./tools.js";

const SYSTEM_PROMPT = "You are the support agent of a shop. Look up an order before you refund it.";

const client = new OpenAI({ baseURL: env.BASE_URL, apiKey: env.API_KEY, timeout: 60_000 });
const llm = relay({ client, models: [env.MODEL] });

const ROUTES = {
  "/messages": { schema: z.object({ customer: z.string(), text: z.string() }), handleBody: startRun },
  "/approvals": {
    schema: z.object({ runId: z.string(), decision: z.union([z.boolean(), z.string()]) }),
    handleBody: resumeRun,
  },
};

export default {
  async fetch(request) {
    if (!(await isAuthorized(request))) return createError(401, "invalid bearer token");
    const route = request.method === "POST" && ROUTES[new URL(request.url).pathname];
    if (!route) return createError(404, "expected POST /messages or POST /approvals");
    const body = route.schema.safeParse(await request.json().catch(() => undefined));
    return body.success ? route.handleBody(body.data) : createError(400, z.prettifyError(body.error));
  },
};

function startRun({ customer, text }) {
  const messages = [
    { role: "system", content: SYSTEM_PROMPT },
    { role: "user", content: text },
  ];
  return runAgent(customer, { messages });
}

async function resumeRun({ runId, decision }) {
  // Two runs from one stored state would both refund. Deleting the row lets only one request have it.
  const row = await env.DB.prepare("DELETE FROM paused_runs WHERE id = ? RETURNING customer, state")
    .bind(runId)
    .first();
  if (!row) return createError(404, "no run with this `runId` is waiting for approval");
  const { messages, executedCalls, pending } = JSON.parse(row.state);
  const approvals = Object.fromEntries(pending.map(({ id }) => [id, decision]));
  return runAgent(row.customer, { messages, executedCalls, approvals });
}

async function runAgent(customer, options) {
  const result = await llm.run({ ...options, tools, context: { database: env.DB, customer } });
  // A refund may have been made even if the run failed afterwards.
  const calls = result.calls.map(({ name, outcome }) => ({ name, outcome }));
  if (!result.ok) return Response.json({ error: result.reason, calls }, { status: 502 });
  if (result.stop === "end") return Response.json({ text: result.text, calls });

  const { messages, executedCalls, pending } = result;
  const runId = crypto.randomUUID();
  await env.DB.prepare("INSERT INTO paused_runs (id, customer, state) VALUES (?, ?, ?)")
    .bind(runId, customer, JSON.stringify({ messages, executedCalls, pending }))
    .run();
  return Response.json({ runId, pending, calls }, { status: 202 });
}

/** `timingSafeEqual` requires equal lengths, so it compares hashes. */
async function isAuthorized(request) {
  if (!env.SERVICE_TOKEN) return false;
  const hashText = (text) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const actual = await hashText(request.headers.get("authorization") ?? "");
  return crypto.subtle.timingSafeEqual(actual, await hashText(`Bearer ${env.SERVICE_TOKEN}`));
}

function createError(status, error) {
  return Response.json({ error }, { status });
}
