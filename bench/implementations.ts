// Each library's path from a call's text to its validated value, following that library's documentation.

import { Validator } from "@cfworker/json-schema";
import { LlmJson } from "@typia/utils";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { jsonrepair } from "jsonrepair";
import { defineTool, type Schema } from "toolgate";
import type { Implementation } from "./benchmark.ts";
import type { TestSchema } from "./workloads/call.ts";

export const TOOL_NAME = "subject";

/** Every option has its default value. The handler returns a constant. */
export function createTool(schema: Schema) {
  return defineTool({ name: TOOL_NAME, description: "Is measured.", schema, run: () => "done" });
}

function createParser(schema: Schema) {
  const tool = createTool(schema);
  return (input: unknown) => {
    const result = tool.parse(input);
    return result.ok && result.value;
  };
}

export const toolgate: Implementation<unknown> = ({ schema }) => createParser(schema);

/** Runs both validators: toolgate's on the generated JSON Schema, then zod's. */
export const toolgateWithZod: Implementation<unknown> = (testSchema) => createParser(testSchema.zod());

/** Approximates the chunk size that providers send. The partial value is read after each chunk. */
export const CHUNK_LENGTH = 20;

export const toolgateStreaming: Implementation = (testSchema) => {
  const tool = createTool(testSchema.schema);
  return (text) => {
    const call = tool.stream();
    let partial: unknown;
    for (let start = 0; start < text.length; start += CHUNK_LENGTH) {
      call.push(text.slice(start, start + CHUNK_LENGTH));
      partial = call.partial;
    }
    return call.end().ok && partial;
  };
};

export const jsonParse: Implementation = () => (text) => JSON.parse(text);

export const zod: Implementation = (testSchema) => {
  const schema = testSchema.zod();
  return (text) => schema.safeParse(JSON.parse(text)).data;
};

export const cfworker: Implementation = ({ schema }) => {
  const validator = new Validator(schema);
  return (text) => {
    const value = JSON.parse(text);
    return validator.is(value) && value;
  };
};

const isDraft7 = (schema: TestSchema["schema"]) => String(schema.$schema).includes("draft-07");

export const ajv: Implementation = ({ schema }) => {
  const compiler = new (isDraft7(schema) ? Ajv : Ajv2020)({
    strict: false,
    validateSchema: false,
    logger: false,
  });
  // Otherwise ajv rejects draft 4's `id` keyword.
  compiler.removeKeyword("id");
  addFormats(compiler);
  const validate = compiler.compile(schema);
  return (text) => {
    const value = JSON.parse(text);
    return validate(value) && value;
  };
};

export const jsonrepairAndZod: Implementation = (testSchema) => {
  const schema = testSchema.zod();
  return (text) => schema.safeParse(JSON.parse(jsonrepair(text))).data;
};

export const typia: Implementation = ({ schema }) => {
  const parameters = { $defs: {}, required: [], ...schema } as never;
  const validate = LlmJson.validate(parameters);
  return (text) => {
    const { success, data } = LlmJson.parse(text, parameters);
    return success && validate(data).success && data;
  };
};
