/** The longest delay that `setTimeout` accepts. A longer one would fire immediately. */
export const MAX_TIMER_DELAY_MS = 2 ** 31 - 1;

/** Returns `value`, capped at the longest timer delay. Throws unless it is `Infinity` or an integer >= `minimum`. */
export function validateIntegerOption(name: string, value: number, minimum = 1): number {
  if (value >= minimum && Math.floor(value) === value) return Math.min(value, MAX_TIMER_DELAY_MS);
  throw new TypeError(`\`${name}\` must be an integer of at least ${minimum}, got ${String(value)}`);
}
