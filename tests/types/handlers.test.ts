// The types of a handler's context and output.

import { tool } from "@langchain/core/tools";
import { trace } from "@opentelemetry/api";
import { type CheckContext, defineTool, type Execution, type RunContext, type Tool, toolkit } from "toolgate";
import { z } from "zod";

const schema = z.object({ amount: z.number() });
const pay = defineTool({
  name: "pay",
  schema,
  run: async ({ amount }, { context }: RunContext<{ currency: string }>) => ({
    paid: amount + context.currency,
  }),
  needsApproval: ({ amount }, { context }) => amount > context.currency.length,
});
const refund = defineTool({
  name: "refund",
  schema,
  async check({ amount }, report, { context }: CheckContext<{ limit: number }>) {
    if (amount > context.limit) report(["amount"], "must be within the limit");
  },
  run: (_, { context }) => context.limit,
});
const greet = defineTool({ name: "greet", schema, run: () => "Hello." });
[pay, refund, greet] satisfies Tool[];

const kit = toolkit([pay, refund, greet, { name: "imported", inputSchema: {} }], { provider: "openai" });
const context = { currency: "EUR", limit: 5 };
(await kit.execute({}, { context, tracer: trace.getTracer("app") })) satisfies Execution;
await kit.readAsync({}, { context });
// @ts-expect-error A tool declares a context.
await kit.execute({});
// @ts-expect-error A tool declares a context.
await kit.execute({}, { timeout: 1 });
// @ts-expect-error The context must satisfy every tool.
await kit.execute({}, { context: { currency: "EUR" } });
// @ts-expect-error The context has the wrong type.
await refund.parseAsync("{}", { context: { limit: "5" } });
await toolkit([greet], { provider: "openai" }).execute({});

const { calls } = await toolkit([pay, refund, greet], { provider: "openai" }).execute({}, { context });
for (const call of calls) {
  if (call.ok && call.name === "pay") {
    call.output satisfies { paid: string } | undefined;
    // @ts-expect-error That is the output of another tool.
    call.output satisfies number | undefined;
  } else if (call.ok && call.name === "refund") {
    call.output satisfies number | undefined;
  }
}

tool((input) => greet.parseAsync(input), {
  name: "greet",
  schema: { type: "object", "~standard": greet["~standard"] },
});
