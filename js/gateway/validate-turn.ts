// Validates one response against the schemas of its request, and derives what the client receives.

import { Stage } from "#constants";
import { findTextCalls } from "../bindings/text-calls.ts";
import { findDuplicates, getCallIdentity } from "../execution/deduplicator.ts";
import {
  checkToolChoice,
  getToolNames,
  isCallMissing,
  resolveCalls,
  type UnparsedCall,
} from "../execution/parse-calls.ts";
import { createParsedCall, type ParsedCall } from "../execution/turn-reader.ts";
import { toArgumentsText } from "../protocols/call-codec.ts";
import type { DeliveredCall, HttpProtocol, ResponseChanges } from "../protocols/http-protocol.ts";
import { getParserFinishReason, isNormalFinish } from "../protocols/model-response.ts";
import type { ModelResponse, ToolChoice } from "../protocols/types.ts";
import type { AttemptedCall } from "../retry/policy.ts";
import { type Parser, requireSyncResult } from "../tool/parser.ts";
import type { Result } from "../types/result.ts";
import { parseExactJson } from "../util/exact-json.ts";
import { isJsonObject, type JsonObject, toText, tryParseJson } from "../util/json-object.ts";
import { createToolSchemaError } from "./errors.ts";
import type { GatewaySettings } from "./options.ts";
import { isOpaqueTool, type RequestSchemas } from "./request-schemas.ts";

