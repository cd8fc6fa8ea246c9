import { base64 } from "#base64";
import { wrapCspError } from "./csp.ts";

let compiledModule: WebAssembly.Module | undefined;

/** Compiles the embedded wasm. Only this method works in every bundler without configuration or `await`. */
export function loadModule(): WebAssembly.Module {
  try {
    compiledModule ??= new WebAssembly.Module(Uint8Array.fromBase64(base64));
  } catch (error) {
    throw wrapCspError(error);
  }
  return compiledModule;
}

export const shouldWarmUp: boolean = false;
