// Tests against the public corpora and the labelled argument texts.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { defineTool, parseJson } from "toolgate";
import { getCorpusPath, readJsonLines, readTools, skip } from "../support/corpus.js";
import { assertRows, createTool, summarizeResult } from "../support/tables.js";

const readCorpusFile = (...path) => readFileSync(getCorpusPath(...path), "utf8");
const listJsonFiles = (path, options) =>
  readdirSync(getCorpusPath(path), options).filter((name) => name.endsWith(".json"));

test("parse returns the expected value or reason for every labelled argument text", { skip }, () => {
  const parseRow = ({ tool: name = "tool", schema, raw, finishReason }) => {
    const result = defineTool({ name, schema }).parse(raw, { finishReason });
    return result.ok ? { value: result.value } : { reject: result.reason };
  };
  assertRows(readJsonLines("arguments.jsonl"), parseRow, (row) => row.expect);
  // Any reason is safe for these, except that only truncated text may be reported as truncated.
  const simplify = (outcome) => (outcome.reject ? { isTruncated: outcome.reject === "truncated" } : outcome);
  assertRows(
    readJsonLines("arguments-2.jsonl"),
    (row) => simplify(parseRow(row)),
    (row) => simplify(row.expect),
  );
});

test("parseJson matches JSON.parse on JSONTestSuite, except for duplicate keys", { skip }, () => {
  const readCase = (name) => readCorpusFile("json-parsing", name);
  const documentedExceptions = {
    "y_object_duplicated_key.json": "ambiguous/duplicate-key",
    "y_object_duplicated_key_and_value.json": [{ a: "b" }, "duplicate-key"],
  };
  assertRows(
    listJsonFiles("json-parsing"),
    (name) => summarizeResult(parseJson(readCase(name))),
    (name) => documentedExceptions[name] ?? [JSON.parse(readCase(name))],
  );
});

describe("the JSON Schema Test Suite", { skip }, () => {
  const suite = "json-schema-test-suite";
  const drafts = {
    draft4: "http://json-schema.org/draft-04/schema#",
    draft7: "http://json-schema.org/draft-07/schema#",
    "draft2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
  };
  const schemas = Object.fromEntries(
    listJsonFiles(`${suite}/remotes`, { recursive: true }).map((name) => [
      `http://localhost:1234/${name}`,
      JSON.parse(readCorpusFile(suite, "remotes", name)),
    ]),
  );

  /** Runs the suite's tests in `directory`. Returns the names of those that fail, and the total count. */
  function runSuite(draft, directory, formats) {
    const failed = [];
    let count = 0;
    for (const file of listJsonFiles(`${suite}/tests/${draft}/${directory}`)) {
      for (const { description, schema, tests } of JSON.parse(
        readCorpusFile(suite, "tests", draft, directory, file),
      )) {
        const schemaWithDraft = typeof schema === "object" ? { $schema: drafts[draft], ...schema } : schema;
        const { validate } = createTool(schemaWithDraft, { formats, schemas });
        const failures = tests.filter(({ data, valid }) => validate(data).ok !== valid);
        failed.push(...failures.map((failure) => `${file}: ${description}: ${failure.description}`));
        count += tests.length;
      }
    }
    return { failed, count };
  }

  for (const draft of Object.keys(drafts)) {
    test(`validate passes the ${draft} tests`, (t) => {
      const { failed, count } = runSuite(draft, ".", false);
      assert.deepEqual(failed, []);
      assert.ok(count > 600);
      t.diagnostic(`${count - failed.length} of ${count}`);
    });
  }

  test("validate passes the optional `format` tests, except the two files that need IDNA tables", () => {
    const files = runSuite("draft2020-12", "optional/format", true).failed.map((name) => name.split(":")[0]);
    assert.deepEqual([...new Set(files)], ["idn-email.json", "idn-hostname.json"]);
  });
});

describe("corpus tools", { skip }, () => {
  const tools = readTools().map((record) => ({
    ...record,
    ...createTool(record.schema, { defaults: false }),
  }));
  const getLabelledValues = (label) =>
    tools.flatMap(({ id, validate, parse, [label]: values }) =>
      values.map((value) => ({ id, value, validate, parse })),
    );

  test("validate agrees with every label", () => {
    for (const label of ["valid", "invalid"]) {
      assertRows(
        getLabelledValues(label),
        ({ validate, value }) => validate(value).ok,
        () => label === "valid",
      );
    }
  });

  test('parse returns a valid instance unchanged, or reports only "unknown-key"', () => {
    for (const { id, parse, value } of getLabelledValues("valid")) {
      const result = parse(JSON.stringify(value));
      if (result.ok) assert.deepEqual(summarizeResult(result), [value], id);
      else assert.deepEqual([...new Set(result.issues.map((issue) => issue.code))], ["unknown-key"], id);
    }
  });

  test("parse either repairs an invalid instance and lists the repairs, or returns specific feedback", () => {
    for (const { id, parse, validate, value } of getLabelledValues("invalid")) {
      const result = parse(JSON.stringify(value));
      if (result.ok) assert.ok(result.repairs.length > 0 && validate(result.value).ok, id);
      else assert.ok(result.feedback.length <= 600 && !result.feedback.includes("breaks a rule"), id);
    }
  });
});
