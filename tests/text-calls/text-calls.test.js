import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, toolkit } from "toolgate";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  getOutcomes,
  paySchema,
  providerFormats,
} from "../support/provider-formats.js";

const createTextCompletion = (text) => createChatCompletion([], { text, finish: "stop" });
const formatEnvelope = (amount) => `{"name": "pay", "arguments": {"amount": ${amount}}}`;

describe("tool calls in message text", () => {
  for (const [text, amounts = [5]] of [
    [formatEnvelope(5)],
    [`\`\`\`json\n${formatEnvelope(5)}\n\`\`\``],
    [`<think>${formatEnvelope(9)}</think><tool_call>\n${formatEnvelope(5)}\n</tool_call>`],
    ['<|python_tag|>{"type": "function", "name": "pay", "parameters": {"amount": "5"}}'],
    ['{"tool_calls": [{"id": "x", "function": {"name": "pay", "arguments": "{\\"amount\\": 5}"}}]}'],
    ['<function=pay>{"amount": 5}</function>'],
    [`<tool_call>${formatEnvelope(5)}}</tool_call><|im_end|>`],
    ['analysisThey confirmed.assistantcommentary to=functions.pay json{"amount": 5}'],
    ['<|channel|>commentary to=pay<|message|>{"amount": 5}<|call|>'],
    ["pay(amount=5)"],
    ['[TOOL_CALLS]pay[ARGS]{"amount": 5}'],
    ['<|channel|>commentary to=functions.pay <|constrain|>json<|message|>{"amount": 5}'],
    ['functions.pay({"amount": 5})'],
    [`[TOOL_CALLS][${formatEnvelope(5)}, ${formatEnvelope(6)}]`, [5, 6]],
    [[5, 6, 7].map((amount) => `<tool_call>${formatEnvelope(amount)}</tool_call>`).join("\n"), [5, 6, 7]],
  ]) {
    test(`the call is executed only with \`textCalls\`: ${JSON.stringify(text)}`, async () => {
      const withoutTextCalls = createPayToolkit();
      const rejectedTurn = await withoutTextCalls.kit.execute(createTextCompletion(text));
      assert.deepEqual([rejectedTurn.stop, withoutTextCalls.paid], ["tool-calls", []]);
      assert.deepEqual(
        rejectedTurn.calls.map((call) => call.issues[0].code),
        amounts.map(() => "text-call"),
      );

      const { kit, paid } = createPayToolkit({ textCalls: true });
      const { calls } = await kit.execute(createTextCompletion(text));
      assert.deepEqual(
        paid,
        amounts.map((amount) => ({ amount })),
      );
      assert.deepEqual(calls[0].repairs[0], { path: [], code: "from-text" });
    });
  }

  for (const text of [
    `${formatEnvelope(5)}\n${formatEnvelope(6)}`,
    `<tool_call>${formatEnvelope(5)}</tool_call>\nSorry, I meant:\n<tool_call>${formatEnvelope(6)}</tool_call>`,
    `<tool_call>${formatEnvelope(5)}</tool_call>\nPlease confirm.`,
    '<tool_call>{"name": "pay", "arguments": {"amount": 1, "note": +49}}</tool_call>',
    `<tool_call>${formatEnvelope(5)} ${formatEnvelope(6)}</tool_call>`,
    '<tool_call>{"name": "pay", "arguments": {"amount": 12',
    '<tool_call>{"name": "pay", "arguments": {"amount": 1}, "dry_run": true}</tool_call>',
    '{"name": "pay", "arguments": {"amount": 1, "note": "\ud83d"}}',
    Array.from({ length: 40 }, (_, index) => `<tool_call>${formatEnvelope(index + 1)}</tool_call>`).join(""),
  ]) {
    test(`the call is rejected even with \`textCalls\`: ${JSON.stringify(text.slice(0, 90))}`, async () => {
      const { kit, paid } = createPayToolkit({ textCalls: true });
      const { calls } = await kit.execute(createTextCompletion(text));
      assert.deepEqual([paid, calls.map((call) => call.issues[0].code)], [[], ["text-call"]]);
    });
  }

  for (const text of [
    "I can pay that for you.",
    'Done. I called pay({"amount": 5}) and it succeeded.',
    'pay({"amount": 5}) succeeded (receipt 1)',
    `I would send ${formatEnvelope(5)}. Please confirm.`,
    `I would send:\n\`\`\`json\n${formatEnvelope(5)}\n\`\`\``,
    `${formatEnvelope(5)}\nPlease confirm.`,
    `\`\`\`\n<tool_call>${formatEnvelope(5)}</tool_call>\n\`\`\`\nThat is the format.`,
    `assistantanalysisI could send <tool_call>${formatEnvelope(5)}</tool_call>`,
    "Qwen wraps calls in <tool_call> tags.",
    "pay(x) is a function that moves money.",
    '{"amount": 5}',
    '{"name": "pay"}',
    '{"name": "Ada", "input": {"amount": 5}}',
    'I used functions.pay. It gave {"amount": 5}.',
    '{"name": "pay", "description": "Pays.", "parameters": {"type": "object"}}',
    `<think><tool_call>${formatEnvelope(5)}</tool_call></think>No need.`,
    `<tool_call>${formatEnvelope(5)}</tool_call>? No.</think>No need.`,
    "{".repeat(100_000),
  ]) {
    test(`no call is detected: ${JSON.stringify(text.slice(0, 90))}`, () => {
      assert.deepEqual(createPayToolkit({ textCalls: true }).kit.read(createTextCompletion(text)), {
        stop: "end",
        text,
        calls: [],
      });
    });
  }

  test("text is not scanned if the turn has a native call or is truncated", async () => {
    const { kit, paid } = createPayToolkit({ textCalls: true });
    await kit.execute(createChatCompletion([createCall("a", { amount: 1 })], { text: formatEnvelope(5) }));
    await kit.execute(createChatCompletion([], { text: formatEnvelope(5), finish: "length" }));
    assert.deepEqual(paid, [{ amount: 1 }]);
  });

  test("a text call counts as a repair, so `repair: false` rejects it", () => {
    assert.equal(
      createPayToolkit({ textCalls: true, repair: false }).kit.read(createTextCompletion(formatEnvelope(5)))
        .calls[0].ok,
      false,
    );
  });

  test("the result is sent in a user message, because the provider recorded no call", async () => {
    const text = 'Result of pay: {"receipt":1}';
    for (const [provider, reply] of [
      ["openai", { content: text }],
      ["openai-responses", { content: text }],
      ["anthropic", { content: [{ type: "text", text }] }],
      ["gemini", { parts: [{ text }] }],
      ["bedrock", { content: [{ text }] }],
    ]) {
      const response = providerFormats[provider].createResponse([], { text: formatEnvelope(5) });
      const { messages } = await createPayToolkit({ provider, textCalls: true }).kit.execute(response);
      assert.deepEqual(messages, [
        ...providerFormats[provider].getAssistantMessages(response),
        { role: "user", ...reply },
      ]);
    }
  });
});

