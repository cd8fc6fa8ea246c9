// Builds one JavaScript value from the wasm's patches. src/stream/patch.rs defines their format.

import { type Container, defineOwnProperty, isContainer } from "../util/json-object.ts";

type Key = string | number;

/** Text to append to the last string, followed by flattened `depth, key, value` triples. */
export type Patch = [appendedText: string, ...entries: unknown[]];

export class PartialValue {
  /** Holds the value at key 0, so that the root is assigned like any other property. */
  readonly #rootWrapper: Container = { 0: undefined };
  /** The open container at each depth. */
  readonly #openContainers: Container[] = [this.#rootWrapper];
  /** The container and key of the last assignment. */
  #lastContainer = this.#rootWrapper;
  #lastKey: Key = 0;
  #root: object | undefined;

  get value(): unknown {
    return this.#rootWrapper[0];
  }

  appendText(text: string): void {
    this.#lastContainer[this.#lastKey] += text;
  }

  applyPatch(patch: Patch): void {
    if (patch[0] !== "") this.appendText(patch[0]);
    for (let index = 1; index < patch.length; index += 3) {
      const depth = patch[index] as number;
      const key = patch[index + 1] as Key | null;
      const value = patch[index + 2];
      if (key === null) this.#rootWrapper[0] = undefined;
      else this.#setProperty(depth, key, depth === 0 ? this.#reuseRoot(value) : value);
    }
  }

  #setProperty(depth: number, key: Key, value: unknown): void {
    const container = this.#openContainers[depth] as Container;
    if (key in Object.prototype) defineOwnProperty(container, key, value);
    else container[key] = value;
    if (typeof value === "object") this.#openContainers[depth + 1] = value as Container;
    this.#lastContainer = container;
    this.#lastKey = key;
  }

  /** When parsing restarts, clears and reuses the root object, because the caller holds a reference to it. */
  #reuseRoot(value: unknown): unknown {
    if (!isContainer(value)) return value;
    const root = this.#root;
    if (!root || Array.isArray(root) !== Array.isArray(value)) this.#root = value;
    else if (Array.isArray(root)) root.length = 0;
    else for (const key of Object.keys(root)) delete (root as Container)[key];
    return this.#root;
  }
}
