// What every adapter must do with a request, a history and HTTP. The mock provider checks each history.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { responseFormat } from "toolgate";
import { appendMessages, mapHistoryCalls, readHistory, sanitizeHistory } from "../../js/protocols/history.ts";
import { listTools } from "../../js/protocols/http-protocol.ts";
import { httpProtocols } from "../../js/protocols/http-protocols.ts";
import { readServerError } from "../../js/protocols/server-error.ts";
import { officialClients } from "../support/mock-provider/clients.js";
import { serveFetch } from "../support/mock-provider/server.js";
import { deepFreeze, paySchema } from "../support/provider-formats.js";
import { createAdapterFixture, payCall, protocolNames, toolChoices } from "./support.js";

const parseInput = ({ input }) => (typeof input === "string" ? JSON.parse(input) : input);

/** Runs one turn for each of `steps` with the model `"first"`, and returns the history. */
async function createHistory(name, steps) {
  const { kit, userMessage, send, createRequest } = createAdapterFixture(name, steps);
  const messages = [userMessage];
  for (const _step of steps) {
    messages.push(...(await kit.execute(await send(createRequest([userMessage], "first")))).messages);
  }
  return deepFreeze(messages);
}

for (const name of protocolNames) {
  describe(name, () => {
    const { protocol, provider, quirks, userMessage, createRequest, getPath } = createAdapterFixture(name);

    test("only this protocol matches its paths", () => {
      for (const path of [getPath(false), getPath(true)]) {
        assert.deepEqual(
          protocolNames.filter((other) => httpProtocols[other].matchesPath(path)),
          [name],
        );
        assert.equal(protocol.matchesPath(`${path}/count_tokens`), false);
      }
    });

    test("tools are listed and replaced", () => {
      const [tool] = listTools(protocol, createRequest());
      assert.deepEqual([tool.name, tool.isFunction, tool.schema.required[0]], ["pay", true, "amount"]);
      const replacement = { name: "bank_pay", description: "Pays.", schema: { type: "object" } };
      const [mapped] = listTools(
        protocol,
        protocol.mapTools(createRequest(), { mapTool: () => replacement }),
      );
      assert.deepEqual(
        { name: mapped.name, description: mapped.description, schema: mapped.schema },
        replacement,
      );
    });

    test("the tool choice is renamed, relaxed, and removed with the tools", () => {
      const request = deepFreeze({ ...createRequest(), ...toolChoices[name].only("bank.pay") });
      const readChoice = (request) => protocol.readConstraints(request).toolChoice;
      const renamed = readChoice(protocol.mapToolChoice(request, (tool) => tool.name.replace(".", "_")));
      assert.deepEqual([renamed.mode, renamed.allowed[0].name], ["required", "bank_pay"]);
      assert.equal(readChoice(protocol.relaxToolChoice(request)).mode, "auto");
      assert.equal(readChoice(protocol.relaxToolChoice(toolChoices[name].none)).mode, "none");
      assert.deepEqual(
        protocol.setTools(request, []),
        protocol.createRequest({ model: "m" }, "m", [userMessage]),
      );
    });

    test("the output format is set, read, replaced and removed", () => {
      const { format, schema } = responseFormat(paySchema, { provider });
      const readSchema = (request) => protocol.describeRequest(request, getPath()).outputFormat?.schema;
      const request = deepFreeze(protocol.setOutputMode(createRequest(), { type: "schema", format }));
      assert.deepEqual(readSchema(request), schema);
      const other = responseFormat({ type: "object", properties: { a: { type: "string" } } }, { provider });
      assert.deepEqual(readSchema(protocol.replaceOutputFormat(request, other.format)), other.schema);
      for (const type of ["json", "text"])
        assert.equal(readSchema(protocol.setOutputMode(request, { type })), undefined);
    });

    test("a request is described", () => {
      const describe = (request, isStream) =>
        protocol.describeRequest(protocol.normalizeRequest(request), getPath(isStream));
      assert.deepEqual([describe(createRequest()).issues, describe(createRequest()).isStream], [[], false]);
      assert.equal(describe(protocol.enableStreaming(createRequest(), quirks), true).isStream, true);
      const [issue] = describe({ ...createRequest(), tools: ["pay"] }).issues;
      assert.deepEqual([issue.code, issue.param, issue.concealsTools], ["invalid_request", "tools", true]);
    });

    test("added system and user text does not repeat a role", async () => {
      const { send, mock } = createAdapterFixture(name, ["Done."], { requiresAlternatingRoles: true });
      const messages = appendMessages(protocol, [userMessage], protocol.writeUserMessages(["In JSON."]));
      assert.equal(messages.length, 1);
      await send(
        protocol.addSystemText(protocol.addSystemText(createRequest(messages), "Be brief."), "Be exact."),
      );
      for (const pattern of [/Be brief.*Be exact/, /Pay the bill.*In JSON/])
        assert.match(JSON.stringify(mock.requests[0].body), pattern);
    });

    test("a history is read, and its calls are mapped together with their results", async () => {
      const calls = [payCall({ amount: 5 }), payCall({ amount: 6 })];
      const history = await createHistory(name, [{ text: "Paying.", calls }]);
      const mapped = mapHistoryCalls(protocol, history, (call) => ({
        ...call,
        id: `new_${call.id}`,
        name: "bank_pay",
        input: { cents: parseInput(call).amount * 100 },
      }));
      await createAdapterFixture(name, ["Done."]).send(createRequest(mapped, "first"));

      const [user, assistant, ...results] = readHistory(protocol, mapped);
      assert.deepEqual([user, assistant.text], [{ role: "user", text: "Pay the bill." }, "Paying."]);
      assert.deepEqual(
        assistant.toolCalls.map((call) => [call.name, parseInput(call).cents]),
        [
          ["bank_pay", 500],
          ["bank_pay", 600],
        ],
      );
      assert.deepEqual(
        results.map(({ reference, text }) => [reference.id, text]),
        [
          ["new_call_0_0", '{"receipt":1}'],
          ["new_call_0_1", '{"receipt":2}'],
        ],
      );
    });

    test("another model accepts a sanitized history, without the first model's reasoning", async () => {
      const createStep = (amount) => ({
        thinking: "secret plan",
        calls: [payCall({ amount }, { id: "functions.pay:0" })],
      });
      const history = await createHistory(name, [createStep(5), createStep(6)]);
      const { post } = createAdapterFixture(name, ["Done."]);
      assert.equal((await post(createRequest(history, "second"))).status, 400);

      const target = { quirks, model: "second", isForeign: () => true };
      const sanitized = sanitizeHistory(protocol, history, target);
      await createAdapterFixture(name, ["Done."]).send(createRequest(sanitized, "second"));
      assert.doesNotMatch(JSON.stringify(sanitized), /secret plan|functions\.pay/);
      const firstTurn = sanitizeHistory(protocol, history.slice(0, (history.length + 1) / 2), target);
      assert.deepEqual(sanitized.slice(0, firstTurn.length), firstTurn);
    });

    test("a model's own valid history is not copied", async () => {
      const history = await createHistory(name, [{ thinking: "Hm", calls: [payCall({ amount: 5 })] }]);
      const sanitized = sanitizeHistory(protocol, history, { quirks, model: "first" });
      for (const [index, message] of history.entries()) assert.equal(sanitized[index], message);
    });

    test("a response's calls are replaced, removed and added", async () => {
      const steps = [
        { text: "Paying.", calls: [payCall({ amount: "5" }), payCall({ amount: 6 })] },
        "<tool_call>",
        "Done.",
      ];
      const { kit, send, read } = createAdapterFixture(name, steps);
      const request = createRequest();
      const body = await send(request);
      const toolCalls = [{ ...read(body).toolCalls[0], input: '{"amount":5}' }];
      const replaced = read(protocol.rewriteResponse(body, { request, toolCalls }));
      assert.deepEqual([replaced.text, replaced.toolCalls.map(parseInput)], ["Paying.", [{ amount: 5 }]]);

      const added = [{ id: "added", name: "pay", input: '{"amount":7}' }];
      const turn = await kit.execute(
        protocol.rewriteResponse(await send(request), { request, toolCalls: added, text: "" }),
      );
      assert.deepEqual([turn.stop, turn.text, turn.calls[0].value], ["tool-calls", "", { amount: 7 }]);
      await send(createRequest([userMessage, ...turn.messages]));
    });

    test("a response's text and usage are replaced", async () => {
      const { send, read } = createAdapterFixture(name, [
        "{amount: 5}",
        { text: ".", usage: { output: 99 } },
      ]);
      const request = createRequest();
      const [body, { rawUsage }] = [await send(request), read(await send(request))];
      const { output, usage } = read(
        protocol.rewriteResponse(body, { request, text: '{"amount":5}', rawUsage }),
      );
      assert.deepEqual([output, usage.outputTokens], ['{"amount":5}', 99]);
    });

    test("the official client throws on a written error, in a response and in a stream", async (t) => {
      const error = { status: 422, code: "invalid_tool_call", message: "The call is invalid." };
      const data = protocol.streamFormat.createWriter({ request: {} }).writeError(protocol.writeError(error));
      const event = protocol.streamFormat.hasEventNames && data.type;
      const responses = [
        Response.json(protocol.writeError(error), { status: error.status }),
        new Response(`${event ? `event: ${event}\n` : ""}data: ${JSON.stringify(data)}\n\n`, {
          headers: { "content-type": "text/event-stream" },
        }),
      ];
      const { connect, createParameters } = officialClients[name];
      const { send, stream } = connect(await serveFetch(t, () => responses.shift()));
      const parameters = createParameters({ messages: [userMessage] });
      await assert.rejects(send(parameters), { status: 422, message: /The call is invalid/ });
      await assert.rejects(async () => Array.fromAsync(await stream(parameters)), /The call is invalid/);
      assert.equal(readServerError(protocol.writeError(error), 422).message, error.message);
    });
  });
}