describe("arguments in message text", () => {
  const readFirstCall = (calls, text, options) =>
    createPayToolkit(options).kit.read(createChatCompletion(calls, { text })).calls[0];

  test("are used if the turn has exactly one call and its arguments are empty", () => {
    for (const emptyArguments of ["", " { } ", "null"]) {
      const { value, repairs } = readFirstCall([createCall("a", emptyArguments)], '{"amount": 5}');
      assert.deepEqual([value, repairs], [{ amount: 5 }, [{ path: [], code: "from-text" }]]);
    }
    const response = providerFormats.anthropic.createResponse([createCall("a", {})], {
      text: '```json\n{"amount": 5}\n```',
    });
    assert.deepEqual(createPayToolkit({ provider: "anthropic" }).kit.read(response).calls[0].value, {
      amount: 5,
    });
  });

  test("are ignored if they are ambiguous, invalid or incomplete, or if `repair` is false", () => {
    const missingArgumentsCall = readFirstCall([createCall("a", "{}")], "");
    for (const text of [
      'For example {"amount": 5}',
      '{"amount": 5} {"amount": 6}',
      '{"amount": 0}',
      '{"amount": 5',
    ]) {
      assert.deepEqual(readFirstCall([createCall("a", "{}")], text), missingArgumentsCall, text);
    }
    assert.deepEqual(
      readFirstCall([createCall("a", "{}"), createCall("b", "{}")], '{"amount": 5}'),
      missingArgumentsCall,
    );
    assert.equal(readFirstCall([createCall("a", '{"note": "x"}')], '{"amount": 5}').ok, false);
    assert.equal(readFirstCall([createCall("a", "{}")], '{"amount": 5}', { repair: false }).ok, false);
    assert.equal(
      readFirstCall([createCall("a", "{}")], '{"amount": 5, "owed": 7}', { unknownKeys: "strip" }).ok,
      false,
    );
  });

  test("keep an empty call from running if they are markup", () => {
    const schema = { ...paySchema, required: [] };
    const markup = "<function=pay><parameter=amount>5</parameter></function>";
    const readResult = (text, { calls = [createCall("a", "{}")], textCalls } = {}) => {
      const call = readFirstCall(calls, text, { schema, textCalls });
      return call.ok ? call.value : call.reason;
    };
    assert.deepEqual(readResult(markup), { amount: 5 });
    assert.deepEqual(readResult(`Paying.\n${markup}`, { textCalls: true }), { amount: 5 });
    for (const text of [
      `Paying.\n${markup}`,
      markup.repeat(2),
      markup.slice(0, -1),
      "<parameter=amount>5</parameter></function>",
      "amount</arg_key><arg_value>5</arg_value></tool_call>",
      "Paying.<arg_key>amount</arg_key><arg_value>5</arg_value>",
      '<｜DSML｜parameter name="note" string="false">{"amount": 5}</｜DSML｜parameter>',
    ]) {
      assert.equal(readResult(text), "ambiguous", text);
    }
    assert.equal(readResult(markup, { calls: [createCall("a", "{}"), createCall("b", "{}")] }), "ambiguous");
    for (const text of [
      "<function=pay></function>",
      markup.replace("pay", "other"),
      `<think>${markup}</think>`,
    ]) {
      assert.deepEqual(readResult(text), {}, text);
    }
  });

  test("are ignored in a truncated turn", async () => {
    const kit = toolkit([defineTool({ name: "pay", schema: paySchema })], { provider: "openai" });
    const turn = await kit.execute(
      createChatCompletion([createCall("a", "")], { text: '{"amount": 5}', finish: "length" }),
    );
    assert.deepEqual([getOutcomes(turn), turn.calls[0].reason], [["rejected"], "truncated"]);
  });
});
