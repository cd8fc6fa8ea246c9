// The base class of the assemblers, which build a complete response from the raw events of a stream.

import { defineOwnProperty, isJsonObject, type JsonObject } from "../util/json-object.ts";

/** What an event added, for display. Nothing in it has been validated. */
export type Delta =
  | { type: "text"; text: string }
  /** `index` counts the turn's calls from 0. `id` and `name` are the model's so far; `arguments` is the new part. */
  | { type: "call"; index: number; id: string; name: string; arguments: string };

export const DEFAULT_MAX_STREAM_LENGTH = 32 * 1024 * 1024;

export class StreamLimitError extends RangeError {
  override name = "StreamLimitError";
}

export abstract class StreamAssembler {
  readonly #maxLength: number;
  #length = 0;
  #response: JsonObject | undefined;

  /** `maxLength` limits the characters that are retained. The envelopes of events do not count. */
  constructor(maxLength: number) {
    this.#maxLength = maxLength;
  }

  /** Whether the server has reported how the turn ended. */
  abstract get isFinished(): boolean;

  /** Never modifies `event`. Throws a `StreamLimitError` from the event that exceeds `maxLength` onward. */
  push(event: unknown): Delta[] {
    if (!isJsonObject(event)) throw new TypeError("expected a stream event, parsed from its JSON");
    this.#response = undefined;
    this.reserve(0);
    return this.readEvent(event);
  }

  /** Treats the end of the stream as a normal finish, for a server that sends no finish reason. */
  assumeFinished(): void {
    this.reserve(0);
    this.#response = undefined;
    if (!this.isFinished) this.finishNormally();
  }

  /** Returns the response so far. Until `isFinished`, it reads as incomplete; past the limit, as failed. */
  getResponse(): JsonObject {
    this.#response ??= this.buildResponse();
    // An event that follows the finish reason may have contained the arguments.
    if (this.isFinished && this.#length > this.#maxLength)
      this.#response.error ??= { message: this.#limitMessage };
    return this.#response;
  }

  protected abstract readEvent(event: JsonObject): Delta[];
  protected abstract finishNormally(): void;
  /** Later events must not modify the result. */
  protected abstract buildResponse(): JsonObject;

  /** Counts `length` characters toward the limit. It is called before they are stored. */
  protected reserve(length: number): void {
    this.#length += length;
    if (this.#length > this.#maxLength) throw new StreamLimitError(this.#limitMessage);
  }

  get #limitMessage(): string {
    return `the streamed response exceeds the limit of ${this.#maxLength} characters`;
  }

  /** Copies the fields of `source` that have a value to `target`, replacing earlier values. */
  protected assignFields(target: JsonObject, source: JsonObject): void {
    for (const [key, value] of Object.entries(source)) {
      const previous = Object.hasOwn(target, key) ? target[key] : undefined;
      if (!value || value === previous) continue;
      this.reserve(measureLength(value) + (previous === undefined ? key.length : -measureLength(previous)));
      setField(target, key, value);
    }
  }
}

/** Returns roughly the length of `root` as JSON. It does not recurse, since a model chooses the depth. */
export function measureLength(root: unknown): number {
  let length = 0;
  const pending = [root];
  for (const value of pending) {
    if (typeof value === "string") {
      length += value.length;
    } else if (typeof value === "object" && value !== null) {
      length += 2;
      for (const [key, member] of Object.entries(value)) pending.push(key, member);
    } else if (value !== undefined) {
      length += 1;
    }
  }
  return length;
}

/** An assignment in which `__proto__` is an ordinary key. */
export function setField<T>(target: JsonObject, key: string, value: T): T {
  if (key === "__proto__") defineOwnProperty(target, key, value);
  else target[key] = value;
  return value;
}

export function createTextDeltas(text: string): Delta[] {
  return text === "" ? [] : [{ type: "text", text }];
}
