export type { ChangeCode, FindingCode } from "#constants";
export type { SchemaChange } from "../../bindings/convert.ts";
export type { Outcome } from "../../execution/call-result.ts";
export type { ExecutedCallLog } from "../../execution/deduplicator.ts";
export type { CallEvent } from "../../execution/events.ts";
export type { Approvals, ExecuteOptions } from "../../execution/options.ts";
export type { Tracer } from "../../execution/tracing.ts";
export type {
  Answer,
  Call,
  ExecutedCall,
  Execution,
  ReadOptions,
  Stop,
  Turn,
} from "../../execution/types.ts";
export type { Completion, Message } from "../../protocols/message-types.ts";
export type { Delta } from "../../protocols/stream-assembler.ts";
export type { Schema } from "../../schema/serialize.ts";
export type { CallStream } from "../../tool/call-stream.ts";
export { defineTool } from "../../tool/define-tool.ts";
export { type JsonDocument, type JsonLocation, parseJsonDocument } from "../../tool/json-document.ts";
export { type Finding, lint } from "../../tool/lint.ts";
export type { CheckContext, ReportIssue, ValidationOptions } from "../../tool/options.ts";
export { parseJson } from "../../tool/parse-json.ts";
export type { RunContext, Tool, ToolOptions } from "../../tool/types.ts";
export type { Chunks, ChunksOptions } from "../../toolkit/chunks.ts";
export type { ImportedTool, ToolLike } from "../../toolkit/import-tool.ts";
export {
  type ResponseFormat,
  type ResponseFormatOptions,
  responseFormat,
} from "../../toolkit/response-format.ts";
export { toolkit } from "../../toolkit/toolkit.ts";
export type { Toolkit, ToolkitOptions } from "../../toolkit/types.ts";
export type { Definition, Format, ObjectSchema } from "../../types/definitions.ts";
export { SchemaError, ToolError } from "../../types/errors.ts";
export type { DeepPartial, Infer, InferInput } from "../../types/infer.ts";
export { type Provider, providers, type Target } from "../../types/provider.ts";
export type {
  Issue,
  IssueCode,
  ParseFailure,
  ParseOptions,
  ParseSuccess,
  Path,
  Reason,
  Repair,
  RepairCode,
  Result,
  TextRange,
} from "../../types/result.ts";
