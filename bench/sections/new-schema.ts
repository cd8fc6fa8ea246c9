import { Validator } from "@cfworker/json-schema";
import { z } from "zod";
import { createTool } from "../implementations.ts";
import type { Section } from "../section.ts";
import { measureTasks } from "../timing.ts";
import type { TestSchema } from "../workloads/call.ts";
import { generateCall, records } from "../workloads/generated.ts";

/** Each returns the value of a valid call, and the feedback for an invalid one. */
const IMPLEMENTATIONS: Record<string, (schema: TestSchema["schema"], text: string) => unknown> = {
  toolgate(schema, text) {
    const result = createTool(schema).parse(text);
    return result.ok ? result.value : result.feedback;
  },
  zod(schema, text) {
    const { data, error } = z.fromJSONSchema(schema).safeParse(JSON.parse(text));
    return error ? z.prettifyError(error) : data;
  },
  cfworker(schema, text) {
    const value = JSON.parse(text);
    const { valid, errors } = new Validator(schema).validate(value);
    return valid ? value : errors.map(({ error }) => error).join("\n");
  },
};

const { testSchema, text: validText } = generateCall(records, 100);
const schemaJson = JSON.stringify(testSchema.schema);
let schemaCount = 0;

/** Returns a schema that no cache has. */
const createSchema = () => ({ ...JSON.parse(schemaJson), maxProperties: 100 + schemaCount++ });

const CASES = [
  { name: "valid", text: validText, resultType: "object", max: 250 },
  {
    name: "invalid",
    text: validText.replace(/"quantity":\d+/, '"quantity":500'),
    resultType: "string",
    max: 450,
  },
];

export default {
  title: "A new schema, from its definition to the result of its first call",
  unit: "µs",
  workerd: true,

  measure: () =>
    CASES.map(({ name, text, resultType }) => {
      const tasks = Object.entries(IMPLEMENTATIONS).map(([library, run]) => {
        const task = () => run(createSchema(), text);
        if (typeof task() !== resultType)
          throw new Error(`${library} returned an incorrect result for ${text}`);
        return [library, task];
      });
      return { name: `${name} call`, measurements: measureTasks(Object.fromEntries(tasks)) };
    }),

  getTargets: (rows) =>
    rows.map(({ name, measurements }, index) => ({
      name: `µs, ${name}`,
      value: Number(measurements.toolgate),
      max: CASES[index]?.max,
    })),
} satisfies Section;
