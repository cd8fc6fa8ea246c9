// Resolving the tool name that a model wrote.

import { test } from "node:test";
import { defineTool, toolkit } from "toolgate";
import { assertRows, object } from "../support/tables.js";

/** Each row is `[name, resolvedName]`, or `[name]` if no tool must match. */
function testNames(title, toolNames, rows) {
  const tools = toolNames.map((name) => defineTool({ name, schema: object({ tool: { default: name } }) }));
  const kit = toolkit(tools, { provider: "mcp" });
  test(title, () =>
    assertRows(
      rows,
      ([name]) => kit.parse(name, "{}").value?.tool,
      ([, expected]) => expected,
    ),
  );
}

testNames(
  "a name resolves without its template tokens, namespace and call index",
  ["pay", "refund"],
  [
    "pay<|channel|>commentary",
    "pay <|constrain|>json",
    "functions.pay<|channel|>commentary json<|message|>",
    "<|tool_call_begin|>functions.pay:0",
    "pay</tool_call>",
    "default_api.pay",
    "default_api:pay",
    "functions/pay",
    "tools.Pay",
    "pay:12",
  ].map((name) => [name, "pay"]),
);

testNames(
  "a name with another prefix, another tool or an argument in it does not resolve",
  ["pay", "refund"],
  [
    ["paypal.pay"],
    ["pay.cancel"],
    ["pay:preview"],
    ["refund<|channel|>commentary to=functions.pay"],
    ["pay<|tool_call_begin|>refund"],
    ["pay<arg_key>dry_run</arg_key><arg_value>true</arg_value>"],
    ['pay<|message|>{"dry_run": true}'],
    ["<|channel|>commentary"],
  ],
);

testNames(
  "a tool whose own name resembles markup is never confused with another",
  ["pay", "tools.pay", "send:1"],
  [["pay", "pay"], ["tools.pay", "tools.pay"], ["tools.pay:0"], ["send:2"], ["send"], ["SEND:1", "send:1"]],
);
