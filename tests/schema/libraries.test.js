// Schemas from zod, ArkType, Valibot and TypeBox as the `schema` of a tool.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineTool, SchemaError, toolkit } from "toolgate";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";

const isEven = (n) => n % 2 === 0;
const toUpperCase = (text) => text.toUpperCase();
const defineOrderTool = (schema, options) => defineTool({ name: "order", schema, ...options });

/**
 * Equivalent schemas: items with an even `quantity` of at least 1, a `code` transformed to upper case, an
 * optional `note`, and a default `speed`.
 */
const orderSchemas = {
  zod: z.object({
    items: z.array(z.object({ quantity: z.int().min(1).refine(isEven, "must be even") })),
    code: z.string().transform(toUpperCase),
    note: z.string().optional(),
    speed: z.enum(["slow", "fast"]).default("slow"),
  }),
  ArkType: type({
    items: type({
      quantity: type("number.integer >= 1").narrow((n, ctx) => isEven(n) || ctx.mustBe("even")),
    }).array(),
    code: type("string").pipe(toUpperCase),
    "note?": "string",
    speed: "'slow' | 'fast' = 'slow'",
  }),
  Valibot: toStandardJsonSchema(
    v.object({
      items: v.array(
        v.object({
          quantity: v.pipe(v.number(), v.integer(), v.minValue(1), v.check(isEven, "must be even")),
        }),
      ),
      code: v.pipe(v.string(), v.transform(toUpperCase)),
      note: v.optional(v.string()),
      speed: v.optional(v.picklist(["slow", "fast"]), "slow"),
    }),
  ),
  TypeBox: Type.Object({
    items: Type.Array(
      Type.Object({ quantity: Type.Refine(Type.Integer({ minimum: 1 }), isEven, () => "must be even") }),
    ),
    code: Type.Decode(Type.String(), toUpperCase),
    note: Type.Optional(Type.String()),
    speed: Type.Optional(Type.Enum(["slow", "fast"], { default: "slow" })),
  }),
};

for (const [library, schema] of Object.entries(orderSchemas)) {
  describe(library, () => {
    const createOrder = (quantity) => ({ items: [{ quantity: 2 }, { quantity }], code: "a" });
    const expectedOrder = { ...createOrder(4), code: "A", speed: "slow" };

    test("parse applies coercion, defaults and transforms, and `check` receives the result", () => {
      const checkedArguments = [];
      const { value } = defineOrderTool(schema, { check: (args) => void checkedArguments.push(args) }).parse(
        JSON.stringify(createOrder("4")),
      );
      assert.deepEqual([value, ...checkedArguments], [expectedOrder, expectedOrder]);
    });

    test("constraints that JSON Schema can express are enforced and described in feedback", () => {
      assert.match(
        defineOrderTool(schema).parse(createOrder(0)).feedback,
        /- items\[1\]\.quantity: expected an integer .*1.*, got 0$/,
      );
    });

    test("a failed refinement is reported with its path", () => {
      const tool = defineOrderTool(schema);
      for (const { issues } of [
        tool.parse(createOrder(3)),
        tool.validate(createOrder(3)),
        tool["~standard"].validate(createOrder(3)),
      ]) {
        assert.deepEqual(
          issues.map(({ path, code }) => [path, code]),
          [[["items", 1, "quantity"], "refine"]],
        );
        assert.match(issues[0].message, /^must be even/);
      }
    });

    test("validate applies no transforms", () => {
      const value = createOrder(4);
      assert.deepEqual(defineOrderTool(schema).validate(value).value, createOrder(4));
      assert.deepEqual(value, createOrder(4));
    });

    test("the schema round-trips through OpenAI strict mode", () => {
      const kit = toolkit([defineOrderTool(schema)], { provider: "openai" });
      assert.equal(kit.definitions[0].function.strict, true);
      assert.deepEqual(
        kit.parse("order", JSON.stringify({ ...createOrder(4), note: null, speed: null })).value,
        expectedOrder,
      );
    });
  });
}

