// Encodes earlier calls for the wire schemas, and replaces the SDK's error text, which quotes the whole input,
// with feedback.

import { ToolHandle } from "../bindings/tool-handle.ts";
import { parseJson } from "../tool/parse-json.ts";
import { asJsonObject } from "../util/json-object.ts";
import { encodeArguments } from "./convert-tools.ts";
import { getRefusal, getSchemaIssues } from "./read-history.ts";
import type { Message, Part, PromptCall, PromptResult } from "./sdk-types.ts";
import type { RequestToolSet } from "./tool-set.ts";

export function encodePromptHistory(prompt: Message[], toolSet: RequestToolSet): Message[] {
  // Some providers reuse ids in each step, so an id refers to the latest call that has it.
  const callById = new Map<string, PromptCall>();

  function encodePart(part: Part): Part {
    if (part.type === "tool-call") {
      const call = part as PromptCall;
      callById.set(call.toolCallId, call);
      return toolSet.isFunctionCall(call) ? encodeCall(call, toolSet) : call;
    }
    const call = part.type === "tool-result" && callById.get((part as PromptResult).toolCallId);
    return call && toolSet.isFunctionCall(call) ? encodeResult(part as PromptResult, call, toolSet) : part;
  }

  return prompt.map((message) =>
    typeof message.content === "string" ? message : { ...message, content: message.content.map(encodePart) },
  );
}

function encodeCall(call: PromptCall, toolSet: RequestToolSet): PromptCall {
  const input = getWireInput(call, toolSet);
  return removeMetadata({ ...call, toolName: toolSet.getWireName(call.toolName), input });
}

function getWireInput(call: PromptCall, { registry }: RequestToolSet): unknown {
  const refusal = getRefusal(call);
  if (refusal) {
    // The feedback refers to what the model wrote.
    const result = parseJson(String(refusal.arguments));
    return result.ok ? asJsonObject(result.value) : {};
  }
  const entry = registry.getByName(call.toolName);
  return entry ? encodeArguments(entry, call.input) : call.input;
}

function encodeResult(result: PromptResult, call: PromptCall, toolSet: RequestToolSet): PromptResult {
  const feedback = result.output.type === "error-text" ? getFeedback(result, call, toolSet) : undefined;
  const output = feedback === undefined ? result.output : { ...result.output, value: feedback };
  return removeMetadata({ ...result, toolName: toolSet.getWireName(result.toolName), output });
}

function getFeedback(
  result: PromptResult,
  call: PromptCall,
  { registry }: RequestToolSet,
): string | undefined {
  const refusal = getRefusal(call);
  if (refusal) return refusal.feedback;
  const issues = getSchemaIssues(result);
  if (!issues) return undefined;
  const handle =
    registry.getByName(call.toolName)?.parser.handle ?? new ToolHandle({ name: call.toolName }, "");
  return handle.formatIssues(issues, JSON.stringify(call.input)).feedback;
}

/** A hosted gateway receives the whole prompt, options included. */
function removeMetadata<T extends PromptCall | PromptResult>(part: T): T {
  const { toolgate, toolgateIdentity, ...providerOptions } = part.providerOptions ?? {};
  return toolgate || toolgateIdentity ? { ...part, providerOptions } : part;
}
