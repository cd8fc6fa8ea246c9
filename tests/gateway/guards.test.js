// Paths, credentials, origins and limits. The upstream is in memory, so no test in this file opens a socket.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gateway } from "toolgate/gateway";
import {
  createCall,
  createCallCompletion,
  createCompletion,
  createEventStream,
  createTestGateway,
  INVALID_ARGUMENTS,
  readStatusAndCode,
  refundRequest,
  UPSTREAM_URL,
  VALID_ARGUMENTS,
} from "./support.js";

const validCompletion = createCallCompletion(createCall(VALID_ARGUMENTS));

describe("gateway paths", () => {
  for (const path of [
    "/chat/completions",
    "/api/v1/chat/completions",
    "/v1/chat/completions/",
    "/v1//chat///completions",
    "/v1/Chat/COMPLETIONS",
    "/v1/chat/%63ompletions",
    "/v1/chat%2Fcompletions",
    "/v1/chat/completions;a=b",
    "/v1/chat/completions.json",
    "/v1/chat/completions%20",
    "/v1/models/../chat/./completions?x=1",
    "/v1/deployments/gpt/chat/completions",
  ]) {
    test(`a response to ${path} is validated`, async () => {
      assert.equal(
        (
          await createTestGateway([createCallCompletion(createCall(INVALID_ARGUMENTS))]).post(refundRequest, {
            path,
          })
        ).status,
        422,
      );
    });
  }

  for (const path of ["/v1/..%2fadmin", "/v1/%2e%2e%5cadmin", "/v1/..;/admin", "/v1/%252e%252e/admin"]) {
    test(`${path} is rejected with "invalid_path"`, async () => {
      assert.deepEqual(
        await readStatusAndCode(await createTestGateway([validCompletion]).post(refundRequest, { path })),
        [400, "invalid_path"],
      );
    });
  }

  for (const [upstream, requestUrl, expectedUrl] of [
    [
      UPSTREAM_URL,
      "https://gateway.test/v1/models/a%2Fb?after=x%20y",
      `${UPSTREAM_URL}/models/a%2Fb?after=x%20y`,
    ],
    [UPSTREAM_URL, "https://gateway.test/v1/../../admin", `${UPSTREAM_URL}/admin`],
    [UPSTREAM_URL, "https://gateway.test/v1beta/models", `${UPSTREAM_URL}/v1beta/models`],
    [
      `${UPSTREAM_URL}/?version=2`,
      "https://gateway.test/models?version=1",
      `${UPSTREAM_URL}/models?version=2`,
    ],
    ["https://upstream.test", "https://gateway.test//other.test/x", "https://upstream.test//other.test/x"],
    ["https://upstream.test", "https://gateway.test/v1/models", "https://upstream.test/models"],
    ["https://upstream.test", "https://upstream.test/v1/models", "https://upstream.test/v1/models"],
  ]) {
    test(`${requestUrl} is proxied to ${expectedUrl}`, async () => {
      const { fetch, upstreamRequests } = createTestGateway([{}], { upstream });
      await fetch(requestUrl);
      assert.deepEqual(
        [upstreamRequests[0].url, upstreamRequests[0].method, upstreamRequests[0].redirect],
        [expectedUrl, "GET", "manual"],
      );
    });
  }
});

