import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.js";

const SPECIFIER = /(?:^import |^(?:import|export) .* from |\bimport\()"([^"]+)"/gm;

/** Returns the packages imported by the files in dist/ that have this `extension`, except the executable. */
function getImportedPackages(extension) {
  const specifiers = globSync(`dist/**/*.${extension}`, { cwd: root, exclude: ["dist/cli/**"] }).flatMap(
    (file) => Array.from(readFileSync(join(root, file), "utf8").matchAll(SPECIFIER), (match) => match[1]),
  );
  assert.ok(specifiers.some((specifier) => specifier.startsWith("../")));
  return specifiers.filter((specifier) => !/^[.#]/.test(specifier));
}

test("the built JavaScript imports only packages listed in `dependencies`", () => {
  const { dependencies = {} } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.deepEqual(
    getImportedPackages("js").filter((name) => !(name in dependencies)),
    [],
  );
});

test("the type declarations import no package", () => assert.deepEqual(getImportedPackages("d.ts"), []));
