import assert from "node:assert/strict";
import { test } from "node:test";
import OpenAI from "openai";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import { serveFetch } from "../support/mock-provider/server.js";
import { refundRequest, runCli, startGateway } from "./support.js";

const createStep = (cents) => ({ calls: [{ name: "refund", arguments: { cents } }] });
const createClient = (origin, apiKey = MOCK_API_KEY) =>
  new OpenAI({ baseURL: `${origin}/v1`, apiKey, maxRetries: 0, defaultQuery: { key: "secret" } });
const getArguments = ({ choices }) => JSON.parse(choices[0].message.tool_calls[0].function.arguments);

async function startWithMock(t, script, args = [], env = {}) {
  const upstream = await serveFetch(t, createMockProvider(script).fetch);
  return startGateway(t, ["--upstream", `${upstream}/v1`, ...args], { env });
}

test("retries and repairs, streamed or not, and logs one line without payloads or keys", async (t) => {
  const { origin, readLogLine } = await startWithMock(t, [0, "4321", 0, "4321"].map(createStep));
  assert.equal(new URL(origin).hostname, "127.0.0.1");
  const { completions } = createClient(origin).chat;
  for (const send of [
    () => completions.create(refundRequest),
    () => completions.stream(refundRequest).finalChatCompletion(),
  ]) {
    assert.deepEqual(getArguments(await send()), { cents: 4321 });
    assert.match(
      await readLogLine(),
      /^\S+Z POST \/v1\/chat\/completions 200 \d+ms model=small attempts=invalid,ok tools=refund repairs=string-to-number issues=minimum$/,
    );
  }
});

test("--tries limits the attempts", async (t) => {
  const { origin, readLogLine } = await startWithMock(t, [createStep(0)], ["--tries", "1"]);
  await assert.rejects(createClient(origin).chat.completions.create(refundRequest), { status: 422 });
  assert.match(await readLogLine(), / 422 .* attempts=invalid /);
});

test("--api-key-env sends the key only for a client that has the token", async (t) => {
  const args = ["--api-key-env", "UPSTREAM_KEY", "--token-env", "CLIENT_TOKEN"];
  const { origin } = await startWithMock(t, [createStep(1)], args, {
    UPSTREAM_KEY: MOCK_API_KEY,
    CLIENT_TOKEN: "token",
  });
  await assert.rejects(createClient(origin, "other").chat.completions.create(refundRequest), { status: 401 });
  assert.deepEqual(getArguments(await createClient(origin, "token").chat.completions.create(refundRequest)), {
    cents: 1,
  });
});

/** Sends a request that the upstream holds until `release` is called. */
async function startOpenRequest(t) {
  const [received, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const server = await startWithMock(t, () => {
    received.resolve();
    return released.promise;
  });
  const response = createClient(server.origin).chat.completions.create(refundRequest);
  await received.promise;
  return { ...server, response, release: () => released.resolve(createStep(1)) };
}

test("SIGTERM refuses new connections, finishes an open request, and exits with 0", async (t) => {
  const { origin, child, exited, readLogLine, response, release } = await startOpenRequest(t);
  child.kill("SIGTERM");
  assert.match(await readLogLine(), /^Finishing open requests/);
  await assert.rejects(fetch(origin));
  release();
  assert.deepEqual(getArguments(await response), { cents: 1 });
  assert.deepEqual(await exited, [0, null]);
});

test("a second signal ends an open request", async (t) => {
  const { child, exited, readLogLine, response } = await startOpenRequest(t);
  child.kill("SIGINT");
  await readLogLine();
  child.kill("SIGINT");
  await assert.rejects(response, OpenAI.APIConnectionError);
  assert.deepEqual(await exited, [0, null]);
});

test("a port that is in use is a usage error", async (t) => {
  const upstream = await serveFetch(t, () => new Response());
  const { status, stderr } = await runCli([
    "serve",
    "--upstream",
    upstream,
    "--port",
    new URL(upstream).port,
  ]);
  assert.equal(status, 2);
  assert.match(stderr, /the port is in use/);
});

const modelUrl = process.env.TOOLGATE_TEST_MODEL_URL;
const skip = !modelUrl && "TOOLGATE_TEST_MODEL_URL is not set to the base URL of a llama.cpp server";

test("delivers a real model's call", { skip }, async (t) => {
  const { origin, readLogLine } = await startGateway(t, ["--upstream", modelUrl, "--provider", "llama-cpp"]);
  const request = { ...refundRequest, tool_choice: "required", temperature: 0, max_tokens: 64 };
  const completion = await createClient(origin).chat.completions.stream(request).finalChatCompletion();
  assert.deepEqual(getArguments(completion), { cents: 30 });
  assert.match(await readLogLine(), / 200 .*ok tools=refund/);
});
