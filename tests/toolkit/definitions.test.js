// Request-level conversion: tool names, budgets, limits and invalid tools.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, lint, SchemaError, toolkit } from "toolgate";
import {
  convertSchema,
  createArray,
  createProperties,
  formatTarget,
  requiredObject,
  targets,
  unwrapDefinitions,
  wrapDefinition,
} from "../support/targets.js";

const string = { type: "string" };
const simpleSchema = requiredObject({ a: string });
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const createTools = (count, inputSchema = simpleSchema) =>
  createArray(count, (index) => ({ name: `t${index}`, inputSchema }));
const OPENAI_STRICT = { provider: "openai" };
const ANTHROPIC_STRICT = { provider: "anthropic", strict: true };

test("`definitions` use the provider's envelope", () => {
  const schema = requiredObject({ a: { type: "string", description: "A." } });
  for (const { provider } of targets) {
    const extraFields = /^(openai|generic)/.test(provider) ? { strict: false } : {};
    assert.deepEqual(convertSchema(schema, { provider, strict: false }).kit.definitions, [
      wrapDefinition(provider, schema, extraFields),
    ]);
  }
});

test("illegal tool names get distinct legal wire names that resolve to the original tools", () => {
  const names = ["fs.read", "fs_read", "fs read", "读", "x".repeat(70), `${"x".repeat(70)}y`];
  const tools = names.map((name) => ({ name, inputSchema: requiredObject({ own: { const: name } }) }));
  const kit = toolkit(tools, OPENAI_STRICT);
  assert.deepEqual(names.slice(0, 4).map(kit.shownName), ["fs_read_2", "fs_read", "fs_read_3", "name"]);
  assert.deepEqual(lint(kit.definitions, OPENAI_STRICT), []);
  for (const own of names) assert.deepEqual(kit.parse(kit.shownName(own), { own }).value, { own });
  assert.match(kit.parse("fs_read_2", {}).feedback, /^fs_read_2 has 1 problem/);
  assert.equal(kit.changes.filter((change) => change.code === "tool-renamed").length, 5);
});

test("toolkit throws a SchemaError that names the limit when there are too many tools", () => {
  assert.equal(toolkit(createTools(128), OPENAI_STRICT).definitions.length, 128);
  assert.throws(() => toolkit(createTools(129), OPENAI_STRICT), {
    name: "SchemaError",
    message: /129 tools .* limit of 128/,
  });
  assert.throws(() => toolkit(createTools(513), { provider: "gemini" }), /limit of 512/);
});

test("a tool that exceeds Anthropic's request budget loses `strict`, and a later tool can keep it", () => {
  const getStrictFlags = (kit) => kit.definitions.map((definition) => definition.strict);
  const getNotStrictReasons = (kit) =>
    kit.changes
      .filter(({ code }) => code === "not-strict")
      .map(({ tool, message }) => `${tool}: ${message.split("limit of ")[1]}`);
  const optionalProperties = requiredObject(createProperties(13, string), { required: [] });
  const unions = requiredObject(createProperties(9, { type: ["string", "null"] }));
  const rows = [
    [createTools(21), [...createArray(20, () => true), false], "t20: 20 strict tools"],
    [
      [...createTools(2, optionalProperties), { name: "last", inputSchema: simpleSchema }],
      [true, false, true],
      "t1: 24 optional properties",
    ],
    [createTools(2, unions), [true, false], "t1: 16 unions"],
  ];
  for (const [tools, strict, reason] of rows) {
    const kit = toolkit(tools, ANTHROPIC_STRICT);
    assert.deepEqual(
      [getStrictFlags(kit), getNotStrictReasons(kit), lint(kit.definitions, ANTHROPIC_STRICT)],
      [strict, [reason], []],
    );
  }
});

test("a tool that lost `strict` is decoded with its non-strict wire schema", () => {
  const kit = toolkit(createTools(21, requiredObject({ a: {} })), ANTHROPIC_STRICT);
  assert.deepEqual(
    [kit.parse("t0", { a: "[1]" }).value, kit.parse("t20", { a: "[1]" }).value],
    [{ a: [1] }, { a: "[1]" }],
  );
});

test("a schema that exceeds a provider's budgets is rewritten to satisfy them", () => {
  const nestValue = (depth, inner, wrapLevel) => createArray(depth, String).reduce(wrapLevel, inner);
  const rows = [
    [nestValue(15, string, (a) => requiredObject({ a })), nestValue(15, "x", (a) => ({ a }))],
    [requiredObject(createProperties(5001, string), { required: [] }), { p5000: "x" }],
    [requiredObject({ a: { enum: createArray(1001, String) } }), { a: "1000" }],
    [
      requiredObject(createProperties(3, { type: "array", items: string, maxItems: 400 }), { required: [] }),
      { p2: ["x"] },
    ],
  ];
  for (const target of [OPENAI_STRICT, { provider: "gemini" }]) {
    for (const [schema, value] of rows) {
      const { kit } = convertSchema(schema, target);
      assert.deepEqual(lint(kit.definitions, target), []);
      assert.deepEqual(kit.parse("t", kit.encode("t", value)).value, value);
    }
  }
});

