import { z } from "zod";

// Matches Workers, which forbid code generation. Schemas read this setting when they are created.
z.config({ jitless: true });

/** The same constraints as a JSON Schema and as a zod schema. */
export interface TestSchema {
  schema: Record<string, unknown>;
  zod(): z.ZodType;
}

export interface Call {
  testSchema: TestSchema;
  text: string;
  /** The expected result of parsing `text`. */
  value: unknown;
}

export function createCall(testSchema: TestSchema, value: unknown): Call {
  return { testSchema, text: JSON.stringify(value), value };
}

/** Derives the zod schema from a JSON Schema. */
export function createTestSchema(schema: TestSchema["schema"]): TestSchema {
  return { schema, zod: () => z.fromJSONSchema(schema) };
}
