// Lints the original tools for every provider, and shows the converted definitions for the selected one.

import {
  convertInput,
  type InputConversion,
  type InputDiagnostic,
  type InputFinding,
  type ToolInput,
} from "toolgate/slim/input";
import { h, setChildren } from "../dom.ts";
import { Viewer } from "../editor/editor.ts";
import { formatCount, formatJson } from "../format.ts";
import { formatTargetName, PROVIDERS } from "../providers.ts";
import type { State, UpdateState } from "../state/state.ts";
import { createBanner, createCard, createCopyButton, Headline } from "../widgets.ts";
import { FindingList, type ToolDiagnostic } from "./finding-list.ts";
import { createPlaceholder, type Panel, type ToolContext } from "./panel.ts";
import { countTools, type GridTarget, getOwnErrors, ProviderGrid } from "./provider-grid.ts";
import { locateKeys } from "./tools.ts";

const MAX_LISTED_NAMES = 5;

export function createConvertPanel(root: HTMLElement, updateState: UpdateState): Panel {
  const grid = new ProviderGrid(updateState);
  const headline = new Headline();
  const findingList = new FindingList();
  const definitionViewer = new Viewer("Converted definition");
  const copyButton = createCopyButton("definition", () => definitionViewer.text);
  const omissionNotice = h("p.notice.warning");
  setChildren(
    root,
    createCard("The original, by provider", h("span.hint", {}, "Select one"), grid.element),
    createCard("Findings", undefined, headline.element, findingList.filterElement, findingList.element),
    createCard("Converted definition", copyButton, omissionNotice, definitionViewer.element),
  );

  function render({ provider, strict }: State, context: ToolContext | undefined): void {
    const target = { provider, strict: strict && PROVIDERS[provider].hasStrict };
    const input = context?.input;
    const findings = grid.render(input, target);
    const conversion = input && convertInput(input, target);
    const definition = conversion ? formatDefinition(conversion) : "";
    definitionViewer.text = definition;
    copyButton.disabled = definition === "";
    setChildren(omissionNotice, conversion && describeOmissions(conversion));
    headline.render(input ? createLintBanner(input, findings, target) : createPlaceholder(context));
    findingList.render(
      input?.tools ?? [],
      input && conversion ? context.markDiagnostics(listDiagnostics(input, findings, conversion)) : [],
    );
  }

  return {
    description:
      "See which providers would reject your tools with a 400 or 422, and get a definition that each accepts.",
    render,
    revealResult: () => headline.scrollIntoView(),
  };
}

function createLintBanner(
  input: ToolInput,
  findings: readonly InputFinding[],
  target: GridTarget,
): HTMLElement {
  const name = formatTargetName(target);
  const errors = getOwnErrors(findings);
  const { length } = input.tools;
  if (errors.length > 0) {
    const share = countTools(errors) < length ? `${countTools(errors)} of` : "all";
    const subject = length > 1 ? `${share} ${length} tools` : "the original";
    if (errors.some(({ code }) => code === "too-many-tools")) {
      return createBanner(
        "error",
        `${name} would reject a request with ${length} tools`,
        "Send fewer tools in each request.",
      );
    }
    const advice = input.tools.some(({ error }) => error)
      ? "Conversion cannot fix an invalid tool. Correct it in the editor."
      : (PROVIDERS[target.provider].caveat ??
        "Send the converted definition. The original schema is still enforced.");
    return createBanner("error", `${name} would reject ${subject}`, advice);
  }
  if (findings.some(({ isOtherProtocol }) => isOtherProtocol)) {
    const detail = "The original is written for another API. Send the converted definition.";
    return createBanner("error", `${name} would reject the envelope`, detail);
  }
  return input.hasEnvelope
    ? createBanner(
        "success",
        `${name} accepts the original`,
        "It breaks none of this provider’s known rules.",
      )
    : createBanner(
        "success",
        `${name} accepts the ${length > 1 ? "schemas" : "schema"}`,
        "A request needs this provider’s envelope, as in the converted definition.",
      );
}

function listDiagnostics(
  input: ToolInput,
  findings: readonly InputFinding[],
  { skipped, omittedFields, changes }: InputConversion,
): ToolDiagnostic[] {
  const categorize = (category: ToolDiagnostic["category"]) => (diagnostic: InputDiagnostic) => ({
    ...diagnostic,
    category,
  });
  const diagnostics = [
    ...findings.map((finding) => categorize(finding.isWarning ? "warning" : "error")(finding)),
    ...[...skipped, ...omittedFields].map(categorize("omission")),
    ...changes.map(categorize("change")),
  ];
  const ranges = locateKeys(
    input,
    diagnostics.map(({ path }) => path),
  );
  return diagnostics.map((diagnostic, index) => ({
    ...diagnostic,
    severity: diagnostic.category === "error" ? "error" : "warning",
    path: diagnostic.pathInSchema,
    range: ranges[index],
  }));
}

/** Returns the list of tools, or the fields of a request if there is an output format. */
function formatDefinition({ tools, outputFormat }: InputConversion): string {
  if (!outputFormat) return tools ? formatJson(tools.value) : "";
  const fields = [tools, outputFormat].map((field) =>
    field?.name.split(".").reduceRight((value, key) => ({ [key]: value }), field.value),
  );
  return formatJson(Object.assign({}, ...fields));
}

function describeOmissions({ error, skipped, omittedFields }: InputConversion): string {
  if (error) return `The tools were not converted: ${error}`;
  const labels = [...new Set(skipped.map(({ tool }) => tool))].map(({ label }) => label);
  const names = `${labels.slice(0, MAX_LISTED_NAMES).join(", ")}${labels.length > MAX_LISTED_NAMES ? ", …" : ""}`;
  const parts = [
    labels.length > 0 && `${formatCount(labels.length, "tool")} (${names})`,
    omittedFields.length > 0 && formatCount(omittedFields.length, "field"),
  ].filter(Boolean);
  return parts.length > 0 ? `Omitted: ${parts.join(" and ")}. The findings say why.` : "";
}
