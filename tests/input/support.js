import assert from "node:assert/strict";
import { parseToolInput } from "toolgate/input";

export const schema = {
  type: "object",
  properties: { id: { type: "integer" }, note: { type: "string" } },
  required: ["id"],
};

const metadata = { name: "refund", description: "Refunds an order." };

/** The same tool, as an element of each provider's `tools`. */
export const definitions = {
  openai: { type: "function", function: { ...metadata, parameters: schema } },
  "openai-responses": { type: "function", ...metadata, parameters: schema, strict: false },
  anthropic: { ...metadata, input_schema: schema },
  gemini: { functionDeclarations: [{ ...metadata, parametersJsonSchema: schema }] },
  bedrock: { toolSpec: { ...metadata, inputSchema: { json: schema } } },
  mcp: { ...metadata, inputSchema: schema },
};

/** `source` is text, or a value to write as JSON. */
export function readInput(source) {
  const input = parseToolInput(typeof source === "string" ? source : JSON.stringify(source, null, 2));
  assert.ok(input.ok, input.feedback);
  return input;
}

export function summarizeDiagnostics(diagnostics) {
  return diagnostics.map(({ tool, code }) => `${tool.label}: ${code}`);
}
