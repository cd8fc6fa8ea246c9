import type { InputTool, ToolInput } from "toolgate/slim/input";
import type { State } from "../state/state.ts";
import { createBanner, type Diagnostic } from "../widgets.ts";

/** The parsed content of the tools editor. */
export interface ToolContext {
  /** Undefined if the editor is blank, or its text cannot be parsed. */
  input?: ToolInput | undefined;
  /** The tools that have a valid schema. */
  usableTools: InputTool[];
  /** Undefined if the selected tool is invalid. */
  selectedTool?: InputTool | undefined;
  isBlank: boolean;
  /** An exception's message, which the editor does not display. */
  errorMessage?: string;
  /** Sets `reveal` on each diagnostic, and replaces the editor's underlines with the errors among them. */
  markDiagnostics<T extends Diagnostic>(diagnostics: readonly T[]): T[];
}

export interface Panel {
  /** A one-sentence description of the panel. */
  description: string;
  /** `context` is undefined until the wasm has loaded. */
  render(state: State, context: ToolContext | undefined): void | Promise<void>;
  /** Scrolls the result's headline into view. */
  revealResult?(): void;
}

export function createErrorContext(errorMessage: string): ToolContext {
  return {
    usableTools: [],
    isBlank: false,
    errorMessage,
    markDiagnostics: (diagnostics) => [...diagnostics],
  };
}

/** The banner that replaces a result while no valid tool is available. */
export function createPlaceholder(context: ToolContext | undefined): HTMLElement {
  if (!context) return createBanner("neutral", "Loading", "You can paste and edit meanwhile.");
  if (context.isBlank) {
    return createBanner(
      "neutral",
      "No tool yet",
      "Paste a JSON Schema, a tool or a listing, or pick an example.",
    );
  }
  if (context.errorMessage) return createBanner("error", "The input cannot be checked", context.errorMessage);
  return context.input?.tools.every(({ error }) => !error)
    ? createBanner("neutral", "No function tool", "This panel needs a tool that has a name and a schema.")
    : createBanner("error", "The tool is invalid", "The error is marked in its text.");
}
