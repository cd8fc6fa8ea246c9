import assert from "node:assert/strict";
import { test } from "node:test";
import { BoundedCache } from "../../js/util/bounded-cache.ts";

/** Looks up each of `keys`, whose size is its length, and returns those that were computed. */
function listMisses(cache, keys) {
  const misses = [];
  for (const key of keys) {
    const computeEntry = () => {
      misses.push(key);
      return { value: key.toUpperCase(), size: key.length };
    };
    assert.equal(cache.getOrCompute(key, computeEntry), key.toUpperCase());
  }
  return misses;
}

test("evicts the least recently used entry above the maximum count", () => {
  assert.deepEqual(listMisses(new BoundedCache(2, 100), ["a", "b", "a", "c", "a", "b"]), [
    "a",
    "b",
    "c",
    "b",
  ]);
});

test("evicts as many entries as the maximum total size requires", () => {
  const misses = listMisses(new BoundedCache(100, 4), ["a", "b", "c", "ddd", "c", "ddd", "b"]);
  assert.deepEqual(misses, ["a", "b", "c", "ddd", "b"]);
});

test("a value larger than the cache is not stored and evicts nothing", () => {
  assert.deepEqual(listMisses(new BoundedCache(100, 2), ["a", "bbb", "bbb", "a"]), ["a", "bbb", "bbb"]);
});
