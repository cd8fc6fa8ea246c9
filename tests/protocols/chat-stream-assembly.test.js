import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { toolkit } from "toolgate";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  deepFreeze,
  paySchema,
} from "../support/provider-formats.js";

const tools = ["pay", "refund"].map((name) => ({ name, inputSchema: paySchema }));
const kit = toolkit(tools, { provider: "openai-compatible" });

const createChunk = (delta, finish_reason = null) => ({
  id: "chatcmpl-1",
  choices: [{ index: 0, delta, finish_reason }],
});
const createFragment = (index, id, name, text) => ({ index, id, function: { name, arguments: text } });

function assembleChunks(chunks) {
  const stream = kit.chunks();
  const deltas = chunks.flatMap((chunk) => stream.push(deepFreeze(chunk)));
  return { stream, deltas };
}

const assembleFragments = (fragments) =>
  assembleChunks([
    ...fragments.map((fragment) => createChunk({ tool_calls: [fragment] })),
    createChunk({}, "stop"),
  ]);

const _ = undefined;

describe("chunks() separates parallel calls", () => {
  // Each strategy returns `[index, id, name]` for one fragment of a call. Fragment 0 is the header, which
  // has no arguments.
  const onlyInHeader = (fragmentIndex, value) => (fragmentIndex === 0 ? value : _);
  const labelStrategies = {
    "labelled as OpenAI labels them": (callIndex, fragmentIndex, name) => [
      callIndex,
      onlyInHeader(fragmentIndex, `id${callIndex}`),
      onlyInHeader(fragmentIndex, name),
    ],
    "without indexes": (callIndex, fragmentIndex, name) => [
      _,
      onlyInHeader(fragmentIndex, `id${callIndex}`),
      onlyInHeader(fragmentIndex, name),
    ],
    "that share one index": (callIndex, fragmentIndex, name) => [
      0,
      onlyInHeader(fragmentIndex, `id${callIndex}`),
      onlyInHeader(fragmentIndex, name),
    ],
    "with skipped indexes": (callIndex, fragmentIndex, name) => [
      7 + 3 * callIndex,
      onlyInHeader(fragmentIndex, `id${callIndex}`),
      onlyInHeader(fragmentIndex, name),
    ],
    "with an index for each fragment": (callIndex, fragmentIndex, name) => [
      1000 * callIndex + fragmentIndex,
      onlyInHeader(fragmentIndex, `id${callIndex}`),
      onlyInHeader(fragmentIndex, name),
    ],
    "with an empty id and name after the header": (callIndex, fragmentIndex, name) => [
      callIndex,
      onlyInHeader(fragmentIndex, `id${callIndex}`) ?? "",
      onlyInHeader(fragmentIndex, name) ?? "",
    ],
    "with a null id and name after the header": (callIndex, fragmentIndex, name) => [
      callIndex,
      onlyInHeader(fragmentIndex, `id${callIndex}`) ?? "null",
      onlyInHeader(fragmentIndex, name) ?? null,
    ],
    "that share one id": (callIndex, fragmentIndex, name) => [
      callIndex,
      "id",
      onlyInHeader(fragmentIndex, name),
    ],
    "with an id for each fragment": (callIndex, fragmentIndex, name) => [
      callIndex,
      `id${callIndex}.${fragmentIndex}`,
      onlyInHeader(fragmentIndex, name),
    ],
    "with index, id and name on every fragment": (callIndex, _fragmentIndex, name) => [
      callIndex,
      `id${callIndex}`,
      name,
    ],
    "with no index, and an id on every fragment": (callIndex, _fragmentIndex, name) => [
      _,
      `id${callIndex}`,
      name,
    ],
    "with only a name": (_callIndex, fragmentIndex, name) => [_, _, onlyInHeader(fragmentIndex, name)],
    "with the name and a new id on every fragment": (callIndex, fragmentIndex, name) => [
      callIndex,
      `id${callIndex}.${fragmentIndex}`,
      name,
    ],
    "with one index, and the name and a new id on every fragment": (callIndex, fragmentIndex, name) => [
      0,
      `id${callIndex}.${fragmentIndex}`,
      name,
    ],
  };
  const calls = [
    ["pay", { amount: 1, note: '}{"\\' }],
    ["pay", { amount: 2, note: "😀{" }],
    ["refund", { amount: 3 }],
  ];

  for (const [name, getLabels] of Object.entries(labelStrategies)) {
    test(name, () => {
      for (const fragmentLength of [1, 2, 7, 100]) {
        const fragments = calls.flatMap(([name, args], callIndex) => {
          const argumentFragments = [
            "",
            ...JSON.stringify(args).match(new RegExp(`.{1,${fragmentLength}}`, "g")),
          ];
          return argumentFragments.map((text, fragmentIndex) =>
            createFragment(...getLabels(callIndex, fragmentIndex, name), text),
          );
        });
        const { stream, deltas } = assembleFragments(fragments);
        const turn = stream.end();
        assert.deepEqual(
          turn.calls.map((call) => [call.name, call.value]),
          calls,
          `fragment length ${fragmentLength}`,
        );
        assert.equal(new Set(turn.calls.map((call) => call.id)).size, 3);
        assert.deepEqual(turn, kit.read(stream.response()));

        const deltasByCall = calls.map((_, callIndex) => deltas.filter((delta) => delta.index === callIndex));
        const texts = deltasByCall.map((callDeltas) => callDeltas.map((delta) => delta.arguments).join(""));
        assert.deepEqual(
          texts,
          turn.calls.map((call) => call.arguments),
        );
      }
    });
  }
});

