// A share link's fragment: `#v1.`, then the state as JSON, deflated, in base64url.
// The zlib wrapper's checksum detects a truncated or modified link.

import { parseState, type State } from "./state.ts";

const VERSION = "1";
const BASE64_OPTIONS = { alphabet: "base64url", omitPadding: true } as const;

/** The maximum size of the state's JSON. It also bounds decompression. */
const MAX_BYTES = 2 * 1024 * 1024;

export async function encodeFragment(state: State): Promise<string> {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > MAX_BYTES) throw new Error("There is too much text for a link: the limit is 2 MiB.");
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).bytes();
  return `#v${VERSION}.${deflated.toBase64(BASE64_OPTIONS)}`;
}

/** Throws a user-facing error if `fragment` is invalid. */
export async function decodeFragment(fragment: string): Promise<State> {
  const [, version, payload = ""] = /^#v(\d{1,4})\.(.*)$/.exec(fragment) ?? [];
  if (!version) throw new Error("This is not a playground link: the part after # should start with “v1.”.");
  if (version !== VERSION) {
    throw new Error(
      `This link is in format ${version}, and this playground reads format ${VERSION}. Open it where it was made.`,
    );
  }
  try {
    const deflated = new Blob([Uint8Array.fromBase64(payload, BASE64_OPTIONS)]).stream();
    const json = deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(createSizeLimiter());
    return parseState(await new Response(json).text());
  } catch {
    throw new Error(
      "This link is damaged, or contains more than 2 MiB. It may have been truncated when it was copied.",
    );
  }
}

function createSizeLimiter(): TransformStream<Uint8Array, Uint8Array> {
  let byteCount = 0;
  return new TransformStream({
    transform(chunk, controller) {
      byteCount += chunk.length;
      if (byteCount > MAX_BYTES) throw new RangeError(`decompressed state exceeds ${MAX_BYTES} bytes`);
      controller.enqueue(chunk);
    },
  });
}
