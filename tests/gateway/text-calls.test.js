// Calls that the model wrote as text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRefundCall, runConversation } from "./conversations.js";
import { describeEachVariant, startConversation } from "./support.js";

const REFUND_25 = ["shop.refund", { order: "1001", amount: 25 }];
const options = { textCalls: true };

describeEachVariant((variant) => {
  const { name } = createRefundCall(variant.kind);
  const createMarkup = (amount) =>
    `<tool_call>\n<function=${name}>\n<parameter=order>\n1001\n</parameter>\n` +
    `<parameter=amount>\n${amount}\n</parameter>\n</function>\n</tool_call>`;

  /** Asserts the first turn, and that the conversation continues after it. */
  async function assertFirstTurn(t, steps, expectedText, expectedCalls, gatewayOptions = options) {
    const { conversation, requests } = startConversation(t, variant, [...steps, "Done."], gatewayOptions);
    const { text, calls } = await conversation.takeTurn();
    assert.deepEqual([text, calls], [expectedText, expectedCalls]);
    assert.equal(conversation.streamedText, variant.isStream ? expectedText : "");
    assert.equal((await conversation.takeTurn()).text, "Done.");
    return requests;
  }

  test("with `textCalls`, markup is delivered as a call, and only the prose before it as text", async (t) => {
    await assertFirstTurn(t, [{ thinking: "Hm.", text: `On it.\n${createMarkup(25)}` }], "On it.\n", [
      REFUND_25,
    ]);
  });

  test("with `textCalls`, a message that is only a call has no text", async (t) => {
    const json = JSON.stringify({ name, arguments: REFUND_25[1] });
    for (const text of [createMarkup(25), `\n\n${createMarkup(25)}\n${createMarkup(25)}`, json]) {
      await assertFirstTurn(t, [text], "", [REFUND_25]);
    }
  });

  test("with `textCalls`, an invalid call is retried transparently", async (t) => {
    const steps = [`On it.${createMarkup(9000)}`, `Sorry.${createMarkup(25)}`];
    const requests = await assertFirstTurn(t, steps, variant.isStream ? "On it." : "Sorry.", [REFUND_25]);
    assert.match(JSON.stringify(requests[1].body), /amount[^"]*500[^"]*9000/);
  });

  test("with `textCalls`, truncated markup is requested again with a doubled limit", async (t) => {
    const steps = [{ text: createMarkup(25).slice(0, 80), finish: "length" }, createMarkup(25)];
    const requests = await assertFirstTurn(t, steps, "", [REFUND_25], {
      ...options,
      parameters: { tokenLimit: 40 },
    });
    assert.match(JSON.stringify(requests[1].body), /okens":80/);
  });

  test("with `textCalls`, markup that the server also parsed is removed from the text", async (t) => {
    const step = { text: `On it.${createMarkup(25)}`, calls: [{ name, arguments: REFUND_25[1] }] };
    await assertFirstTurn(t, [step], "On it.", [REFUND_25]);
  });

  test("with `textCalls`, text that only begins like markup arrives whole", async (t) => {
    for (const text of ["1 < 2 and <b>bold</b> <tool", '{"total": 5} is the result.', "\n"]) {
      const { conversation } = startConversation(t, variant, [text], options);
      const turn = await conversation.takeTurn();
      assert.deepEqual(
        [turn.text, turn.calls, conversation.streamedText],
        [text, [], variant.isStream ? text : ""],
      );
    }
  });

  test("with `textCalls`, a call that remains invalid is an error", async (t) => {
    const { conversation } = startConversation(t, variant, [901, 902, 903].map(createMarkup), options);
    await assert.rejects(conversation.takeTurn(), /was invalid at attempt 3/);
    assert.equal(conversation.streamedText, "");
  });

  test("without `textCalls`, the model is asked for a real call, and the first text is delivered if none comes", async (t) => {
    const realCall = { calls: [{ name, arguments: REFUND_25[1] }] };
    const turns = await runConversation(
      startConversation(t, variant, [createMarkup(25), realCall, "Done."]).conversation,
    );
    assert.deepEqual(
      turns.map(({ calls }) => calls),
      [[REFUND_25], []],
    );

    const { text, calls } = await startConversation(
      t,
      variant,
      [1, 2, 3].map(createMarkup),
    ).conversation.takeTurn();
    assert.deepEqual([text, calls], [createMarkup(1), []]);
  });
});
