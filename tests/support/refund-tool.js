// The schema of the shared refund tool, and sample arguments for it.

import { z } from "zod";

export const refundSchema = z.object({
  order: z.string(),
  items: z.array(
    z.object({ sku: z.string(), quantity: z.int().min(1).max(100), reason: z.string().optional() }),
  ),
  total: z.number(),
});

export const validRefund = { order: "A-1", items: [{ sku: "pen", quantity: 2 }], total: 125000 };

export function createFiftyItemRefund(quantity) {
  const items = Array.from({ length: 50 }, (_, index) => ({
    sku: `SKU-${1000 + index}`,
    quantity,
    reason: "defective",
  }));
  return { ...validRefund, items };
}
