// Checks that each provider's official client accepts a toolkit's output without a cast.

import type Anthropic from "@anthropic-ai/sdk";
import type { Content, GoogleGenAI } from "@google/genai";
import type { Mistral } from "@mistralai/mistralai";
import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type OpenAI from "openai";
import { defineTool, type Execution, responseFormat, type Turn, toolkit } from "toolgate";
import { z } from "zod";

declare const openai: OpenAI;
declare const anthropic: Anthropic;
declare const google: GoogleGenAI;
declare const mistral: Mistral;

const model = "any";
const schema = z.object({ amount: z.number() });
const pay = defineTool({ name: "pay", schema });
const greet = defineTool({
  name: "greet",
  schema: { type: "object", properties: { who: { type: "string" } }, required: ["who"] },
});
const tools = [pay, greet];

for (const provider of ["openai", "openai-compatible", "mistral", "deepseek"] as const) {
  const kit = toolkit(tools, { provider });
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  const request = { model, messages, tools: kit.definitions };
  const response = await openai.chat.completions.create({
    ...request,
    response_format: responseFormat(schema, { provider }).format,
  });
  messages.push(...(await kit.execute(response)).messages);
  messages.push(...(await kit.execute(kit.read(response))).messages);
  messages.push(...kit.reply(await kit.readAsync(response), []));
  messages.push(...(await kit.execute(JSON.parse("{}"))).messages);

  const chunks = kit.chunks();
  for await (const chunk of await openai.chat.completions.create({ ...request, stream: true }))
    chunks.push(chunk);
  messages.push(...(await kit.execute(chunks.end())).messages);
}

{
  const provider = "openai-responses";
  const kit = toolkit(tools, { provider });
  const input: OpenAI.Responses.ResponseInput = [];
  const { format } = responseFormat(schema, { provider });
  const response = await openai.responses.create({ model, input, tools: kit.definitions, text: { format } });
  input.push(...(await kit.execute(response)).messages);
  input.push(...kit.reply(kit.read(response), []));
  input.push(...(await kit.execute(JSON.parse("{}"))).messages);
}

{
  const provider = "anthropic";
  const kit = toolkit(tools, { provider });
  const messages: Anthropic.MessageParam[] = [];
  const { format } = responseFormat(schema, { provider });
  const request = { model, max_tokens: 99, messages, tools: kit.definitions, output_config: { format } };
  const response = await anthropic.messages.create(request);
  messages.push(...(await kit.execute(response)).messages);
  messages.push(...kit.reply(kit.read(response), []));
  messages.push(...(await kit.execute(JSON.parse("{}"))).messages);

  const beta: Anthropic.Beta.BetaMessageParam[] = [];
  beta.push(...(await kit.execute(await anthropic.beta.messages.create(request))).messages);

  // @ts-expect-error Another provider's messages are not assignable.
  messages.push(...(await toolkit(tools, { provider: "openai" }).execute(response)).messages);
  // @ts-expect-error Another provider's definitions are not assignable.
  await openai.chat.completions.create({ model, messages: [], tools: kit.definitions });
}

{
  const provider = "gemini";
  const kit = toolkit(tools, { provider });
  const contents: Content[] = [];
  const config = { tools: kit.definitions, ...responseFormat(schema, { provider }).format };
  const response = await google.models.generateContent({ model, contents, config });
  contents.push(...(await kit.execute(response)).messages);
  contents.push(...kit.reply(kit.read(response), []));
  contents.push(...(await kit.execute(JSON.parse("{}"))).messages);
}

type MistralMessage = { role: "assistant"; toolCalls?: object[] };
declare const mistralResponse: { choices: { message?: MistralMessage }[] };
(await toolkit(tools, { provider: "mistral" }).execute(mistralResponse)).messages satisfies (
  | MistralMessage
  | { role: "tool"; toolCallId: string }
  | { role: "user" }
)[];

declare const request: CallToolRequest;
(await toolkit(tools, { provider: "mcp" }).execute(request)).messages satisfies CallToolResult[];

// `name` discriminates the union of calls.
{
  const kit = toolkit(tools, { provider: "openai" });
  const turn = kit.read({}) satisfies Turn;
  const execution = (await kit.execute(turn)) satisfies Execution;
  for (const call of [...turn.calls, ...execution.calls]) {
    // @ts-expect-error `value` is not accessible until `ok` is narrowed.
    call.value;
    if (!call.ok) {
      call.feedback satisfies string;
    } else if (call.name === "pay") {
      call.value.amount satisfies number;
      // @ts-expect-error `who` belongs to the other tool.
      call.value.who;
    } else {
      call.name satisfies "greet";
      call.value.who satisfies string;
    }
  }

  const outputResult = responseFormat(schema, { provider: "openai" }).read({});
  if (outputResult.ok) outputResult.value.amount satisfies number;
}

{
  const input: OpenAI.Responses.ResponseInput = [];
  const messages: Anthropic.MessageParam[] = [];
  const contents: Content[] = [];
  const responsesKit = toolkit(tools, { provider: "openai-responses" });
  const anthropicKit = toolkit(tools, { provider: "anthropic" });
  const geminiKit = toolkit(tools, { provider: "gemini" });
  input.push(...(await responsesKit.execute(responsesKit.chunks().end())).messages);
  messages.push(...(await anthropicKit.execute(anthropicKit.chunks().end())).messages);
  contents.push(...(await geminiKit.execute(geminiKit.chunks().end())).messages);
}

{
  const kit = toolkit(tools, { provider: "mistral" });
  const { format } = responseFormat(schema, { provider: "mistral" });
  const messages: Parameters<Mistral["chat"]["complete"]>[0]["messages"] = [];
  await mistral.chat.complete({ model, messages, tools: kit.definitions, responseFormat: format });
  messages.push(...(await kit.execute(kit.chunks().end())).messages);
}
