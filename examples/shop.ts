// A shop agent with three tools: parallel calls, streamed text and an event log.

import { defineTool, ToolError } from "toolgate";
import { z } from "zod";
import { withRelay } from "./connect.ts";
import { printField, printResult } from "./print.ts";

const stock = { "MUG-BLUE": 14, TEAPOT: 0 };
const rates = new Map([
  ["DE", { euros: 4.9, days: 2 }],
  ["FR", { euros: 8.9, days: 4 }],
]);
const tickets: string[] = [];

const checkStock = defineTool({
  name: "check_stock",
  description: "How many of an article are in stock.",
  schema: z.object({ sku: z.enum(["MUG-BLUE", "TEAPOT"]) }),
  outputSchema: z.object({ available: z.int().min(0) }),
  idempotent: true,
  run: ({ sku }) => ({ available: stock[sku] }),
});

const quoteShipping = defineTool({
  name: "quote_shipping",
  description: "The price and time of shipping one parcel.",
  schema: z.object({
    country: z
      .string()
      .regex(/^[A-Z]{2}$/)
      .describe("An ISO 3166 code."),
  }),
  idempotent: true,
  run({ country }) {
    if (!rates.has(country)) throw new ToolError(`We do not ship to ${country}.`);
    return rates.get(country);
  },
});

const openTicket = defineTool({
  name: "open_ticket",
  description: "Pass a request on to the staff.",
  schema: z.object({
    subject: z.string().max(120),
    priority: z.enum(["low", "normal", "urgent"]).default("normal"),
  }),
  run: ({ subject }) => ({ ticket: tickets.push(subject) }),
});

const script = [
  {
    calls: [
      { name: "check_stock", arguments: { sku: "TEAPOT" } },
      { name: "quote_shipping", arguments: { country: "France" } },
    ],
  },
  {
    calls: [
      { name: "quote_shipping", arguments: { country: "FR" } },
      { name: "open_ticket", arguments: "{subject: 'Tell the customer when TEAPOT is back',}" },
    ],
  },
  "The teapot is sold out, and we will tell you when it is back. Shipping to France is €8.90.",
];

await withRelay(script, async (llm) => {
  const log: string[] = [];
  const result = await llm.run({
    messages: [
      {
        role: "system",
        content: "You help a shop's customers. Open a ticket for anything that is sold out.",
      },
      { role: "user", content: "Do you have the teapot, and what is shipping to France?" },
    ],
    tools: [checkStock, quoteShipping, openTicket],
    stream: true,
    onStream(event) {
      if (event.type === "text") process.stdout.write(event.text);
    },
    onEvent(event) {
      if (event.type === "call") log.push(`${event.tool}: ${event.outcome}`);
    },
  });
  console.log();
  printResult(result);
  printField("log", log.join("\n"));
  printField("tickets", JSON.stringify(tickets));
});
