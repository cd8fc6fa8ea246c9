// The state that share links and drafts store. Field names and values are a persisted format: do not rename them.
// The relay's base URL and API key are excluded.

import { providers } from "toolgate/slim";
import * as v from "valibot";

export const TABS = ["parse", "convert", "live"] as const;

/** CodeMirror stores every line break as LF, and ranges are offsets into its text. */
function normalizeLineEndings(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

const Text = v.pipe(v.string(), v.transform(normalizeLineEndings));

const Reply = v.object({ kind: v.picklist(["call", "cut", "text", "outage"]), text: Text });

export const MAX_REPLIES = 8;

export const State = v.object({
  tab: v.picklist(TABS),
  /** The schema, tool or listing, as pasted. */
  tools: Text,
  /** The name of the selected tool, if `tools` has several. */
  tool: v.string(),
  output: Text,
  finishReason: v.picklist(["", "stop", "length", "content_filter"]),
  unknownKeys: v.picklist(["reject", "strip", "allow"]),
  repair: v.boolean(),
  /** Whether a call that a response has as text may be accepted. */
  textCalls: v.optional(v.boolean()),
  /** Whether `output` targets the provider's wire schema instead of the original schema. */
  converted: v.boolean(),
  provider: v.picklist(providers),
  strict: v.boolean(),
  prompt: Text,
  script: v.pipe(v.array(Reply), v.maxLength(MAX_REPLIES)),
});

export type State = v.InferOutput<typeof State>;
export type Reply = v.InferOutput<typeof Reply>;
export type Tab = State["tab"];
/** `revealResult` scrolls the new result into view. It is not set during typing. */
export type UpdateState = (change: Partial<State>, options?: { revealResult: boolean }) => void;

/** Throws unless `json` is a complete, valid state. */
export function parseState(json: string): State {
  return v.parse(State, JSON.parse(json));
}
