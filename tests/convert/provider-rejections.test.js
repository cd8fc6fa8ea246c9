// Schemas that providers have been reported to reject.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lint } from "toolgate";
import { readJsonLines, skip } from "../support/corpus.js";
import { convertSchema, targets, wrapDefinition } from "../support/targets.js";

const IDS_BY_LINT_CODE = {
  "no-items": ["R01", "R25"],
  "root-combinator": ["R02", "R13"],
  "invalid-schema": ["R03", "R15", "R16", "R30", "R33"],
  "unsupported-pattern": ["R04", "R05"],
  "unsupported-keyword": ["R06", "R09", "R10", "R19", "R20", "R21", "R31", "R36", "R38"],
  sibling: ["R07", "R17", "R26", "R27"],
  "ref-target": ["R08"],
  "open-object": ["R11"],
  "strict-omitted": ["R12"],
  "property-name": ["R14", "R35"],
  "request-budget": ["R18"],
  "enum-member": ["R22", "R23"],
  "undeclared-required": ["R24"],
  recursion: ["R28"],
  "schema-budget": ["R29"],
  "root-type": ["R32", "R34"],
  "boolean-schema": ["R37"],
};

const rows = readJsonLines("rejections.jsonl");
const rejections = rows.filter((row) => row.target !== "converter");

test("every recorded provider rejection maps to a lint code", { skip }, () => {
  assert.deepEqual(Object.values(IDS_BY_LINT_CODE).flat().sort(), rejections.map((row) => row.id).sort());
});

for (const { id, target: name, schema } of rejections) {
  test(`lint flags ${id} for ${name}, and reports nothing after conversion`, () => {
    const provider = name.replace(/-(strict|chat|parameters|json-schema)$/, "");
    const target = { provider, strict: name.endsWith("-strict") };
    const findings = lint([wrapDefinition(name === "gemini-parameters" ? name : provider, schema)], target);
    const expectedCode = Object.keys(IDS_BY_LINT_CODE).find((code) => IDS_BY_LINT_CODE[code].includes(id));
    assert.ok(
      findings.some((finding) => finding.code === expectedCode),
      JSON.stringify(findings),
    );
    assert.deepEqual(lint(convertSchema(schema, target).kit.definitions, target), []);
  });
}

test("schemas that other converters corrupt round-trip without data loss", { skip }, () => {
  const values = { R39: { stock: { bolts: 3 } }, R40: { pattern: "cable", yarn: "wool" } };
  for (const { id, schema } of rows.filter((row) => row.target === "converter")) {
    for (const target of targets) {
      const { kit } = convertSchema(schema, target);
      assert.deepEqual(kit.parse("t", kit.encode("t", values[id])).value, values[id]);
    }
  }
});