test("`$ref` inlining keeps the wire schema linear in the size of the original", () => {
  const exponentialDefs = createArray(40, (index) => [
    index,
    index === 39 ? string : requiredObject({ l: ref(index + 1), r: ref(index + 1) }),
  ]);
  const createSharedRefUnion = (createBranch, Big) =>
    requiredObject({ a: { anyOf: createArray(1000, createBranch) } }, { $defs: { Big } });
  const [longDescription, largeEnum] = [
    { description: "w".repeat(200_000) },
    { enum: createArray(20_000, String) },
  ];
  const schemas = [
    requiredObject({ a: ref(0) }, { $defs: Object.fromEntries(exponentialDefs) }),
    requiredObject(createProperties(1000, ref("Big")), { $defs: { Big: longDescription } }),
    requiredObject({
      a: {
        allOf: createArray(20, (i) => ({
          anyOf: createArray(20, (j) => requiredObject({ [`p${i}_${j}`]: string })),
        })),
      },
    }),
    createSharedRefUnion(
      (index) => (index === 0 ? string : { const: index, ...ref("Big") }),
      longDescription,
    ),
    createSharedRefUnion((index) => ({ minLength: index, ...ref("Big") }), largeEnum),
    createSharedRefUnion(() => ({ ...string, not: ref("Big") }), largeEnum),
  ];
  for (const target of [
    OPENAI_STRICT,
    ANTHROPIC_STRICT,
    { provider: "gemini" },
    { provider: "openai-compatible" },
  ]) {
    for (const [index, schema] of schemas.entries()) {
      const [originalLength, wireLength] = [schema, convertSchema(schema, target).wireSchema].map(
        (candidate) => JSON.stringify(candidate).length,
      );
      assert.ok(
        wireLength < 100_000 + 2 * originalLength,
        `${formatTarget(target)}, schema ${index}: ${originalLength} bytes became ${wireLength}`,
      );
    }
  }
});

test("a frequently referenced subschema stays in `$defs` if the provider supports `$ref`", () => {
  const Address = requiredObject(createProperties(20, { ...string, description: "A line of the address." }));
  const schema = requiredObject(createProperties(40, ref("Address")), { $defs: { Address } });
  for (const target of [OPENAI_STRICT, { provider: "gemini" }]) {
    const { wireSchema } = convertSchema(schema, target);
    assert.deepEqual(
      [wireSchema.properties, Object.keys(wireSchema.$defs)],
      [schema.properties, ["Address"]],
    );
  }
});

test("invalid imported tools are listed in `skipped`, and the others remain usable", () => {
  const tools = createTools(100);
  tools[3].inputSchema = requiredObject({ a: ref("Gone") });
  tools[50].name = "t49";
  tools[99].inputSchema = "not a schema";
  const kit = toolkit(tools, OPENAI_STRICT);
  assert.deepEqual(
    kit.skipped.map(({ name }) => name),
    ["t3", "t49", "t99"],
  );
  assert.ok(kit.skipped.every(({ error }) => error instanceof SchemaError));
  assert.deepEqual(kit.skipped[0].error.path, ["properties", "a", "$ref"]);
  assert.equal(unwrapDefinitions(kit.definitions).length, 97);
  assert.equal(kit.parse("t3", {}).reason, "unknown-tool");
  assert.deepEqual(kit.parse("t98", { a: "x" }).value, { a: "x" });
});

test("an imported schema is compiled on first use, and a compile error affects only that tool", () => {
  const schema = requiredObject({ a: { type: "string", pattern: "\\p{NoSuchClass}" } });
  assert.throws(() => defineTool({ name: "late", schema }), SchemaError);

  const kit = toolkit([{ name: "late", inputSchema: schema }, ...createTools(1)], OPENAI_STRICT);
  assert.deepEqual([kit.skipped, kit.definitions.length], [[], 2]);
  assert.equal(kit.parse("late", { a: "x" }).issues[0].code, "unusable-schema");
  assert.equal(kit.parse("t0", { a: "x" }).ok, true);
});

test("toolkit throws if two tools from defineTool have the same name", () => {
  const duplicateTools = createArray(2, () => defineTool({ name: "t", schema: simpleSchema }));
  assert.throws(() => toolkit(duplicateTools, OPENAI_STRICT), /two tools are named "t"/);
});
