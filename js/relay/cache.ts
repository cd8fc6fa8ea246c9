// Caches the text of valid answers. Parsing an entry again both validates it and copies its value.

import { createLRU } from "lru.min";
import { validateIntegerOption } from "../util/integer-option.ts";
import type { RelayOptions } from "./options.ts";

/** Increment the version when the meaning of keys or entries changes. */
const KEY_PREFIX = "toolgate:extract:1:";
const MAX_MEMORY_ENTRIES = 512;
/** Workers KV rejects a shorter one. */
const MIN_TTL_SECONDS = 60;

export interface Cache {
  get(key: string): unknown;
  set(key: string, text: string): unknown;
}

export function createCache({
  cache,
  cacheTtl,
}: Pick<RelayOptions, "cache" | "cacheTtl">): Cache | undefined {
  const ttl =
    cacheTtl === undefined ? undefined : validateIntegerOption("cacheTtl", cacheTtl, MIN_TTL_SECONDS);
  if (!cache) return undefined;
  if (cache === true) return createMemoryCache(ttl ?? Number.POSITIVE_INFINITY);

  const { get, set, put } = Object(cache);
  if (typeof get !== "function" || typeof (set ?? put) !== "function") {
    throw new TypeError("`cache` must be true, or have `get` and either `set` or `put`");
  }
  if (ttl === undefined) return { get: get.bind(cache), set: (set ?? put).bind(cache) };
  if (typeof put !== "function") {
    throw new TypeError(
      "`cacheTtl` requires `cache: true` or a store with `put`; apply the expiry in your `set`",
    );
  }
  return { get: get.bind(cache), set: (key, text) => put.call(cache, key, text, { expirationTtl: ttl }) };
}

function createMemoryCache(ttlSeconds: number): Cache {
  const entries = createLRU<string, { text: string; expiryTime: number }>({ max: MAX_MEMORY_ENTRIES });
  return {
    get(key) {
      const entry = entries.get(key);
      return entry && Date.now() < entry.expiryTime ? entry.text : undefined;
    },
    set: (key, text) => entries.set(key, { text, expiryTime: Date.now() + ttlSeconds * 1000 }),
  };
}

/** A hash is short enough for any store, and does not reveal the messages. */
export async function computeCacheKey(components: unknown): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(components)));
  return KEY_PREFIX + new Uint8Array(digest).toHex();
}
