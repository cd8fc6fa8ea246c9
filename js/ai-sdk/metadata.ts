// What the middleware records on a call. The SDK stores it in the history, so no state is kept between requests.

import type { Reason, Repair } from "../types/result.ts";

/** The `providerMetadata.toolgate` of a call or of structured output that was repaired or refused. */
export type ValidationMetadata = { ok: true; repairs: Repair[] } | Refusal;

export interface Refusal {
  ok: false;
  reason: Reason | "duplicate";
  feedback: string;
  /** The text that the model wrote. */
  arguments: string;
}

export interface CallMetadata {
  toolgate?: ValidationMetadata;
  /** The `arguments` of the call's identity. The history holds only the value after transforms. */
  toolgateIdentity?: { arguments: string };
}

/**
 * Returns the text that replaces refused JSON. The SDK accepts whatever passes its own validation, which a schema
 * may lack, so this is not JSON. If a repair callback removes the last comma, the SDK's parser throws on `__proto__`.
 */
export function createUnparsableText({ feedback }: Refusal): string {
  return `{"__proto__":null,"refusedByToolgate":${JSON.stringify(feedback)},}`;
}
