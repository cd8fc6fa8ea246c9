// A large string is sliced from the input, copied from the wasm or parsed again, depending on its content.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseJson } from "toolgate";
import { assertRows, createTool, integer, object, string, summarizeResult } from "../support/tables.js";

const CONTENTS = ["a", '\n\t"quoted" \\ \r\n', "\u0000\u001f\u007f", "\ufeffbom", "é 注文 📦\u2028"].flatMap(
  (unit) => [1000, 4096, 70_000].map((length) => unit.repeat(Math.ceil(length / unit.length))),
);
const KEYS = ["content", "", "0", "line\nbreak", "é", "__proto__", "constructor"];
const VALUES = KEYS.flatMap((key) => CONTENTS.map((content) => ({ a: [-1.5], [key]: content, z: "\n" })));

const escapeNonAscii = (text) =>
  text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

const { parse } = createTool({ type: "object" });

for (const [description, formatText, ...repairs] of [
  ["from plain JSON", (text) => text],
  ["from JSON with ASCII escapes", escapeNonAscii],
  ["from a code fence", (text) => `\`\`\`json\n${text}\n\`\`\``, "fence"],
]) {
  test(`parse returns a large string intact and preserves key order, ${description}`, () => {
    const parseValue = (value) => {
      const result = parse(formatText(JSON.stringify(value)));
      return [summarizeResult(result), Object.keys(result.value)];
    };
    assertRows(VALUES, parseValue, (value) => [[value, ...repairs], Object.keys(value)]);
  });
}

test("parse validates a large string, and coerces the other properties", () => {
  const content = "line\n".repeat(1000);
  const writeTool = createTool(object({ content: { ...string, maxLength: 5000 }, mode: integer }));
  assert.deepEqual(writeTool.parse(JSON.stringify({ content, mode: "7" })).value, { content, mode: 7 });
  assert.equal(writeTool.parse(JSON.stringify({ content: `${content}!` })).reason, "invalid");
});

test("parseJson returns a large string in an array intact", () => {
  const content = "line\n".repeat(1000);
  assert.deepEqual(parseJson(JSON.stringify([content])).value, [content]);
});
