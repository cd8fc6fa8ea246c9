import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { distDirectory, runIfChanged, writeFileAtomic } from "./files.js";

const GLUE_TYPES = `import type * as bindings from "./bindings.js";
import type * as constants from "./constants.js";

export type { ConversionOptions, ToolConfig, WireSchemaConfig } from "./bindings.js";

export type Glue = Omit<typeof bindings, "default" | "initSync" | keyof typeof constants> & { memory: WebAssembly.Memory };

/** A new instance of the module, sharing no state with any other. */
export function instantiate(module: WebAssembly.Module): Glue;
`;

/**
 * Writes dist/wasm/ from wasm-bindgen's output: the module as a file and as base64, its glue, and
 * the constants that are generated from Rust.
 * @param {string} source
 */
export async function embedWasm(source) {
  const target = join(distDirectory, "wasm");
  await runIfChanged(join(target, ".stamp"), [source, "scripts/build/embed.js"], async () => {
    const wasm = readFileSync(join(source, "toolgate_bg.wasm"));
    const declarations = readFileSync(join(source, "toolgate.d.ts"), "utf8");
    const constants = extractConstants(declarations);
    const files = {
      "toolgate.wasm": wasm,
      "base64.js": `export const base64 = "${wasm.toString("base64")}";\n`,
      "base64.d.ts": "export const base64: string;\n",
      "glue.js": await bundleGlueFactory(source),
      "glue.d.ts": GLUE_TYPES,
      "bindings.d.ts": declarations,
      "constants.js": constants.code,
      "constants.d.ts": constants.declarations,
    };
    for (const [name, content] of Object.entries(files)) writeFileAtomic(join(target, name), content);
  });
}

/**
 * wasm-bindgen keeps its one instance in module-level variables, so an instance that has trapped
 * could never be replaced. Bundled into the body of a function, they become local to each call.
 * Bundling also tree-shakes the asynchronous loader, whose `fetch` and URL break some bundlers.
 * @param {string} source
 */
async function bundleGlueFactory(source) {
  const { metafile } = await build({
    entryPoints: [join(source, "toolgate.js")],
    format: "esm",
    metafile: true,
    write: false,
  });
  const names = Object.values(metafile.outputs)
    .flatMap((output) => output.exports)
    .filter((name) => name !== "default" && name !== "initSync");

  const { outputFiles } = await build({
    stdin: {
      // No name from Rust starts with `$`.
      contents: `
        import { initSync, ${names} } from "./toolgate.js";
        $glue = { memory: initSync({ module: $module }).memory, ${names} };`,
      resolveDir: source,
    },
    absWorkingDir: source,
    banner: { js: "export function instantiate($module) {\nlet $glue;" },
    footer: { js: "return $glue;\n}" },
    bundle: true,
    format: "esm",
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/**
 * Extracts the declarations of src/bindings/typescript.rs as a module that works without a wasm instance.
 * The declared type of each constant is a literal, which is also its value.
 * @param {string} source
 */
function extractConstants(source) {
  const declarations = source.match(/^\/\/ begin constants\n(.*)^\/\/ end constants$/ms)?.[1];
  if (!declarations)
    throw new Error("toolgate.d.ts has no constants section; see src/bindings/typescript.rs");
  const constants = declarations.matchAll(/^export const (\w+): (?:readonly )?(.+);$/gm);
  const code = Array.from(constants, ([, name, value]) => `export const ${name} = ${value};\n`).join("");
  return { declarations, code };
}
