import assert from "node:assert/strict";
import { test } from "node:test";
import { parseToolInput } from "toolgate/input";
import { definitions, readInput, schema } from "./support.js";

const getValueAt = (root, path) => path.reduce((value, key) => value[key], root);

for (const [provider, definition] of Object.entries(definitions)) {
  test(`reads a ${provider} tool alone, in a list and in a request`, () => {
    const request = {
      model: "m",
      toolConfig: provider === "bedrock" ? { tools: [definition] } : { mode: "ANY" },
    };
    if (provider !== "bedrock") request.tools = [definition];
    for (const source of [
      definition,
      [definition],
      request,
      { jsonrpc: "2.0", result: { tools: [definition] } },
    ]) {
      const { tools } = readInput(source);
      assert.deepEqual(
        tools.map((tool) => [tool.kind, tool.name, tool.schema, tool.error]),
        [["function", "refund", schema, undefined]],
      );
      assert.deepEqual(getValueAt(source, tools[0].schemaPath), schema);
    }
  });
}

test("a schema whose properties are named like envelope fields is a bare schema", () => {
  const source = { title: "Search", type: "object", properties: { tools: {}, name: {}, parameters: {} } };
  const [tool] = readInput(source).tools;
  assert.deepEqual([tool.kind, tool.name, tool.schema], ["schema", "Search", source]);
});

test("a tool with a field that is named like a container is still a tool", () => {
  const { tools } = readInput([
    { ...definitions.mcp, tools: [] },
    { ...definitions.openai, config: {} },
  ]);
  assert.deepEqual(
    tools.map(({ extraFields }) => extraFields[0].key),
    ["tools", "config"],
  );
});

test("reads the output format of each protocol", () => {
  const requests = [
    { response_format: { type: "json_schema", json_schema: { name: "answer", schema } } },
    { type: "json_schema", json_schema: { name: "answer", schema } },
    { response_format: { type: "json_schema", json_schema: schema } },
    { text: { format: { type: "json_schema", name: "answer", schema } } },
    { type: "json_schema", schema },
    { output_config: { format: { type: "json_schema", schema } } },
    { generationConfig: { responseJsonSchema: schema } },
    { config: { responseJsonSchema: schema } },
    { outputConfig: { textFormat: { structure: { jsonSchema: { schema: JSON.stringify(schema) } } } } },
  ];
  for (const request of requests) {
    assert.deepEqual(
      readInput(request).tools.map((tool) => [tool.kind, tool.schema]),
      [["output-format", schema]],
    );
  }
});

test("reports each broken entry by its name or index", () => {
  const { tools } = readInput([
    definitions.mcp,
    { inputSchema: schema },
    definitions.mcp,
    { name: "dangling", inputSchema: { properties: { a: { $ref: "#/$defs/missing" } } } },
    { name: "misspelled", params: schema },
    7,
    { name: "no_arguments" },
  ]);
  assert.deepEqual(
    tools.map(({ label, error }) => [label, error?.code]),
    [
      ["refund", undefined],
      ["tools[1]", "tool-name"],
      ["refund", "duplicate-name"],
      ["dangling", "invalid-schema"],
      ["misspelled", "no-schema"],
      ["tools[5]", "not-a-tool"],
      ["no_arguments", undefined],
    ],
  );
});

test("locates paths in JSON Lines", () => {
  const text = `${JSON.stringify(definitions.mcp)}\r\n\r\n{"name": "other", "schema": {"type": "object"}}\r\n`;
  const { tools, locate } = readInput(text);
  const [second, first] = locate([tools[1].schemaPath, tools[0].path]);
  assert.deepEqual([first.line, second.line, second.column], [1, 3, 19]);
  assert.equal(text.slice(second.range.start, second.range.end), '{"type": "object"}');
});

test("a syntax error in JSON Lines has its range in the whole text", () => {
  const text = '{"name": "a"}\n{"name": "b"}\n{"name": "c", "name": "d"}';
  const { ok, issues } = parseToolInput(text);
  assert.equal(ok, false);
  assert.match(parseToolInput('{"name": "a"}\n{"name": ,}').feedback, /line 2, column 10/);
  assert.ok(issues[0].range.start >= text.lastIndexOf("\n"));
});

test("fails if there is no tool", () => {
  for (const text of [
    "",
    "[]",
    "{}",
    "[1, 2]",
    '{"id": 7}',
    '{"model": "m", "messages": []}',
    '{"tools": []}',
  ]) {
    assert.equal(parseToolInput(text).ok, false, text);
  }
});
