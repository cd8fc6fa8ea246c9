// Builds JavaScript values from the wasm's tape. src/bindings/tape.rs defines its format.

import { KEY_SLOT_COUNT, TAPE_TAG_BITS, TapeTag } from "#constants";
import type { Glue } from "#glue";
import type { ParseFailure, Repair, Result } from "../types/result.ts";
import { defineOwnProperty, type JsonObject } from "../util/json-object.ts";

const TAG_MASK = (1 << TAPE_TAG_BITS) - 1;

/** The most characters of other text that a decoded string keeps from being garbage-collected. */
const WINDOW_LENGTH = 4096;

/** A slice retains the string that it was taken from, so a long text is sliced through short copies of it. */
class TextSlicer {
  #text = "";
  #window = "";
  #windowOffset = 0;

  get isEmpty(): boolean {
    return this.#text === "";
  }

  setText(text: string): void {
    this.#text = text;
    this.#window = text.length <= WINDOW_LENGTH ? text : "";
    this.#windowOffset = 0;
  }

  /** `offset` must not decrease between calls. */
  sliceText(offset: number, length: number): string {
    if (offset + length > this.#windowOffset + this.#window.length) {
      if (this.#text.length - length <= WINDOW_LENGTH) return this.#text.slice(offset, offset + length);
      // Slicing the concatenation flattens it, which copies its characters.
      this.#window = ` ${this.#text.slice(offset, offset + Math.max(length, WINDOW_LENGTH))}`.slice(1);
      this.#windowOffset = offset;
    }
    const start = offset - this.#windowOffset;
    return this.#window.slice(start, start + length);
  }
}

/** Must decode every tape that `wasm` writes, because both keep a copy of the key cache. */
export class TapeDecoder {
  readonly #wasm: Glue;
  readonly #input = new TextSlicer();
  readonly #output = new TextSlicer();
  /** Reusing a key saves the engine from interning it again. */
  readonly #keys = new Array<string>(KEY_SLOT_COUNT + 1).fill("");
  /** For each slot, 1 if `Object.prototype` has its key. */
  readonly #isKeyInherited = new Uint8Array(KEY_SLOT_COUNT + 1);
  #words: Int32Array = new Int32Array();
  #memoryView: DataView = new DataView(new ArrayBuffer());
  #index = 0;

  constructor(wasm: Glue) {
    this.#wasm = wasm;
  }

  /** Decodes the result of the last call, whose text was `input`. */
  decodeResult(input: string): Result<unknown> {
    // Growing the memory detaches every view of it.
    if (this.#words.length === 0) {
      this.#words = new Int32Array(this.#wasm.memory.buffer);
      this.#memoryView = new DataView(this.#wasm.memory.buffer);
    }
    this.#index = this.#wasm.getTapeAddress() / Int32Array.BYTES_PER_ELEMENT;
    this.#input.setText(input);
    const result: Result<unknown> = this.#readValue()
      ? { ok: true, value: this.#readValue(), repairs: this.#readValue() as Repair[] }
      : (this.#readValue() as ParseFailure);
    this.#input.setText("");
    this.#output.setText("");
    return result;
  }

  #readWord(): number {
    return this.#words[this.#index++] as number;
  }

  #readValue(): unknown {
    const word = this.#readWord();
    const payload = word >> TAPE_TAG_BITS;
    switch (word & TAG_MASK) {
      case TapeTag.InputString:
        return this.#input.sliceText(this.#readWord(), payload);
      case TapeTag.Integer:
        return payload;
      case TapeTag.Object:
        return this.#readObject(payload);
      case TapeTag.Array:
        return this.#readArray(payload);
      case TapeTag.Boolean:
        return payload === 1;
      case TapeTag.Float:
        this.#index += 2;
        return this.#memoryView.getFloat64((this.#index - 2) * Int32Array.BYTES_PER_ELEMENT, true);
      case TapeTag.OutputString:
        if (this.#output.isEmpty) this.#output.setText(this.#wasm.getOutput());
        return this.#output.sliceText(this.#readWord(), payload);
      default:
        return null;
    }
  }

  #readArray(itemCount: number): unknown[] {
    const items: unknown[] = [];
    for (let index = 0; index < itemCount; index++) items.push(this.#readValue());
    return items;
  }

  #readObject(memberCount: number): JsonObject {
    const object: JsonObject = {};
    for (let index = 0; index < memberCount; index++) {
      let slot = this.#readWord();
      if (slot < 0) {
        slot = ~slot;
        this.#readKey(slot);
      }
      // The value may replace the key in the slot.
      const key = this.#keys[slot] as string;
      if (this.#isKeyInherited[slot]) defineOwnProperty(object, key, this.#readValue());
      else object[key] = this.#readValue();
    }
    return object;
  }

  #readKey(slot: number): void {
    const key = this.#readValue() as string;
    this.#keys[slot] = key;
    this.#isKeyInherited[slot] = key in Object.prototype ? 1 : 0;
  }
}
