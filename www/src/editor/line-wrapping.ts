import { EditorView } from "@codemirror/view";

/** CodeMirror may misjudge which part of a longer wrapped line is visible, and lay out all of it. */
const MAX_WRAPPED_LINE_LENGTH = 100_000;

/** Like `EditorView.lineWrapping`, but off while the document has a very long line. */
export const lineWrapping = EditorView.contentAttributes.compute(["doc"], ({ doc }) => {
  const hasLongLine = Iterator.from(doc.iterLines()).some(({ length }) => length > MAX_WRAPPED_LINE_LENGTH);
  return { class: hasLongLine ? "" : "cm-lineWrapping" };
});
