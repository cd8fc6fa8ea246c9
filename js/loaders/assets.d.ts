// wrangler, and Next with the `?module` suffix, compile an imported .wasm file ahead of time.

declare module "*.wasm" {
  const compiledModule: WebAssembly.Module;
  export default compiledModule;
}

declare module "*.wasm?module" {
  const compiledModule: WebAssembly.Module;
  export default compiledModule;
}
