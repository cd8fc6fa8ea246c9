// Request and response data that the gateway must forward unchanged.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createCall,
  createCallCompletion,
  createCompletion,
  createTestGateway,
  customCall,
  customTool,
  INVALID_ARGUMENTS,
  readFirstArguments,
  readMessage,
  refundRequest,
  refundTool,
  VALID_ARGUMENTS,
} from "./support.js";

describe("the gateway preserves", () => {
  const EXACT_FIELDS =
    '"x":[12345678901234567891,1.0,-0,1e400,1E-7,"1.0","\\\\",2.0,"\\" 3.0",{"\\u0000number":"5"}],"__proto__":{"a":1}';

  test("number literals and unknown fields, in both directions and in a retry", async () => {
    const addExactFields = (json) => JSON.stringify(json).replace("{", `{${EXACT_FIELDS},`);
    const { post, upstreamRequests } = createTestGateway([
      createCallCompletion(createCall(INVALID_ARGUMENTS)),
      addExactFields(createCallCompletion(createCall(VALID_ARGUMENTS))),
    ]);
    assert.ok((await (await post(addExactFields(refundRequest))).text()).includes(EXACT_FIELDS));
    assert.deepEqual(
      upstreamRequests.map(({ text }) => text.includes(EXACT_FIELDS)),
      [true, true],
    );
  });

  test("the bytes of a request with nothing to validate, and of its response", async () => {
    const [request, upstreamBody] = ['{ "n": 2, "tools": [],\n"messages": [] }', '{ "choices" : [] }'];
    const { post, upstreamRequests } = createTestGateway([upstreamBody]);
    assert.equal(await (await post(request)).text(), upstreamBody);
    assert.equal(upstreamRequests[0].text, request);
  });

  test("the text of a long message, unless a call in it is converted", async () => {
    const content = "Refund it. ".repeat(100);
    const userMessage = `{ "role": "user", "content": "${content}\\u00e9" }`;
    const messages = [
      "?",
      { role: "assistant", content, tool_calls: [createCall(VALID_ARGUMENTS, "shop.refund")] },
    ];
    const { post, upstreamRequests } = createTestGateway([createCompletion({ content: "ok" })]);
    await post(JSON.stringify({ ...refundRequest, messages }).replace('"?"', userMessage));
    assert.ok(upstreamRequests[0].text.includes(userMessage));
    assert.deepEqual(upstreamRequests[0].body.messages[1].tool_calls, [createCall(VALID_ARGUMENTS)]);
  });

  test("the exact text of valid arguments", async () => {
    const rawArguments = '{ "order": "A\\u0031", "amount": 25.0 }';
    assert.equal(
      await readFirstArguments(
        await createTestGateway([createCallCompletion(createCall(rawArguments))]).post(),
      ),
      rawArguments,
    );
  });

  test("the digits of 1.0 in repaired arguments, with or without a long string", async () => {
    for (const order of ["A1", "A".repeat(5000)]) {
      const { post } = createTestGateway([
        createCallCompletion(createCall(`{order: "${order}", amount: 1.0}`)),
      ]);
      assert.equal(await readFirstArguments(await post()), `{"order":"${order}","amount":1.0}`);
    }
  });

  test("the decimal digits of repaired arguments", async () => {
    const response = await createTestGateway([
      createCallCompletion(createCall("{order: 'A1', amount: 0.123456789012345678901}")),
    ]).post();
    assert.equal(await readFirstArguments(response), '{"order":"A1","amount":0.123456789012345678901}');
  });

  test("the digits of arguments sent as an object", async () => {
    const rawArguments = '{"order":"A1","amount":2.50}';
    for (const toolCall of [createCall("?"), { name: "shop_refund", arguments: "?" }]) {
      const upstreamBody = JSON.stringify(createCallCompletion(toolCall)).replace('"?"', rawArguments);
      assert.equal(await readFirstArguments(await createTestGateway([upstreamBody]).post()), rawArguments);
    }
  });

  test("history arguments that are not JSON or contain a 64-bit integer", async () => {
    const { post, upstreamRequests } = createTestGateway([createCompletion({ content: "ok" })], {
      provider: "openai",
    });
    const rawArguments = ["{oops", '{"order":"A1","amount":9007199254740993}'];
    await post({
      ...refundRequest,
      messages: [
        { role: "assistant", tool_calls: rawArguments.map((args) => createCall(args, "shop.refund")) },
      ],
    });
    const [invalidCall, encodedCall] = upstreamRequests[0].body.messages[0].tool_calls;
    assert.deepEqual(invalidCall, createCall("{oops"));
    assert.match(encodedCall.function.arguments, /"amount":9007199254740993,"currency":null/);
  });

  test("unknown fields of tools and calls, and non-function tools", async () => {
    const signedCall = { ...createCall(VALID_ARGUMENTS), extra_content: { signature: "s" } };
    const { post, upstreamRequests } = createTestGateway([createCallCompletion(customCall, signedCall)]);
    const tools = [customTool, { ...refundTool, cache_control: { ttl: 1 } }, { type: "web_search" }];
    const tool_choice = {
      type: "allowed_tools",
      allowed_tools: { mode: "auto", tools: [customTool, { function: { name: "shop.refund" } }] },
    };
    const { tool_calls } = await readMessage(await post({ ...refundRequest, tools, tool_choice }));
    assert.deepEqual(tool_calls, [
      customCall,
      { ...signedCall, function: { name: "shop.refund", arguments: VALID_ARGUMENTS } },
    ]);
    const [first, second, third] = upstreamRequests[0].body.tools;
    assert.deepEqual([first, second.cache_control, third], [customTool, { ttl: 1 }, tools[2]]);
    assert.deepEqual(upstreamRequests[0].body.tool_choice.allowed_tools.tools, [
      customTool,
      { function: { name: "shop_refund" } },
    ]);
  });

  test("truncated text, a refusal, and an error with status 200", async () => {
    for (const upstreamBody of [
      createCompletion({ content: "Well" }, "length"),
      createCompletion({ refusal: "No." }),
      { error: { code: 1 } },
    ]) {
      const { post, upstreamRequests } = createTestGateway([upstreamBody]);
      assert.deepEqual(await (await post()).json(), upstreamBody);
      assert.equal(upstreamRequests.length, 1);
    }
  });
});

test("a tool's `strict` is forwarded unless the gateway's `strict` option overrides it", async () => {
  const request = {
    ...refundRequest,
    tools: [{ ...refundTool, function: { ...refundTool.function, strict: true } }],
  };
  for (const [strict, expected] of [
    [undefined, true],
    [false, false],
  ]) {
    const { post, upstreamRequests } = createTestGateway([createCompletion({ content: "ok" })], { strict });
    await post(request);
    assert.equal(upstreamRequests[0].body.tools[0].function.strict, expected);
  }
});
