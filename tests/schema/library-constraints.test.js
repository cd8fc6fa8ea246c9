// A schema library decides on the constraints that it checks itself, and toolgate enforces the others.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineTool, toolkit } from "toolgate";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";

const IBAN = "DE89370400440532013000";
const URL_WITH_UMLAUT = "https://example.com/Köln";

const createTool = (schema, options) => defineTool({ name: "order", schema, ...options });
const createValibotObject = (entries) => toStandardJsonSchema(v.object(entries));
const getIssueCodes = (result) => result.issues?.map(({ path, code }) => `${path.join(".")}:${code}`);

describe("a value that only the library accepts", () => {
  const schemas = {
    zod: z.object({ url: z.url(), count: z.int().max(5) }),
    "z.toJSONSchema": z.toJSONSchema(z.object({ url: z.url(), count: z.int().max(5) })),
    Valibot: createValibotObject({
      url: v.pipe(v.string(), v.url()),
      count: v.pipe(v.number(), v.maxValue(5)),
    }),
    ArkType: type({ url: "string.url", count: "number <= 5" }),
  };
  for (const [library, schema] of Object.entries(schemas)) {
    const tool = createTool(schema);
    const expected = { url: URL_WITH_UMLAUT, count: 3 };
    const text = JSON.stringify({ url: URL_WITH_UMLAUT, count: "3" });

    test(`${library}: is accepted by every method, and its siblings are coerced`, () => {
      assert.deepEqual(tool.parse(text), {
        ok: true,
        value: expected,
        repairs: [{ path: ["count"], code: "string-to-number" }],
      });
      assert.deepEqual(tool.validate(expected).value, expected);
      assert.deepEqual(tool["~standard"].validate(JSON.parse(text)).value, expected);
      assert.deepEqual(createTool(schema, { prepare: (raw) => raw }).parse(text).value, expected);
      assert.deepEqual(toolkit([tool], { provider: "openai" }).parse("order", text).value, expected);
      assert.deepEqual(tool["~parser"].parseWithoutCallbacks(text), expected);
    });

    test(`${library}: is not reported beside another issue`, () => {
      const rows = [
        [{ count: 6 }, "count:maximum"],
        [{ count: "many" }, "count:type"],
        [{}, "count:required"],
        [{ count: 1, extra: 1 }, "extra:unknown-key"],
      ];
      for (const [rest, issue] of rows) {
        assert.deepEqual(getIssueCodes(tool.parse({ url: URL_WITH_UMLAUT, ...rest })), [issue]);
      }
    });

    test(`${library}: a value that both refuse is reported beside another issue`, () => {
      assert.deepEqual(getIssueCodes(tool.parse({ url: "nowhere" })), ["url:format", "count:required"]);
    });
  }
});

test("a string that the library refuses is still coerced to another branch", () => {
  const tool = createTool(z.object({ to: z.union([z.email(), z.number()]), copy: z.email().nullable() }));
  assert.deepEqual(tool.parse({ to: "5", copy: "None" }).value, { to: 5, copy: null });
});

test("z.xor selects a branch by its format", () => {
  const tool = createTool(z.object({ to: z.xor([z.email(), z.uuid()]) }));
  assert.deepEqual(
    ["ada@example.com", "ada"].map((to) => tool.parse({ to }).ok),
    [true, false],
  );
});

test("a refinement that throws on a value that violates an earlier constraint gives feedback", async () => {
  const isSecure = (url) => new URL(url).protocol === "https:";
  const schemas = [
    z.object({ url: z.url().refine(isSecure) }),
    createValibotObject({ url: v.pipe(v.string(), v.url(), v.check(isSecure)) }),
  ];
  for (const tool of schemas.map((schema) => createTool(schema))) {
    assert.deepEqual(getIssueCodes(tool.parse({ url: "nowhere" })), ["url:format"]);
    assert.deepEqual(getIssueCodes(await tool.parseAsync({ url: "nowhere" })), ["url:format"]);
  }
});

