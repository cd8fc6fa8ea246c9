// Runs the upstream attempts for one client request, and delivers the first valid turn or an error.

import { getResultCodes } from "../execution/events.ts";
import { appendMessages, sanitizeHistory } from "../protocols/history.ts";
import type { HttpProtocol, RequestDescription } from "../protocols/http-protocol.ts";
import { createErrorResponse, readResponse } from "../protocols/read-response.ts";
import type { ServerError } from "../protocols/server-error.ts";
import type { Quirks, WireMessage } from "../protocols/types.ts";
import { type RetryCause, RetryPolicy } from "../retry/policy.ts";
import { addUsage } from "../retry/usage.ts";
import { stringifyRequest, toPlainJson } from "../util/exact-json.ts";
import type { JsonObject } from "../util/json-object.ts";
import { ClientResponse, type ExchangeSummary } from "./client-response.ts";
import type { DialectNegotiation } from "./dialects.ts";
import { createMalformedError, type GatewayError } from "./errors.ts";
import { createTurnError, writeFeedback } from "./feedback.ts";
import type { GatewaySettings } from "./options.ts";
import {
  isEventStream,
  readBufferedResponse,
  readStreamedResponse,
  type UpstreamError,
  type UpstreamResult,
} from "./read-upstream.ts";
import { emitCallEvents, observeAttempt } from "./telemetry.ts";
import { StreamedTextFilter } from "./text-filter.ts";
import type { UpstreamConnection } from "./upstream.ts";
import {
  getResponseChanges,
  getResults,
  isPlainText,
  type TurnContext,
  type ValidatedTurn,
  validateTurn,
} from "./validate-turn.ts";

export interface ExchangeOptions {
  protocol: HttpProtocol;
  /** The client's own request. */
  request: JsonObject;
  description: RequestDescription;
  dialects: DialectNegotiation;
  quirks: Quirks;
  connection: UpstreamConnection;
  settings: GatewaySettings;
}

interface TurnAttempt {
  type: "turn";
  source: Response;
  turn: ValidatedTurn;
  tokenLimit: number | undefined;
}

interface ErrorAttempt extends UpstreamError {
  source: Response;
  /** The error names a parameter that the gateway set to request the usage. */
  rejectsUsageRequest: boolean;
}

type Attempt = TurnAttempt | ErrorAttempt;

export class Exchange {
  readonly #options: ExchangeOptions;
  readonly #client: ClientResponse;
  readonly #policy: RetryPolicy;
  /** The failed turns and their feedback, which the client never sees. */
  readonly #hiddenMessages: WireMessage[] = [];
  /** The attempts in which the model took a turn. */
  readonly #turnAttempts: TurnAttempt[] = [];
  /** The body of the last attempt that had no hidden messages. */
  #bodyForClientHistory: JsonObject = {};
  #requestCount = 0;
  #requestsUsage: boolean;

  constructor(options: ExchangeOptions) {
    this.#options = options;
    // If the upstream rejects the usage request, the request is resent, which could repeat a remote call.
    this.#requestsUsage = options.description.isStream && !options.description.hasRemoteTools;
    this.#client = new ClientResponse(options.protocol, options.connection);
    this.#policy = new RetryPolicy({ maxAttempts: options.settings.tries });
  }

  /** Resolves as soon as the response's headers are known. The attempts may continue while its body streams. */
  createResponse(): Promise<Response> {
    this.#runAttempts().catch((error) => this.#client.sendError(error, this.#getSummary()));
    return this.#client.promise;
  }

  async #runAttempts(): Promise<void> {
    const { settings, description, dialects } = this.#options;
    const target = { provider: dialects.schemas.provider, model: description.model };
    for (let isComplete = false; !isComplete; ) {
      const attempt = await observeAttempt(settings, target, () => this.#sendAttempt());
      isComplete = attempt.type === "turn" ? this.#handleTurn(attempt) : this.#handleError(attempt);
    }
  }

