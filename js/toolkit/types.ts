import type { SchemaChange } from "../bindings/convert.ts";
import type { ContextOption, ExecuteOptions } from "../execution/options.ts";
import type { Answer, Execution, ReadOptions, Turn } from "../execution/types.ts";
import type { Message, StreamedResponse } from "../protocols/message-types.ts";
import type { CallStream } from "../tool/call-stream.ts";
import type { ValidationOptions } from "../tool/options.ts";
import type { Tool, ToolContext } from "../tool/types.ts";
import type { Definition } from "../types/definitions.ts";
import type { SchemaError } from "../types/errors.ts";
import type { Provider, Target } from "../types/provider.ts";
import type { ParseOptions, Result } from "../types/result.ts";
import type { Chunks, ChunksOptions } from "./chunks.ts";

/** Maps a `ToolLike` to its `Tool` type. An imported tool's arguments are `unknown`. */
export type AsTool<T> = T extends Tool ? T : Tool;

type ToolByName<T, Name> = Name extends AsTool<T>["name"] ? FilterByName<AsTool<T>, Name> : AsTool<T>;
type FilterByName<T, Name> = T extends { name: infer ToolName } ? (Name extends ToolName ? T : never) : never;
export type ToolArgs<T> = T extends Tool<string, infer Args, unknown> ? Args : never;
export type ToolInput<T> = T extends Tool<string, unknown, infer Input> ? Input : never;

type SourceResponse<Input> = Input extends { stop: string; "~response"?: infer Response } ? Response : Input;

/** The options are required if `context` is. */
type ExecuteParameters<Context> = undefined extends Context
  ? [options?: ExecuteOptions<Context>]
  : [options: ExecuteOptions<Context> & ContextOption<Context>];

/** The validation options apply only to imported tools. A tool from `defineTool` keeps its own. */
export interface ToolkitOptions<P extends Provider = Provider> extends Target<P>, ValidationOptions {
  /** Whether to execute tool calls that the model wrote as plain text. Default: false. */
  textCalls?: boolean | undefined;
}

export interface Toolkit<P extends Provider = Provider, T = Tool> {
  readonly provider: P;
  /** The value of the request's `tools` field. */
  readonly definitions: Definition<P>[];
  /** The differences between the original schemas and the wire schemas. */
  readonly changes: SchemaChange[];
  /** Imported tools whose schema is invalid or unsupported. */
  readonly skipped: { name: string; error: SchemaError }[];
  /** The tools that were not skipped. */
  readonly tools: AsTool<T>[];
  /** Decodes arguments from the wire schema, then behaves like the tool's own `parse`. */
  parse<Name extends string>(
    name: Name,
    input: unknown,
    options?: ParseOptions<ToolContext<T>>,
  ): Result<ToolArgs<ToolByName<T, Name>>>;
  parseAsync<Name extends string>(
    name: Name,
    input: unknown,
    options?: ParseOptions<ToolContext<T>>,
  ): Promise<Result<ToolArgs<ToolByName<T, Name>>>>;
  stream<Name extends string>(
    name: Name,
  ): CallStream<ToolArgs<ToolByName<T, Name>>, ToolInput<ToolByName<T, Name>>>;
  /** Parses every tool call in a complete `response` from the provider's client. Runs no handler. */
  read<Response>(response: Response, options?: ReadOptions<ToolContext<T>>): Turn<AsTool<T>, Response>;
  /** Like `read`, for async refinements and an async `check`. */
  readAsync<Response>(
    response: Response,
    options?: ReadOptions<ToolContext<T>>,
  ): Promise<Turn<AsTool<T>, Response>>;
  /** Returns the assistant message, then the tool results. `answers` must have one entry per call, in order. */
  reply<Response>(turn: Turn<AsTool<T>, Response>, answers: readonly Answer[]): Message<P, Response>[];
  /**
   * Runs the `ok` calls of a response or of a turn from `read`, and creates a tool result for every call. Given
   * an earlier execution, it runs only the pending calls.
   */
  execute<Input>(
    input: Input,
    ...options: ExecuteParameters<ToolContext<T>>
  ): Promise<Execution<AsTool<T>, Message<P, SourceResponse<Input>>, SourceResponse<Input>>>;
  /** Assembles one streamed response from its raw events. Bedrock and MCP are not supported. */
  chunks(options?: ChunksOptions): Chunks<Turn<AsTool<T>, StreamedResponse<P>>, StreamedResponse<P>>;
  /** Returns a tool's wire name, for `tool_choice`. An unknown `name` is returned unchanged. */
  shownName(name: string): string;
  /** Encodes `args` for the tool's wire schema, for message history and examples. */
  encode(name: string, args: unknown): unknown;
}
