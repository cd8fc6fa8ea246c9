// Reads a streamed response: forwards its deltas to `onStream`, and assembles the complete body.

import { notifyListener } from "../execution/events.ts";
import type { Delta, StreamAssembler } from "../protocols/stream-assembler.ts";
import type { CallStream } from "../tool/call-stream.ts";
import { getToolRegistry } from "../toolkit/toolkit.ts";
import type { Toolkit } from "../toolkit/types.ts";
import { rejectOnAbort } from "./abort.ts";
import type { StreamEvent } from "./events.ts";
import type { Limits } from "./limits.ts";
import type { Route } from "./routes.ts";

const UNFINISHED_STREAM_MESSAGE =
  "the stream ended without a finish reason; if this server never sends one, set the model's `allowMissingFinishReason`";

export class StreamReceiver {
  readonly #limits: Limits;
  readonly #listener: ((event: StreamEvent) => void) | undefined;
  #hasEmitted = false;

  constructor(limits: Limits, listener: ((event: StreamEvent) => void) | undefined) {
    this.#limits = limits;
    this.#listener = listener;
  }

  /** Rejects unless the stream delivers a finished response. */
  async readStream(stream: unknown, route: Route, toolkit: Toolkit, signal: AbortSignal): Promise<unknown> {
    this.finishResponse({ isAccepted: false });
    const assembler = route.protocol.createStreamAssembler?.(this.#limits.maxStreamLength) as StreamAssembler;
    const iterator = (stream as AsyncIterable<unknown>)[Symbol.asyncIterator]();
    const callStreams: CallStream[] = [];
    let hasEvents = false;
    for (;;) {
      const { done, value } = await this.#readEvent(iterator, signal);
      if (done) break;
      hasEvents = true;
      for (const delta of assembler.push(value)) {
        if (this.#listener)
          this.#emitEvent(delta.type === "text" ? delta : createPartialEvent(delta, toolkit, callStreams));
      }
    }
    if (!hasEvents) throw new Error("the response has no stream events; check `baseURL`");
    if (route.allowMissingFinishReason) assembler.assumeFinished();
    if (!assembler.isFinished) throw new Error(UNFINISHED_STREAM_MESSAGE);
    return assembler.getResponse();
  }

  /** Emits `"discard"` if the listener has received events of a response that was not accepted. */
  finishResponse({ isAccepted }: { isAccepted: boolean }): void {
    if (!isAccepted && this.#hasEmitted) notifyListener(this.#listener, { type: "discard" });
    this.#hasEmitted = false;
  }

  #emitEvent(event: StreamEvent | undefined): void {
    if (!event) return;
    this.#hasEmitted = true;
    notifyListener(this.#listener, event);
  }

  /** A client's own timeout ends when the headers arrive. */
  #readEvent(iterator: AsyncIterator<unknown>, signal: AbortSignal): Promise<IteratorResult<unknown>> {
    const { streamTimeout } = this.#limits;
    const { promise, resolve, reject } = Promise.withResolvers<IteratorResult<unknown>>();
    const timer = setTimeout(
      () => reject(new Error(`the stream was idle for ${streamTimeout} ms`)),
      streamTimeout,
    );
    rejectOnAbort(iterator.next(), signal).then(resolve, reject);
    return promise.finally(() => clearTimeout(timer));
  }
}

function createPartialEvent(
  { index, id, name, arguments: fragment }: Delta & { type: "call" },
  toolkit: Toolkit,
  callStreams: CallStream[],
): StreamEvent | undefined {
  // The name may be incomplete until the arguments begin.
  if (fragment === "") return undefined;
  callStreams[index] ??= toolkit.stream(name);
  callStreams[index].push(fragment);
  const { partial } = callStreams[index];
  const entry = getToolRegistry(toolkit).entries.find(({ wireName }) => wireName === name);
  return partial === undefined
    ? undefined
    : { type: "partial", index, id, tool: entry?.tool.name ?? name, partial };
}
