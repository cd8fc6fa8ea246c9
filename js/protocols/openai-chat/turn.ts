// Chat Completions: reading a completion and replying to it.

import { classifyFinishReason } from "../../bindings/model-text.ts";
import {
  asArray,
  asJsonObject,
  asNumber,
  asObjects,
  asString,
  isJsonObject,
  type JsonObject,
  toText,
  updateFields,
} from "../../util/json-object.ts";
import { type CallCodec, readCalls, replaceCalls } from "../call-codec.ts";
import { readCallId } from "../call-ids.ts";
import { toResultText } from "../content.ts";
import {
  createModelResponse,
  createUsage,
  mergeFinishReason,
  readRefusal,
  readText,
} from "../model-response.ts";
import { readServerError } from "../server-error.ts";
import type { ModelResponse, ReadContext, ToolCall, ToolChoice, TurnProtocol, Usage } from "../types.ts";
import { mergeThinkingBlocks } from "./merge-delta.ts";
import { ChatStreamAssembler } from "./stream-assembler.ts";

export const chatCallCodec: CallCodec = {
  argumentsType: "text",
  readCall(item, itemIndex) {
    const isFreeform = !item.function && isJsonObject(item.custom);
    // Workers AI's calls are flat.
    const { name, arguments: input, input: freeform } = asJsonObject(item.function ?? item.custom ?? item);
    return { id: readCallId(item.id), name: toText(name), input: input ?? freeform, itemIndex, isFreeform };
  },
  writeCall({ id, name, input, isFreeform }, { name: _name, arguments: _arguments, custom, ...item }) {
    if (isFreeform) return { ...omitFunction(item), id, type: "custom", custom: { name, input } };
    const { parsed_arguments: _parsed, ...otherFields } = asJsonObject(item.function);
    return { ...item, id, type: "function", function: { ...otherFields, name, arguments: toText(input) } };
  },
};

export const chatTurns: TurnProtocol = {
  responseDescription: "a complete Chat completion, with `choices[0].message`",

  parseResponse(body, context) {
    const completion = unwrapCompletion(body, context);
    if (!Array.isArray(completion.choices)) return undefined;
    const choices = selectChoices(completion, context);
    const [first] = choices;
    if (first?.delta && !first.message) return undefined;

    const response = createModelResponse(first?.finish_reason ?? first?.finishReason, completion.usage);
    response.usage = readUsage(asJsonObject(completion.usage));
    for (const choice of choices) readChoice(choice, response);
    if (!isJsonObject(first?.message) && response.finishReason.unified !== "length") {
      mergeFinishReason(response, "error");
    }
    const message = mergeChoices(choices);
    const { content, refusal } = message;
    const refusalText = readRefusal(content) + asString(refusal);
    if (refusalText !== "") mergeFinishReason(response, "refusal");
    response.text = readText(content) + refusalText;
    response.output = completion.parsedOutput ?? response.text;
    response.toolCalls = readCalls(chatCallCodec, getCallItems(message));
    if (message.toolCalls) for (const call of response.toolCalls) call.isCamelCase = true;
    return response;
  },

  readConstraints: (request) => ({
    toolChoice: readToolChoice(request.tool_choice ?? request.toolChoice),
    tokenLimit: asNumber(request.max_completion_tokens ?? request.max_tokens ?? request.maxTokens),
    choiceCount: asNumber(request.n),
  }),

  writeAssistantTurn(body, calls, context) {
    const message = mergeChoices(selectChoices(unwrapCompletion(body, context), context));
    const hasContent = asString(message.content) !== "" || asArray(message.content).length > 0;
    const isEmpty = calls.length === 0 && !hasContent && !message.audio;
    if (isEmpty && !message.refusal) return [];

    const { thinking_blocks: thinkingBlocks } = message;
    const replayed = updateFields(message, {
      role: message.role ?? "assistant",
      // A message without calls must have content.
      content: isEmpty
        ? message.refusal
        : (message.content ?? (context.quirks.requiresContent ? "" : message.content)),
      thinking_blocks: Array.isArray(thinkingBlocks) ? mergeThinkingBlocks(thinkingBlocks) : thinkingBlocks,
      // OpenAI's client adds it.
      parsed: undefined,
    });
    return [replaceMessageCalls(replayed, calls)];
  },

  writeToolResults: (results) =>
    results.map(({ call, content }) => ({
      role: "tool",
      [call.isCamelCase ? "toolCallId" : "tool_call_id"]: call.id,
      content: toResultText(content),
    })),

  writeUserMessages: (texts) => texts.map((content) => ({ role: "user", content })),
  createStreamAssembler: (maxLength) => new ChatStreamAssembler(maxLength),
};

export function getCallItems(message: JsonObject): unknown[] {
  return asArray(message.toolCalls ?? message.tool_calls);
}

