// One request to the model: its converted parameters, and the validation of its response.

import { getParserFinishReason } from "../protocols/model-response.ts";
import { getProviderProfile } from "../protocols/providers.ts";
import { removeRepeatedCalls } from "../protocols/repeated-calls.ts";
import { SchemaError } from "../types/errors.ts";
import { toText } from "../util/json-object.ts";
import { detectProvider } from "./detect-provider.ts";
import { encodePromptHistory } from "./encode-history.ts";
import { RequestObserver } from "./observer.ts";
import type { MiddlewareOptions } from "./options.ts";
import { readCompletion } from "./read-completion.ts";
import { restoreDeduplicator } from "./resent-calls.ts";
import {
  type CallParams,
  type GenerateResult,
  hasType,
  type Message,
  type Model,
  type Part,
  type ResponseCall,
} from "./sdk-types.ts";
import {
  convertOutputFormat,
  findOutputText,
  type OutputFormat,
  replaceOutputText,
  validateOutput,
} from "./structured-output.ts";
import { RequestToolSet } from "./tool-set.ts";
import { validateCalls } from "./validate-calls.ts";

export class ModelRequest {
  readonly wireParams: CallParams;
  readonly warnings: { type: "other"; message: string }[] = [];
  readonly toolSet: RequestToolSet;
  readonly outputFormat: OutputFormat | undefined;
  readonly observer: RequestObserver;
  readonly #prompt: Message[];
  readonly #repeatableNames: readonly string[] | undefined;

  constructor(params: CallParams, model: Model, options: MiddlewareOptions) {
    const provider = options.provider ?? detectProvider(model);
    const dialect = provider && getProviderProfile(provider).dialect;
    const toolSet = new RequestToolSet(params, dialect ?? "generic", options);
    this.toolSet = toolSet;
    this.observer = new RequestObserver(options, model, params.abortSignal);
    this.#prompt = params.prompt;
    this.#repeatableNames = options.idempotent;
    this.wireParams = {
      ...params,
      ...toolSet.wireParams,
      prompt: encodePromptHistory(params.prompt, toolSet),
    };
    for (const [tool, { message }] of toolSet.errorByName) {
      this.warnings.push({ type: "other", message: `toolgate left out ${tool}: ${message}` });
      this.observer.emitEvent({ type: "skipped", tool });
    }

    const format = convertOutputFormat(params, dialect, options);
    if (format instanceof SchemaError) {
      this.warnings.push({
        type: "other",
        message: `toolgate cannot validate the output: ${format.message}`,
      });
    } else if (format) {
      this.outputFormat = format;
      this.wireParams.responseFormat = { ...params.responseFormat, type: "json", schema: format.wireSchema };
    }
  }

  isFunctionCall(part: Part): part is ResponseCall {
    return hasType(part, "tool-call") && this.toolSet.isFunctionCall(part);
  }

  /** Returns `result` with each function call, and any structured output, either repaired or refused. */
  async validateResponse<R extends Omit<GenerateResult, "warnings">>(result: R): Promise<R> {
    const distinctParts = removeRepeatedCalls(result.content, (part) =>
      this.isFunctionCall(part)
        ? { id: part.toolCallId, name: part.toolName, text: toText(part.input) }
        : undefined,
    );
    const parts = distinctParts.filter((part) => this.isFunctionCall(part));
    const response = readCompletion(result, parts, this.wireParams.maxOutputTokens);
    const deduplicator = restoreDeduplicator(this.#prompt, this.toolSet, this.#repeatableNames);
    const calls = await validateCalls(parts, response, this.toolSet, deduplicator);
    const replacements = calls.values().map(({ part }) => part);
    const content = distinctParts.map((part) =>
      this.isFunctionCall(part) ? replacements.next().value : part,
    );
    const validated = { ...result, content };

    const text = this.outputFormat && findOutputText(result.content);
    const finishReason = getParserFinishReason(response);
    const output =
      this.outputFormat && text !== undefined
        ? await validateOutput(this.outputFormat, result.structuredOutputText ?? text, finishReason)
        : undefined;
    this.observer.recordResponse(response, calls, output?.result);
    if (!output) return validated;
    return {
      ...validated,
      content: replaceOutputText(result.content, output.text),
      structuredOutputText: output.text,
      ...(output.metadata && { providerMetadata: { ...result.providerMetadata, toolgate: output.metadata } }),
    };
  }
}
