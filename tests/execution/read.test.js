// Behaviour of read, reply and execute that is common to all providers.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { responseFormat, toolkit } from "toolgate";
import {
  createCall,
  createPayToolkit,
  deepFreeze,
  getOutcomes,
  paySchema,
  providerFormats,
} from "../support/provider-formats.js";

for (const [
  provider,
  { createResponse, getAssistantMessages, createToolResults, getCallIds, truncationReasons, refusalReasons },
] of Object.entries(providerFormats)) {
  describe(provider, () => {
    test("execute validates every call and appends its result after the unmodified assistant turn", async () => {
      const { kit, paid } = createPayToolkit({ provider });
      const calls = [
        createCall("a", { amount: "5" }),
        createCall("b", { amount: 0 }),
        createCall("c", {}, "pey"),
      ];
      const response = deepFreeze(createResponse(calls, { text: "On it." }));
      const turn = await kit.execute(response);

      assert.deepEqual([turn.stop, turn.text, paid], ["tool-calls", "On it.", [{ amount: 5 }]]);
      assert.deepEqual(getOutcomes(turn), ["done", "rejected", "rejected"]);
      assert.equal(turn.calls[0].arguments, '{"amount":"5"}');
      assert.deepEqual(turn.messages, [
        ...getAssistantMessages(response),
        ...createToolResults([
          { id: "a", content: '{"receipt":1}' },
          { id: "b", content: kit.parse("pay", { amount: 0 }).feedback, isError: true },
          {
            id: "c",
            name: "pey",
            content: 'There is no tool named "pey". Did you mean "pay"?',
            isError: true,
          },
        ]),
      ]);
      const getSharedPart = (message) => (provider === "anthropic" ? message.content : message);
      assert.equal(getSharedPart(turn.messages[0]), getSharedPart(getAssistantMessages(response)[0]));
    });

    test("execute returns only the assistant messages for a turn without calls", async () => {
      const response = createResponse([], { text: "Paid." });
      const { stop, text, calls, messages } = await createPayToolkit({ provider }).kit.execute(response);
      assert.deepEqual([stop, text, calls, messages], ["end", "Paid.", [], getAssistantMessages(response)]);
    });

    for (const [stop, reasons] of [
      ["truncated", truncationReasons],
      ["refused", refusalReasons],
    ]) {
      test(`execute runs no call of a ${stop} turn, and returns a result for each`, async () => {
        const { kit, paid } = createPayToolkit({ provider });
        const output = responseFormat(paySchema, { provider });
        for (const finish of reasons) {
          const response = createResponse([createCall("a", { amount: 12 }), createCall("b", {}, "pa")], {
            finish,
          });
          const turn = await kit.execute(response);
          assert.deepEqual(
            [turn.stop, ...turn.calls.map((call) => call.reason)],
            [stop, stop, stop],
            `${finish}`,
          );
          assert.ok(turn.messages.length > getAssistantMessages(response).length);
          assert.equal(output.read(createResponse([], { text: '{"amount":12}', finish })).reason, stop);
        }
        assert.deepEqual(paid, []);
      });
    }

    test("a duplicate call id is replaced in a copy of the assistant turn and in its result", () => {
      const { kit } = createPayToolkit({ provider });
      const response = deepFreeze(
        createResponse([createCall("a", { amount: 1 }), createCall("a", { amount: 2 })]),
      );
      const turn = kit.read(response);
      const { id } = turn.calls[1];
      assert.match(id, /^[a-zA-Z0-9]{9}$/);
      assert.deepEqual(kit.reply(turn, [{ content: "x" }, { content: "y" }]), [
        ...getAssistantMessages(
          createResponse([createCall("a", { amount: 1 }), createCall(id, { amount: 2 })]),
        ),
        ...createToolResults([
          { id: "a", content: "x" },
          { id, content: "y" },
        ]),
      ]);
      assert.equal(kit.read(response).calls[1].id, id);
      assert.notEqual(kit.read(structuredClone(response)).calls[1].id, id);
    });

    test("missing call ids are generated", async () => {
      const callsWithoutIds = [undefined, "", "null"].map((id, index) =>
        createCall(id, { amount: index + 1 }),
      );
      const { calls, messages } = await createPayToolkit({ provider }).kit.execute(
        createResponse(callsWithoutIds),
      );
      const generatedIds = calls.map(({ id }) => id);
      assert.equal(new Set(generatedIds).size, 3);
      for (const id of generatedIds) assert.match(id, /^[a-zA-Z0-9]{9}$/);
      if (provider === "gemini") {
        assert.deepEqual(messages, [
          ...getAssistantMessages(createResponse(callsWithoutIds)),
          ...createToolResults(calls.map((call) => call.answer)),
        ]);
      } else {
        assert.deepEqual(getCallIds(messages), generatedIds);
      }
    });

    test("a lone surrogate is rejected in arguments and preserved elsewhere", () => {
      const { kit } = createPayToolkit({ provider });
      const response = createResponse([createCall("id\ud83d", { amount: 1, note: "\ud83d" })], {
        text: "a\udc00",
      });
      const turn = kit.read(response);
      assert.deepEqual([turn.text, turn.calls[0].issues[0].code], ["a\udc00", "lone-surrogate"]);
      assert.deepEqual(kit.reply(turn, [{ content: "b\ud83d" }]), [
        ...getAssistantMessages(response),
        ...createToolResults([{ id: "id\ud83d", content: "b\ud83d" }]),
      ]);
    });

    test('an error body gives stop "refused"', async () => {
      const turn = await createPayToolkit({ provider }).kit.execute({
        error: { message: "Overloaded", code: 529 },
      });
      assert.deepEqual(turn, {
        stop: "refused",
        text: "",
        calls: [],
        error: "Overloaded",
        messages: [],
        executedCalls: { version: 1, calls: [] },
      });
    });

    test("read throws for a value that is not a response of this provider", () => {
      const foreignResponse = providerFormats[
        provider === "anthropic" ? "gemini" : "anthropic"
      ].createResponse([]);
      for (const invalidResponse of [
        undefined,
        null,
        "text",
        5,
        [],
        {},
        foreignResponse,
        Promise.resolve(createResponse([])),
      ]) {
        assert.throws(() => createPayToolkit({ provider }).kit.read(invalidResponse), {
          name: "TypeError",
          message: /^expected a/,
        });
      }
    });

    test("responseFormat reads the text and ignores the reasoning", () => {
      const result = responseFormat(paySchema, { provider }).read(
        createResponse([], { text: '{"amount":3}' }),
      );
      assert.deepEqual(result, { ok: true, value: { amount: 3 }, repairs: [] });
    });
  });
}

test("a Gemini `request` in snake case constrains the calls", () => {
  const kit = toolkit([{ name: "pay", inputSchema: { type: "object" } }], { provider: "gemini" });
  const parts = [{ functionCall: { name: "pay", args: {} } }];
  const request = { tool_config: { function_calling_config: { mode: "NONE" } } };
  const { calls } = kit.read({ candidates: [{ content: { parts }, finishReason: "STOP" }] }, { request });
  assert.equal(calls[0].issues?.[0].code, "tool-not-allowed");
});
