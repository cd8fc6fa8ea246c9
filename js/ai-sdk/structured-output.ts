// Converts the schema of `Output.object` and its variants, and validates the text that the model writes for it.

import { convertTools } from "../bindings/convert.ts";
import type { Parser } from "../tool/parser.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider } from "../types/provider.ts";
import type { Result } from "../types/result.ts";
import { asJsonObject } from "../util/json-object.ts";
import { InputParser } from "./input-parser.ts";
import { createUnparsableText, type ValidationMetadata } from "./metadata.ts";
import type { MiddlewareOptions } from "./options.ts";
import { type CallParams, hasType, type Part, type TextPart } from "./sdk-types.ts";

export interface OutputFormat {
  wireSchema: object;
  parser: Parser;
}

export interface ValidatedOutput {
  result: Result<unknown>;
  /** The text for the SDK to parse. */
  text: string;
  metadata: ValidationMetadata | undefined;
}

/** Returns `undefined` if the request has no output schema, and a `SchemaError` if that schema is unusable. */
export function convertOutputFormat(
  { responseFormat, providerOptions = {} }: CallParams,
  provider: Provider | undefined,
  options: MiddlewareOptions,
): OutputFormat | SchemaError | undefined {
  const { type, schema, name = "answer", description } = responseFormat ?? {};
  if (type !== "json" || !schema || options.structuredOutput === false) return undefined;
  // The SDK's provider sets the request's strict flag from this option.
  const strict = Object.values(providerOptions)
    .map((settings) => asJsonObject(settings).strictJsonSchema)
    .find((value) => typeof value === "boolean");
  try {
    const parser = InputParser.fromJsonSchema(undefined, schema, options);
    parser.handle.compileSchema();
    // An unknown server may compile the schema to a grammar, and then ignores a constraint in a description.
    if (!provider) return { wireSchema: schema, parser };
    const inputs = [{ name, description, handle: parser.handle }];
    const conversion = convertTools(inputs, { provider, strict, isResponseFormat: true });
    const converted = conversion.tools[0] as (typeof conversion.tools)[number];
    if (converted.error) return new SchemaError(converted.error.message, converted.error.path);
    return { wireSchema: conversion.schema ?? {}, parser: parser.withWireSchema({ ...converted, provider }) };
  } catch (error) {
    if (error instanceof SchemaError) return error;
    throw error;
  }
}

/** Returns the text of the final answer, or `undefined` if there is no text or the step awaits a tool's result. */
export function findOutputText(content: readonly Part[]): string | undefined {
  const answeredIds = new Set(
    content.filter((part) => hasType(part, "tool-result")).map((part) => part.toolCallId),
  );
  if (content.some((part) => hasType(part, "tool-call") && !answeredIds.has(part.toolCallId)))
    return undefined;
  const textParts = content.filter((part) => hasType(part, "text"));
  if (textParts.length === 0) return undefined;
  return textParts.map((part) => (isCommentary(part) ? "" : part.text)).join("");
}

/** The Responses API marks the messages that precede the final answer. */
function isCommentary({ providerMetadata = {} }: TextPart): boolean {
  return Object.values(providerMetadata).some((metadata) => asJsonObject(metadata).phase === "commentary");
}

export async function validateOutput(
  { parser }: OutputFormat,
  text: string,
  finishReason: string | undefined,
): Promise<ValidatedOutput> {
  const result = await parser.parse(text, { finishReason });
  if (!result.ok) {
    const metadata = {
      ok: false,
      reason: result.reason,
      feedback: result.feedback,
      arguments: text,
    } as const;
    return { result, text: createUnparsableText(metadata), metadata };
  }
  const { value, repairs } = result;
  return {
    result,
    text: JSON.stringify(value),
    metadata: repairs.length > 0 ? { ok: true, repairs } : undefined,
  };
}

/** The SDK parses the concatenation of all text parts, so only the last one is kept. */
export function replaceOutputText(content: readonly Part[], text: string): Part[] {
  const lastPart = content.findLast((part) => part.type === "text");
  return content.flatMap((part) =>
    part === lastPart ? { ...part, text } : part.type === "text" ? [] : part,
  );
}
