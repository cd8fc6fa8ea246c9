// A handle to one stream in the wasm. The wasm may evict the stream at any time; the whole text is then reparsed.

import { FEED_STATUS_BITS, FeedStatus } from "#constants";
import { SchemaError } from "../types/errors.ts";
import { getInstance, handleWasmError, TrapError, type WasmInstance } from "./instance.ts";
import { PartialValue } from "./partial-value.ts";
import type { ToolHandle } from "./tool-handle.ts";

/**
 * Text is reparsed after an eviction, and while a token is incomplete. A stream may reparse `base`
 * characters plus `perCharacter` for each character received, which keeps its total cost linear.
 * While the budget is exhausted, the value is stale until more text increases the budget.
 */
const REPARSE_BUDGET = { base: 1 << 20, perCharacter: 16 };

/** Charged to the budget for a trap, so that input which traps does not reinstantiate the wasm on every chunk. */
const TRAP_COST = REPARSE_BUDGET.base / 2;

export class StreamHandle {
  readonly #partial = new PartialValue();
  #tool: ToolHandle | undefined;
  #instance: WasmInstance | undefined;
  #streamId = 0;
  /** The length of the text that `value` reflects. */
  #parsedLength = 0;
  /** How much of that text the wasm must reparse on the next update. */
  #pendingLength = 0;
  #usedBudget = 0;

  constructor(tool: ToolHandle | undefined) {
    this.#tool = tool;
  }

  get value(): unknown {
    return this.#partial.value;
  }

  /** Lets the next `updateValue` parse all remaining text, regardless of earlier costs. */
  resetReparseBudget(): void {
    this.#usedBudget = 0;
  }

  /** Updates `value` to reflect `text`, which ends with `delta`. Returns whether `delta` was consumed. */
  updateValue(text: string, delta: string): boolean {
    const tool = this.#tool;
    if (!tool) return true;
    const instance = getInstance();
    let status: number = FeedStatus.Evicted;
    let output = "";
    try {
      if (this.#instance === instance) {
        if (!this.#tryConsumeBudget(this.#pendingLength, text)) return false;
        status = this.#feedText(instance, delta);
      }
      if (status === FeedStatus.Evicted) {
        this.#instance = undefined;
        if (!this.#tryConsumeBudget(this.#parsedLength, text)) return false;
        this.#openStream(instance, tool);
        status = this.#feedText(instance, text);
      }
      if (status === FeedStatus.AppendOutput || status === FeedStatus.Patch)
        output = instance.wasm.getOutput();
    } catch (thrown) {
      this.#handleError(handleWasmError(thrown));
      return false;
    }
    this.#parsedLength = text.length;
    if (status === FeedStatus.Patch) {
      this.#partial.applyPatch(JSON.parse(output));
    } else if (status !== FeedStatus.Unchanged) {
      this.#partial.appendText(status === FeedStatus.AppendInput ? delta : output);
    }
    return true;
  }

  #tryConsumeBudget(cost: number, text: string): boolean {
    if (this.#usedBudget + cost > REPARSE_BUDGET.base + REPARSE_BUDGET.perCharacter * text.length)
      return false;
    this.#usedBudget += cost;
    return true;
  }

  #openStream(instance: WasmInstance, tool: ToolHandle): void {
    for (; ; tool.markEvicted()) {
      const streamId = instance.wasm.openStream(tool.getToolId(instance));
      if (streamId === undefined) continue;
      this.#instance = instance;
      this.#streamId = streamId;
      return;
    }
  }

  #feedText(instance: WasmInstance, text: string): number {
    const packedResult = instance.wasm.feedStream(this.#streamId, instance.writeInput(text));
    this.#pendingLength = packedResult >>> FEED_STATUS_BITS;
    return packedResult & ((1 << FEED_STATUS_BITS) - 1);
  }

  /** `value` is only for display, so a schema error or a trap leaves it unchanged, and `end` reports the error. */
  #handleError(error: Error): void {
    if (error instanceof SchemaError) this.#tool = undefined;
    else if (error instanceof TrapError) this.#usedBudget += TRAP_COST;
    else throw error;
  }
}
