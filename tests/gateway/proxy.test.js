// Requests whose responses are not validated: which are refused, and how the others are forwarded.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { serveFetch } from "../support/mock-provider/server.js";
import { refundSchema } from "./conversations.js";
import {
  createCall,
  createCallCompletion,
  createChunk,
  createCompletion,
  createEventStream,
  createTestGateway,
  readFirstArguments,
  readStatusAndCode,
  refundRequest,
} from "./support.js";

const encoder = new TextEncoder();
const createByteStream = (...texts) => ReadableStream.from(texts.map((text) => encoder.encode(text)));
const responsesRequest = {
  input: "Hi",
  tools: [{ type: "function", name: "refund", parameters: refundSchema }],
};
const geminiRequest = { tools: [{ functionDeclarations: [{ name: "refund" }] }] };

describe("a request that cannot be validated gets a 400 that names the cause, unless its path is in `passthrough`", () => {
  for (const [path, request, cause] of [
    ["/responses", { ...responsesRequest, background: true }, /`background`/],
    ["/responses", { prompt: { id: "pmpt_1" } }, /`prompt`/],
    ["/chat/completions", { ...refundRequest, n: 2 }, /`n`/],
    ["/models/m:generateContent", { cachedContent: "c" }, /`cachedContent`/],
    ["/models/m:streamGenerateContent", geminiRequest, /`alt`/],
    ["/interactions", responsesRequest, /declares tools/],
    ["/messages/batches", { requests: [{ params: { tools: [{ name: "refund" }] } }] }, /declares tools/],
    ["/model/m/converse", { toolConfig: { tools: [{ toolSpec: {} }] } }, /declares tools/],
  ]) {
    test(`${path}: ${cause.source}`, async () => {
      const refusing = createTestGateway([{}], { passthrough: ["/other"] });
      const response = await refusing.post(request, { path: `/v1${path}` });
      assert.deepEqual([response.status, refusing.upstreamRequests.length], [400, 0]);
      assert.match((await response.json()).error.message, new RegExp(`${cause.source}.*\`passthrough\``));

      for (const entry of [path, `/v1${path}`, path.slice(path.search(/[/:][^/:]*$/))]) {
        const { post, upstreamRequests } = createTestGateway(["{ }"], { passthrough: [entry] });
        assert.equal(await (await post(request, { path: `/v1${path}` })).text(), "{ }");
        assert.equal(upstreamRequests[0].text, JSON.stringify(request));
      }
    });
  }
});

test("a request that can be validated still is on a path in `passthrough`", async () => {
  const call = { type: "function_call", call_id: "c", name: "refund", arguments: "{}" };
  const { post } = createTestGateway([{ status: "completed", output: [call] }], {
    passthrough: ["/responses"],
  });
  assert.equal((await post(responsesRequest, { path: "/v1/responses" })).status, 422);
});

test("tools are found in a long body on another path, wherever its chunks end", async () => {
  const body = createByteStream(
    '{"input":"',
    ...Array(20).fill("x".repeat(100_000)),
    '","too',
    'ls": [',
    "{}]}",
  );
  const response = await createTestGateway([{}]).post("", { path: "/v1/interactions", body, duplex: "half" });
  assert.deepEqual(await readStatusAndCode(response), [400, "unsupported_path"]);
});

test("a request is forwarded if no model can call the tools in it", async () => {
  for (const [path, request] of [
    ["/v1/messages/count_tokens", { tools: [{ name: "shop.refund" }] }],
    ["/v1/models/m:countTokens", { generateContentRequest: geminiRequest }],
    ["/v1/embeddings", { input: JSON.stringify(refundRequest) }],
    ["/v1/responses", { input: "Hi", background: true }],
  ]) {
    const { post, upstreamRequests } = createTestGateway([{}]);
    assert.equal((await post(request, { path })).status, 200);
    assert.equal(upstreamRequests[0].text, JSON.stringify(request));
  }
});

describe("a body on another path", () => {
  for (const contentType of ["multipart/form-data; boundary=b", "text/plain"]) {
    test(`reaches the upstream before it ends: ${contentType}`, async () => {
      const { readable, writable } = new TransformStream();
      writable.getWriter().write(encoder.encode("--b"));
      const echoFirstChunk = async (_url, { body }) => new Response((await body.getReader().read()).value);
      const { post } = createTestGateway([], { fetch: echoFirstChunk });
      const init = {
        path: "/v1/files",
        body: readable,
        duplex: "half",
        headers: { "content-type": contentType },
      };
      assert.equal(await (await post("", init)).text(), "--b");
    });
  }

  test("may exceed `maxBodyBytes`, and keeps its `content-length`", async (t) => {
    const upstream = await serveFetch(t, async (request) =>
      Response.json([request.headers.get("content-length"), (await request.bytes()).length]),
    );
    const { fetch: gatewayFetch } = createTestGateway([], { upstream, fetch: undefined, maxBodyBytes: 1000 });
    const origin = await serveFetch(t, gatewayFetch);
    const body = JSON.stringify({ input: "x".repeat(3_000_000) });
    for (const contentType of ["application/json", "application/octet-stream"]) {
      const response = await fetch(`${origin}/v1/files`, {
        method: "POST",
        body,
        headers: { "content-type": contentType },
      });
      assert.deepEqual(await response.json(), [String(body.length), body.length]);
    }
  });
});

