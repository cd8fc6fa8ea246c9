// Combines validation in the wasm with user callbacks: `prepare`, the schema library's refinements, and `check`.

import { type FormatMode, Stage } from "#constants";
import type { WireSchemaConfig } from "#glue";
import { type RawIssue, ToolHandle } from "../bindings/tool-handle.ts";
import type { LibrarySchema } from "../schema/library-schema.ts";
import { loadLibrarySchema, serializeDocuments, serializeSchema } from "../schema/serialize.ts";
import { createTypeBoxValidator, type TypeBoxValidator } from "../schema/typebox.ts";
import type { CheckOptions, ParseOptions, ParseSuccess, Path, Repair, Result } from "../types/result.ts";
import { findNonJsonValue, getHiddenKeys } from "../util/find-non-json-value.ts";
import { isPromiseLike } from "../util/promise.ts";
import { LibraryValidator } from "./library-validator.ts";
import type { CheckContext, ParserCallbacks, ValidationOptions } from "./options.ts";
import { addRequestedRanges } from "./positions.ts";
import { type MaybeAsyncResult, markAsyncCheck, requireSyncResult } from "./sync-result.ts";
import { type ArgumentSource, createJsonSchemaValidator, type Validator } from "./validator.ts";

export { type MaybeAsyncResult, requireSyncResult };

export interface ParserOptions extends ParseOptions {
  /** Set by a caller that calls `runCheck` later. */
  skipCheck?: boolean | undefined;
  /** The input as JSON, if it is not text and the caller has already serialized it with `toText`. */
  inputJson?: string | undefined;
}

/** `undefined` for plain JSON Schema. */
type SchemaLibrary = LibrarySchema | TypeBoxValidator | undefined;

export class Parser<T = unknown> {
  /** Enforces the whole JSON Schema, so it is safe to use without the schema's library. */
  readonly handle: ToolHandle;
  readonly #callbacks: ParserCallbacks<T>;
  readonly #library: SchemaLibrary;
  readonly #validator: Validator;

  constructor(handle: ToolHandle, callbacks: ParserCallbacks<T> = {}, library?: SchemaLibrary) {
    this.handle = handle;
    this.#callbacks = callbacks;
    this.#library = library;
    this.#validator =
      typeof library === "object"
        ? new LibraryValidator(library, handle)
        : createJsonSchemaValidator(handle, library);
  }

  /** Serializes `schema`, but does not compile it. */
  static fromSchema<T>(
    name: string | undefined,
    schema: unknown,
    options: ValidationOptions & ParserCallbacks<T>,
  ): Parser<T> {
    const { unknownKeys, repair, defaults, formats, schemas, rejectArtifacts, feedbackLimit } = options;
    const librarySchema = loadLibrarySchema(schema);
    const handle = new ToolHandle(
      {
        name,
        unknownKeys,
        repair,
        defaults,
        formats: getFormatMode(formats),
        rejectArtifacts,
        feedbackLimit,
      },
      `${librarySchema?.json ?? serializeSchema(schema)}\n${serializeDocuments(schemas)}`,
    );
    return new Parser(handle, options, librarySchema ?? createTypeBoxValidator(schema, handle.config));
  }

  get hasCheck(): boolean {
    return this.#callbacks.check !== undefined;
  }

