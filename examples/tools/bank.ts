import { defineTool } from "toolgate";

/** A mock of the bank's records. */
export const transfers: { iban: string; amount: number }[] = [];

export const sepaTransfer = defineTool({
  name: "sepa_transfer",
  description: "Send euros to a bank account.",
  schema: {
    type: "object",
    properties: {
      name: { type: "string", minLength: 1, maxLength: 70, description: "The account's holder." },
      iban: { type: "string", format: "iban" },
      amount: { type: "number", exclusiveMinimum: 0, maximum: 10_000, multipleOf: 0.01 },
      reference: { type: "string", maxLength: 140 },
      instant: { type: "boolean", default: false },
    },
    required: ["name", "iban", "amount"],
  },
  // IBANs are often written in groups of four. `prepare` runs before validation, so `raw` may be any value.
  prepare(raw) {
    if (!(raw instanceof Object && "iban" in raw && typeof raw.iban === "string")) return raw;
    return { ...raw, iban: raw.iban.replace(/\s/g, "").toUpperCase() };
  },
  run: ({ iban, amount }) => ({ status: "sent", transfer: `T-${transfers.push({ iban, amount })}` }),
});
