import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build } from "esbuild";
import { fail, root, tryCommand } from "../shell.js";
import { copyDirectory, distDirectory, listFiles, runIfChanged } from "./files.js";

const INPUTS = ["js", "dist/wasm", "package.json", "tsconfig.base.json", "scripts/build/typescript.js"];

/** @satisfies {import("esbuild").BuildOptions} */
const COMMON_OPTIONS = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  target: "es2025",
  tsconfigRaw: {},
};

/** Compiles js/ into dist/: one declaration file per source file, and the code in a few bundles. */
export async function compileTypeScript() {
  if (!existsSync(join(distDirectory, "wasm/glue.js")))
    fail("dist/wasm is missing: run `npm run build` first");

  await runIfChanged(join(distDirectory, ".stamp"), INPUTS, async (outputDirectory) => {
    // tsc emits despite type errors. That output is kept, so that unfinished code can be run.
    const status = tryCommand("tsc", [
      "--project",
      "js",
      "--emitDeclarationOnly",
      "--outDir",
      outputDirectory,
    ]);
    await Promise.all([bundleEntries(outputDirectory), bundleExecutable(outputDirectory)]);
    copyDirectory(outputDirectory, distDirectory);
    await bundleStandalone(outputDirectory);
    copyDirectory(outputDirectory, distDirectory);
    removeStaleFiles(outputDirectory);
    if (status !== 0) fail("js/ has type errors; dist/ was still written");
  });
}

/**
 * Node takes longer to resolve and link dozens of small modules than to compile the wasm.
 * @param {string} outdir
 */
async function bundleEntries(outdir) {
  const loaders = ["inline", "workerd", "edge-light"].map((name) => `js/loaders/${name}.ts`);
  await build({
    ...COMMON_OPTIONS,
    // The bindings are not exported. The tests access the wasm's memory and the stream filter through them.
    entryPoints: ["js/entries/*.ts", ...loaders, "js/bindings/instance.ts", "js/bindings/text-calls.ts"],
    outdir,
    splitting: true,
    chunkNames: "chunks/[hash]",
    packages: "external",
    external: ["#wasm", "#base64", "../wasm/toolgate.wasm*"],
  });
  // Bundling would replace its `require` with a wrapper, which the user's bundler does not follow.
  await build({ absWorkingDir: root, entryPoints: ["js/loaders/node.ts"], outdir: join(outdir, "loaders") });
}

/**
 * The executable's libraries are bundled, so that a user of the library does not install them. It imports the
 * package by name, and so adds no chunk to the library's entries.
 * @param {string} outputDirectory
 */
async function bundleExecutable(outputDirectory) {
  const outdir = join(outputDirectory, "cli");
  const { metafile } = await build({
    ...COMMON_OPTIONS,
    entryPoints: ["js/cli/main.ts"],
    outdir,
    platform: "node",
    target: "node26",
    external: ["toolgate", "@modelcontextprotocol/client"],
    // It removes the libraries' comments too.
    minifyWhitespace: true,
    lineLimit: 120,
    metafile: true,
  });
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = Array.from(packages, (directory) => {
    const [license] = globSync(`${directory}/LICENSE*`, { cwd: root });
    if (!license) return fail(`${directory} is bundled, but has no LICENSE file`);
    return `${directory.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, license), "utf8")}`;
  });
  writeFileSync(join(outdir, "LICENSES.txt"), notices.join("\n\n"));
}

/**
 * A page without a bundler cannot resolve `#wasm`. The base64 stays in its own file, by a relative
 * path, so that the package contains one copy.
 * @param {string} outdir
 */
async function bundleStandalone(outdir) {
  await build({
    ...COMMON_OPTIONS,
    entryPoints: { standalone: "dist/entries/index.js" },
    outdir,
    minify: true,
    keepNames: true,
    plugins: [
      {
        name: "shared-base64",
        setup: (bundler) =>
          bundler.onResolve({ filter: /^#base64$/ }, () => ({ path: "./wasm/base64.js", external: true })),
      },
    ],
  });
}

/**
 * Removes files that only earlier builds wrote, which `npm pack` would otherwise ship.
 * @param {string} outputDirectory
 */
function removeStaleFiles(outputDirectory) {
  for (const file of listFiles(distDirectory)) {
    const name = relative(distDirectory, file);
    if (!name.startsWith(`wasm${sep}`) && !existsSync(join(outputDirectory, name)))
      rmSync(file, { force: true });
  }
}
