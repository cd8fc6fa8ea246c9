// Chooses the schema dialect for a server whose provider is not named. Its schemas are first sent with their
// constraints, which a server such as llama.cpp enforces, and in the narrow dialect only if it rejects them.

import { createLRU } from "lru.min";
import type { ServerError } from "../protocols/server-error.ts";
import type { Provider, Target } from "../types/provider.ts";

/** It determines the protocol and the quirks if no provider is named. Its dialect is the narrow one. */
export const DEFAULT_PROVIDER = "openai-compatible";
/** Its dialect keeps every constraint. */
const WIDE_DIALECT_PROVIDER = "generic";
const MAX_CACHED_MODELS = 256;

export class DialectSelector {
  /** Every dialect that may be used, the preferred one first. */
  readonly dialects: readonly Target[];
  readonly #narrowModels = createLRU<string, true>({ max: MAX_CACHED_MODELS });

  constructor({ provider, strict }: { provider?: Provider | undefined; strict?: boolean | undefined }) {
    this.dialects = provider
      ? [{ provider, strict }]
      : [
          { provider: WIDE_DIALECT_PROVIDER, strict },
          { provider: DEFAULT_PROVIDER, strict },
        ];
  }

  /** Returns the dialects to try with `model`, in order. */
  listDialects(model: string): readonly Target[] {
    return this.#narrowModels.get(model) ? this.dialects.slice(-1) : this.dialects;
  }

  /** Call this only after the server has accepted the narrow dialect, which shows that the schema was the cause. */
  recordFallback(model: string): void {
    this.#narrowModels.set(model, true);
  }
}

/**
 * Whether the server may accept the request in another dialect. Servers word this error in too many ways to list,
 * so every bad request qualifies. Some respond with status 500: llama.cpp does after it has failed to compile a pattern.
 */
export function mayBeSchemaError({ kind, status, message }: Omit<ServerError, "failedGeneration">): boolean {
  return (
    kind === "bad-request" ||
    (status === 500 && /schema|grammar|template|unmarshal|failed to parse input/i.test(message))
  );
}
