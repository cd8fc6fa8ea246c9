// Seeded property tests for each markup family.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { TextCallFilter } from "../../dist/bindings/text-calls.js";
import { createRandom } from "../support/random.js";
import { createToolkit, readResults, renderers } from "./support.js";

const string = { type: "string" };
const integer = { type: "integer" };
const SCHEMAS = {
  save: { type: "object", properties: { text: string }, required: ["text"] },
  ship: {
    type: "object",
    properties: {
      zip: string,
      boxes: integer,
      weight: { type: "number" },
      express: { type: "boolean" },
      tags: { type: "array", items: string },
      stops: { type: "array", items: { type: "object", properties: { zip: string, floor: integer } } },
    },
  },
};

/** Each resembles another type or is significant in some syntax, but none is a delimiter of a template. */
const FRAGMENTS = [
  ...["10115", "007", "1.10", "true", "None", "[1]", '{"a":1}', "a b", "é", "🎉", "&amp;", "<b>", "</p>"],
  ...['"', "'", "\\\\", "{", "}", "[", "]", "(", ")", ",", ":", "=", "`", "<", "|", " ", "x\ny", "// "],
];

function generateCalls(random) {
  const generateList = (maxLength, generate) => Array.from({ length: random(maxLength + 1) }, generate);
  const generateString = () => generateList(3, () => FRAGMENTS[random(FRAGMENTS.length)]).join("");
  const generateShipment = () => ({
    zip: generateString(),
    boxes: random(2000) - 1000,
    weight: random(10_000) / 8,
    express: random(2) === 0,
    tags: generateList(2, generateString),
    stops: generateList(2, () => ({ zip: generateString(), floor: random(100) })),
  });
  return Array.from({ length: 1 + random(2) }, () => ({
    name: "ship",
    value: Object.fromEntries(Object.entries(generateShipment()).filter(() => random(2) === 0)),
  }));
}

const generateSamples = (count) =>
  Array.from({ length: count }, (_, index) => generateCalls(createRandom(index + 1)));

const kit = createToolkit(SCHEMAS);
const readAcceptedCalls = (text) => readResults(kit, text).filter((result) => typeof result !== "string");
const getProperPrefixes = (text) => Array.from({ length: text.length }, (_, length) => text.slice(0, length));
const shipment = [{ name: "ship", value: { zip: "99999", boxes: 9 } }];

for (const [family, render] of Object.entries(renderers)) {
  describe(family, () => {
    test("rendered calls read back as themselves", () => {
      for (const calls of generateSamples(150)) {
        for (const text of [render(calls), `<think>Maybe.</think>I will ship it.${render(calls)}\n`]) {
          assert.deepEqual(readResults(kit, text), calls, text);
        }
      }
    });

    test("a proper prefix yields only unchanged leading calls, or is truncated", () => {
      for (const calls of generateSamples(8)) {
        for (const prefix of getProperPrefixes(render(calls)).filter((text) => text.isWellFormed())) {
          const results = readResults(kit, prefix);
          const expected = typeof results[0] === "string" ? ["truncated"] : calls.slice(0, results.length);
          assert.deepEqual(results, expected, prefix);
        }
      }
    });

    test("a call in reasoning, code or a quotation is text", () => {
      const markup = render(shipment);
      for (const text of [
        `<think>${markup}</think>Shall I?`,
        `<think>${markup}`,
        `Maybe ${markup} but no.</think>Shall I?`,
        `<|channel|>analysis<|message|>${markup}`,
        `For example:\n~~~\n${markup}\n~~~`,
        `The email says:\n${markup.replace(/^/gm, "> ")}`,
        JSON.stringify({ example: markup }),
      ]) {
        assert.deepEqual(readResults(kit, text), [], text);
      }
    });

    test("a call in a string value never runs, even if the message is truncated right after it", () => {
      for (const renderInner of Object.values(renderers)) {
        const inner = renderInner(shipment);
        const calls = [{ name: "save", value: { text: `</think>${inner}` } }];
        const text = render(calls);
        const accepted = readAcceptedCalls(text);
        assert.deepEqual(accepted, calls.slice(0, accepted.length), text);
        if (text.includes(inner)) {
          assert.deepEqual(readAcceptedCalls(text.slice(0, text.indexOf(inner) + inner.length)), [], text);
        }
      }
    });

    test("the stream filter forwards exactly the prose, for any chunk sizes", () => {
      const prose = 'Use <b>, [1], `<tool_call>` or "[TOOL_CALLS]" for a 27" 🎉 box.\n';
      for (let seed = 1; seed <= 20; seed++) {
        const random = createRandom(seed);
        const text = prose + render(generateCalls(random));
        const filter = new TextCallFilter(["ship"]);
        let forwarded = "";
        for (let offset = 0; offset < text.length; ) {
          const chunk = text.slice(offset, offset + 1 + random(seed));
          forwarded += filter.push(chunk);
          offset += chunk.length;
        }
        assert.equal(forwarded, prose);
      }
    });
  });
}
