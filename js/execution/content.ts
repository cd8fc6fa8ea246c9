// Converts a handler's return value to the content that the model receives.

import { getModelMessage } from "../bindings/model-text.ts";
import { toResultText } from "../protocols/content.ts";
import type { ContentBlock, TextBlock } from "../protocols/types.ts";
import { asJsonObject, isJsonObject, type JsonObject } from "../util/json-object.ts";
import type { CallAnswer } from "./call-result.ts";

const MCP_RESULT_FIELDS = ["content", "structuredContent", "isError", "resultType", "_meta"];
const MCP_BLOCK_TYPES: readonly unknown[] = ["text", "image", "audio", "resource", "resource_link"];
const BASE64_PATTERN = /^[A-Za-z0-9+/]+={0,2}$/;

interface McpShapedResult {
  content: JsonObject[];
  structuredContent?: unknown;
  isError?: unknown;
}

/** Returns `output` if it has typed `content` blocks and only fields that MCP defines. Other data may have a `content` too. */
export function asMcpResult(output: unknown): McpShapedResult | undefined {
  if (!isJsonObject(output) || !Array.isArray(output.content)) return undefined;
  const isMcpResult =
    output.content.every((block) => typeof asJsonObject(block).type === "string") &&
    Object.keys(output).every((key) => MCP_RESULT_FIELDS.includes(key));
  return isMcpResult ? (output as unknown as McpShapedResult) : undefined;
}

/** Throws if `output` cannot be serialized as JSON. Pass the answer through `limitAnswer` before it is sent. */
export function createAnswer(output: unknown): CallAnswer {
  const result = asMcpResult(output);
  if (result && isConvertible(result)) return createBlockAnswer(convertMcpResult(result), false);
  if (output === undefined) return { content: getModelMessage("no-output"), isError: false };
  return { content: typeof output === "string" ? output : serializeForModel(output), isError: false };
}

/** Makes the text of `answer` well-formed Unicode, and truncates it with a notice after `maxLength` characters. */
export function limitAnswer({ content, isError, blocks }: CallAnswer, maxLength: number): CallAnswer {
  const limitedBlocks: ContentBlock[] = [];
  let totalLength = 0;
  for (const block of blocks ?? [createTextBlock(content)]) {
    if (block.type !== "text") {
      limitedBlocks.push(block);
      continue;
    }
    if (totalLength < maxLength) {
      limitedBlocks.push(createTextBlock(truncateText(block.text, maxLength - totalLength).toWellFormed()));
    }
    totalLength += block.text.length;
  }
  if (totalLength > maxLength) limitedBlocks.push(createTextBlock(getModelMessage("result-truncated")));
  return createBlockAnswer(limitedBlocks, isError);
}

/** Returns the JSON value of `output` that an `outputSchema` describes. */
export function getValidatedValue(output: unknown): unknown {
  const value = asMcpResult(output)?.structuredContent ?? output;
  return value === undefined ? null : JSON.parse(JSON.stringify(value, replaceNonJsonValue));
}

/** Converts an MCP content block. One that no model API accepts, such as audio, becomes a placeholder. */
export function convertMcpBlock(block: JsonObject): ContentBlock {
  const { text, uri, mimeType, data, blob = data } = asJsonObject(block.resource ?? block);
  if (typeof text === "string") return createTextBlock(text);
  // A provider rejects the whole request for invalid base64, and the turn's results would be lost with it.
  const isBase64 = typeof blob === "string" && blob.length % 4 === 0 && BASE64_PATTERN.test(blob);
  if (isBase64 && typeof mimeType === "string" && (block.type === "image" || block.type === "resource")) {
    const type = mimeType.startsWith("image/") ? "image" : "document";
    return { type, data: blob, mimeType, ...(typeof uri === "string" && { name: uri.toWellFormed() }) };
  }
  return createTextBlock(describeMcpBlock(block));
}

function describeMcpBlock(block: JsonObject): string {
  const { uri, mimeType } = asJsonObject(block.resource ?? block);
  return `[${[block.type, mimeType, uri].filter((part) => typeof part === "string").join(" ")}]`;
}

/** Anything else may be application data that resembles an MCP result, and is sent whole as JSON. */
function isConvertible({ content, structuredContent }: McpShapedResult): boolean {
  const isEmpty = content.length === 0 && structuredContent === undefined;
  return !isEmpty && content.every((block) => MCP_BLOCK_TYPES.includes(block.type));
}

function convertMcpResult({ content, structuredContent }: McpShapedResult): ContentBlock[] {
  const blocks = content.map(convertMcpBlock);
  if (structuredContent === undefined) return blocks;
  // MCP asks a server to repeat its structured content in a text block.
  const json = serializeForModel(structuredContent);
  const isRepeated = blocks.some((block) => block.type === "text" && isSameJson(block.text, json));
  return isRepeated ? blocks : [createTextBlock(json), ...blocks];
}

function isSameJson(text: string, compactJson: string): boolean {
  try {
    return JSON.stringify(JSON.parse(text)) === compactJson;
  } catch {
    return false;
  }
}

function createTextBlock(text: string): TextBlock {
  return { type: "text", text };
}

function createBlockAnswer(blocks: ContentBlock[], isError: boolean): CallAnswer {
  const hasMedia = blocks.some((block) => block.type !== "text");
  return { content: toResultText(blocks), isError, ...(hasMedia && { blocks }) };
}

/** Never splits a surrogate pair. */
function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const endsInsidePair = (text.codePointAt(maxLength - 1) ?? 0) > 0xffff;
  return text.slice(0, endsInsidePair ? maxLength - 1 : maxLength);
}

/** A binary MCP block at any depth becomes a placeholder: a model cannot read base64, which takes many tokens. */
function serializeForModel(value: unknown): string {
  const json = JSON.stringify(value, (key, child) =>
    isBinaryMcpBlock(child) ? describeMcpBlock(child) : replaceNonJsonValue(key, child),
  );
  if (json === undefined) throw new TypeError(`a tool result must be JSON-serializable, got ${typeof value}`);
  return json;
}

function isBinaryMcpBlock(value: unknown): value is JsonObject {
  if (!isJsonObject(value)) return false;
  if (value.type === "resource") return typeof asJsonObject(value.resource).blob === "string";
  const isMedia = value.type === "image" || value.type === "audio";
  return isMedia && typeof value.data === "string" && typeof value.mimeType === "string";
}

/** Preserves what `JSON.stringify` would throw on, or write as `{}`. */
function replaceNonJsonValue(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  return value instanceof Map || value instanceof Set ? [...value] : value;
}
