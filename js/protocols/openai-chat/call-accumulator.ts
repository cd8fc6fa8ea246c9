// Assigns the fragments in a Chat stream's `tool_calls` to calls.
//
// OpenAI gives each call its own index. Other servers omit, reuse or skip indexes, and send ids that are blank,
// repeated or new on each fragment, so no single label is reliable.

import { JsonProgress } from "../../bindings/model-text.ts";
import { asJsonObject, type JsonObject, toText } from "../../util/json-object.ts";
import { readCallId } from "../call-ids.ts";
import { removeRepeatedCalls } from "../repeated-calls.ts";
import type { Delta } from "../stream-assembler.ts";
import { mergeDelta } from "./merge-delta.ts";

const MAX_NAME_LENGTH = 128;
/** What an empty call counts toward the size limit. */
const CALL_OVERHEAD = 64;

interface Fragment {
  index: unknown;
  id: string;
  name: string;
  text: string;
}

class PartialCall {
  /** The index among the turn's calls. */
  readonly callIndex: number;
  id = "";
  name = "";
  text = "";
  readonly progress = new JsonProgress();
  /** Set if the server sent the arguments as an object. */
  parsedArguments: object | undefined;
  isFreeform = false;
  readonly otherFields: JsonObject = {};
  /** The server repeats the name within this call, so a name does not indicate a new call. */
  repeatsName = false;
  /** The id that came with the name after the arguments had ended. It starts a call only if arguments follow. */
  announcedId: string | undefined;

  constructor(callIndex: number) {
    this.callIndex = callIndex;
  }
}

export class CallAccumulator {
  readonly #calls: PartialCall[] = [];
  readonly #callsByIndex = new Map<unknown, PartialCall>();
  readonly #callsById = new Map<string, PartialCall>();
  readonly #reserve: (length: number) => void;

  constructor(reserve: (length: number) => void) {
    this.#reserve = reserve;
  }

  get isEmpty(): boolean {
    return this.#calls.length === 0;
  }

  push({ index, id, type: _type, function: called, custom, ...otherFields }: JsonObject): Delta[] {
    const { name, arguments: input = asJsonObject(custom).input } = asJsonObject(called ?? custom);
    const fragment = {
      index: index ?? undefined,
      id: readCallId(id),
      name: toText(name),
      text: toText(input),
    };
    const candidate = this.#findCandidate(fragment);
    if (candidate && isRepetition(fragment, candidate)) {
      this.#reserve(mergeDelta(candidate.otherFields, otherFields));
      return [];
    }
    const isNewCall = !candidate || startsNewCall(fragment, candidate);
    const call = isNewCall ? this.#addCall(fragment, candidate) : candidate;
    const previousName = call.name;
    if (!isNewCall) recordRepeatedName(fragment, call);

    // A name may arrive in pieces, each of which may repeat the previous ones.
    call.name = fragment.name.startsWith(call.name) ? fragment.name : call.name + fragment.name;
    this.#reserve(fragment.text.length + call.name.length - previousName.length);
    this.#reserve(mergeDelta(call.otherFields, otherFields));
    if (call.id === "") this.#setId(call, fragment.id);
    call.text += fragment.text;
    call.progress.append(fragment.text);
    call.isFreeform ||= Boolean(custom) && !called;
    if (typeof input === "object" && input !== null) call.parsedArguments = input;

    const hasContent = fragment.text !== "" || call.name !== previousName;
    // An empty fragment that joins a call under a new index does not show which call has that index.
    if (fragment.index !== undefined && (hasContent || isNewCall))
      this.#callsByIndex.set(fragment.index, call);
    if (!hasContent) return [];
    return [{ type: "call", index: call.callIndex, id: call.id, name: call.name, arguments: fragment.text }];
  }

  /** Returns the value of the message's `tool_calls`. */
  build(): JsonObject[] {
    const calls = this.#calls.filter((call) => call.name !== "" || call.text !== "");
    return removeRepeatedCalls(calls, (call) => call).map(writeCall);
  }

