// The official clients of every protocol, with the gateway in workerd.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import { ensurePython } from "../../scripts/setup/python.js";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import { serveFetch } from "../support/mock-provider/server.js";
import { startWorker } from "../support/workerd.js";
import {
  createConversation,
  createRefundCall,
  createRefundScript,
  EXPECTED_REFUND_TURNS,
  runConversation,
} from "./conversations.js";
import { startExampleWorker } from "./example-worker.js";
import {
  createChunk,
  createSseResponse,
  describeEachVariant,
  formatSseEvent,
  refundRequest,
} from "./support.js";

let upstream;
const upstreamOrigin = await serveFetch({ after }, (request) => upstream.fetch(request));
const exampleWorker = await startExampleWorker(`${upstreamOrigin}/v1`);
const origin = exampleWorker.url.origin;

const clientWorker = await startWorker(
  `
  import { gateway } from "toolgate/gateway";
  import { createConversation, runConversation } from "./tests/gateway/conversations.js";

  const fetch = gateway({ upstream: "${upstreamOrigin}/v1" });
  export default {
    async fetch(request) {
      const conversation = createConversation(await request.json(), { origin: "${upstreamOrigin}", fetch });
      return Response.json(await runConversation(conversation));
    },
  };`,
);
after(() => Promise.all([exampleWorker.close(), clientWorker.close()]));

describeEachVariant((variant) => {
  test("a client in Node completes a conversation through the example Worker", async () => {
    upstream = createMockProvider(createRefundScript(variant.kind));
    assert.deepEqual(await runConversation(createConversation(variant, { origin })), EXPECTED_REFUND_TURNS);
  });

  test("a client in workerd completes a conversation with the gateway as its `fetch`", async () => {
    upstream = createMockProvider(createRefundScript(variant.kind));
    const response = await clientWorker.fetch("/", { method: "POST", body: JSON.stringify(variant) });
    assert.equal(response.status, 200, await response.clone().text());
    assert.deepEqual(await response.json(), EXPECTED_REFUND_TURNS);
  });
});

describe("a Python client completes a conversation through the example Worker, then raises on an invalid call", () => {
  const invalidSteps = [901, 902, 903].map((amount) => ({ calls: [createRefundCall("chat", amount)] }));
  for (const clientName of ["openai", "anthropic"]) {
    for (const mode of ["buffered", "streamed"]) {
      test(`${clientName}, ${mode}`, async () => {
        upstream = createMockProvider([...createRefundScript("chat"), ...invalidSteps]);
        const args = [join(import.meta.dirname, "conversation.py"), clientName, mode, origin, MOCK_API_KEY];
        const { stdout } = await promisify(execFile)(ensurePython(), args);
        const turns = stdout
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line));
        assert.match(turns.pop().error, /was invalid at attempt 3/);
        assert.deepEqual(turns, EXPECTED_REFUND_TURNS);
      });
    }
  }
});

test("the example Worker forwards an upload above `maxBodyBytes` with its length", async () => {
  const countBytes = async (request) =>
    Response.json([request.headers.get("content-length"), (await request.bytes()).length]);
  upstream = { fetch: countBytes };
  const body = new Blob([new Uint8Array(33 * 1024 * 1024)], { type: "application/octet-stream" });
  const response = await exampleWorker.fetch("/v1/files", { method: "POST", body });
  assert.deepEqual(await response.json(), [String(body.size), body.size]);
});

test("the example Worker closes the upstream's stream when its client disconnects", async () => {
  const cancelled = Promise.withResolvers();
  const event = new TextEncoder().encode(formatSseEvent(createChunk({ content: "x".repeat(1000) })));
  const source = {
    pull: (controller) => controller.enqueue(event),
    cancel: () => cancelled.resolve("cancelled"),
  };
  upstream = { fetch: () => createSseResponse(new ReadableStream(source)) };
  const body = JSON.stringify({ ...refundRequest, stream: true });
  const reader = (
    await exampleWorker.fetch("/v1/chat/completions", { method: "POST", body })
  ).body.getReader();
  await reader.read();
  await reader.cancel();
  assert.equal(await cancelled.promise, "cancelled");
});
