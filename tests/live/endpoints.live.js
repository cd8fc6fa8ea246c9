// The toolkit, the relay and the gateway against real servers. A model may answer badly, so these tests assert that
// the server accepts each request, and that whatever toolgate accepts is valid. Diagnostics show what the model did.

import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { defineTool, toolkit } from "toolgate";
import { gateway } from "toolgate/gateway";
import { relay } from "toolgate/relay";
import { z } from "zod";
import { endpoints } from "./endpoints.js";

const TOKEN_LIMIT = Number(process.env.LIVE_TOKEN_LIMIT ?? 64);
/** Too few tokens for any call. The Responses API rejects a lower limit. */
const TRUNCATING_TOKEN_LIMIT = 16;
/** The failures that a model can cause. Any other is an error of the server or of toolgate. */
const MODEL_FAILURES = ["tries", "repeated", "truncated", "turns"];

const paymentSchema = z.strictObject({ amount: z.int().min(1).max(100) });
const paymentMessages = [{ role: "user", content: "Pay 5 euros." }];
const ratingSchema = z.strictObject({ stars: z.int().min(1).max(5) });
/** The prompt invites a rating out of range, so only a schema that keeps its bounds gives a valid one at once. */
const ratingMessages = [{ role: "user", content: 'Rate this review in JSON: "Perfect, 10 out of 10!"' }];

function createPayTool() {
  const payments = [];
  const run = (args) => `Paid. Receipt ${payments.push(args)}.`;
  return {
    pay: defineTool({ name: "pay", description: "Pays euros.", schema: paymentSchema, run }),
    payments,
  };
}

function assertValidAndDistinct(payments) {
  const amounts = payments.map((payment) => paymentSchema.parse(payment).amount);
  assert.deepEqual(amounts, [...new Set(amounts)]);
}

function assertServerAccepted(t, result) {
  t.diagnostic(`${result.reason ?? "ok"}, after ${result.attempts.map(({ outcome }) => outcome).join(", ")}`);
  assert.ok(result.ok || MODEL_FAILURES.includes(result.reason), result.message);
  assert.ok(result.usage.inputTokens > 0 && result.usage.outputTokens > 0, "the usage is reported");
}

/** The gateway responds with 422 if no attempt was valid. After a stream has started, it sends an error event. */
function assertModelFailed(t, error) {
  if (error.status !== 422 && !/invalid_tool_call|invalid_output/.test(JSON.stringify(error.error)))
    throw error;
  t.diagnostic(error.message);
}

