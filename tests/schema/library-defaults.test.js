// A schema library applies its own defaults. A computed one is evaluated only for a call.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineTool, toolkit } from "toolgate";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";
import { startWorker } from "../support/workerd.js";

/** Each returns a schema whose `id` defaults to `createId()`, and whose `count` defaults to 1. */
const schemaFactories = {
  zod: (createId) => z.object({ id: z.string().default(createId), count: z.number().default(1) }),
  "zod's prefault, lazy and described": (createId) =>
    z.lazy(() =>
      z.object({ id: z.string().prefault(createId).describe("An ID"), count: z.number().default(1) }),
    ),
  Valibot: (createId) =>
    toStandardJsonSchema(
      v.object({ id: v.optional(v.string(), createId), count: v.optional(v.number(), 1) }),
    ),
  "Valibot's lazy": (createId) =>
    toStandardJsonSchema(
      v.lazy(() => v.object({ id: v.nullish(v.string(), createId), count: v.optional(v.number(), 1) })),
    ),
  ArkType: (createId) => type({ id: ["string", "=", createId], count: "number = 1" }),
  "ArkType's cyclic scope": (createId) =>
    type.module({ item: { id: ["string", "=", createId], count: "number = 1", "next?": "item" } }).item,
  TypeBox: (createId) =>
    Type.Object({
      id: Type.Optional(Type.String({ default: createId })),
      count: Type.Optional(Type.Number({ default: 1 })),
    }),
};

for (const [library, createSchema] of Object.entries(schemaFactories)) {
  describe(`a computed default of ${library}`, () => {
    function createCountingTool() {
      const counter = { callCount: 0 };
      return {
        counter,
        tool: defineTool({ name: "order", schema: createSchema(() => `id-${++counter.callCount}`) }),
      };
    }

    test("is evaluated once for each call", () => {
      const { tool } = createCountingTool();
      assert.deepEqual(
        ["{}", "{}", '{"id": "A"}'].map((text) => tool.parse(text).value),
        [
          { id: "id-1", count: 1 },
          { id: "id-2", count: 1 },
          { id: "A", count: 1 },
        ],
      );
    });

    test("is not in the definition or in a call's identity, unlike a constant default", () => {
      const { counter, tool } = createCountingTool();
      const definitions = JSON.stringify(toolkit([tool], { provider: "mcp" }).definitions);
      assert.deepEqual([...new Set(definitions.match(/"default":[^,}]+/g))], ['"default":1']);
      assert.deepEqual(tool["~parser"].parseWithoutCallbacks("{}"), { count: 1 });
      assert.equal(counter.callCount, 0);
    });
  });
}

test("the value that z.toJSONSchema computed for a default is not reused", () => {
  let callCount = 0;
  const schema = z.toJSONSchema(z.object({ id: z.number().default(() => ++callCount) }), { io: "input" });
  const tool = defineTool({ name: "order", schema });
  assert.equal(tool.parse("{}").value.id + 1, tool.parse("{}").value.id);
  assert.deepEqual(tool["~parser"].parseWithoutCallbacks("{}"), {});
  assert.doesNotMatch(JSON.stringify(toolkit([tool], { provider: "mcp" }).definitions), /default/);
});

test("a default that was added to the output of z.toJSONSchema is applied", () => {
  const schema = z.toJSONSchema(z.object({ count: z.number().optional() }));
  schema.properties.count.default = 1;
  assert.deepEqual(defineTool({ name: "order", schema }).parse("{}").value, { count: 1 });
});

test("zod's constant default bypasses its checks, as it does in zod", () => {
  const schema = z.object({ code: z.string().toUpperCase().default("none") });
  assert.deepEqual(defineTool({ name: "order", schema }).parse("{}").value, { code: "none" });
});

test("a tool with computed defaults can be defined at a Worker's module scope", async (t) => {
  const worker = await startWorker(`
    import { toStandardJsonSchema } from "@valibot/to-json-schema";
    import { type } from "arktype";
    import { defineTool } from "toolgate";
    import Type from "typebox";
    import * as v from "valibot";
    import { z } from "zod";
    const createId = () => crypto.randomUUID();
    const tools = [
      z.object({ id: z.string().default(createId), at: z.number().default(Date.now) }),
      toStandardJsonSchema(v.object({ id: v.optional(v.string(), createId), at: v.optional(v.number(), Date.now) })),
      type({ id: ["string", "=", createId], at: ["number", "=", Date.now] }),
      Type.Object({
        id: Type.Optional(Type.String({ default: createId })),
        at: Type.Optional(Type.Number({ default: Date.now })),
      }),
    ].map((schema) => defineTool({ name: "order", schema }));
    export default { fetch: () => Response.json([...tools, ...tools].map((tool) => tool.parse("{}").value)) };
  `);
  t.after(worker.close);
  const values = await (await worker.fetch()).json();
  assert.equal(new Set(values.map(({ id }) => id)).size, 8);
  assert.deepEqual(
    values.filter(({ at }) => !(at > 0)),
    [],
  );
});
