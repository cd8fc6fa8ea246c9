// Owns the WebAssembly instance and its input buffer, and replaces the instance after a trap.

import { type Glue, instantiate } from "#glue";
import { SchemaError } from "../types/errors.ts";
import { TapeDecoder } from "./tape-decoder.ts";

/** The input buffer is reused between calls. It starts at this size, and shrinks back to it after a large input. */
const DEFAULT_INPUT_BYTES = 256 * 1024;

const encoder = new TextEncoder();

/** The wasm trapped during a call. Its instance has been discarded, so the next call is unaffected. */
export class TrapError extends Error {
  override name = "TrapError";
}

export class WasmInstance {
  readonly wasm: Glue;
  readonly tapeDecoder: TapeDecoder;
  /** Stays set if a parse is interrupted, which may leave the two copies of the key cache different. */
  isParsing = false;
  #inputView: Uint8Array = new Uint8Array();
  #inputAddress = 0;
  #inputCapacity = 0;

  constructor(module: WebAssembly.Module) {
    this.wasm = instantiate(module);
    this.tapeDecoder = new TapeDecoder(this.wasm);
    this.#resizeInput(DEFAULT_INPUT_BYTES);
  }

  /** Writes `text` to the input buffer and returns its length in bytes. Lone surrogates become U+FFFD. */
  writeInput(text: string): number {
    if (text.length > this.#inputCapacity) {
      this.#resizeInput(text.length);
    } else if (this.#inputCapacity > 8 * DEFAULT_INPUT_BYTES && text.length < DEFAULT_INPUT_BYTES) {
      this.#resizeInput(DEFAULT_INPUT_BYTES);
    } else if (this.#inputView.length === 0) {
      // Growing the memory detaches every view of it.
      this.#refreshInputView();
    }

    let { read, written } = encoder.encodeInto(text, this.#inputView);
    if (read < text.length) {
      this.#resizeInput(written + 3 * (text.length - read));
      written += encoder.encodeInto(text.slice(read), this.#inputView.subarray(written)).written;
    }
    return written;
  }

  /** Parses the JSON output of the last call. */
  readJsonOutput<T>(): T {
    return JSON.parse(this.wasm.getOutput());
  }

  #resizeInput(byteLength: number): void {
    this.#inputAddress = this.wasm.resizeInput(byteLength);
    this.#inputCapacity = byteLength;
    this.#refreshInputView();
  }

  #refreshInputView(): void {
    this.#inputView = new Uint8Array(this.wasm.memory.buffer, this.#inputAddress, this.#inputCapacity);
  }
}

let loadModule: (() => WebAssembly.Module) | undefined;
let currentInstance: WasmInstance | undefined;

/** Registers the function that returns the compiled module. The module is instantiated on first use. */
export function setModuleLoader(loader: () => WebAssembly.Module): void {
  loadModule = loader;
}

export function getInstance(): WasmInstance {
  if (currentInstance && !currentInstance.isParsing) return currentInstance;
  if (!loadModule) {
    throw new Error(
      "toolgate/slim: the wasm is not loaded; call `await loadWasm(url)` before any other function",
    );
  }
  currentInstance = new WasmInstance(loadModule());
  return currentInstance;
}

/**
 * Converts a value thrown by the wasm to an `Error`. Rust throws its own errors as plain data, so an
 * `Error` object means a trap, and the instance is discarded.
 */
export function handleWasmError(thrown: unknown): Error {
  if (typeof thrown === "string") return new TypeError(thrown);
  if (!(thrown instanceof Error)) {
    const { message, path } = thrown as { message: string; path: string };
    return new SchemaError(message, JSON.parse(path));
  }
  currentInstance = undefined;
  return new TrapError(`toolgate's core failed on this call and was restarted: ${thrown.message}`, {
    cause: thrown,
  });
}

/** Runs `operation` and converts its errors. It must call only the wasm, never a user callback. */
export function callWasm<T>(operation: (instance: WasmInstance) => T): T {
  const instance = getInstance();
  try {
    return operation(instance);
  } catch (thrown) {
    throw handleWasmError(thrown);
  }
}

/** Writes `input`, calls `operation` with its length in bytes, and returns the parsed JSON output. */
export function callWasmJson<T>(input: string, operation: (wasm: Glue, length: number) => void): T {
  return callWasm((instance) => {
    operation(instance.wasm, instance.writeInput(input));
    return instance.readJsonOutput<T>();
  });
}
