// A circuit breaker without timers or promises. On Workers the request that sends a probe may be cancelled
// without notice, so no other request may wait for its outcome.

import { validateIntegerOption } from "../util/integer-option.ts";
import type { BreakerOptions } from "./options.ts";

export type Permit = "normal" | "probe";

export class CircuitBreaker {
  readonly #failureThreshold: number;
  readonly #windowMs: number;
  readonly #cooldownMs: number;
  #failureTimes: number[] = [];
  /** Set while the circuit is open. */
  #nextProbeTime: number | undefined;

  constructor({ failures = 5, window = 60_000, cooldown = 30_000 }: BreakerOptions = {}) {
    this.#failureThreshold = validateIntegerOption("breaker.failures", failures);
    this.#windowMs = validateIntegerOption("breaker.window", window);
    this.#cooldownMs = validateIntegerOption("breaker.cooldown", cooldown);
  }

  /** Returns `"normal"` if the circuit is closed, `"probe"` once per `cooldown` while it is open, or `undefined`. */
  acquirePermit(): Permit | undefined {
    if (this.#nextProbeTime === undefined) return "normal";
    if (Date.now() < this.#nextProbeTime) return undefined;
    this.#nextProbeTime = Date.now() + this.#cooldownMs;
    return "probe";
  }

  /** Returns the new state of the circuit, if this outcome changed it. */
  recordOutcome(permit: Permit, isOutage: boolean): "open" | "closed" | undefined {
    if (this.#nextProbeTime !== undefined) {
      if (permit !== "probe" || isOutage) return undefined;
      this.#nextProbeTime = undefined;
      return "closed";
    }
    if (!isOutage) return undefined;
    const now = Date.now();
    this.#failureTimes = [...this.#failureTimes.filter((time) => now - time < this.#windowMs), now];
    if (this.#failureTimes.length < this.#failureThreshold) return undefined;
    this.#failureTimes = [];
    this.#nextProbeTime = now + this.#cooldownMs;
    return "open";
  }
}
