// A value that is built from the tape must be indistinguishable from the result of `JSON.parse`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parseJson } from "toolgate";
import { root } from "../../scripts/shell.js";
import { getCorpusPath, skip } from "../support/corpus.js";
import { createRandom } from "../support/random.js";
import { createTool, integer, object, string } from "../support/tables.js";

const NUMBERS = [
  ...[
    "0",
    "-0",
    "0.0",
    "-0.0",
    "-0e0",
    "1.0",
    "1E2",
    "1e-7",
    "0.1",
    "-12.5",
    "0.30000000000000004",
    "5e-324",
  ],
  ...[27, 30, 31, 32, 52].flatMap((exponent) => [-1, 0, 1].map((offset) => String(2 ** exponent + offset))),
  ...[27, 31].flatMap((exponent) => [-1, 0, 1].map((offset) => String(offset - 2 ** exponent))),
  ...["9007199254740991", "1.7976931348623157e308", "123456.789012345", "99999999999999.9"],
];
const PLAIN_FRAGMENTS = ["a", "order ", "0123456789abcdef", "{[,:]}"];
const NON_ASCII_FRAGMENTS = ["é", "注文", "📦", "\ufeff", "\ufffd", "\u2028"];
const ESCAPES = ["\\n", '\\"', "\\\\", "\\/", "\\u0000", "\\u00e9", "\\ud83d\\udce6", "\\ufeff"];
const ALPHABETS = [
  PLAIN_FRAGMENTS,
  [...PLAIN_FRAGMENTS, ...NON_ASCII_FRAGMENTS],
  [...PLAIN_FRAGMENTS, ...ESCAPES],
  [...PLAIN_FRAGMENTS, ...NON_ASCII_FRAGMENTS, ...ESCAPES],
];
// "Aa" and "BB" have the same slot in the key cache.
const KEYS = ["", "0", "7", "-1", "Aa", "BB", "__proto__", "constructor", "toString", "k".repeat(65)];

function generateText(random) {
  const pickItem = (items) => items[random(items.length)];
  const generateList = (maxLength, generate) => Array.from({ length: random(maxLength + 1) }, generate);
  const alphabet = pickItem(ALPHABETS);
  const space = pickItem(["", " ", "\n  "]);
  const generateString = (maxLength) => `"${generateList(maxLength, () => pickItem(alphabet)).join("")}"`;
  const generateKey = () => pickItem([`"${pickItem(KEYS)}"`, `"key${random(5000)}"`, generateString(3)]);

  function generateObject(depth) {
    const keys = new Map(generateList(8, generateKey).map((key) => [JSON.parse(key), key]));
    const members = Array.from(keys.values(), (key) => `${space}${key}:${space}${generateValue(depth - 1)}`);
    return `{${members}${space}}`;
  }

  function generateValue(depth) {
    const generators = [
      () => pickItem(["null", "true", "false"]),
      () => pickItem(NUMBERS),
      () => `${random(2_000_000) - 1_000_000}.${random(1_000_000)}`,
      () => generateString(random(40) === 0 ? 2000 : 6),
    ];
    if (depth > 0) {
      generators.push(
        () => `[${generateList(8, () => space + generateValue(depth - 1))}]`,
        () => generateObject(depth),
      );
    }
    return pickItem(generators)();
  }
  return generateObject(1 + random(5));
}

/** The fence changes the offsets, and prevents the text from being passed to `JSON.parse`. */
function assertEqualsJsonParse(text, label) {
  const expected = JSON.parse(text);
  for (const input of [text, `\`\`\`json\n${text}\n\`\`\``]) {
    const { value } = parseJson(input);
    assert.deepEqual(value, expected, label);
    assert.equal(JSON.stringify(value), JSON.stringify(expected), `${label}: key order`);
  }
}

