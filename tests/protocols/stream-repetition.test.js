// A call that a server sends more than once in a stream is one call, in every protocol.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, toolkit } from "toolgate";

// Optional properties make a phantom `{}` valid.
const pay = defineTool({ name: "pay", schema: { type: "object", properties: { note: { type: "string" } } } });

/** For each provider: the events of one complete call, and the event that finishes the turn. */
const streamFormats = {
  generic: {
    writeCall: (index, id, text) => [
      { choices: [{ delta: { tool_calls: [{ index, id, function: { name: "pay", arguments: text } }] } }] },
    ],
    finishEvent: { choices: [{ delta: {}, finish_reason: "tool_calls" }] },
  },
  "openai-responses": {
    writeCall(output_index, call_id, text) {
      const item = { type: "function_call", id: `fc_${output_index}`, call_id, name: "pay", arguments: "" };
      return [
        { type: "response.output_item.added", output_index, item },
        { type: "response.function_call_arguments.delta", output_index, delta: text },
        { type: "response.output_item.done", output_index, item: { ...item, arguments: text } },
      ];
    },
    finishEvent: { type: "response.completed", response: { output: [] } },
  },
  anthropic: {
    writeCall: (index, id, text) => [
      { type: "content_block_start", index, content_block: { type: "tool_use", id, name: "pay", input: {} } },
      { type: "content_block_delta", index, delta: { type: "input_json_delta", partial_json: text } },
      { type: "content_block_stop", index },
    ],
    finishEvent: { type: "message_delta", delta: { stop_reason: "tool_use" } },
  },
  gemini: {
    writeCall(_index, id, text) {
      const functionCall = { id, name: "pay", args: JSON.parse(text || "{}") };
      return [{ candidates: [{ content: { parts: [{ functionCall }] } }] }];
    },
    finishEvent: { candidates: [{ finishReason: "STOP" }] },
  },
};

const [FIRST, SECOND] = ['{"note":"a b"}', '{"note":"ab"}'];

for (const [provider, { writeCall, finishEvent }] of Object.entries(streamFormats)) {
  describe(provider, () => {
    const kit = toolkit([pay], { provider });

    function readNotes(...calls) {
      const chunks = kit.chunks();
      for (const event of [...calls.flatMap((call) => writeCall(...call)), finishEvent]) chunks.push(event);
      return chunks.end().calls.map((call) => (call.ok ? call.value.note : call.reason));
    }

    test("a repeat under the same id is one call", () => {
      for (const index of [0, 1]) {
        for (const text of [FIRST, '{ "note": "a b" }', ""]) {
          assert.deepEqual(readNotes([0, "a", FIRST], [index, "a", text]), ["a b"]);
          assert.deepEqual(readNotes([0, "a", text], [index, "a", FIRST]), ["a b"]);
        }
      }
      assert.deepEqual(readNotes([0, "a", FIRST], [1, "a", "{}"]), ["a b"]);
    });

    test("calls that differ in id, or in index and arguments, are separate", () => {
      assert.deepEqual(readNotes([0, "a", FIRST], [1, "b", FIRST]), ["a b", "a b"]);
      assert.deepEqual(readNotes([0, "a", FIRST], [1, "a", SECOND]), ["a b", "ab"]);
    });

    // Gemini's calls have no index.
    if (provider !== "gemini") {
      test("two different objects under one id and index are ambiguous", () => {
        assert.deepEqual(readNotes([0, "a", FIRST], [0, "a", SECOND]), ["ambiguous"]);
      });

      test("calls that differ only in the last digit of a large integer are separate", () => {
        const notes = ["9007199254740995", "9007199254740997"];
        assert.deepEqual(readNotes(...notes.map((note, index) => [index, "a", `{"note":${note}}`])), notes);
      });
    }
  });
}

for (const provider of ["generic", "anthropic"]) {
  test(`a call that begins after the finish reason and has no arguments yet is truncated (${provider})`, () => {
    const { writeCall, finishEvent } = streamFormats[provider];
    const chunks = toolkit([pay], { provider }).chunks();
    for (const event of [...writeCall(0, "a", FIRST), finishEvent, writeCall(1, "b", "")[0]])
      chunks.push(event);
    assert.deepEqual([chunks.finished, chunks.end().stop], [false, "truncated"]);
    chunks.push(finishEvent);
    assert.deepEqual([chunks.finished, chunks.end().stop], [true, "tool-calls"]);
  });
}

test("a repeated `output_item.added` adds no call", () => {
  const { writeCall, finishEvent } = streamFormats["openai-responses"];
  const events = writeCall(0, "a", FIRST);
  const chunks = toolkit([pay], { provider: "openai-responses" }).chunks();
  for (const event of [events[0], ...events, finishEvent]) chunks.push(event);
  assert.deepEqual(
    chunks.end().calls.map(({ value }) => value),
    [{ note: "a b" }],
  );
});

test("a stream that exceeds `maxLength` after its finish reason is refused", () => {
  const { writeCall, finishEvent } = streamFormats.generic;
  const chunks = toolkit([pay], { provider: "generic" }).chunks({ maxLength: 200 });
  for (const event of [...writeCall(0, "a", ""), finishEvent]) chunks.push(event);
  assert.throws(() => chunks.push(writeCall(0, "a", `{"note":"${"x".repeat(200)}"}`)[0]), RangeError);
  const { stop, calls } = chunks.end();
  assert.deepEqual([stop, calls[0].ok], ["refused", false]);
});
