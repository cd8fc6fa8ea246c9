import type { Path } from "./result.ts";

/** A schema or a set of tools is invalid or unsupported. This is a programming error, not a model error. */
export class SchemaError extends Error {
  override name = "SchemaError";
  /** The location of the error in the schema. */
  readonly path: Path;

  constructor(message: string, path: Path = [], options?: ErrorOptions) {
    super(message, options);
    this.path = path;
  }
}

export interface ToolErrorOptions extends ErrorOptions {
  /** If `true`, an identical call is a duplicate and is not run. Default: false, which asserts that nothing was done. */
  mayHaveTakenEffect?: boolean | undefined;
}

/** Thrown by a handler to send `message` to the model. */
export class ToolError extends Error {
  override name = "ToolError";
  readonly mayHaveTakenEffect: boolean;

  constructor(message?: string, options?: ToolErrorOptions) {
    super(message, options);
    this.mayHaveTakenEffect = options?.mayHaveTakenEffect === true;
  }
}
