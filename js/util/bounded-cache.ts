import { createLRU } from "lru.min";

/** An LRU cache that limits both the number of its entries and the sum of their sizes. */
export class BoundedCache<Value> {
  readonly #maxTotalSize: number;
  readonly #entries: ReturnType<typeof createLRU<string, { value: Value; size: number }>>;
  #totalSize = 0;

  constructor(maxEntryCount: number, maxTotalSize: number) {
    this.#maxTotalSize = maxTotalSize;
    this.#entries = createLRU({
      max: maxEntryCount,
      onEviction: (_key, { size }) => {
        this.#totalSize -= size;
      },
    });
  }

  /** Returns the value for `key`, which is computed on a miss. A value larger than the cache is not stored. */
  getOrCompute(key: string, computeEntry: () => { value: Value; size: number }): Value {
    const cached = this.#entries.get(key);
    if (cached) return cached.value;

    const entry = computeEntry();
    if (entry.size > this.#maxTotalSize) return entry.value;
    this.#entries.set(key, entry);
    this.#totalSize += entry.size;
    while (this.#totalSize > this.#maxTotalSize) this.#entries.evict(1);
    return entry.value;
  }
}
