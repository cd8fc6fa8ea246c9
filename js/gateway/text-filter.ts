// Decides which streamed text reaches the client before its turn is validated.

import { TextCallFilter } from "../bindings/text-calls.ts";
import type { TextFilter } from "../protocols/stream-writer.ts";
import { getTextCallNames, type TurnContext } from "./validate-turn.ts";

export class StreamedTextFilter implements TextFilter {
  forwardedLength = 0;
  #receivedLength = 0;
  /** Structured output is only forwarded once it is valid. */
  readonly #buffersAllText: boolean;
  readonly #markupFilter: TextCallFilter | undefined;
  /** If only markup follows it, the client would be left with a blank text block, which servers reject. */
  #leadingWhitespace = "";

  constructor(context: TurnContext) {
    const toolNames = getTextCallNames(context);
    this.#buffersAllText = context.schemas.output !== undefined;
    this.#markupFilter = toolNames && new TextCallFilter(toolNames);
  }

  get isBuffering(): boolean {
    return this.#buffersAllText || this.forwardedLength < this.#receivedLength;
  }

  push(text: string): string {
    this.#receivedLength += text.length;
    const forwardedText = this.#buffersAllText ? "" : this.#removeMarkup(text);
    this.forwardedLength += forwardedText.length;
    return forwardedText;
  }

  #removeMarkup(text: string): string {
    if (!this.#markupFilter) return text;
    const prose = this.#markupFilter.push(text);
    if (this.forwardedLength > 0) return prose;
    if (prose.trim() !== "") return this.#leadingWhitespace + prose;
    this.#leadingWhitespace += prose;
    return "";
  }
}
