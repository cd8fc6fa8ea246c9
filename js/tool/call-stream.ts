import { StreamHandle } from "../bindings/stream-handle.ts";
import { OVERSIZED_INPUT_LENGTH, type ToolHandle } from "../bindings/tool-handle.ts";
import type { DeepPartial } from "../types/infer.ts";
import type { ParseOptions, Result } from "../types/result.ts";
import { type MaybeAsyncResult, requireSyncResult } from "./parser.ts";

/** Incrementally parses the arguments of one tool call. */
export interface CallStream<Args = unknown, Input = Args> {
  /** Appends `delta`. Ignores `null` and `undefined`, which SDKs use for a chunk without text. */
  push(delta: string | null | undefined): void;
  /** The value so far, for display only: it is not validated. The same object is mutated on each update. */
  readonly partial: DeepPartial<Input> | undefined;
  /** Returns the same result as `parse` on the concatenated text. */
  end(options?: ParseOptions): Result<Args>;
  /** Like `end`, for async refinements and an async `check`. */
  endAsync(options?: ParseOptions): Promise<Result<Args>>;
}

type ParseFunction<Args> = (text: string, options?: ParseOptions) => MaybeAsyncResult<Args>;

/** If `handle` is undefined, as for an unknown tool, `partial` stays undefined. */
export function createCallStream<Args, Input>(
  handle: ToolHandle | undefined,
  parseText: ParseFunction<Args>,
): CallStream<Args, Input> {
  return new BufferedCallStream(handle, parseText);
}

class BufferedCallStream<Args, Input> implements CallStream<Args, Input> {
  readonly #parseText: ParseFunction<Args>;
  readonly #stream: StreamHandle;
  #text = "";
  /** The suffix of `#text` that `partial` does not reflect yet. */
  #unparsedText = "";
  /** A trailing high surrogate, which is buffered until the next delta. */
  #highSurrogate = "";

  constructor(handle: ToolHandle | undefined, parseText: ParseFunction<Args>) {
    this.#parseText = parseText;
    this.#stream = new StreamHandle(handle);
  }

  push(delta: string | null | undefined): void {
    if (delta === null || delta === undefined) return;
    if (typeof delta !== "string")
      throw new TypeError(`push: \`delta\` must be a string, got ${typeof delta}`);
    // Oversized input is rejected whatever follows, so the excess is discarded.
    const remainingCapacity = OVERSIZED_INPUT_LENGTH - this.#text.length;
    let chunk = this.#highSurrogate + delta;
    this.#highSurrogate = "";
    if (chunk.length >= remainingCapacity) {
      chunk = chunk.slice(0, remainingCapacity);
    } else if ((chunk.charCodeAt(chunk.length - 1) & 0xfc00) === 0xd800) {
      this.#highSurrogate = chunk.slice(-1);
      chunk = chunk.slice(0, -1);
    }
    this.#text += chunk;
    this.#unparsedText += chunk;
  }

  get partial(): DeepPartial<Input> | undefined {
    if (this.#unparsedText !== "" && this.#stream.updateValue(this.#text, this.#unparsedText)) {
      this.#unparsedText = "";
    }
    return this.#stream.value as DeepPartial<Input> | undefined;
  }

  end(options?: ParseOptions): Result<Args> {
    return requireSyncResult(this.#parseFullText(options));
  }

  async endAsync(options?: ParseOptions): Promise<Result<Args>> {
    return this.#parseFullText(options);
  }

  #parseFullText(options?: ParseOptions): MaybeAsyncResult<Args> {
    this.#stream.resetReparseBudget();
    return this.#parseText(this.#text + this.#highSurrogate, options);
  }
}