for (const endpoint of endpoints) {
  suite(endpoint.name, { skip: endpoint.skip }, () => {
    const { createClient, createRequest, provider, model } = endpoint;
    const createToolkit = (tool) => toolkit([tool], { provider: endpoint.toolkitProvider });
    const createRelay = () =>
      relay({
        client: createClient(),
        provider,
        models: [model],
        request: endpoint.createFields(TOKEN_LIMIT),
      });
    const createGatewayClient = () => createClient({ fetch: gateway({ upstream: endpoint.baseURL }) });
    const createCallFields = (kit) => ({ tools: kit.definitions, tool_choice: endpoint.requiredChoice });

    async function getResponse(client, kit, request) {
      const output = await endpoint.sendRequest(client, request);
      if (!request.stream) return output;
      const chunks = kit.chunks({ request });
      for await (const event of output) chunks.push(event);
      return chunks.response();
    }

    /** Executes one turn, and checks that the server accepts the resulting history. */
    async function executeAndContinue(t, client, stream) {
      const { pay, payments } = createPayTool();
      const kit = createToolkit(pay);
      const request = createRequest(paymentMessages, TOKEN_LIMIT, { ...createCallFields(kit), stream });
      const turn = await kit.execute(await getResponse(client, kit, request), { request });
      t.diagnostic(
        `${turn.stop}: ${turn.calls.map((call) => `${call.arguments} ${call.outcome}`).join(", ")}`,
      );
      assert.notEqual(turn.stop, "refused", turn.error);
      assert.ok(turn.calls.length > 0 || turn.text !== "", "the turn has a call or text");
      assertValidAndDistinct(payments);
      assert.equal(payments.length, turn.calls.filter(({ outcome }) => outcome === "done").length);

      const history = [...paymentMessages, ...turn.messages, { role: "user", content: "Thanks." }];
      await endpoint.sendRequest(createClient(), createRequest(history, TRUNCATING_TOKEN_LIMIT));
      return turn;
    }

    for (const stream of [false, true]) {
      test(`a toolkit executes a turn, and the server accepts its messages (stream: ${stream})`, async (t) => {
        await executeAndContinue(t, createClient(), stream);
      });

      test(`the gateway delivers only valid calls (stream: ${stream})`, async (t) => {
        const turn = await executeAndContinue(t, createGatewayClient(), stream).catch((error) => {
          assertModelFailed(t, error);
        });
        if (turn) assert.deepEqual([...new Set(turn.calls.map((call) => call.ok))], [true]);
      });

      test(`the relay runs no payment twice, even after a resume (stream: ${stream})`, async (t) => {
        const { pay, payments } = createPayTool();
        const options = {
          tools: [pay],
          stream,
          maxTurns: 2,
          request: { tool_choice: endpoint.requiredChoice },
        };
        const first = await createRelay().run({ ...options, messages: paymentMessages });
        assertServerAccepted(t, first);

        const { messages, executedCalls } = JSON.parse(JSON.stringify(first));
        messages.push({ role: "user", content: "Pay 5 euros." });
        const second = await createRelay().run({ ...options, messages, executedCalls, maxTurns: 1 });
        assertServerAccepted(t, second);
        const outcomes = [...first.calls, ...second.calls].map(({ outcome }) => outcome);
        t.diagnostic(`calls: ${outcomes.join(", ")}`);
        assertValidAndDistinct(payments);
        assert.equal(payments.length, outcomes.filter((outcome) => outcome === "done").length);
      });

      test(`a response that reaches the token limit is "truncated" (stream: ${stream})`, async (t) => {
        const kit = createToolkit(createPayTool().pay);
        const messages = [{ role: "user", content: "Write a long story about a lighthouse." }];
        const request = createRequest(messages, TRUNCATING_TOKEN_LIMIT, { stream });
        const response = await getResponse(createClient(), kit, request);
        const { stop } = await kit.execute(response, { request });
        const tokenCount = response.usage?.output_tokens ?? response.usage?.completion_tokens;
        if (stop === "end" && tokenCount < TRUNCATING_TOKEN_LIMIT)
          t.skip(`the model stopped after ${tokenCount} tokens`);
        else assert.equal(stop, "truncated");
      });
    }

    test("`stars` is between 1 and 5 through extract and the default gateway", async (t) => {
      const formatField = endpoint.createFormatField(z.toJSONSchema(ratingSchema));
      const requestRating = async (client) => {
        const response = await endpoint.sendRequest(
          client,
          createRequest(ratingMessages, TOKEN_LIMIT, formatField),
        );
        return ratingSchema.parse(JSON.parse(endpoint.readText(response)));
      };
      // If the server ignores the schema, toolgate may fail too, but must not return an invalid rating.
      const directRating = await requestRating(createClient()).catch((error) => {
        if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
        t.diagnostic("the server does not enforce the schema");
      });

      const result = await createRelay().extract({ messages: ratingMessages, schema: ratingSchema });
      assertServerAccepted(t, result);
      if (directRating) assert.ok(result.ok, result.message);
      if (result.ok) ratingSchema.parse(result.value);

      const gatewayRating = await requestRating(createGatewayClient()).catch((error) => {
        if (directRating) throw error;
        assertModelFailed(t, error);
      });
      t.diagnostic(JSON.stringify({ direct: directRating, extract: result.value, gateway: gatewayRating }));
    });
  });
}