for (const [name, fragments, expected] of [
  [
    "chunks() assembles calls that are interleaved by index",
    [
      [0, "a", "pay", '{"amount"'],
      [1, "b", "pay", '{"amount"'],
      [0, _, _, ":1}"],
      [1, _, _, ":2}"],
    ],
    [1, 2],
  ],
  [
    "chunks() assembles calls that share an index and are interleaved by id",
    [
      [0, "a", "pay", '{"amount"'],
      [0, "b", "pay", '{"amount"'],
      [0, "a", _, ":1}"],
      [0, "b", _, ":2}"],
    ],
    [1, 2],
  ],
  [
    "chunks() separates complete calls that have empty ids",
    [
      [_, "", "pay", '{"amount":1}'],
      [_, "", "pay", '{"amount":2}'],
    ],
    [1, 2],
  ],
  [
    "chunks() ignores a trailing all-null delta",
    [
      [0, "a", "pay", '{"amount":1}'],
      [null, null, null, null],
      [1, null, null, null],
    ],
    [1],
  ],
  [
    "chunks() ignores a trailing fragment that only repeats the id and name",
    [
      [0, "a", "pay", '{"amount":1}'],
      [0, "a", "pay", ""],
    ],
    [1],
  ],
  [
    "chunks() discards an empty object that precedes the arguments",
    [
      [0, "a", "pay", "{}"],
      [0, "a", "pay", '{"amount":1}'],
    ],
    [1],
  ],
  [
    "chunks() accepts a name that arrives after the first arguments",
    [
      [0, "a", _, '{"amount"'],
      [0, _, "pay", ":1}"],
    ],
    [1],
  ],
  [
    "chunks() concatenates a fragmented name",
    [
      [0, "a", "p", ""],
      [0, _, "ay", ""],
      [0, _, _, '{"amount":1}'],
    ],
    [1],
  ],
  ["chunks() accepts arguments sent as an object", [[0, "a", "pay", { amount: 1 }]], [1]],
  [
    "chunks() rejects object arguments that contain a rounded integer",
    [[0, "a", "pay", { amount: 1, note: 2 ** 64 }]],
    ["invalid"],
  ],
  [
    'chunks() reports a second arguments object as "ambiguous"',
    [
      [0, "a", "pay", '{"amount":1}'],
      [0, _, _, '{"amount":2}'],
    ],
    ["ambiguous"],
  ],
  [
    'chunks() reports a second object as "ambiguous" when every fragment repeats the id and name',
    [
      [0, "a", "pay", '{"amount"'],
      [0, "a", "pay", ":1}"],
      [0, "a", "pay", '{"amount":2}'],
    ],
    ["ambiguous"],
  ],
]) {
  test(name, () => {
    const { calls } = assembleFragments(fragments.map((fields) => createFragment(...fields))).stream.end();
    assert.deepEqual(
      calls.map((call) => (call.ok ? call.value.amount : call.reason)),
      expected,
    );
  });
}

