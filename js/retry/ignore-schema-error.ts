import { SchemaError } from "../types/errors.ts";

/** Returns `undefined` if `operation` throws a `SchemaError`, as it does for a dialect that cannot express a schema. */
export function ignoreSchemaError<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (error instanceof SchemaError) return undefined;
    throw error;
  }
}
