// The part of an adapter that proxies HTTP requests and responses. Only the gateway imports it.

import { isJsonObject, type JsonObject } from "../util/json-object.ts";
import type { RequestProtocol } from "./request-protocol.ts";
import type { StreamFormat } from "./stream-writer.ts";
import type { ToolCall, ToolName } from "./types.ts";

/** A function or a structured output format, without its protocol's envelope. */
export interface SchemaDeclaration {
  name: string;
  description: string | undefined;
  schema: unknown;
  strict: boolean | undefined;
}

export type ToolDeclaration =
  | (SchemaDeclaration & ToolName & { isFunction: true })
  /** A tool whose calls have no schema in the request. A whole toolset has the name `"*"`. */
  | (ToolName & { isFunction: false });

export interface ToolMapper {
  /** Returns the replacement for a function. Fields that `SchemaDeclaration` lacks, such as `cache_control`, stay. */
  mapTool(tool: ToolDeclaration): SchemaDeclaration | undefined;
  /** Renames a reference to a tool outside the tool choice and the history's calls. */
  mapName(tool: ToolName): string;
  /** Converts example arguments. */
  mapArguments(tool: ToolName, input: unknown): unknown;
}

export interface RequestIssue {
  code: "invalid_request" | "unsupported_parameter";
  param: string;
  /** Completes a sentence that begins with the name of `param`. */
  cause: string;
  /** It may conceal tools, so it applies even to a request in which no tool or schema was found. */
  concealsTools: boolean;
}

export interface RequestDescription {
  model: string;
  isStream: boolean;
  outputFormat: SchemaDeclaration | undefined;
  /** Why the response to this request could not be validated. */
  issues: RequestIssue[];
  /**
   * `"chained"`: the next request may refer to the response by id, so the client needs the last attempt's id.
   * `"appended"`: the server adds every attempt to a conversation, so a retry cannot be hidden.
   */
  serverState: "none" | "chained" | "appended";
  /** Whether the request gives the server tools that may have side effects, such as a remote MCP server's. */
  hasRemoteTools: boolean;
}

export interface DeliveredCall extends ToolCall {
  /** The ids of the identical calls that are omitted in favor of this one. */
  duplicateIds?: readonly string[] | undefined;
}

export interface ResponseChanges {
  /** The client's own request, for the fields that a response echoes. */
  request: JsonObject;
  /** Replaces all calls. One without an `itemIndex` is added, and the finish reason then says so. */
  toolCalls?: readonly DeliveredCall[] | undefined;
  /** Replaces the text beside the calls, or else that of the final answer. `""` removes it. */
  text?: string | undefined;
  rawUsage?: unknown;
}

export interface ErrorDescription {
  status: number;
  code: string;
  message: string;
  param?: string | undefined;
  /** Further fields of the error object. */
  details?: JsonObject | undefined;
}

export interface HttpProtocol extends RequestProtocol {
  /** The query parameters that may carry the caller's credentials. */
  readonly credentialQueryParameters: readonly string[];
  /** The lower-case names of the headers that select a version or a feature, and so must reach the server. */
  readonly versionHeaders: readonly string[];
  /** The headers that only this protocol's clients send, which identify it on any path. */
  readonly clientHeaders: readonly string[];
  /** Whether the API version is part of the official client's base URL, instead of the paths that it appends. */
  readonly hasVersionInBaseUrl: boolean;
  /** Whether a response always shows the calls that the server ran. */
  readonly reportsRemoteCalls: boolean;
  readonly streamFormat: StreamFormat;

  /** Whether `path`, decoded and in lower case, is an endpoint whose request body this adapter reads. */
  matchesPath(path: string): boolean;
  createAuthHeaders(apiKey: string, clientHeaders?: Headers): Record<string, string>;
  /** Returns `body` in the one spelling that the other methods read. */
  normalizeRequest(body: JsonObject): JsonObject;
  /**
   * Reconciles `request` with a stored response that differs from the delivered one. Copies it only if it must.
   * Returns `undefined` if that would add more than `maxAddedLength` characters.
   */
  reconcileRequest?(request: JsonObject, maxAddedLength: number): JsonObject | undefined;
  describeRequest(request: JsonObject, path: string, query?: URLSearchParams): RequestDescription;
  /** Visits every tool in `request`, wherever it is declared, in order. */
  mapTools(request: JsonObject, mapper: ToolMapper): JsonObject;
  /** Replaces the output format with the `format` of a `responseFormat`. */
  replaceOutputFormat(request: JsonObject, format: unknown): JsonObject;
  /** Completes "The response ..." if `body` may contain a call that `parseResponse` does not report. */
  findUnreadCalls(body: JsonObject): string | undefined;
  rewriteResponse(body: JsonObject, changes: ResponseChanges): JsonObject;
  /**
   * Replaces the reasoning in `body` that is signed over the history with that of `source`. After feedback, the
   * signature covers messages that the client never sees, so its next request would fail.
   */
  replaceSignedReasoning?(body: JsonObject, source: JsonObject): JsonObject;
  writeError(error: ErrorDescription): JsonObject;
}

/** Returns every tool in `request`. For a toolkit's wire schemas, pass `setTools({}, kit.definitions)`. */
export function listTools(protocol: HttpProtocol, request: JsonObject): ToolDeclaration[] {
  const tools: ToolDeclaration[] = [];
  protocol.mapTools(request, {
    mapTool: (tool) => void tools.push(tool),
    mapName: ({ name }) => name,
    mapArguments: (_tool, input) => input,
  });
  return tools;
}

export function readDeclaration(
  { name, description, strict }: JsonObject,
  schema: unknown,
): SchemaDeclaration {
  return {
    name: typeof name === "string" ? name : "",
    description: typeof description === "string" ? description : undefined,
    schema: schema ?? undefined,
    strict: typeof strict === "boolean" ? strict : undefined,
  };
}

/** Servers disagree on what an absent or miscased `type` means, so both are validated as a function. */
export function isFunctionType(type: unknown, functionType = "function"): boolean {
  return typeof type !== "string" || type.toLowerCase() === functionType;
}

export function checkObjectList(request: JsonObject, param: string, concealsTools: boolean): RequestIssue[] {
  const list = request[param] ?? [];
  if (Array.isArray(list) && list.every(isJsonObject)) return [];
  return [{ code: "invalid_request", param, cause: "must be a list of objects", concealsTools }];
}

/** Returns the issue if `isUsed`. */
export function checkUnsupported(
  isUsed: unknown,
  param: string,
  cause: string,
  concealsTools = false,
): RequestIssue[] {
  return isUsed ? [{ code: "unsupported_parameter", param, cause, concealsTools }] : [];
}

/** Returns `items` with `text` in the first text item, and without the other text items. */
export function replaceText(
  items: readonly JsonObject[],
  text: string | undefined,
  isText: (item: JsonObject) => boolean,
  writeText: (text: string, item: JsonObject | undefined) => JsonObject,
): JsonObject[] {
  if (text === undefined) return [...items];
  const others = items.filter((item) => !isText(item));
  const index = items.findIndex(isText);
  return text === ""
    ? others
    : others.toSpliced(index < 0 ? others.length : index, 0, writeText(text, items[index]));
}

export function hasAddedCalls({ toolCalls = [] }: ResponseChanges): boolean {
  return toolCalls.some((call) => call.itemIndex === undefined);
}
