// UI components shared by the panels.

import type { Path, TextRange } from "toolgate/slim";
import { type Child, h, setChildren } from "./dom.ts";
import { formatPath } from "./format.ts";
import { createIcon, type IconName } from "./icons.ts";
import { copyToClipboard } from "./notifications.ts";

export type Variant = "success" | "error" | "warning" | "neutral";

/** A longer list is rendered in pages of this size. */
const PAGE_SIZE = 100;

export function createCard(title: string, actions: Child, ...body: Child[]): HTMLElement {
  const header = h("header", {}, h("h2", {}, title), h("div.card-actions", {}, actions));
  return h("section.card", { ariaLabel: title, tabIndex: -1 }, header, body);
}

/** Creates a titled section of a card. */
export function createSection(title: string, aside: Child, ...body: Child[]): HTMLElement {
  const header = h("header", {}, h("h3", {}, title), h("div.aside", {}, aside));
  return h("section.card-section", { ariaLabel: title }, header, body);
}

export function createButton(icon: IconName, label: string, onclick: () => unknown): HTMLButtonElement {
  return h("button.button.quiet", { type: "button", onclick }, createIcon(icon), label);
}

export function createCopyButton(subject: string, getText: () => string): HTMLButtonElement {
  const element = createButton("copy", "Copy", () => copyToClipboard(getText(), `Copied the ${subject}.`));
  element.ariaLabel = `Copy the ${subject}`;
  return element;
}

export function createField(label: string, control: HTMLElement): HTMLElement {
  return h("label.field", {}, h("span", {}, label), control);
}

/** `labels` maps each option's value to its label. */
export function createSelect<Value extends string>(
  labels: Record<Value, string>,
  onChange: (value: Value) => void,
): HTMLSelectElement {
  const options = Object.entries<string>(labels).map(([value, label]) => h("option", { value }, label));
  const element = h("select.select", { onchange: () => onChange(element.value as Value) }, options);
  return element;
}

export function createBanner(variant: Variant, title: string, detail: string): HTMLElement {
  const icon = createIcon(
    ({ success: "check", warning: "exclamation", error: "cross", neutral: "dots" } as const)[variant],
  );
  return h(
    `div.banner.${variant}`,
    {},
    h("span.banner-icon", {}, icon),
    h("div", {}, h("strong", {}, title), h("p", {}, detail)),
  );
}

/** The banner above a card's result. It stays in view while the result scrolls. */
export class Headline {
  readonly element = h("div.headline", { role: "status" });

  render(banner: HTMLElement): void {
    // A screen reader announces the banner whenever it is replaced.
    if (banner.textContent === this.element.textContent) return;
    setChildren(this.element, banner);
    this.element.parentElement?.querySelector(".scroll")?.scrollTo(0, 0);
  }

  scrollIntoView(): void {
    this.element.scrollIntoView({ block: "nearest" });
  }
}

export function createBadge(variant: Variant, text: string): HTMLElement {
  return h(`span.badge.${variant}`, {}, text);
}

/** Creates a collapsible row. `createContent` is called each time it is expanded. */
export function createDisclosure(
  summary: Child,
  createContent: () => Child,
  properties: { open: boolean; name?: string },
): HTMLDetailsElement {
  const content = h("div");
  const element = h("details.disclosure", properties, h("summary", {}, summary), content);
  let isRendered = false;
  const renderContent = (): void => {
    if (element.open !== isRendered) setChildren(content, element.open && createContent());
    isRendered = element.open;
  };
  element.ontoggle = renderContent;
  renderContent();
  return element;
}

/** An issue, a repair, a change or a finding. */
export interface Diagnostic {
  severity: "error" | "warning";
  path: Path;
  code: string;
  message: string;
  range?: TextRange | undefined;
  /** Selects `range` in an editor. */
  reveal?: (() => void) | undefined;
}

export function createDiagnosticList(diagnostics: readonly Diagnostic[]): HTMLElement {
  const list = h("ul.diagnostics");
  const appendPage = (start: number): void => {
    const end = start + PAGE_SIZE;
    list.append(...diagnostics.slice(start, end).map(createDiagnosticRow));
    if (end >= diagnostics.length) return;
    const button = createButton("plus", `Show more (${diagnostics.length - end} remaining)`, () => {
      list.lastElementChild?.remove();
      appendPage(end);
      list.children[end]?.querySelector("button")?.focus();
    });
    list.append(h("li", {}, button));
  };
  appendPage(0);
  return list;
}

function createDiagnosticRow({ severity, path, code, message, reveal }: Diagnostic): HTMLElement {
  const pathLabel = path.length > 0 && [h("code.path", {}, formatPath(path)), " "];
  const content = [
    h("span.message", {}, pathLabel, h("span", {}, message)),
    h("code.diagnostic-code", {}, code),
  ];
  const row = reveal
    ? h("button.diagnostic", { type: "button", title: "Select it in the text", onclick: reveal }, content)
    : h("div.diagnostic", {}, content);
  return h(`li.${severity}`, {}, row);
}