describe("an async refinement", () => {
  const isKnown = async (id) => id === "A-1";
  const schemas = {
    zod: z.object({ id: z.string().refine(isKnown, "no such order") }),
    Valibot: toStandardJsonSchema(
      v.objectAsync({ id: v.pipeAsync(v.string(), v.checkAsync(isKnown, "no such order")) }),
    ),
  };
  for (const [library, schema] of Object.entries(schemas)) {
    test(`of ${library} is awaited by async methods and makes sync methods throw`, async () => {
      const tool = defineOrderTool(schema, { run: ({ id }) => `found ${id}` });
      assert.deepEqual((await tool.parseAsync('{"id": "A-1"}')).value, { id: "A-1" });
      assert.match((await tool.parseAsync('{"id": "B"}')).feedback, /- id: no such order$/);
      assert.equal((await tool["~standard"].validate({ id: "B" })).issues[0].message, "no such order");
      assert.throws(() => tool.parse('{"id": "B"}'), /async refinement/);
      assert.throws(() => tool.validate({ id: "B" }), /async refinement/);

      const content = ["A-1", "B"].map((id) => ({ type: "tool_use", id, name: "order", input: { id } }));
      const { calls } = await toolkit([tool], { provider: "anthropic" }).execute({
        role: "assistant",
        content,
        stop_reason: "tool_use",
      });
      assert.deepEqual(
        calls.map(({ outcome }) => outcome),
        ["done", "rejected"],
      );
    });
  }
});

describe("library schema edge cases", () => {
  const zodTree = z.object({
    n: z.int(),
    get kids() {
      return z.array(zodTree);
    },
  });
  const valibotTree = v.object({ n: v.number(), kids: v.array(v.lazy(() => valibotTree)) });
  const treeSchemas = {
    zod: zodTree,
    ArkType: type.module({ tree: { n: "number", kids: "tree[]" } }).tree,
    Valibot: toStandardJsonSchema(valibotTree),
    TypeBox: Type.Cyclic(
      { Tree: Type.Object({ n: Type.Integer(), kids: Type.Array(Type.Ref("Tree")) }) },
      "Tree",
    ),
  };
  for (const [library, schema] of Object.entries(treeSchemas)) {
    test(`a recursive ${library} schema is coerced and validated`, () => {
      const tool = defineOrderTool(schema);
      assert.deepEqual(tool.parse('{"n":1,"kids":[{"n":"2","kids":[]}]}').value, {
        n: 1,
        kids: [{ n: 2, kids: [] }],
      });
      assert.deepEqual(tool.parse('{"n":1,"kids":[{"n":2}]}').issues[0].path, ["kids", 0, "kids"]);
    });
  }

  test("a transform can return a non-JSON value", () => {
    const schemas = [
      z.object({ at: z.iso.date().transform((text) => new Date(text)) }),
      type({ at: type("string").pipe((text) => new Date(text)) }),
      toStandardJsonSchema(
        v.object({
          at: v.pipe(
            v.string(),
            v.isoDate(),
            v.transform((text) => new Date(text)),
          ),
        }),
      ),
    ];
    for (const schema of schemas)
      assert.deepEqual(defineOrderTool(schema).parse('{"at":"2030-01-02"}').value, {
        at: new Date("2030-01-02"),
      });
  });

  test("edits to the output of z.toJSONSchema are respected", () => {
    const schema = z.toJSONSchema(z.object({ cents: z.number() }));
    schema.properties.cents.maximum = 100;
    assert.deepEqual(
      [100, 101].map((cents) => defineOrderTool(schema).parse({ cents }).ok),
      [true, false],
    );
  });

  test("a type that JSON cannot represent throws a SchemaError", () => {
    const schemas = [
      z.object({ at: z.date() }),
      toStandardJsonSchema(v.object({ at: v.date() })),
      Type.Object({ n: Type.BigInt() }),
    ];
    for (const schema of schemas) assert.throws(() => defineOrderTool(schema), SchemaError);
  });

  test("a schema without JSON Schema support throws a SchemaError that names the fix", () => {
    for (const schema of [z3.object({}), mini.object({}), v.object({})]) {
      assert.throws(() => defineOrderTool(schema), {
        name: "SchemaError",
        message: /zod 4|toStandardJsonSchema/,
      });
    }
  });
});

