// Buffers calls and structured output until the finish reason shows whether they are complete.

import type { ModelRequest } from "./model-request.ts";
import { type Completion, hasType, type Part, type TextPart, type TextStreamPart } from "./sdk-types.ts";

type Controller = TransformStreamDefaultController<Part>;

/** A text part that is assembled from deltas. */
type BufferedText = TextPart & { id: string };

/** Any part that is not buffered is forwarded immediately. */
export class StreamValidator implements Transformer<Part, Part> {
  readonly #request: ModelRequest;
  /** The buffered parts, and the forwarded calls and results, which show whether the text is the final output. */
  readonly #content: Part[] = [];
  readonly #textById = new Map<string, BufferedText>();
  #hasError = false;
  #hasFinished = false;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  async transform(part: Part, controller: Controller): Promise<void> {
    if (hasType(part, "finish")) {
      // An error may stand for a lost chunk, and the remaining text may still be valid JSON.
      const metadata = await this.#releaseContent(
        this.#hasError ? { ...part, finishReason: "error" } : part,
        controller,
      );
      return controller.enqueue({ ...part, ...(metadata && { providerMetadata: metadata }) });
    }
    const isText = hasType(part, "text-start") || hasType(part, "text-delta") || hasType(part, "text-end");
    if (isText && this.#request.outputFormat) return this.#bufferText(part);
    if (part.type === "error") this.#hasError = true;
    if (part.type === "tool-call" || part.type === "tool-result") this.#content.push(part);
    if (!this.#request.isFunctionCall(part)) controller.enqueue(this.#convertPart(part));
  }

  async flush(controller: Controller): Promise<void> {
    if (this.#hasFinished && this.#content.length === 0) return;
    await this.#releaseContent({ finishReason: "error" }, controller);
  }

  #bufferText({ id, delta = "", providerMetadata }: TextStreamPart): void {
    let part = this.#textById.get(id);
    if (!part) {
      part = { type: "text", id, text: "" };
      this.#textById.set(id, part);
      this.#content.push(part);
    }
    part.text += delta;
    part.providerMetadata = providerMetadata ?? part.providerMetadata;
  }

  /** Validates and enqueues the buffered parts. Returns the `providerMetadata` of the response. */
  async #releaseContent(
    completion: Completion,
    controller: Controller,
  ): Promise<Completion["providerMetadata"]> {
    this.#hasFinished = true;
    this.#textById.clear();
    const content = this.#content.splice(0);
    const forwardedParts = new Set(content.filter((part) => !this.#request.isFunctionCall(part)));
    const result = await this.#request.validateResponse({ ...completion, content });
    for (const part of result.content) {
      if (part.type === "text") enqueueText(part as BufferedText, controller);
      else if (!forwardedParts.has(part)) controller.enqueue(part);
    }
    return result.providerMetadata;
  }

  #convertPart(part: Part): Part {
    const { warnings, toolSet } = this.#request;
    if (hasType(part, "stream-start")) return { ...part, warnings: [...part.warnings, ...warnings] } as Part;
    if (!hasType(part, "tool-input-start") || !toolSet.isFunctionCall(part)) return part;
    return { ...part, toolName: toolSet.getOriginalName(part.toolName) } as Part;
  }
}

function enqueueText({ id, text, providerMetadata }: BufferedText, controller: Controller): void {
  const parts: TextStreamPart[] = [
    { type: "text-start", id, providerMetadata },
    { type: "text-delta", id, delta: text },
    { type: "text-end", id, providerMetadata },
  ];
  for (const part of parts) controller.enqueue(part);
}
