import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defineTool } from "toolgate";
import { z } from "zod";
import { anyJsonTool, collectPartialStates, pushAll } from "./support.js";

const noteTool = defineTool({
  name: "note",
  schema: {
    type: "object",
    properties: { text: { type: "string" }, amount: { type: "number" }, pinned: { default: false } },
    required: ["text"],
  },
});

describe("stream.partial", () => {
  test("includes incomplete strings, but not incomplete keys, numbers or literals", () => {
    assert.deepEqual(
      collectPartialStates(anyJsonTool.stream(), '{"to":"Al","sum":1250,"list":[true,null]}'),
      [
        "{}",
        '{"to":""}',
        '{"to":"A"}',
        '{"to":"Al"}',
        '{"to":"Al","sum":1250}',
        '{"to":"Al","sum":1250,"list":[]}',
        '{"to":"Al","sum":1250,"list":[true]}',
        '{"to":"Al","sum":1250,"list":[true,null]}',
      ],
    );
  });

  test("excludes an incomplete escape or surrogate pair", () => {
    const states = collectPartialStates(
      anyJsonTool.stream(),
      String.raw`{"a":"\n\u00e9\ud83d\ude00📦"}`,
    ).slice(1);
    assert.deepEqual(
      states.map((state) => JSON.parse(state).a),
      ["", "\n", "\né", "\né😀", "\né😀📦"],
    );
  });

  test("is one object that is updated in place", () => {
    const stream = anyJsonTool.stream();
    const first = pushAll(stream, '{"list":[{"a":1');
    const { list } = first;
    assert.equal(pushAll(stream, "},2]}"), first);
    assert.equal(first.list, list);
    assert.deepEqual(list, [{ a: 1 }, 2]);
  });

  test("includes every chunk pushed since it was last read", () => {
    const stream = anyJsonTool.stream();
    for (const delta of ['{"a":', '"on', "e"]) stream.push(delta);
    assert.deepEqual(stream.partial, { a: "one" });
    for (const delta of [" two", '","b', '":[1,']) stream.push(delta);
    assert.deepEqual(stream.partial, { a: "one two", b: [1] });
  });

  test("treats `__proto__`, `constructor` and `length` as own properties", () => {
    const text = '{"__proto__":{"admin":true,"__proto__":"text"},"constructor":{"prototype":[1]},"length":2}';
    const partial = pushAll(anyJsonTool.stream(), text);
    assert.deepEqual(partial, JSON.parse(text));
    assert.equal(partial.admin, undefined);
    assert.equal({}.admin, undefined);
  });

  test("represents an unsafe integer as a string of digits", () => {
    assert.deepEqual(pushAll(anyJsonTool.stream(), '{"id":12345678901234567890}'), {
      id: "12345678901234567890",
    });
  });

  test("has no coercion, defaults or validation applied", () => {
    assert.deepEqual(pushAll(noteTool.stream(), '{"amount":"12","other":1}'), { amount: "12", other: 1 });
  });

  test("stops changing after a syntax error", () => {
    const stream = anyJsonTool.stream();
    assert.deepEqual(pushAll(stream, '{"a":1,"b":?,"c":{"d":2}}'), { a: 1 });
    assert.equal(stream.end().reason, "syntax");
  });
});

