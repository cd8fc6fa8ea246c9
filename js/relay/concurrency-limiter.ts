// A concurrency limit that the requests to a Worker can share.
//
// A plain semaphore fails there in two ways. A cancelled request runs no `finally`, so it never releases its
// slot, and a request that only awaits another's promise is terminated as hung. So each lease, queued or active,
// has a heartbeat timer in its own request. The timer keeps that request alive, and a lease expires without it.

import { rejectOnAbort } from "./abort.ts";

const HEARTBEAT_INTERVAL_MS = 500;
const MAX_MISSED_HEARTBEATS = 4;

interface Lease {
  /** The tick of its last heartbeat. */
  lastTick: number;
  activate(): void;
}

export class ConcurrencyLimiter {
  readonly capacity: number;
  readonly #activeLeases = new Set<Lease>();
  readonly #queuedLeases = new Set<Lease>();
  /** Expiry is measured in ticks instead of time, so that a blocked event loop expires no lease. */
  #tick = 0;
  #tickTime = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  /** Runs `task` when a slot is free, in FIFO order. */
  async runTask<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    const { promise: activation, resolve } = Promise.withResolvers<void>();
    const lease: Lease = { lastTick: this.#tick, activate: resolve };
    const timer = setInterval(() => this.#handleHeartbeat(lease), HEARTBEAT_INTERVAL_MS);
    try {
      this.#renewLease(lease);
      await rejectOnAbort(activation, signal);
      return await task();
    } finally {
      clearInterval(timer);
      this.#removeLease(lease);
      this.#activateLeases();
    }
  }

  #handleHeartbeat(lease: Lease): void {
    if (Math.abs(Date.now() - this.#tickTime) >= HEARTBEAT_INTERVAL_MS) {
      this.#tickTime = Date.now();
      this.#tick++;
      for (const other of [...this.#activeLeases, ...this.#queuedLeases]) {
        if (this.#tick - other.lastTick > MAX_MISSED_HEARTBEATS) this.#removeLease(other);
      }
    }
    this.#renewLease(lease);
  }

  /** A lease that has expired is queued again. */
  #renewLease(lease: Lease): void {
    lease.lastTick = this.#tick;
    if (!this.#activeLeases.has(lease)) this.#queuedLeases.add(lease);
    this.#activateLeases();
  }

  #removeLease(lease: Lease): void {
    this.#activeLeases.delete(lease);
    this.#queuedLeases.delete(lease);
  }

  #activateLeases(): void {
    for (const lease of this.#queuedLeases) {
      if (this.#activeLeases.size >= this.capacity) return;
      this.#queuedLeases.delete(lease);
      this.#activeLeases.add(lease);
      lease.activate();
    }
  }
}
