// The calls into the wasm that read a model's text outside a tool's parser, and the fixed messages for the model.

import {
  BracketStatus,
  FINISH_KINDS,
  type Finish,
  MODEL_MESSAGE_CODES,
  type ModelMessageCode,
} from "#constants";
import { callWasm } from "./instance.ts";
import { OVERSIZED_INPUT_LENGTH } from "./tool-handle.ts";

export type { ModelMessageCode };

/** Each kind but `"absent"` is itself a finish reason of that kind. */
export type FinishKind = Finish;

/** The most characters for one scan, so that a long stream does not grow the wasm's memory. */
const MAX_SCAN_LENGTH = 64 * 1024;
const MAX_CACHED_REASONS = 64;
const kindsByReason = new Map<string, FinishKind>();

export function classifyFinishReason(reason: string): FinishKind {
  let kind = kindsByReason.get(reason);
  if (kind === undefined) {
    kind = FINISH_KINDS[callWasm(({ wasm }) => wasm.classifyFinishReason(reason))] as FinishKind;
    if (kindsByReason.size === MAX_CACHED_REASONS) kindsByReason.clear();
    kindsByReason.set(reason, kind);
  }
  return kind;
}

/** Tracks the brackets of JSON text that arrives in fragments. Text is scanned once, and only on demand. */
export class JsonProgress {
  #state = 0;
  #status: number = BracketStatus.NotStarted;
  #unscannedText = "";

  append(text: string): void {
    this.#unscannedText += text;
  }

  get hasStarted(): boolean {
    return this.#getStatus() !== BracketStatus.NotStarted;
  }

  get isOpen(): boolean {
    return this.#getStatus() === BracketStatus.Open || this.acceptsBrace;
  }

  /** Whether the text is open, and `{` could come next in valid JSON. */
  get acceptsBrace(): boolean {
    return this.#getStatus() === BracketStatus.AcceptsBrace;
  }

  get isClosed(): boolean {
    return this.hasStarted && !this.isOpen;
  }

  /** Whether the text is closed, and is more than `{}`. */
  get hasMembers(): boolean {
    return this.#getStatus() === BracketStatus.Closed;
  }

  #getStatus(): number {
    while (this.#unscannedText !== "") {
      const text = this.#unscannedText.slice(0, MAX_SCAN_LENGTH);
      callWasm((instance) => {
        this.#state = instance.wasm.scanBrackets(instance.writeInput(text), this.#state);
        this.#status = instance.wasm.getBracketStatus(this.#state);
      });
      this.#unscannedText = this.#unscannedText.slice(MAX_SCAN_LENGTH);
    }
    return this.#status;
  }
}

/** Returns the object in `text` as valid JSON with its numbers' digits, or `undefined` if there is none. */
export function repairObjectText(text: string): string | undefined {
  if (text.length >= OVERSIZED_INPUT_LENGTH) return undefined;
  return callWasm((instance) => {
    instance.wasm.repairObjectText(instance.writeInput(text));
    return instance.wasm.getOutput() || undefined;
  });
}

/** Returns JSON text that is equal for equal values, whatever the order of their keys. */
export function toCanonicalJson(value: unknown): string {
  const text = JSON.stringify(value);
  return callWasm((instance) => {
    instance.wasm.sortKeys(instance.writeInput(text));
    return instance.wasm.getOutput();
  });
}

export function getModelMessage(code: ModelMessageCode): string {
  return callWasm(({ wasm }) => wasm.getModelMessage(MODEL_MESSAGE_CODES.indexOf(code)));
}