describe("a constraint that the library does not check is enforced", () => {
  const zodIban = z.string().meta({ format: "iban" });
  const zodShared = z.string().max(22).meta({ id: "Account" });
  const editedSchema = z.toJSONSchema(z.object({ to: z.string(), other: z.string().max(22).optional() }));
  editedSchema.properties.to.maxLength = 22;
  const schemas = {
    "zod metadata": z.object({ to: zodIban }),
    "zod metadata on a wrapper": z.object({ to: z.string().optional().meta({ maxLength: 22 }) }),
    "zod metadata under a later check": z.object({ to: zodIban.min(1).describe("An account") }),
    "zod metadata in a union": z.object({ to: z.union([zodIban, z.email()]) }),
    "zod metadata in generated JSON Schema": z.toJSONSchema(z.object({ to: zodIban })),
    "an edit to generated JSON Schema": editedSchema,
    "zod's catch": z.object({ to: z.string().max(22).catch("") }),
    "zod's catch around a reference": z.object({ to: zodShared.catch("") }),
    "Valibot metadata": createValibotObject({ to: v.pipe(v.string(), v.metadata({ format: "iban" })) }),
    "Valibot's fallback": createValibotObject({ to: v.fallback(v.pipe(v.string(), v.maxLength(22)), "") }),
    "an ArkType format": type({ to: type("string").configure({ format: "iban" }) }),
    "an ArkType jsonSchema": type({ to: type("string").configure({ jsonSchema: { maxLength: 22 } }) }),
    "another library's schema": {
      "~standard": {
        version: 1,
        vendor: "other",
        validate: (value) => ({ value }),
        jsonSchema: { input: () => ({ type: "object", properties: { to: { maxLength: 22 } } }) },
      },
    },
  };
  for (const [title, schema] of Object.entries(schemas)) {
    test(title, () => {
      assert.deepEqual(
        [IBAN, `${IBAN}0`].map((to) => createTool(schema).parse({ to }).ok),
        [true, false],
      );
    });
  }

  test("without affecting the other properties", () => {
    const tool = createTool(z.object({ to: zodIban, url: z.url().nullable() }));
    assert.equal(tool.parse({ to: IBAN, url: URL_WITH_UMLAUT }).ok, true);
  });

  test("in the tool's JSON Schema, for a consumer that does not run the library", () => {
    const tool = createTool(z.object({ count: z.number().max(5) }));
    const jsonSchema = tool["~standard"].jsonSchema.input({ target: "draft-2020-12" });
    assert.equal(jsonSchema.properties.count.maximum, 5);
  });
});

describe("a custom message", () => {
  const createSchemas = (message) => ({
    zod: z.object({ order: z.string(), amount: z.number().max(500, message) }),
    Valibot: createValibotObject({ order: v.string(), amount: v.pipe(v.number(), v.maxValue(500, message)) }),
    ArkType: type({ order: "string", amount: type("number <= 500").configure(message ? { message } : {}) }),
  });
  for (const [library, schema] of Object.entries(createSchemas("use escalate"))) {
    test(`of ${library} is in the feedback, with the expected and received values`, () => {
      const tool = createTool(schema);
      const line = /\n- amount: use escalate; expected a number .*500, got 600$/m;
      assert.match(tool.parse({ order: "A", amount: 600 }).feedback, line);
      assert.match(tool.parse({ order: "A", amount: "600" }).feedback, line);
      assert.match(tool.parse({ amount: 600 }).feedback, line);
      assert.match(tool.validate({ order: "A", amount: 600 }).feedback, line);
    });
  }

  test("is not confused with the library's default message", () => {
    for (const schema of Object.values(createSchemas())) {
      assert.match(
        createTool(schema).parse({ order: "A", amount: 600 }).issues[0].message,
        /^expected a number/,
      );
    }
  });

  test("is kept for a type or an enum, even if it begins like a default message", () => {
    const tool = createTool(
      z.object({ unit: z.enum(["kg"], "Invalid unit: convert it"), count: z.int("count them") }),
    );
    assert.deepEqual(
      tool.parse({ unit: "lb", count: "many" }).issues.map(({ message }) => message.split(";")[0]),
      ["Invalid unit: convert it", "count them"],
    );
  });
});

test("z.coerce.date and z.coerce.bigint are strings for the model", () => {
  const tool = createTool(z.object({ at: z.coerce.date(), id: z.coerce.bigint() }));
  assert.deepEqual(toolkit([tool], { provider: "mcp" }).definitions[0].inputSchema.properties, {
    at: { type: "string", format: "date-time" },
    id: { type: "string", pattern: "^-?[0-9]+$" },
  });
  const input = { at: "2030-01-02T10:20:30+01:00", id: "9007199254740993" };
  assert.deepEqual(tool.parse(input).value, { at: new Date("2030-01-02T09:20:30Z"), id: 9007199254740993n });
  assert.deepEqual(getIssueCodes(tool.parse({ at: "1/2/30", id: "" })), ["at:format", "id:pattern"]);
});

describe("a library schema in the `schemas` option", () => {
  const defineWithDocument = (document) =>
    createTool(
      { type: "object", properties: { id: { $ref: "urn:id" } } },
      { schemas: { "urn:id": document } },
    );
  const isKnown = (id) => id === "A";

  test("throws if it has a callback that would be skipped", () => {
    const documents = [
      z.string().refine(isKnown),
      z.string().trim(),
      z.string().transform(Number),
      z.string().default(() => "A"),
      z.jwt(),
      toStandardJsonSchema(v.pipe(v.string(), v.check(isKnown))),
      toStandardJsonSchema(v.pipe(v.string(), v.regex(/a/i))),
      type("string").narrow(isKnown),
      Type.Refine(Type.String(), isKnown),
    ];
    for (const document of documents) {
      assert.throws(() => defineWithDocument(document), {
        name: "SchemaError",
        message: /schemas\["urn:id"\]/,
      });
    }
  });

  test("applies if JSON Schema expresses all of it", () => {
    const documents = [
      z
        .string()
        .max(1)
        .regex(/^[A-Z]+$/),
      toStandardJsonSchema(v.pipe(v.string(), v.maxLength(1))),
      type("string <= 1"),
      Type.String({ maxLength: 1 }),
    ];
    for (const document of documents) {
      assert.deepEqual(
        ["A", "AB"].map((id) => defineWithDocument(document).parse({ id }).ok),
        [true, false],
      );
    }
  });
});
