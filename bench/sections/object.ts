import { Validator } from "@cfworker/json-schema";
import { type Benchmark, containsValue } from "../benchmark.ts";
import { toolgate, toolgateWithZod } from "../implementations.ts";
import { getSpeedupsByTag, type Section } from "../section.ts";
import { measureValidCalls } from "../workloads/valid-calls.ts";

const benchmark: Benchmark<unknown> = {
  implementations: {
    toolgate,
    "toolgate with zod": toolgateWithZod,
    zod(testSchema) {
      const schema = testSchema.zod();
      return (value) => schema.safeParse(value).data;
    },
    cfworker({ schema }) {
      const validator = new Validator(schema);
      return (value) => validator.is(value) && value;
    },
  },
  createInput: ({ text }) => JSON.parse(text),
  isCorrect: containsValue,
};

export default {
  title: "`parse` of an object",
  unit: "µs",
  workerd: true,
  measure: ({ tools }) => measureValidCalls(benchmark, tools),
  getTargets: (rows) => [
    ...getSpeedupsByTag(rows, "toolgate", "zod", 0.6),
    ...getSpeedupsByTag(rows, "toolgate", "cfworker"),
  ],
} satisfies Section;
