// `run`, `extract` and `compare` in every protocol, and the history that each model receives.

import assert from "node:assert/strict";
import { defineTool } from "toolgate";
import { z } from "zod";
import {
  amountSchema,
  createPayStep,
  createPayTool,
  messages,
  pluck,
  roundTripJson,
  routeByModel,
} from "../fixtures/pay-tool.js";
import { addScenario } from "./support.js";

for (const stream of [false, true]) {
  addScenario(
    `run retries an invalid call, and the conversation continues (stream: ${stream})`,
    async (setUp) => {
      const thinking = "Let me pay.";
      const { llm } = setUp([
        { ...createPayStep({ amount: 0 }), thinking },
        { ...createPayStep({ amount: "5" }), thinking },
        { text: "Paid.", thinking },
        "You are welcome.",
      ]);
      const { pay, paid } = createPayTool();
      const streamEvents = [];
      const options = { tools: [pay], stream, onStream: (event) => streamEvents.push(event) };
      const first = await llm.run({
        ...options,
        messages: [{ role: "system", content: "Be brief." }, ...messages],
      });
      assert.deepEqual(
        [first.text, paid, pluck(first.calls, "outcome")],
        ["Paid.", [5], ["rejected", "done"]],
      );
      assert.deepEqual(first.usage, { inputTokens: 30, outputTokens: 15 });
      assert.deepEqual([...new Set(pluck(streamEvents, "type"))], stream ? ["partial", "text"] : []);

      const second = await llm.run({
        ...options,
        messages: [...roundTripJson(first.messages), { role: "user", content: "Thanks." }],
      });
      assert.equal(second.text, "You are welcome.");
    },
  );
}

addScenario("extract requests the schema, retries with feedback, and caches the answer", async (setUp) => {
  const { llm, getBodies, getLastBodyText } = setUp(['{"amount": 0}', "{amount: 5}"], { cache: true });
  const result = await llm.extract({ messages, schema: amountSchema });
  assert.deepEqual([result.value, pluck(result.attempts, "outcome")], [{ amount: 5 }, ["invalid", "ok"]]);
  const [{ response_format, text, output_config }] = getBodies();
  assert.equal((response_format ?? text?.format ?? output_config.format).type, "json_schema");
  assert.match(getLastBodyText(), /amount: expected an integer/);
  assert.equal((await llm.extract({ messages, schema: amountSchema })).cached, true);
});

addScenario(
  "extract puts the schema in the prompt if the server rejects the output format",
  async (setUp) => {
    const { llm, getLastBodyText } = setUp(({ body }) =>
      JSON.stringify(body).includes('"json_')
        ? { status: 400, message: "This model does not support structured outputs." }
        : '{"amount": 5}',
    );
    assert.deepEqual((await llm.extract({ messages, schema: amountSchema, tries: 1 })).value, { amount: 5 });
    assert.match(getLastBodyText(), /Answer with JSON only/);
  },
);

addScenario("extractMany and compare use the relay's protocol", async (setUp) => {
  const { llm } = setUp(({ body }) => (body.tools ? createPayStep({ amount: 5 }) : '{"amount": 5}'));
  const batch = await llm.extractMany({
    messages: [{ role: "system", content: "Extract." }],
    items: ["a", "b"],
    schema: amountSchema,
  });
  assert.deepEqual(pluck(batch.results, "value"), [{ amount: 5 }, { amount: 5 }]);

  const { pay, paid } = createPayTool();
  const rows = await llm.compare({
    models: ["a", "other"],
    cases: [
      { messages, schema: amountSchema },
      { messages, tools: [pay] },
    ],
  });
  assert.deepEqual([pluck(rows, "model"), pluck(rows, "firstTry"), paid], [["a", "other"], [1, 1], []]);
});

addScenario(
  "models of different protocols are a TypeError",
  async (setUp) => {
    const { llm, createRelay } = setUp([]);
    const models = ["a", { name: "b", provider: "openai-responses" }];
    const expected = {
      name: "TypeError",
      message: /must use one protocol, but "a" uses openai-chat and "b" uses openai-responses/,
    };
    assert.throws(() => createRelay({ models }), expected);
    await assert.rejects(llm.compare({ models, cases: [{ messages }] }), expected);
  },
  ["chat"],
);

addScenario(
  "a fallback model receives no foreign reasoning, and only portable, unique call ids",
  async (setUp) => {
    const createStep = (amount) => ({
      thinking: "PRIVATE",
      calls: [{ id: "functions.pay:0", name: "pay", arguments: { amount } }],
    });
    const script = routeByModel({
      a: [createStep(5), createStep(7), { status: 500 }],
      b: [{ ...createPayStep({ amount: 9 }), thinking: "Mine." }, "Paid."],
    });
    const { llm, getLastBodyText } = setUp(script, { models: ["a", "b"] });
    const { pay, paid } = createPayTool();
    assert.deepEqual([(await llm.run({ messages, tools: [pay] })).model, paid], ["b", [5, 7, 9]]);
    assert.doesNotMatch(getLastBodyText(), /PRIVATE|functions\.pay/);
    assert.match(getLastBodyText(), /Mine\./);
  },
);

