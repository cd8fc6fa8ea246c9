// A transcript holds a text call as the model wrote it. Resuming from one must not repeat the side effect.

import assert from "node:assert/strict";
import { test } from "node:test";
import { relay } from "toolgate/relay";
import { createCall, createChatCompletion, createPayToolkit } from "../support/provider-formats.js";
import { renderers } from "./support.js";

const payment = { amount: 5, note: "10115" };
const markup = renderers.GLM([{ name: "pay", value: payment }]);
const createTextCallHistory = (content) => [
  { role: "assistant", content },
  { role: "user", content: 'Result of pay: {"receipt":1}' },
];

for (const [description, history] of [
  ["markup", createTextCallHistory(markup)],
  [
    "a call in prose, which version 0.1 ran",
    createTextCallHistory(`Sure.\n${JSON.stringify({ name: "pay", arguments: payment })}\nOne moment.`),
  ],
  [
    "markup beside an empty call",
    [
      createChatCompletion([createCall("a", "{}")], { text: markup }).choices[0].message,
      { role: "tool", tool_call_id: "a", content: '{"receipt":1}' },
    ],
  ],
]) {
  test(`a resumed run deduplicates ${description}`, async () => {
    const { pay, paid } = createPayToolkit();
    const responses = [
      createChatCompletion([createCall("b", payment), createCall("c", { amount: 6 })]),
      createChatCompletion([], { text: "Done.", finish: "stop" }),
    ];
    const client = { chat: { completions: { create: async () => responses.shift() } } };
    const messages = [{ role: "user", content: "Pay the bills." }, ...history];
    await relay({ client, models: ["m"] }).run({ messages, tools: [pay], textCalls: true });
    assert.deepEqual(paid, [{ amount: 6 }]);
  });
}
