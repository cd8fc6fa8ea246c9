// A radio group with the lint status of every provider, in each of its modes.

import type { Provider } from "toolgate/slim";
import { type InputFinding, lintInput, type ToolInput } from "toolgate/slim/input";
import { h, setChildren } from "../dom.ts";
import { formatCount } from "../format.ts";
import { createIcon, type IconName } from "../icons.ts";
import { formatTargetName, PROVIDERS } from "../providers.ts";
import type { UpdateState } from "../state/state.ts";
import type { Variant } from "../widgets.ts";

export interface GridTarget {
  provider: Provider;
  strict: boolean;
}

interface Cell extends GridTarget {
  radio: HTMLInputElement;
  status: HTMLElement;
  findings: InputFinding[];
}

export class ProviderGrid {
  readonly element: HTMLElement;
  readonly #cells: Cell[] = [];
  #lintedInput: ToolInput | undefined | null = null;

  constructor(updateState: UpdateState) {
    const tiles = Object.entries(PROVIDERS).map(([provider, { name, api, hasStrict }]) => {
      const modes = (hasStrict ? [false, true] : [false]).map((strict) =>
        this.#createCell({ provider: provider as Provider, strict }, updateState),
      );
      return h("div.tile", {}, h("p", {}, h("strong", {}, name), " ", h("span", {}, api)), modes);
    });
    this.element = h("div.grid", { role: "radiogroup", ariaLabel: "Provider and mode" }, tiles);
  }

  /** Returns the findings for `target`. */
  render(input: ToolInput | undefined, target: GridTarget): InputFinding[] {
    for (const cell of this.#cells) {
      cell.radio.checked = cell.provider === target.provider && cell.strict === target.strict;
      if (input === this.#lintedInput) continue;
      cell.findings = input ? lintInput(input, { provider: cell.provider, strict: cell.strict }) : [];
      renderStatus(cell, input);
    }
    this.#lintedInput = input;
    return this.#cells.find(({ radio }) => radio.checked)?.findings ?? [];
  }

  #createCell(target: GridTarget, updateState: UpdateState): HTMLElement {
    const radio = h("input", { type: "radio", name: "target" });
    // Scrolling during keyboard navigation would hide the focused cell.
    radio.onchange = () => updateState(target, { revealResult: !radio.matches(":focus-visible") });
    const status = h("span");
    this.#cells.push({ ...target, radio, status, findings: [] });
    return h("label.cell", {}, radio, h("span.mode", {}, target.strict ? "strict" : "plain"), status);
  }
}

/** Returns the findings that would cause a rejection even in the provider's own envelope. */
export function getOwnErrors(findings: readonly InputFinding[]): InputFinding[] {
  return findings.filter(({ isWarning, isOtherProtocol }) => !isWarning && !isOtherProtocol);
}

export function countTools(findings: readonly InputFinding[]): number {
  return new Set(findings.map(({ tool }) => tool)).size;
}

function renderStatus(cell: Cell, input: ToolInput | undefined): void {
  const [variant, icon, text] = getStatus(cell.findings, input?.tools.length === 1);
  cell.radio.ariaLabel = `${formatTargetName(cell)}${input ? `: ${text}` : ""}`;
  cell.status.className = `status ${variant}`;
  setChildren(cell.status, input && [createIcon(icon), text]);
}

function getStatus(findings: readonly InputFinding[], isSingleTool: boolean): [Variant, IconName, string] {
  const errors = getOwnErrors(findings);
  if (errors.length > 0) {
    return [
      "error",
      "cross",
      isSingleTool ? formatCount(errors.length, "error") : formatCount(countTools(errors), "tool"),
    ];
  }
  return findings.some(({ isOtherProtocol }) => isOtherProtocol)
    ? ["warning", "cross", "envelope"]
    : ["success", "check", "accepted"];
}
