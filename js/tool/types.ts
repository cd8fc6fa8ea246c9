import type { Schema } from "../schema/serialize.ts";
import type { StandardProps } from "../schema/standard-schema.ts";
import type { Infer } from "../types/infer.ts";
import type { CheckOptions, ParseOptions, Result } from "../types/result.ts";
import type { CallStream } from "./call-stream.ts";
import type { CheckContext, ParserCallbacks, ValidationOptions } from "./options.ts";
import type { Parser } from "./parser.ts";

export interface RunContext<Context = unknown> extends CheckContext<Context> {
  callId: string;
}

/** Declared as a method, whose parameters are bivariant, so that any tool is assignable to `Tool`. */
type ApprovalPredicate<Args, Context> = {
  predicate(args: Args, checkContext: CheckContext<Context>): boolean | PromiseLike<boolean>;
}["predicate"];

/** A tool's handler, and the options that control its execution. */
export interface HandlerOptions<Args = unknown, Output = unknown, Context = unknown> {
  run?(args: Args, runContext: RunContext<Context>): Output;
  /** Whether `run` can safely be called twice with the same arguments, which allows retries. Default: false. */
  idempotent?: boolean | undefined;
  /** Whether a call that repeats an earlier one runs again. It allows no retries. Implied by `idempotent`. */
  repeatable?: boolean | undefined;
  /** Whether a call runs only with an entry in `approvals`. Default: false. */
  needsApproval?: boolean | ApprovalPredicate<Args, Context> | undefined;
  /** The schema that the return value of `run` must match. */
  outputSchema?: Schema | undefined;
}

export interface ToolOptions<
  Name extends string,
  S,
  Defaults extends boolean = true,
  Output = unknown,
  Context = unknown,
> extends ValidationOptions<Defaults>,
    ParserCallbacks<Infer<S, Defaults>, Context>,
    HandlerOptions<Infer<S, Defaults>, Output, Context> {
  name: Name;
  description?: string | undefined;
  schema: S;
}

/** A tool also implements Standard Schema and Standard JSON Schema. */
export interface Tool<
  Name extends string = string,
  Args = unknown,
  Input = unknown,
  Output = unknown,
  Context = unknown,
> extends Readonly<HandlerOptions<Args, Output, Context>> {
  readonly name: Name;
  readonly description: string | undefined;
  readonly idempotent: boolean;
  readonly repeatable: boolean;
  /** Repairs, coerces and validates arguments. `input` is the model's text, or the object that an SDK parsed from it. */
  parse(input: unknown, options?: ParseOptions<Context>): Result<Args>;
  /** Like `parse`, for async refinements and an async `check`. */
  parseAsync(input: unknown, options?: ParseOptions<Context>): Promise<Result<Args>>;
  /** Validates `value` against the schema, then runs `check`. Applies no repairs and no defaults. */
  validate(value: unknown, options?: CheckOptions<Context>): Result<Input>;
  stream(): CallStream<Args, Input>;
  readonly "~standard": StandardProps<Input, Args>;
  /** Exists only as a type. */
  readonly "~types"?: { output: Awaited<Output>; context: Context };
  /** @internal */
  readonly "~parser": Parser<Args>;
  /**
   * Returns `undefined` if the output is not validated. Throws a `SchemaError` if `outputSchema` is unusable.
   * @internal
   */
  readonly "~getOutputParser": () => Parser | undefined;
}

/** The awaited return type of the handler of tool `T`. */
export type ToolOutput<T> = T extends { "~types"?: { output: infer Output } } ? Output : unknown;

/** The intersection of the context types that the tools in the union `T` declare. */
export type ToolContext<T> = (
  T extends { "~types"?: { context: infer Context } }
    ? (context: Context) => void
    : (context: unknown) => void
) extends (context: infer Intersection) => void
  ? Intersection
  : never;
