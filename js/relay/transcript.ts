// The messages of a run. Each turn is stored as its model wrote it, and converted for the model that receives it.

import { mapHistoryCalls, sanitizeHistory } from "../protocols/history.ts";
import type { ToolCall, WireMessage } from "../protocols/types.ts";
import type { Toolkit } from "../toolkit/types.ts";
import { convertCall, inferToolkit } from "./call-dialect.ts";
import type { Route } from "./routes.ts";
import type { ToolkitSet } from "./toolkits.ts";

/** A model, and the dialect in which it receives the tools. */
export interface Participant {
  route: Route;
  toolkit: Toolkit;
}

export class Transcript {
  readonly messages: WireMessage[];
  readonly #toolkits: ToolkitSet;
  /** An input message has no entry. */
  readonly #authorByIndex = new Map<number, Participant>();

  constructor(inputMessages: readonly WireMessage[], toolkits: ToolkitSet) {
    this.messages = [...inputMessages];
    this.#toolkits = toolkits;
  }

  /** `author` wrote the turn that `messages` belong to. */
  appendMessages(messages: readonly WireMessage[], author?: Participant): void {
    for (const message of messages) {
      if (author) this.#authorByIndex.set(this.messages.length, author);
      this.messages.push(message);
    }
  }

  /** Returns the history that `recipient` accepts. */
  convertMessages(recipient: Participant, isInputForeign: boolean): WireMessage[] {
    const { route, toolkit } = recipient;
    const converted = mapHistoryCalls(route.protocol, this.messages, (call, index) => {
      const source = this.#authorByIndex.get(index)?.toolkit ?? this.#inferSource(call, toolkit);
      return source && source !== toolkit ? convertCall(call, source, toolkit) : call;
    });
    const isForeign = (index: number) => {
      const author = this.#authorByIndex.get(index);
      return author ? author.route !== route : isInputForeign;
    };
    return sanitizeHistory(route.protocol, converted, { quirks: route.quirks, model: route.name, isForeign });
  }

  /** `preferred` wins a tie, so that a model's own calls stay unchanged and its prompt cache stays valid. */
  #inferSource(call: ToolCall, preferred: Toolkit): Toolkit | undefined {
    return inferToolkit(call, prependItem(preferred, this.#toolkits.listToolkits()));
  }
}

/** Unlike an array spread, this does not evaluate `items` until they are needed. */
function* prependItem<T>(first: T, items: Iterable<T>): Generator<T> {
  yield first;
  yield* items;
}
