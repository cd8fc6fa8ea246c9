import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  convertToModelMessages,
  generateText,
  jsonSchema,
  readUIMessageStream,
  stepCountIs,
  streamText,
} from "ai";
import { type } from "arktype";
import { jsonrepair } from "jsonrepair";
import { defineTool } from "toolgate";
import { toolgateMiddleware } from "toolgate/ai-sdk";
import { z } from "zod";
import { getHistoryCalls } from "../support/chat-fetch.js";
import { createFiftyItemRefund, refundSchema, validRefund } from "../support/refund-tool.js";
import { runConversation } from "./support.js";

const createRefundTurn = (args, turnOptions) => ({ calls: [["refund", args]], ...turnOptions });
const TRUNCATED_ARGUMENTS = '{"order": "A-1", "items": [], "total": 125';

for (const api of [generateText, streamText]) {
  describe(api.name, () => {
    const runTurns = (turns, setup) => runConversation(api, turns, setup);

    test("executes a valid call unchanged", async () => {
      const { executedInputs, toolResults, steps } = await runTurns([createRefundTurn(validRefund)]);
      assert.deepEqual(executedInputs, [validRefund]);
      assert.deepEqual(toolResults, ["refund 1"]);
      assert.equal(steps[0].toolCalls[0].providerMetadata?.toolgate, undefined);
      assert.equal(steps[1].text, "Done");
    });

    test("repairs a call and lists the repairs in `providerMetadata`", async () => {
      const text = "```json\n{order: 'A-1', items: [{sku: 'pen', quantity: '2'}], total: 125000,}\n```";
      const { executedInputs, steps } = await runTurns([createRefundTurn(text)]);
      assert.deepEqual(executedInputs, [validRefund]);
      const { repairs } = steps[0].toolCalls[0].providerMetadata.toolgate;
      assert.ok(repairs.some(({ path }) => path.join() === "items,0,quantity"));
    });

    test("reports 50 invalid quantities in one line, compared with over 10,000 characters without the middleware", async () => {
      const turns = [createRefundTurn(createFiftyItemRefund("two")), createRefundTurn(validRefund)];
      const { executedInputs, toolResults, requests } = await runTurns(turns);
      assert.deepEqual(executedInputs, [validRefund]);
      assert.equal(
        toolResults[0],
        "refund has 1 problem. Fix it and call it again.\n" +
          '- items[*].quantity (50 places): expected an integer from 1 to 100, got "two"',
      );
      assert.deepEqual(getHistoryCalls(requests[1]), [["refund", createFiftyItemRefund("two")]]);
      assert.ok((await runTurns(turns, { skipMiddleware: true })).toolResults[0].length > 10_000);
    });

    const nonValidatingSchema = jsonSchema(z.toJSONSchema(refundSchema));
    const rejectedTurns = {
      'with incomplete JSON and `finish_reason` "tool_calls"': [
        createRefundTurn(TRUNCATED_ARGUMENTS),
        /was cut off/,
      ],
      'with complete JSON and `finish_reason` "length"': [
        createRefundTurn(validRefund, { finish: "length" }),
        /token limit/,
      ],
      'with complete JSON and `finish_reason` "max_tokens", which the SDK does not recognize': [
        createRefundTurn(validRefund, { finish: "max_tokens" }),
        /token limit/,
      ],
      'with `finish_reason` "content_filter"': [
        createRefundTurn(validRefund, { finish: "content_filter" }),
        /was not run/,
      ],
      "with a duplicate key": [
        createRefundTurn('{"order":"A-1","items":[],"total":1,"total":9}'),
        /given twice/,
      ],
      "with two argument objects": [
        createRefundTurn(JSON.stringify(validRefund) + JSON.stringify(createFiftyItemRefund(1))),
        /two different/,
      ],
      "with an unknown key": [createRefundTurn({ ...validRefund, totl: 1 }), /totl: unknown property/],
      "with a number that would be rounded": [
        createRefundTurn(`${TRUNCATED_ARGUMENTS}000000000000000001}`),
        /total: /,
      ],
      "with no arguments": [createRefundTurn(""), /empty|missing/],
      "that violates the schema": [createRefundTurn(createFiftyItemRefund(0)), /50 places/],
    };
    for (const [description, [turn, feedback]] of Object.entries(rejectedTurns)) {
      test(`does not execute a call ${description}`, async () => {
        const repairToolCall = async ({ toolCall }) => ({ ...toolCall, input: jsonrepair(toolCall.input) });
        for (const setup of [
          {},
          { inputSchema: nonValidatingSchema },
          { inputSchema: nonValidatingSchema, repairToolCall },
        ]) {
          const { executedInputs, toolResults, steps } = await runTurns([turn], setup);
          assert.deepEqual(executedInputs, []);
          assert.equal(steps[0].toolCalls[0].invalid, true);
          assert.match(toolResults[0], feedback);
          assert.equal(toolResults[0], steps[0].toolCalls[0].providerMetadata.toolgate.feedback);
          assert.ok(toolResults[0].length <= 600);
        }
      });
    }

    test("does not request approval for a truncated call", async () => {
      const { steps } = await runTurns([createRefundTurn(validRefund, { finish: "length" })], {
        toolOptions: { needsApproval: true },
      });
      const types = steps[0].content.map((part) => part.type);
      assert.deepEqual(types, ["tool-call", "tool-error"]);
    });

    test("executes a valid call in a step that also has an invalid call", async () => {
      const { executedInputs, toolResults } = await runTurns([
        {
          calls: [
            ["refnd_it", validRefund],
            ["refund", validRefund],
          ],
        },
      ]);
      assert.deepEqual(executedInputs, [validRefund]);
      assert.match(toolResults[0], /^There is no tool named "refnd_it"/);
    });

    test("executes identical calls in one step once, unless the tool is `idempotent`", async () => {
      const reordered = { total: validRefund.total, items: validRefund.items, order: validRefund.order };
      const turns = [
        {
          calls: [
            ["refund", validRefund],
            ["refund", reordered],
          ],
        },
      ];
      const { executedInputs, toolResults } = await runTurns(turns);
      assert.deepEqual(executedInputs, [validRefund]);
      assert.match(toolResults[1], /^This call repeats an earlier one .* call_1_0\.$/);

      const inputSchema = defineTool({ name: "refund", schema: refundSchema, idempotent: true });
      assert.equal((await runTurns(turns, { inputSchema })).executedInputs.length, 2);
      assert.equal((await runTurns(turns, { options: { idempotent: ["refund"] } })).executedInputs.length, 2);
    });

    const isEven = (n) => n % 2 === 0;
    const item = z.object({ quantity: z.int().refine(async (n) => isEven(n), "must be even") });
    const refinedSchemas = {
      zod: z.object({ items: z.array(item) }),
      ArkType: type({
        items: type({
          quantity: type("number").narrow((n, ctx) => isEven(n) || ctx.reject({ message: "must be even" })),
        }).array(),
      }),
      toolgate: defineTool({
        name: "refund",
        schema: { type: "object", properties: { items: { type: "array" } } },
        check: ({ items }, report) =>
          items.forEach((_, index) => void report(["items", index, "quantity"], "must be even")),
      }),
    };
    for (const [vendor, inputSchema] of Object.entries(refinedSchemas)) {
      test(`shortens the feedback for a ${vendor} refinement that fails after the middleware`, async () => {
        const items = Array(50).fill({ quantity: 3 });
        const { executedInputs, toolResults } = await runTurns([createRefundTurn({ items })], {
          inputSchema,
        });
        assert.deepEqual(executedInputs, []);
        assert.deepEqual(toolResults, [
          "refund has 1 problem. Fix it and call it again.\n- items[*].quantity (50 places): must be even",
        ]);
      });
    }

    test("does not alter an error thrown by `execute`", async () => {
      const toolOptions = { execute: () => Promise.reject(new Error("the bank is closed")) };
      assert.deepEqual((await runTurns([createRefundTurn(validRefund)], { toolOptions })).toolResults, [
        "Error: the bank is closed",
      ]);
    });

    test("encodes names, schemas, `toolChoice` and the history, and decodes calls", async () => {
      const wireArguments = { tags: [{ key: "a", value: 1 }], note: null };
      const { executedInputs, requests, steps } = await runTurns([{ calls: [["shop_tag", wireArguments]] }], {
        name: "shop.tag",
        inputSchema: z.object({ tags: z.record(z.string(), z.int()), note: z.string().optional() }),
        options: { provider: "openai" },
        prepareStep: ({ stepNumber }) =>
          stepNumber ? {} : { toolChoice: { type: "tool", toolName: "shop.tag" } },
      });
      const { name, strict, parameters } = requests[0].tools[0].function;
      assert.deepEqual([name, strict, parameters.required], ["shop_tag", true, ["tags", "note"]]);
      assert.equal(requests[0].tool_choice.function.name, "shop_tag");
      assert.deepEqual(executedInputs, [{ tags: { a: 1 } }]);
      assert.equal(steps[0].toolCalls[0].toolName, "shop.tag");
      assert.deepEqual(getHistoryCalls(requests[1]), [["shop_tag", wireArguments]]);
    });

    test("restores feedback from serialized messages", async () => {
      const first = await runTurns([createRefundTurn(createFiftyItemRefund(0))], {
        stopWhen: stepCountIs(1),
      });
      const storedMessages = JSON.stringify(await first.result.responseMessages);
      const messages = [{ role: "user", content: "Refund my order." }, ...JSON.parse(storedMessages)];
      assert.match((await runTurns([], { messages })).toolResults[0], /^refund has 1 problem/);
    });

    test("keeps a legal name in the history for a tool that is not in `activeTools`", async () => {
      const prepareStep = ({ stepNumber }) => (stepNumber ? { activeTools: [] } : {});
      const { requests } = await runTurns([{ calls: [["shop_refund", validRefund]] }], {
        name: "shop.refund",
        prepareStep,
      });
      assert.deepEqual(getHistoryCalls(requests[1]), [["shop_refund", validRefund]]);
    });

    test("limits feedback to 600 characters for a very long refinement message", async () => {
      const inputSchema = z.object({ n: z.int().refine(() => false, "no ".repeat(2_000_000)) });
      const { toolResults } = await runTurns([createRefundTurn({ n: 1 })], { inputSchema });
      assert.match(toolResults[0], /^refund has 1 problem/);
      assert.ok(toolResults[0].length <= 600);
    });

    test("applies the options of a tool from defineTool", async () => {
      const schema = {
        type: "object",
        properties: { cents: { type: "integer" }, extra: { type: "object" } },
      };
      const withOptions = (options) => ({ inputSchema: defineTool({ name: "pay", schema, ...options }) });
      const prepare = ({ cents }) => ({ cents: Number(String(cents).replace(",", ".")) * 100 });

      assert.deepEqual(
        (await runTurns([createRefundTurn("{cents: '1,5'}")], withOptions({ prepare }))).executedInputs,
        [{ cents: 150 }],
      );
      assert.deepEqual(
        (await runTurns([createRefundTurn({ cents: "5" })], withOptions({ repair: false }))).executedInputs,
        [],
      );
      const stripped = await runTurns(
        [createRefundTurn({ extra: { a: 1 }, b: 2 })],
        withOptions({ unknownKeys: "strip" }),
      );
      assert.deepEqual(stripped.executedInputs, [{ extra: { a: 1 } }]);
    });

    test("defineTool keeps open an object schema that the SDK would close", async () => {
      const inputSchema = defineTool({ name: "refund", schema: type({ extra: "object" }) });
      assert.deepEqual(
        (await runTurns([createRefundTurn({ extra: { a: 1 } })], { inputSchema })).executedInputs,
        [{ extra: { a: 1 } }],
      );
    });

    test("applies a schema transform exactly once", async () => {
      const schema = z.object({ euros: z.number().transform((euros) => euros * 100) });
      for (const inputSchema of [schema, defineTool({ name: "refund", schema })]) {
        assert.deepEqual(
          (await runTurns([createRefundTurn({ euros: "2" })], { inputSchema })).executedInputs,
          [{ euros: 200 }],
        );
      }
    });

    test("leaves a computed default to zod, even with `defaults: true`", async () => {
      let count = 0;
      const inputSchema = z.object({ n: z.int(), key: z.int().default(() => ++count) });
      const turns = [{ calls: [1, 2].map((n) => ["refund", { n }]) }];
      for (const options of [{}, { defaults: true }]) {
        const { executedInputs } = await runTurns(turns, { inputSchema, options });
        assert.equal(new Set(executedInputs.map(({ key }) => key)).size, 2);
      }
    });

    test("throws for a tool with `needsApproval`, unless approval is delegated to the SDK", async () => {
      const inputSchema = defineTool({ name: "refund", schema: refundSchema, needsApproval: () => true });
      const turns = [createRefundTurn(validRefund)];
      await assert.rejects(
        runTurns(turns, {
          inputSchema,
          onError: ({ error }) => assert.match(error.message, /delegatedApproval/),
        }),
        api === generateText ? /delegatedApproval/ : Error,
      );

      const { executedInputs, steps } = await runTurns(turns, {
        inputSchema,
        options: { delegatedApproval: ["refund"] },
        toolApproval: { refund: "user-approval" },
      });
      assert.deepEqual([executedInputs, steps[0].content.at(-1).type], [[], "tool-approval-request"]);
    });

    test("omits a tool with an invalid schema, emits a warning, and does not execute it", async () => {
      const inputSchema = jsonSchema({ type: "object", properties: { a: { $ref: "#/nowhere" } } });
      const { executedInputs, requests, steps } = await runTurns([createRefundTurn({})], { inputSchema });
      assert.equal(requests[0].tools, undefined);
      assert.match(steps[0].warnings[0].message, /^toolgate left out refund: /);
      assert.deepEqual(executedInputs, []);
    });
  });
}

