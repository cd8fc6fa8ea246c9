// The SDK passes what the middleware accepts to the user's schema, so the middleware must not apply its transforms.

import { Stage } from "#constants";
import type { WireSchemaConfig } from "#glue";
import { getLibrarySchema } from "../schema/library-schema.ts";
import { getStandardProps } from "../schema/standard-schema.ts";
import { toolByJsonSchema } from "../tool/define-tool.ts";
import type { ValidationOptions } from "../tool/options.ts";
import { type MaybeAsyncResult, Parser, type ParserOptions } from "../tool/parser.ts";
import type { Result } from "../types/result.ts";
import { asJsonObject } from "../util/json-object.ts";

/** Returns the input for the user's schema: decoded, repaired and coerced, but not transformed. */
export class InputParser extends Parser {
  readonly #stage: Stage;
  /** The parser with the user's callbacks, if there are any. */
  readonly #completeParser: Parser | undefined;
  /** Present if the SDK will apply a zod union directly, which may select a branch that lacks one of the keys. */
  readonly #branchKeyParser: Parser | undefined;

  private constructor({ handle }: Parser, stage: Stage, completeParser?: Parser, branchKeyParser?: Parser) {
    super(handle);
    this.#branchKeyParser = branchKeyParser;
    this.#stage = stage;
    this.#completeParser = completeParser;
  }

  static fromJsonSchema(name: string | undefined, schema: object, options: ValidationOptions): InputParser {
    // The SDK has closed every object in its copy of a tool's schema, so the original is used.
    const definition = toolByJsonSchema.get(schema);
    if (definition) {
      const parser = definition.tool["~parser"];
      return new InputParser(parser, definition.hasPrepare ? Stage.Extract : Stage.Full, parser);
    }
    // zod attaches its validator to the JSON Schema that it generates, where a `default` may be a computed one.
    const hasValidator = getStandardProps(schema) !== undefined;
    const parserOptions = { ...options, defaults: !hasValidator && options.defaults === true };
    const completeParser = hasValidator ? Parser.fromSchema(name, schema, parserOptions) : undefined;
    const keyPolicy = getLibrarySchema(schema)?.keyPolicy;
    const hasOrderedUnion = !!(keyPolicy?.branchKeys.size || keyPolicy?.inexactUnions.length);
    return new InputParser(
      Parser.fromSchema(name, { ...schema }, parserOptions),
      Stage.Full,
      completeParser,
      hasOrderedUnion ? completeParser : createElementKeyParser(name, schema, parserOptions),
    );
  }

  override withWireSchema(wireSchema: WireSchemaConfig): InputParser {
    const completeParser = this.#completeParser?.withWireSchema(wireSchema);
    return new InputParser(
      super.withWireSchema(wireSchema),
      this.#stage,
      completeParser,
      this.#branchKeyParser?.withWireSchema(wireSchema),
    );
  }

  override parse(input: unknown, options?: ParserOptions): MaybeAsyncResult<unknown> {
    const text = String(input ?? "");
    const result = this.handle.parseText(this.#stage, text, options?.finishReason);
    if (result.ok) return this.#branchKeyParser ? this.#rejectDiscarded(text, result) : result;
    return result.reason === "invalid" ? this.#parseWithLibrary(this.#completeParser, text, result) : result;
  }

  override parseWithoutCallbacks(text: string): unknown {
    return this.#completeParser?.parseWithoutCallbacks(text) ?? super.parseWithoutCallbacks(text);
  }

  async #rejectDiscarded(text: string, success: Result<unknown>): Promise<Result<unknown>> {
    const result = await this.#parseWithLibrary(this.#branchKeyParser, text, success);
    return !result.ok && result.issues.some(({ code }) => code === "discarded") ? result : success;
  }

  /** A schema library may accept a value that its JSON Schema does not, such as a URL with a non-ASCII host. */
  async #parseWithLibrary(
    parser: Parser | undefined,
    text: string,
    fallback: Result<unknown>,
  ): Promise<Result<unknown>> {
    try {
      const result = (await parser?.parse(text, { skipCheck: true })) ?? fallback;
      return result.ok ? { ...result, value: this.parseWithoutCallbacks(text) } : result;
    } catch {
      // In the SDK, too, a validator that throws invalidates only its own call.
      return fallback;
    }
  }
}

/**
 * `Output.array` copies its element's JSON Schema without the validator, and closes every object. This returns a
 * parser that assumes what zod does: objects are open, and the first matching branch of a union is selected.
 */
function createElementKeyParser(
  name: string | undefined,
  schema: object,
  options: ValidationOptions,
): Parser | undefined {
  const isArrayOutput =
    name === undefined &&
    !getStandardProps(schema) &&
    Object.keys(asJsonObject(asJsonObject(schema).properties)).join() === "elements";
  if (!isArrayOutput) return undefined;
  const json = JSON.stringify(schema, (key, value) =>
    key === "additionalProperties" && value === false ? undefined : value,
  );
  if (!json.includes('"anyOf"')) return undefined;
  const standardProps = {
    version: 1,
    vendor: "ai",
    validate: (value: unknown) => ({ value }),
    jsonSchema: { input: () => JSON.parse(json) },
  };
  return Parser.fromSchema(name, { "~standard": standardProps }, options);
}
