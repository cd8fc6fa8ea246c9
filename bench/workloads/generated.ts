// Deterministic calls of any size. The zod schemas are handwritten, not converted from JSON Schema.

import { z } from "zod";
import { type Call, createCall, type TestSchema } from "./call.ts";

export const SIZES = [100, 2_000, 70_000];

export interface Workload {
  name: string;
  testSchema: TestSchema;
  /** `generateCall` creates parts until the joined value reaches the requested size. */
  createPart(random: Random): unknown;
  join(parts: unknown[]): unknown;
}

export function generateCall({ testSchema, createPart, join }: Workload, bytes: number): Call {
  const random = new Random();
  const encoder = new TextEncoder();
  const parts: unknown[] = [];
  const getByteLength = (items: unknown[]) => encoder.encode(JSON.stringify(join(items))).length;
  const overhead = getByteLength([]);
  for (let size = overhead; size < bytes; size += getByteLength(parts.slice(-1)) - overhead)
    parts.push(createPart(random));
  return createCall(testSchema, join(parts));
}

export function formatSize(bytes: number): string {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${bytes / 1e3} KB` : `${bytes / 1e6} MB`;
}

/** The Park-Miller pseudorandom number generator. */
class Random {
  #state = 1;

  nextInt(limit: number): number {
    this.#state = (this.#state * 48271) % 0x7fffffff;
    return this.#state % limit;
  }

  pick<T>(items: T[]): T {
    return items[this.nextInt(items.length)] as T;
  }

  nextPhrase(words: string[], length: number): string {
    return Array.from({ length }, () => this.pick(words)).join(" ");
  }
}

const ENGLISH_WORDS = "order parcel late blue kettle returned the with customer invoice of broken".split(" ");
const NON_ASCII_WORDS =
  "Überweisung café naïve возврат заказ 注文 返金します 发票 환불 طلب שלום 📦 👍🏽".split(" ");
const REASONS = ["defective", "wrong_item", "other"];

const STRING_SCHEMA = { type: "string" };
const createArraySchema = (items: object) => ({ type: "array", items });
const createObjectSchema = (properties: object) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

function createListWorkload(
  name: string,
  item: object,
  zodItem: z.ZodType,
  createPart: Workload["createPart"],
): Workload {
  const testSchema = {
    schema: createObjectSchema({ items: createArraySchema(item) }),
    zod: () => z.strictObject({ items: z.array(zodItem) }),
  };
  return { name, testSchema, createPart, join: (items) => ({ items }) };
}

function createFileWorkload(name: string, createPart: Workload["createPart"]): Workload {
  const testSchema = {
    schema: createObjectSchema({ path: STRING_SCHEMA, content: STRING_SCHEMA }),
    zod: () => z.strictObject({ path: z.string(), content: z.string() }),
  };
  return {
    name,
    testSchema,
    createPart,
    join: (lines) => ({ path: "notes/draft.txt", content: lines.join("") }),
  };
}

function createRecordShape(quantity: z.ZodNumber | z.ZodCoercedNumber) {
  return {
    sku: z.string().regex(/^[A-Z]{2}-[0-9]{4}$/),
    quantity: quantity.int().min(1).max(100),
    price: z.number().min(0),
    reason: z.enum(REASONS),
    opened: z.boolean(),
    note: z.string().max(200),
  };
}

function createRecordsWorkload(quantity: z.ZodNumber | z.ZodCoercedNumber): Workload {
  return createListWorkload(
    "records",
    createObjectSchema({
      sku: { type: "string", pattern: "^[A-Z]{2}-[0-9]{4}$" },
      quantity: { type: "integer", minimum: 1, maximum: 100 },
      price: { type: "number", minimum: 0 },
      reason: { type: "string", enum: REASONS },
      opened: { type: "boolean" },
      note: { type: "string", maxLength: 200 },
    }),
    z.strictObject(createRecordShape(quantity)),
    (random) => ({
      sku: `${random.pick(["KT", "PX", "BL"])}-${1000 + random.nextInt(9000)}`,
      quantity: 1 + random.nextInt(100),
      price: random.nextInt(50_000) / 100,
      reason: random.pick(REASONS),
      opened: random.pick([true, false]),
      note: random.nextPhrase(ENGLISH_WORDS, 2),
    }),
  );
}

export const records = createRecordsWorkload(z.number());

/** Like `records`, but no object has `additionalProperties`, so the default policy for unknown keys applies. */
export const openRecords: Workload = {
  ...records,
  name: "open records",
  testSchema: {
    schema: JSON.parse(
      JSON.stringify(records.testSchema.schema).replaceAll(',"additionalProperties":false', ""),
    ),
    zod: () => z.object({ items: z.array(z.object(createRecordShape(z.number()))) }),
  },
};

/** Like `records`, but zod coerces a quoted `quantity`. */
export const coercedRecords = createRecordsWorkload(z.coerce.number());

export const messages = createListWorkload(
  "non-ASCII messages",
  createObjectSchema({ author: STRING_SCHEMA, text: { type: "string", minLength: 1 } }),
  z.strictObject({ author: z.string(), text: z.string().min(1) }),
  (random) => ({
    author: random.pick(NON_ASCII_WORDS),
    text: random.nextPhrase(NON_ASCII_WORDS, 4 + random.nextInt(8)),
  }),
);

export const unions = createListWorkload(
  "unions",
  {
    anyOf: [
      createObjectSchema({ action: { const: "click" }, x: { type: "integer" }, y: { type: "integer" } }),
      createObjectSchema({ action: { const: "type" }, text: STRING_SCHEMA }),
      createObjectSchema({ action: { const: "press" }, keys: createArraySchema(STRING_SCHEMA) }),
      createObjectSchema({
        action: { const: "wait" },
        until: { anyOf: [STRING_SCHEMA, { type: "number" }, { type: "null" }] },
      }),
    ],
  },
  z.discriminatedUnion("action", [
    z.strictObject({ action: z.literal("click"), x: z.int(), y: z.int() }),
    z.strictObject({ action: z.literal("type"), text: z.string() }),
    z.strictObject({ action: z.literal("press"), keys: z.array(z.string()) }),
    z.strictObject({ action: z.literal("wait"), until: z.union([z.string(), z.number(), z.null()]) }),
  ]),
  (random) =>
    random.pick<object>([
      { action: "click", x: random.nextInt(1920), y: random.nextInt(1080) },
      { action: "type", text: random.nextPhrase(ENGLISH_WORDS, 3) },
      { action: "press", keys: ["Control", random.pick(["a", "c", "v"])] },
      { action: "wait", until: random.pick(["load", 2.5, null]) },
    ]),
);

export const sourceCode = createFileWorkload("long string, escapes", (random) =>
  random.pick([
    `\tconst ${random.pick(ENGLISH_WORDS)} = "${random.nextPhrase(ENGLISH_WORDS, 3)}";\n`,
    `\tif (/\\d+/.test(${random.pick(ENGLISH_WORDS)})) return { count: ${random.nextInt(1000)} };\n`,
    `// ${random.nextPhrase(ENGLISH_WORDS, 10)}\n`,
  ]),
);

export const prose = createFileWorkload(
  "long string, non-ASCII",
  (random) => `${random.nextPhrase(NON_ASCII_WORDS, 20)}\n`,
);
