import { type Schema, toolkit } from "toolgate";
import { type Benchmark, containsValue, type Implementation } from "../benchmark.ts";
import { cfworker, createTool, zod } from "../implementations.ts";
import { getSpeedupsByTag, type Section } from "../section.ts";
import { type ChatResponse, createResponse } from "../workloads/responses.ts";
import { measureValidCalls } from "../workloads/valid-calls.ts";

function createReader(schema: Schema) {
  const kit = toolkit([createTool(schema)], { provider: "openai" });
  return (response: ChatResponse) => {
    const [call] = kit.read(response).calls;
    return call?.ok && call.value;
  };
}

/** The peers do not check the finish reason, the call's name or its id. */
function readWith(implementation: Implementation): Implementation<ChatResponse> {
  return (testSchema) => {
    const parse = implementation(testSchema);
    return ({ choices }) => choices[0].message.tool_calls.map((call) => parse(call.function.arguments))[0];
  };
}

const benchmark: Benchmark<ChatResponse> = {
  implementations: {
    toolgate: ({ schema }) => createReader(schema),
    "toolgate with zod": (testSchema) => createReader(testSchema.zod()),
    zod: readWith(zod),
    cfworker: readWith(cfworker),
  },
  createInput: createResponse,
  isCorrect: containsValue,
};

export default {
  title: "`kit.read` of a response with one call",
  unit: "µs",
  workerd: true,
  measure: ({ tools }) => measureValidCalls(benchmark, tools),
  getTargets: (rows) => [
    ...getSpeedupsByTag(rows, "toolgate", "zod", 1),
    ...getSpeedupsByTag(rows, "toolgate", "cfworker"),
    ...getSpeedupsByTag(rows, "toolgate with zod", "zod"),
  ],
} satisfies Section;