describe("gateway credentials", () => {
  const headers = {
    authorization: "Bearer mine",
    "x-api-key": "mine",
    cookie: "a=b",
    "cf-access-jwt-assertion": "j",
  };
  const gatewayKeyOptions = {
    apiKey: "sk-own-key",
    authorize: (request) => request.headers.get("x-api-key") === "mine",
  };
  const contentTypeHeader = { "content-type": "text/plain;charset=UTF-8" };

  test("forwards the caller's API key headers, but not cookies or access tokens for the gateway's origin", async () => {
    const { post, upstreamRequests } = createTestGateway([validCompletion]);
    await post(refundRequest, { headers });
    assert.deepEqual(upstreamRequests[0].headers, {
      ...contentTypeHeader,
      authorization: "Bearer mine",
      "x-api-key": "mine",
    });
  });

  test("`apiKey` replaces all of the caller's credentials", async () => {
    const { post, upstreamRequests } = createTestGateway([validCompletion], gatewayKeyOptions);
    await post(refundRequest, { headers });
    assert.deepEqual(upstreamRequests[0].headers, {
      ...contentTypeHeader,
      authorization: "Bearer sk-own-key",
    });
  });

  test("`authorize` must return exactly `true`", async () => {
    for (const authorizeResult of [false, undefined, "no", new Response(null, { status: 403 })]) {
      const { post, upstreamRequests } = createTestGateway([validCompletion], {
        ...gatewayKeyOptions,
        authorize: async () => authorizeResult,
      });
      assert.deepEqual(await readStatusAndCode(await post(refundRequest, { path: "/v1/files" })), [
        401,
        "unauthorized",
      ]);
      assert.equal(upstreamRequests.length, 0);
    }
  });

  test("redacts `apiKey` from upstream errors", async () => {
    const error = { message: "Incorrect key sk-own-key" };
    for (const upstreamResponse of [
      Response.json({ error }, { status: 401, headers: { "x-debug": error.message } }),
      { error },
      createEventStream({ error }),
      () => Promise.reject(new TypeError(error.message)),
    ]) {
      const response = await createTestGateway([upstreamResponse], gatewayKeyOptions).post(refundRequest, {
        headers,
      });
      const responseText = `${[...response.headers]}${await response.text()}`;
      assert.match(responseText, /redacted|upstream_unreachable/);
      assert.doesNotMatch(responseText, /sk-own-key/);
    }
  });

  test("rejects an upstream redirect on a proxied path", async () => {
    const response = await createTestGateway([Response.redirect(`${UPSTREAM_URL}/moved`, 308)]).post(
      {},
      {
        path: "/v1/files",
      },
    );
    assert.equal(response.headers.get("location"), null);
    assert.deepEqual(await readStatusAndCode(response), [502, "upstream_redirect"]);
  });

  test("does not treat a Worker's `env` argument as a RequestInit", async () => {
    const { fetch, upstreamRequests } = createTestGateway([{}]);
    await fetch(
      new Request("https://gateway.test/v1/models"),
      { method: "DELETE", headers: { secret: "s" } },
      {},
    );
    assert.deepEqual([upstreamRequests[0].method, upstreamRequests[0].headers], ["GET", {}]);
  });
});

describe("gateway CORS", () => {
  const origin = "https://app.test";
  const ALLOW_ORIGIN = "access-control-allow-origin";
  const createPermissiveResponse = () =>
    Response.json(validCompletion, {
      headers: { [ALLOW_ORIGIN]: "*", "set-cookie": "a=b", "x-request-id": "r" },
    });

  test("drops the upstream's CORS and `set-cookie` headers", async () => {
    const { headers } = await createTestGateway([createPermissiveResponse]).post();
    assert.deepEqual(
      [ALLOW_ORIGIN, "set-cookie", "x-request-id"].map((name) => headers.get(name)),
      [null, null, "r"],
    );
  });

  test("rejects an origin that is not in `origins`", async () => {
    for (const origins of [undefined, ["https://other.test"]]) {
      const response = await createTestGateway([createPermissiveResponse], { origins }).post(refundRequest, {
        headers: { origin },
      });
      assert.equal(response.headers.get(ALLOW_ORIGIN), null);
      assert.deepEqual(await readStatusAndCode(response), [403, "origin_not_allowed"]);
    }
  });

  test("an origin in `origins` passes preflight without a key, and can read error responses", async () => {
    const { post } = createTestGateway([createPermissiveResponse], {
      origins: [origin],
      authorize: () => false,
    });
    const preflightHeaders = {
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization",
    };
    const preflight = await post(refundRequest, {
      method: "OPTIONS",
      body: null,
      headers: { origin, ...preflightHeaders },
    });
    assert.deepEqual([preflight.status, preflight.headers.get(ALLOW_ORIGIN)], [204, origin]);
    assert.equal(preflight.headers.get("access-control-allow-headers"), "authorization");
    const unauthorizedResponse = await post(refundRequest, { headers: { origin } });
    assert.deepEqual(
      [unauthorizedResponse.status, unauthorizedResponse.headers.get(ALLOW_ORIGIN)],
      [401, origin],
    );
  });
});

