// Runs one handler, with its timeout and retries, and validates its output.

import { assertValidOutput } from "../tool/output-parser.ts";
import type { Parser } from "../tool/parser.ts";
import type { Tool } from "../tool/types.ts";
import { ToolError } from "../types/errors.ts";
import { cloneData } from "../util/clone-data.ts";
import { type CallResult, createFailedResult, createThrownResult } from "./call-result.ts";
import { asMcpResult, createAnswer, getValidatedValue } from "./content.ts";
import type { ExecuteSettings } from "./options.ts";
import { runWithTimeout } from "./timeout.ts";

/** The longest delay before the first retry. It doubles for each further retry. */
const INITIAL_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;

export interface HandlerRun {
  result: CallResult;
  /** False only if it is certain that the handler did nothing. */
  mayHaveTakenEffect: boolean;
}

/** Never rejects. */
export async function runHandler(
  tool: Tool,
  args: unknown,
  callId: string,
  settings: ExecuteSettings,
): Promise<HandlerRun> {
  let outputParser: Parser | undefined;
  try {
    // Compiled first, so that an unusable schema cannot lose the result of a side effect.
    outputParser = tool["~getOutputParser"]();
  } catch (error) {
    return { result: createFailedResult(error, true), mayHaveTakenEffect: false };
  }

  const startTime = performance.now();
  let mayHaveTakenEffect = false;
  for (let retryCount = 0; ; retryCount++) {
    let result: CallResult;
    try {
      const output = await runWithTimeout(settings.timeout, settings.signal, (signal) =>
        // An attempt that mutates its arguments must not affect the next one.
        tool.run?.(tool.idempotent ? cloneData(args) : args, { context: settings.context, signal, callId }),
      );
      mayHaveTakenEffect = true;
      result = await createOutputResult(tool, output, outputParser, settings);
    } catch (error) {
      const isToolError = error instanceof ToolError;
      mayHaveTakenEffect ||= !isToolError || error.mayHaveTakenEffect;
      if (tool.idempotent && !isToolError && retryCount < settings.retries) {
        await waitForBackoff(retryCount, settings.signal);
        if (!settings.signal?.aborted) continue;
      }
      result = createThrownResult(error, tool.idempotent);
    }
    return { result: { ...result, ms: performance.now() - startTime }, mayHaveTakenEffect };
  }
}

/** Resolves early if `signal` aborts. */
async function waitForBackoff(retryCount: number, signal: AbortSignal | undefined): Promise<void> {
  const delay = Math.min(INITIAL_BACKOFF_MS * 2 ** retryCount, MAX_BACKOFF_MS) * (1 - Math.random() / 2);
  await runWithTimeout(delay, signal, () => new Promise(() => {})).catch(() => {});
}

/** Never rejects. The handler has returned, so unusable output does not mean that it did nothing. */
async function createOutputResult(
  tool: Tool,
  output: unknown,
  outputParser: Parser | undefined,
  { timeout }: ExecuteSettings,
): Promise<CallResult> {
  try {
    const answer = createAnswer(output);
    if (asMcpResult(output)?.isError === true) {
      return { outcome: "tool-error", answer: { ...answer, isError: true }, output };
    }
    if (outputParser) {
      // The caller's signal does not apply: an abort must not discard a result that has arrived.
      await runWithTimeout(timeout, undefined, () =>
        assertValidOutput(outputParser, getValidatedValue(output), tool.name),
      );
    }
    return { outcome: "done", answer, output };
  } catch (error) {
    return { ...createFailedResult(error, tool.idempotent), output };
  }
}
