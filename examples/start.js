// npm start: runs the full retry loop against a scripted model that makes common errors.

import { styleText } from "node:util";
import { withScriptedRelay } from "./connect.ts";
import { printField, printResult } from "./print.ts";
import { sepaTransfer, transfers } from "./tools/bank.ts";
import { lookUpOrder, refunds, requestRefund } from "./tools/orders.ts";

/** @type {(name: string, args: unknown) => { calls: { name: string, arguments: unknown }[] }} */
const createCallStep = (name, args) => ({ calls: [{ name, arguments: args }] });

const payee = '"name": "Example GmbH", "iban": "DE89 3704 0044 0532 0130 00"';
const refund = {
  order: "A-1042",
  items: [{ sku: "MUG-BLUE", quantity: 2, price: 12.5 }],
  reason: "defective",
};

const scenarios = [
  {
    title: "A fenced, mistyped call is repaired",
    explanation:
      "There is one way to read it, so no second request is needed. The IBAN loses its spaces in `prepare`.",
    user: "Send €80 to Example GmbH, DE89 3704 0044 0532 0130 00.",
    script: [
      createCallStep("sepa_transfer", `\`\`\`json\n{${payee}, "amount": "80",}\n\`\`\``),
      "I have sent €80.",
    ],
  },
  {
    title: "A truncated call and a wrong IBAN are refused",
    explanation: "Closing the brace would pay €12. Then two digits are swapped, which the checksum catches.",
    user: "Send €1250 to Example GmbH, DE89 3704 0044 0532 0130 00.",
    script: [
      { ...createCallStep("sepa_transfer", `{${payee}, "amount": 12`), finish: "length" },
      createCallStep("sepa_transfer", `{${payee.replace("0532", "0523")}, "amount": 1250}`),
      createCallStep("sepa_transfer", `{${payee}, "amount": 1250}`),
      "I have sent €1,250.",
    ],
  },
  {
    title: "A refund must match its schema, add up, and be paid once",
    explanation: "The model gets the shape wrong, then the total, and finally sends the valid call twice.",
    user: "Both mugs of order A-1042 came cracked. Please refund them.",
    script: [
      createCallStep("look_up_order", { order: "A-1042" }),
      createCallStep("request_refund", { ...refund, reason: "broken", totl: 25 }),
      createCallStep("request_refund", { ...refund, total: 52 }),
      createCallStep("request_refund", { ...refund, total: 25 }),
      createCallStep("request_refund", { ...refund, total: 25 }),
      "Both mugs are refunded: €25 is on its way.",
    ],
  },
];

await withScriptedRelay(
  scenarios.flatMap(({ script }) => script),
  async (llm) => {
    for (const [index, { title, explanation, user }] of scenarios.entries()) {
      console.log(`\n${styleText("bold", `${index + 1}. ${title}`)}\n${explanation}\n`);
      printField("user", user, "magenta");
      const tools = [sepaTransfer, lookUpOrder, requestRefund];
      printResult(await llm.run({ messages: [{ role: "user", content: user }], tools }));
    }
  },
);

console.log(`\n${styleText("bold", "What was paid")}\n`);
printField("transfers", transfers.map(({ amount }) => `€${amount}`).join(", "));
printField("refunds", refunds.map(({ total }) => `€${total}`).join(", "));
console.log("\nTo try a real model, set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL, and run");
console.log("  node scripts/run.js node examples/transfer.ts     (or refund.ts, invoice.ts, shop.ts)");
