import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../../scripts/shell.js";
import type { Row, Section } from "../section.ts";

const ENTRIES = ["", "/relay", "/gateway", "/ai-sdk", "/mcp", "/input"].map((path) => `toolgate${path}`);
const SLIM_ENTRIES = ["", "/relay", "/input"].map((path) => `toolgate/slim${path}`);

/** Returns the minified bundle of every export of `entry`, without the wasm, in either of its forms. */
async function bundleEntry(entry: string): Promise<Uint8Array> {
  const { outputFiles } = await build({
    stdin: { contents: `export * from "${entry}";`, resolveDir: root },
    bundle: true,
    format: "esm",
    minify: true,
    external: ["#base64", "@modelcontextprotocol/client"],
    write: false,
  });
  return Buffer.concat(outputFiles.map((file) => file.contents));
}

/** gzip at level 9, and brotli at its default quality, 11. */
function measureFile(bytes: Uint8Array) {
  const [raw, gzip, brotli] = [bytes, gzipSync(bytes, { level: 9 }), brotliCompressSync(bytes)];
  return { raw: raw.length / 1000, gzip: gzip.length / 1000, brotli: brotli.length / 1000 };
}

function addSizes(first: ReturnType<typeof measureFile>, second: typeof first): typeof first {
  return {
    raw: first.raw + second.raw,
    gzip: first.gzip + second.gzip,
    brotli: first.brotli + second.brotli,
  };
}

export default {
  title: "Download size, including the wasm",
  unit: "KB",

  async measure() {
    const wasmBytes = readFileSync(new URL(import.meta.resolve("toolgate/toolgate.wasm")));
    const wasm = measureFile(wasmBytes);
    const base64 = measureFile(Buffer.from(wasmBytes.toString("base64")));
    const rows: Row[] = [{ name: "the wasm alone", measurements: wasm }];
    for (const entry of [...ENTRIES, ...SLIM_ENTRIES]) {
      const code = measureFile(await bundleEntry(entry));
      if (SLIM_ENTRIES.includes(entry)) {
        rows.push({ name: `\`${entry}\``, measurements: addSizes(code, wasm) });
      } else {
        rows.push({ name: `\`${entry}\` on Workers`, measurements: addSizes(code, wasm) });
        rows.push({ name: `\`${entry}\` in other bundles`, measurements: addSizes(code, base64) });
      }
    }
    return rows;
  },

  getTargets: ([wasm]) => [
    { name: "KB of wasm with brotli", value: Number(wasm?.measurements.brotli), max: 743 },
  ],
} satisfies Section;
