// What holds in every protocol, streamed or not, as seen by its official client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createMockProvider, MOCK_API_KEY } from "../support/mock-provider/index.js";
import {
  createRefundCall,
  createRefundScript,
  EXPECTED_REFUND_TURNS,
  refundSchema,
  runConversation,
} from "./conversations.js";
import { describeEachVariant, startConversation } from "./support.js";

const REFUND_25 = ["shop.refund", { order: "A1", amount: 25 }];
const CLOSE_CALL = { name: "close", arguments: { order: "A1" } };
const getHistory = ({ body }) => body.messages ?? body.input ?? body.contents;
const getHistoryText = (request) => JSON.stringify(getHistory(request));
const getTokenLimit = ({ body }) =>
  body.max_tokens ?? body.max_output_tokens ?? body.generationConfig.maxOutputTokens;

describeEachVariant((variant) => {
  const { kind, isStream } = variant;
  const createRefundStep = (amount, fields) => ({ calls: [createRefundCall(kind, amount)], ...fields });
  const validStep = createRefundStep(25);

  test("invalid calls are retried transparently, repairable ones arrive repaired, and the conversation continues", async (t) => {
    const { conversation, requests } = startConversation(t, variant, createRefundScript(kind));
    assert.deepEqual(await runConversation(conversation), EXPECTED_REFUND_TURNS);
    assert.match(getHistoryText(requests[1]), /not run.*amount.*500.*9000/);
    assert.doesNotMatch(getHistoryText(requests.at(-1)), /900\d|__tg_/);
  });

  test("a call that remains invalid is an error that the client throws", async (t) => {
    const script = [901, 902, 903].map((amount) => createRefundStep(amount, { text: "On it." }));
    const { conversation } = startConversation(t, variant, script);
    await assert.rejects(conversation.takeTurn(), /was invalid at attempt 3.*amount/s);
  });

  test("an upstream error reaches the client, on the first attempt and on a retry", async (t) => {
    const errorStep = { status: 429, message: "Slow down" };
    for (const script of [[errorStep], [createRefundStep(9000), errorStep]]) {
      await assert.rejects(startConversation(t, variant, script).conversation.takeTurn(), /Slow down/);
    }
  });

  test("`apiKey` replaces the caller's credentials", async (t) => {
    const options = { apiKey: MOCK_API_KEY, authorize: () => true, parameters: { apiKey: "caller-token" } };
    const { conversation, requests } = startConversation(t, variant, [validStep], options);
    assert.deepEqual((await conversation.takeTurn()).calls, [REFUND_25]);
    assert.doesNotMatch(JSON.stringify([...requests[0].headers, requests[0].url]), /caller-token/);
  });

  test("a call that the tool choice excludes is rejected with feedback", async (t) => {
    const named = startConversation(t, variant, [{ calls: [CLOSE_CALL] }, validStep], {
      parameters: { toolChoice: { name: "shop.refund" } },
    });
    assert.deepEqual((await named.conversation.takeTurn()).calls, [REFUND_25]);
    assert.match(getHistoryText(named.requests[1]), /only tools that may be called/);

    const none = startConversation(t, variant, [validStep, "No."], { parameters: { toolChoice: "none" } });
    const { text, calls } = await none.conversation.takeTurn();
    assert.deepEqual([text, calls], ["No.", []]);
  });

  test("prose in place of a required call is retried, and then is an error", async (t) => {
    const options = { parameters: { toolChoice: "required" } };
    const { conversation } = startConversation(t, variant, ["Sure.", validStep, validStep], options);
    assert.deepEqual((await conversation.takeTurn()).calls, [REFUND_25]);
    await conversation.takeTurn();
    const failing = startConversation(t, variant, ["No.", "No!", "Never."], options);
    await assert.rejects(
      failing.conversation.takeTurn(),
      /required by the tool choice, but missing at attempt 3/,
    );
  });

  test("a truncated call is requested again with a doubled limit and the same history", async (t) => {
    const truncatedSteps = [
      createRefundStep(2, { finish: "length", thinking: "Hm." }),
      { calls: [{ ...CLOSE_CALL, arguments: {} }], usage: { output: 40 } },
    ];
    for (const step of truncatedSteps) {
      const script = [step, { ...validStep, thinking: "Again." }, "Done."];
      const { conversation, requests } = startConversation(t, variant, script, {
        parameters: { tokenLimit: 40 },
      });
      assert.deepEqual((await conversation.takeTurn()).calls, [REFUND_25]);
      assert.deepEqual([getTokenLimit(requests[1]), getHistory(requests[1])], [80, getHistory(requests[0])]);
      assert.equal((await conversation.takeTurn()).text, "Done.");
    }
  });

  test("a call with an unknown finish reason is not delivered", async (t) => {
    for (const finish of ["interrupted", "timeout", "repetition", "server_timeout", "compaction", "novel"]) {
      const { conversation } = startConversation(t, variant, () => ({ ...validStep, finish }));
      await assert.rejects(conversation.takeTurn(), /did not finish|was withheld/);
    }
  });

  test("prose that mentions a call is delivered as text", async (t) => {
    for (const text of [
      'Done. I called shop_refund({"order":"A1","amount":25}) and it succeeded.',
      'I would send {"name":"close","arguments":{"order":"A1"}}. Please confirm.',
    ]) {
      const turn = await startConversation(t, variant, [text]).conversation.takeTurn();
      assert.deepEqual([turn.text, turn.calls], [text, []]);
    }
  });

  test("a call that the server rejects as malformed is retried with its failed generation", async (t) => {
    const failed_generation = '<tool_call>{"name":"close","arguments":{"order":[1,2]}}</tool_call>';
    const error = { code: "tool_use_failed", message: "Failed to call a function.", failed_generation };
    const script = [
      { status: 400, body: { error } },
      { ...validStep, text: "On it.", thinking: "Hm." },
      "Done.",
    ];
    const { conversation, requests } = startConversation(t, variant, script);
    const { text, calls } = await conversation.takeTurn();
    assert.deepEqual([text, calls], ["On it.", [REFUND_25]]);
    assert.match(getHistoryText(requests[1]), /\[1,2\].*could not be parsed.*order/);
    assert.equal((await conversation.takeTurn()).text, "Done.");
  });

  test("identical calls in one turn are delivered once, unless the tool is in `repeatable`", async (t) => {
    const script = [
      { calls: [createRefundCall(kind, 25), CLOSE_CALL, createRefundCall(kind, "25")] },
      "Done.",
    ];
    const close = ["close", CLOSE_CALL.arguments];
    for (const [repeatable, expected] of [
      [undefined, [REFUND_25, close]],
      [["shop.refund"], [REFUND_25, close, REFUND_25]],
    ]) {
      const turns = await runConversation(startConversation(t, variant, script, { repeatable }).conversation);
      assert.deepEqual([turns[0].calls, turns[1].text], [expected, "Done."]);
    }
  });

  test("structured output is retried and repaired, and only the valid text is streamed", async (t) => {
    const script = [
      { thinking: "Hm.", text: '{"order":"A1","amount":9000}' },
      { thinking: "Less.", text: "```json\n{order: 'A1', amount: 2.50}\n```" },
    ];
    const { conversation } = startConversation(t, variant, script, {
      parameters: { outputSchema: refundSchema },
    });
    const expected = '{"order":"A1","amount":2.50}';
    assert.equal((await conversation.takeTurn()).text, expected);
    assert.equal(conversation.streamedText, isStream ? expected : "");
  });

  if (!isStream) return;

  test("text reaches the client while the upstream is still streaming", async (t) => {
    const textReceived = Promise.withResolvers();
    const provider = createMockProvider([{ ...validStep, thinking: "Hm.", text: "On it." }]);
    const blockAtCall = new TransformStream({
      async transform(chunk, controller) {
        if (/"name":"shop.refund"(?!,"parameters)/.test(new TextDecoder().decode(chunk)))
          await textReceived.promise;
        controller.enqueue(chunk);
      },
    });
    const { conversation } = startConversation(t, variant, [], {
      async fetch(url, init) {
        const response = await provider.fetch(url, init);
        return new Response(response.body.pipeThrough(blockAtCall), response);
      },
      parameters: { onText: () => conversation.streamedText === "On it." && textReceived.resolve() },
    });
    assert.deepEqual((await conversation.takeTurn()).calls, [REFUND_25]);
  });

  test("a stream that is interrupted after a complete call is an error", async (t) => {
    const { conversation } = startConversation(t, variant, [{ ...validStep, isInterrupted: true }]);
    await assert.rejects(conversation.takeTurn(), /failed or ended early/);
  });

  test("a streamed call has the same size limit on a retry as on the first attempt", async (t) => {
    const order = "A".repeat(8000);
    const script = [createRefundStep(9000), { calls: [{ name: "close", arguments: { order } }] }];
    const { conversation } = startConversation(t, variant, script, { maxBodyBytes: 20_000 });
    assert.deepEqual((await conversation.takeTurn()).calls, [["close", { order }]]);
  });
});
