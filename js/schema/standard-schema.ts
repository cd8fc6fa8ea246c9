// Standard Schema and Standard JSON Schema, mirrored from @standard-schema/spec 1.1.

import type { Path } from "../types/result.ts";

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type StandardResult<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

export interface JsonSchemaOptions {
  readonly target: string;
  readonly libraryOptions?: Record<string, unknown> | undefined;
}

export interface StandardProps<Input = unknown, Output = unknown> {
  readonly version: 1;
  readonly vendor: string;
  readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
  readonly jsonSchema: {
    readonly input: (options: JsonSchemaOptions) => Record<string, unknown>;
    readonly output: (options: JsonSchemaOptions) => Record<string, unknown>;
  };
}

export function getStandardProps(schema: unknown): Partial<StandardProps> | undefined {
  return (schema as { "~standard"?: StandardProps } | null | undefined)?.["~standard"];
}

/**
 * Detects the result of `z.toJSONSchema`: a plain JSON Schema with a non-enumerable `~standard` property.
 * It must be serialized as it is, because it may have been modified since it was generated.
 */
export function isGeneratedJsonSchema(schema: unknown): boolean {
  const isNonEnumerable = Object.getOwnPropertyDescriptor(schema, "~standard")?.enumerable === false;
  return isNonEnumerable && Object.getPrototypeOf(schema) === Object.prototype;
}

export function getIssuePath(issue: StandardIssue): Path {
  return Array.from(issue.path ?? [], (segment) => {
    const key = typeof segment === "object" ? segment.key : segment;
    return typeof key === "number" ? key : String(key);
  });
}
