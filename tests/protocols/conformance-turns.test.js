// What every adapter must do with a response and a stream. The mock provider checks each history.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { writeMalformedFeedback } from "../../js/execution/write-messages.ts";
import { createErrorResponse } from "../../js/protocols/read-response.ts";
import { readServerError } from "../../js/protocols/server-error.ts";
import { getTurnReader, toolkit } from "../../js/toolkit/toolkit.ts";
import { officialClients } from "../support/mock-provider/clients.js";
import { createMockProvider } from "../support/mock-provider/index.js";
import { serveFetch } from "../support/mock-provider/server.js";
import { createPayToolkit, getOutcomes, paySchema } from "../support/provider-formats.js";
import { createAdapterFixture, payCall, protocolNames, toolChoices } from "./support.js";

const createReader = (provider) =>
  getTurnReader(toolkit([{ name: "pay", inputSchema: paySchema }], { provider }));

const validCall = payCall({ amount: 5 });
const fullStep = {
  thinking: "The bill is due.",
  text: "Paying both now.",
  calls: [validCall, payCall({ amount: 0 })],
};

function assemble(kit, events, options) {
  const chunks = kit.chunks(options);
  return { chunks, deltas: events.flatMap((event) => chunks.push(event)) };
}

for (const name of protocolNames) {
  describe(name, () => {
    for (const isStream of [false, true]) {
      test(`the official client continues after ${isStream ? "a streamed" : "a buffered"} turn`, async (t) => {
        const { provider, connect, createParameters, createUserMessage } = officialClients[name];
        const mock = createMockProvider([fullStep, "Paid."]);
        const { send, stream } = connect(await serveFetch(t, mock.fetch));
        const { kit, paid } = createPayToolkit({ provider });
        const messages = [createUserMessage("Pay the bill.")];

        async function runTurn() {
          const request = createParameters({ messages, tools: kit.definitions });
          if (!isStream) return kit.execute(await send(request), { request });
          const chunks = kit.chunks({ request });
          for await (const event of await stream(request)) chunks.push(event);
          return kit.execute(chunks.end());
        }
        const first = await runTurn();
        messages.push(...first.messages);
        const second = await runTurn();
        assert.deepEqual(
          [first.stop, first.text, getOutcomes(first)],
          ["tool-calls", fullStep.text, ["done", "rejected"]],
        );
        assert.deepEqual([second.stop, second.text, paid], ["end", "Paid.", [{ amount: 5 }]]);
      });
    }

    test("a stream reads and replays like the buffered response, and its deltas concatenate to it", async () => {
      const [buffered, streamed] = [0, 1].map(() => createAdapterFixture(name, [fullStep]));
      const { kit, read } = buffered;
      const body = await buffered.send(buffered.createRequest());
      const { chunks, deltas } = assemble(kit, await streamed.fetchEvents(streamed.createRequest()));

      assert.deepEqual(
        await kit.execute(chunks.end()).then((turn) => turn.messages[0]),
        (await kit.execute(body)).messages[0],
      );
      assert.deepEqual(read(chunks.response()), read(body));
      assert.deepEqual(read(body).usage, { inputTokens: 10, outputTokens: 5, reasoningTokens: 0 });
      const joinDeltas = (index) =>
        deltas
          .filter((delta) => delta.index === index)
          .map((delta) => delta.text ?? delta.arguments)
          .join("");
      assert.deepEqual([undefined, 0, 1].map(joinDeltas), [fullStep.text, '{"amount":5}', '{"amount":0}']);
    });

    test("no prefix of a stream has an accepted call before the finish reason", async () => {
      const { kit, fetchEvents, createRequest } = createAdapterFixture(name, [fullStep]);
      const chunks = kit.chunks();
      for (const event of await fetchEvents(createRequest())) {
        chunks.push(event);
        const { stop, calls } = chunks.end();
        assert.deepEqual(
          [stop, calls.some((call) => call.ok)],
          chunks.finished ? ["tool-calls", true] : ["truncated", false],
        );
      }
      assert.equal(chunks.finished, true);
    });

    test("a stream without a finish reason is incomplete, unless `allowMissingFinishReason` is set", async () => {
      const { kit, read, fetchEvents, createRequest } = createAdapterFixture(name, [
        { calls: [validCall], isInterrupted: true },
      ]);
      const events = await fetchEvents(createRequest());
      assert.equal(read(assemble(kit, events).chunks.response()).finishReason.unified, "incomplete");
      assert.deepEqual(
        assemble(kit, events, { allowMissingFinishReason: true }).chunks.end().calls[0].value,
        { amount: 5 },
      );
    });

    test("an error event rejects the calls that came before it", async () => {
      const { kit, protocol, fetchEvents, createRequest } = createAdapterFixture(name, [
        { calls: [validCall] },
      ]);
      const body = protocol.writeError({ status: 502, code: "overloaded", message: "Overloaded" });
      const data = protocol.streamFormat.createWriter({ request: {} }).writeError(body);
      const { stop, error, calls } = assemble(kit, [
        ...(await fetchEvents(createRequest())),
        data,
      ]).chunks.end();
      assert.deepEqual([stop, error, calls[0].ok], ["refused", "Overloaded", false]);
    });

    test("`maxLength` counts content, not the envelopes of events", async () => {
      const text = "x".repeat(7000);
      const steps = [
        { text },
        { thinking: text, text: "." },
        { calls: [payCall({ amount: 5, note: text })] },
      ];
      const { kit, fetchEvents, createRequest } = createAdapterFixture(name, steps);
      for (const _step of steps) {
        const events = await fetchEvents(createRequest());
        assert.equal(assemble(kit, events, { maxLength: 9000 }).chunks.finished, true);
        const chunks = kit.chunks({ maxLength: 6000 });
        assert.throws(() => events.map((event) => chunks.push(event)), {
          name: "StreamLimitError",
          message: /6000 characters/,
        });
        assert.throws(() => chunks.push(events.at(-1)), RangeError);
        assert.equal(chunks.end().stop, "truncated");
      }
    });

    test("only an allowlisted finish reason permits execution", async () => {
      const reasons = [
        "interrupted",
        "timeout",
        "repetition",
        "server_timeout",
        "compaction",
        "a_new_reason",
        "length",
        "refusal",
      ];
      const { kit, paid, send, createRequest } = createAdapterFixture(
        name,
        reasons.map((finish) => ({ calls: [validCall], finish })),
      );
      for (const reason of reasons) {
        assert.match((await kit.execute(await send(createRequest()))).stop, /^(truncated|refused)$/, reason);
      }
      assert.deepEqual(paid, []);
    });

    test("a call that used the entire token limit is truncated, whatever the finish reason", async () => {
      const { kit, protocol, quirks, send, createRequest } = createAdapterFixture(name, [
        { calls: [validCall], usage: { output: 64 } },
      ]);
      const body = await send(createRequest());
      const readWithLimit = (limit) =>
        kit.read(body, { request: protocol.setTokenLimit(createRequest(), limit, quirks) });
      assert.deepEqual(
        [readWithLimit(64).stop, readWithLimit(64).calls[0].reason],
        ["truncated", "truncated"],
      );
      assert.equal(readWithLimit(65).calls[0].ok, true);
    });

    test("text that used the entire token limit is truncated, whatever the finish reason", async () => {
      const { kit, protocol, quirks, send, createRequest } = createAdapterFixture(name, [
        { text: "The total is 1", usage: { output: 64 } },
      ]);
      const body = await send(createRequest());
      const getStop = (limit) =>
        kit.read(body, { request: protocol.setTokenLimit(createRequest(), limit, quirks) }).stop;
      assert.deepEqual([getStop(64), getStop(65)], ["truncated", "end"]);
    });

    test("a call that the tool choice excludes is rejected with feedback", async () => {
      const { provider, send, createRequest } = createAdapterFixture(name, [
        { calls: [validCall, { ...validCall, name: "PAY" }] },
      ]);
      const kit = toolkit(
        ["pay", "refund"].map((name) => ({ name, inputSchema: paySchema })),
        { provider },
      );
      const body = await send(createRequest());
      const getFeedback = (request) => kit.read(body, { request }).calls.map((call) => call.feedback);
      const { none, required, only, allowed = only } = toolChoices[name];

      const noTools = "This call was not run: no tool may be called in this turn. Answer in text.";
      const otherTool = 'This call was not run: the only tools that may be called in this turn are "refund".';
      assert.deepEqual(getFeedback(none), [noTools, noTools]);
      for (const request of [only("refund"), allowed("refund")])
        assert.deepEqual(getFeedback(request), [otherTool, otherTool]);
      for (const request of [{}, required, only("pay"), allowed("pay")])
        assert.deepEqual(getFeedback(request), [undefined, undefined]);
    });

    test("text is a missing call only if the tool choice requires one", async () => {
      const { provider, send, createRequest } = createAdapterFixture(name, ["I would rather not."]);
      const body = await send(createRequest());
      const { none, required, only } = toolChoices[name];
      const isCallMissing = (request) => createReader(provider).read(body, { request }).isCallMissing;
      assert.deepEqual([required, only("pay"), none, {}].map(isCallMissing), [true, true, false, false]);
    });

    test("the server accepts the replay of invalid names, ids and arguments", async () => {
      const calls = [
        payCall('{"amount":12,"note":"do NOT refund unti', { id: "a" }),
        payCall("{amount: 5,}", { id: "a" }),
        payCall("", { id: "" }),
        { name: "multi_tool_use.parallel", arguments: "[5]" },
      ];
      const { kit, userMessage, send, fetchEvents, createRequest } = createAdapterFixture(name, [
        { thinking: "Hm", calls },
        "Sorry.",
      ]);
      const { messages } = await kit.execute(assemble(kit, await fetchEvents(createRequest())).chunks.end());
      assert.equal(kit.read(await send(createRequest([userMessage, ...messages]))).text, "Sorry.");
    });

    test("a result's media is a native block or is named, and is never sent as text", async () => {
      const { kit, userMessage, send, createRequest } = createAdapterFixture(name, [
        { calls: [validCall] },
        "Seen.",
      ]);
      const blocks = [
        { type: "text", text: "Receipt:" },
        { type: "image", mimeType: "image/png", data: "UE5H" },
        { type: "document", mimeType: "application/pdf", data: "UERG", name: "receipt.pdf" },
        { type: "document", mimeType: "application/zip", data: "WklQ", name: "all.zip" },
      ];
      const messages = kit.reply(kit.read(await send(createRequest())), [{ content: "", blocks }]);
      await send(createRequest([userMessage, ...messages]));
      const json = JSON.stringify(messages.at(-1));
      const hasMedia = name !== "openai-chat";
      assert.deepEqual(
        ["UE5H", "UERG", "WklQ"].map((data) => json.includes(data)),
        [hasMedia, hasMedia, false],
      );
      assert.match(json, /Receipt:.*all\.zip.* is not shown/);
    });

    test("the server accepts the feedback on a call that it rejected itself", async () => {
      const { kit, provider, protocol, userMessage, send, createRequest } = createAdapterFixture(name, [
        "Sorry.",
      ]);
      const failed_generation = '<function=pay>{"amount": 0}</function>';
      const error = readServerError(
        { error: { code: "tool_use_failed", message: "Failed", failed_generation } },
        400,
      );
      const messages = writeMalformedFeedback(
        protocol,
        createErrorResponse(error),
        createReader(provider).registry,
      );
      await send(createRequest([userMessage, ...messages]));
      const [assistant, user] = messages.flatMap(protocol.readMessage);
      assert.equal(assistant.text, failed_generation);
      assert.ok(user.text.endsWith(kit.parse("pay", { amount: 0 }).feedback));
    });
  });
}

for (const name of protocolNames.filter((name) => name !== "gemini")) {
  test(`${name}: streamed arguments are validated as the model wrote them`, async () => {
    const texts = [
      '{"amount":12,"note":"do NOT refund unti',
      '{"amount":12,"amount":9000}',
      '{"amount": 1, "note": 12345678901234567890}',
    ];
    const { kit, fetchEvents, createRequest } = createAdapterFixture(name, [
      { calls: texts.map((text) => payCall(text)) },
    ]);
    const { chunks } = assemble(kit, await fetchEvents(createRequest()));
    for (const { calls } of [chunks.end(), kit.read(JSON.parse(JSON.stringify(chunks.response())))]) {
      assert.deepEqual(
        calls.map((call) => call.reason ?? call.value.note),
        ["truncated", "ambiguous", "12345678901234567890"],
      );
    }
  });
}
