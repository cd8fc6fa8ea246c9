// User callbacks that run before and after validation: `prepare`, Standard Schema refinements and `check`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { parseJson, SchemaError } from "toolgate";
import { z } from "zod";
import { createTool, integer, object, string, summarizeResult, testTable } from "../support/tables.js";

const schema = object({ amount: integer, id: string, fee: { ...integer, default: 0 } });
const prepare = (raw) => ({ ...raw, amount: String(raw.amount).replaceAll(",", "") });

testTable("`prepare` runs after unwrapping and before coercion", createTool(schema, { prepare }).parse, [
  [
    '```\n{"args": {"amount": "10,000"}}\n```',
    { amount: 10000, fee: 0 },
    "fence",
    "envelope",
    "string-to-number",
  ],
  [
    '{"amount": 1, "id": 1187340092718456833}',
    { amount: 1, id: "1187340092718456833", fee: 0 },
    "to-string",
    "string-to-number",
  ],
  ['{"amount": 1, "id": 1.10}', { amount: 1, id: "1.10", fee: 0 }, "to-string", "string-to-number"],
  ['{"amount": 9007199254740993}', "invalid/unsafe-number"],
  ['{"amount": "ten"}', "invalid/type"],
  ['{"amount": "10,0', "truncated/cut-off"],
]);

testTable(
  "the return value of `prepare` is validated",
  (value) => createTool(schema, { prepare: () => value }).parse("{}"),
  [
    [{ amount: Number("ten") }, "invalid/not-json"],
    [{ z: 1 }, "invalid/unknown-key"],
    [null, "invalid/type"],
  ],
);

test("`check` receives only valid values with defaults applied, and `report` adds issues and feedback", () => {
  const checkedArguments = [];
  const check = (args, report) => {
    checkedArguments.push(args);
    if (args.amount > 10) report(["amount"], "must be within the balance");
  };
  const { parse, validate } = createTool(schema, { check });
  assert.equal(summarizeResult(parse('{"amount": "ten"}')), "invalid/type");
  assert.deepEqual(parse('{"amount": "11"}'), {
    ok: false,
    reason: "invalid",
    issues: [{ path: ["amount"], code: "check", message: "must be within the balance" }],
    feedback: "pay has 1 problem. Fix it and call it again.\n- amount: must be within the balance",
  });
  assert.equal(summarizeResult(validate({ amount: 12 })), "invalid/check");
  assert.deepEqual(checkedArguments, [{ amount: 11, fee: 0 }, { amount: 12 }]);
});

test("parse throws if `check` or `prepare` is async, in any realm, or if `prepare` returns nothing", () => {
  for (const asyncCallback of [async () => ({}), runInNewContext("async () => ({})")]) {
    assert.throws(() => createTool(schema, { check: asyncCallback }).parse("{}"), {
      name: "TypeError",
      message: /`check` returned a Promise/,
    });
    assert.throws(() => createTool(schema, { prepare: asyncCallback }).parse("{}"), /`prepare` must return/);
  }
  assert.throws(() => createTool(schema, { prepare() {} }).parse("{}"), /`prepare` must return/);
});

test("an async `check` is awaited by parseAsync, endAsync and `~standard.validate`", async () => {
  const check = async ({ amount }, report) => {
    await null;
    if (amount > 10) report(["amount"], "must be within the balance");
  };
  const pay = createTool(schema, { check });
  const stream = pay.stream();
  stream.push('{"amount": 11}');
  for (const result of [
    pay.parseAsync({ amount: 11 }),
    stream.endAsync(),
    pay["~standard"].validate({ amount: 11 }),
  ]) {
    assert.equal((await result).issues[0].message, "must be within the balance");
  }
  assert.deepEqual((await pay.parseAsync({ amount: 1 })).value, { amount: 1, fee: 0 });
  assert.throws(() => pay.validate({ amount: 1 }), TypeError);
});

for (const name of ["prepare", "check"]) {
  test(`a \`${name}\` that throws or re-enters the library does not corrupt later results`, () => {
    const callbackError = new RangeError("ours");
    const callback = (args) => {
      if (args.amount === 0) throw callbackError;
      if (args.amount === 1)
        assert.ok(pay.parse('{"amount": 2}').ok && parseJson(`["${"a".repeat(1e6)}"]`).ok);
      return args;
    };
    const pay = createTool(schema, { [name]: callback });
    assert.throws(() => pay.parse('{"amount": 0}'), callbackError);
    assert.deepEqual(summarizeResult(pay.parse('{"amount": 1, "id": 7}')), [
      { amount: 1, id: "7", fee: 0 },
      "to-string",
    ]);
  });
}

test("Standard Schema refinements and transforms run after validation and before `check`", () => {
  const checkedArguments = [];
  const evenInteger = z.int().refine((n) => n % 2 === 0, "must be even");
  const { parse, validate } = createTool(z.object({ n: evenInteger.transform(BigInt) }), {
    check: (args) => checkedArguments.push(args),
  });
  assert.deepEqual(parse('{"n": "2"}').value, { n: 2n });
  assert.deepEqual(parse('{"n": 3}').issues, [{ path: ["n"], code: "refine", message: "must be even" }]);
  assert.deepEqual(validate({ n: 4 }).value, { n: 4 });
  assert.deepEqual(checkedArguments, [{ n: 2n }, { n: 4n }]);
});

test("an async refinement throws in parse and validate, and is awaited in parseAsync", async () => {
  const pay = createTool(z.object({ id: z.string().refine(async (id) => id === "known", "no such order") }));
  assert.throws(() => pay.parse('{"id": "other"}'), SchemaError);
  assert.throws(() => pay.validate({ id: "other" }), SchemaError);
  assert.equal(summarizeResult(await pay.parseAsync('{"id": "other"}')), "invalid/refine");
  assert.deepEqual(summarizeResult(await pay.parseAsync('{"id": "known"}')), [{ id: "known" }]);
});

test("parseAsync awaits an async refinement from another realm", async () => {
  const validate = runInNewContext('async () => ({ issues: [{ message: "no" }] })');
  const crossRealmSchema = {
    "~standard": { version: 1, vendor: "other", validate, jsonSchema: { input: () => schema } },
  };
  assert.equal(summarizeResult(await createTool(crossRealmSchema).parseAsync("{}")), "invalid/refine");
});
