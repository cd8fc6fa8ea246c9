/** Returns a function that yields the integers below its argument. It is a Lehmer generator. */
export function createRandom(seed) {
  let state = seed * 7919;
  return (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
}
