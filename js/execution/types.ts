import type { ContentBlock } from "../protocols/types.ts";
import type { Tool, ToolOutput } from "../tool/types.ts";
import type { CheckOptions, ParseFailure, ParseSuccess } from "../types/result.ts";
import type { CallResult } from "./call-result.ts";
import type { ExecutedCallLog } from "./deduplicator.ts";

/** Why a turn ended. No call of a `"truncated"` or `"refused"` turn is ever `ok`. */
export type Stop = "tool-calls" | "end" | "truncated" | "refused";

interface CallFields<Name> {
  /** Unique in its turn: it is generated if the provider's is missing or repeated. */
  id: string;
  /** The tool's original name, or the name that the model wrote if no tool has it. */
  name: Name;
  /** The text that the model wrote. */
  arguments: string;
}

type ValidCall<T> = T extends Tool<infer Name, infer Args> ? CallFields<Name> & ParseSuccess<Args> : never;
type InvalidCall = CallFields<string> & ParseFailure;

/** Once `ok` is known to be true, `name` narrows `value`. */
export type Call<T = Tool> = ValidCall<T> | InvalidCall;

/** Once `ok` is known to be true, `name` narrows `value` and `output`. */
export type ExecutedCall<T = Tool> =
  (T extends unknown ? ValidCall<T> & CallResult<ToolOutput<T>> : never) | (InvalidCall & CallResult);

export interface Turn<T = Tool, Response = unknown> {
  stop: Stop;
  /** The model's text, without its calls and its reasoning. */
  text: string;
  calls: Call<T>[];
  /** The provider's message, if the response was an error. */
  error?: string;
  /** Exists only as a type, from which the type of the replayed messages is derived. */
  readonly "~response"?: Response;
}

/** What the model receives for a call that the user ran. */
export interface Answer {
  content: string;
  /** Sent instead of `content`. An image or a document is named in text where the protocol cannot carry it. */
  blocks?: readonly ContentBlock[] | undefined;
  isError?: boolean | undefined;
}

export interface Execution<T = Tool, Message = unknown, Response = unknown>
  extends Omit<Turn<T, Response>, "calls"> {
  calls: ExecutedCall<T>[];
  /** To append to the conversation: the assistant's turn, then a reply to every call. */
  messages: Message[];
  /** Pass it to the next `execute`, so that a call that repeats one of these does not run. */
  executedCalls: ExecutedCallLog;
}

export interface ReadOptions<Context = unknown> extends CheckOptions<Context> {
  /**
   * The request that the response answers. A call that its tool choice excludes is then rejected, and so are the
   * calls of a response that used its entire token limit.
   */
  request?: object | undefined;
  /** Whether `read` gives each issue and repair of a call its `range` in the call's `arguments`. */
  positions?: boolean | undefined;
}
