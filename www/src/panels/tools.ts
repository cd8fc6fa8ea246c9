// The tools editor, shared by all panels.

import { json } from "@codemirror/lang-json";
import type { ParseFailure, Path, TextRange } from "toolgate/slim";
import { parseToolInput, type ToolInput } from "toolgate/slim/input";
import { h, setChildren } from "../dom.ts";
import { Editor } from "../editor/editor.ts";
import { formatSource } from "../editor/format-source.ts";
import { formatCount } from "../format.ts";
import type { State, UpdateState } from "../state/state.ts";
import { createButton, createCard, createDiagnosticList, createField, type Diagnostic } from "../widgets.ts";
import type { ToolContext } from "./panel.ts";

export interface ToolsPanel {
  render(state: State, isWasmLoaded: boolean): ToolContext | undefined;
}

export function createToolsPanel(root: HTMLElement, updateState: UpdateState): ToolsPanel {
  const editor = new Editor({
    label: "Tool or schema",
    placeholderText: "Paste or drop a JSON Schema, a tool, an MCP listing or a whole request.",
    language: json(),
    onEdit: (tools, isPasted) => updateState({ tools }, { revealResult: isPasted }),
  });
  const picker = h("select.select", { onchange: () => updateState({ tool: picker.value }) });
  const pickerRow = h("div.options.tool-picker", { hidden: true }, createField("Tool", picker));
  const summary = h("span.hint");
  const formatButton = createButton("lines", "Format", () =>
    updateState({ tools: formatSource(editor.text) }, { revealResult: false }),
  );
  const errorList = h("div.source-issues");
  const actions = [summary, formatButton, editor.createOpenButton()];
  setChildren(root, createCard("Tools", actions, editor.element, errorList, pickerRow));

  function parseTools(text: string) {
    const parsed = text.trim() === "" ? undefined : parseToolInput(text);
    const input = parsed?.ok ? parsed : undefined;
    const selectableTools = input?.tools.filter(({ kind }) => kind !== "built-in") ?? [];
    const errors = parsed ? listErrors(parsed) : [];
    const names = new Set(selectableTools.map(({ label }) => label));
    setChildren(
      picker,
      Array.from(names, (name) => h("option", { value: name }, name)),
    );
    setChildren(summary, input && input.tools.length > 1 && formatCount(input.tools.length, "tool"));
    setChildren(errorList, errors.length > 0 && createDiagnosticList(editor.linkDiagnostics(errors)));
    return { text, input, selectableTools, errors, isBlank: !parsed };
  }

  let source: ReturnType<typeof parseTools> | undefined;

  function render(state: State, isWasmLoaded: boolean): ToolContext | undefined {
    editor.text = state.tools;
    formatButton.disabled = !isWasmLoaded;
    if (!isWasmLoaded) return undefined;
    if (source?.text !== state.tools) source = parseTools(state.tools);
    const { input, selectableTools, errors, isBlank } = source;
    // An invalid tool stays selected, so that its arguments are not checked against another schema.
    const selectedTool = selectableTools.find(({ label }) => label === state.tool) ?? selectableTools[0];
    const hasComments = input?.repairs.some(({ code }) => code === "comment") ?? false;
    formatButton.disabled = !input || hasComments;
    formatButton.title = hasComments ? "Formatting would remove the comments" : "";
    picker.value = selectedTool?.label ?? "";
    pickerRow.hidden = !selectedTool || input?.tools.length === 1 || state.tab === "convert";
    editor.underlineDiagnostics(errors);
    return {
      input,
      usableTools: selectableTools.filter(({ error }) => !error),
      selectedTool: selectedTool?.error ? undefined : selectedTool,
      isBlank,
      markDiagnostics(diagnostics) {
        editor.underlineDiagnostics(diagnostics.filter(({ severity }) => severity === "error"));
        return editor.linkDiagnostics(diagnostics);
      },
    };
  }

  return { render };
}

/** Returns the range of each path's key, or of its value if it has no key. */
export function locateKeys(input: ToolInput, paths: readonly Path[]): TextRange[] {
  return paths.length > 0
    ? (input.locate?.(paths) ?? []).map(({ keyRange, range }) => keyRange ?? range)
    : [];
}

function listErrors(parsed: ToolInput | ParseFailure): Diagnostic[] {
  if (!parsed.ok) return parsed.issues.map((issue) => ({ ...issue, severity: "error", path: [] }));
  const errors = parsed.tools.flatMap(({ label, error }) =>
    error
      ? [{ ...error, message: parsed.tools.length > 1 ? `${label}: ${error.message}` : error.message }]
      : [],
  );
  const ranges = locateKeys(
    parsed,
    errors.map(({ path }) => path),
  );
  return errors.map((error, index) => ({ ...error, severity: "error", path: [], range: ranges[index] }));
}
