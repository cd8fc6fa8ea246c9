// For Node without a bundler. In package.json, `module-sync` selects this file: Node and file tracers set that
// condition, and most bundlers either do not or match `module` first.

/** `import "node:fs"` would load the stream and promise APIs too. */
declare const process: {
  getBuiltinModule(name: "node:fs"): { readFileSync(url: URL): Uint8Array<ArrayBuffer> };
};
declare function require(specifier: "#base64"): { base64: string };

let compiledModule: WebAssembly.Module | undefined;

function readWasm(): Uint8Array<ArrayBuffer> {
  try {
    const url = new URL("../wasm/toolgate.wasm", import.meta.url);
    return process.getBuiltinModule("node:fs").readFileSync(url);
  } catch (error) {
    // `bun build --target=node` sets exactly Node's conditions. Its bundle has no wasm file, but has `require`.
    if (typeof require !== "function") throw error;
    return Uint8Array.fromBase64(require("#base64").base64);
  }
}

export function loadModule(): WebAssembly.Module {
  compiledModule ??= new WebAssembly.Module(readWasm());
  return compiledModule;
}

export const shouldWarmUp = false;
