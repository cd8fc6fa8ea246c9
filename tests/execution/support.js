// Response builders and expected messages shared by the tests of execute.

import { defineTool, toolkit } from "toolgate";
import {
  createCall,
  createChatCompletion,
  createPayToolkit,
  paySchema,
} from "../support/provider-formats.js";

export const OUTCOME_UNKNOWN_MESSAGE =
  "The tool failed, and it is not known whether it took effect. Do not call it again; tell the user.";
export const FAILED_MESSAGE = "The tool failed with an internal error.";

/** Creates a Chat completion with one call for each of `inputs`: the arguments of `pay`, or `[name, arguments]`. */
export function createResponse(...inputs) {
  const calls = inputs.map((input, index) => {
    const [name, args] = Array.isArray(input) ? input : ["pay", input];
    return createCall(`call_${index}`, args, name);
  });
  return createChatCompletion(calls);
}

export const createDistinctCalls = (count) =>
  createResponse(...Array.from({ length: count }, (_, index) => ({ amount: index + 1 })));

/** Creates a toolkit from `{ [name]: toolOptions }`. The default schema is that of `pay`. */
export function createToolkit(optionsByName) {
  const tools = Object.entries(optionsByName).map(([name, options]) =>
    defineTool({ name, schema: paySchema, ...options }),
  );
  return toolkit(tools, { provider: "openai" });
}

export async function executeOneCall(toolOptions, options) {
  const { kit } = createPayToolkit({ run: () => "Paid.", ...toolOptions });
  return (await kit.execute(createDistinctCalls(1), options)).calls[0];
}

export const createThrower = (error) => () => {
  throw error;
};
export const neverResolve = () => new Promise(() => {});
