// `kit.chunks()`: a protocol's stream assembler, connected to a toolkit.

import type { TurnReader } from "../execution/turn-reader.ts";
import type { ReadOptions, Turn } from "../execution/types.ts";
import { DEFAULT_MAX_STREAM_LENGTH, type Delta } from "../protocols/stream-assembler.ts";
import { validateIntegerOption } from "../util/integer-option.ts";

export interface ChunksOptions extends ReadOptions {
  /** The most characters of the response that are retained. Past it, `push` throws a `RangeError`. Default: 32 Mi. */
  maxLength?: number | undefined;
  /** Whether `end` treats a stream without a finish reason as complete. Default: false. */
  allowMissingFinishReason?: boolean | undefined;
}

export interface Chunks<T = Turn, Response = Record<string, unknown>> {
  /** Adds one event, as the provider's client yields it or as parsed from its `data` line. */
  push(event: unknown): Delta[];
  /** Whether a finish reason has arrived. Until then the turn is `"truncated"`. */
  readonly finished: boolean;
  /** Returns the response so far, in the provider's format. */
  response(): Response;
  /** Returns the result of `read` for `response()`. */
  end(): T;
  /** Like `end`, for async refinements and an async `check`. */
  endAsync(): Promise<T>;
}

export function createChunks(reader: TurnReader, options: ChunksOptions = {}): Chunks {
  const maxLength = validateIntegerOption("maxLength", options.maxLength ?? DEFAULT_MAX_STREAM_LENGTH);
  const assembler = reader.protocol.createStreamAssembler?.(maxLength);
  if (!assembler) throw new TypeError(`chunks() does not support the provider "${reader.provider}"`);

  const finishResponse = () => {
    if (options.allowMissingFinishReason && !assembler.isFinished) assembler.assumeFinished();
    return assembler.getResponse();
  };
  return {
    push: (event) => assembler.push(event),
    get finished() {
      return assembler.isFinished;
    },
    response: () => assembler.getResponse(),
    end: () => reader.read(finishResponse(), options).turn,
    endAsync: async () => (await reader.readAsync(finishResponse(), options)).turn,
  };
}
