// Compares `parse` with zod, Valibot, ArkType and TypeBox. Each row is `[schema, examples, exceptions]`.

import { describe, test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineTool } from "toolgate";
import Type from "typebox";
import Value from "typebox/value";
import * as v from "valibot";
import { z } from "zod";
import { assertEquivalent, generateArguments, isRefusedWith } from "./support.js";

const TEXTS = ["ab", "abc", "a😀", "Müller"];
const NUMBERS = [1, 5, 10, 0.3, 0.07];
const EMAILS = ["ada@example.com", "a.b+c@mail.example.org"];
const URLS = ["https://example.com/Köln", "https://köln.de/a?b=c d", "mailto:ada@example.com"];
const UUIDS = ["123e4567-e89b-42d3-a456-426614174000"];
const DATES = ["2030-01-31", "2028-02-29"];
const DATE_TIMES = ["2030-01-31T09:30:00Z", "2030-01-31T09:30:00.5+01:00", "2030-01-31T09:30"];
const ADDRESSES = ["10.0.0.1", "2001:db8::1"];
const OBJECTS = [{ name: "Ada", count: 2, tags: ["a"] }, { name: "Bo" }];
const VARIANTS = [
  { kind: "card", last4: "1234" },
  { kind: "bank", account: 5 },
];
const TREES = [{ count: 1, children: [{ count: 2, children: [] }] }];

const DISCARDS = { "the library would discard a value that the model wrote": isRefusedWith("discarded") };
const CONVERTS_TYPE = {
  "a value must have the type that the model was given, or one lossless reading of it": isRefusedWith(
    "type",
    "required",
  ),
};
const REPLACES_INVALID = {
  "an invalid value is refused, or repaired, instead of being replaced": (_, { result }) =>
    !result.ok || result.repairs.length > 0,
};
const GUESSES_DATE = {
  "`new Date` guesses the time zone and the order of the fields, so only RFC 3339 is accepted": isRefusedWith(
    "format",
    "type",
  ),
};
const ACCEPTS_ARRAY = { "an array is not an object": isRefusedWith("type") };

const zodTree = z.object({
  count: z.int().min(1),
  get children() {
    return z.array(zodTree);
  },
});
const zodRows = {
  string: [z.string().min(2).max(3), TEXTS],
  "trimmed string": [z.string().trim().toLowerCase().max(3), TEXTS],
  "regex with flags": [z.string().regex(/^[a-zü].+$/isu), TEXTS],
  "multiline regex": [z.string().regex(/^ab$/m), ["ab", "c\nab"]],
  "template literal": [z.templateLiteral(["a", z.number()]), ["a1", "a2.5"]],
  email: [z.string().trim().email(), EMAILS],
  url: [z.url(), URLS],
  uuid: [z.uuid(), UUIDS],
  date: [z.iso.date(), DATES],
  time: [z.iso.time(), ["09:30", "09:30:00.5"]],
  datetime: [z.iso.datetime({ offset: true }), DATE_TIMES],
  "local datetime": [z.iso.datetime({ local: true }), DATE_TIMES],
  duration: [z.iso.duration(), ["PT1H30S", "P1DT0.5S"]],
  "IP address": [z.union([z.ipv4(), z.ipv6()]), ADDRESSES],
  hostname: [z.hostname(), ["example.com", "a-b.example."]],
  base64: [z.base64(), ["YWJj", "YQ=="]],
  stringbool: [z.stringbool(), ["yes", "false"]],
  number: [z.number().gt(0).lte(10).multipleOf(0.01), NUMBERS],
  integer: [z.int().min(1).max(10), NUMBERS],
  boolean: [z.boolean(), [true]],
  enum: [z.enum(["low", "high"]), ["low", "high"]],
  nullish: [z.email().nullish(), EMAILS],
  default: [z.string().toUpperCase().default("none"), TEXTS],
  prefault: [z.string().toUpperCase().prefault("none"), TEXTS],
  array: [z.array(z.url()).min(1).max(3), [URLS]],
  tuple: [z.tuple([z.string(), z.number().max(5)]), [["a", 1]]],
  record: [z.record(z.string().regex(/^[a-z]$/), z.int().min(0)), [{ a: 1, b: 2 }]],
  object: [
    z.object({ name: z.string().min(2), count: z.int().default(1), tags: z.array(z.string()).optional() }),
    OBJECTS,
  ],
  union: [z.union([z.email(), z.number().max(5), z.null()]), [...EMAILS, 5]],
  "union of objects": [
    z.union([z.object({ name: z.string(), count: z.int().max(2) }), z.object({ name: z.string() })]),
    [{ name: "Ada", count: 2 }],
    {
      "the library would discard a value that the model wrote": isRefusedWith("discarded", "anyOf"),
    },
  ],
  "discriminated union": [
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("card"), last4: z.string().length(4) }),
      z.object({ kind: z.literal("bank"), account: z.int().positive() }),
    ]),
    VARIANTS,
  ],
  intersection: [
    z.object({ name: z.string() }).and(z.object({ count: z.int().max(5) })),
    [{ name: "Ada", count: 2 }],
  ],
  recursion: [zodTree, TREES],
  transform: [
    z
      .string()
      .max(3)
      .transform((text) => text.length)
      .pipe(z.number().min(2)),
    TEXTS,
  ],
  "coerced number": [z.coerce.number().max(10), NUMBERS, CONVERTS_TYPE],
  "coerced date": [z.coerce.date(), DATE_TIMES, GUESSES_DATE],
  catch: [z.number().max(5).catch(0), NUMBERS, REPLACES_INVALID],
};

