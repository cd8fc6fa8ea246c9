export class InvalidRequestError extends Error {}

export function ensure(condition, message) {
  if (!condition) throw new InvalidRequestError(message);
}

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function ensureValidName(name) {
  ensure(/^[\w-]{1,64}$/.test(name ?? ""), `invalid tool name ${JSON.stringify(name)}`);
}

export function ensureKnownFields(object, fields, subject) {
  const unknown = Object.keys(object).find((key) => !fields.includes(key));
  ensure(unknown === undefined, `unknown field "${unknown}" in ${subject}`);
}

/** Splits `text` into fragments of at most seven code points. */
export const splitText = (text = "") => text.match(/.{1,7}/gsu) ?? [];

export const readBearerToken = (headers) => headers.get("authorization")?.replace(/^Bearer /, "");

export function writeOpenAiError(status, message) {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  return { error: { message, type, param: null, code: null } };
}

/** An FNV-1a hash of `value` that ignores key order and `cache_control`. */
export function computeSignature(value) {
  const sortKeys = (key, member) => {
    if (key === "cache_control") return undefined;
    return isObject(member)
      ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)))
      : member;
  };
  let hash = 0x811c9dc5;
  for (const character of JSON.stringify(value, sortKeys))
    hash = Math.imul(hash ^ character.codePointAt(0), 0x01000193);
  return `sig${(hash >>> 0).toString(16)}`;
}
