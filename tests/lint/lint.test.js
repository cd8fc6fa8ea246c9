import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { lint } from "toolgate";
import {
  createArray,
  createProperties,
  formatTarget,
  requiredObject,
  targets,
  wrapDefinition,
} from "../support/targets.js";

const string = { type: "string", description: "Words." };
const closedObject = (properties, keywords) =>
  requiredObject(properties, { additionalProperties: false, ...keywords });
const validSchema = closedObject({ a: string });

const OPENAI_NON_STRICT = { provider: "openai", strict: false };
const OPENAI_STRICT = { provider: "openai", strict: true };
const ANTHROPIC_STRICT = { provider: "anthropic", strict: true };
const GEMINI = { provider: "gemini" };
const OPENAI_COMPATIBLE = { provider: "openai-compatible" };

const getLintCodes = (definitions, target) => lint(definitions, target).map((finding) => finding.code);
const getLintLocations = (schema, target, envelope = target.provider) =>
  lint([wrapDefinition(envelope, schema)], target).map(({ code, path }) => `${code} /${path.join("/")}`);

test("a lint finding has `tool`, `path`, `code` and `message`", () => {
  assert.deepEqual(
    lint(
      [wrapDefinition("openai", closedObject({ site: { type: "string", format: "uri" } }))],
      OPENAI_STRICT,
    ),
    [
      {
        tool: "t",
        path: ["properties", "site", "format"],
        code: "unsupported-keyword",
        message: 'format: "uri" is not supported',
      },
    ],
  );
});

describe("lint findings for one property schema", () => {
  const nestObjects = (depth) => (depth === 0 ? string : closedObject({ a: nestObjects(depth - 1) }));
  const rows = [
    [OPENAI_STRICT, {}, "no-type /properties/a"],
    [OPENAI_STRICT, true, "boolean-schema /properties/a"],
    [OPENAI_STRICT, closedObject({ b: string }, { required: [] }), "not-required /properties/a/properties/b"],
    [OPENAI_STRICT, { oneOf: [string] }, "unsupported-keyword /properties/a/oneOf"],
    [OPENAI_STRICT, { ...string, maxLength: 1, default: "a" }],
    [
      OPENAI_STRICT,
      { type: "array", items: string, uniqueItems: true },
      "unsupported-keyword /properties/a/uniqueItems",
    ],
    [OPENAI_STRICT, { type: "string", pattern: "(a)\\1" }, "unsupported-pattern /properties/a/pattern"],
    [OPENAI_STRICT, { enum: [[1]] }, "enum-member /properties/a/enum"],
    [OPENAI_STRICT, { enum: createArray(1001, String) }, "schema-budget /"],
    [OPENAI_STRICT, { enum: createArray(251, (index) => `${index}`.padEnd(60, "x")) }, "schema-budget /"],
    [OPENAI_STRICT, closedObject(createProperties(5000, string)), "schema-budget /"],
    [OPENAI_STRICT, nestObjects(10), "schema-budget /"],
    [OPENAI_STRICT, nestObjects(9)],
    [OPENAI_STRICT, { anyOf: [{ $ref: "#" }, { type: "null" }] }],
    [OPENAI_STRICT, { type: ["string", "null"], title: "A", pattern: "^a" }],
    [OPENAI_NON_STRICT, { type: "dict" }, "invalid-schema /properties/a/type"],
    [OPENAI_NON_STRICT, { type: "string", required: true }, "invalid-schema /properties/a/required"],
    [OPENAI_NON_STRICT, { type: "string", minLength: "1" }, "invalid-schema /properties/a/minLength"],
    [OPENAI_NON_STRICT, { type: "string", description: null }, "invalid-schema /properties/a/description"],
    [OPENAI_NON_STRICT, { $ref: "#/$defs/Gone" }, "invalid-schema /properties/a/$ref"],
    [OPENAI_NON_STRICT, { anyOf: [string, { type: "array" }] }, "no-items /properties/a/anyOf/1"],
    [OPENAI_NON_STRICT, { default: { type: "array" }, const: { $ref: "nowhere" }, "x-vendor": null }],
    [ANTHROPIC_STRICT, { $ref: "#" }, "recursion /properties/a"],
    [
      ANTHROPIC_STRICT,
      { type: "array", items: string, minItems: 2 },
      "unsupported-keyword /properties/a/minItems",
    ],
    [ANTHROPIC_STRICT, { type: "string", pattern: "\\bword" }, "unsupported-pattern /properties/a/pattern"],
    [ANTHROPIC_STRICT, { type: "string", anyOf: [string] }, "sibling /properties/a/type"],
    [ANTHROPIC_STRICT, { allOf: [string, { anyOf: [string] }] }, "unsupported-keyword /properties/a/allOf"],
    [ANTHROPIC_STRICT, { allOf: [string], default: "x" }],
    [GEMINI, { type: ["string", "null"], minLength: 1, $comment: "Ignored, not refused." }],
    [GEMINI, requiredObject({ next: { $ref: "#" } }, { required: [] })],
    [{ provider: "deepseek", strict: true }, closedObject({}), "no-properties /properties/a"],
    [{ provider: "mistral" }, { type: "array", items: [string] }],
    [
      { provider: "llama-cpp" },
      { type: "string", pattern: "^\\d+$" },
      "unsupported-pattern /properties/a/pattern",
    ],
    [
      { provider: "llama-cpp" },
      { type: "string", pattern: "^[a\\.]$" },
      "unsupported-pattern /properties/a/pattern",
    ],
    [
      { provider: "llama-cpp" },
      { type: "string", pattern: "a" },
      "unsupported-pattern /properties/a/pattern",
    ],
    [
      { provider: "llama-cpp" },
      { type: "string", maxLength: 2000 },
      "unsupported-keyword /properties/a/maxLength",
    ],
    [{ provider: "llama-cpp" }, { type: "string", pattern: "^[a-z]+\\.txt$", maxLength: 80 }],
    [{ provider: "ollama" }, { $ref: "#" }, "dropped-keyword /properties/a/$ref"],
  ];
  for (const [target, propertySchema, ...expected] of rows) {
    test(`${formatTarget(target)}: ${JSON.stringify(propertySchema).slice(0, 70)}`, () => {
      assert.deepEqual(getLintLocations(closedObject({ a: propertySchema }), target), expected);
    });
  }
});

