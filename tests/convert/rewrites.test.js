// For each rewrite: the wire schema, the wire value that a model writes, and the decoded value.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lint } from "toolgate";
import { convertSchema, formatTarget, requiredObject, targets } from "../support/targets.js";

const [string, integer, nullSchema] = ["string", "integer", "null"].map((type) => ({ type }));
const closedObject = (properties, keywords) =>
  requiredObject(properties, { additionalProperties: false, ...keywords });
const optionalObject = (properties) => requiredObject(properties, { required: [] });
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const array = (items) => ({ type: "array", items });

const OPENAI_STRICT = { provider: "openai" };
const OPENAI_NON_STRICT = { provider: "openai", strict: false };
const ANTHROPIC_STRICT = { provider: "anthropic", strict: true };
const GEMINI = { provider: "gemini" };
const OPENAI_COMPATIBLE = { provider: "openai-compatible" };

const removeDescriptions = (schema) =>
  JSON.parse(JSON.stringify(schema, (key, value) => (key === "description" ? undefined : value)));

const tree = requiredObject({ label: string, children: array({ $ref: "#" }) });
const cat = requiredObject({ kind: { const: "cat" }, lives: integer });
const dog = requiredObject({ kind: { const: "dog" }, breed: string });
const discriminatedBranch = (kind, properties) =>
  closedObject({ kind: { type: "string", enum: [kind] }, ...properties });

