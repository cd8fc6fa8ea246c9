// The tools are at module scope, and receive the database and the customer through `context`.

import { defineTool, ToolError } from "toolgate";
import { z } from "zod";

const APPROVAL_THRESHOLD_CENTS = 1000;

const order = z.string().regex(/^A-[0-9]{4}$/);

/** The customer comes from the request, never from the model, so no prompt can reach another customer's order. */
function findOrder(id, { database, customer }) {
  return database
    .prepare("SELECT id, paid_cents, refunded_cents FROM orders WHERE id = ? AND customer = ?")
    .bind(id, customer)
    .first();
}

const lookUpOrder = defineTool({
  name: "look_up_order",
  description: "Returns what the customer paid for an order, and what has been refunded.",
  schema: z.object({ order }),
  idempotent: true,
  async run({ order }, { context }) {
    const row = await findOrder(order, context);
    if (!row) throw new ToolError(`The customer has no order ${order}.`);
    return row;
  },
});

const refund = defineTool({
  name: "refund",
  description: "Refunds part or all of an order.",
  schema: z.object({ order, cents: z.int().positive() }),
  // It runs before approval is requested, and again before the handler.
  async check({ order, cents }, report, { context }) {
    const row = await findOrder(order, context);
    if (!row) return report(["order"], "is not an order of this customer");
    const refundableCents = row.paid_cents - row.refunded_cents;
    if (cents > refundableCents) report(["cents"], `must be at most ${refundableCents}`);
  },
  // The total counts, so that several small refunds cannot avoid approval.
  needsApproval: async ({ order, cents }, { context }) =>
    (await findOrder(order, context)).refunded_cents + cents > APPROVAL_THRESHOLD_CENTS,
  async run({ order, cents }, { context }) {
    // Another request may have refunded the order since `check` ran.
    const { meta } = await context.database
      .prepare(
        "UPDATE orders SET refunded_cents = refunded_cents + ?1 WHERE id = ?2 AND refunded_cents + ?1 <= paid_cents",
      )
      .bind(cents, order)
      .run();
    if (meta.changes === 0)
      throw new ToolError(`Less than ${cents} cents of ${order} remain to be refunded.`);
    return { refundedCents: cents };
  },
});

export const tools = [lookUpOrder, refund];