describe("at every chunk length, partial and end agree with parse on", () => {
  const json = '{"text":"a {b} ```c``` <think>","n":[1,2.5]}';
  const texts = {
    "a fence": `\`\`\`json\n${json}\n\`\`\``,
    "prose with braces and a footnote": `Use {name} as in [1], or [see note]: ${json} Done {ok} [2].`,
    "a think block with a draft": `<think>maybe {"text":"no"}</think>\n${json}`,
    "a think block in brackets": `[THINK]{"text":"no"}[/think]${json}`,
    "a think block with no opening tag": `Perhaps {"text":"no","x":[1]} or {"y":?\n</think>${json}`,
    "a think block with multibyte tags": `◁think▷ 注文 {"text":"no"} ◁/think▷${json}`,
    "a think block after the JSON": `${json}<think>{"text":"no"}</think>`,
    tags: `<tool_call>\n${json}\n</tool_call>`,
    "special tokens": `[TOOL_CALLS]anything[ARGS]${json}`,
    "a byte order mark": `\ufeff${json}\r\n`,
    "an empty object first": `{}${json}`,
    "the same object twice": json + json,
    "Python syntax": "{'text': 'it\\'s', 'on': True, 'off': None}",
    "unquoted keys, comments and trailing commas":
      '{text: "a", // why\n /* no */ list: [1, 2,], city: New York,}',
    "newlines instead of commas": '{\n  a: 1\n  b: [\n 1\n 2\n ]\n  "c": "x"\n}',
    "inner quotes": '{"text": "she said "no" to the 5" one", "n": 1}',
    "inner quotes in a long string": `{"text": "${"word ".repeat(300)}"no" ${"more ".repeat(300)}", "n": 1}`,
    "doubled braces": '{{"a": {{"b": 1}}}}',
    "an array": '[1,"two",{"three":[]}]',
    "an array after prose": "Here it is:\n[1, 2]\nSee [3].",
    "a string": '"one \\"two\\""',
  };
  for (const [name, text] of Object.entries(texts)) {
    test(name, () => {
      const parsed = anyJsonTool.parse(text);
      assert.equal(parsed.ok, true);
      for (let length = 1; length <= Math.min(text.length, 60); length++) {
        const stream = anyJsonTool.stream();
        assert.deepEqual(pushAll(stream, text, length), parsed.value, `in chunks of ${length}`);
        assert.deepEqual(stream.end(), parsed);
      }
    });
  }
});

test("`partial` never includes JSON from a think block", () => {
  assert.deepEqual(collectPartialStates(noteTool.stream(), '<think>{"text":"no"}</think>{"text":""}'), [
    "{}",
    '{"text":""}',
  ]);
});

test("`partial` ignores an array in prose if the tool takes an object", () => {
  assert.deepEqual(collectPartialStates(noteTool.stream(), '[1, 2]\n"So":\n'), []);
});

describe("stream.end", () => {
  const text = '{"text":"pay 📦","amount":1250}';

  test('rejects every proper prefix as "truncated"', () => {
    const stream = noteTool.stream();
    for (const [index, codeUnit] of text.split("").entries()) {
      assert.deepEqual(stream.end(), noteTool.parse(text.slice(0, index)));
      assert.equal(stream.end().reason, "truncated");
      pushAll(stream, codeUnit);
    }
    assert.deepEqual(stream.end().value, { text: "pay 📦", amount: 1250, pinned: false });
  });

  test("respects `finishReason`", () => {
    const stream = noteTool.stream();
    stream.push(text);
    assert.equal(stream.end({ finishReason: "length" }).reason, "truncated");
    assert.equal(stream.end({ finishReason: "tool_calls" }).ok, true);
  });

  test("is not affected by mutation of `partial`", () => {
    const stream = noteTool.stream();
    pushAll(stream, text).amount = 1;
    assert.equal(stream.end().value.amount, 1250);
  });

  test("rejects a lone surrogate, as parse does", () => {
    for (const invalidText of ['{"text":"a\ud83d"}', '{"text":"\ude00"}', '{"text":"a"}\ud83d']) {
      const stream = noteTool.stream();
      pushAll(stream, invalidText);
      assert.deepEqual(stream.end(), noteTool.parse(invalidText));
      assert.equal(stream.end().ok, false);
    }
  });

  test("runs refinements and `check`, which `partial` does not", async () => {
    let checkCount = 0;
    const schema = z.object({ text: z.string().refine(async (text) => text !== "") });
    const stream = defineTool({ name: "slow", schema, check: () => void checkCount++ }).stream();
    pushAll(stream, '{"text":"a"}');
    assert.equal(checkCount, 0);
    assert.deepEqual((await stream.endAsync()).value, { text: "a" });
    assert.equal(checkCount, 1);
    assert.throws(() => stream.end(), /async/);
  });
});

test("push ignores null, undefined and empty deltas, and throws a TypeError for other non-strings", () => {
  const stream = noteTool.stream();
  for (const delta of [undefined, '{"text":"', null, "", 'a"}']) stream.push(delta);
  for (const invalidDelta of [1, {}, new Uint8Array(1)])
    assert.throws(() => stream.push(invalidDelta), TypeError);
  assert.deepEqual(stream.partial, { text: "a" });
});
