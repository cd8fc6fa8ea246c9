// Standard output and standard error. Text from an input must pass through an `escape` function.

import { type InspectColor, styleText } from "node:util";
import { ExitStatus } from "../exit-status.ts";

/** Control characters, line separators, and the characters that reorder bidirectional text. */
const UNSAFE_CHARACTER = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const DEFAULT_COLUMN_COUNT = 100;

class OutputStream {
  readonly #stream: NodeJS.WriteStream;
  readonly #hasColor: boolean;
  #hasProgress = false;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#hasColor = this.isTerminal && !process.env.NO_COLOR && stream.hasColors();
    // The reader of a pipe, such as `head`, may exit first. That does not change the exit status.
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE") return;
      if (stream !== process.stderr) stderr.printError(`cannot write the output: ${error.message}`);
      process.exit(ExitStatus.usage);
    });
  }

  get isTerminal(): boolean {
    return this.#stream.isTTY === true;
  }

  get columnCount(): number {
    return this.#stream.columns || DEFAULT_COLUMN_COUNT;
  }

  style(format: InspectColor | InspectColor[], text: string): string {
    return this.#hasColor ? styleText(format, text, { validateStream: false }) : text;
  }

  print(...lines: string[]): void {
    this.clearProgress();
    this.#stream.write(`${lines.join("\n")}\n`);
  }

  printJson(value: unknown): void {
    this.print(formatJson(value));
  }

  printError(message: string): void {
    this.print(`${this.style(["bold", "red"], "error:")} ${escapeLines(message)}`);
  }

  printWarning(message: string): void {
    this.print(`${this.style(["bold", "yellow"], "warning:")} ${escapeText(message)}`);
  }

  /** On a terminal, shows one line that the next output replaces. */
  showProgress(text: string): void {
    if (!this.isTerminal) return;
    this.#stream.write(`\r${this.style("dim", text.slice(0, this.columnCount - 1))}\x1b[K`);
    this.#hasProgress = true;
  }

  clearProgress(): void {
    if (this.#hasProgress) this.#stream.write("\r\x1b[K");
    this.#hasProgress = false;
  }

  flush(): Promise<unknown> {
    return new Promise((resolve) => this.#stream.write("", resolve));
  }
}

export type { OutputStream };
export const stdout = new OutputStream(process.stdout);
export const stderr = new OutputStream(process.stderr);

/** Returns `text` as one line. The escapes are JSON's, so JSON stays valid. */
export function escapeText(text: string): string {
  return text.replace(UNSAFE_CHARACTER, (character) =>
    character < " "
      ? JSON.stringify(character).slice(1, -1)
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function escapeLines(text: string): string {
  return text.split("\n").map(escapeText).join("\n");
}

export function formatJson(value: unknown): string {
  // A schema library's transform may return a bigint.
  const replaceBigInt = (_key: string, item: unknown) =>
    typeof item === "bigint" ? JSON.rawJSON(`${item}`) : item;
  return escapeLines(JSON.stringify(value, replaceBigInt, 2) ?? "undefined");
}
