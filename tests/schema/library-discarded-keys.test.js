// A property that a schema library would remove from its output is refused.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineTool } from "toolgate";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";

const libraries = {
  zod: {
    ...z,
    finish: (schema) => schema,
    limited: z.number().max(3),
    transform: (schema, callback) => schema.transform(callback),
    refine: (schema, callback) => schema.refine(callback),
    intersect: z.intersection,
    pipe: (first, second) => first.pipe(second),
    lenientFields: [
      [z.coerce.number(), "7"],
      [z.url(), "https://köln.de"],
      [z.string().trim().max(1), " A "],
      [z.number().catch(0), "A"],
      [z.preprocess(Number, z.number()), "7"],
    ],
  },
  Valibot: {
    ...v,
    finish: toStandardJsonSchema,
    limited: v.pipe(v.number(), v.maxValue(3)),
    transform: (schema, callback) => v.pipe(schema, v.transform(callback)),
    refine: (schema, callback) => v.pipe(schema, v.check(callback)),
    intersect: (left, right) => v.intersect([left, right]),
    lenientFields: [
      [v.pipe(v.string(), v.url()), "https://köln.de"],
      [v.fallback(v.number(), 0), "A"],
    ],
  },
};

const PARTIAL_REFUND = { order: "A", amount: 5 };
const renameKeys = ({ order, amount }) => ({ id: order, cents: amount === undefined ? "all" : 100 * amount });

