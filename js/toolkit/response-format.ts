import type { ConversionOptions } from "#glue";
import { type ConversionResult, convertTools, type SchemaChange } from "../bindings/convert.ts";
import { getParserFinishReason } from "../protocols/model-response.ts";
import { addCamelCaseFormat } from "../protocols/openai-chat/camel-case-format.ts";
import { getProviderProfile, turnProtocols } from "../protocols/providers.ts";
import { readResponse } from "../protocols/read-response.ts";
import type { Schema } from "../schema/serialize.ts";
import { type CallStream, createCallStream } from "../tool/call-stream.ts";
import type { ParserCallbacks, ValidationOptions } from "../tool/options.ts";
import { Parser, requireSyncResult } from "../tool/parser.ts";
import type { Format } from "../types/definitions.ts";
import { SchemaError } from "../types/errors.ts";
import type { Infer, InferInput } from "../types/infer.ts";
import type { Provider, Target } from "../types/provider.ts";
import type { CheckOptions, ParseOptions, Result } from "../types/result.ts";

export interface ResponseFormatOptions<P extends Provider, T, Defaults extends boolean = true>
  extends Target<P>,
    ValidationOptions<Defaults>,
    ParserCallbacks<T> {
  /** Default: `"answer"`. */
  name?: string | undefined;
  description?: string | undefined;
}

export interface ResponseFormat<P extends Provider = Provider, T = unknown, Input = unknown> {
  /** The value of the request field that enables structured output. */
  readonly format: Format<P>;
  /** The wire schema without its envelope, for use in a prompt. */
  readonly schema: Record<string, unknown>;
  readonly changes: SchemaChange[];
  /** Decodes the model's output from the wire schema, then behaves like a tool's `parse`. */
  parse(input: unknown, options?: ParseOptions): Result<T>;
  parseAsync(input: unknown, options?: ParseOptions): Promise<Result<T>>;
  /** Like `parse`, for a complete response. A truncated or refused response is always rejected. */
  read(response: unknown, options?: CheckOptions): Result<T>;
  readAsync(response: unknown, options?: CheckOptions): Promise<Result<T>>;
  stream(): CallStream<T, Input>;
  /** @internal */
  readonly "~parser": Parser<T>;
  /** @internal */
  "~getCacheKeyFormat"(): WireFormat;
}

export type WireFormat = Pick<ResponseFormat, "format" | "schema">;

/** Converts a structured output `schema` for one provider, and parses that provider's responses. */
export function responseFormat<const S extends Schema, P extends Provider, Defaults extends boolean = true>(
  schema: S,
  options: ResponseFormatOptions<P, Infer<S, Defaults>, Defaults>,
): ResponseFormat<P, Infer<S, Defaults>, InferInput<S>> {
  const { strict, name = "answer", description } = options;
  const { protocol, dialect: provider, quirks } = getProviderProfile(options.provider);
  const originalParser = Parser.fromSchema(undefined, schema, options);
  const inputs = [{ name, description, handle: originalParser.handle }];
  const convert = (extraOptions?: Partial<ConversionOptions>) =>
    convertTools<Format<P>>(inputs, { provider, strict, isResponseFormat: true, ...extraOptions });
  const toWireFormat = ({ payload, schema = {} }: ConversionResult<Format<P>>) => ({
    format: quirks.hasCamelCaseClient ? addCamelCaseFormat(payload) : payload,
    schema,
  });
  const conversion = convert();
  const [wireTool] = conversion.tools;
  if (!wireTool || wireTool.error) {
    throw new SchemaError(String(wireTool?.error.message), wireTool?.error.path);
  }
  const parser = originalParser.withWireSchema({ ...wireTool, provider });
  parser.handle.compileSchema();
  let changes: SchemaChange[] | undefined;

  function parseResponse(body: unknown, options: CheckOptions | undefined) {
    const response = readResponse(turnProtocols[protocol], body, { quirks });
    return parser.parse(response.output, { ...options, finishReason: getParserFinishReason(response) });
  }

  return {
    ...toWireFormat(conversion),
    get changes() {
      changes ??= convert({ includeChanges: true }).changes;
      return changes;
    },
    parse: (input, options) => requireSyncResult(parser.parseWithPositions(input, options)),
    parseAsync: async (input, options) => parser.parseWithPositions(input, options),
    read: (response, options) => requireSyncResult(parseResponse(response, options)),
    readAsync: async (response, options) => parseResponse(response, options),
    stream: () => createCallStream(parser.handle, parser.parseWithPositions.bind(parser)),
    "~parser": parser,
    "~getCacheKeyFormat": () => toWireFormat(convert({ isForCacheKey: true })),
  };
}