test("a TypeBox `pattern` may be a RegExp, unless a flag changes what it matches", () => {
  const code = Type.String({ pattern: /^a+$/u });
  for (const schema of [code, Type.Union([Type.Null(), Type.Decode(code, toUpperCase)])]) {
    const tool = defineOrderTool(Type.Object({ code: schema }));
    assert.deepEqual(
      ["aa", "b"].map((text) => tool.parse({ code: text }).ok),
      [true, false],
    );
  }
  assert.throws(() => defineOrderTool(Type.Object({ code: Type.String({ pattern: /^a+$/i }) })), {
    name: "SchemaError",
    message: /code\/pattern: .* without flags/,
  });
});

test("Valibot actions keep Valibot's semantics", () => {
  const rows = [
    [v.isoDateTime(), "2030-01-02T10:20", "2030-01-02T10:20:30Z"],
    [v.isoTime(), "10:20", "25:00"],
    [v.regex(/^[a-z]+$/i), "ABC", "A1"],
  ];
  for (const [action, validText, invalidValue] of rows) {
    const tool = defineOrderTool(
      toStandardJsonSchema(v.object({ text: v.pipe(v.string(), v.trim(), action) })),
    );
    assert.deepEqual(
      [validText, invalidValue].map((text) => tool.parse({ text }).ok),
      [true, false],
    );
  }
});

describe("TypeBox refinements and codecs", () => {
  const evenInteger = Type.Refine(Type.Integer(), isEven, () => "must be even");
  const doubledInteger = Type.Decode(evenInteger, (n) => 2 * n);
  const createObjectSchema = (key) => Type.Object({ [key]: doubledInteger });
  /** Each entry is `[schema, value, decodedValue, invalidValue, issuePath]`. */
  const casesByContainer = {
    tuple: [Type.Tuple([Type.Integer(), doubledInteger]), [1, 2], [1, 4], [2, 1], [1]],
    record: [Type.Record(Type.String(), doubledInteger), { a: 2 }, { a: 4 }, { a: 2, b: 1 }, ["b"]],
    "schema for `additionalProperties`": [
      Type.Object({ a: Type.Integer() }, { additionalProperties: doubledInteger }),
      { a: 1, b: 2 },
      { a: 1, b: 4 },
      { a: 1, b: 1 },
      ["b"],
    ],
    union: [Type.Array(Type.Union([Type.Null(), doubledInteger])), [null, 2], [null, 4], [null, 1], [1]],
    intersection: [
      Type.Intersect([createObjectSchema("a"), createObjectSchema("b")]),
      { a: 2, b: 4 },
      { a: 4, b: 8 },
      { a: 2, b: 1 },
      ["b"],
    ],
    "JSON Schema literal": [
      { type: "object", properties: { a: doubledInteger } },
      { a: 2 },
      { a: 4 },
      { a: 1 },
      ["a"],
    ],
    codec: [Type.Decode(createObjectSchema("a"), ({ a }) => a + 1), { a: 2 }, 5, { a: 1 }, ["a"]],
  };
  for (const [container, [schema, value, decoded, invalidValue, path]] of Object.entries(casesByContainer)) {
    test(`are run in a ${container}`, () => {
      assert.deepEqual(defineOrderTool(schema).parse(value).value, decoded);
      assert.deepEqual(defineOrderTool(schema).parse(invalidValue).issues, [
        { path, code: "refine", message: "must be even" },
      ]);
    });
  }

  test("fall through to the next union branch if a refinement fails", () => {
    const tool = defineOrderTool(Type.Array(Type.Union([doubledInteger, Type.Integer({ maximum: 5 })])));
    assert.deepEqual(tool.parse([2, 3]).value, [4, 3]);
    assert.equal(tool.parse([7]).ok, false);
  });

  test("throw if they are in a cyclic schema or are async", () => {
    const cyclic = Type.Cyclic({ T: Type.Object({ n: evenInteger, kids: Type.Array(Type.Ref("T")) }) }, "T");
    assert.throws(() => defineOrderTool(cyclic), { name: "SchemaError", path: ["$defs"] });
    const asyncSchema = Type.Object({ n: Type.Refine(Type.Integer(), async () => false) });
    assert.throws(() => defineOrderTool(asyncSchema).parse({ n: 1 }), /must be synchronous/);
  });

  test("are ignored if `~refine` and `~codec` are plain JSON data", () => {
    const schema = { type: "object", "~refine": [{ check: "x" }], "~codec": { decode: 1 } };
    assert.deepEqual(defineOrderTool(schema).parse("{}").value, {});
  });
});
