// A SEPA transfer. `prepare` removes the spaces from the IBAN, and its checksum detects a typo.

import { withRelay } from "./connect.ts";
import { printField, printResult } from "./print.ts";
import { sepaTransfer, transfers } from "./tools/bank.ts";

const createTransferStep = (iban: string) => ({
  calls: [{ name: "sepa_transfer", arguments: { name: "Example GmbH", iban, amount: 249.9 } }],
});
const script = [
  createTransferStep("DE89 3704 0044 0532 0130 09"),
  createTransferStep("DE89 3704 0044 0532 0130 00"),
  "I have sent €249.90 to Example GmbH.",
];

await withRelay(script, async (llm) => {
  const result = await llm.run({
    messages: [{ role: "user", content: "Send €249.90 to Example GmbH, DE89 3704 0044 0532 0130 00." }],
    tools: [sepaTransfer],
  });
  printResult(result);
  printField("transfers", JSON.stringify(transfers));
});
