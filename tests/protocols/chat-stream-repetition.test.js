// Chat streams in which a server repeats a call, or its labels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "toolgate";

// Every property is optional and nothing is repaired, so a phantom `{}` or a doubled object would show.
const kit = toolkit([{ name: "pay", inputSchema: { type: "object" } }], {
  provider: "openai-compatible",
  repair: false,
});
const lenientKit = toolkit([{ name: "pay", inputSchema: { type: "object" } }], {
  provider: "openai-compatible",
});

const _ = undefined;
const [first, second] = ['{"amount":1}', '{"amount":2}'];

/** Each fragment is `[index, id, name, arguments]`. */
function assembleCalls(fragments, { chunks: createChunks } = kit) {
  const chunks = createChunks();
  for (const [index, id, name, text] of fragments) {
    chunks.push({
      choices: [{ delta: { tool_calls: [{ index, id, function: { name, arguments: text } }] } }],
    });
  }
  chunks.push({ choices: [{ finish_reason: "tool_calls" }] });
  return chunks.end().calls;
}

const streamed = [
  [0, "a", "pay", ""],
  [0, _, _, '{"amount"'],
  [0, _, _, ":1}"],
];

for (const [description, fragments, expected = [first]] of [
  ["the last chunk repeats the call", [...streamed, [0, "a", "pay", first]]],
  ["the last chunk repeats the call without an index", [...streamed, [_, "a", "pay", first]]],
  ["the last chunk repeats the call under another index", [...streamed, [1, "a", "pay", first]]],
  ["the last chunk repeats the labels under another index", [...streamed, [1, "a", "pay", ""]]],
  ["the last chunk repeats the name with a new id", [...streamed, [0, "b", "pay", ""]]],
  [
    "the last chunk repeats two calls",
    [...streamed, [1, "b", "pay", second], [0, "a", "pay", first], [1, "b", "pay", second]],
    [first, second],
  ],
  [
    "each fragment has the name and a new id",
    [
      [0, "a", "pay", ""],
      [0, "b", "pay", '{"amount"'],
      [0, "c", "pay", ":1}"],
      [0, "d", "pay", ""],
    ],
  ],
  [
    "each fragment has the name, a new id and a new index",
    [
      [0, "a", "pay", '{"amount"'],
      [1, "b", "pay", ":1}"],
    ],
  ],
  [
    "a fragment with a new id opens a nested object",
    [
      [0, "a", "pay", '{"to": '],
      [0, "b", "pay", '{"amount":1}}'],
    ],
    ['{"to": {"amount":1}}'],
  ],
  [
    "two calls without arguments have their own indexes",
    [
      [0, "a", "pay", "{}"],
      [1, "b", "pay", "{}"],
    ],
    ["{}", "{}"],
  ],
]) {
  test(`each call is assembled once if ${description}`, () => {
    assert.deepEqual(
      assembleCalls(fragments).map((call) => call.ok && call.arguments),
      expected,
    );
  });
}

for (const [description, fragments] of [
  [
    "with the labels on both",
    [
      [0, "a", "pay", first],
      [0, "a", "pay", second],
    ],
  ],
  [
    "with only the name on the second",
    [
      [0, "a", "pay", first],
      [0, _, "pay", second],
    ],
  ],
  [
    "with the labels between them",
    [
      [0, "a", "pay", first],
      [0, "a", "pay", ""],
      [0, _, _, second],
    ],
  ],
]) {
  test(`two different objects under one id and index are ambiguous, ${description}`, () => {
    assert.deepEqual(
      assembleCalls(fragments, lenientKit).map((call) => call.reason),
      ["ambiguous"],
    );
  });
}