  /** Returns whether the client's response is complete. */
  #handleError(attempt: ErrorAttempt): boolean {
    const lastAttempt = this.#turnAttempts.at(-1);
    const { dialects, description } = this.#options;
    if (attempt.rejectsUsageRequest) {
      this.#requestsUsage = false;
      return false;
    }
    // Some servers reject a schema only after inference, by which time a remote tool may have run.
    const canChangeDialect = !lastAttempt && !description.hasRemoteTools;
    if (canChangeDialect && dialects.tryNextDialect(attempt.error)) return false;
    if (lastAttempt && this.#policy.checkRequestError(attempt.error)) {
      throw this.#createError(lastAttempt.turn, "length", "The upstream rejected a higher limit.");
    }
    this.#client.sendUpstreamError(attempt, attempt.source, this.#getSummary());
    return true;
  }

  /** Returns whether the client's response is complete. */
  #handleTurn(attempt: TurnAttempt): boolean {
    const { protocol, dialects, quirks, description, settings } = this.#options;
    const { turn, tokenLimit } = attempt;
    dialects.confirmDialect();
    this.#turnAttempts.push(attempt);
    if (this.#hiddenMessages.length === 0) this.#bodyForClientHistory = turn.body;

    const { response, isCallMissing } = turn;
    const calls = getResults(turn);
    const action = isPlainText(turn)
      ? ({ type: "accept" } as const)
      : this.#policy.decideNextAction({ response, calls, isCallMissing, tokenLimit });
    emitCallEvents(settings, description.model, turn, action.type === "accept");
    if (action.type === "accept") return this.#deliverTurn(attempt);

    const retryObstacle = action.type === "fail" ? undefined : this.#findRetryObstacle(turn);
    if (action.type === "fail" || retryObstacle) {
      if (!this.#canDeliverAsText(turn)) throw this.#createError(turn, action.cause, retryObstacle);
      const [firstAttempt = attempt] = this.#turnAttempts;
      return this.#deliverTurn(this.#canDeliverAsText(firstAttempt.turn) ? firstAttempt : attempt);
    }
    if (action.type === "send-feedback") {
      this.#hiddenMessages.push(...writeFeedback(protocol, turn, dialects.schemas, quirks));
    }
    return false;
  }

  /** Returns why another request would have an effect that cannot be hidden from the client. */
  #findRetryObstacle({ response }: ValidatedTurn): string | undefined {
    const { protocol, description } = this.#options;
    if (description.serverState === "appended") {
      return "It was not retried, because the upstream keeps every attempt in the conversation's state.";
    }
    const mayHideRemoteCalls = description.hasRemoteTools && (response.error || !protocol.reportsRemoteCalls);
    if (response.hasOtherCalls || mayHideRemoteCalls) {
      return "It was not retried, because that could repeat a call to a provider's tool.";
    }
    return undefined;
  }

  /** A call that was written as text is harmless while it stays text. */
  #canDeliverAsText({ calls }: ValidatedTurn): boolean {
    const { protocol, request, description, settings } = this.#options;
    const acceptsText =
      !description.outputFormat && protocol.readConstraints(request).toolChoice.mode !== "required";
    return acceptsText && !settings.textCalls && calls[0]?.isText === true;
  }

  #deliverTurn(attempt: TurnAttempt): true {
    const { protocol, request, dialects } = this.#options;
    const { turn, source } = attempt;
    const changes = getResponseChanges(turn, { protocol, schemas: dialects.schemas });
    let body = protocol.rewriteResponse(turn.body, { ...changes, request, rawUsage: this.#sumUsage() });
    if (turn.body !== this.#bodyForClientHistory) {
      body = protocol.replaceSignedReasoning?.(body, this.#bodyForClientHistory) ?? body;
    }
    const hasCalls = Boolean(changes.toolCalls?.length);
    const validatedTexts = getResults(turn).map((result) => result.arguments);
    const delivery = { body, source, hasCalls, validatedTexts };
    if (this.#client.sendTurn(delivery, this.#getSummary(turn))) return true;

    const firstAttempt = this.#turnAttempts[0] as TurnAttempt;
    if (this.#canDeliverAsText(firstAttempt.turn)) return this.#deliverTurn(firstAttempt);
    const explanation =
      "The retry made no call, so it cannot be joined to the response that was already streaming.";
    throw this.#createError(firstAttempt.turn, "invalid", explanation);
  }

  async #sendAttempt(): Promise<Attempt> {
    const { protocol, dialects, quirks, connection, settings } = this.#options;
    const wireRequest = this.#createWireRequest();
    const constraints = protocol.readConstraints(wireRequest);
    const { toolChoice, tokenLimit } = constraints;
    const context = { protocol, schemas: dialects.schemas, toolChoice, settings };
    this.#requestCount++;
    // Only the usage reveals some calls that the token limit truncated, and a Chat stream has it only on request.
    const request =
      tokenLimit && this.#requestsUsage ? protocol.enableStreaming(wireRequest, quirks) : wireRequest;
    const source = await connection.sendRequest(stringifyRequest(request));
    const result = await this.#readUpstream(source, context);
    if (result.type === "error" && !isFailedTurn(result.error)) {
      const isChangedAndNamed = (key: string) =>
        request[key] !== wireRequest[key] && result.text.includes(key);
      return { ...result, source, rejectsUsageRequest: Object.keys(request).some(isChangedAndNamed) };
    }

    const body = result.type === "body" ? result.body : {};
    const response =
      result.type === "body"
        ? readResponse(protocol, body, { quirks, constraints })
        : createErrorResponse(result.error);
    const turn = validateTurn(body, response, context);
    if (result.type === "body" && result.lacksFinishReason && !isPlainText(turn)) {
      throw createMalformedError(
        "is a stream that ended without a finish reason, so it may be truncated. If the server never sends one, " +
          "set `allowMissingFinishReason`",
      );
    }
    return { type: "turn", source, turn, tokenLimit };
  }

  #createWireRequest(): JsonObject {
    const { protocol, dialects, quirks, description } = this.#options;
    let request = dialects.wireRequest;
    if (this.#hiddenMessages.length > 0) {
      const messages = sanitizeHistory(protocol, this.#hiddenMessages, { quirks, model: description.model });
      request = protocol.setMessages(
        request,
        appendMessages(protocol, protocol.getMessages(request), messages),
      );
    }
    const { tokenLimit } = this.#policy;
    return tokenLimit === undefined ? request : protocol.setTokenLimit(request, tokenLimit, quirks);
  }

  async #readUpstream(source: Response, context: TurnContext): Promise<UpstreamResult> {
    const { protocol, request, description, connection, settings } = this.#options;
    if (!(await isEventStream(source, description.isStream)))
      return readBufferedResponse(source, protocol, connection);

    if (!this.#client.isStream) {
      const isLive = this.#hiddenMessages.length === 0;
      this.#client.openStream(source, request, new StreamedTextFilter(context), isLive);
    }
    const { allowMissingFinishReason: allowed = false } = settings;
    return readStreamedResponse(source, protocol, connection, {
      maxLength: settings.maxBodyBytes,
      allowsMissingFinishReason: typeof allowed === "boolean" ? allowed : allowed.includes(description.model),
      forwardEvents: (events) => this.#client.forwardEvents(source, events),
    });
  }

  #sumUsage(): unknown {
    const usages = this.#turnAttempts.map(({ turn }) => turn.response.rawUsage);
    return usages.length === 1 ? usages[0] : usages.map(toPlainJson).reduce(addUsage);
  }

  #getSummary(deliveredTurn?: ValidatedTurn): ExchangeSummary {
    const { repairs } = getResultCodes(deliveredTurn ? getResults(deliveredTurn) : []);
    return { attempts: this.#requestCount, repairs };
  }

  #createError(turn: ValidatedTurn, cause: RetryCause, explanation: string | undefined): GatewayError {
    return createTurnError({
      turn,
      cause,
      attemptCount: this.#requestCount,
      usage: this.#sumUsage(),
      explanation,
    });
  }
}

/** Whether the server itself rejected what the model generated. */
function isFailedTurn({ kind }: ServerError): boolean {
  return kind === "malformed";
}
