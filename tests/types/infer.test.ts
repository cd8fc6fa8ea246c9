import { type } from "arktype";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";
import type { DeepPartial, Infer, InferInput } from "../../js/types/infer.ts";
import { type Expectation, expectType } from "./expect.ts";

declare function expectOutput<const S>(schema: S): Expectation<Infer<S>>;
declare function expectInput<const S>(schema: S): Expectation<InferInput<S>>;

// @ts-expect-error Verifies that the assertions can fail.
expectOutput({ type: "string" }).is<number>();
// @ts-expect-error
expectOutput({ type: "string" }).isEquivalentTo<unknown>();

// Scalars
expectOutput({ type: "string" }).is<string>();
expectOutput({ type: "integer" }).is<number>();
expectOutput({ type: ["boolean", "null"] }).is<boolean | null>();
expectOutput({ type: "number", nullable: true }).is<number | null>();
expectOutput({ type: "string", enum: ["a", "b"] }).is<"a" | "b">();
expectOutput({ const: { at: [1, 2] } }).is<{ at: [1, 2] }>();
expectOutput(true).is<unknown>();
expectOutput(false).is<never>();
expectOutput({}).is<unknown>();

// Objects
const text = { type: "string" } as const;
const count = { type: "integer" } as const;
expectOutput({ type: "object", properties: { text, count }, required: ["text"] }).is<{
  text: string;
  count?: number;
}>();
expectOutput({ properties: { text }, additionalProperties: false }).is<{ text?: string }>();
expectOutput({ properties: {}, required: ["unlisted"] }).is<{ unlisted: unknown }>();
expectOutput({ type: ["object", "null"], properties: { text } }).is<{ text?: string } | null>();
expectOutput({ type: "object" }).is<Record<string, unknown>>();
expectOutput({ type: "object", additionalProperties: false }).is<Record<string, never>>();
expectOutput({ type: "object", additionalProperties: count }).is<{ [key: string]: number }>();
expectOutput({ properties: { text }, required: ["text"], additionalProperties: count }).isEquivalentTo<{
  text: string;
  [key: string]: string | number;
}>();
expectOutput({ properties: { text }, additionalProperties: true }).isEquivalentTo<{
  text?: string;
  [key: string]: unknown;
}>();

// Defaults
const paging = {
  type: "object",
  properties: {
    limit: { type: "integer", default: 10 },
    tags: { type: "array", items: text, default: [] },
    cursor: { type: "string", default: null },
    order: { enum: ["asc", "desc"], default: "up" },
  },
} as const;
type Paging = { limit?: number; tags?: string[]; cursor?: string; order?: "asc" | "desc" };
expectOutput(paging).is<{ limit: number; tags: string[]; cursor?: string; order?: "asc" | "desc" }>();
expectInput(paging).is<Paging>();
expectType<Infer<typeof paging, false>>().is<Paging>();
expectType<Infer<typeof paging, boolean>>().is<Paging>();

// Arrays
expectOutput({ type: "array" }).is<unknown[]>();
expectOutput({ type: "array", items: { type: ["string", "null"] } }).is<(string | null)[]>();
expectOutput({ type: "array", prefixItems: [text, count], items: false, minItems: 2 }).is<[string, number]>();
expectOutput({ type: "array", prefixItems: [text, count], minItems: 1 }).is<
  [string, number?, ...unknown[]]
>();
expectOutput({ type: "array", items: [text], additionalItems: count, minItems: 3 }).is<
  [string, ...number[]]
>();

// Combinators
const card = { properties: { kind: { const: "card" }, text }, required: ["kind", "text"] } as const;
const cash = { properties: { kind: { const: "cash" } }, required: ["kind"] } as const;
type Payment = { kind: "card"; text: string } | { kind: "cash" };
expectOutput({ anyOf: [text, { type: "null" }] }).is<string | null>();
expectOutput({ oneOf: [card, cash] }).is<Payment>();
expectOutput({ type: "object", oneOf: [card, cash] }).isEquivalentTo<Payment>();
expectOutput({ allOf: [cash, { properties: { count } }] }).isEquivalentTo<{ kind: "cash"; count?: number }>();

// References
expectOutput({ $ref: "#/definitions/text", definitions: { text } }).is<string>();
expectOutput({ $ref: "https://example.com/elsewhere.json" }).is<unknown>();
expectOutput({ $ref: "#" }).is<unknown>();

type Tree = { text: string; children: Tree[] };
expectOutput({
  properties: { text, children: { type: "array", items: { $ref: "#" }, default: [] } },
  required: ["text"],
}).isEquivalentTo<Tree>();

type Filter = string | Filter[] | { not: Filter };
const filter = { $ref: "#/$defs/filter" } as const;
expectOutput({
  ...filter,
  $defs: {
    filter: {
      anyOf: [text, { type: "array", items: filter }, { properties: { not: filter }, required: ["not"] }],
    },
  },
}).isEquivalentTo<Filter>();
expectOutput({ type: "array", prefixItems: [{ $ref: "#" }], items: false }).isEquivalentTo<[[unknown?]?]>();

// Schemas whose TypeScript type is too wide for inference
const widened = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
expectOutput(widened).is<unknown>();
expectOutput(JSON.parse("{}")).is<unknown>();
expectType<Infer<Record<string, unknown>>>().is<unknown>();
expectType<Infer<{ type?: "string" | "object"; properties?: object }>>().is<unknown>();
expectOutput({ properties: { text }, required: widened.required }).is<{ text?: string }>();

// Standard Schema
const lengthSchema = z.object({ length: z.string().transform((value) => value.length) });
expectOutput(lengthSchema).is<{ length: number }>();
expectInput(lengthSchema).is<{ length: string }>();
expectOutput(type({ text: "string", "count?": "number" })).is<{ text: string; count?: number }>();
expectOutput(v.object({ text: v.string() })).is<{ text: string }>();

// TypeBox
expectOutput(
  Type.Object({
    kind: Type.Union([Type.Literal("a"), Type.Literal("b")]),
    note: Type.Optional(Type.String()),
    point: Type.Tuple([Type.Number(), Type.Number()]),
    scores: Type.Record(Type.String(), Type.Integer()),
    id: Type.Unsafe<`id-${string}`>({ type: "string" }),
  }),
).is<{
  kind: "a" | "b";
  note?: string;
  point: [number, number];
  scores: { [key: string]: number };
  id: `id-${string}`;
}>();
expectOutput(
  Type.Cyclic({ Tree: Type.Object({ text: Type.String(), children: Type.Array(Type.Ref("Tree")) }) }, "Tree"),
).isEquivalentTo<Tree>();

// Streaming
expectType<DeepPartial<{ items: { sku: string }[]; note: string | null }>>().is<{
  items?: { sku?: string }[];
  note?: string | null;
}>();
expectType<DeepPartial<unknown>>().is<unknown>();
