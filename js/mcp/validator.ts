import { Parser } from "../tool/parser.ts";
import { SchemaError } from "../types/errors.ts";

export type ValidationResult<T> =
  { valid: true; data: T; errorMessage: undefined } | { valid: false; data: undefined; errorMessage: string };

/**
 * For the MCP SDK's option of the same name. It generates no code, so it works on Workers.
 *
 * ```ts
 * const client = new Client({ name: "app", version: "1.0.0" }, { jsonSchemaValidator });
 * ```
 */
export const jsonSchemaValidator = {
  /** A client requests a validator for every tool that it lists, so each schema is compiled on first use. */
  getValidator<T>(schema: object): (input: unknown) => ValidationResult<T> {
    const parser = Parser.fromSchema(undefined, schema, {});
    return (input) => {
      try {
        const result = parser.validate<T>(input);
        if (result.ok) return { valid: true, data: result.value, errorMessage: undefined };
        return createInvalidResult(extractIssueMessages(result.feedback));
      } catch (error) {
        if (error instanceof SchemaError)
          return createInvalidResult(`the schema is unusable: ${error.message}`);
        throw error;
      }
    };
  },
};

function createInvalidResult(errorMessage: string): ValidationResult<never> {
  return { valid: false, data: undefined, errorMessage };
}

/** `feedback` is a heading followed by one line per issue. The heading is dropped, because the SDK adds its own. */
function extractIssueMessages(feedback: string): string {
  return feedback.split("\n- ").slice(1).join("; ");
}
