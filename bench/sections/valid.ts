import { containsValue, getText } from "../benchmark.ts";
import { ajv, cfworker, jsonParse, toolgate, toolgateWithZod, zod } from "../implementations.ts";
import { getSpeedupsByTag, type Section } from "../section.ts";
import { messages, openRecords, unions } from "../workloads/generated.ts";
import { measureValidCalls } from "../workloads/valid-calls.ts";

export default {
  title: "`parse` of text",
  unit: "µs",
  workerd: true,

  measure({ runtime, tools }) {
    const implementations = {
      toolgate,
      "toolgate with zod": toolgateWithZod,
      zod,
      cfworker,
      "JSON.parse": jsonParse,
      // workerd forbids the code generation that ajv needs during a request.
      ...(runtime === "Node" && { ajv }),
    };
    const benchmark = { implementations, createInput: getText, isCorrect: containsValue };
    return measureValidCalls(benchmark, tools, [openRecords, unions, messages]);
  },

  getTargets: (rows, runtime) => [
    ...getSpeedupsByTag(rows, "toolgate", "zod", runtime === "Node" ? 1.5 : 1.25),
    ...getSpeedupsByTag(rows, "toolgate", "cfworker"),
    ...getSpeedupsByTag(rows, "toolgate with zod", "zod", 0.8),
  ],
} satisfies Section;