test("OpenAI requires `properties` at the root, even if it is empty", () => {
  assert.deepEqual(getLintLocations({ type: "object" }, OPENAI_NON_STRICT), ["no-properties /"]);
  assert.deepEqual(getLintLocations({ type: "object", properties: {} }, OPENAI_NON_STRICT), []);
});

test("openai-compatible rejects type arrays and `anyOf`, and workers-ai requires descriptions", () => {
  assert.deepEqual(
    getLintLocations(
      requiredObject({ a: { type: ["string", "null"] }, b: { anyOf: [string] } }),
      OPENAI_COMPATIBLE,
    ),
    ["unsupported-type /properties/a/type", "unsupported-keyword /properties/b/anyOf"],
  );
  assert.deepEqual(getLintLocations(requiredObject({ a: { type: "string" } }), { provider: "workers-ai" }), [
    "no-description /properties/a",
  ]);
});

test("Gemini's `parameters` and `parametersJsonSchema` have separate rules", () => {
  const schema = { $schema: "https://json-schema.org/draft/2020-12/schema", ...validSchema };
  assert.deepEqual(getLintLocations(schema, GEMINI), []);
  assert.deepEqual(getLintLocations(schema, GEMINI, "gemini-parameters"), [
    "unsupported-keyword /$schema",
    "unsupported-keyword /additionalProperties",
  ]);

  const tags = { type: "ARRAY", items: { type: "STRING" }, maxItems: "5", nullable: true };
  const geminiSchema = { type: "OBJECT", properties: { tags }, propertyOrdering: ["tags"] };
  assert.deepEqual(getLintLocations(geminiSchema, GEMINI, "gemini-parameters"), []);
  assert.deepEqual(
    getLintCodes([wrapDefinition("gemini", validSchema, { parameters: geminiSchema })], GEMINI),
    ["envelope"],
  );
});

