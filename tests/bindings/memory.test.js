// Memory stays bounded without free() or FinalizationRegistry.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { defineTool } from "toolgate";
import { startWorker } from "../support/workerd.js";
import { wasmSpy } from "./wasm-spy.js";
import { runWorkload, workloads } from "./workloads.js";

const MAX_BYTES = 64e6;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function measureHeapBytes() {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

function assertBoundedMemory({ bytes, ...results }, heapGrowth = 0) {
  assert.ok(bytes + heapGrowth < MAX_BYTES, `${bytes} bytes of wasm memory and ${heapGrowth} of heap`);
  assert.deepEqual(results, {
    partial: { id: -1, note: "before" },
    isEndOk: true,
    rejectionReason: "invalid",
  });
}

test("defineTool does not recompile a schema that it has already compiled", () => {
  const defineLookupTool = () => {
    const schema = { type: "object", properties: { code: { type: "string", pattern: "^\\p{L}{2,40}$" } } };
    return defineTool({ name: "lookup", schema });
  };
  defineLookupTool();
  const { bytes } = wasmSpy;
  for (let count = 0; count < 10_000; count++) defineLookupTool();
  // Compiled schemas are cached until memory usage is high, so recompiling would have grown the memory.
  assert.equal(wasmSpy.bytes, bytes);
  assert.equal(defineLookupTool().parse('{"code":"é1"}').reason, "invalid");
});

test("wasm memory stays under 48 MB for a call near the limits in which every value is coerced", () => {
  const members = Array.from({ length: 199_000 }, (_, index) => `"key${1_000_000 + index}":"123"`);
  const schema = { type: "object", additionalProperties: { type: "integer" } };
  const { value } = defineTool({ name: "store", schema }).parse(`{${members}}`);
  assert.equal(value.key1198999, 123);
  assert.ok(wasmSpy.bytes < 48e6, `${wasmSpy.bytes} bytes of wasm memory`);
});

describe("wasm memory plus heap growth stays under 64 MB in Node after", () => {
  for (const name of Object.keys(workloads)) {
    test(name, () => {
      const initialHeapBytes = measureHeapBytes();
      assertBoundedMemory(
        { ...runWorkload(name), bytes: wasmSpy.bytes },
        measureHeapBytes() - initialHeapBytes,
      );
    });
  }
});

describe("wasm memory stays under 64 MB in workerd after", () => {
  let worker;
  before(async () => {
    // In workerd the package creates its instance at import time, so the spy must be imported first.
    const source = `
      import { wasmSpy } from "./tests/bindings/wasm-spy.js";
      import { runWorkload } from "./tests/bindings/workloads.js";
      export default {
        fetch: async (request) => Response.json({ ...runWorkload(await request.text()), bytes: wasmSpy.bytes }),
      };`;
    // With this compatibility date, Workers have no FinalizationRegistry.
    worker = await startWorker(source, { compatibilityDate: "2025-01-01" });
  });
  after(() => worker.close());

  for (const name of Object.keys(workloads)) {
    test(name, async () =>
      assertBoundedMemory(await (await worker.fetch("/", { method: "POST", body: name })).json()),
    );
  }
});
