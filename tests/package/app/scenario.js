/** Defines a tool immediately, as a user's module would, and returns a function that parses three calls. */
export function createScenario({ defineTool, toolkit }) {
  const refund = defineTool({
    name: "request_refund",
    description: "Refund items of an order.",
    schema: {
      type: "object",
      properties: {
        order: { type: "string" },
        quantity: { type: "integer", minimum: 1 },
        note: { type: "string" },
      },
      required: ["order", "quantity"],
    },
  });
  const kit = toolkit([refund], { provider: "openai", strict: true });

  return () => ({
    definitions: kit.definitions,
    fenced: refund.parse('```json\n{"order": "Ä-17", "quantity": 2}\n```'),
    mistyped: kit.parse("request_refund", '{"order": "A-17", "quantity": "2", "note": null}'),
    invalid: refund.parse('{"order": "A-17", "quantity": "two"}'),
  });
}
