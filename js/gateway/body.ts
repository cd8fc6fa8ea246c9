export type Bytes = Uint8Array<ArrayBuffer>;

const decoder = /* @__PURE__ */ new TextDecoder();

/** Returns the whole body, or `undefined` as soon as it exceeds `maxBytes`. */
export async function readBody({ body }: Request | Response, maxBytes: number): Promise<Bytes | undefined> {
  const chunks: Bytes[] = [];
  let byteCount = 0;
  for await (const chunk of body ?? []) {
    byteCount += chunk.byteLength;
    if (byteCount > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return concatenateBytes(chunks);
}

export function concatenateBytes(chunks: readonly Bytes[]): Bytes {
  if (chunks.length === 1) return chunks[0] as Bytes;
  const bytes = new Uint8Array(chunks.reduce((total, chunk) => total + chunk.byteLength, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.byteLength;
  }
  return bytes;
}

export function decodeText(bytes: Bytes): string {
  return decoder.decode(bytes);
}
