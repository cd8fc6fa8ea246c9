import { RangeSetBuilder } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";

/** In columns. A deeper indent would leave a narrow editor no width for the text. */
const MAX_INDENT = 16;

function buildIndentDecorations({ viewport, state }: EditorView): DecorationSet {
  const builder = new RangeSetBuilder<Decoration>();
  for (let offset = viewport.from; offset <= viewport.to; ) {
    const { from, to, text } = state.doc.lineAt(offset);
    const indent = Math.min(text.search(/[^ ]|$/), MAX_INDENT);
    if (indent > 0)
      builder.add(
        from,
        from,
        Decoration.line({ attributes: { style: `--hanging-indent: ${indent + 2}ch` } }),
      );
    offset = to + 1;
  }
  return builder.finish();
}

/** Aligns the continuation of a wrapped line with that line's indentation. */
export const hangingIndent = ViewPlugin.define(
  (view) => ({
    decorations: buildIndentDecorations(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.decorations = buildIndentDecorations(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);
