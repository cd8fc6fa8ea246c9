// An order lookup runs immediately, but the refund requires approval.

import { withRelay } from "./connect.ts";
import { printField, printResult } from "./print.ts";
import { lookUpOrder, refunds, requestRefund } from "./tools/orders.ts";

const items = [{ sku: "MUG-BLUE", quantity: 2, price: 12.5 }];
const createRefundStep = (total: number) => ({
  calls: [{ name: "request_refund", arguments: { order: "A-1042", items, total, reason: "defective" } }],
});
const script = [
  { calls: [{ name: "look_up_order", arguments: { order: "A-1042" } }] },
  createRefundStep(12.5),
  createRefundStep(25),
  "Both mugs are refunded: €25.00 is on its way.",
];

const tools = [lookUpOrder, { ...requestRefund, needsApproval: true }];
const APPROVAL_LIMIT = 50;

await withRelay(script, async (llm) => {
  let result = await llm.run({
    messages: [{ role: "user", content: "Both mugs of order A-1042 came cracked. Please refund them." }],
    tools,
  });
  printResult(result);

  while (result.ok && result.stop === "pending") {
    const approvals: Record<string, boolean> = {};
    for (const call of result.pending) {
      if (call.name !== "request_refund") continue;
      approvals[call.id] = call.value.total <= APPROVAL_LIMIT;
      printField("approval", `€${call.value.total}: ${approvals[call.id] ? "approved" : "denied"}`);
    }
    const { messages, executedCalls } = result;
    result = await llm.run({ messages, executedCalls, tools, approvals });
    printResult(result);
  }
  printField("refunds", JSON.stringify(refunds));
});