describe("gateway body limits", () => {
  const createInfiniteBody = () =>
    new ReadableStream({ pull: (body) => body.enqueue(new Uint8Array(65_536)) });

  test('an infinite request to a model fails with "request_too_large"', async () => {
    const { post } = createTestGateway([validCompletion]);
    const response = await post(refundRequest, { body: createInfiniteBody(), duplex: "half" });
    assert.deepEqual(await readStatusAndCode(response), [413, "request_too_large"]);
  });

  test("the default limit admits four photos of 5 MB in base64", async () => {
    const photo = {
      type: "image_url",
      image_url: { url: `data:image/jpeg;base64,${"A".repeat(6_700_000)}` },
    };
    const { post } = createTestGateway([validCompletion]);
    const messages = [{ role: "user", content: Array(4).fill(photo) }];
    assert.equal((await post({ ...refundRequest, messages })).status, 200);
  });

  test('an infinite upstream body fails with "upstream_too_large"', async () => {
    assert.deepEqual(
      await readStatusAndCode(await createTestGateway([new Response(createInfiniteBody())]).post()),
      [502, "upstream_too_large"],
    );
  });

  test("a request of escape sequences is forwarded intact", async () => {
    const content = '"\n'.repeat(2_500_000);
    const { post, upstreamRequests } = createTestGateway([validCompletion]);
    assert.equal((await post({ ...refundRequest, messages: [{ role: "user", content }] })).status, 200);
    assert.ok(upstreamRequests[0].body.messages[0].content === content);
  });
});

describe("gateway() throws a TypeError that contains no secret for the invalid options", () => {
  const authorize = () => true;
  for (const [options, message] of [
    [{ upstream: undefined }, /http or https/],
    [{ upstream: "localhost:8080/v1" }, /http or https/],
    [{ upstream: "https://me:secret@upstream.test" }, /no credentials/],
    [{ apiKey: "secret" }, /authorize/],
    [{ apiKey: undefined, authorize }, /unset/],
    [{ apiKey: "secret\n", authorize }, /line break/],
    [{ provider: "bedrock" }, /one of/],
    [{ passthrough: "/responses" }, /passthrough/],
    [{ passthrough: ["responses"] }, /passthrough/],
    [{ repeatable: "roll" }, /repeatable/],
    [{ allowMissingFinishReason: "m" }, /allowMissingFinishReason/],
    [{ onEvent: true }, /onEvent/],
    [{ tracer: {} }, /tracer/],
    [{ origins: ["*"] }, /origins/],
    [{ origins: "https://app.test" }, /origins/],
    [{ tries: 0 }, /tries/],
    [{ unknownKeys: "drop" }, /drop|unknownKeys/],
    [{ maxBodyBytes: Number.NaN }, /maxBodyBytes/],
  ]) {
    test(JSON.stringify(options), () => {
      const isExpectedError = (error) =>
        error instanceof TypeError && message.test(error.message) && !/secret/.test(error.message);
      assert.throws(() => gateway({ upstream: UPSTREAM_URL, ...options }), isExpectedError);
    });
  }
});

test("redacts `apiKey` from an error beside or inside a choice", async () => {
  const apiKey = "sk-the-gateways-own";
  const error = { message: `${apiKey} is over its quota` };
  const { choices } = createCompletion({ content: "Hel" });
  for (const upstreamResponse of [{ choices, error }, { choices: [{ ...choices[0], error }] }]) {
    const { post } = createTestGateway([upstreamResponse], { apiKey, authorize: () => true });
    assert.match(await (await post()).text(), /"\[redacted\] is over its quota"/);
  }
});

test("does not redact a short placeholder `apiKey`", async () => {
  const { post } = createTestGateway([createCompletion({ content: "Hello." })], {
    apiKey: "n",
    authorize: () => true,
  });
  assert.equal((await post()).headers.get("content-type"), "application/json");
});
