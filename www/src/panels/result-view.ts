// The card that displays the result for one call's arguments, or for each call of a response.

import type { Result } from "toolgate/slim";
import type { CheckedCall, CheckedResponse } from "toolgate/slim/input";
import { type Child, h, setChildren } from "../dom.ts";
import { type Editor, READ_ONLY, Viewer } from "../editor/editor.ts";
import { modelOutputLanguage } from "../editor/language.ts";
import { formatCount, formatJson } from "../format.ts";
import {
  createBadge,
  createBanner,
  createCard,
  createCopyButton,
  createDiagnosticList,
  createDisclosure,
  createSection,
  type Diagnostic,
  Headline,
} from "../widgets.ts";
import { getDiagnostics, REASON_DESCRIPTIONS } from "./descriptions.ts";

const SYNTAX_ONLY_DETAIL = "There is no schema, so only the syntax was checked.";

const STOP_DETAILS: Partial<Record<CheckedResponse["stop"], string>> = {
  truncated: "The response is incomplete, so no call in it may run.",
  refused: "The response was refused or withheld, so no call in it may run.",
};

export class ResultView {
  readonly headline = new Headline();
  readonly #details = h("div.scroll");
  readonly #valueViewer = new Viewer("Value");
  readonly #argumentsViewer = new Viewer("Arguments", [modelOutputLanguage, READ_ONLY]);
  readonly #textViewer = new Viewer("Text", READ_ONLY);
  readonly element = createCard("Result", undefined, this.headline.element, this.#details);
  readonly #editor: Editor;

  /** `editor` contains the model output. */
  constructor(editor: Editor) {
    this.#editor = editor;
  }

  renderMessage(banner: HTMLElement): void {
    this.#render(banner, []);
  }

  /** `detail` replaces the default explanation. */
  renderArguments(result: Result<unknown>, hasSchema: boolean, detail?: string): void {
    const diagnostics = getDiagnostics(result);
    const successDetail = hasSchema
      ? "The value matches the schema. No retry is needed."
      : SYNTAX_ONLY_DETAIL;
    const banner = createBanner(
      result.ok ? "success" : "error",
      formatResult(result, hasSchema),
      detail ?? (result.ok ? successDetail : REASON_DESCRIPTIONS[result.reason]),
    );
    this.#render(
      banner,
      diagnostics,
      this.#createSections(result, this.#editor.linkDiagnostics(diagnostics)),
    );
  }

  renderResponse(response: CheckedResponse, hasSchema: boolean): void {
    const output = hasSchema ? response.output : undefined;
    const calls = output ? [output] : response.calls;
    const expandedCall = calls.find(({ ok }) => !ok) ?? calls[0];
    const rows = calls.map((call, index) => {
      const summary = [
        h("span.hint", {}, output ? "Output" : `${index + 1}`),
        h("code.name", {}, call.name),
        createBadge(call.ok ? "success" : "error", formatResult(call, hasSchema)),
      ];
      // The rows share the viewers, so only one is expanded at a time.
      return createDisclosure(summary, () => this.#createCallSections(call), {
        name: "call",
        open: call === expandedCall,
      });
    });
    this.#render(
      createResponseBanner(response, calls, output ? "output" : "call", hasSchema),
      calls.filter((call) => call.isLocatedInSource).flatMap(getDiagnostics),
      rows,
      !output && response.text && createSection("Text", undefined, this.#renderText(response.text)),
    );
  }

  renderStreaming(partial: unknown, sentLength: number, length: number): void {
    this.#render(
      createBanner(
        "neutral",
        "Streaming",
        "The partial value is for display. It is validated when the text ends.",
      ),
      [],
      h("progress", { value: sentLength, max: length, ariaLabel: "Text sent" }),
      createSection(
        "Partial value",
        `${sentLength} of ${formatCount(length, "character")}`,
        this.#renderValue(partial),
      ),
    );
  }

  #render(banner: HTMLElement, underlines: readonly Diagnostic[], ...details: Child[]): void {
    this.#editor.underlineDiagnostics(underlines);
    this.headline.render(banner);
    setChildren(this.#details, details);
  }

  /** Arguments that are not verbatim in the response, as in a stream, are displayed and underlined separately. */
  #createCallSections(call: CheckedCall): Child {
    const diagnostics = getDiagnostics(call);
    if (call.isLocatedInSource) return this.#createSections(call, this.#editor.linkDiagnostics(diagnostics));
    const viewer = this.#argumentsViewer;
    viewer.text = call.arguments;
    viewer.underlineDiagnostics(diagnostics);
    return [
      createSection("Arguments", undefined, viewer.element),
      this.#createSections(call, viewer.linkDiagnostics(diagnostics)),
    ];
  }

  #createSections(result: Result<unknown>, diagnostics: readonly Diagnostic[]): Child {
    const list = createDiagnosticList(diagnostics);
    if (!result.ok) {
      return [
        createSection("Issues", undefined, list),
        createFeedbackSection("Feedback for the model", result.feedback),
      ];
    }
    return [
      createSection(
        "Value",
        createCopyButton("value", () => formatJson(result.value)),
        this.#renderValue(result.value),
      ),
      diagnostics.length > 0 && createSection("Repairs", undefined, list),
    ];
  }

  #renderText(text: string): HTMLElement {
    this.#textViewer.text = text;
    return this.#textViewer.element;
  }

  #renderValue(value: unknown): HTMLElement {
    this.#valueViewer.text = value === undefined ? "" : formatJson(value);
    return this.#valueViewer.element;
  }
}

function formatResult(result: Result<unknown>, hasSchema: boolean): string {
  if (!result.ok) return `Rejected: ${result.reason}`;
  const { length } = result.repairs;
  return `${hasSchema ? "Accepted" : "Parsed"} ${length > 0 ? `after ${formatCount(length, "repair")}` : "as written"}`;
}

function createResponseBanner(
  { stop, error }: CheckedResponse,
  calls: readonly CheckedCall[],
  noun: string,
  hasSchema: boolean,
): HTMLElement {
  if (error !== undefined) return createBanner("error", "The response is an error", error);
  const stopDetail = STOP_DETAILS[stop];
  if (calls.length === 0) {
    return stopDetail
      ? createBanner("error", `No tool calls: ${stop}`, stopDetail)
      : createBanner("neutral", "No tool calls", "The response has no call to a function tool.");
  }
  const total = formatCount(calls.length, noun);
  const rejectedCount = calls.filter(({ ok }) => !ok).length;
  const detail =
    stopDetail ?? (hasSchema ? "This is a whole response. Expand a row for details." : SYNTAX_ONLY_DETAIL);
  if (rejectedCount === 0)
    return createBanner("success", `${total} ${hasSchema ? "accepted" : "parsed"}`, detail);
  return createBanner(
    "error",
    `${rejectedCount < calls.length ? `${rejectedCount} of ` : ""}${total} rejected`,
    detail,
  );
}

export function createFeedbackSection(title: string, feedback: string): HTMLElement {
  const aside = [
    h("span.length", {}, formatCount(feedback.length, "character")),
    createCopyButton("feedback", () => feedback),
  ];
  return createSection(title, aside, h("pre.feedback", {}, feedback));
}