describe("a corrupted stream", () => {
  // Without its third 16-character fragment this is still valid JSON, with a `total` of 125.
  const total = `${'{"total":'.padEnd(29)}125${"000".padEnd(16)},"order":"A-1","items":[]}`;
  const corruptions = {
    "ends with no finish reason": (events) => events.slice(0, -1),
    "has a chunk that is not valid JSON": (events) => events.with(3, "{"),
  };
  for (const [description, edit] of Object.entries(corruptions)) {
    test(`executes no call if it ${description}`, async () => {
      const { executedInputs, steps } = await runConversation(streamText, [
        createRefundTurn(total, { edit }),
      ]);
      assert.deepEqual(executedInputs, []);
      assert.equal(steps[0].toolCalls[0].providerMetadata.toolgate.reason, "refused");
    });
  }
});

test("feedback is restored from UI messages", async () => {
  const { result } = await runConversation(streamText, [createRefundTurn(createFiftyItemRefund(0))], {
    stopWhen: stepCountIs(1),
  });
  const states = await Array.fromAsync(readUIMessageStream({ stream: result.toUIMessageStream() }));
  const messages = [{ role: "user", content: "Hi" }, ...(await convertToModelMessages(states.slice(-1)))];
  const { toolResults, requests } = await runConversation(streamText, [], { messages });
  assert.match(toolResults[0], /^refund has 1 problem/);
  assert.deepEqual(getHistoryCalls(requests[0]), [["refund", createFiftyItemRefund(0)]]);
});

