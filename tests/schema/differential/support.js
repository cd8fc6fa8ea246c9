// Generates seeded values, and compares toolgate's results for them with a library's.

import assert from "node:assert/strict";
import { inspect, isDeepStrictEqual } from "node:util";

const MUTATION_COUNT = 300;
const CHARACTERS = [..." 019aeAZTP-+.:,/@_%öß😀\n"];
const OTHER_VALUES = [
  null,
  true,
  false,
  0,
  1,
  -1,
  2.5,
  1000,
  "",
  " ",
  "5",
  "true",
  "abc",
  [],
  [1],
  ["a"],
  {},
];

/** Returns a function that picks an item, using a linear congruential generator. */
function createPicker(seed) {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

/** Changes one leaf of `value`, or removes or repeats one child. Never adds a key. */
function mutateValue(value, pick) {
  if (typeof value === "number")
    return pick([value + 1, value - 1, -value || 0, value * 10, value / 4, String(value)]);
  if (typeof value === "string") {
    const characters = [...value];
    const inserted = pick([[], [pick(CHARACTERS)], [pick(CHARACTERS)]]);
    const edited = characters
      .toSpliced(pick([...characters.keys(), characters.length]), pick([0, 1]), ...inserted)
      .join("");
    return pick([edited, edited, edited, edited, value.toUpperCase(), ` ${value} `]);
  }
  const key = value && typeof value === "object" ? pick(Object.keys(value)) : undefined;
  if (key === undefined) return pick(OTHER_VALUES);
  const child = pick([mutateValue(value[key], pick), mutateValue(value[key], pick), pick(OTHER_VALUES)]);
  if (Array.isArray(value)) return pick([value.with(key, child), value.toSpliced(key, 1), [...value, child]]);
  const { [key]: _, ...rest } = value;
  return pick([{ ...value, [key]: child }, { ...value, [key]: child }, rest]);
}

/** Returns `examples`, values of other types, and mutations of `examples`, as `{ value }` arguments. */
export function generateArguments(examples) {
  const pick = createPicker(15);
  const values = [...examples, ...OTHER_VALUES];
  for (let index = 0; index < MUTATION_COUNT; index++) {
    const mutated = mutateValue(pick(examples), pick);
    values.push(pick([mutated, mutateValue(mutated, pick)]));
  }
  const texts = new Set([{}, ...values.map((value) => ({ value }))].map((args) => JSON.stringify(args)));
  return [...texts].map((text) => JSON.parse(text));
}

/**
 * Asserts that toolgate accepts what the library accepts, with the same output, and that it accepts nothing else
 * without a repair. Each comparison is `{ input, result, expected, actual }`, where `expected` is the library's
 * output for `input` and `actual` is toolgate's, or `undefined` for a refusal. `exceptions` maps a reason to a
 * predicate on `(value, comparison)`; each must explain at least one difference.
 */
export function assertEquivalent(comparisons, exceptions = {}) {
  assert.ok(
    comparisons.some(({ expected, actual }) => expected && actual),
    "no value is accepted by both",
  );
  const differences = comparisons.filter(({ result, expected, actual }) =>
    expected ? !isDeepStrictEqual(actual, expected) : result.ok && result.repairs.length === 0,
  );
  const getReason = (difference) =>
    Object.keys(exceptions).find((reason) => exceptions[reason](difference.input.value, difference));
  const unexplained = differences.filter((difference) => !getReason(difference));
  const formatDifference = ({ input, expected, actual }) =>
    inspect({ input, expected, actual }, { depth: 5, breakLength: Infinity });
  assert.deepEqual(unexplained.slice(0, 6).map(formatDifference), []);
  assert.deepEqual(new Set(differences.map(getReason)), new Set(Object.keys(exceptions)));
}

export function isRefusedWith(...codes) {
  return (_, { result }) => !result.ok && result.issues.some(({ code }) => codes.includes(code));
}