  /** Returns a copy of this parser that first decodes arguments from the wire schema. */
  withWireSchema(wireSchema: WireSchemaConfig): Parser<T> {
    const handle = new ToolHandle({ ...this.handle.config, wireSchema }, this.handle.source);
    return new Parser(handle, this.#callbacks, this.#library);
  }

  /** Treats a string or `undefined` as model output text, and any other `input` as already parsed. */
  parse(input: unknown, options?: ParserOptions): MaybeAsyncResult<T> {
    const source = new InputSource(this.handle, input, options);
    if (!this.#callbacks.prepare) return this.#validateSource(source, options);
    const decoded = source.decode();
    if (!decoded.ok) return decoded;
    return this.#validateSource(
      createValueSource(Stage.Normalize, this.#runPrepare(decoded.value), decoded.repairs),
      options,
    );
  }

  /** Like `parse`, but also applies the `positions` option. */
  parseWithPositions(input: unknown, options?: ParserOptions): MaybeAsyncResult<T> {
    return addRequestedRanges(this.parse(input, options), this.handle, input, options?.positions);
  }

  /** Like `parse`, but `value` is always the arguments themselves, even if it is a string. It is not mutated. */
  normalizeValue(value: unknown): MaybeAsyncResult<T> {
    const shouldPrepare = this.#callbacks.prepare && !findNonJsonValue(value);
    const prepared = shouldPrepare ? this.#runPrepare(structuredClone(value)) : value;
    return this.#validateSource(createValueSource(Stage.Normalize, prepared));
  }

  validate<Input>(value: unknown, options?: CheckOptions): Result<Input> {
    const issue = findNonJsonValue(value, (container) => this.#hasUnvalidatedProperty(container));
    if (issue) return this.handle.formatIssues([issue]);
    const result = requireSyncResult(
      this.#validateSource(createValueSource(Stage.ValidateOnly, value), options),
    );
    return result.ok ? { ...result, value: value as Input } : result;
  }

  /** Returns the arguments in `text` as they are before any user callback, or `undefined` if `text` has no JSON. */
  parseWithoutCallbacks(text: string): unknown {
    const normalized = this.#validator.normalizeText(text);
    // `prepare` may correct a value that is invalid, or read a key that is stripped.
    const losesKeys = this.#callbacks.prepare && normalized.ok && normalized.repairs.some(isStrippedKey);
    const result =
      normalized.ok && !losesKeys ? normalized : this.handle.parseText(Stage.Extract, text, "stop");
    return result.ok ? result.value : undefined;
  }

  /** Whether `text` is valid, or has arguments that `prepare` may correct. Runs no user callback. */
  mayAcceptText(text: string): boolean {
    return this.#callbacks.prepare
      ? this.handle.parseText(Stage.Extract, text, "stop").ok
      : this.#validator.normalizeText(text).ok;
  }

  /** Runs `check` on a `result` that was parsed from `text`. */
  runCheck(result: ParseSuccess<T>, text: string, options: CheckOptions): MaybeAsyncResult<T> {
    return this.#runCheck(result, () => this.parseWithoutCallbacks(text), options);
  }

  /** Whether the schema may constrain a property that the wasm would not receive, such as a class's getter. */
  #hasUnvalidatedProperty(container: object): boolean {
    return getHiddenKeys(container).some(
      (key) =>
        this.handle.source.includes(`${JSON.stringify(key)}:`) &&
        typeof Reflect.get(container, key) !== "function",
    );
  }

  #runPrepare(raw: unknown): unknown {
    const prepared = this.#callbacks.prepare?.(raw);
    if (prepared === undefined || isPromiseLike(prepared)) {
      const received = prepared === undefined ? "undefined" : "a Promise";
      throw new TypeError(`\`prepare\` must return a value synchronously, got ${received}`);
    }
    return prepared;
  }

  /** Applies the schema, then `check`. */
  #validateSource(source: ArgumentSource, options?: ParserOptions): MaybeAsyncResult<T> {
    if (!this.hasCheck) return this.#validator.validate(source, acceptSuccess<T>);
    return this.#validator.validate(source, (success, input) =>
      this.#runCheck(success as ParseSuccess<T>, () => input, options),
    );
  }

  /** `getUntransformedValue` returns the value that issue paths are mapped through. */
  #runCheck(
    result: ParseSuccess<T>,
    getUntransformedValue: () => unknown,
    options: ParserOptions | undefined,
  ): MaybeAsyncResult<T> {
    if (!this.#callbacks.check || options?.skipCheck) return result;
    const issues: RawIssue[] = [];
    const returnValue = this.#callbacks.check(
      result.value,
      (path, message) => void issues.push({ path: path as Path, code: "check", message: String(message) }),
      new LazyCheckContext(options),
    );
    const getResult = () =>
      issues.length > 0 ? this.handle.formatValueIssues(issues, getUntransformedValue()) : result;
    return isPromiseLike(returnValue)
      ? markAsyncCheck(Promise.resolve(returnValue).then(getResult))
      : getResult();
  }
}

function acceptSuccess<T>(success: ParseSuccess<unknown>): Result<T> {
  return success as ParseSuccess<T>;
}

function getFormatMode(formats: ValidationOptions["formats"]): FormatMode | undefined {
  if (typeof formats === "boolean") return formats ? "strict" : "off";
  if (formats === "lenient" || formats === undefined || formats === null) return formats ?? undefined;
  throw new TypeError(`\`formats\` must be true, false or "lenient", got ${JSON.stringify(formats)}`);
}

/** The `input` of `Parser.parse`. */
class InputSource implements ArgumentSource {
  readonly stage = Stage.Normalize;
  readonly #decodingHandle: ToolHandle;
  readonly #input: unknown;
  readonly #options: ParserOptions | undefined;

  constructor(decodingHandle: ToolHandle, input: unknown, options: ParserOptions | undefined) {
    this.#decodingHandle = decodingHandle;
    this.#input = input;
    this.#options = options;
  }

  normalize(handle: ToolHandle): Result<unknown> {
    return this.#runStage(handle, Stage.Full);
  }

  decode(): Result<unknown> {
    return this.#runStage(this.#decodingHandle, Stage.Extract);
  }

  #runStage(handle: ToolHandle, stage: Stage): Result<unknown> {
    const input = this.#input;
    const { finishReason, inputJson } = this.#options ?? {};
    if (typeof input === "string" || input === undefined)
      return handle.parseText(stage, input ?? "", finishReason);
    return inputJson
      ? handle.parseText(stage, inputJson, finishReason, true)
      : handle.parseValue(stage, input, finishReason);
  }
}

/** `earlierRepairs` are those that produced `value`. */
function createValueSource(
  stage: ArgumentSource["stage"],
  value: unknown,
  earlierRepairs: Repair[] = [],
): ArgumentSource {
  return {
    stage,
    decode: () => ({ ok: true, value, repairs: earlierRepairs }),
    normalize(handle) {
      const result = handle.parseValue(stage, value);
      if (!result.ok) return result;
      const repairs = [...earlierRepairs, ...result.repairs];
      return { ok: true, value: stage === Stage.ValidateOnly ? value : result.value, repairs };
    },
  };
}

function isStrippedKey({ code }: Repair): boolean {
  return code === "key-stripped";
}

/** Creates the default `signal` on first use, because that takes longer than parsing a small call. */
class LazyCheckContext implements CheckContext {
  readonly context: unknown;
  #signal: AbortSignal | undefined;

  constructor(options: CheckOptions | undefined) {
    this.context = options?.context;
    this.#signal = options?.signal;
  }

  get signal(): AbortSignal {
    this.#signal ??= new AbortController().signal;
    return this.#signal;
  }
}