function runInNewProcess(source) {
  const flags = ["--expose-gc", "--input-type=module", "--eval"];
  const program = `import { parseJson } from "toolgate"; ${source}`;
  return execFileSync(process.execPath, [...flags, program], { cwd: root, encoding: "utf8" }).trim();
}

test("parseJson equals JSON.parse on generated text", () => {
  for (let seed = 1; seed <= 2000; seed++)
    assertEqualsJsonParse(generateText(createRandom(seed)), `seed ${seed}`);
});

test("parse of an object equals parse of its JSON text, and returns a copy", () => {
  const { parse } = createTool({ type: "object" }, { rejectArtifacts: false });
  for (let seed = 1; seed <= 500; seed++) {
    const input = JSON.parse(generateText(createRandom(seed)));
    const result = parse(input);
    assert.deepEqual(result, parse(JSON.stringify(input)), `seed ${seed}`);
    assert.notEqual(result.value, input, `seed ${seed}`);
  }
});

test("parse returns the value that it validated if a getter changes between reads", () => {
  const { parse } = createTool(object({ amount: { ...integer, maximum: 100 } }));
  for (let validReadCount = 0; validReadCount < 4; validReadCount++) {
    let readCount = 0;
    const result = parse({
      get amount() {
        return readCount++ < validReadCount ? 5 : 9000;
      },
    });
    assert.ok(!result.ok || result.value.amount === 5, `validReadCount ${validReadCount}`);
  }
});

test("parseJson equals JSON.parse on JSONTestSuite's values as members", { skip }, () => {
  const names = readdirSync(getCorpusPath("json-parsing")).filter((name) => name.endsWith(".json"));
  assert.ok(names.length > 0);
  // Duplicate keys with different values are rejected.
  for (const name of names.filter((name) => name !== "y_object_duplicated_key.json")) {
    const text = readFileSync(getCorpusPath("json-parsing", name), "utf8");
    assertEqualsJsonParse(`{"📦": ${text}, "last": ${text}}`, name);
  }
});

test("parse combines strings from the input, the schema and a string of JSON", () => {
  const { parse } = createTool(
    object({
      note: string,
      nested: object({ label: string, count: integer }),
      userName: string,
      unit: { ...string, default: "€ 📦" },
    }),
  );
  const { value, repairs } = parse(
    '{"note": "📦 é", "nested": "{\\"label\\": \\"注文\\", \\"count\\": \\"2\\"}", "user_name": "Zoë"}',
  );
  assert.deepEqual(value, {
    note: "📦 é",
    nested: { label: "注文", count: 2 },
    userName: "Zoë",
    unit: "€ 📦",
  });
  assert.deepEqual(repairs, [
    { path: ["nested"], code: "string-to-json" },
    { path: ["nested", "count"], code: "string-to-number" },
    { path: ["userName"], code: "key-case" },
  ]);
});

test("an issue's path has no lone surrogate from the input", () => {
  const { issues } = createTool(object({ note: string })).parse('{"a\ud800": 1}');
  assert.deepEqual(issues[0].path, ["a\ufffd"]);
});

test("parseJson defines own properties if Object.prototype is frozen", () => {
  const text = '{"toString":1,"__proto__":{"constructor":2}}';
  const source = `Object.freeze(Object.prototype); console.log(JSON.stringify(parseJson('${text}').value));`;
  assert.equal(runInNewProcess(source), text);
});

test("a short string does not retain the large input that it came from", () => {
  const retainedBytes = runInNewProcess(`
    const measureBytes = () => (gc(), process.memoryUsage().heapUsed);
    const parseId = (index) =>
      parseJson(JSON.stringify({ id: "identifier-number-" + index, content: "x".repeat(1e6) })).value.id;
    parseId(0);
    const initialBytes = measureBytes();
    globalThis.ids = Array.from({ length: 50 }, (_, index) => parseId(index));
    console.log(measureBytes() - initialBytes);`);
  assert.ok(Number(retainedBytes) < 5e6, `50 ids retain ${retainedBytes} bytes`);
});