test("lint does not treat a property name as a keyword", () => {
  const names = ["oneOf", "default", "$ref", "type", "required", "properties", "minLength"];
  assert.deepEqual(
    getLintLocations(closedObject(Object.fromEntries(names.map((name) => [name, string]))), OPENAI_STRICT),
    [],
  );
});

test("lint accepts the provider's own envelope and reports any other", () => {
  for (const target of targets) {
    const schema = target.strict ? validSchema : requiredObject({ a: string });
    const otherProvider = target.provider === "bedrock" ? "mcp" : "bedrock";
    assert.deepEqual(
      getLintCodes([wrapDefinition(target.provider, schema)], target),
      [],
      formatTarget(target),
    );
    assert.deepEqual(
      getLintCodes([wrapDefinition(otherProvider, schema)], target),
      ["envelope"],
      formatTarget(target),
    );
    for (const invalidDefinition of [null, 5, "tool", [], {}])
      assert.ok(getLintCodes([invalidDefinition], target).includes("envelope"));
  }
  assert.deepEqual(
    getLintCodes([wrapDefinition("mistral", validSchema, { title: "T" })], { provider: "mistral" }),
    ["envelope"],
  );
});

test("a tool without a schema is valid for OpenAI but not for Mistral", () => {
  assert.deepEqual(getLintCodes([wrapDefinition("openai", undefined)], OPENAI_STRICT), []);
  assert.deepEqual(getLintCodes([wrapDefinition("mistral", undefined)], { provider: "mistral" }), [
    "envelope",
  ]);
});

test("lint ignores a provider's built-in tools", () => {
  assert.deepEqual(getLintCodes([{ type: "web_search" }], { provider: "openai-responses" }), []);
  assert.deepEqual(getLintCodes([{ type: "bash_20250124", name: "bash" }], ANTHROPIC_STRICT), []);
  assert.deepEqual(getLintCodes([{ googleSearch: {} }], GEMINI), []);
  assert.deepEqual(getLintCodes([{ cachePoint: { type: "default" } }], { provider: "bedrock" }), []);
});

test("lint reports illegal names, duplicate names and empty descriptions", () => {
  const lintNames = (provider, ...names) =>
    getLintCodes(
      names.map((name) => wrapDefinition(provider, validSchema, { name })),
      { provider },
    );
  assert.deepEqual(lintNames("openai", "a.b", "x".repeat(65), "ok-1", "ok-1"), [
    "tool-name",
    "tool-name",
    "duplicate-name",
  ]);
  assert.deepEqual(lintNames("anthropic", "x".repeat(128), "y".repeat(129)), ["tool-name"]);
  assert.deepEqual(lintNames("bedrock", "x".repeat(65)), ["tool-name"]);
  assert.deepEqual(lintNames("gemini", "a.b:c", "1st"), ["tool-name"]);
  assert.deepEqual(
    getLintCodes([wrapDefinition("bedrock", validSchema, { description: "" })], { provider: "bedrock" }),
    ["no-description"],
  );
});

test("a definition's `strict` overrides the `strict` option", () => {
  const openObject = requiredObject({ a: string });
  assert.deepEqual(
    getLintCodes([wrapDefinition("openai", openObject, { strict: false })], OPENAI_STRICT),
    [],
  );
  assert.deepEqual(
    getLintCodes([wrapDefinition("openai", openObject, { strict: true })], OPENAI_NON_STRICT),
    ["open-object"],
  );
  const mixed = [
    wrapDefinition("deepseek", validSchema, { name: "a", strict: true }),
    wrapDefinition("deepseek", validSchema),
  ];
  assert.deepEqual(getLintCodes(mixed, { provider: "deepseek" }), ["strict-mixed"]);
});