  /** Returns the call to which the labels of `fragment` lead. */
  #findCandidate(fragment: Fragment): PartialCall | undefined {
    const { index, id, name, text } = fragment;
    const [byIndex, byId, last] = [
      this.#callsByIndex.get(index),
      this.#callsById.get(id),
      this.#calls.at(-1),
    ];
    if (byIndex) return byIndex.id === id ? byIndex : (byId ?? byIndex);
    if (index === undefined) return byId ?? last;
    // Some servers count fragments instead of calls.
    if (name !== "") return last?.name === name && continuesArguments(fragment, last) ? last : undefined;
    if (byId || id !== "") return byId ?? (last && continuesArguments(fragment, last) ? last : undefined);
    return text === "" || !last?.progress.isClosed ? last : undefined;
  }

  #addCall({ id, name }: Fragment, previous: PartialCall | undefined): PartialCall {
    this.#reserve(CALL_OVERHEAD);
    const call = new PartialCall(this.#calls.length);
    this.#calls.push(call);
    if (previous?.announcedId !== undefined) {
      if (name === "") call.name = previous.name;
      this.#setId(call, previous.announcedId || id);
      previous.announcedId = undefined;
    }
    return call;
  }

  #setId(call: PartialCall, id: string): void {
    if (id === "") return;
    this.#reserve(id.length);
    call.id = id;
    this.#callsById.set(id, call);
  }
}

function hasNewId({ id }: Fragment, call: PartialCall): boolean {
  return id !== "" && call.id !== "" && id !== call.id;
}

function opensObject({ text }: Fragment): boolean {
  return text.trimStart().startsWith("{");
}

/** Whether `fragment` can only be the continuation of the unfinished arguments of `call`. */
function continuesArguments(fragment: Fragment, { progress }: PartialCall): boolean {
  return fragment.text !== "" && progress.isOpen && (!opensObject(fragment) || progress.acceptsBrace);
}

/** Whether `fragment` is the complete `call` again, which some servers send in their last chunk. */
function isRepetition({ id, name, text }: Fragment, call: PartialCall): boolean {
  return id !== "" && id === call.id && name === call.name && text === call.text && call.progress.isClosed;
}

function startsNewCall(fragment: Fragment, call: PartialCall): boolean {
  const { id, name, text } = fragment;
  const { progress } = call;
  if (name !== "" && call.name !== "" && name !== call.name) {
    const isPieceOfName = id === "" && call.id !== "" && !progress.hasStarted;
    return !isPieceOfName || call.name.length > MAX_NAME_LENGTH;
  }
  if (hasNewId(fragment, call)) {
    if (progress.isOpen) return name !== "" && !call.repeatsName && !continuesArguments(fragment, call);
    return progress.isClosed && text.trim() !== "" && (progress.hasMembers || !call.repeatsName);
  }
  if (!opensObject(fragment)) return false;
  if (call.announcedId) return true;
  // Under the same id, or without a name, a second object may be the model's correction of the first.
  const isAnnounced = (name !== "" || call.announcedId !== undefined) && !call.repeatsName;
  return isAnnounced && call.id === "" && progress.isClosed && progress.hasMembers;
}

function recordRepeatedName(fragment: Fragment, call: PartialCall): void {
  if (fragment.name === "" || fragment.name !== call.name) return;
  if (call.progress.isClosed) call.announcedId = hasNewId(fragment, call) ? fragment.id : "";
  else call.repeatsName ||= call.progress.isOpen || hasNewId(fragment, call);
}

function writeCall({ id, name, text, parsedArguments, isFreeform, otherFields }: PartialCall): JsonObject {
  const others = structuredClone(otherFields);
  if (isFreeform) return { id, type: "custom", custom: { name, input: text }, ...others };
  // An object stays an object, since text would hide that its numbers were parsed as IEEE 754.
  const input = parsedArguments && toText(parsedArguments) === text ? parsedArguments : text;
  return { id, type: "function", function: { name, arguments: input }, ...others };
}
