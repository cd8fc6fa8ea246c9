/** A server that needs no key is given a word such as "none", which is not a secret and may occur in any text. */
const MIN_KEY_LENGTH = 8;

/** Removes `apiKey` from a server's message. Some servers quote the key that they reject. */
export function redactApiKey(text: string, apiKey: unknown): string {
  // A header value loses its surrounding whitespace, such as the newline of a key that was read from a file.
  const secret = typeof apiKey === "string" ? apiKey.trim() : "";
  return secret.length >= MIN_KEY_LENGTH ? text.replaceAll(secret, "[redacted]") : text;
}