/** Servers reject an empty list of calls, a flat call, and the `parsed_arguments` that OpenAI's client adds. */
export function replaceMessageCalls(message: JsonObject, calls: readonly ToolCall[]): JsonObject {
  const items = replaceCalls(chatCallCodec, getCallItems(message), calls).map((item, index) => {
    const isValid = item.function ? !("parsed_arguments" in asJsonObject(item.function)) : item.custom;
    return isValid ? item : chatCallCodec.writeCall(chatCallCodec.readCall(item, index) as ToolCall, item);
  });
  const key = message.toolCalls ? "toolCalls" : "tool_calls";
  if (items.length === 0 && message[key] === null) return message;
  return updateFields(message, { [key]: items.length > 0 ? items : undefined });
}

/**
 * Returns the choices that make up the turn. Relays to other APIs put a turn's text in one choice and its
 * calls in another. Choices with different indexes may also be alternatives, so calls come from only one index.
 */
export function selectChoices({ choices }: JsonObject, { constraints }: ReadContext): JsonObject[] {
  const all = asObjects(choices);
  if (all.length <= 1) return all;
  if ((constraints?.choiceCount ?? 1) > 1) return all.slice(0, 1);
  const withCalls = all.find((choice) => getCallItems(asJsonObject(choice.message)).length > 0);
  const isPartOfTurn = (choice: JsonObject) =>
    choice === withCalls || (withCalls?.index !== undefined && choice.index === withCalls.index);
  return all.filter((choice, index) => index === 0 || isPartOfTurn(choice));
}

export function mergeChoices(choices: readonly JsonObject[]): JsonObject {
  if (choices.length <= 1) return asJsonObject(choices[0]?.message);
  const messages = choices.map((choice) => asJsonObject(choice.message));
  const merged = Object.fromEntries(messages.flatMap(Object.entries).filter(([, value]) => value));
  const content = messages.map((message) => readText(message.content)).join("") || null;
  return {
    ...merged,
    content,
    [merged.toolCalls ? "toolCalls" : "tool_calls"]: messages.flatMap(getCallItems),
  };
}

function readChoice(choice: JsonObject, response: ModelResponse): void {
  mergeFinishReason(response, classifyFinishReason(toText(choice.finish_reason ?? choice.finishReason)));
  if (isJsonObject(choice.error)) response.error = readServerError(choice.error);
}

/** Converts Workers AI's own format to a completion. `parsedOutput` is structured output that is not text. */
function unwrapCompletion(body: JsonObject, { quirks }: ReadContext): JsonObject {
  if (!quirks.hasWorkersAiFormat) return body;
  const result = asJsonObject(body.result ?? body);
  const { choices, response, tool_calls, finish_reason, usage } = result;
  if (choices || (response === undefined && !Array.isArray(tool_calls))) return result;
  const message = { role: "assistant", content: toText(response), tool_calls };
  return {
    choices: [{ message, finish_reason }],
    usage,
    parsedOutput: typeof response === "object" ? response : undefined,
  };
}

/** xAI and Gemini leave reasoning tokens out of `completion_tokens`, but not out of `total_tokens`. */
function readUsage(usage: JsonObject): Usage {
  const input = asNumber(usage.prompt_tokens ?? usage.promptTokens) ?? 0;
  const completion = asNumber(usage.completion_tokens ?? usage.completionTokens) ?? 0;
  const total = asNumber(usage.total_tokens ?? usage.totalTokens) ?? 0;
  const details = asJsonObject(usage.completion_tokens_details);
  const reasoning = asNumber(details.reasoning_tokens ?? usage.reasoning_tokens) ?? 0;
  const unreported = input > 0 ? total - input - completion : 0;
  if (unreported > 0) return createUsage(input, completion + unreported, unreported);
  return createUsage(input, reasoning > completion ? completion + reasoning : completion, reasoning);
}

function readToolChoice(choice: unknown): ToolChoice {
  if (choice === "none") return { mode: "none" };
  if (choice === "required" || choice === "any") return { mode: "required" };
  if (!isJsonObject(choice)) return { mode: "auto" };
  const readName = (tool: JsonObject) => ({
    name: asString(asJsonObject(tool.function ?? tool.custom ?? tool).name),
  });
  if (choice.type === "allowed_tools" || choice.allowed_tools) {
    const { mode, tools } = asJsonObject(choice.allowed_tools ?? choice);
    return { mode: mode === "required" ? mode : "auto", allowed: asObjects(tools).map(readName) };
  }
  const tool = readName(choice);
  return tool.name === "" ? readToolChoice(choice.type) : { mode: "required", allowed: [tool] };
}

function omitFunction({ function: _function, ...item }: JsonObject): JsonObject {
  return item;
}