const valibotTree = v.object({
  count: v.pipe(v.number(), v.minValue(1)),
  children: v.array(v.lazy(() => valibotTree)),
});
const pipeString = (...actions) => v.pipe(v.string(), ...actions);
const valibotRows = {
  string: [pipeString(v.minLength(2), v.maxLength(3)), TEXTS],
  "trimmed string": [pipeString(v.trim(), v.toLowerCase(), v.maxLength(3)), TEXTS],
  "regex with flags": [pipeString(v.regex(/^[a-zü].+$/isu)), TEXTS],
  email: [pipeString(v.trim(), v.email()), EMAILS],
  url: [pipeString(v.url()), URLS],
  uuid: [pipeString(v.uuid()), UUIDS],
  date: [pipeString(v.isoDate()), DATES],
  datetime: [pipeString(v.isoDateTime()), DATE_TIMES],
  timestamp: [pipeString(v.isoTimestamp(), v.toDate()), DATE_TIMES],
  "IP address": [v.union([pipeString(v.ipv4()), pipeString(v.ipv6())]), ADDRESSES],
  number: [v.pipe(v.number(), v.gtValue(0), v.maxValue(10), v.multipleOf(0.5)), NUMBERS],
  integer: [v.pipe(v.number(), v.integer(), v.minValue(1)), NUMBERS],
  picklist: [v.picklist(["low", "high"]), ["low", "high"]],
  default: [v.nullish(pipeString(v.toUpperCase()), "none"), TEXTS],
  array: [v.pipe(v.array(pipeString(v.url())), v.maxLength(3)), [URLS]],
  tuple: [v.tuple([v.string(), v.number()]), [["a", 1]], DISCARDS],
  record: [v.record(v.string(), v.number()), [{ a: 1, b: 2 }], ACCEPTS_ARRAY],
  object: [
    v.object({
      name: pipeString(v.minLength(2)),
      count: v.optional(v.number(), 1),
      tags: v.optional(v.array(v.string())),
    }),
    OBJECTS,
  ],
  variant: [
    v.variant("kind", [
      v.object({ kind: v.literal("card"), last4: pipeString(v.length(4)) }),
      v.object({ kind: v.literal("bank"), account: v.number() }),
    ]),
    VARIANTS,
  ],
  intersection: [
    v.intersect([v.object({ name: v.string() }), v.object({ count: v.number() })]),
    [{ name: "Ada", count: 2 }],
  ],
  recursion: [valibotTree, TREES],
  fallback: [v.fallback(v.pipe(v.number(), v.maxValue(5)), 0), NUMBERS, REPLACES_INVALID],
};

