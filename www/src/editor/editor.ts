import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic as LintDiagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers, placeholder } from "@codemirror/view";
import { minimalSetup } from "codemirror";
import type { TextRange } from "toolgate/slim";
import { h } from "../dom.ts";
import { getErrorMessage } from "../format.ts";
import { showAlert } from "../notifications.ts";
import { createButton, type Diagnostic } from "../widgets.ts";
import { readTextFile } from "./files.ts";
import { hangingIndent } from "./hanging-indent.ts";
import { syntaxTheme } from "./language.ts";
import { lineWrapping } from "./line-wrapping.ts";

/** Annotates a transaction that the application dispatched, as opposed to a user edit. */
const programmaticChange = Annotation.define<true>();

/** Only LF is a line break, so that offsets into a text with CRLF stay valid. */
export const READ_ONLY: Extension = [EditorState.readOnly.of(true), EditorState.lineSeparator.of("\n")];

const MAX_UNDERLINE_LENGTH = 1000;

const dimmingCompartment = new Compartment();
const unsentDecoration = Decoration.mark({ class: "unsent" });

/** A read-only, selectable view of highlighted JSON. Only the visible lines are rendered. */
export class Viewer {
  readonly element = h("div.code");
  protected readonly view: EditorView;
  readonly #extensions: Extension;
  #hasInitialText = false;

  constructor(label: string, extensions: Extension = [json(), READ_ONLY]) {
    const attributes = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
    this.#extensions = [extensions, syntaxTheme, lineWrapping, hangingIndent, attributes];
    this.view = new EditorView({ parent: this.element, extensions: this.#extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(text: string) {
    // Undoing the initial text would empty the editor. A change to a view that is off screen renders all of its text.
    const isUndoable = this.#hasInitialText && !this.view.state.readOnly && this.view.inView;
    this.#hasInitialText = true;
    if (text === this.text) return;
    if (isUndoable) this.replaceText(text, [programmaticChange.of(true)]);
    else this.view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
  }

  /** Replaces the underlines. */
  underlineDiagnostics(diagnostics: readonly Diagnostic[]): void {
    const underlines = diagnostics.flatMap(({ range, severity, message }): LintDiagnostic[] => {
      const extent = range && this.#getUnderlineExtent(range);
      return extent ? [{ ...extent, severity, message }] : [];
    });
    this.view.dispatch(setDiagnostics(this.view.state, underlines));
  }

  /** Returns `diagnostics`, with `reveal` set on those that have a range. */
  linkDiagnostics<T extends Diagnostic>(diagnostics: readonly T[]): T[] {
    return diagnostics.map((diagnostic) => {
      const { range } = diagnostic;
      return { ...diagnostic, reveal: range && (() => this.#selectRange(range)) };
    });
  }

  protected replaceText(insert: string, annotations: Annotation<unknown>[]): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert }, annotations });
  }

  /** Of an object or an array, only the bracket is underlined, so that underlines inside it stay visible. */
  #getUnderlineExtent({ start, end }: TextRange): { from: number; to: number } | undefined {
    const { doc } = this.view.state;
    if (/[{[]/.test(doc.sliceString(start, start + 1))) return { from: start, to: start + 1 };
    if (start === 0 && end === doc.length && doc.lines > 1) return undefined;
    return { from: start, to: Math.min(end, start + MAX_UNDERLINE_LENGTH) };
  }

  #selectRange({ start, end }: TextRange): void {
    const effects = EditorView.scrollIntoView(start, { y: "nearest", yMargin: 80 });
    this.view.dispatch({ selection: { anchor: start, head: end }, effects });
    this.view.focus();
  }
}

export interface EditorOptions {
  label: string;
  placeholderText: string;
  language: Extension;
  /** `isPasted` is also true for a file. */
  onEdit(text: string, isPasted: boolean): void;
}

export class Editor extends Viewer {
  constructor({ label, placeholderText, language, onEdit }: EditorOptions) {
    super(label, [
      [
        minimalSetup,
        language,
        lineNumbers(),
        bracketMatching(),
        indentOnInput(),
        placeholder(placeholderText),
      ],
      dimmingCompartment.of([]),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        // `onEdit` may dispatch to this editor, which CodeMirror forbids during an update.
        const isEdit =
          docChanged && !transactions.some((transaction) => transaction.annotation(programmaticChange));
        const isPasted = transactions.some((transaction) => transaction.isUserEvent("input.paste"));
        if (isEdit) queueMicrotask(() => onEdit(state.doc.toString(), isPasted));
      }),
    ]);
    this.element.classList.add("editor");
    this.#handleFileDrops();
  }

  /** Creates a file picker button, equivalent to dropping a file. */
  createOpenButton(): HTMLElement[] {
    const input = h("input", { type: "file", hidden: true });
    input.onchange = async () => {
      await this.#openFile(input.files);
      input.value = "";
    };
    return [createButton("file", "Open", () => input.click()), input];
  }

  /** Dims the text from `offset` to the end. Without `offset`, clears the dimming. */
  dimFrom(offset = Number.POSITIVE_INFINITY): void {
    const { length } = this.view.state.doc;
    const ranges = Decoration.set(offset < length ? unsentDecoration.range(offset, length) : []);
    this.view.dispatch({ effects: dimmingCompartment.reconfigure(EditorView.decorations.of(ranges)) });
  }

  /** A dropped file replaces the document; CodeMirror's default is to insert it. */
  #handleFileDrops(): void {
    const { element } = this;
    const onFileDrag = (
      type: "dragover" | "dragleave" | "drop",
      onFiles?: (files: FileList) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        element.classList.toggle("dropping", type === "dragover");
        onFiles?.(event.dataTransfer.files);
      };
      element.addEventListener(type, listener, { capture: true });
    };
    onFileDrag("dragover");
    onFileDrag("dragleave");
    onFileDrag("drop", (files) => this.#openFile(files));
  }

  async #openFile(files: FileList | null): Promise<void> {
    const [file, extraFile] = files ?? [];
    if (extraFile) return showAlert("input", "Nothing was opened: drop one file at a time.");
    try {
      if (file) this.replaceText(await readTextFile(file), [Transaction.userEvent.of("input.paste")]);
    } catch (error) {
      showAlert("input", getErrorMessage(error));
    }
  }
}
