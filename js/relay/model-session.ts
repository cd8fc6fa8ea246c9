// One model's part in a task: its retry policy, and the adjustments after which its server accepts a request.

import { isReasoningError } from "../protocols/request-errors.ts";
import type { ServerError } from "../protocols/server-error.ts";
import { mayBeSchemaError } from "../retry/dialect-fallback.ts";
import { ignoreSchemaError } from "../retry/ignore-schema-error.ts";
import { type RetryOptions, RetryPolicy } from "../retry/policy.ts";
import type { Target } from "../types/provider.ts";
import type { JsonObject } from "../util/json-object.ts";
import type { ModelFailure } from "./failures.ts";
import type { Route } from "./routes.ts";
import { type BodyReader, type Exchange, sendRequest } from "./send-request.ts";
import type { Task } from "./task.ts";

/** The properties of a request that are changed if the server rejects it. */
export interface RequestVariant {
  dialect: Target;
  /** Whether the input messages are treated as another model's, which removes their reasoning. */
  isInputForeign: boolean;
}

type SessionOptions = Pick<RetryOptions, "perTool">;

/** Input messages do not record their model, so they are attributed to the first of `routes`. */
export function createSessions(
  task: Task,
  routes: readonly Route[],
  options: SessionOptions,
): ModelSession[] {
  return routes.map((route, index) => new ModelSession(task, route, index > 0, options));
}

export class ModelSession {
  readonly route: Route;
  readonly policy: RetryPolicy;
  readonly #task: Task;
  readonly #dialects: readonly Target[];
  #variant: RequestVariant;

  constructor(task: Task, route: Route, isInputForeign: boolean, { perTool }: SessionOptions) {
    this.route = route;
    this.policy = new RetryPolicy({ maxAttempts: task.limits.tries, perTool });
    this.#task = task;
    this.#dialects = route.dialectSelector.listDialects(route.name);
    this.#variant = { dialect: this.#dialects[0] as Target, isInputForeign };
  }

  get dialect(): Target {
    return this.#variant.dialect;
  }

  /** Sends the request that `createRequest` returns, in another variant if the server rejects the current one. */
  async sendRequest(
    createRequest: (variant: RequestVariant) => JsonObject,
    readBody?: BodyReader,
  ): Promise<Exchange | ModelFailure> {
    const { route, policy } = this;
    const initialDialect = this.dialect;
    const createLimitedRequest = (variant: RequestVariant) => {
      const request = createRequest(variant);
      return policy.tokenLimit
        ? route.protocol.setTokenLimit(request, policy.tokenLimit, route.quirks)
        : request;
    };

    for (;;) {
      const request = createLimitedRequest(this.#variant);
      const result = await sendRequest(this.#task, route, request, readBody);
      if (result.ok && this.dialect !== initialDialect) route.dialectSelector.recordFallback(route.name);
      if (result.ok || !result.serverError) return result;
      if (this.#isRaisedLimitError(result.serverError)) {
        const message = `the output was truncated, and a higher token limit was rejected (${result.message})`;
        return { ok: false, reason: "truncated", message };
      }
      const nextVariant = this.#listAlternatives(result.serverError).find((variant) => {
        const alternative = ignoreSchemaError(() => createLimitedRequest(variant));
        return alternative && JSON.stringify(alternative) !== JSON.stringify(request);
      });
      if (!nextVariant) return result;
      this.#variant = nextVariant;
    }
  }

  /** A bad request without a status is one that the client itself rejected. */
  #isRaisedLimitError(error: ServerError): boolean {
    const isRejectedByClient = error.kind === "bad-request" && error.status === undefined;
    return isRejectedByClient
      ? this.policy.tokenLimit !== undefined
      : this.policy.checkRequestError(error) !== undefined;
  }

  #listAlternatives(error: ServerError): RequestVariant[] {
    const alternatives: RequestVariant[] = [];
    const dialect = this.#dialects[this.#dialects.indexOf(this.dialect) + 1];
    if (isReasoningError(error)) alternatives.push({ ...this.#variant, isInputForeign: true });
    if (dialect && mayBeSchemaError(error)) alternatives.push({ ...this.#variant, dialect });
    return alternatives;
  }
}
