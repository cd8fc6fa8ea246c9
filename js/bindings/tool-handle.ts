// A handle to one tool in the wasm. The tool may be evicted at any time, to bound memory or after a trap,
// so the handle keeps the configuration and the schema that are needed to compile it again.

import {
  CallStatus,
  InputEncoding,
  type IssueCode,
  MAX_INPUT_BYTES,
  Stage,
  type TextCallError,
  UNKNOWN_FINISH_CODE,
} from "#constants";
import type { ToolConfig } from "#glue";
import type { ParseFailure, Path, Result, TextRange } from "../types/result.ts";
import { findNonJsonValue } from "../util/find-non-json-value.ts";
import { callWasm, getInstance, handleWasmError, TrapError, type WasmInstance } from "./instance.ts";

/** The wasm's input limit plus one. Longer text is truncated to this length, so it is rejected without a full copy. */
export const OVERSIZED_INPUT_LENGTH = MAX_INPUT_BYTES + 1;

/** An issue that was detected in JavaScript, before the wasm formats it. */
export interface RawIssue {
  path: Path;
  code: IssueCode;
  message?: string;
  /** For a schema library's issue: whether the schema's author wrote `message`. */
  isCustom?: boolean;
}

let cachedFinishReason = { reason: "", code: 0 };

function getFinishCode(instance: WasmInstance, reason: string | null | undefined): number {
  if (!reason) return UNKNOWN_FINISH_CODE;
  if (reason !== cachedFinishReason.reason) {
    cachedFinishReason = { reason, code: instance.wasm.classifyFinishReason(String(reason)) };
  }
  return cachedFinishReason.code;
}

function getInputEncoding(text: string, byteLength: number): InputEncoding {
  if (byteLength === text.length) return InputEncoding.Ascii;
  return text.isWellFormed() ? InputEncoding.Unicode : InputEncoding.Lossy;
}

export class ToolHandle {
  readonly config: ToolConfig;
  /** The schema's JSON, a newline, and the JSON of the documents that it may reference. Empty if there is no schema. */
  readonly source: string;
  #instance: WasmInstance | undefined;
  #toolId = 0;

  constructor(config: ToolConfig, source: string) {
    this.config = config;
    this.source = source;
  }

  get isCompiled(): boolean {
    return this.#instance !== undefined;
  }

