import assert from "node:assert/strict";
import { test } from "node:test";
import { findLayerViolations, RUST_TREE, TYPESCRIPT_TREE } from "../../scripts/lint/layers.js";

/** Each row is a path, its source, and the imported modules that must be reported. */
const CASES = [
  ["js/tool/a.ts", 'import { b } from "../schema/b.ts"; import { c } from "./c.ts";', []],
  ["js/tool/a.ts", 'import type { B } from "../toolkit/b.ts";', ["toolkit"]],
  ["js/tool/a.ts", 'export * from "../relay/b.ts";', ["relay"]],
  ["js/tool/a.ts", 'import "../relay/b.ts";', ["relay"]],
  ["js/tool/a.ts", 'type B = import("../relay/b.ts").B;', ["relay"]],
  ["js/relay/nested/a.ts", 'import { b } from "../../gateway/b.ts";', ["gateway"]],
  ["src/schema/a.rs", "use crate::json::Value;\nuse super::graph;", []],
  ["src/schema/a.rs", "use crate::{json::{tool, b}, lint::C, stream};", ["lint", "stream"]],
  ["src/schema/a.rs", "fn a() { crate::tool::b(c, d) }", ["tool"]],
  ["src/schema/a.rs", "use super::super::tool;", ["tool"]],
  ["src/schema/mod.rs", "use super::tool;", ["tool"]],
  ["src/budget.rs", "use super::json;", ["json"]],
  ["src/schema/a.rs", "use crate::object;", []],
  ["src/text/a.rs", "use crate::object;", ["json"]],
  ["src/schema/a.rs", "use crate::Tool;", ["Tool"]],
  ["src/schema/mod.rs", "/// [`crate::tool`]\nmod tests {\n    use super::a;\n}", []],
  ["src/schema/a.rs", `fn a() { b('"', "http://c", crate::tool::d, "crate::api") }`, ["tool"]],
];

for (const [path, source, expected] of CASES) {
  test(`${path} with ${JSON.stringify(source)} violates [${expected}]`, () => {
    const violations = findLayerViolations(path.endsWith(".rs") ? RUST_TREE : TYPESCRIPT_TREE, path, source);
    assert.deepEqual(
      violations.map((message) => message.match(/imports "(.+)"/)[1]),
      expected,
    );
  });
}

test("a module without a layer is reported", () => {
  assert.match(findLayerViolations(TYPESCRIPT_TREE, "js/extra.ts", "")[0], /"extra" has no layer/);
});
