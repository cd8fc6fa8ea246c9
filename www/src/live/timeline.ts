// Renders the attempts of one run of the retry loop.

import type { Call, Toolkit, Turn } from "toolgate/slim";
import type { AttemptEvent, Message, RelayEvent, RunResult } from "toolgate/slim/relay";
import { type Child, h, setChildren } from "../dom.ts";
import { formatCount, formatJson } from "../format.ts";
import { getDiagnostics } from "../panels/descriptions.ts";
import { createFeedbackSection } from "../panels/result-view.ts";
import { createBadge, createBanner, createDiagnosticList, createSection, type Variant } from "../widgets.ts";
import { type Exchange, REQUEST_TIMEOUT_SECONDS } from "./clients.ts";
import { describeFailure, describeRequestError } from "./errors.ts";
import type { RelaySettings, TokenLimitField } from "./relay-form.ts";

type ResponseReader = Pick<Toolkit<"openai-compatible">, "read">;

interface AttemptEntry {
  exchange: Exchange;
  element: HTMLElement;
  /** Milliseconds since the start of the run. */
  startMs: number;
}

type TimelineSettings = Pick<RelaySettings, "apiKey" | "tokenLimitField">;

export class Timeline {
  readonly element = h("ol.timeline");
  readonly #entries: AttemptEntry[] = [];
  readonly #startTime = performance.now();
  readonly #kit: ResponseReader;
  readonly #settings: TimelineSettings;
  #elapsedTimer: number | undefined;

  /** `kit` must parse each response the same way as the relay. */
  constructor(kit: ResponseReader, settings: TimelineSettings) {
    this.#kit = kit;
    this.#settings = settings;
  }

  onRequest(exchange: Exchange): void {
    const previous = this.#entries.at(-1);
    previous?.element.append(
      ...renderRetryDetails(previous.exchange, exchange, this.#settings.tokenLimitField),
    );
    const element = h("li.attempt.neutral.pending");
    const requestTime = performance.now();
    const attemptNumber = this.#entries.push({ exchange, element, startMs: requestTime - this.#startTime });
    const renderElapsedTime = (): void => {
      const seconds = Math.round((performance.now() - requestTime) / 1000);
      const label = `${seconds} s of ${REQUEST_TIMEOUT_SECONDS} s`;
      setChildren(
        element,
        createAttemptHeader(attemptNumber, exchange.request.model, createBadge("neutral", "waiting"), label),
      );
    };
    renderElapsedTime();
    this.#elapsedTimer = window.setInterval(renderElapsedTime, 1000);
    this.element.append(element);
  }

  onEvent(event: RelayEvent): void {
    if (event.type === "attempt") this.#onAttempt(event);
    if (event.type === "fallback") {
      this.element.append(
        h("li.fallback.warning", {}, `Falls back from ${event.from} to ${event.to}: ${event.reason}`),
      );
    }
  }

  createResultBanner(result: RunResult<never> | RunResult<unknown>): HTMLElement {
    const attempts = formatCount(result.attempts.length, "attempt");
    if (!result.ok) {
      const detail = describeFailure(
        result.reason,
        this.#entries.map(({ exchange }) => exchange),
      );
      return result.reason === "aborted"
        ? createBanner("neutral", "Stopped", detail)
        : createBanner("error", `Failed after ${attempts}: ${result.reason}`, detail);
    }
    return result.stop === "pending"
      ? createBanner(
          "success",
          `A valid call after ${attempts}`,
          "Your handler would run now. The playground runs none.",
        )
      : createBanner(
          "neutral",
          `A text answer after ${attempts}`,
          "The model called no tool in its last turn.",
        );
  }

  #onAttempt({ model, outcome, status, ms, usage }: AttemptEvent): void {
    clearInterval(this.#elapsedTimer);
    const entry = this.#entries.at(-1);
    if (!entry) return;
    const tokenCount = usage.inputTokens + usage.outputTokens;
    const usageLabel = `${Math.round(ms)} ms${tokenCount > 0 ? `, ${formatCount(tokenCount, "token")}` : ""}`;
    const bar = h("div.duration-bar", {}, h("i"));
    bar.style.cssText = `--start: ${entry.startMs}; --length: ${ms}`;
    this.element.style.setProperty("--total", `${entry.startMs + ms}`);

    const variant: Variant = outcome === "ok" ? "success" : "error";
    const turn = this.#readTurn(entry.exchange.response);
    const hasFailed =
      outcome !== "aborted" && (!turn || turn.error !== undefined || outcome === "unavailable");
    const errorMessage =
      hasFailed && describeRequestError(entry.exchange, turn?.error, this.#settings.apiKey);
    entry.element.className = `attempt ${variant}`;
    setChildren(
      entry.element,
      createAttemptHeader(
        this.#entries.length,
        model,
        createBadge(variant, status ? `${outcome} (${status})` : outcome),
        usageLabel,
      ),
      bar,
      errorMessage && createSection("Error", undefined, h("pre", {}, errorMessage)),
      turn?.text && createSection("Text", undefined, h("pre", {}, turn.text)),
      turn?.calls.map(renderCall),
    );
  }

  /** Returns `undefined` if `response` is not a completion. */
  #readTurn(response: unknown): Turn | undefined {
    try {
      return this.#kit.read(response);
    } catch {
      return undefined;
    }
  }
}

function createAttemptHeader(
  attemptNumber: number,
  model: string,
  outcomeBadge: HTMLElement,
  usageLabel: string,
): HTMLElement {
  return h(
    "header",
    {},
    h("strong", {}, `Attempt ${attemptNumber}`),
    outcomeBadge,
    h("span.hint", {}, model),
    h("span.hint", {}, usageLabel),
  );
}

function renderCall(call: Call): Child {
  const diagnostics = getDiagnostics(call);
  const countLabel =
    diagnostics.length > 0 && `, with ${formatCount(diagnostics.length, call.ok ? "repair" : "issue")}`;
  const summary = h("summary", {}, "Called ", h("code", {}, call.name), countLabel);
  return [
    h("details", {}, summary, h("pre", {}, call.arguments), createDiagnosticList(diagnostics)),
    call.ok && createSection("Value", undefined, h("pre", {}, formatJson(call.value))),
  ];
}

/** Renders the feedback and any raised token limit, derived from the difference between two requests. */
function renderRetryDetails(
  { request: previousRequest }: Exchange,
  { request: nextRequest }: Exchange,
  tokenLimitField: TokenLimitField,
): HTMLElement[] {
  const isFeedback = ({ role }: Message): boolean => role !== "assistant";
  const feedback = nextRequest.messages.slice(previousRequest.messages.length).filter(isFeedback);
  const [previousLimit, nextLimit] = [previousRequest, nextRequest].map(
    (request) => (request as Partial<Record<TokenLimitField, number>>)[tokenLimitField],
  );
  const tokenLimitHint =
    previousLimit && nextLimit && nextLimit > previousLimit
      ? [h("p.hint", {}, `Retried with the token limit raised from ${previousLimit} to ${nextLimit}.`)]
      : [];
  return [
    ...feedback.map(({ content }) => createFeedbackSection("Feedback sent", String(content))),
    ...tokenLimitHint,
  ];
}
