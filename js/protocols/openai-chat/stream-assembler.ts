// Assembles the chunks of a Chat Completions stream into a completion.

import { classifyFinishReason } from "../../bindings/model-text.ts";
import {
  asJsonObject,
  asNumber,
  asObjects,
  isJsonObject,
  type JsonObject,
  toText,
} from "../../util/json-object.ts";
import { isMoreSevere, readText } from "../model-response.ts";
import { createTextDeltas, type Delta, StreamAssembler } from "../stream-assembler.ts";
import { CallAccumulator } from "./call-accumulator.ts";
import { mergeDelta, mergeThinkingBlocks } from "./merge-delta.ts";

/** What an empty choice counts toward the size limit. */
const CHOICE_OVERHEAD = 256;

interface PartialChoice {
  message: JsonObject;
  calls: CallAccumulator;
  finishReason: string;
  /** A call has begun, and neither its arguments nor a finish reason have followed. */
  awaitsArguments: boolean;
}

export class ChatStreamAssembler extends StreamAssembler {
  readonly #completion: JsonObject = {};
  readonly #choices = new Map([[0, this.#createChoice()]]);
  /** Mistral's client renames the fields, and expects the same in the history. */
  #isCamelCase = false;

  get isFinished(): boolean {
    return getFinishReason(this.#getChoice(0)) !== "";
  }

  protected readEvent(event: JsonObject): Delta[] {
    // Mistral's client wraps each chunk.
    const { choices, ...fields } = !event.choices && isJsonObject(event.data) ? event.data : event;
    this.assignFields(this.#completion, fields);
    return asObjects(choices).flatMap((choice) => {
      const index = asNumber(choice.index) ?? 0;
      const deltas = this.#readChoice(choice, this.#getChoice(index));
      return index === 0 ? deltas : [];
    });
  }

  protected finishNormally(): void {
    for (const choice of this.#choices.values()) {
      choice.finishReason ||= "stop";
      choice.awaitsArguments = false;
    }
  }

  protected buildResponse(): JsonObject {
    const choices = Array.from(this.#choices, ([index, choice]) => {
      const message: JsonObject = { role: "assistant", content: null, ...structuredClone(choice.message) };
      const items = choice.calls.build();
      if (items.length > 0) message[this.#isCamelCase ? "toolCalls" : "tool_calls"] = items;
      if (Array.isArray(message.thinking_blocks)) {
        message.thinking_blocks = mergeThinkingBlocks(message.thinking_blocks);
      }
      return { index, message, finish_reason: getFinishReason(choice) || "incomplete" };
    });
    return { ...this.#completion, object: "chat.completion", choices };
  }

  #readChoice(
    { delta, message, error, finish_reason, finishReason }: JsonObject,
    choice: PartialChoice,
  ): Delta[] {
    const reason = toText(finish_reason ?? finishReason);
    const { tool_calls, toolCalls, role: _role, ...fields } = asJsonObject(delta);
    this.#isCamelCase ||= Boolean(toolCalls);
    this.assignFields(this.#completion, { error });
    this.reserve(mergeDelta(choice.message, fields));
    const pushFragments = (fragments: unknown) =>
      asObjects(fragments).flatMap((fragment) => choice.calls.push(fragment));
    const callDeltas = pushFragments(toolCalls ?? tool_calls);
    // The last chunk may have the whole message. Its calls are read only if no delta had any.
    if (reason && choice.calls.isEmpty) callDeltas.push(...pushFragments(asJsonObject(message).tool_calls));

    const lastDelta = callDeltas.at(-1);
    if (reason) choice.awaitsArguments = false;
    else if (lastDelta?.type === "call") choice.awaitsArguments = lastDelta.arguments === "";
    if (reason && !isMoreSevere(classifyFinishReason(choice.finishReason), classifyFinishReason(reason))) {
      choice.finishReason = reason;
    }
    return [...createTextDeltas(readText(fields.content) + readText(fields.refusal)), ...callDeltas];
  }

  #getChoice(index: number): PartialChoice {
    let choice = this.#choices.get(index);
    if (!choice) {
      this.reserve(CHOICE_OVERHEAD);
      choice = this.#createChoice();
      this.#choices.set(index, choice);
    }
    return choice;
  }

  #createChoice(): PartialChoice {
    const calls = new CallAccumulator((length) => this.reserve(length));
    return { message: {}, calls, finishReason: "", awaitsArguments: false };
  }
}

/** Some servers send a finish reason after each call. It does not show that a later call has no arguments. */
function getFinishReason({ finishReason, awaitsArguments }: PartialChoice): string {
  return awaitsArguments ? "" : finishReason;
}