describe("with `apiKey`", () => {
  const apiKey = "sk-sk-own-key";
  const options = { apiKey, authorize: () => true };
  const error = { message: `${apiKey} is over its quota` };

  test("an error under status 200 is redacted on every path", async () => {
    for (const [path, request] of [
      ["/v1/chat/completions", { messages: [] }],
      ["/v1/embeddings", { input: "Hi" }],
      ["/v1/responses", responsesRequest],
      ["/v1/models/m:generateContent", geminiRequest],
      ["/v1/messages", { tools: [{ name: "refund", input_schema: refundSchema }] }],
    ]) {
      for (const upstreamResponse of [{ error }, createEventStream({ error })]) {
        const response = await createTestGateway([upstreamResponse], options).post(request, { path });
        assert.match(await response.text(), /"\[redacted\] is over its quota"/, path);
      }
    }
  });

  test("the key is redacted from any field of a validated response, streamed or not", async () => {
    const warning = `${apiKey} expires soon`;
    for (const upstreamResponse of [
      { ...createCompletion({ content: "Hi" }), warning },
      createEventStream({ ...createChunk({ content: "Hi" }, "stop"), warning }),
      createEventStream({ object: "error", message: warning }),
    ]) {
      const text = await (await createTestGateway([upstreamResponse], options).post()).text();
      assert.deepEqual([text.includes(apiKey), text.includes("[redacted] expires soon")], [false, true]);
    }
  });

  test("redaction does not change validated arguments", async () => {
    const text = JSON.stringify({ order: "lm-studio", amount: 25 });
    const tools = [{ type: "function", function: { name: "shop_refund", parameters: {} } }];
    const { post } = createTestGateway([createCallCompletion(createCall(text))], {
      ...options,
      apiKey: "lm-studio",
    });
    assert.equal(await readFirstArguments(await post({ ...refundRequest, tools })), text);
  });

  test("the key is redacted if its slashes are escaped", async () => {
    const createError = () => new Response('{"error":"key\\/0123456789"}', { status: 401 });
    const { post } = createTestGateway([createError], { ...options, apiKey: "key/0123456789" });
    for (const request of [refundRequest, {}]) {
      assert.deepEqual(await (await post(request)).json(), { error: "[redacted]" });
    }
  });

  test("the key is redacted wherever the chunks end, and other bytes are unchanged", async () => {
    const text = `sk-${apiKey}${apiKey} ÿ sk-sk-own`;
    for (let splitIndex = 0; splitIndex <= text.length; splitIndex++) {
      const body = createByteStream(text.slice(0, splitIndex), text.slice(splitIndex));
      const response = await createTestGateway([new Response(body)], options).fetch(
        "https://gateway.test/v1/models",
      );
      assert.equal(await response.text(), "sk-[redacted][redacted] ÿ sk-sk-own");
    }
  });

  test("each protocol's credentials are sent, on other paths too", async () => {
    const bearer = { authorization: `Bearer ${apiKey}` };
    const version = { "anthropic-version": "2026-10-21" };
    for (const [path, headers, expectedHeaders] of [
      ["/v1/models", version, { ...version, ...bearer, "x-api-key": apiKey }],
      ["/v1/models?key=caller", { "x-goog-api-client": "js" }, { "x-goog-api-key": apiKey }],
      ["/openai/deployments/d/embeddings", { "api-key": "caller" }, { ...bearer, "api-key": apiKey }],
      [
        "/upload/v1beta/files",
        { "x-goog-api-key": "caller", "x-goog-upload-command": "start" },
        { "x-goog-api-key": apiKey, "x-goog-upload-command": "start" },
      ],
      ["/v1/threads/t/messages", { "x-api-key": "caller" }, bearer],
    ]) {
      const { fetch, upstreamRequests } = createTestGateway([{}], options);
      await fetch(`https://gateway.test${path}`, { headers });
      assert.deepEqual(upstreamRequests[0].headers, expectedHeaders);
      assert.doesNotMatch(upstreamRequests[0].url, /caller/);
    }
  });
});

test("the version in an Anthropic or Gemini path is kept unless `upstream` ends in one", async () => {
  for (const [upstream, path, expectedPath] of [
    ["", "/v1/messages", "/v1/messages"],
    ["/v1", "/v1/messages", "/v1/messages"],
    ["/anthropic", "/v1/messages", "/anthropic/v1/messages"],
    ["/v1/account/name/anthropic", "/v1/messages", "/v1/account/name/anthropic/v1/messages"],
    ["", "/v1/models/m:generateContent", "/v1/models/m:generateContent"],
    ["", "/v1beta/models/m:generateContent", "/v1beta/models/m:generateContent"],
    ["/v1beta", "/v1/models/m:generateContent", "/v1beta/models/m:generateContent"],
  ]) {
    const { post, upstreamRequests } = createTestGateway([{}], {
      upstream: `https://upstream.test${upstream}`,
    });
    await post({}, { path });
    assert.equal(upstreamRequests[0].url, `https://upstream.test${expectedPath}`);
  }
});

test("the gateway's own error has the format of the request's protocol", async () => {
  const { post } = createTestGateway([], { authorize: () => false });
  const readError = async (path) => await (await post({}, { path })).json();
  assert.equal((await readError("/v1/responses")).error.code, "unauthorized");
  const anthropic = await readError("/v1/messages");
  assert.deepEqual([anthropic.type, anthropic.error.type], ["error", "authentication_error"]);
  const { error } = await readError("/v1/models/m:generateContent");
  assert.deepEqual(
    [error.code, error.status, error.details[0].reason],
    [401, "UNAUTHENTICATED", "unauthorized"],
  );
});

test("a file that Google's client uploads as JSON may contain tools", async () => {
  const { post, upstreamRequests } = createTestGateway([{}]);
  await post(geminiRequest, {
    path: "/upload/v1beta/files",
    headers: { "content-type": "application/json" },
  });
  assert.deepEqual(upstreamRequests[0].body, geminiRequest);
});