for (const [library, lib] of Object.entries(libraries)) {
  describe(library, () => {
    const parse = (schema, input, options) =>
      defineTool({ name: "refund", schema: lib.finish(schema), ...options }).parse(input);
    const full = lib.object({ order: lib.string() });
    const createPartial = (amount) => lib.object({ order: lib.string(), amount });
    const partial = createPartial(lib.number());
    const unions = {
      "an earlier branch lacks the key": lib.union([full, partial]),
      "its branch fails a bound": lib.union([createPartial(lib.limited), full]),
      "its branch fails a refinement": lib.union([
        createPartial(lib.refine(lib.number(), (n) => n < 3)),
        full,
      ]),
    };
    const wrappers = {
      "at the root": [(union) => union, (value) => value],
      "in an array": [(union) => lib.object({ items: lib.array(union) }), (value) => ({ items: [value] })],
      "in an intersection": [
        (union) => lib.intersect(lib.object({ note: lib.string() }), union),
        (value) => ({ note: "", ...value }),
      ],
      "under a transform": [(union) => lib.transform(union, renameKeys), (value) => value],
      "under a transformed parent": [
        (union) => lib.transform(lib.object({ refund: union }), ({ refund }) => [refund]),
        (value) => ({ refund: value }),
      ],
      "after a pipe": [(union) => lib.pipe(lib.looseObject({}), union), (value) => value],
      "beside a transform": [
        (union) =>
          lib.object({
            refund: union,
            other: lib.transform(lib.object({ a: lib.number() }), ({ a }) => ({ b: a })),
          }),
        (value) => ({ refund: value, other: { a: 1 } }),
      ],
    };
    for (const [position, [wrapSchema, wrapValue]] of Object.entries(wrappers)) {
      for (const [cause, union] of Object.entries(unions)) {
        test(`a union ${position} is refused if ${cause}`, () => {
          for (const unknownKeys of ["reject", "strip", "allow"]) {
            const { issues } = parse(wrapSchema(union), wrapValue(PARTIAL_REFUND), { unknownKeys });
            assert.deepEqual(
              issues?.map(({ path, code }) => [path.at(-1), code]),
              [["amount", "discarded"]],
              unknownKeys,
            );
            assert.equal(
              parse(wrapSchema(union), wrapValue({ order: "A" }), { unknownKeys }).ok,
              true,
              unknownKeys,
            );
          }
        });
      }

      test(`a union ${position} is accepted if its first matching branch has the key`, () => {
        const schema = wrapSchema(lib.union([partial, full]));
        const input = wrapValue(PARTIAL_REFUND);
        assert.deepEqual(parse(schema, input).value, schema["~standard"].validate(input).value);
      });
    }

    test("a loose object keeps its undeclared keys", () => {
      assert.deepEqual(parse(lib.looseObject({ order: lib.string() }), PARTIAL_REFUND).value, PARTIAL_REFUND);
    });

    test("a union under a transform is refused if only the library accepts an earlier branch", () => {
      const earlierBranches = [
        ...lib.lenientFields.map(([order, value]) => [lib.object({ order }), value]),
        [lib.object({}), "A"],
      ];
      for (const [earlier, order] of earlierBranches) {
        const schemas = [
          lib.transform(lib.union([earlier, partial]), renameKeys),
          lib.union([lib.transform(earlier, renameKeys), partial]),
        ];
        for (const schema of schemas) {
          const { issues } = parse(lib.object({ refunds: lib.array(schema) }), {
            refunds: [{ order, amount: 5 }],
          });
          assert.deepEqual(
            [issues?.at(-1).path, issues?.at(-1).code],
            [["refunds", 0, "amount"], "discarded"],
            order,
          );
        }
      }
    });

    test("a union under a transform is accepted if the library also rejects the earlier branch", () => {
      const [url] = lib.lenientFields.find(([, value]) => value.startsWith("https:"));
      const schema = lib.transform(lib.union([lib.object({ order: url }), partial]), renameKeys);
      assert.deepEqual(parse(schema, PARTIAL_REFUND).value, { id: "A", cents: 500 });
    });

    const containers = {
      "an object without properties": [lib.object({}), { a: 1 }],
      "a union of an object and a record": [
        lib.union([full, lib.record(lib.string(), lib.unknown())]),
        PARTIAL_REFUND,
      ],
      "a tuple with an extra item": [lib.tuple([lib.number()]), [1, 2]],
      "a union of nested objects": [
        lib.union([lib.object({ a: full }), lib.object({ a: partial })]),
        { a: PARTIAL_REFUND },
      ],
    };
    for (const [title, [schema, value]] of Object.entries(containers)) {
      test(`${title} is refused, with or without a transform`, () => {
        const parent = lib.object({ value: schema });
        assert.equal(parse(parent, { value }).reason, "invalid");
        assert.equal(
          parse(
            lib.transform(parent, (input) => [input]),
            { value },
          ).reason,
          "invalid",
        );
      });
    }

    test("a record's `__proto__` key, which the library skips, is refused", () => {
      const { issues } = parse(lib.record(lib.string(), lib.number()), '{"__proto__": 1}');
      assert.deepEqual(
        issues.map(({ path, code }) => [path, code]),
        [[["__proto__"], "discarded"]],
      );
    });

    test("a transform may remove a key, and so may the library under `unknownKeys: allow`", () => {
      assert.deepEqual(
        parse(
          lib.transform(partial, ({ order }) => ({ order })),
          PARTIAL_REFUND,
        ).value,
        { order: "A" },
      );
      assert.deepEqual(parse(full, { order: "A", extra: 1 }, { unknownKeys: "allow" }).value, { order: "A" });
    });
  });
}

test("a generated schema with closed objects does not hide the branch that zod selects", () => {
  const order = z.string();
  const union = z.union([z.object({ order }), z.object({ order, amount: z.number() })]);
  const schema = z.toJSONSchema(union.overwrite((refund) => refund));
  assert.equal(defineTool({ name: "refund", schema }).parse(PARTIAL_REFUND).issues[0].code, "discarded");
});

test("ArkType and TypeBox keep the key or refuse it", () => {
  const arkUnion = type({ order: "string" }).or({ order: "string", amount: "number" });
  assert.equal(
    defineTool({ name: "refund", schema: arkUnion }).parse(PARTIAL_REFUND).issues[0].code,
    "unknown-key",
  );
  const order = Type.Decode(Type.String(), (id) => id.toLowerCase());
  const schema = Type.Union([Type.Object({ order }), Type.Object({ order, amount: Type.Number() })]);
  assert.deepEqual(defineTool({ name: "refund", schema }).parse(PARTIAL_REFUND).value, {
    order: "a",
    amount: 5,
  });
});
