import { redactApiKey } from "../protocols/redact-api-key.ts";
import { type Bytes, concatenateBytes } from "./body.ts";

/**
 * Redacts `apiKey` from `body`, which may be binary. The end of a chunk is delayed only if it is a prefix of the
 * key, so a server-sent event never is.
 */
export function redactStream(body: ReadableStream<Bytes>, apiKey: string): ReadableStream<Bytes> {
  const encoder = new TextEncoder();
  const [key, replacement] = [encoder.encode(apiKey), encoder.encode(redactApiKey(apiKey, apiKey))];
  const firstByte = key[0] as number;
  let delayedBytes: Bytes = new Uint8Array();

  function redactChunk(chunk: Bytes): Bytes {
    const bytes = delayedBytes.length > 0 ? concatenateBytes([delayedBytes, chunk]) : chunk;
    const pieces: Bytes[] = [];
    let copiedLength = 0;
    let offset = bytes.indexOf(firstByte);
    while (offset >= 0) {
      let matchLength = 1;
      while (matchLength < key.length && bytes[offset + matchLength] === key[matchLength]) matchLength++;
      if (matchLength === key.length) {
        pieces.push(bytes.subarray(copiedLength, offset), replacement);
        copiedLength = offset + matchLength;
      } else if (offset + matchLength === bytes.length) {
        break;
      }
      offset = bytes.indexOf(firstByte, Math.max(offset + 1, copiedLength));
    }
    const endOffset = offset < 0 ? bytes.length : offset;
    delayedBytes = bytes.slice(endOffset);
    return concatenateBytes([...pieces, bytes.subarray(copiedLength, endOffset)]);
  }

  return body.pipeThrough(
    new TransformStream<Bytes, Bytes>({
      transform: (chunk, controller) => controller.enqueue(redactChunk(chunk)),
      flush: (controller) => controller.enqueue(delayedBytes),
    }),
  );
}