addScenario(
  "stored reasoning that the server rejects is removed from the request",
  async (setUp) => {
    const script = routeByModel({
      a: [{ status: 500 }, "Hello again."],
      b: [{ text: "Hello.", thinking: "By b." }],
    });
    const { llm } = setUp(script, { models: ["a", "b"], rejectionCount: 1 });
    const first = await llm.run({ messages });
    const second = await llm.run({ messages: [...roundTripJson(first.messages), ...messages] });
    assert.deepEqual(
      [second.text, pluck(second.attempts, "outcome")],
      ["Hello again.", ["bad-request", "ok"]],
    );
  },
  ["responses", "anthropic"],
);

addScenario(
  "a fallback model receives names and arguments in its own dialect, in a resumed run too",
  async (setUp) => {
    const narrowCall = { name: "pay_out", arguments: { splits: [{ key: "tax", value: 1 }] } };
    const script = routeByModel({
      a: [{ calls: [narrowCall] }, { status: 500 }, { status: 500 }],
      "gemini-3": "Paid.",
    });
    const { llm, getBodies } = setUp(script, {
      models: ["a", { name: "gemini-3", provider: "openai", strict: false }],
    });
    const tools = [
      defineTool({
        name: "pay-out",
        schema: z.object({ splits: z.record(z.string(), z.int()) }),
        run: () => "Sent.",
      }),
    ];
    const first = await llm.run({ messages, tools });
    await llm.run({ messages: [...first.messages, ...messages], tools });

    const getCall = ({ messages }) => messages[1].tool_calls[0];
    const narrow = { name: "pay_out", arguments: JSON.stringify(narrowCall.arguments) };
    const converted = { name: "pay-out", arguments: '{"splits":{"tax":1}}' };
    assert.deepEqual(pluck(getBodies().slice(1).map(getCall), "function"), [
      narrow,
      converted,
      narrow,
      converted,
    ]);
    assert.ok(getCall(getBodies()[2]).extra_content.google.thought_signature);
    assert.deepEqual(getCall(first).function, narrow);
  },
  ["chat"],
);

addScenario(
  "extract in JSON mode, and a second system message, keep the roles alternating",
  async (setUp) => {
    const { llm } = setUp(["", '{"amount": 0}', '{"amount": 5}'], {
      models: [{ name: "a", format: "json_object" }],
      mockOptions: { requiresAlternatingRoles: true },
    });
    const systemMessages = ["One.", "Two."].map((content) => ({ role: "system", content }));
    assert.equal(
      (await llm.extract({ messages: [...systemMessages, ...messages], schema: amountSchema })).ok,
      true,
    );
  },
  ["chat"],
);

addScenario(
  "fields that OpenAI's client adds are not sent back",
  async (setUp) => {
    const call = {
      id: "c",
      type: "function",
      function: { name: "pay", arguments: '{"amount":5}', parsed_arguments: { amount: 5 } },
    };
    const history = [
      ...messages,
      { role: "assistant", content: null, parsed: null, tool_calls: [call] },
      { role: "tool", tool_call_id: "c", content: "Sent." },
    ];
    assert.equal(
      (await setUp(["Paid."]).llm.run({ messages: history, tools: [createPayTool().pay] })).text,
      "Paid.",
    );
  },
  ["chat"],
);

addScenario(
  "fields that OpenAI's client adds to items are not sent back",
  async (setUp) => {
    const call = {
      type: "function_call",
      call_id: "c",
      name: "pay",
      arguments: '{"amount":5}',
      parsed_arguments: { amount: 5 },
    };
    const history = [...messages, call, { type: "function_call_output", call_id: "c", output: "Sent." }];
    assert.equal(
      (await setUp(["Paid."]).llm.run({ messages: history, tools: [createPayTool().pay] })).text,
      "Paid.",
    );
  },
  ["responses"],
);

addScenario(
  "extract ignores commentary",
  async (setUp) => {
    const createMessage = (phase, text) => ({
      type: "message",
      role: "assistant",
      phase,
      content: [{ type: "output_text", text }],
    });
    const output = [
      createMessage("commentary", '{"amount": 1}'),
      createMessage("final_answer", '{"amount": 5}'),
    ];
    const { llm } = setUp([Response.json({ status: "completed", output })]);
    assert.deepEqual((await llm.extract({ messages, schema: amountSchema })).value, { amount: 5 });
  },
  ["responses"],
);

addScenario(
  "an image in a result is a native block where the protocol has one, and never text",
  async (setUp, protocol) => {
    const data = "iVBORw0KGgo=";
    const { llm, getLastBodyText } = setUp([createPayStep({ amount: 5 }), "Paid."]);
    const { pay } = createPayTool({
      run: () => ({ content: [{ type: "image", data, mimeType: "image/png" }] }),
    });
    await llm.run({ messages, tools: [pay] });
    const expected = {
      "openai-compatible": '"content":"[image (image/png) is not shown]"',
      "openai-responses": `{"type":"input_image","image_url":"data:image/png;base64,${data}"}`,
      anthropic: `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"${data}"}}`,
    };
    assert.ok(getLastBodyText().includes(expected[protocol.provider]), getLastBodyText());
  },
);

addScenario("a result is truncated at `maxResultLength`, and `output` stays whole", async (setUp) => {
  const { llm, getLastBodyText } = setUp([createPayStep({ amount: 5 }), "Paid."], { maxResultLength: 4 });
  const { calls } = await llm.run({ messages, tools: [createPayTool({ run: () => "123456789" }).pay] });
  assert.equal(calls[0].output, "123456789");
  assert.match(getLastBodyText(), /"1234\\n\[The rest of this result is omitted/);
});