/** `roundTrips` holds pairs of a value and its wire value. */
const REWRITES = [
  {
    code: "optional-as-nullable",
    target: OPENAI_STRICT,
    schema: optionalObject({ a: integer }),
    wireSchema: closedObject({ a: { type: ["integer", "null"] } }),
    roundTrips: [
      [{}, { a: null }],
      [{ a: 1 }, { a: 1 }],
    ],
  },
  {
    code: "null-boxed",
    target: OPENAI_STRICT,
    schema: optionalObject({ a: { type: ["integer", "null"] } }),
    wireSchema: closedObject({
      a: { anyOf: [closedObject({ value: { type: ["integer", "null"] } }), nullSchema] },
    }),
    roundTrips: [
      [{}, { a: null }],
      [{ a: null }, { a: { value: null } }],
      [{ a: 1 }, { a: { value: 1 } }],
    ],
  },
  {
    code: "null-boxed",
    target: OPENAI_COMPATIBLE,
    schema: optionalObject({ a: { type: ["integer", "null"] } }),
    wireSchema: { type: "object", properties: { a: { type: "object", properties: { value: integer } } } },
    roundTrips: [
      [{}, {}],
      [{ a: null }, { a: {} }],
      [{ a: 1 }, { a: { value: 1 } }],
    ],
  },
  {
    code: "nullable-as-optional",
    target: OPENAI_COMPATIBLE,
    schema: requiredObject({ a: { type: ["integer", "null"] } }),
    wireSchema: { type: "object", properties: { a: integer } },
    roundTrips: [
      [{ a: null }, {}],
      [{ a: 0 }, { a: 0 }],
    ],
  },
  {
    code: "map-as-pairs",
    target: OPENAI_STRICT,
    schema: requiredObject({ a: { type: "object", additionalProperties: integer } }),
    wireSchema: closedObject({ a: array(closedObject({ key: string, value: integer })) }),
    roundTrips: [
      [{ a: {} }, { a: [] }],
      [{ a: { ["__proto__"]: 1 } }, { a: [{ key: "__proto__", value: 1 }] }],
    ],
  },
  {
    code: "others-gathered",
    target: ANTHROPIC_STRICT,
    schema: requiredObject({ other_properties: string }, { additionalProperties: integer }),
    wireSchema: closedObject(
      { other_properties: string, other_properties_2: array(closedObject({ key: string, value: integer })) },
      { required: ["other_properties"] },
    ),
    roundTrips: [
      [
        { other_properties: "x", b: 2 },
        { other_properties: "x", other_properties_2: [{ key: "b", value: 2 }] },
      ],
    ],
  },
  {
    code: "tuple-as-object",
    target: ANTHROPIC_STRICT,
    schema: requiredObject({
      a: { type: "array", items: [string, integer], minItems: 1, additionalItems: string },
    }),
    wireSchema: closedObject({
      a: closedObject({ item1: string, item2: integer, more_items: array(string) }, { required: ["item1"] }),
    }),
    roundTrips: [
      [{ a: ["x"] }, { a: { item1: "x" } }],
      [{ a: ["x", 1, "y"] }, { a: { item1: "x", item2: 1, more_items: ["y"] } }],
    ],
  },
  {
    code: "json-text",
    target: OPENAI_STRICT,
    schema: requiredObject({ a: {}, b: { type: "array" } }),
    wireSchema: closedObject({ a: string, b: array(string) }),
    roundTrips: [
      [
        { a: { x: null }, b: ["1", 1, null] },
        { a: '{"x":null}', b: ['"1"', "1", "null"] },
      ],
    ],
  },
  {
    code: "json-text",
    target: ANTHROPIC_STRICT,
    schema: tree,
    wireSchema: closedObject({ label: string, children: array(string) }),
    roundTrips: [
      [
        { label: "a", children: [{ label: "b", children: [] }] },
        { label: "a", children: ['{"label":"b","children":[]}'] },
      ],
    ],
  },
  {
    code: "ref-kept",
    target: GEMINI,
    schema: requiredObject({ a: ref("Link") }, { $defs: { Link: optionalObject({ next: ref("Link") }) } }),
    wireSchema: requiredObject(
      { a: ref("Link") },
      { $defs: { Link: { type: "object", properties: { next: ref("Link") } } } },
    ),
    roundTrips: [[{ a: { next: {} } }, { a: { next: {} } }]],
  },
  {
    code: "ref-inlined",
    target: OPENAI_STRICT,
    schema: requiredObject({ a: { $ref: "#/definitions/N" } }, { definitions: { N: integer } }),
    wireSchema: closedObject({ a: integer }),
    roundTrips: [[{ a: 1 }, { a: 1 }]],
  },
  {
    code: "all-of-merged",
    target: OPENAI_STRICT,
    schema: { allOf: [requiredObject({ a: integer }), optionalObject({ a: { minimum: 1 }, b: string })] },
    wireSchema: closedObject({ a: { type: "integer", minimum: 1 }, b: { type: ["string", "null"] } }),
    roundTrips: [[{ a: 1 }, { a: 1, b: null }]],
  },
  {
    code: "one-of-as-any-of",
    target: OPENAI_STRICT,
    schema: requiredObject({ pet: { oneOf: [cat, dog] } }),
    wireSchema: closedObject({
      pet: {
        anyOf: [
          discriminatedBranch("cat", { lives: integer }),
          discriminatedBranch("dog", { breed: string }),
        ],
      },
    }),
    roundTrips: [[{ pet: { kind: "dog", breed: "pug" } }, { pet: { kind: "dog", breed: "pug" } }]],
  },
  {
    code: "union-merged",
    target: OPENAI_COMPATIBLE,
    schema: { oneOf: [cat, dog] },
    wireSchema: requiredObject(
      { kind: { type: "string", enum: ["cat", "dog"] }, lives: integer, breed: string },
      { required: ["kind"] },
    ),
    roundTrips: [
      [
        { kind: "cat", lives: 9 },
        { kind: "cat", lives: 9 },
      ],
    ],
  },
  {
    code: "root-wrapped",
    target: OPENAI_NON_STRICT,
    schema: { oneOf: [cat, dog] },
    wireSchema: requiredObject({ value: { oneOf: [cat, dog] } }),
    roundTrips: [[{ kind: "cat", lives: 9 }, { value: { kind: "cat", lives: 9 } }]],
  },
  {
    code: "root-wrapped",
    target: OPENAI_STRICT,
    schema: array(integer),
    wireSchema: closedObject({ value: array(integer) }),
    roundTrips: [[[1], { value: [1] }]],
  },
  {
    code: "enum-as-strings",
    target: OPENAI_COMPATIBLE,
    schema: requiredObject({ a: { enum: [9600, "auto", ""] }, b: { enum: [1, "1"] } }),
    wireSchema: requiredObject({
      a: { type: "string", enum: ["9600", "auto", '""'] },
      b: { type: "string", enum: ["1", '"1"'] },
    }),
    roundTrips: [
      [
        { a: 9600, b: 1 },
        { a: "9600", b: "1" },
      ],
      [
        { a: "", b: "1" },
        { a: '""', b: '"1"' },
      ],
    ],
  },
  {
    code: "property-renamed",
    target: GEMINI,
    schema: requiredObject({ "a-b": integer, a_b: integer, "a b": integer }),
    wireSchema: requiredObject({ a_b_2: integer, a_b: integer, a_b_3: integer }),
    roundTrips: [
      [
        { "a-b": 1, a_b: 2, "a b": 3 },
        { a_b_2: 1, a_b: 2, a_b_3: 3 },
      ],
    ],
  },
  {
    code: "dummy-property",
    target: OPENAI_COMPATIBLE,
    schema: requiredObject({}),
    wireSchema: { type: "object", properties: { unused: string } },
    roundTrips: [[{}, {}]],
  },
  {
    code: "items-added",
    target: OPENAI_NON_STRICT,
    schema: requiredObject({ a: { type: "array" } }),
    wireSchema: requiredObject({ a: array({}) }),
    roundTrips: [[{ a: [1, "x"] }, { a: [1, "x"] }]],
  },
  {
    code: "type-assumed",
    target: OPENAI_STRICT,
    schema: requiredObject({
      a: { properties: { b: integer }, required: ["b"] },
      c: { additionalProperties: integer },
    }),
    wireSchema: closedObject({ a: closedObject({ b: integer }), c: string }),
    roundTrips: [
      [
        { a: { b: 1 }, c: [true] },
        { a: { b: 1 }, c: "[true]" },
      ],
    ],
  },
];