const arkTypeRows = {
  string: ["2 <= string <= 3", TEXTS],
  "trimmed string": [type("string.trim").to("string <= 3"), TEXTS],
  "regex with flags": [/^[a-zü].+$/isu, TEXTS],
  email: ["string.email", EMAILS],
  url: ["string.url", URLS],
  uuid: ["string.uuid", UUIDS],
  "ISO date": ["string.date.iso.parse", [...DATES, ...DATE_TIMES], GUESSES_DATE],
  "parsed date": ["string.date.parse", DATE_TIMES, GUESSES_DATE],
  "IP address": ["string.ip", ADDRESSES],
  "numeric string": ["string.numeric.parse", ["1.50", "-3"]],
  number: ["0 < number <= 10", NUMBERS],
  integer: ["number % 5", NUMBERS],
  enum: ["'low' | 'high' | null", ["low", "high"]],
  default: ["string = 'none'", TEXTS],
  array: ["1 <= string.url[] <= 3", [URLS]],
  tuple: [["string", "number <= 5"], [["a", 1]]],
  record: [{ "[string]": "number" }, [{ a: 1, b: 2 }], ACCEPTS_ARRAY],
  object: [{ name: "string >= 2", count: "number.integer = 1", "tags?": "string[]" }, OBJECTS],
  "discriminated union": [
    type({ kind: "'card'", last4: "string == 4" }).or({ kind: "'bank'", account: "number > 0" }),
    VARIANTS,
  ],
  recursion: [type.module({ tree: { count: "number >= 1", children: "tree[]" } }).tree, TREES],
};

const typeBoxRows = {
  string: [Type.String({ minLength: 2, maxLength: 3 }), TEXTS],
  pattern: [Type.String({ pattern: "^[a-z]\\w+$" }), TEXTS],
  uuid: [Type.String({ format: "uuid" }), UUIDS],
  date: [Type.String({ format: "date" }), DATES],
  datetime: [Type.String({ format: "date-time" }), DATE_TIMES],
  number: [Type.Number({ exclusiveMinimum: 0, maximum: 10 }), NUMBERS],
  refinement: [Type.Refine(Type.Integer(), (number) => number % 2 === 0), NUMBERS],
  enum: [Type.Enum(["low", "high"]), ["low", "high"]],
  tuple: [Type.Tuple([Type.String(), Type.Number()]), [["a", 1]]],
  record: [Type.Record(Type.String(), Type.Integer()), [{ a: 1, b: 2 }]],
  object: [
    Type.Object({
      name: Type.String(),
      count: Type.Optional(Type.Integer()),
      tags: Type.Optional(Type.Array(Type.String())),
    }),
    OBJECTS,
  ],
  "bounded number or string": [
    Type.Union([Type.Number({ maximum: 5 }), Type.String()]),
    NUMBERS,
    {
      "this is also the schema of a Pydantic Decimal, so a string must be a number within the bounds":
        isRefusedWith("maximum", "type"),
    },
  ],
};

const validateStandard = (schema, input) => schema["~standard"].validate(input).value;

/** Each entry is `[rows, wrapSchema, validate]`. `validate` returns `undefined` for an invalid input. */
const libraries = {
  zod: [zodRows, (value) => z.object({ value }), validateStandard],
  Valibot: [
    valibotRows,
    (value) => toStandardJsonSchema(v.object({ value })),
    (schema, input) =>
      schema["~standard"].validate(input).issues ? undefined : validateStandard(schema, input),
  ],
  ArkType: [arkTypeRows, (value) => type({ value }), validateStandard],
  TypeBox: [
    typeBoxRows,
    (value) => Type.Object({ value }),
    (schema, input) => (Value.Check(schema, input) ? input : undefined),
  ],
};

for (const [library, [rows, wrapSchema, validate]] of Object.entries(libraries)) {
  describe(library, () => {
    for (const [title, [valueSchema, examples, exceptions]] of Object.entries(rows)) {
      test(title, () => {
        const schema = wrapSchema(valueSchema);
        const tool = defineTool({ name: "compare", schema });
        const comparisons = generateArguments(examples).map((input) => {
          const result = tool.parse(JSON.stringify(input));
          return { input, result, expected: validate(schema, input), actual: result.value };
        });
        assertEquivalent(comparisons, exceptions);
      });
    }
  });
}
