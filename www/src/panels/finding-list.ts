// The findings, omissions and changes for one provider, grouped by tool.

import type { InputTool } from "toolgate/slim/input";
import { type Child, h, setChildren } from "../dom.ts";
import { formatCount, formatPath } from "../format.ts";
import {
  createBadge,
  createDiagnosticList,
  createDisclosure,
  createSection,
  type Diagnostic,
} from "../widgets.ts";

/** In display order. */
const CATEGORIES = {
  error: { title: "Errors in the original", variant: "error" },
  warning: { title: "Warnings", variant: "warning" },
  omission: { title: "Omitted from the converted definition", variant: "warning" },
  change: { title: "Changes made by conversion", variant: "neutral" },
} as const;

export interface ToolDiagnostic extends Diagnostic {
  tool: InputTool;
  category: keyof typeof CATEGORIES;
}

export class FindingList {
  readonly #filterInput = h("input", {
    type: "search",
    placeholder: "Filter by tool or finding",
    ariaLabel: "Filter",
    spellcheck: false,
    oninput: () => this.#renderGroups(),
  });
  readonly #matchCount = h("span.hint", { role: "status" });
  readonly filterElement = h("div.filter", {}, this.#filterInput, this.#matchCount);
  readonly element = h("div.scroll.findings");
  #tools: readonly InputTool[] = [];
  #diagnostics: readonly ToolDiagnostic[] = [];
  /** The labels of the expanded tools, which stay expanded after an edit. */
  readonly #expandedLabels = new Set<string>();

  render(tools: readonly InputTool[], diagnostics: readonly ToolDiagnostic[]): void {
    this.#tools = tools;
    this.#diagnostics = diagnostics;
    this.filterElement.hidden = tools.length < 2;
    if (tools.length < 2) setChildren(this.element, createSections(diagnostics));
    else this.#renderGroups();
  }

  #renderGroups(): void {
    const query = this.#filterInput.value.trim().toLowerCase();
    const matchesQuery = (...texts: string[]): boolean =>
      texts.some((text) => text.toLowerCase().includes(query));
    const diagnosticsByTool = Map.groupBy(
      this.#diagnostics.filter(({ tool, path, code, message }) =>
        matchesQuery(tool.label, formatPath(path), code, message),
      ),
      ({ tool }) => tool,
    );
    const rejectedTools = new Set(
      this.#diagnostics.filter(({ category }) => category === "error").map(({ tool }) => tool),
    );
    const tools = this.#tools
      .filter((tool) => diagnosticsByTool.has(tool) || matchesQuery(tool.label))
      .toSorted((left, right) => Number(rejectedTools.has(right)) - Number(rejectedTools.has(left)));
    setChildren(
      this.#matchCount,
      `${query ? `${tools.length} of ` : ""}${formatCount(this.#tools.length, "tool")}`,
    );
    setChildren(
      this.element,
      tools.map((tool) => this.#createGroup(tool, diagnosticsByTool.get(tool) ?? [], tools.length <= 2)),
    );
  }

  #createGroup(
    { label }: InputTool,
    diagnostics: readonly ToolDiagnostic[],
    isExpanded: boolean,
  ): HTMLElement {
    const badges = groupByCategory(diagnostics).map(({ category, variant, items }) =>
      createBadge(variant, formatCount(items.length, category)),
    );
    const group = createDisclosure(
      [h("code.name", {}, label), badges.length > 0 ? badges : createBadge("success", "unchanged")],
      () =>
        badges.length > 0
          ? createSections(diagnostics)
          : h("p.hint.card-section", {}, "No findings or changes."),
      { open: isExpanded || this.#expandedLabels.has(label) },
    );
    group.firstElementChild?.addEventListener("click", () =>
      this.#expandedLabels[group.open ? "delete" : "add"](label),
    );
    return group;
  }
}

function groupByCategory(diagnostics: readonly ToolDiagnostic[]) {
  return Object.entries(CATEGORIES)
    .map(([category, style]) => ({
      category,
      ...style,
      items: diagnostics.filter((item) => item.category === category),
    }))
    .filter(({ items }) => items.length > 0);
}

function createSections(diagnostics: readonly ToolDiagnostic[]): Child {
  return groupByCategory(diagnostics).map(({ title, items }) =>
    createSection(title, `${items.length}`, createDiagnosticList(items)),
  );
}