for (const { code, target, schema, wireSchema: expected, roundTrips } of REWRITES) {
  test(`the ${code} rewrite for ${formatTarget(target)} gives the expected wire schema and round-trips`, () => {
    const { kit, wireSchema } = convertSchema(schema, target);
    assert.deepEqual(removeDescriptions(wireSchema), expected);
    assert.ok(kit.changes.some((change) => change.code === code));
    assert.deepEqual(lint(kit.definitions, target), []);
    for (const [value, wireValue] of roundTrips) {
      assert.deepEqual(kit.encode("t", value), wireValue);
      assert.deepEqual(kit.parse("t", JSON.stringify(wireValue)), { ok: true, value, repairs: [] });
    }
  });
}

test("an unsupported constraint moves to `description` and is still validated", () => {
  const code = { type: "string", description: "A code.", minLength: 3, pattern: "^(?!0)", format: "iban" };
  const { kit, wireSchema } = convertSchema(closedObject({ code }), OPENAI_STRICT);
  assert.deepEqual(wireSchema.properties.code, {
    type: "string",
    description: 'A code.\nMust also satisfy: {"minLength":3,"pattern":"^(?!0)","format":"iban"}',
  });
  assert.deepEqual(kit.changes, [
    {
      tool: "t",
      path: ["properties", "code"],
      code: "described",
      message: "moved into the description, and still enforced: minLength, pattern, format",
    },
  ]);
  assert.equal(kit.parse("t", { code: "DE00" }).reason, "invalid");
});

test("`oneOf` becomes `anyOf` when removing a `pattern` would make its branches overlap", () => {
  const schema = requiredObject({
    a: {
      oneOf: [
        { type: "string", pattern: "^\\p{L}+$" },
        { type: "string", pattern: "^[0-9]+$" },
      ],
    },
  });
  const { kit, wireSchema } = convertSchema(schema, OPENAI_NON_STRICT);
  assert.deepEqual(removeDescriptions(wireSchema.properties.a), {
    anyOf: [string, { type: "string", pattern: "^[0-9]+$" }],
  });
  assert.deepEqual(
    ["é", "1", "é1"].map((a) => kit.parse("t", { a }).ok),
    [true, true, false],
  );
});

test("a nullable property with `default: null` is not wrapped, unless it is conditionally required", () => {
  const a = { type: ["string", "null"], default: null };
  assert.deepEqual(convertSchema(optionalObject({ a }), OPENAI_STRICT).wireSchema.properties.a, {
    type: ["string", "null"],
  });

  const { kit } = convertSchema(
    { ...optionalObject({ a, b: integer }), dependentRequired: { b: ["a"] } },
    OPENAI_STRICT,
  );
  assert.deepEqual(kit.parse("t", kit.encode("t", { a: null, b: 1 })).value, { a: null, b: 1 });
});

test("properties named like keywords keep their order, descriptions and values", () => {
  const names = [
    "title",
    "default",
    "$ref",
    "type",
    "properties",
    "required",
    "description",
    "$defs",
    "__proto__",
    "enum",
  ];
  const schema = requiredObject(
    Object.fromEntries(names.map((name) => [name, { type: "string", description: `The ${name}.` }])),
  );
  const value = Object.fromEntries(names.map((name) => [name, `my ${name}`]));
  for (const target of targets) {
    const { kit, wireSchema } = convertSchema(schema, target);
    const descriptions = Object.values(wireSchema.properties).map(
      (property) => property.description.split("\n")[0],
    );
    assert.deepEqual(
      descriptions,
      names.map((name) => `The ${name}.`),
      formatTarget(target),
    );
    assert.deepEqual(kit.parse("t", kit.encode("t", value)).value, value, formatTarget(target));
  }
});

test("descriptions on `$ref`s, union branches and enum members are preserved", () => {
  const schema = requiredObject(
    {
      home: { ...ref("Address"), description: "Where they live." },
      size: {
        oneOf: [
          { const: "s", description: "Small." },
          { const: "l", description: "Large." },
        ],
      },
    },
    {
      description: "A customer.",
      $defs: { Address: requiredObject({ zip: { ...string, description: "Five digits." } }) },
    },
  );
  for (const target of targets) {
    const text = JSON.stringify(convertSchema(schema, target).wireSchema);
    for (const description of ["A customer.", "Where they live.", "Five digits.", "Small.", "Large."]) {
      assert.ok(text.includes(description), `${formatTarget(target)} lost "${description}"`);
    }
  }
});
