import assert from "node:assert/strict";
import { test } from "node:test";
import { providers } from "toolgate";
import { convertInput, lintInput } from "toolgate/input";
import { definitions, readInput, schema, summarizeDiagnostics } from "./support.js";

const lintSource = (source, provider, strict) =>
  summarizeDiagnostics(lintInput(readInput(source), { provider, strict }));

test("each provider accepts its own envelope, and rejects the others", () => {
  for (const [author, definition] of Object.entries(definitions)) {
    const input = readInput({ model: "m", tools: [definition] });
    for (const provider of Object.keys(definitions)) {
      const findings = lintInput(input, { provider }).filter(({ isWarning }) => !isWarning);
      const expected = provider === author ? [] : [["envelope", true]];
      assert.deepEqual(
        findings.map(({ code, isOtherProtocol }) => [code, isOtherProtocol]),
        expected,
      );
    }
  }
});

test("a listing and a bare schema get the provider's envelope", () => {
  for (const provider of Object.keys(definitions)) {
    assert.deepEqual(lintSource({ tools: [definitions.mcp] }, provider), []);
    assert.deepEqual(lintSource(schema, provider), []);
  }
});

test("a tool's own `strict` overrides the option", () => {
  const tool = { type: "function", function: { ...definitions.openai.function, strict: true } };
  assert.deepEqual(lintSource(tool, "openai", false).toSorted(), [
    "refund: not-required",
    "refund: open-object",
  ]);
  assert.equal(convertInput(readInput(tool), { provider: "openai" }).tools.value[0].function.strict, true);
  const { changes } = convertInput(readInput(tool), { provider: "openai", strict: false });
  assert.deepEqual(summarizeDiagnostics(changes), ["refund: strict"]);
});

test("every provider reports each broken tool once, and conversion skips it", () => {
  const dangling = {
    name: "dangling",
    description: "d",
    inputSchema: { type: "object", properties: { a: { $ref: "#/$defs/x" } } },
  };
  const input = readInput([
    definitions.mcp,
    definitions.mcp,
    { description: "d", inputSchema: schema },
    dangling,
  ]);
  for (const provider of providers) {
    const findings = summarizeDiagnostics(lintInput(input, { provider }));
    const expected = ["refund: duplicate-name", "tools[2]: tool-name", "dangling: invalid-schema"];
    assert.deepEqual(
      findings.filter((finding) => expected.includes(finding)),
      expected,
      provider,
    );
    assert.deepEqual(summarizeDiagnostics(convertInput(input, { provider }).skipped), expected);
  }
});

test("129 tools are a finding and a conversion error only where they exceed the limit", () => {
  const source = Array.from({ length: 129 }, (_, index) => ({ ...definitions.mcp, name: `t${index}` }));
  assert.deepEqual(lintSource(source, "openai"), ["t128: too-many-tools"]);
  const { tools, error } = convertInput(readInput(source), { provider: "openai" });
  assert.deepEqual([tools, /128/.test(error)], [undefined, true]);
  assert.equal(convertInput(readInput(source), { provider: "anthropic" }).tools.value.length, 129);
});

test("built-in tools and extra fields stay in their own protocol, and are reported in any other", () => {
  const annotations = { readOnlyHint: true };
  const cases = [
    [
      "anthropic",
      [
        { type: "bash_20250124", name: "bash" },
        { ...definitions.anthropic, cache_control: { type: "ephemeral" } },
      ],
      ["bash"],
      1,
    ],
    ["gemini", [definitions.gemini, { googleSearch: {} }], ["googleSearch"], 0],
    ["bedrock", [definitions.bedrock, { cachePoint: { type: "default" } }], ["cachePoint"], 0],
    ["mcp", [{ ...definitions.mcp, annotations, outputSchema: schema }], [], 2],
    [
      "openai-responses",
      [
        { type: "web_search" },
        { type: "namespace", name: "billing", tools: [definitions["openai-responses"]] },
      ],
      ["web_search"],
      1,
    ],
  ];
  for (const [provider, source, skippedNames, omittedCount] of cases) {
    const input = readInput(source);
    const same = convertInput(input, { provider });
    assert.deepEqual([same.tools.value, same.skipped, same.omittedFields], [source, [], []]);
    const other = convertInput(input, { provider: "openai" });
    assert.equal(other.tools.value.length, 1);
    assert.deepEqual(
      other.skipped.map(({ tool }) => tool.name),
      skippedNames,
    );
    assert.equal(other.omittedFields.length, omittedCount);
  }
});

test("a large integer keeps its digits", () => {
  const input = readInput(
    '{"type": "object", "properties": {"id": {"type": "integer", "maximum": 9223372036854775807}}}',
  );
  for (const provider of providers) {
    assert.doesNotMatch(JSON.stringify(convertInput(input, { provider }).tools.value), /9223372036854776000/);
  }
  assert.match(JSON.stringify(convertInput(input, { provider: "mcp" }).tools.value), /9223372036854775807/);
});

test("a request with only `response_format` is linted and converted as an output format", () => {
  const source = {
    model: "m",
    response_format: { type: "json_schema", json_schema: { name: "order", strict: true, schema } },
  };
  assert.deepEqual(lintSource(source, "openai").toSorted(), ["order: not-required", "order: open-object"]);
  const { tools, outputFormat } = convertInput(readInput(source), { provider: "openai-responses" });
  assert.equal(tools, undefined);
  assert.deepEqual(
    [outputFormat.name, outputFormat.value.name, outputFormat.value.strict],
    ["text.format", "order", true],
  );
});

const listErrorCodes = (source, provider) =>
  lintInput(readInput(source), { provider }).flatMap(({ code, isWarning }) => (isWarning ? [] : [code]));

test("a bare schema is an error in a list of tools, but not in a list of schemas", () => {
  for (const source of [{ model: "m", tools: [schema] }, { tools: [schema] }, [definitions.openai, schema]]) {
    assert.deepEqual(listErrorCodes(source, "openai"), ["envelope"]);
  }
  assert.deepEqual(listErrorCodes([schema, schema], "openai"), []);
});

test("a built-in tool beside Chat functions is accepted only by a server that may have one", () => {
  const source = [definitions.openai, { type: "web_search" }];
  for (const provider of ["openai", "deepseek", "vllm"]) {
    assert.deepEqual(listErrorCodes(source, provider), ["envelope"]);
    assert.equal(convertInput(readInput(source), { provider }).skipped[0].code, "built-in");
  }
  for (const provider of ["mistral", "generic"]) assert.deepEqual(listErrorCodes(source, provider), []);
});
