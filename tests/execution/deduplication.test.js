// Detection of identical calls within one turn.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { toolkit } from "toolgate";
import { z } from "zod";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  getOutcomes,
  paySchema,
} from "../support/provider-formats.js";
import { createDistinctCalls, createResponse, createThrower } from "./support.js";

describe("execute deduplication", () => {
  const equivalentArguments = [
    '{"amount":1,"note":"x"}',
    "{note: 'x', amount: '1'}",
    '{"note":"\\u0078","amount":1.0}',
  ];

  test("calls with equivalent arguments are executed once", async () => {
    const { kit, paid } = createPayToolkit();
    const turn = await kit.execute(createResponse(...equivalentArguments, { amount: 2 }), { concurrency: 4 });
    assert.deepEqual([getOutcomes(turn), paid.length], [["done", "duplicate", "duplicate", "done"], 2]);
    assert.match(turn.messages[2].content, /was not run again\. That one gave: \{"receipt":1\}$/);
  });

  test("identical calls to an `idempotent` tool are all executed", async () => {
    const turn = await createPayToolkit({ idempotent: true }).kit.execute(
      createResponse(...equivalentArguments),
    );
    assert.deepEqual(getOutcomes(turn), ["done", "done", "done"]);
  });

  test("a duplicate is not executed after the first call throws", async () => {
    const turn = await createPayToolkit({ run: createThrower(new Error()) }).kit.execute(
      createResponse(...equivalentArguments.slice(1)),
    );
    assert.deepEqual(
      [getOutcomes(turn), turn.calls[1].answer.isError],
      [["outcome-unknown", "duplicate"], true],
    );
  });

  test("duplicates are detected through a default, a nondeterministic transform, `prepare` and a stripped key", async () => {
    for (const [toolOptions, ...inputs] of [
      [{ schema: z.object({ amount: z.number().default(1) }) }, {}, { amount: 1 }],
      [
        { schema: z.object({ amount: z.number() }).transform((args) => ({ ...args, key: Math.random() })) },
        { amount: 1 },
        { amount: "1" },
      ],
      [
        { prepare: (raw) => ({ amount: raw.amount.replace(".", "") }) },
        { amount: "1.000" },
        { amount: "1000" },
      ],
      [{ unknownKeys: "strip" }, { amount: 1, reason: "a" }, { amount: "1", reason: "b" }],
    ]) {
      assert.deepEqual(
        getOutcomes(await createPayToolkit(toolOptions).kit.execute(createResponse(...inputs))),
        ["done", "duplicate"],
      );
    }
  });

  const ibanSchema = z.object({ iban: z.string().transform((iban) => iban.replaceAll(" ", "")) });
  const ibanInputs = [{ iban: "DE89 3704 0044 0532 0130 00" }, { iban: "DE89370400440532013000" }];

  test("calls that a transform maps to one value are executed once, in one turn or in two", async () => {
    for (const inputs of [ibanInputs, ibanInputs.toReversed()]) {
      const { kit } = createPayToolkit({ schema: ibanSchema });
      const concurrent = await kit.execute(createResponse(...inputs), { concurrency: 2 });
      assert.deepEqual(getOutcomes(concurrent), ["done", "duplicate"]);

      const first = await kit.execute(createResponse(inputs[0]));
      const executedCalls = JSON.parse(JSON.stringify(first.executedCalls));
      assert.deepEqual(getOutcomes(await kit.execute(createResponse(inputs[1]), { executedCalls })), [
        "duplicate",
      ]);
    }
  });

  test("values that hold a Date or a bigint are compared", async () => {
    const { kit } = createPayToolkit({
      schema: ibanSchema.extend({ cents: z.coerce.bigint(), dates: z.array(z.coerce.date()) }),
    });
    const input = { ...ibanInputs[0], cents: "5", dates: ["2030-01-31T09:00:00Z"] };
    const changes = [
      {},
      ibanInputs[1],
      { dates: ["2030-01-31T10:00:00+01:00"] },
      { dates: ["2030-01-31T10:00:00Z"] },
      { cents: "6" },
    ];
    const execution = await kit.execute(
      createResponse(...changes.map((change) => ({ ...input, ...change }))),
    );
    assert.deepEqual(getOutcomes(execution), ["done", "duplicate", "duplicate", "done", "done"]);
  });

  test("a call with the value of a pending call is not pending too", async () => {
    const { kit } = createPayToolkit({ schema: ibanSchema, needsApproval: true });
    assert.deepEqual(getOutcomes(await kit.execute(createResponse(...ibanInputs))), ["pending", "duplicate"]);
  });

  test("a call whose arguments equal the value of another is not a duplicate", async () => {
    const { kit } = createPayToolkit({
      schema: z.object({ amount: z.number().transform((euros) => euros * 100) }),
    });
    const execution = await kit.execute(createResponse({ amount: 1 }, { amount: 100 }, { amount: 0.01 }));
    assert.deepEqual(getOutcomes(execution), ["done", "done", "done"]);
  });

  test("values that exceed the input limits are not mistaken for duplicates", async () => {
    const nestValue = (value, depth) => (depth === 0 ? value : [nestValue(value, depth - 1)]);
    for (const expandValue of [(args) => ["a".repeat(9_000_000), args], (args) => nestValue(args, 200)]) {
      const { kit } = createPayToolkit({ schema: z.object({ amount: z.number() }).transform(expandValue) });
      assert.deepEqual(getOutcomes(await kit.execute(createDistinctCalls(2))), ["done", "done"]);
    }
  });

  test("calls whose values differ only in private fields are not duplicates", async () => {
    class Money {
      #cents;
      constructor(cents) {
        this.#cents = cents;
      }
      get cents() {
        return this.#cents;
      }
    }
    const { kit } = createPayToolkit({
      schema: z.object({ amount: z.number().transform((cents) => new Money(cents)) }),
    });
    assert.deepEqual(getOutcomes(await kit.execute(createDistinctCalls(2))), ["done", "done"]);
  });

  test("calls that differ in a key that only `prepare` reads are not duplicates", async () => {
    const optionalSchema = { ...paySchema, required: [] };
    const { kit } = createPayToolkit({
      schema: optionalSchema,
      unknownKeys: "strip",
      prepare: ({ sum }) => ({ amount: sum }),
    });
    assert.deepEqual(getOutcomes(await kit.execute(createResponse({ sum: 1 }, { sum: 2 }))), [
      "done",
      "done",
    ]);
  });

  test("calls near the input limits are compared in full", async () => {
    const schema = { type: "object", properties: { rows: { type: "array" } }, required: ["rows"] };
    const kit = toolkit([{ name: "pay", inputSchema: schema, run() {} }], { provider: "openai-compatible" });
    for (const rows of [Array(190_000).fill(0), ["a".repeat(4_000_000)]]) {
      const [first, second] = [1, 2].map((lastRow) => ({ rows: [...rows, lastRow] }));
      const execution = await kit.execute(createResponse(first, second, second));
      assert.deepEqual(getOutcomes(execution), ["done", "done", "duplicate"]);
    }
  });

  test("calls to different tools are not duplicates", async () => {
    const tools = ["pay", "refund"].map((name) => ({ name, inputSchema: paySchema, run: () => name }));
    const response = createChatCompletion(tools.map(({ name }) => createCall(name, { amount: 1 }, name)));
    assert.deepEqual(getOutcomes(await toolkit(tools, { provider: "openai" }).execute(response)), [
      "done",
      "done",
    ]);
  });
});
