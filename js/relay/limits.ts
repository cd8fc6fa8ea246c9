import { DEFAULT_MAX_STREAM_LENGTH } from "../protocols/stream-assembler.ts";
import { validateIntegerOption } from "../util/integer-option.ts";
import type { Settings } from "./options.ts";

const DEFAULT_LIMITS = {
  tries: 3,
  maxTurns: 10,
  maxCalls: 8,
  toolConcurrency: 3,
  toolTimeout: 30_000,
  toolRetries: 2,
  maxResultLength: 200_000,
  streamTimeout: 120_000,
  maxStreamLength: DEFAULT_MAX_STREAM_LENGTH,
};

export type Limits = typeof DEFAULT_LIMITS;

/** A call's settings override the relay's, which override the defaults. Throws a `TypeError` for an invalid one. */
export function resolveLimits(relaySettings: Settings, callSettings: Settings = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    const value = callSettings[name] ?? relaySettings[name] ?? limits[name];
    limits[name] = validateIntegerOption(name, value, name === "toolRetries" ? 0 : 1);
  }
  return limits;
}
