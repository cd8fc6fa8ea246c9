// Spans that follow OpenTelemetry's GenAI semantic conventions. Exceptions and status messages are never
// recorded, because they may quote arguments or keys.

import { callObserver } from "./events.ts";

/** The values of `SpanKind` and `SpanStatusCode` in @opentelemetry/api. */
const SPAN_KIND_INTERNAL = 0;
const SPAN_KIND_CLIENT = 2;
const SPAN_STATUS_ERROR = 2;

export type SpanAttributes = Record<string, string | number | boolean | string[] | undefined>;

/** The subset of OpenTelemetry's `Span` that is used. */
interface Span {
  setAttributes(attributes: SpanAttributes): unknown;
  setStatus(status: { code: number }): unknown;
  end(): void;
}

/** The subset of OpenTelemetry's `Tracer` that is used. */
export interface Tracer {
  startActiveSpan(
    name: string,
    options: { kind: number; attributes: SpanAttributes },
    callback: (span: Span) => unknown,
  ): unknown;
}

export interface SpanOptions {
  /** The value of `gen_ai.operation.name`. */
  operation: "execute_tool" | "invoke_agent" | "chat" | "generate_content";
  /** The tool or the model, which completes the name of the span. */
  target?: string | undefined;
  /** Whether the operation is a request to a server. */
  isClient?: boolean | undefined;
  attributes?: SpanAttributes | undefined;
}

/** Collects what is written to a span when it ends. */
export class SpanRecorder {
  readonly #attributes: SpanAttributes = {};

  setAttributes(attributes: SpanAttributes): void {
    Object.assign(this.#attributes, attributes);
  }

  /** `code` becomes `error.type`, which must have low cardinality. */
  setError(code: string): void {
    this.#attributes["error.type"] = code;
  }

  endSpan(span: Span): void {
    span.setAttributes(this.#attributes);
    if ("error.type" in this.#attributes) span.setStatus({ code: SPAN_STATUS_ERROR });
    span.end();
  }
}

/** Runs `task` inside an active span, or directly if there is no `tracer`. */
export function withSpan<T>(
  tracer: Tracer | undefined,
  { operation, target, isClient, attributes }: SpanOptions,
  task: (recorder: SpanRecorder) => Promise<T>,
): Promise<T> {
  const recorder = new SpanRecorder();
  if (!tracer) return task(recorder);
  const name = target === undefined ? operation : `${operation} ${target}`;
  const options = {
    kind: isClient ? SPAN_KIND_CLIENT : SPAN_KIND_INTERNAL,
    attributes: { "gen_ai.operation.name": operation, ...attributes },
  };
  let result: Promise<T> | undefined;
  async function runInSpan(span: Span): Promise<T> {
    try {
      return await task(recorder);
    } catch (error) {
      recorder.setError(error instanceof Error ? error.name : "_OTHER");
      throw error;
    } finally {
      callObserver(() => recorder.endSpan(span));
    }
  }
  // Starting and ending a span call the user's span processors, which may throw.
  callObserver(() => void tracer.startActiveSpan(name, options, (span) => (result = runInSpan(span))));
  return result ?? task(recorder);
}
