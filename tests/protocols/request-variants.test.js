// The parts of a request that only one protocol has.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sanitizeHistory } from "../../js/protocols/history.ts";
import { listTools } from "../../js/protocols/http-protocol.ts";
import { createCall, createChatCompletion, deepFreeze } from "../support/provider-formats.js";
import { createAdapterFixture, protocolNames } from "./support.js";

const [chat, responses, anthropic, gemini] = protocolNames.map((name) => createAdapterFixture(name).protocol);
const schema = { type: "object" };

/** Returns the JSON of `request` after every function and every reference is renamed to upper case. */
function renameTools(protocol, request) {
  const mapper = {
    mapTool: (tool) => ({ ...tool, name: tool.name.toUpperCase() }),
    mapName: ({ name }) => name.toUpperCase(),
    mapArguments: (_tool, input) => ({ encoded: input }),
  };
  return JSON.stringify(protocol.mapTools(deepFreeze(request), mapper));
}

test("Responses: tools are found in namespaces and in input items", () => {
  const createRequest = (name) => {
    const tool = { type: "function", name, parameters: schema };
    const reference = { type: "function", name };
    return {
      tools: [
        { type: "namespace", name: "crm", tools: [tool] },
        { type: "custom", name: "shell" },
      ],
      input: [
        { type: "additional_tools", tools: [tool] },
        { type: "tool_search_output", tools: [tool] },
        {
          type: "configuration_update",
          tools: { add: [{ definition: tool }, { reference }], remove: [reference] },
        },
      ],
    };
  };
  assert.equal(renameTools(responses, createRequest("pay")), JSON.stringify(createRequest("PAY")));
  assert.deepEqual(
    listTools(responses, createRequest("pay")).map(({ namespace, isFunction }) => namespace ?? isFunction),
    ["crm", false, true, true, true],
  );
});

test("Messages: inline definitions, references and examples are converted, and other fields stay", () => {
  const createRequest = (name, example) => {
    const tool = {
      name,
      input_schema: schema,
      input_examples: [example],
      cache_control: { type: "ephemeral" },
    };
    const content = [
      { type: "tool_addition", tool: { type: "tool_definition", definition: tool } },
      { type: "tool_removal", tool: { type: "tool_reference", name } },
      { type: "tool_result", content: [{ type: "tool_reference", tool_name: name }] },
    ];
    return { tools: [tool, { type: "bash_20250124", name: "bash" }], messages: [{ role: "user", content }] };
  };
  assert.equal(
    renameTools(anthropic, createRequest("pay", { a: 1 })),
    JSON.stringify(createRequest("PAY", { encoded: { a: 1 } })),
  );
});

test("Gemini: snake case and single elements are read, and schemas are not renamed", () => {
  const parameters = { type: "OBJECT", properties: { due_date: { type: "STRING" } } };
  const request = gemini.normalizeRequest({
    tools: { function_declarations: { name: "pay", parameters } },
    tool_config: { function_calling_config: { mode: "none" } },
    generation_config: { max_output_tokens: 9, response_json_schema: parameters },
  });
  const { toolChoice, tokenLimit } = gemini.readConstraints(request);
  assert.deepEqual([toolChoice.mode, tokenLimit], ["none", 9]);
  assert.deepEqual(
    [listTools(gemini, request)[0].schema, gemini.describeRequest(request, "").outputFormat.schema],
    [parameters, parameters],
  );
});

test("each feature that prevents validation is reported", () => {
  const formatUpdate = { type: "configuration_update", text: { format: { type: "text" } } };
  for (const [protocol, request, param = Object.keys(request)[0]] of [
    [chat, { functions: [{ name: "pay" }] }],
    [chat, { n: 2 }],
    [responses, { background: true }],
    [responses, { prompt: { id: "pmpt_1" } }],
    [responses, { input: [formatUpdate] }],
    [gemini, { cachedContent: "cachedContents/1" }],
    [gemini, { generationConfig: { candidateCount: 2 } }, "candidateCount"],
    [
      gemini,
      { toolConfig: { functionCallingConfig: { streamFunctionCallArguments: true } } },
      "streamFunctionCallArguments",
    ],
  ]) {
    assert.deepEqual(
      protocol.describeRequest(request, "").issues.map((issue) => issue.param),
      [param],
    );
  }
});

test("server state is reported", () => {
  const requests = [
    [responses, {}],
    [responses, { store: false }],
    [responses, { conversation: "conv_1" }],
    [anthropic, { thread: { type: "create" } }],
  ];
  assert.deepEqual(
    requests.map(([protocol, request]) => protocol.describeRequest(request, "").serverState),
    ["chained", "none", "appended", "appended"],
  );
});

test("Chat: a Gemini model receives a signature on the first call of another model's turn", () => {
  const { message } = createChatCompletion([createCall("a", {}), createCall("b", {})]).choices[0];
  const getSignatures = (model) =>
    sanitizeHistory(chat, [message], { quirks: {}, model })[0].tool_calls.map(
      (call) => call.extra_content?.google.thought_signature,
    );
  assert.deepEqual(getSignatures("gemini-3-pro"), ["skip_thought_signature_validator", undefined]);
  assert.deepEqual(getSignatures("qwen3"), [undefined, undefined]);
});

test("Messages: leading system messages become `system`", () => {
  const user = { role: "user", content: "Pay." };
  const request = anthropic.createRequest({}, "m", [{ role: "system", content: "Be brief." }, user]);
  assert.deepEqual([request.system, request.messages], ["Be brief.", [user]]);
});
