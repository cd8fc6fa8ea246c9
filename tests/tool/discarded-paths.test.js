import assert from "node:assert/strict";
import { test } from "node:test";
import { findDiscardedPaths } from "../../js/tool/discarded-paths.ts";
import { createRandom } from "../support/random.js";

const KEYS = ["", "0", "1", "amount", "dryRun", "__proto__", "constructor", "toString"];

function generateValue(random, depth) {
  const kind = depth > 0 ? random(4) : 0;
  if (kind === 0) return [null, 1, "text"][random(3)];
  const children = Array.from({ length: random(5) }, () => generateValue(random, depth - 1));
  return kind === 1
    ? children
    : Object.fromEntries(children.map((child) => [KEYS[random(KEYS.length)], child]));
}

/** Copies `value` with keys removed, added and reordered, and appends each removed path to `removedPaths`. */
function copyWithRemovals(random, value, path, removedPaths) {
  if (typeof value !== "object" || value === null) return value;
  const isArray = Array.isArray(value);
  const keptItemCount = isArray ? value.length - random(2) : 0;
  const entries = (isArray ? [...value.entries()] : Object.entries(value)).flatMap(([segment, child]) => {
    const isKept = isArray ? segment < keptItemCount : random(5) > 0;
    if (isKept) return [[segment, copyWithRemovals(random, child, [...path, segment], removedPaths)]];
    removedPaths.push([...path, segment]);
    return [];
  });
  if (isArray) return entries.map(([, child]) => child);
  if (random(2) === 0) entries.splice(random(entries.length + 1), 0, ["added", 1]);
  return Object.fromEntries(random(2) === 0 ? entries : entries.toReversed());
}

test("findDiscardedPaths returns exactly the removed paths, whatever the order of the output's keys", () => {
  for (let seed = 1; seed <= 3000; seed++) {
    const random = createRandom(seed);
    const input = generateValue(random, 4);
    const expected = [];
    const output = copyWithRemovals(random, input, [], expected);
    assert.deepEqual(
      findDiscardedPaths(input, output, () => true),
      expected,
      `seed ${seed}`,
    );
  }
});
