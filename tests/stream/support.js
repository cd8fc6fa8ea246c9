import { defineTool } from "toolgate";

/** A tool whose schema accepts any JSON value. */
export const anyJsonTool = defineTool({ name: "anything", schema: {} });

export function splitIntoChunks(text, length) {
  const chunks = [];
  for (let start = 0; start < text.length; start += length) chunks.push(text.slice(start, start + length));
  return chunks;
}

/** Pushes `text` in chunks of `length`, reads `partial` after each chunk, and returns its final value. */
export function pushAll(stream, text, length = 1) {
  let partial;
  for (const chunk of splitIntoChunks(text, length)) {
    stream.push(chunk);
    partial = stream.partial;
  }
  return partial;
}

/** Pushes `text` one UTF-16 code unit at a time, and returns each distinct state of `partial` as JSON. */
export function collectPartialStates(stream, text) {
  const states = [undefined];
  for (const codeUnit of text.split("")) {
    stream.push(codeUnit);
    const state = JSON.stringify(stream.partial);
    if (state !== states.at(-1)) states.push(state);
  }
  return states.slice(1);
}

/** Returns whether `partial` can become `complete` by appending characters, items and properties. */
export function isPrefixValue(partial, complete) {
  if (partial === undefined) return true;
  if (typeof partial === "string") return typeof complete === "string" && complete.startsWith(partial);
  if (typeof partial !== "object" || partial === null) return Object.is(partial, complete);
  if (typeof complete !== "object" || complete === null || Array.isArray(partial) !== Array.isArray(complete))
    return false;
  return Object.entries(partial).every(
    ([key, child]) => Object.hasOwn(complete, key) && isPrefixValue(child, complete[key]),
  );
}

/** Opens enough streams that the wasm instance evicts all earlier ones. */
export function evictAllStreams() {
  for (let count = 0; count < 12_000; count++) pushAll(anyJsonTool.stream(), '{"a":[[[[{"b":"', 20);
}
