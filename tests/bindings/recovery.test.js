// Neither a wasm trap nor a failing callback affects the next call.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { defineTool, parseJson, toolkit } from "toolgate";
import { root } from "../../scripts/shell.js";
import { wasmSpy } from "./wasm-spy.js";

const schema = {
  type: "object",
  properties: { amount: { type: "integer", maximum: 100 }, note: { type: "string" } },
  required: ["amount"],
};
const pay = defineTool({ name: "pay", schema });
const kit = toolkit([pay], { provider: "openai" });

function assertToolsWork() {
  assert.deepEqual(pay.parse('{"amount":"5"}').value, { amount: 5 });
  assert.equal(pay.parse('{"amount":500}').reason, "invalid");
  assert.deepEqual(kit.parse("pay", '{"amount":5,"note":null}').value, { amount: 5 });
}

describe("a wasm trap", () => {
  test("rejects only the current call, however often it recurs", () => {
    const { instanceCount } = wasmSpy;
    for (let count = 0; count < 30; count++) {
      wasmSpy.trapIn = "parseArguments";
      const result = pay.parse("{amount: 5}");
      assert.equal(result.ok, false);
      assert.equal(result.issues[0].code, "internal");
      assert.match(result.feedback, /^pay could not be checked because of an internal error\./);
      assert.doesNotMatch(result.feedback, /too large/);
      assertToolsWork();
    }
    assert.equal(wasmSpy.instanceCount, instanceCount + 30);
  });

  test("in defineTool throws, and the same definition then succeeds", () => {
    const defineOtherTool = () => defineTool({ name: "other", schema: { type: "object", required: ["a"] } });
    wasmSpy.trapIn = "defineParser";
    assert.throws(defineOtherTool, /core failed on this call and was restarted/);
    assert.equal(defineOtherTool().parse("{}").reason, "invalid");
    assertToolsWork();
  });

  for (const [description, trapIn, triggerTrap] of [
    ["in another call", "parseArguments", () => pay.parse("{amount: 1}")],
    ["while reading `partial`", "feedStream", (stream) => assert.deepEqual(stream.partial, { note: "ab" })],
  ]) {
    test(`${description} does not lose the state of a stream`, () => {
      const stream = kit.stream("pay");
      stream.push('{"note":"ab');
      const { partial } = stream;
      stream.push('c","amount":5}');
      wasmSpy.trapIn = trapIn;
      triggerTrap(stream);
      assert.equal(wasmSpy.trapIn, undefined);
      assert.equal(stream.partial, partial);
      assert.deepEqual(partial, { note: "abc", amount: 5 });
      assert.deepEqual(stream.end().value, partial);
    });
  }

  test("on every read of `partial` does not recreate the instance for every chunk", () => {
    const stream = pay.stream();
    const { instanceCount } = wasmSpy;
    for (const delta of `{"amount":5,"note":"${"x".repeat(1000)}"}`) {
      wasmSpy.trapIn = "feedStream";
      stream.push(delta);
      assert.equal(stream.partial, undefined);
    }
    wasmSpy.trapIn = undefined;
    assert.ok(wasmSpy.instanceCount - instanceCount < 5);
    assert.equal(stream.end().ok, true);
  });
});

test("a stack overflow during parse accepts no invalid input, and later calls succeed", () => {
  const text = `{"amount":500,"note":${"[".repeat(60)}${"]".repeat(60)}}`;
  let [finalResult, overflowCount] = [undefined, 0];
  // Recurses until the stack overflows, then retries the call with one more free frame each time.
  const recurseAndParse = () => {
    try {
      recurseAndParse();
    } catch {
      overflowCount++;
    }
    const result = finalResult ?? pay.parse(text);
    if (result.issues?.[0].code === "internal") throw new Error(result.feedback);
    finalResult = result;
  };
  recurseAndParse();
  assert.ok(overflowCount > 1);
  assert.equal(finalResult.reason, "invalid");
  assertToolsWork();
});

test("a stack overflow while a result is decoded does not change the keys of later results", () => {
  // In a new process the error handler is not compiled yet, and compiling it overflows the stack too.
  const program = String.raw`
    import { parseJson } from "toolgate";
    parseJson('{"note":"a"}');
    let freeFrameCount = 0;
    (function recurse() {
      try { recurse(); } catch {}
      if (++freeFrameCount === 150) try { parseJson('{"note":"a\nb","dryRun":true}'); } catch {}
    })();
    console.log(JSON.stringify(parseJson('{"dryRun":true}').value));`;
  const flags = ["--input-type=module", "--eval", program];
  assert.equal(execFileSync(process.execPath, flags, { cwd: root, encoding: "utf8" }), '{"dryRun":true}\n');
});

for (const callback of ["prepare", "check"]) {
  describe(`a \`${callback}\` callback`, () => {
    const defineWithCallback = (action) =>
      defineTool({
        name: "pay",
        schema,
        [callback](value, report) {
          action(report);
          return value;
        },
      });

    test("that throws propagates its error without recreating the instance", () => {
      assertToolsWork();
      const { instanceCount } = wasmSpy;
      for (const thrown of [new RangeError("mine"), new WebAssembly.RuntimeError("mine"), "text"]) {
        const tool = defineWithCallback(() => {
          throw thrown;
        });
        assert.throws(
          () => tool.parse('{"amount":5}'),
          (error) => error === thrown,
        );
        assertToolsWork();
      }
      assert.equal(wasmSpy.instanceCount, instanceCount);
    });

    const callbackActions = {
      "parses text that grows the wasm memory": () => assert.ok(parseJson(`['${"é".repeat(2e6)}']`).ok),
      "calls other tools": assertToolsWork,
      "causes a wasm trap"() {
        wasmSpy.trapIn = "parseArguments";
        assert.equal(pay.parse("{amount: 1}").ok, false);
      },
      "causes compiled tools to be evicted"() {
        for (let count = 0; count < 60; count++) {
          defineTool({ name: "large", schema: { description: `${callback} ${count}`.padEnd(500_000) } });
        }
      },
    };
    for (const [name, action] of Object.entries(callbackActions)) {
      test(`that ${name} does not change the outer result`, () => {
        const tool = defineWithCallback((report) => {
          action();
          report?.(["amount"], "is too low");
        });
        const baselineTool = defineWithCallback((report) => report?.(["amount"], "is too low"));
        assert.deepEqual(tool.parse("{amount: '5'}"), baselineTool.parse("{amount: '5'}"));
      });
    }
  });
}

test("a handler that traps the wasm or throws does not affect the other calls of its turn", async () => {
  const run = ({ amount }) => {
    if (amount === 3) throw new Error("mine");
    if (amount === 1) wasmSpy.trapIn = "parseArguments";
    return pay.parse(`{amount: ${amount}}`).ok;
  };
  const tool_calls = [1, 2, 3].map((amount) => ({
    id: `call_${amount}`,
    type: "function",
    function: { name: "pay", arguments: JSON.stringify({ amount }) },
  }));
  const response = { choices: [{ finish_reason: "tool_calls", message: { role: "assistant", tool_calls } }] };
  const { calls } = await toolkit([defineTool({ name: "pay", schema, run })], { provider: "openai" }).execute(
    response,
  );
  assert.deepEqual(
    calls.map(({ outcome, output }) => [outcome, output]),
    [
      ["done", false],
      ["done", true],
      ["outcome-unknown", undefined],
    ],
  );
  assertToolsWork();
});
