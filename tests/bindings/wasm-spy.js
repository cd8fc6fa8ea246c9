// Intercepts the WebAssembly instances that the package creates. Runs in both Node and workerd.

const { Instance } = WebAssembly;

export const wasmSpy = {
  /** The exports of the latest instance. */
  exports: undefined,
  instanceCount: 0,
  /** The name of the export whose next call must trap. */
  trapIn: undefined,
  get bytes() {
    return this.exports.memory.buffer.byteLength;
  },
};

WebAssembly.Instance = function SpiedInstance(module, imports) {
  const { exports } = new Instance(module, imports);
  const wrapExport = ([name, exported]) => {
    const call = (...args) => {
      if (wasmSpy.trapIn !== name) return exported(...args);
      wasmSpy.trapIn = undefined;
      // Causes a real panic, which leaves the buffers borrowed and the instance unusable.
      return exports.resizeInput(-1);
    };
    return [name, typeof exported === "function" ? call : exported];
  };
  wasmSpy.exports = exports;
  wasmSpy.instanceCount++;
  return { exports: Object.fromEntries(Object.entries(exports).map(wrapExport)) };
};
