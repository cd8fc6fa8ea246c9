/** The library's limit on argument length, as UTF-16 bytes. */
const MAX_BYTES = 8 * 1024 * 1024;

/** Decodes `file` as UTF-8, or as UTF-16 if it has that byte order mark. Errors have user-facing messages. */
export async function readTextFile(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} was not opened: it is larger than 8 MiB.`);
  if (file.size === 0) throw new Error(`${file.name} was not opened: it is empty.`);
  const bytes = await file.bytes().catch(() => {
    throw new Error(`${file.name} could not be read. It may be a directory.`);
  });
  const text = decodeText(bytes);
  // UTF-16 without a byte order mark may be valid UTF-8, with null characters.
  if (text === undefined || text.includes("\0")) {
    throw new Error(
      `${file.name} was not opened: it is not UTF-8 text. Save it as UTF-8, or paste its text.`,
    );
  }
  return text;
}

function decodeText(bytes: Uint8Array): string | undefined {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.subarray(0, 2).toHex()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
