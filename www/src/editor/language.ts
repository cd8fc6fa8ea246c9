import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const COMMENT = /^(?:\/\/.*|#.*|\/\*.*?(?:\*\/|$))/;
const STRING = /^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|“[^”]*”?)/;
const WORD = /^[^\s{}[\]:,"]+/;

/** Only colors lenient JSON. Text outside brackets is prose, where an apostrophe does not start a string. */
export const modelOutputLanguage = StreamLanguage.define<{ depth: number }>({
  startState: () => ({ depth: 0 }),
  token(stream, state) {
    if (stream.eatSpace()) return null;
    if (stream.eat(/[{[]/)) {
      state.depth++;
      return "punctuation";
    }
    if (state.depth === 0) {
      stream.eatWhile(/[^{[]/);
      return "comment";
    }
    if (stream.match(COMMENT)) return "comment";
    const isString = stream.match(STRING);
    if (isString || stream.match(WORD)) {
      if (stream.match(/^\s*:/, false)) return "propertyName";
      return isString ? "string" : "number";
    }
    if (/[}\]]/.test(stream.next() ?? "")) state.depth--;
    return "punctuation";
  },
});

export const syntaxTheme = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.propertyName, color: "var(--code-key)" },
    { tag: tags.string, color: "var(--code-string)" },
    { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
    { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
  ]),
);