describe("a call with complete, valid arguments", () => {
  const tools = [{ type: "function", name: "refund", inputSchema: z.toJSONSchema(refundSchema) }];
  const call = { type: "tool-call", toolCallId: "1", toolName: "refund", input: JSON.stringify(validRefund) };
  const isAccepted = (part) => part.input === call.input;

  /** Returns whether the call is accepted by `wrapGenerate` and by `wrapStream`. */
  async function getAcceptance(finishReason) {
    const middleware = toolgateMiddleware();
    const params = await middleware.transformParams({
      params: { prompt: [], tools },
      model: { provider: "x" },
    });
    const doGenerate = () => ({ content: [call], finishReason, warnings: [] });
    const doStream = () => ({ stream: ReadableStream.from([call, { type: "finish", finishReason }]) });
    const { content } = await middleware.wrapGenerate({ params, doGenerate });
    const { stream } = await middleware.wrapStream({ params, doStream });
    return [content.some(isAccepted), (await Array.fromAsync(stream)).some(isAccepted)];
  }

  test("is accepted or rejected by a string `finishReason`, as in AI SDK 5", async () => {
    assert.deepEqual(await getAcceptance("tool-calls"), [true, true]);
    for (const reason of ["length", "content-filter", "error"])
      assert.deepEqual(await getAcceptance(reason), [false, false]);
  });

  test("is rejected if `finishReason` has an unknown shape", async () => {
    for (const reason of [undefined, null, {}, { type: "length" }])
      assert.deepEqual(await getAcceptance(reason), [false, false]);
  });

  test("is accepted only if the finish reason is on the allowlist", async () => {
    for (const reason of [
      { unified: "other" },
      "unknown",
      { unified: "interrupted" },
      { unified: "tool-calls", raw: "server_timeout" },
      { unified: "other", raw: "compaction" },
      { unified: "stop", raw: "pause_turn" },
    ])
      assert.deepEqual(await getAcceptance(reason), [false, false]);
    assert.deepEqual(await getAcceptance({ unified: "tool-calls", raw: "requires_action" }), [true, true]);
    assert.deepEqual(await getAcceptance({ unified: "other", raw: "eos" }), [true, true]);
  });
});

test("calls that are identical after coercion are executed once for a tool with `prepare`", async () => {
  const inputSchema = defineTool({ name: "refund", schema: refundSchema, prepare: (raw) => raw });
  const calls = [validRefund, { ...validRefund, total: String(validRefund.total) }].map((args) => [
    "refund",
    args,
  ]);
  assert.deepEqual((await runConversation(generateText, [{ calls }], { inputSchema })).executedInputs, [
    validRefund,
  ]);
});