const JSON_START = /^\s*[{[]/;

export interface TurnContext {
  protocol: HttpProtocol;
  schemas: RequestSchemas;
  toolChoice: ToolChoice;
  settings: GatewaySettings;
}

export interface ValidatedTurn {
  body: JsonObject;
  response: ModelResponse;
  calls: ParsedCall[];
  /** Maps each valid call that repeats an earlier one to the first of them. */
  duplicates: Map<ParsedCall, ParsedCall>;
  /** The structured output, unless the turn is not a final answer. */
  output: (AttemptedCall & Result<unknown>) | undefined;
  isCallMissing: boolean;
  /** With `textCalls`: the text before the markup of `calls`, or of a call that was cut short. */
  prose: string | undefined;
}

export function validateTurn(body: JsonObject, source: ModelResponse, context: TurnContext): ValidatedTurn {
  const { schemas, toolChoice, settings } = context;
  // As text, the numbers in arguments are validated by their digits.
  const toolCalls = source.toolCalls.map((call) => ({ ...call, input: toArgumentsText(call.input) }));
  const response = { ...source, toolCalls };
  const scope = {
    getRegistry: (namespace: string | undefined) => schemas.functionSets.get(namespace)?.registry,
    toolChoice,
    acceptsTextCalls: settings.textCalls === true,
  };
  const mayBeAnswer = toolCalls.length === 0 && toolChoice.mode !== "required";
  const output = mayBeAnswer ? parseOutput(response, schemas) : undefined;
  // Valid structured output is never a call, even if it resembles one.
  const unparsedCalls = output?.ok ? [] : resolveCalls(response, scope, body);
  const calls = unparsedCalls.map((call) => createParsedCall(call, parseCall(call, response, context)));

  const duplicates = findDuplicates(calls, ({ call, entry, source: { namespace } }) => {
    if (!call.ok || !entry || settings.repeatable?.includes(call.name)) return undefined;
    return { ...getCallIdentity(entry, call.arguments), tool: JSON.stringify([namespace, call.name]) };
  });
  const isMissing = isCallMissing(response, calls.length, toolChoice);
  return {
    body,
    response,
    calls,
    duplicates,
    output: calls.length > 0 ? undefined : output,
    isCallMissing: isMissing,
    prose: output?.ok ? undefined : findProse(response, calls, context),
  };
}

/** Whether `turn` has nothing to validate. However it ended, the client can tell from its finish reason. */
export function isPlainText(turn: ValidatedTurn): boolean {
  const attemptsCall = turn.prose !== undefined || turn.response.finishReason.unified === "malformed";
  return getResults(turn).length === 0 && !turn.isCallMissing && !attemptsCall;
}

/** Returns the names by which a call in text is recognized, or `undefined` if none would be delivered. */
export function getTextCallNames({ schemas, toolChoice, settings }: TurnContext): string[] | undefined {
  const registry = schemas.functionSets.get(undefined)?.registry;
  const isEnabled = settings.textCalls && toolChoice.mode !== "none" && registry?.entries.length;
  return isEnabled ? getToolNames(registry) : undefined;
}

/** Returns the results on which the retry policy decides. */
export function getResults({ calls, output }: ValidatedTurn): (AttemptedCall & Result<unknown>)[] {
  return output ? [output] : calls.map(({ call }) => call);
}

/** Returns the calls and the text with which an accepted `turn` is delivered. Invalid calls are omitted. */
export function getResponseChanges(
  { response, calls, duplicates, output, prose }: ValidatedTurn,
  { protocol, schemas }: Pick<TurnContext, "protocol" | "schemas">,
): Pick<ResponseChanges, "toolCalls" | "text"> {
  const duplicatesByFirst = Map.groupBy(duplicates.keys(), (duplicate) => duplicates.get(duplicate));
  const toolCalls = calls
    .filter((parsed) => parsed.call.ok && !duplicates.has(parsed))
    .map((parsed): DeliveredCall => {
      const { source, call, entry } = parsed;
      const text = entry ? repairText(entry.parser, call.arguments) : call.arguments;
      return {
        ...source,
        name: call.name,
        input: protocol.callCodec.argumentsType === "text" ? text : parseExactJson(text),
        isFreeform: source.isFreeform && !entry,
        duplicateIds: duplicatesByFirst.get(parsed)?.map((duplicate) => duplicate.call.id),
      };
    });
  // Clients parse JSON beside a call as the structured output, so it is delivered only if it is valid.
  const answer = toText(response.output);
  const isProse = calls.length > 0 && (prose !== undefined || !JSON_START.test(answer));
  if (!schemas.output || isProse) return { toolCalls, text: prose };
  const result = calls.length > 0 ? schemas.output.parse(answer) : output;
  if (!result?.ok) return { toolCalls, text: "" };
  const text = repairText(schemas.output["~parser"], answer);
  return { toolCalls, text: text === response.output ? undefined : text };
}

/** Returns `original` if it differs from the JSON text `rewritten` only in whitespace and escapes. */
export function preferOriginalText(original: string, rewritten: string): string {
  return rewritten === original || rewritten === JSON.stringify(parseExactJson(original))
    ? original
    : rewritten;
}

/** Returns the JSON that `parser` reads from `text`, which it must accept. Numbers keep their digits. */
function repairText({ handle }: Parser, text: string): string {
  const result = handle.parseText(Stage.Full, text, "stop", false, parseExactJson);
  if (!result.ok) throw new Error(`the core rejected text that it had accepted: ${result.reason}`);
  const json = JSON.stringify(result.value);
  return result.repairs.length > 0 ? json : preferOriginalText(text, json);
}

function findProse(response: ModelResponse, calls: ParsedCall[], context: TurnContext): string | undefined {
  const toolNames = getTextCallNames(context);
  if (!toolNames || response.text === "") return undefined;
  const { prose, calls: textCalls } = findTextCalls(response.text, toolNames);
  // Some servers parse a call and also leave its markup in the text. Markup for any other call stays text.
  const registry = context.schemas.functionSets.get(undefined)?.registry;
  const calledTools = new Set<unknown>(calls.map(({ entry }) => entry));
  const isAccountedFor =
    !isNormalFinish(response.finishReason.unified) ||
    textCalls.every(({ name }) => calledTools.has(registry?.resolveName(name)));
  if (textCalls.length === 0 || !isAccountedFor) return undefined;
  return prose.trim() === "" ? "" : prose;
}

function parseOutput(response: ModelResponse, { output }: RequestSchemas): ValidatedTurn["output"] {
  const finishKind = response.finishReason.unified;
  const text = toText(response.output);
  const isWithheld = finishKind === "refusal" || finishKind === "error";
  // The client continues such a turn, by running another kind of tool or by resuming the server's.
  const isPaused = response.hasOtherCalls && (text === "" || finishKind === "incomplete");
  const isCompacted = response.finishReason.raw === "compaction" && text === "";
  if (!output || isWithheld || isPaused || isCompacted) return undefined;
  const result = output.parse(text, { finishReason: getParserFinishReason(response) });
  return { name: "answer", arguments: text, ...result };
}

function parseCall(call: UnparsedCall, response: ModelResponse, context: TurnContext): Result<unknown> {
  const { protocol, schemas, toolChoice } = context;
  if (!call.isText && isOpaqueTool(schemas, call.source) && isNormalFinish(response.finishReason.unified)) {
    const isRepresentable =
      protocol.callCodec.argumentsType === "text" || isJsonObject(tryParseJson(call.arguments));
    if (isRepresentable)
      return checkToolChoice(call.source, toolChoice) ?? { ok: true, value: undefined, repairs: [] };
  }
  const result = requireSyncResult(call.parse());
  const schemaIssue = result.ok ? undefined : result.issues.find((issue) => issue.code === "unusable-schema");
  if (schemaIssue)
    throw createToolSchemaError(call.entry?.tool.name ?? call.source.name, schemaIssue.message);
  return result;
}
