import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import { defineTool, type RunContext } from "toolgate";
import { relay } from "toolgate/relay";
import { z } from "zod";

declare const client: OpenAI;
declare const messages: OpenAI.ChatCompletionMessageParam[];

const llm = relay({ client, models: ["a", { name: "b", client, provider: "openai" }], cache: new Map() });
const pay = defineTool({ name: "pay", schema: z.object({ amount: z.number() }) });
const mail = defineTool({ name: "mail", schema: z.object({ to: z.string() }) });

const runResult = await llm.run({ messages, tools: [pay, mail] });
// @ts-expect-error: `text` exists only if `ok` is true
runResult.text;
for (const call of runResult.ok ? runResult.pending : []) {
  if (call.name === "pay") call.value.amount satisfies number;
  else call.value.to satisfies string;
}
await llm.run({ messages: [...runResult.messages, { role: "user", content: "And again." }] });

const extracted = await llm.extract({
  messages,
  schema: { type: "object", properties: { total: { type: "integer" } }, required: ["total"] },
  check: ({ total }) => total satisfies number,
});
// @ts-expect-error: `total` is a number
extracted.ok && (extracted.value.total satisfies string);

await llm.extractMany({
  items: ["a", messages],
  schema: z.object({ stars: z.int() }),
  onProgress: ({ result }) => result.ok && (result.value.stars satisfies number),
});

await llm.compare({ cases: [{ messages, tools: [pay], expect: ({ pending }) => pending.length === 1 }] });

const transfer = defineTool({
  name: "transfer",
  schema: z.object({ cents: z.int() }),
  run: ({ cents }, { context }: RunContext<{ account: string }>) => ({ cents, account: context.account }),
});
// @ts-expect-error: `transfer` declares a context
await llm.run({ messages, tools: [transfer] });
const transferResult = await llm.run({ messages, tools: [transfer, mail], context: { account: "A" } });
for (const call of transferResult.calls) {
  if (call.ok && call.name === "transfer") call.output?.account satisfies string | undefined;
  if (call.ok && call.name === "transfer") call.value.cents satisfies number;
  // @ts-expect-error: `mail` has no `cents`
  if (call.ok && call.name === "mail") call.value.cents;
}
await llm.extract({
  messages,
  schema: z.int(),
  context: { limit: 5 },
  check: (_value, _report, { context }) => context.limit satisfies number,
});

// `result.messages` is assignable to each client's message type, for typed and for inline input.
runResult.messages satisfies OpenAI.ChatCompletionMessageParam[];
extracted.messages satisfies OpenAI.ChatCompletionMessageParam[];
(await llm.run({ messages: [{ role: "user", content: "Hello." }] }))
  .messages satisfies OpenAI.ChatCompletionMessageParam[];

declare const items: OpenAI.Responses.ResponseInputItem[];
const responsesRelay = relay({ client, provider: "openai-responses", models: ["a"] });
(await responsesRelay.run({ messages: items })).messages satisfies OpenAI.Responses.ResponseInputItem[];

declare const anthropic: Anthropic;
declare const anthropicMessages: Anthropic.MessageParam[];
const anthropicRelay = relay({ client: anthropic, models: [{ name: "a", provider: "anthropic" }] });
(await anthropicRelay.run({ messages: anthropicMessages })).messages satisfies Anthropic.MessageParam[];
(await anthropicRelay.run({ messages: [{ role: "user", content: "Hello." }] }))
  .messages satisfies Anthropic.MessageParam[];
