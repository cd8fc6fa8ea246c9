// Sends one request, subject to the concurrency limiter and the route's circuit breaker.

import { withSpan } from "../execution/tracing.ts";
import { getTelemetryName } from "../protocols/providers.ts";
import { createErrorResponse, readResponse } from "../protocols/read-response.ts";
import type { ClientMethod } from "../protocols/request-protocol.ts";
import { readServerError, type ServerError } from "../protocols/server-error.ts";
import type { ModelResponse } from "../protocols/types.ts";
import { DEFAULT_PROVIDER, mayBeSchemaError } from "../retry/dialect-fallback.ts";
import type { JsonObject } from "../util/json-object.ts";
import { rejectOnAbort, withScopedSignal } from "./abort.ts";
import {
  createAbortFailure,
  createRequestFailure,
  type ModelFailure,
  readClientError,
  redactCredentials,
} from "./failures.ts";
import type { Metrics } from "./results.ts";
import type { Route } from "./routes.ts";
import type { Task } from "./task.ts";
import { createMetrics } from "./usage.ts";

/** A request that the model answered, validly or not. The caller records the attempt. */
export interface Exchange {
  ok: true;
  request: JsonObject;
  /** `undefined` if the server rejected the model's output with an HTTP error. */
  body: unknown;
  response: ModelResponse;
  metrics: Metrics;
}

/** Converts what a client's method resolved to into a complete response body. */
export type BodyReader = (output: unknown, signal: AbortSignal) => Promise<unknown>;

/** The Workers runtime throws this once an invocation has reached its own limit. */
const SUBREQUEST_LIMIT_MESSAGE = /too many subrequests/i;

/** `readBody` is required for a stream. */
export async function sendRequest(
  task: Task,
  route: Route,
  request: JsonObject,
  readBody?: BodyReader,
): Promise<Exchange | ModelFailure> {
  try {
    return await withScopedSignal(task.signal, (signal) =>
      task.relay.limiter.runTask(signal, () => sendThroughBreaker(task, route, request, signal, readBody)),
    );
  } catch (error) {
    if (task.signal.aborted) return createAbortFailure();
    throw error;
  }
}

async function sendThroughBreaker(
  task: Task,
  route: Route,
  request: JsonObject,
  signal: AbortSignal,
  readBody: BodyReader | undefined,
): Promise<Exchange | ModelFailure> {
  const { name: model, breaker } = route;
  const permit = breaker.acquirePermit();
  if (!permit) return { ok: false, reason: "unavailable", message: "the circuit is open" };

  const attributes = {
    "gen_ai.provider.name": getTelemetryName(route.provider ?? DEFAULT_PROVIDER),
    "gen_ai.request.model": model,
  };
  return withSpan(
    task.tracer,
    { operation: "chat", target: model, isClient: true, attributes },
    async (span) => {
      const startTime = performance.now();
      const { body, response } = await callClient(route, request, signal, readBody);
      const { usage, finishReason } = response;
      const metrics = createMetrics(route, performance.now() - startTime, usage);
      response.error &&= redactCredentials(response.error, route.client);
      const requestFailure =
        finishReason.unified === "malformed"
          ? undefined
          : response.error && createRequestFailure(response.error);
      const failure = signal.aborted ? { ...createAbortFailure(), status: undefined } : requestFailure;

      if (failure) {
        span.setError(failure.reason);
        task.recordAttempt(route, metrics, {
          outcome: failure.reason,
          status: failure.status,
          error: failure.message,
        });
      } else {
        span.setAttributes({
          "gen_ai.response.finish_reasons": [finishReason.unified],
          "gen_ai.usage.input_tokens": usage.inputTokens,
          "gen_ai.usage.output_tokens": usage.outputTokens,
        });
      }
      const state = signal.aborted ? undefined : breaker.recordOutcome(permit, isOutage(response.error));
      if (state) task.emitEvent({ type: "breaker", model, state });
      return failure ?? { ok: true, request, body, response, metrics };
    },
  );
}

/** Never rejects. Every failure is returned as the `error` of the response. */
async function callClient(
  { client, protocol, quirks }: Route,
  request: JsonObject,
  signal: AbortSignal,
  readBody: BodyReader | undefined,
): Promise<{ body?: unknown; response: ModelResponse }> {
  let pendingOutput: PromiseLike<unknown> | undefined;
  let body: unknown;
  try {
    pendingOutput = (protocol.getClientMethod(client) as ClientMethod)(request, { signal });
    const output = await rejectOnAbort(pendingOutput, signal);
    body = readBody ? await readBody(output, signal) : output;
  } catch (thrown) {
    const error = readClientError(thrown);
    // A client throws synchronously for a request that it refuses to send, as Anthropic's does for a high token limit.
    const isRefusedByClient = !pendingOutput && error.status === undefined;
    return { response: createErrorResponse(isRefusedByClient ? { ...error, kind: "bad-request" } : error) };
  }

  try {
    const response = readResponse(protocol, body, { quirks, constraints: protocol.readConstraints(request) });
    const { unified, raw } = response.finishReason;
    if (unified === "error") {
      response.error ??= readServerError(
        raw ? `the response failed with the finish reason "${raw}"` : "the response has no message",
      );
    }
    return { body, response };
  } catch {
    // Proxies respond with a web page and status 200.
    const message = `expected ${protocol.responseDescription}; check \`baseURL\`. Received: ${JSON.stringify(body)}`;
    return { response: createErrorResponse(readServerError(message)) };
  }
}

/** An error that one request causes must not open the circuit for every caller. */
function isOutage(error: ServerError | undefined): boolean {
  return (
    error?.kind === "unavailable" && !mayBeSchemaError(error) && !SUBREQUEST_LIMIT_MESSAGE.test(error.message)
  );
}
