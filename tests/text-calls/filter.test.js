import assert from "node:assert/strict";
import { test } from "node:test";
import "toolgate";
import { findTextCalls, TextCallFilter } from "../../dist/bindings/text-calls.js";

for (const [description, chunks, expected = chunks] of [
  ["prose is forwarded at once", ["Hello", ", a < b", " and [1],", " pay({})."]],
  ["reasoning is forwarded at once", ["<think>", "<tool_call>", "</think>", "No."]],
  ["code is forwarded at once", ["```python\nprint(1)", "\n<tool_call>", "\n```"]],
  ["JSON that is not a call is forwarded at once", ['{"name": "Ada",', ' "age": 36}']],
  ["a partial tag waits for the next chunk", ["a <tool", "tip>"], ["a ", "<tooltip>"]],
  ["a partial tool name waits for the next chunk", ["pa", "rty"], ["", "party"]],
  [
    "markup and all text after it are buffered",
    ["OK.<tool", "_call>{}", "</tool_call>Done."],
    ["OK.", "", ""],
  ],
  ["a call without markup is buffered", ["\n", '{"name": "pay",', ' "arguments": {}}'], ["", "", ""]],
  ["a call after reasoning is buffered", ["<think>a</think>", "\n[pay(", ")]"], ["<think>a</think>", "", ""]],
]) {
  test(description, () => {
    const filter = new TextCallFilter(["pay"]);
    assert.deepEqual(
      chunks.map((chunk) => filter.push(chunk)),
      expected,
    );
    assert.equal(filter.forwardedLength, expected.join("").length);
  });
}

test("`prose` is the text before the calls, or all of it if there are none", () => {
  assert.equal(findTextCalls("Paying 🎉.\n<function=pay>{}</function>", ["pay"]).prose, "Paying 🎉.\n");
  assert.equal(findTextCalls("pay({}) succeeded.", ["pay"]).prose, "pay({}) succeeded.");
});
