import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool, toolkit } from "toolgate";
import { anyJsonTool, evictAllStreams, pushAll, splitIntoChunks } from "./support.js";

const MIB = 1 << 20;

/**
 * Returns the number of characters that `action` passes to the wasm instance, which is proportional to its
 * running time.
 */
function countEncodedCharacters(t, action) {
  const { encodeInto } = TextEncoder.prototype;
  let count = 0;
  t.after(() => {
    TextEncoder.prototype.encodeInto = encodeInto;
  });
  TextEncoder.prototype.encodeInto = function (text, bytes) {
    count += text.length;
    return encodeInto.call(this, text, bytes);
  };
  action();
  return count;
}

describe("stream argument limits", () => {
  test('`partial` stops growing at 4 MiB, and end returns "limit"', () => {
    const text = `{"a":"${"x".repeat(5 * MIB)}"}`;
    const stream = anyJsonTool.stream();
    assert.equal(pushAll(stream, text, 50_000).a.length, 4 * MIB - '{"a":"'.length);
    assert.deepEqual(stream.end(), anyJsonTool.parse(text));
    assert.equal(stream.end().reason, "limit");
  });

  test("an unbounded stream buffers no more than the size limit", () => {
    const stream = anyJsonTool.stream();
    const chunk = "x".repeat(MIB);
    // The total is twice the maximum string length.
    for (let count = 0; count < 1024; count++) stream.push(chunk);
    assert.equal(stream.end().reason, "limit");
  });

  test('`partial` stops growing at 200,000 values, and end returns "limit"', () => {
    const stream = anyJsonTool.stream();
    assert.equal(pushAll(stream, `[${'"ab",'.repeat(250_000)}1]`, 4001).length, 199_999);
    assert.equal(stream.end().reason, "limit");
  });

  test('`partial` stops at depth 64, including inside JSON text, and end returns "limit"', () => {
    const nestedText = "[".repeat(1000);
    const getDepth = (value) => JSON.stringify(value).match(/[[{]/g).length;
    assert.equal(getDepth(pushAll(anyJsonTool.stream(), nestedText, 7)), 64);

    const tool = defineTool({
      name: "tool",
      schema: { type: "object", properties: { a: {} }, required: ["a"] },
    });
    const stream = toolkit([tool], { provider: "openai" }).stream("tool");
    assert.equal(getDepth(pushAll(stream, `{"a":"${nestedText}"}`, 7)), 64);
    assert.equal(stream.end().reason, "limit");
  });
});

describe("end matches parse for 100,000 repetitions of", () => {
  for (const token of ["{", "```", "<think>", "</think>", "{x} ", "[1] ", "<"]) {
    test(token, () => {
      const text = token.repeat(100_000);
      const stream = anyJsonTool.stream();
      pushAll(stream, text, 100);
      assert.deepEqual(stream.end(), anyJsonTool.parse(text));
    });
  }
});

describe("`partial` is complete after end, for a token too long to reparse on every chunk:", () => {
  const repeatToken = (token) => token.repeat(300_000);
  const texts = {
    key: `{"${repeatToken("k")}":1}`,
    comment: `{/*${repeatToken("c")}*/"a":1}`,
    "whitespace after a string": `{"a":"x"${repeatToken(" ")}}`,
  };
  for (const [name, text] of Object.entries(texts)) {
    test(name, () => {
      const stream = anyJsonTool.stream();
      pushAll(stream, text, 20);
      const { value } = stream.end();
      assert.deepEqual(stream.partial, value);
    });
  }
});

test("an evicted stream resumes and keeps the same `partial` object", (t) => {
  const stream = anyJsonTool.stream();
  const prefix = '{"list":[1,{"text":"ab\\u00';
  const partial = pushAll(stream, prefix);
  evictAllStreams();
  assert.equal(
    countEncodedCharacters(t, () => pushAll(stream, "e9", 2)),
    prefix.length + 4,
  );
  assert.equal(pushAll(stream, 'c"}]}'), partial);
  assert.deepEqual(partial, { list: [1, { text: "abéc" }] });
});

describe("interleaved streams each pass their text to wasm once:", () => {
  const workloads = { "many small streams": [2000, 400, 20], "few large streams": [8, MIB, 2000] };
  for (const [name, [streamCount, textLength, chunkLength]] of Object.entries(workloads)) {
    test(name, (t) => {
      const value = { text: "x".repeat(textLength) };
      const text = JSON.stringify(value);
      const streams = Array.from({ length: streamCount }, anyJsonTool.stream);
      const encodedCount = countEncodedCharacters(t, () => {
        for (const chunk of splitIntoChunks(text, chunkLength))
          for (const stream of streams) pushAll(stream, chunk, chunkLength);
      });
      assert.equal(encodedCount, streamCount * text.length);
      for (const stream of streams) assert.deepEqual(stream.partial, value);
    });
  }
});

test("a stream that is evicted between all of its chunks has linear total cost", (t) => {
  // An unterminated key stays in wasm memory, and these two together exceed the stream cache's capacity.
  const text = `{"${"k".repeat(3 * MIB)}":1}`;
  const streams = [anyJsonTool.stream(), anyJsonTool.stream()];
  const encodedCount = countEncodedCharacters(t, () => {
    for (const chunk of splitIntoChunks(text, 1000))
      for (const stream of streams) pushAll(stream, chunk, 1000);
  });
  const readCount = encodedCount / (streams.length * text.length);
  assert.ok(readCount > 1 && readCount < 20, `the text was read ${readCount} times`);
  for (const stream of streams) assert.deepEqual(stream.end().value, stream.partial);
});
