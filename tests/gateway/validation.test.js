// Requests that cannot be validated, and responses that fail validation.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createCall,
  createCallCompletion,
  createCompletion,
  createTestGateway,
  customCall,
  INVALID_ARGUMENTS,
  readStatusAndCode,
  refundRequest,
  refundTool,
  VALID_ARGUMENTS,
} from "./support.js";

const createRequestWithSchema = (parameters) => ({
  ...refundRequest,
  tools: [{ type: "function", function: { name: "t", parameters } }],
});

describe("the gateway returns 400 without an upstream request for", () => {
  const CASES = {
    "`n` greater than 1": [{ ...refundRequest, n: 2 }, "unsupported_parameter"],
    "`n` as a string": [{ ...refundRequest, n: "2" }, "unsupported_parameter"],
    "the legacy `functions` parameter": [
      { ...refundRequest, tools: undefined, functions: [refundTool.function] },
      "unsupported_parameter",
    ],
    "an unresolvable `$ref`": [createRequestWithSchema({ $ref: "#/$defs/gone" }), "unusable_schema"],
    "two different tools with the same name": [
      { ...refundRequest, tools: [refundTool, { type: "function", function: { name: "shop.refund" } }] },
      "unusable_schema",
    ],
    "a function and a custom tool with the same name": [
      { ...refundRequest, tools: [refundTool, { type: "custom", custom: { name: "shop.refund" } }] },
      "invalid_request",
    ],
    "a custom tool whose name matches a function's wire name": [
      { ...refundRequest, tools: [refundTool, { type: "custom", custom: { name: "Shop_Refund" } }] },
      "invalid_request",
    ],
    "a tool without the `function` envelope": [
      { ...refundRequest, tools: [refundTool.function] },
      "invalid_request",
    ],
    "`tools` that is not an array": [{ ...refundRequest, tools: refundTool }, "invalid_request"],
    "a `response_format` without a schema": [
      { ...refundRequest, response_format: { type: "json_schema" } },
      "invalid_request",
    ],
    "`messages` that is not an array": [{ ...refundRequest, messages: "Hi" }, "invalid_request"],
    "a NaN literal, which Python's JSON parser would accept": [
      JSON.stringify(refundRequest).replace("{", '{"x":NaN,'),
      "invalid_request",
    ],
    "a body that is an array": ["[]", "invalid_request"],
    "100,000 levels of nesting": [
      JSON.stringify(refundRequest).replace('"Refund an order."', `${"[".repeat(1e5)}${"]".repeat(1e5)}`),
      "invalid_request",
    ],
  };
  for (const [name, [request, code]] of Object.entries(CASES)) {
    test(name, async () => {
      const { post, upstreamRequests } = createTestGateway([
        createCallCompletion(createCall(INVALID_ARGUMENTS)),
      ]);
      assert.deepEqual(await readStatusAndCode(await post(request)), [400, code]);
      assert.equal(upstreamRequests.length, 0);
    });
  }
});

describe("the gateway returns an error instead of a call", () => {
  const twoChoices = {
    choices: [
      ...createCallCompletion(createCall(VALID_ARGUMENTS)).choices,
      ...createCallCompletion(createCall(INVALID_ARGUMENTS)).choices,
    ],
  };
  const CASES = {
    "with invalid arguments": [createCallCompletion(createCall(INVALID_ARGUMENTS)), 422],
    "to an unknown tool": [createCallCompletion(createCall(VALID_ARGUMENTS, "wire_money")), 422],
    "with incomplete JSON": [createCallCompletion(createCall('{"order":"A1","amount":12')), 422],
    'with `finish_reason` "length"': [
      createCompletion({ tool_calls: [createCall(VALID_ARGUMENTS)] }, "length"),
      422,
    ],
    'with `finish_reason` "content_filter"': [
      createCompletion({ tool_calls: [createCall(VALID_ARGUMENTS)] }, "content_filter"),
      422,
    ],
    "in a body that also has an `error`": [
      { ...createCallCompletion(createCall(VALID_ARGUMENTS)), error: { message: "overloaded" } },
      422,
    ],
    "with a duplicate key": [createCallCompletion(createCall('{"order":"A1","amount":1,"amount":400}')), 422],
    "with invalid arguments sent as an object": [
      createCallCompletion(createCall(JSON.parse(INVALID_ARGUMENTS))),
      422,
    ],
    'to a function tool, sent with type "custom"': [
      createCallCompletion({
        id: "c",
        type: "custom",
        custom: { name: "shop.refund", input: INVALID_ARGUMENTS },
      }),
      422,
    ],
    "to an undeclared custom tool": [createCallCompletion(customCall), 422],
    "in a second choice": [twoChoices, 422],
    "in the legacy `function_call` field": [
      createCompletion({ function_call: createCall(INVALID_ARGUMENTS).function }),
      502,
    ],
    "in a `tool_calls` that is not an array": [
      createCompletion({ tool_calls: createCall(INVALID_ARGUMENTS) }),
      502,
    ],
    "outside `choices`": [{ tool_calls: [createCall(INVALID_ARGUMENTS)] }, 502],
    "in a truncated response body": [
      JSON.stringify(createCallCompletion(createCall(INVALID_ARGUMENTS))).slice(0, -2),
      502,
    ],
  };
  for (const [name, [upstreamBody, status]] of Object.entries(CASES)) {
    test(name, async () => {
      const response = await createTestGateway([upstreamBody]).post();
      assert.equal(response.status, status);
      assert.equal(response.headers.get("x-should-retry"), "false");
      assert.deepEqual(Object.keys(await response.json()), ["error"]);
    });
  }

  test("to a tool whose schema does not compile", async () => {
    const { post, upstreamRequests } = createTestGateway([
      createCallCompletion(createCall('{"a":"x"}', "t")),
    ]);
    const response = await post(
      createRequestWithSchema({ type: "object", properties: { a: { type: "string", pattern: "(" } } }),
    );
    assert.deepEqual(await readStatusAndCode(response), [400, "unusable_schema"]);
    assert.ok(upstreamRequests.length <= 1);
  });

  test("that is valid only for another request's tool of the same name", async () => {
    const { post } = createTestGateway([createCallCompletion(createCall('{"a":5}', "t"))]);
    const createRequestWithMaximum = (maximum) =>
      createRequestWithSchema({ type: "object", properties: { a: { type: "integer", maximum } } });
    // Uses more schemas than the cache holds, so that some are evicted and compiled again.
    for (let requestIndex = 0; requestIndex < 600; requestIndex++) {
      const maximum = requestIndex % 300;
      assert.equal((await post(createRequestWithMaximum(maximum))).status, maximum < 5 ? 422 : 200);
    }
  });
});

test("formats are lenient by default, and exact with `formats: true`", async () => {
  for (const [schema, value, expectedStatuses] of [
    [{ format: "date-time" }, "2030-01-31T09:30:00", [200, 422]],
    [{ format: "time" }, "09:30:00", [200, 422]],
    [{ format: "uri" }, "https://köln.de/straße", [200, 422]],
    [{ pattern: "^\\w+$" }, "Müller", [200, 422]],
    [{ format: "date-time" }, "tomorrow", [422, 422]],
  ]) {
    const request = createRequestWithSchema({
      type: "object",
      properties: { a: { type: "string", ...schema } },
    });
    const completion = createCallCompletion(createCall(JSON.stringify({ a: value }), "t"));
    const getStatus = async (formats) =>
      (await createTestGateway([completion], { formats }).post(request)).status;
    assert.deepEqual([await getStatus(undefined), await getStatus(true)], expectedStatuses, value);
  }
});
