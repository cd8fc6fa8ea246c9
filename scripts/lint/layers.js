// Fails if a module imports from a higher layer, or from another module of its own layer. Biome's
// `noImportCycles` checks for cycles between TypeScript files.

import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fail, root } from "../shell.js";

/**
 * @typedef {object} SourceTree
 * @property {string} pattern A glob of the source files.
 * @property {string[][]} layers The top-level modules, lowest layer first.
 * @property {(path: string, source: string) => string[]} findImports Returns the imported top-level modules.
 */

/** @type {SourceTree} */
export const TYPESCRIPT_TREE = {
  pattern: "js/**/*.ts",
  layers: [
    ["types"],
    ["util"],
    ["bindings"],
    ["schema"],
    ["tool"],
    ["protocols"],
    ["execution"],
    ["toolkit"],
    ["retry"],
    ["relay", "gateway", "ai-sdk", "mcp", "input"],
    ["cli"],
    ["loaders"],
    ["entries"],
  ],
  findImports: findTypeScriptImports,
};

/** @type {SourceTree} */
export const RUST_TREE = {
  pattern: "src/**/*.rs",
  layers: [
    ["string_enum"],
    ["budget"],
    ["finish_reason"],
    ["text"],
    ["json"],
    ["schema"],
    ["diagnostics"],
    ["normalize"],
    ["provider"],
    ["codec"],
    ["convert"],
    ["lint"],
    ["stream"],
    ["text_calls"],
    ["tool"],
    ["api"],
    ["bindings", "internals"],
    ["lib"],
  ],
  findImports: findRustImports,
};

/** `#[macro_export]` puts a macro at the crate root, whichever module defines it. */
const MODULE_BY_EXPORTED_MACRO = new Map([["object", "json"]]);

/**
 * Returns one message for each module that the file at `path` imports against the order of the layers.
 * @param {SourceTree} tree
 * @param {string} path Relative to the repository root.
 * @param {string} source
 */
export function findLayerViolations({ layers, findImports }, path, source) {
  const getLayerIndex = (/** @type {string} */ name) => layers.findIndex((layer) => layer.includes(name));
  const importer = getTopLevelModule(path);
  const importerIndex = getLayerIndex(importer);
  if (importerIndex === -1) return [`${path}: "${importer}" has no layer in scripts/lint/layers.js`];

  // A name without a layer is re-exported by the crate root, which would hide the module it comes from.
  return [...new Set(findImports(path, source))]
    .filter((name) => name !== importer && !layers.slice(0, importerIndex).flat().includes(name))
    .map((name) => `${path}: "${importer}" imports "${name}", which is not in a lower layer`);
}

/** @param {string} path Such as `js/tool/define.ts` or `src/budget.rs`. */
function getTopLevelModule(path) {
  return posix.parse(path.split("/")[1] ?? "").name;
}

/** @type {SourceTree["findImports"]} */
function findTypeScriptImports(path, source) {
  return source
    .matchAll(/\b(?:from|import)[\s(]*"(\.[^"]*\.ts)"/g)
    .map(([, specifier = ""]) => getTopLevelModule(posix.join(path, "..", specifier)))
    .toArray();
}

/** @type {SourceTree["findImports"]} */
function findRustImports(path, source) {
  // Comments and string literals are removed. Character literals are matched so that `'"'` opens no string.
  const code = source.replace(/\/\/.*|\br(#*)"[\s\S]*?"\1|'\\?"'|"(?:\\[\s\S]|[^"\\])*"/g, "");
  const moduleDepth = path.replace(/\/mod\.rs$/, "").split("/").length - 1;
  // Only unindented `use super::` counts: in an inline module, `super` is one level deeper.
  const rootPrefix = new RegExp(`\\bcrate::|^(?:pub\\S* )?use (?:super::){${moduleDepth}}`, "gm");
  return code
    .matchAll(rootPrefix)
    .flatMap((match) => readFirstSegments(code.slice(match.index + match[0].length)))
    .map((name) => MODULE_BY_EXPORTED_MACRO.get(name) ?? name)
    .toArray();
}

/**
 * Returns `a` for `a::b`, and `a` and `d` for `{a::{b, c}, d}`.
 * @param {string} code Starts with a Rust path or use tree.
 */
function readFirstSegments(code) {
  const segments = [];
  let depth = 0;
  let previousToken = "{";
  for (const [token] of code.matchAll(/\w+|\S/g)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (depth <= 1 && (previousToken === "{" || previousToken === ",")) segments.push(token);
    if (depth === 0) break;
    previousToken = token;
  }
  return segments;
}

if (import.meta.main) {
  const violations = [TYPESCRIPT_TREE, RUST_TREE].flatMap((tree) =>
    globSync(tree.pattern, { cwd: root })
      .sort()
      .flatMap((path) => findLayerViolations(tree, path, readFileSync(join(root, path), "utf8"))),
  );
  if (violations.length > 0) fail(`imports violate the layer order:\n${violations.join("\n")}`);
}
