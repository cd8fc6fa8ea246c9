import compiledModule from "../wasm/toolgate.wasm";

/** workerd forbids compiling wasm during a request, so the module is uploaded with the Worker. */
export function loadModule(): WebAssembly.Module {
  return compiledModule;
}

/** A request may have as little as 10 ms of CPU time, while startup has a separate CPU limit. */
export const shouldWarmUp = true;
