import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { startScripted } from "../../examples/scripted/server.ts";
import { startWorker } from "../support/workerd.js";
import { pluck } from "./support.js";

const SERVICE_TOKEN = "service-token";
const SCHEMA_SQL = readFileSync(new URL("../../examples/support-agent/schema.sql", import.meta.url), "utf8");

/** Adds a route for SQL. Approvals reach a second copy of the Worker module, which has its own relay. */
const WORKER_SOURCE = `
import first from "./examples/support-agent/worker.js";
import second from "./examples/support-agent/worker.js?copy";
export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    if (url.pathname === "/sql") return Response.json(await env.DB.prepare(await request.text()).first());
    return (url.pathname === "/messages" ? first : second).fetch(request);
  },
};`;

const createRefundStep = (cents, order = "A-1042") => ({
  calls: [{ name: "refund", arguments: { order, cents } }],
});

async function startAgent(t, script) {
  const server = await startScripted(script);
  t.after(server.close);
  const worker = await startWorker(WORKER_SOURCE, {
    bindings: { BASE_URL: server.baseURL, API_KEY: server.apiKey, MODEL: "m", SERVICE_TOKEN },
    d1Databases: ["DB"],
  });
  t.after(worker.close);
  const runSql = async (body) => (await worker.fetch("/sql", { method: "POST", body })).json();
  for (const statement of SCHEMA_SQL.split(";").slice(0, -1)) await runSql(statement);
  return {
    requests: server.requests,
    getRefundedCents: async () => (await runSql("SELECT SUM(refunded_cents) AS cents FROM orders")).cents,
    async postJson(path, body, token = SERVICE_TOKEN) {
      const headers = { authorization: `Bearer ${token}` };
      const response = await worker.fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
      return { status: response.status, ...(await response.json()) };
    },
  };
}

const message = { customer: "c-1", text: "Refund order A-1042." };

test("a refund waits for approval across two requests, and runs once", async (t) => {
  const { postJson, getRefundedCents, requests } = await startAgent(t, [
    { calls: [{ name: "look_up_order", arguments: { order: "A-1042" } }] },
    createRefundStep(9000),
    createRefundStep(2500),
    createRefundStep(2500),
    "Refunded.",
  ]);
  const { status, runId, pending, calls } = await postJson("/messages", message);
  assert.deepEqual([status, pluck(calls, "outcome")], [202, ["done", "rejected", "pending"]]);
  assert.match(requests[2].messages.at(-1).content, /cents: must be at most 5990/);
  assert.deepEqual([pending[0].value, await getRefundedCents()], [{ order: "A-1042", cents: 2500 }, 0]);

  const responses = await Promise.all([1, 2].map(() => postJson("/approvals", { runId, decision: true })));
  const [resumed, repeated] = responses.toSorted((left, right) => left.status - right.status);
  assert.deepEqual([resumed.text, pluck(resumed.calls, "outcome")], ["Refunded.", ["done", "duplicate"]]);
  assert.deepEqual([repeated.status, await getRefundedCents()], [404, 2500]);
});

test("only a small refund of the customer's own order runs without approval", async (t) => {
  const script = [createRefundStep(500, "A-1043"), createRefundStep(600), createRefundStep(700), "Sorry."];
  const { postJson, getRefundedCents, requests } = await startAgent(t, script);
  assert.equal((await postJson("/messages", message, "other-token")).status, 401);
  assert.equal((await postJson("/messages", {})).status, 400);

  const { runId, calls } = await postJson("/messages", message);
  assert.deepEqual(pluck(calls, "outcome"), ["rejected", "done", "pending"]);
  const { text } = await postJson("/approvals", { runId, decision: "One refund is enough." });
  assert.deepEqual([text, await getRefundedCents()], ["Sorry.", 600]);
  assert.match(requests.at(-1).messages.at(-1).content, /denied it\. One refund is enough\./);
});
