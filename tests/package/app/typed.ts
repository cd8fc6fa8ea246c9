import { defineTool } from "toolgate";

const result = defineTool({
  name: "count",
  description: "Count things.",
  schema: { type: "object", properties: { quantity: { type: "integer" } }, required: ["quantity"] },
}).parse("{}");

if (result.ok) {
  result.value.quantity satisfies number;
  // @ts-expect-error The type is inferred, not `any`.
  result.value.quantity satisfies string;
}
