import { toolkit } from "../toolkit/toolkit.ts";

const SAMPLE_SCHEMA = {
  type: "object",
  properties: {
    id: { type: "string", description: "An id.", pattern: "^[A-Z]{2}-[0-9]+$", maxLength: 9 },
    lines: {
      type: "array",
      items: {
        type: "object",
        properties: {
          count: { type: "integer", minimum: 1, maximum: 9 },
          price: { type: "number", minimum: 0 },
          kind: { type: "string", enum: ["a", "b"] },
          open: { type: "boolean" },
        },
        required: ["count", "price"],
        additionalProperties: false,
      },
    },
  },
  required: ["id"],
};

/** Engines compile each wasm function when it is first called. This calls the functions that most tools use. */
export function warmUpWasm(): void {
  const kit = toolkit([{ name: "warm", inputSchema: SAMPLE_SCHEMA }], { provider: "openai" });
  kit.parse("warm", '{"id":"AB-1","lines":[{"count":1,"price":0.5,"kind":"a","open":true}]}');
  kit.parse("warm", '{"id":"AB-1","lines":[{"count":"1","price":-1}]}');
}
