// Validates a handler's return value against its tool's `outputSchema`.

import { SchemaError } from "../types/errors.ts";
import type { ValidationOptions } from "./options.ts";
import { Parser } from "./parser.ts";

const MAX_REPORTED_ISSUES = 3;

interface OutputOptions extends Pick<ValidationOptions, "formats" | "schemas"> {
  outputSchema?: unknown;
}

/** Returns a function that compiles `outputSchema` on its first call. */
export function createOutputParserGetter(options: OutputOptions): () => Parser | undefined {
  const { outputSchema, formats, schemas } = options;
  let parser: Parser | undefined;
  return () => {
    if (outputSchema === undefined || outputSchema === null) return undefined;
    const exactOptions = {
      repair: false,
      defaults: false,
      unknownKeys: "allow",
      rejectArtifacts: false,
      formats,
      schemas,
    } as const;
    parser ??= Parser.fromSchema(undefined, outputSchema, exactOptions);
    parser.handle.compileSchema();
    return parser;
  };
}

/** For a third party's `outputSchema`, which the user cannot correct: if it is unusable, nothing is validated. */
export function ignoreUnusableSchema(getParser: () => Parser | undefined): () => Parser | undefined {
  let isUnusable = false;
  return () => {
    try {
      return isUnusable ? undefined : getParser();
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      isUnusable = true;
      return undefined;
    }
  };
}

/** Rejects with a `TypeError`, whose `cause` is the issues, unless the JSON `value` is valid. */
export async function assertValidOutput(parser: Parser, value: unknown, toolName: string): Promise<void> {
  const result = await parser.normalizeValue(value);
  if (result.ok) return;
  const details = result.issues
    .slice(0, MAX_REPORTED_ISSUES)
    .map(({ path, message }) => `/${path.join("/")}: ${message}`);
  throw new TypeError(
    `the output of ${toolName} does not match its \`outputSchema\`: ${details.join("; ")}`,
    {
      cause: result.issues,
    },
  );
}
