const TICK_MS = 45;
/** Each tick emits about one token. Longer texts use larger deltas to stay within this many ticks. */
const MAX_TICKS = 120;
const MIN_DELTA_LENGTH = 3;

interface ReplayListeners {
  /** `sentLength` includes `delta`. */
  onDelta(delta: string, sentLength: number): void;
  onEnd(): void;
  onStop(): void;
}

/** Emits `text` in deltas, simulating a model's stream. Returns a function that stops the replay. */
export function startReplay(text: string, { onDelta, onEnd, onStop }: ReplayListeners): () => void {
  const deltaLength = Math.max(MIN_DELTA_LENGTH, Math.ceil(text.length / MAX_TICKS));
  let sentLength = 0;
  const stop = (): void => {
    clearInterval(timer);
    onStop();
  };
  const timer = setInterval(() => {
    if (sentLength === text.length) {
      stop();
      return onEnd();
    }
    const delta = text.slice(sentLength, sentLength + deltaLength);
    sentLength += delta.length;
    onDelta(delta, sentLength);
  }, TICK_MS);
  return stop;
}