test("a request limit is reported once, on the first tool that exceeds it", () => {
  const lintCopies = (count, schema, target) =>
    lint(
      createArray(count, (index) => wrapDefinition(target.provider, schema, { name: `t${index}` })),
      target,
    ).map(({ tool, code, message }) => `${tool} ${code} ${message.split("limit of ")[1]}`);
  const optionalProperties = closedObject(createProperties(12, string), { required: [] });
  const unions = closedObject(createProperties(8, { type: ["string", "null"] }));
  assert.deepEqual(lintCopies(130, validSchema, OPENAI_STRICT), ["t128 too-many-tools 128 tools"]);
  assert.deepEqual(lintCopies(22, validSchema, ANTHROPIC_STRICT), ["t20 request-budget 20 strict tools"]);
  assert.deepEqual(lintCopies(4, optionalProperties, ANTHROPIC_STRICT), [
    "t2 request-budget 24 optional properties",
  ]);
  assert.deepEqual(lintCopies(4, unions, ANTHROPIC_STRICT), ["t2 request-budget 16 unions"]);
  assert.deepEqual(lintCopies(30, optionalProperties, { provider: "anthropic" }), []);
});

test("lint checks the `outputSchema` of an MCP tool", () => {
  const [{ path, code }] = lint([wrapDefinition("mcp", validSchema, { outputSchema: string })], {
    provider: "mcp",
  });
  assert.deepEqual([path, code], [["outputSchema"], "root-type"]);
});

test("a schema that exceeds the depth limit gets exactly one finding", () => {
  const nested = createArray(500, String).reduce((items) => ({ type: "array", items }), string);
  const [finding, ...rest] = lint([wrapDefinition("openai", requiredObject({ nested }))], OPENAI_STRICT);
  assert.match(finding.message, /depth limit of 160 levels/);
  assert.deepEqual(rest, []);
});

test("lint checks the functions in a Responses namespace, which scopes their names", () => {
  const createNamespace = (name, ...tools) => ({ type: "namespace", name, description: "Tools.", tools });
  const valid = wrapDefinition("openai-responses", validSchema, { strict: true });
  const invalid = { ...valid, parameters: requiredObject({ a: string }) };
  const definitions = [
    createNamespace("crm", valid),
    createNamespace("billing", { type: "custom", name: "sql" }, invalid),
  ];
  assert.deepEqual(
    lint(definitions, { provider: "openai-responses" }).map(({ code, location }) => [code, location]),
    [["open-object", [1, "tools", 1]]],
  );
});

test("a tool whose name is missing or not unique is identified by `location`", () => {
  const definitions = ["a", undefined, "a", "b c"].map((name) =>
    wrapDefinition("openai", validSchema, { name }),
  );
  assert.deepEqual(
    lint([{ type: "web_search" }, ...definitions], OPENAI_STRICT).map(({ code, location }) => [
      code,
      location,
    ]),
    [
      ["tool-name", [2]],
      ["duplicate-name", [3]],
      ["tool-name", undefined],
    ],
  );
});

test("lint reports a field that the provider's envelope does not allow", () => {
  for (const [provider, fields] of [
    ["openai", { strict: "true" }],
    ["openai", { description: 5 }],
    ["anthropic", { type: "function" }],
    ["gemini", { strict: true }],
  ]) {
    assert.deepEqual(getLintCodes([wrapDefinition(provider, validSchema, fields)], { provider }), [
      "envelope",
    ]);
  }
});

test("lint checks every tool of a request that has too many", () => {
  const definitions = createArray(130, (index) =>
    wrapDefinition("openai", requiredObject({ a: string }), { name: `t${index}` }),
  );
  const counts = Object.groupBy(lint(definitions, OPENAI_STRICT), (finding) => finding.code);
  assert.deepEqual([counts["open-object"].length, counts["too-many-tools"].length], [130, 1]);
});

test("lint throws for non-array definitions or an unknown `provider`", () => {
  assert.throws(() => lint({ tools: [] }, OPENAI_STRICT), /`definitions` must be an array/);
  assert.throws(() => lint([], { provider: "opnai" }), TypeError);
});

test("a dangling `$ref` is reported once, whether or not its definition is used", () => {
  for (const keyword of ["$defs", "definitions"]) {
    for (const a of [string, { $ref: `#/${keyword}/Item` }]) {
      const schema = closedObject({ a }, { [keyword]: { Item: { $ref: `#/${keyword}/Missing` } } });
      assert.deepEqual(getLintLocations(schema, OPENAI_NON_STRICT), [`invalid-schema /${keyword}/Item/$ref`]);
    }
  }
});
