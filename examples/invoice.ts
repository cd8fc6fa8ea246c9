// Extracts an invoice from text, and retries until its line totals match the invoice total.

import { z } from "zod";
import { withRelay } from "./connect.ts";
import { printField, printResult } from "./print.ts";
import { toCents } from "./tools/orders.ts";

const text = `Invoice 2027-014 of 4 January 2027
3 × Toner cartridge at 42.50 ... 127.50
2 × Paper, 500 sheets at 6.45 ... 12.90
Total due: EUR 140.40`;

const schema = z.object({
  number: z.string(),
  date: z.iso.date(),
  currency: z.enum(["EUR", "USD", "GBP"]),
  lines: z.array(
    z.object({ item: z.string(), quantity: z.int().min(1), price: z.number(), total: z.number() }),
  ),
  total: z.number(),
});

const toner = { item: "Toner cartridge", quantity: 3, price: 42.5, total: 127.5 };
const paper = { item: "Paper, 500 sheets", quantity: 2, price: 6.45, total: 12.9 };
const createInvoiceJson = (...lines: object[]) =>
  JSON.stringify({ number: "2027-014", date: "2027-01-04", currency: "EUR", lines, total: 140.4 });
const script = [
  createInvoiceJson(toner),
  `Here it is:\n\`\`\`json\n${createInvoiceJson(toner, paper)}\n\`\`\``,
];

await withRelay(script, async (llm) => {
  const result = await llm.extract({
    messages: [
      { role: "system", content: "Extract the invoice that the user sends." },
      { role: "user", content: text },
    ],
    schema,
    check({ lines, total }, report) {
      for (const [index, line] of lines.entries()) {
        const isCorrect = toCents(line.total) === toCents(line.quantity * line.price);
        if (!isCorrect) report(["lines", index, "total"], "must be the quantity times the price");
      }
      const sum = lines.reduce((sum, line) => sum + toCents(line.total), 0);
      if (sum !== toCents(total)) report(["lines"], `add up to ${sum / 100}, but the total is ${total}`);
    },
  });
  for (const { issues } of result.attempts) {
    for (const { path, message } of issues) printField("refused", `${path.join(".")}: ${message}`, "red");
  }
  printResult(result);
});
