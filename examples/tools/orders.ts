import { defineTool, ToolError } from "toolgate";
import { z } from "zod";

/** A mock of the shop's database. */
const orders = new Map([
  [
    "A-1042",
    [
      { sku: "MUG-BLUE", quantity: 2, price: 12.5 },
      { sku: "TEAPOT", quantity: 1, price: 34.9 },
    ],
  ],
]);
export const refunds: { order: string; total: number }[] = [];

export const toCents = (euros: number) => Math.round(euros * 100);

const order = z.string().regex(/^A-\d{4}$/);

export const lookUpOrder = defineTool({
  name: "look_up_order",
  description: "List the items of an order.",
  schema: z.object({ order }),
  idempotent: true,
  run({ order }) {
    const items = orders.get(order);
    if (!items) throw new ToolError(`There is no order ${order}.`);
    return { items };
  },
});

export const requestRefund = defineTool({
  name: "request_refund",
  description: "Refund items of an order.",
  schema: z.object({
    order,
    items: z
      .array(z.object({ sku: z.string(), quantity: z.int().min(1), price: z.number().positive() }))
      .min(1),
    total: z.number().positive(),
    reason: z.enum(["defective", "wrong_item", "other"]),
  }),
  check({ items, total }, report) {
    const sum = items.reduce((sum, { quantity, price }) => sum + quantity * toCents(price), 0);
    if (toCents(total) !== sum)
      report(["total"], `must equal the sum of the items, ${(sum / 100).toFixed(2)}`);
  },
  // `check` verifies that the arguments are consistent. Only the handler can verify them against the database.
  run({ order, items, total }) {
    const remainingItems = structuredClone(orders.get(order) ?? []);
    for (const { sku, quantity, price } of items) {
      const orderItem = remainingItems.find(
        (item) => item.sku === sku && item.price === price && item.quantity >= quantity,
      );
      if (!orderItem)
        throw new ToolError(`Order ${order} has no ${quantity} × ${sku} at ${price} to refund.`);
      orderItem.quantity -= quantity;
    }
    orders.set(order, remainingItems);
    return { status: "refunded", refund: `R-${refunds.push({ order, total })}` };
  },
});
