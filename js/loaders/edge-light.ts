import compiledModule from "../wasm/toolgate.wasm?module";

/** Vercel's edge runtime accepts only modules that were compiled at deployment. */
export function loadModule(): WebAssembly.Module {
  return compiledModule;
}

export const shouldWarmUp = false;