describe("chunks().end()", () => {
  const firstChunk = createChunk({
    role: "assistant",
    tool_calls: [createFragment(0, "a", "pay", '{"amount":12}')],
  });
  const getStopAndValidity = (...chunks) => {
    const { stop, calls } = assembleChunks([firstChunk, ...chunks]).stream.end();
    return [stop, calls[0].ok];
  };

  test('stop is "truncated" without a `finish_reason`, even if the arguments are complete', () => {
    assert.deepEqual(getStopAndValidity(), ["truncated", false]);
    assert.equal(assembleChunks([firstChunk]).stream.finished, false);
    assert.equal(kit.chunks().end().stop, "truncated");
  });

  test("stop reflects the most severe finish reason, error or refusal in the stream", () => {
    assert.deepEqual(getStopAndValidity(createChunk({}, "tool_calls"), createChunk({}), { choices: [] }), [
      "tool-calls",
      true,
    ]);
    assert.deepEqual(getStopAndValidity(createChunk({}, "length"), createChunk({}, "stop")), [
      "truncated",
      false,
    ]);
    assert.deepEqual(getStopAndValidity(createChunk({}, "stop"), { error: { message: "Lost" } }), [
      "refused",
      false,
    ]);
    assert.deepEqual(getStopAndValidity(createChunk({ refusal: "No" }, "stop")), ["refused", false]);
  });

  test("stop depends only on the first choice", () => {
    const secondChoice = {
      index: 1,
      delta: { tool_calls: [createFragment(0, _, _, "junk")] },
      finish_reason: "length",
    };
    assert.deepEqual(getStopAndValidity({ choices: [secondChoice] }, createChunk({}, "stop")), [
      "tool-calls",
      true,
    ]);
  });
});

test("response() returns the completion that was streamed", () => {
  const usage = { total_tokens: 9 };
  const createReasoningDetails = (fields) => ({
    reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }],
  });
  const { stream, deltas } = assembleChunks([
    createChunk({
      role: "assistant",
      content: null,
      reasoning_content: "h",
      ...createReasoningDetails({ text: "h" }),
    }),
    createChunk({ role: "assistant", reasoning_content: "m", ...createReasoningDetails({ text: "m" }) }),
    createChunk({ content: "On ", ...createReasoningDetails({ signature: "sealed" }) }),
    createChunk({ content: "it.", tool_calls: [createFragment(0, "a", "pay", '{"amount":1}')] }),
    createChunk({}, "tool_calls"),
    { id: "", choices: [], usage },
  ]);
  const fields = {
    text: "On it.",
    reasoning_content: "hm",
    ...createReasoningDetails({ text: "hm", signature: "sealed" }),
  };
  assert.deepEqual(stream.response(), {
    ...createChatCompletion([createCall("a", { amount: 1 })], fields),
    usage,
  });
  assert.deepEqual(deltas, [
    { type: "text", text: "On " },
    { type: "text", text: "it." },
    { type: "call", index: 0, id: "a", name: "pay", arguments: '{"amount":1}' },
  ]);
});

test("a thought signature in a separate delta is attached to the preceding or following call", () => {
  const extra_content = { google: { thought_signature: "sealed" } };
  const completeCall = createFragment(_, "a", "pay", '{"amount":1}');
  for (const fragments of [
    [completeCall, { extra_content }],
    [{ extra_content }, completeCall],
  ]) {
    const { tool_calls } = assembleFragments(fragments).stream.response().choices[0].message;
    assert.deepEqual(tool_calls, [
      { id: "a", type: "function", function: completeCall.function, extra_content },
    ]);
  }
});

test("thinking parts in array content are excluded from `text`", () => {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "hm" }] };
  const { stream } = assembleChunks([
    createChunk({ content: [thinking] }),
    createChunk({ content: "A" }),
    createChunk({ content: "B" }, "stop"),
  ]);
  assert.deepEqual(stream.response().choices[0].message.content, [thinking, { type: "text", text: "AB" }]);
  assert.equal(stream.end().text, "AB");
});

test("`__proto__` in a chunk is treated as an own property", () => {
  const { stream } = assembleChunks([createChunk(JSON.parse('{"__proto__":{"polluted":true}}'), "stop")]);
  assert.ok(Object.hasOwn(stream.response().choices[0].message, "__proto__"));
  assert.equal({}.polluted, undefined);
});

test("execute accepts a streamed turn, and uses the generated id in both the call and its result", async () => {
  const { kit, paid } = createPayToolkit();
  const stream = kit.chunks();
  stream.push(createChunk({ tool_calls: [createFragment(_, _, "pay", '{"amount":1}')] }, "stop"));
  const { messages } = await kit.execute(await stream.endAsync());
  assert.deepEqual([paid, messages[0].tool_calls[0].id], [[{ amount: 1 }], messages[1].tool_call_id]);
});

test("chunks() throws for an unparsed chunk, and for a provider whose streams are not supported", () => {
  assert.throws(() => kit.chunks().push("data: {}"), /parsed from its JSON/);
  assert.throws(
    () => createPayToolkit({ provider: "bedrock" }).kit.chunks(),
    /does not support the provider/,
  );
});