  /** Compiles the schema eagerly, so that an invalid schema throws here. */
  compileSchema(): void {
    if (!this.#instance) callWasm((instance) => this.getToolId(instance));
  }

  /** Returns the tool's ID in `instance`. If that requires compiling the schema, the input buffer is overwritten. */
  getToolId(instance: WasmInstance): number {
    if (this.#instance !== instance) {
      this.#toolId = instance.wasm.defineParser(this.config, instance.writeInput(this.source));
      this.#instance = instance;
    }
    return this.#toolId;
  }

  /** Call this when the wasm reports that the tool was evicted. */
  markEvicted(): void {
    this.#instance = undefined;
  }

  /**
   * `isRounded` means that the numbers in `text` were already parsed as IEEE 754 doubles. `parseJson`, if given,
   * builds the result from JSON in which every number has the digits that the model wrote.
   */
  parseText(
    stage: Stage,
    text: string,
    finishReason?: string | null,
    isRounded = false,
    parseJson?: (json: string) => unknown,
  ): Result<unknown> {
    const instance = getInstance();
    const { wasm } = instance;
    const input = text.length > OVERSIZED_INPUT_LENGTH ? text.slice(0, OVERSIZED_INPUT_LENGTH) : text;
    const needsJson = parseJson !== undefined;
    parseJson ??= JSON.parse;
    try {
      for (; ; this.markEvicted()) {
        const toolId = this.getToolId(instance);
        const finishCode = getFinishCode(instance, finishReason);
        const length = instance.writeInput(input);
        const encoding = getInputEncoding(input, length);
        instance.isParsing = true;
        const status = wasm.parseArguments(toolId, length, encoding, stage, finishCode, isRounded, needsJson);
        const result = status === CallStatus.TapeOutput && instance.tapeDecoder.decodeResult(input);
        instance.isParsing = false;
        if (result) return result;
        if (status === CallStatus.JsonOutput) return parseJson(wasm.getOutput()) as Result<unknown>;
        if (status === CallStatus.InputUnchanged) break;
      }
    } catch (thrown) {
      const error = handleWasmError(thrown);
      if (error instanceof TrapError) return this.createFailure("internal", error.message);
      throw error;
    }
    return { ok: true, value: stage === Stage.ValidateOnly ? undefined : parseJson(text), repairs: [] };
  }

  parseValue(stage: Stage, value: unknown, finishReason?: string | null): Result<unknown> {
    const issue = findNonJsonValue(value);
    return issue
      ? this.formatIssues([issue])
      : this.parseText(stage, JSON.stringify(value), finishReason, true);
  }

  /** Creates a failure, with feedback, from `issues`. `valueJson` is the value that their paths refer to. */
  formatIssues(issues: RawIssue[], valueJson = "null"): ParseFailure {
    return JSON.parse(this.#callExport("formatIssues", `[${JSON.stringify(issues)},${valueJson}]`));
  }

  /** Like `formatIssues`, for issues about `value`. */
  formatValueIssues(issues: RawIssue[], value: unknown): ParseFailure {
    // The value is needed only to map paths to the wire schema.
    const needsValue = this.config.wireSchema && !findNonJsonValue(value);
    return this.formatIssues(issues, needsValue ? JSON.stringify(value) : undefined);
  }

  /** Like `formatValueIssues`, but adds what running `stage` on the JSON `value` reports at the same paths. */
  explainIssues(issues: RawIssue[], value: unknown, stage: Stage): ParseFailure {
    return JSON.parse(this.#callExport("explainIssues", JSON.stringify([issues, value, stage])));
  }

  /** Encodes `args`, which match the original schema, for the wire schema. */
  encodeArguments(args: unknown): unknown {
    return findNonJsonValue(args) ? args : JSON.parse(this.encodeText(JSON.stringify(args)));
  }

  /** Like `encodeArguments`, for JSON text. Numbers keep their digits, and any other text is unchanged. */
  encodeText(text: string): string {
    const canEncode = text.length < OVERSIZED_INPUT_LENGTH && text.isWellFormed();
    return canEncode ? this.#callExport("encodeArguments", text) : text;
  }

  /** Returns the arguments in the `markup` of one call as JSON text, typed by the wire schema. */
  convertMarkupToJson(markup: string): string | ParseFailure {
    return JSON.parse(this.#callExport("convertMarkupToJson", markup));
  }

  formatTextCallError(error: TextCallError): ParseFailure {
    return JSON.parse(this.#callExport("formatTextCallError", error));
  }

  /** Returns the range in `text` of each issue or repair. See `locateSubjects` in Rust for the `query`. */
  locateSubjects(query: object, text: string): TextRange[] {
    return JSON.parse(this.#callExport("locateSubjects", `${JSON.stringify(query)}\n${text}`));
  }

  /** Creates a failure without compiling the schema, which may be the cause of the error. */
  createFailure(code: IssueCode, message: string): ParseFailure {
    return new ToolHandle(this.config, "").formatIssues([{ path: [], code, message }]);
  }

  #callExport(
    exportName:
      | "formatIssues"
      | "explainIssues"
      | "encodeArguments"
      | "convertMarkupToJson"
      | "formatTextCallError"
      | "locateSubjects",
    input: string,
  ): string {
    return callWasm((instance) => {
      while (
        instance.wasm[exportName](this.getToolId(instance), instance.writeInput(input)) === CallStatus.Evicted
      ) {
        this.markEvicted();
      }
      return instance.wasm.getOutput();
    });
  }
}

/** For the operations that need neither a schema nor a tool's options. */
export const schemalessHandle = /* @__PURE__ */ new ToolHandle({}, "");
