// Reads a file, or standard input if its path is `-`.

import { createReadStream } from "node:fs";
import { getSystemErrorMessage } from "node:util";
import { getErrorMessage, UsageError } from "../exit-status.ts";
import { stderr } from "../output/terminal.ts";

export const STDIN_PATH = "-";
/** The size limit of `parseJsonDocument`. It applies to a whole file, and to each line of a log. */
const MAX_TEXT_BYTES = 32 * 1024 * 1024;
const LINE_FEED = 0x0a;

const decoder = new TextDecoder("utf-8", { fatal: true });
let isStdinClaimed = false;

export function getFileLabel(path: string): string {
  return path === STDIN_PATH ? "<stdin>" : path;
}

export async function readTextFile(path: string): Promise<string> {
  const buffer = new TextBuffer();
  for await (const chunk of readChunks(path)) {
    buffer.append(chunk);
    if (buffer.isOverLimit) break;
  }
  const text = buffer.takeText();
  if (text instanceof Error) throw new UsageError(`${getFileLabel(path)}: ${text.message}`);
  return text;
}

/**
 * Yields the lines that each chunk completes, with an `Error` for a line that cannot be decoded. `node:readline`
 * has no limit on a line's length, and also splits at U+2028, which JSON allows in a string.
 */
export async function* readLines(
  path: string,
): AsyncGenerator<{ lines: (string | Error)[]; byteLength: number }> {
  const buffer = new TextBuffer();
  for await (const chunk of readChunks(path)) {
    const lines = [];
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      buffer.append(chunk.subarray(start, end));
      lines.push(buffer.takeText());
      start = end + 1;
    }
    buffer.append(chunk.subarray(start));
    yield { lines, byteLength: chunk.length };
  }
  yield { lines: [buffer.takeText()], byteLength: 0 };
}

async function* readChunks(path: string): AsyncGenerator<Buffer> {
  if (path === STDIN_PATH) {
    if (isStdinClaimed) throw new UsageError("only one input can be read from standard input");
    isStdinClaimed = true;
    if (process.stdin.isTTY) stderr.print(stderr.style("dim", "Reading standard input; end it with Ctrl+D."));
  }
  try {
    yield* path === STDIN_PATH ? process.stdin : createReadStream(path);
  } catch (error) {
    const { errno } = error as NodeJS.ErrnoException;
    throw new UsageError(
      `${getFileLabel(path)}: ${errno ? getSystemErrorMessage(errno) : getErrorMessage(error)}`,
    );
  }
}

/** Collects bytes, and discards those past `MAX_TEXT_BYTES`. */
class TextBuffer {
  #chunks: Buffer[] = [];
  #byteLength = 0;

  get isOverLimit(): boolean {
    return this.#byteLength > MAX_TEXT_BYTES;
  }

  append(chunk: Buffer): void {
    this.#byteLength += chunk.length;
    if (!this.isOverLimit) this.#chunks.push(chunk);
  }

  /** Decodes the bytes and empties the buffer. */
  takeText(): string | Error {
    try {
      if (this.isOverLimit) return new Error("the text is over the limit of 32 MiB");
      return decoder.decode(this.#chunks.length === 1 ? this.#chunks[0] : Buffer.concat(this.#chunks));
    } catch {
      return new Error("the text is not UTF-8; save it with that encoding");
    } finally {
      this.#chunks = [];
      this.#byteLength = 0;
    }
  }
}
