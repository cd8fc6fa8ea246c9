import type { ProtocolName } from "../protocols/providers.ts";
import type { JsonLocation } from "../tool/json-document.ts";
import type { Tool } from "../tool/types.ts";
import type { Path, Repair } from "../types/result.ts";
import type { JsonObject } from "../util/json-object.ts";

/** The tools in a file, a pasted text or a module. Every path is relative to the root of that input. */
export interface ToolInput {
  ok: true;
  /** Every entry, including those that have an `error`. It is never empty. */
  tools: InputTool[];
  /** Whether the tools are in a request's envelope. If not, as in an MCP listing, `lintInput` supplies it. */
  hasEnvelope: boolean;
  /** The repairs that the text needed, such as the removal of comments. */
  repairs: Repair[];
  /** Returns the location of each path. Undefined if the input was not text. */
  locate?: ((paths: readonly Path[]) => JsonLocation[]) | undefined;
}

export interface InputTool {
  /** A `"schema"` is a bare JSON Schema. A `"built-in"` tool has no schema in the request. */
  kind: "function" | "schema" | "output-format" | "built-in";
  /** The name, or an index such as `tools[3]` if there is none. */
  label: string;
  /** Empty if it is missing. A bare schema gets its `title`, or a placeholder. */
  name: string;
  description?: string | undefined;
  schema?: unknown;
  /** The schema library's object that `schema` was serialized from, if the input is a module. */
  librarySchema?: unknown;
  strict?: boolean | undefined;
  /** The protocol whose envelope it is in, if any. */
  protocol?: ProtocolName | undefined;
  /** The entry as written, without the list that contains it. */
  definition: unknown;
  /** The Responses namespace or the Gemini list of declarations that contains it. */
  group?: ToolGroup | undefined;
  /** The fields that conversion does not read, such as `cache_control` and `annotations`. */
  extraFields: ExtraField[];
  path: Path;
  /** The path of the object that has the name. */
  declarationPath: Path;
  schemaPath: Path;
  /** Why it cannot be converted or called. */
  error?: InputError | undefined;
  /** Present if it was created by `defineTool`. */
  definedTool?: Tool | undefined;
}

export interface ToolGroup {
  /** The key of the list. */
  key: string;
  /** A namespace's other fields. Empty for Gemini. */
  fields: JsonObject;
}

export interface ExtraField {
  key: string;
  value: unknown;
  /** Whether it is beside the name, and not on the envelope around it. */
  isInDeclaration: boolean;
}

export interface InputError {
  code: "not-a-tool" | "tool-name" | "duplicate-name" | "no-schema" | "invalid-schema";
  message: string;
  path: Path;
}

/** A finding, a change or an omission. */
export interface InputDiagnostic {
  tool: InputTool;
  code: string;
  message: string;
  /** The location in the input. */
  path: Path;
  /** The location in the tool's schema. Empty if it applies to the whole tool. */
  pathInSchema: Path;
}
