// Finds tool calls that a model wrote in its message text, in a whole message or in a stream.

import type { RepairCode, TextCallError } from "#constants";
import { callWasm, callWasmJson } from "./instance.ts";
import { OVERSIZED_INPUT_LENGTH } from "./tool-handle.ts";

export interface TextCall {
  /** The tool's name as written. It is empty if an error precedes the name. */
  name: string;
  /** The arguments as JSON text, unless `isMarkup` is true. */
  input: string;
  /** Whether `input` is the call's markup, whose parameters only the tool's schema can type. */
  isMarkup: boolean;
  repairs: RepairCode[];
  /** Set if the markup cannot be read with certainty. This call then stands for all calls of the message. */
  error?: TextCallError;
}

export interface MessageParts {
  /** The text before the calls, which always end the message. */
  prose: string;
  calls: TextCall[];
}

interface CallAttempt {
  offset: number;
  lastName: string;
  calls: TextCall[];
  error: TextCallError | null;
}

/** A call without chat template markup is recognized only if it names one of `toolNames`. */
export function findTextCalls(text: string, toolNames: readonly string[]): MessageParts {
  const input = `${JSON.stringify(toolNames)}\n${text.slice(0, OVERSIZED_INPUT_LENGTH)}`;
  const attempt = callWasmJson<CallAttempt | null>(input, (wasm, length) => wasm.findTextCalls(length));
  if (!attempt) return { prose: text, calls: [] };

  const prose = text.slice(0, attempt.offset);
  const markup = text.slice(attempt.offset);
  // The wasm received U+FFFD in place of each lone surrogate.
  const error = attempt.error ?? (markup.isWellFormed() ? undefined : "syntax");
  if (!error) return { prose, calls: attempt.calls };
  return { prose, calls: [{ name: attempt.lastName, input: markup, isMarkup: true, repairs: [], error }] };
}

/** Whether `text` is one non-empty object, and nothing else. */
export function isSingleObject(text: string): boolean {
  if (text.length >= OVERSIZED_INPUT_LENGTH) return false;
  return callWasm((instance) => instance.wasm.isSingleObject(instance.writeInput(text)));
}

/** Passes a streamed message through, up to the first position at which a call may start. */
export class TextCallFilter {
  /** The total length of the text that `push` has returned. It never exceeds that of the message's `prose`. */
  forwardedLength = 0;
  readonly #toolNamesJson: string;
  /** The end of the text so far, if it may be the start of markup. The wasm bounds its length. */
  #undecidedText = "";
  /** The scanner's state, or null once the remainder of the message must be buffered. */
  #state: number | null = 0;

  constructor(toolNames: readonly string[]) {
    this.#toolNamesJson = JSON.stringify(toolNames);
  }

  /** Returns the text that is now safe to forward. */
  push(chunk: string): string {
    const state = this.#state;
    if (state === null) return "";
    const text = this.#undecidedText + chunk;
    // Half of a surrogate pair would be scanned as U+FFFD, so it waits for the other half.
    const completeText = text.replace(/[\ud800-\udbff]$/, "");
    const { safeLength, nextState } = callWasmJson<{ safeLength: number; nextState: number | null }>(
      `${this.#toolNamesJson}\n${completeText}`,
      (wasm, length) => wasm.filterTextChunk(length, state),
    );
    this.#state = nextState;
    this.#undecidedText = text.slice(safeLength);
    this.forwardedLength += safeLength;
    return text.slice(0, safeLength);
  }
}
